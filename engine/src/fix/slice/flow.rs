//! Which statements an expression depends on, and which depend on the call.

use std::collections::BTreeSet;

use super::{Body, Spot};
use crate::fix::code::{self, Statement};
use crate::source::ast::ExprKind;
use crate::source::token::Name;

/// The statements whose variables `spot` reads, directly or not.
pub fn sources(body: &Body, spot: Spot) -> BTreeSet<usize> {
    let (code, mut found) = (spot.code(), BTreeSet::new());
    let mut open: Vec<usize> =
        code::variables(&code).filter_map(|(_, name)| body.binder(name, spot.index)).collect();
    while let Some(index) = open.pop() {
        if found.insert(index) {
            open.extend(
                body.statements[index]
                    .reads()
                    .iter()
                    .filter_map(|(_, name)| body.binder(name, index)),
            );
        }
    }
    found
}

/// The variables that a statement may change.
pub fn changed(body: &Body, index: usize) -> Vec<Name> {
    let statement = &body.statements[index];
    let is_changeable = |&(at, name): &(usize, &str)| {
        let is_shared = statement.tokens[..at].last().is_some_and(|before| before.is("&"));
        !is_shared
            && body
                .binder(name, index)
                .is_some_and(|binder| can_change(&body.statements[binder], name))
    };
    statement.reads().into_iter().filter(is_changeable).map(|(_, name)| name.into()).collect()
}

fn can_change(binder: &Statement, name: &str) -> bool {
    let borrows = binder
        .expr()
        .is_some_and(|value| matches!(value.kind, ExprKind::Ref { mutable: true, .. }));
    let is_late = binder.expr().is_none();
    borrows
        || is_late
        || binder.bindings().iter().any(|binding| binding.mutable && binding.ident.name == name)
}

/// The variables that hold something of the call's result, as the statements after it go by.
#[derive(Clone, Default)]
pub struct Taint(Vec<Name>);

impl Taint {
    pub fn reaches(&self, site: Spot, spot: Spot) -> bool {
        spot.contains(site)
            || spot.index > site.index
                && code::variables(&spot.code()).any(|(_, name)| self.0.iter().any(|it| it == name))
    }

    /// Moves past a statement.
    pub fn step(&mut self, body: &Body, site: Spot, index: usize) {
        let is_reached = body.top(index).is_some_and(|top| self.reaches(site, top));
        let statement = &body.statements[index];
        if is_reached {
            self.0.extend(changed(body, index));
        }
        self.0.retain(|name| !statement.binds(name));
        self.0.extend(
            statement
                .bindings()
                .iter()
                .filter(|_| is_reached)
                .map(|binding| binding.ident.name.clone()),
        );
    }
}

/// Whether a statement awaits something outside any `async` block of its own.
pub fn awaits(statement: &Statement) -> bool {
    use ExprKind::{Async, Await};
    let exprs = statement.exprs();
    let is_within = |at: usize| {
        exprs.iter().any(|outer| matches!(outer.kind, Async(_)) && outer.span.range().contains(&at))
    };
    exprs.iter().any(|expr| matches!(expr.kind, Await(_)) && !is_within(expr.span.range().end - 1))
}
