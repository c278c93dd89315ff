//! Walks expressions and patterns.

use crate::source::ast::{Binding, Block, Expr, ExprKind, Pat, StmtKind};

/// Calls `each` with `expr` and all within it, outer ones first.
pub fn visit<'a>(expr: &'a Expr, each: &mut impl FnMut(&'a Expr)) {
    each(expr);
    children(expr).into_iter().for_each(|child| visit(child, each));
}

/// The expressions directly within `expr`, with those arguments of a macro that are expressions.
pub fn children(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &expr.kind {
        Literal(_) | Path(_) | Continue(_) | Underscore | Other => Vec::new(),
        Paren(a)
        | Attributed(_, a)
        | Field(a, _)
        | Ref { to: a, .. }
        | Unary(_, a)
        | Cast(a, _) => vec![a],
        Try(a) | Await(a) | Let(_, a) => vec![a],
        Repeat { element: a, count: b } | Index(a, b) | Binary(_, a, b) | Assign(_, a, b) => {
            vec![a, b]
        }
        Tuple(all) | Array(all) => all.iter().collect(),
        Struct { fields, base, .. } => {
            fields.iter().map(|field| &field.value).chain(base.as_deref()).collect()
        }
        Range { start, end, .. } => start.as_deref().into_iter().chain(end.as_deref()).collect(),
        Call { callee: first, args } | MethodCall { receiver: first, args, .. } => {
            std::iter::once(&**first).chain(args).collect()
        }
        Macro(call) => call.args().iter().filter_map(|arg| arg.get().ok()).collect(),
        Closure(closure) | Async(closure) => vec![&closure.body],
        Block(_, block) => in_block(block).collect(),
        If { condition, then, otherwise } => {
            [&**condition, then].into_iter().chain(otherwise.as_deref()).collect()
        }
        Match(value, arms) => {
            let in_arms = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
            std::iter::once(&**value).chain(in_arms).collect()
        }
        Loop { condition, body, .. } => {
            condition.as_deref().into_iter().chain(in_block(body)).collect()
        }
        For { over, body, .. } => std::iter::once(&**over).chain(in_block(body)).collect(),
        Break(_, value) | Return(value) => value.as_deref().into_iter().collect(),
    }
}

fn in_block(block: &Block) -> impl Iterator<Item = &Expr> {
    block
        .stmts
        .iter()
        .flat_map(|stmt| match &stmt.kind {
            StmtKind::Let { init, otherwise, .. } => [init.as_ref(), otherwise.as_deref()],
            StmtKind::Expr { expr, .. } => [Some(expr), None],
            StmtKind::Item(_) => [None, None],
        })
        .flatten()
}

/// Whether any operator can be put before or after `expr` without parentheses.
pub fn is_operand(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Literal(_)
            | Path(_)
            | Paren(_)
            | Tuple(_)
            | Array(_)
            | Repeat { .. }
            | Struct { .. }
            | Call { .. }
            | MethodCall { .. }
            | Macro(_)
            | Field(..)
            | Index(..)
            | Try(_)
            | Await(_)
    )
}

/// The variables of a pattern. A capitalised name is taken for a constant or a variant.
pub fn bindings(pat: &Pat) -> Vec<&Binding> {
    match pat {
        Pat::Bind(binding) if binding.ident.name.starts_with(char::is_uppercase) => Vec::new(),
        Pat::Bind(binding) => {
            [binding].into_iter().chain(binding.inner.iter().flat_map(|p| bindings(p))).collect()
        }
        Pat::Ref(inner) | Pat::Typed(inner, _) => bindings(inner),
        Pat::Tuple(all) | Pat::Slice(all) | Pat::TupleStruct(_, all) | Pat::Or(all) => {
            all.iter().flat_map(bindings).collect()
        }
        Pat::Struct(_, fields) => fields.iter().flat_map(|(_, pat)| bindings(pat)).collect(),
        Pat::Wild | Pat::Rest | Pat::Value(_) | Pat::Range { .. } | Pat::Other(_) => Vec::new(),
    }
}
