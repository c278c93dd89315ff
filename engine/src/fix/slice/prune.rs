//! Drops what the roots of a body do not need.

use std::ops::Range;

use super::inline::inline;
use super::reading::{calls, is_assertion};
use super::{Body, MISSING, Spot, flow, tidy};
use crate::fix::code::{Role, Statement};
use crate::fix::vantage::{Vantage, path_heads};
use crate::source::ast::{Expr, ExprKind, ItemKind, StmtKind, Type};
use crate::source::token::{Name, Tokens};

/// Macros that only print.
const PRINTING: &[&str] =
    &["print", "println", "eprint", "eprintln", "dbg", "trace", "debug", "info"];

pub struct Pruning<'a, 'p> {
    pub vantage: &'a Vantage<'p>,
    /// The targets and the helpers that lead to them: other calls of these are no set-up.
    pub callers: &'a [Name],
    /// Methods that are known not to change their receiver.
    pub readers: &'a [Name],
}

impl Pruning<'_, '_> {
    /// `None` if the roots need something that cannot be written.
    pub fn prune(&self, body: &Body) -> Option<Body> {
        let mut pruned = Body { statements: self.needed(body), ..body.clone() };
        while let Some(shorter) = tidy::fold_binding(&pruned) {
            pruned = shorter;
        }
        let is_stuck =
            |statement: &Statement| statement.tokens.mentions(MISSING) || leaves_early(statement);
        tidy::without_warnings(&pruned, self.readers)
            .filter(|body| !body.statements.iter().any(is_stuck))
    }

    fn needed(&self, body: &Body) -> Vec<Statement> {
        let (mut wanted, mut kept) = (Vec::<&str>::new(), Vec::new());
        for (index, statement) in body.statements.iter().enumerate().rev() {
            let reads = statement.reads();
            let changes_wanted =
                || flow::changed(body, index).iter().any(|name| wanted.contains(&name.as_str()));
            let is_other_case = || self.is_of_other_case(body, index);
            let is_needed = match &statement.syntax.kind {
                _ if statement.role == Role::Root => true,
                StmtKind::Item(_) => false,
                StmtKind::Let { .. } => {
                    let is_guard = |name: &Name| {
                        name.starts_with('_') && statement.role == Role::Setup && !is_other_case()
                    };
                    let lends = || {
                        statement.tokens.windows(2).any(|pair| pair[0].is("&") && pair[1].is("mut"))
                    };
                    let mut names =
                        statement.bindings().into_iter().map(|binding| &binding.ident.name);
                    names.any(|name| wanted.contains(&name.as_str()) || is_guard(name))
                        || lends() && changes_wanted() && !is_other_case()
                }
                StmtKind::Expr { .. } => {
                    let locals =
                        || reads.iter().filter(|(_, name)| body.binder(name, index).is_some());
                    let prepares = locals().next().is_none()
                        || locals().any(|(_, name)| wanted.contains(name));
                    prepares && !is_other_case() && !self.calls_checker(body, index)
                }
            };
            if is_needed {
                wanted.retain(|name| !statement.binds(name));
                wanted.extend(reads.iter().map(|(_, name)| name));
                kept.push(index);
            }
        }
        // Items may use each other in any order.
        while let Some(item) = (0..body.statements.len())
            .find(|index| !kept.contains(index) && self.is_used(body, *index, &kept))
        {
            kept.push(item);
        }
        kept.sort_unstable();
        kept.into_iter().map(|index| body.statements[index].clone()).collect()
    }

    /// Whether a statement checks, prints or makes a call that the new test is not about.
    fn is_of_other_case(&self, body: &Body, index: usize) -> bool {
        let prints = |spot: Spot| match &spot.expr.kind {
            ExprKind::Macro(call) => PRINTING.contains(&call.name().as_str()),
            _ => false,
        };
        let statement = &body.statements[index];
        body.spots_in(index).any(|spot| is_assertion(spot) || prints(spot))
            || self.callers.iter().any(|name| calls(statement, name))
            || leaves_early(statement)
    }

    /// Whether a statement calls a helper that asserts, and so belongs to another case.
    fn calls_checker(&self, body: &Body, index: usize) -> bool {
        let asserts = |(inner, range): (Body, Range<usize>)| {
            range.flat_map(|at| inner.spots_in(at)).any(is_assertion)
        };
        let is_helper = |top: &Spot| !matches!(top.expr.kind, ExprKind::MethodCall { .. });
        body.top(index)
            .filter(is_helper)
            .and_then(|top| inline(body, top, self.vantage))
            .is_some_and(asserts)
    }

    fn is_used(&self, body: &Body, index: usize, kept: &[usize]) -> bool {
        let Some(item) = body.statements[index].item() else { return false };
        let users = || kept.iter().map(|&user| &body.statements[user].tokens);
        let is_named = |name: &str| users().any(|code| code.mentions(name));
        match &item.kind {
            ItemKind::Use(imports) => imports.iter().any(|import| match &import.name {
                Some(name) => is_named(name) || tidy::is_for_methods(body, name),
                None => {
                    users().any(|code| path_heads(code).any(|at| self.is_unknown(body, code, at)))
                }
            }),
            ItemKind::Impl { self_type: Type::Path(path), .. } => is_named(&path.last().ident.name),
            _ => is_named(&item.ident.name),
        }
    }

    /// Whether only a glob import within the body can give this name a meaning.
    fn is_unknown(&self, body: &Body, code: &Tokens, at: usize) -> bool {
        let name = &code[at].text;
        let is_item = name.starts_with(char::is_uppercase)
            || code.get(at + 1).is_some_and(|next| next.text == "(");
        let is_local = body.statements.iter().any(|statement| statement.binds(name));
        is_item
            && !code[at].leads_expression()
            && !code[at].is("let")
            && !is_local
            && !self.vantage.knows(name)
    }
}

/// Whether it may leave a loop or a function that the new test lacks.
fn leaves_early(statement: &Statement) -> bool {
    let exprs = statement.exprs();
    let is_within = |inner: &Expr, stops: fn(&ExprKind) -> bool| {
        exprs.iter().any(|outer| {
            stops(&outer.kind) && outer.span.range().contains(&(inner.span.start as usize))
        })
    };
    exprs.iter().any(|expr| match expr.kind {
        ExprKind::Return(_) => {
            !is_within(expr, |kind| matches!(kind, ExprKind::Closure(_) | ExprKind::Async(_)))
        }
        ExprKind::Break(..) | ExprKind::Continue(_) => {
            !is_within(expr, |kind| matches!(kind, ExprKind::For { .. } | ExprKind::Loop { .. }))
        }
        _ => false,
    })
}
