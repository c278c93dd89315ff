//! Makes a pruned body read as a person's would, and warn of nothing.

use std::ops::Range;

use super::{Body, Changes, flow};
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::source::ast::{Expr, ExprKind};
use crate::source::token::{Name, TokenKind, Tokens};

/// Macros that are known not to change their arguments.
const READING: &[&str] = &["todo", "assert", "assert_eq", "assert_ne", "format", "vec"];

/// `readers` are the methods that are known not to change their receiver.
pub fn without_warnings(body: &Body, readers: &[Name]) -> Option<Body> {
    let mut changes = Changes::default();
    for index in 0..body.statements.len() {
        mend_bindings(body, index, readers, &mut changes);
        drop_unused_imports(body, index, &mut changes);
        unwrap_results(body, index, &mut changes);
        end_tail(body, index, &mut changes);
    }
    changes.apply(body)
}

/// The statement and the token of each use of the variable that the statement at `binder` binds.
fn uses(body: &Body, binder: usize, name: &str) -> Vec<(usize, usize)> {
    let users = (binder + 1..body.statements.len())
        .take_while(|&user| body.binder(name, user) == Some(binder));
    let within = |user: usize| {
        let reads = body.statements[user].reads().into_iter();
        reads.filter(|&(_, read)| read == name).map(move |(at, _)| (user, at))
    };
    users.flat_map(within).collect()
}

/// Marks the variables that nothing reads, and drops each `mut` that nothing needs.
fn mend_bindings(body: &Body, index: usize, readers: &[Name], changes: &mut Changes) {
    for binding in body.statements[index].bindings() {
        let (name, at) = (&binding.ident.name, binding.ident.span.start as usize);
        let uses = uses(body, index, name);
        if uses.is_empty() && !name.starts_with('_') {
            changes.edit(index, at..at + 1, word(&format!("_{name}")));
        }
        let is_changed =
            || uses.iter().any(|&(user, at)| may_change(&body.statements[user], at, readers));
        if binding.mutable && !binding.by_ref && !is_changed() {
            changes.edit(index, at - 1..at, Tokens::default());
        }
    }
}

/// Whether the use of a variable at `at` may need it to be `mut`.
fn may_change(statement: &Statement, at: usize, readers: &[Name]) -> bool {
    let is_in = |expr: &Expr| expr.span.range().contains(&at);
    let starts = |expr: &Expr| expr.span.start as usize == at;
    let changes = |expr: &Expr| match &expr.kind {
        ExprKind::Assign(_, place, _) => is_in(place),
        ExprKind::Call { callee, .. } => starts(callee),
        ExprKind::MethodCall { receiver, method, .. } => {
            let is_place = !matches!(
                receiver.kind,
                ExprKind::MethodCall { .. } | ExprKind::Call { .. } | ExprKind::Try(_)
            );
            starts(receiver) && is_place && !readers.contains(&method.ident.name)
        }
        ExprKind::Macro(call) => is_in(expr) && !READING.contains(&call.name().as_str()),
        _ => false,
    };
    statement.tokens[..at].last().is_some_and(|before| before.is("mut"))
        || statement.exprs().into_iter().any(changes)
}

/// Within a list; a `use` of which nothing is needed is pruned whole.
fn drop_unused_imports(body: &Body, index: usize, changes: &mut Changes) {
    let (tokens, imports) = (&body.statements[index].tokens, body.statements[index].imports());
    let is_unused = |name: &Name| {
        !is_for_methods(body, name)
            && body.statements.iter().filter(|it| it.tokens.mentions(name)).count() == 1
    };
    for import in
        imports.iter().filter(|it| imports.len() > 1 && it.name.as_ref().is_some_and(is_unused))
    {
        let Range { mut start, end } = import.path.last().ident.span.range();
        while start >= 2 && tokens[start - 1].is("::") {
            start -= 2;
        }
        if !tokens[end].is("as") {
            changes.edit(index, start..end + usize::from(tokens[end].is(",")), Tokens::default());
        }
    }
}

/// Whether an import that nothing names is that of a trait.
pub fn is_for_methods(body: &Body, name: &str) -> bool {
    name == "_" || body.imported_traits.iter().any(|it| it == name)
}

/// The new test returns nothing, so each `?` outside a closure becomes `.unwrap()`.
fn unwrap_results(body: &Body, index: usize, changes: &mut Changes) {
    let spots: Vec<_> = body.spots_in(index).collect();
    let closures = || {
        spots.iter().filter(|it| matches!(it.expr.kind, ExprKind::Closure(_) | ExprKind::Async(_)))
    };
    for spot in spots.iter().filter(|spot| matches!(spot.expr.kind, ExprKind::Try(_))) {
        if !closures().any(|closure| closure.contains(*spot)) {
            let end = spot.range().end;
            changes.edit(index, end - 1..end, quote(".unwrap()", &[]));
        }
    }
}

fn end_tail(body: &Body, index: usize, changes: &mut Changes) {
    let statement = &body.statements[index];
    let is_block = statement.tokens.last().is_some_and(|last| last.text == "}")
        && !matches!(statement.effect().map(|it| &it.kind), Some(ExprKind::Macro(_)));
    if statement.is_tail() && !is_block {
        let end = statement.tokens.len();
        changes.edit(index, end..end, quote(";", &[]));
    }
}

/// Moves the value of one of our `let`s to its only use, where that cannot change its meaning.
pub fn fold_binding(body: &Body) -> Option<Body> {
    let mut ours =
        (0..body.statements.len()).filter(|&index| body.statements[index].role == Role::Binding);
    ours.find_map(|index| folded(body, index))
}

fn folded(body: &Body, index: usize) -> Option<Body> {
    let (statement, value) = (&body.statements[index], body.top(index)?);
    let name = &statement.simple_binding().filter(|binding| !binding.mutable)?.ident.name;
    let [(user, at)] = uses(body, index, name)[..] else { return None };
    let (code, tokens) = (value.code(), &body.statements[user].tokens);
    let (before, after) = (tokens[..at].last(), tokens.get(at + 1));

    let is_constant = code[0].is("Some")
        || flow::sources(body, value).is_empty() && !code.iter().any(|token| token.text == "(");
    let is_next = body.statements[index + 1..user].iter().all(|between| {
        between.role == Role::Binding
            && !code::variables(&code).any(|(_, name)| between.binds(name))
    });
    let runs_once = body.statements[user].inner_names().is_empty();
    // Elsewhere than as an argument, a value may need the type that its `let` gives it.
    let keeps_type = code::stands_alone(before, after) && before.is_some_and(|it| !it.is("="))
        || !statement.is_typed() && code.len() == 1 && code[0].is_name();
    if tokens[at].kind == TokenKind::Literal
        || !keeps_type
        || !(is_constant || is_next && runs_once)
    {
        return None;
    }
    let mut changes = Changes::default();
    changes.edit(user, at..at + 1, code::fitted(&code, tokens, &(at..at + 1)));
    changes.remove(index);
    changes.apply(body)
}
