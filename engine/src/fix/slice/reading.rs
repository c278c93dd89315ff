//! Reads one assertion: whether it holds an expected value, and which value it is about.

use std::collections::BTreeSet;

use super::ending::{Ending, Quality};
use super::flow::{self, Taint};
use super::{Body, Spot, trace};
use crate::fix::code::{self, Role, Statement};
use crate::source::ast::{BinaryOp, ExprKind, UnaryOp};
use crate::source::token::TokenKind;

/// Names that mark a value as different in every run.
const VOLATILE: &str =
    "tmp temp tempdir tempfile TempDir temp_dir NamedTempFile now thread_rng rng random";
/// Methods and macros that give only a part of what their subject shows.
const SUMMARIES: &[&str] = &["is_err", "is_ok", "is_some", "is_none", "is_empty", "len", "matches"];

/// Why the assertions in some statements can be taken to hold for other options too.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    None,
    /// They are a helper's, or hold for several rows. Those with an expected value still do not.
    Shared,
    /// They hold for every row of a table that has no column for an expected value.
    Table,
}

/// One statement's view of the call.
pub struct Reading<'a> {
    pub body: &'a Body,
    pub site: Spot<'a>,
    pub taint: &'a Taint,
    pub trust: Trust,
    /// The statements that the call's arguments come from.
    pub inputs: &'a BTreeSet<usize>,
}

impl<'a> Reading<'a> {
    fn is_result(&self, spot: Spot) -> bool {
        let inner = spot.statement.inner_names();
        self.taint.reaches(self.site, spot)
            || code::variables(&spot.code()).any(|(_, name)| inner.iter().any(|it| it == name))
    }

    /// Whether it comes from a parameter or a column that the call does not see.
    pub fn is_given(&self, spot: Spot) -> bool {
        let is_given = |index: &usize| {
            let (statement, top) = (&self.body.statements[*index], self.body.top(*index));
            let is_passed_on = top.is_some_and(|top| {
                top.contains(self.site) || !flow::sources(self.body, top).is_empty()
            });
            statement.role == Role::Binding && !self.inputs.contains(index) && !is_passed_on
        };
        flow::sources(self.body, spot).iter().any(is_given)
    }

    /// Whether it owes nothing to the call or its inputs.
    fn is_constant(&self, spot: Spot) -> bool {
        let call = self.site.code();
        let shares_argument = spot.code().iter().any(|token| {
            token.kind == TokenKind::Literal && call.iter().any(|it| it.span == token.span)
        });
        !self.is_result(spot)
            && !shares_argument
            && flow::sources(self.body, spot).is_disjoint(self.inputs)
    }

    pub fn has_expected_value(&self, assertion: Spot) -> bool {
        let compared = compared(assertion);
        if compared.iter().any(|&spot| self.is_given(spot)) {
            return true;
        } else if self.trust == Trust::Table {
            return false;
        } else if !is_plain(assertion) {
            return compared.len() < 2 || compared.iter().any(|&spot| self.is_constant(spot));
        }
        let within = self
            .body
            .spots_in(assertion.index)
            .filter(|&spot| compared.iter().any(|it| it.contains(spot)));
        within.filter(|spot| !self.site.contains(*spot)).any(|spot| match &spot.expr.kind {
            ExprKind::Binary(BinaryOp::Eq, a, b) => {
                self.is_constant(spot.with(a)) || self.is_constant(spot.with(b))
            }
            ExprKind::Binary(BinaryOp::Sub, a, b) => {
                self.is_result(spot.with(a)) && self.is_constant(spot.with(b))
            }
            ExprKind::Unary(UnaryOp::Not, _) => {
                !spot.code().mentions("is_empty") && !spot.code().mentions("is_nan")
            }
            ExprKind::Literal(_) => spot.code()[0].text.contains(['"', '\'']),
            _ => matches!(spot.callee(), Some("matches" | "is_err" | "is_none")),
        })
    }

    /// The value that an assertion is about.
    pub fn observed(&self, assertion: Spot<'a>, ending: &Ending) -> Option<(Quality, Spot<'a>)> {
        let compared = compared(assertion);
        let (mut spot, mut is_flag) = (self.carrying(&compared)?, is_plain(assertion));
        while !spot.is(self.site) {
            let parts: Vec<Spot> =
                code::children(spot.expr).into_iter().map(|part| spot.with(part)).collect();
            let Some(part) = self.carrying(&parts) else { break };
            let prints = || self.is_printable_result(part, ending);
            let has_literal = parts.iter().any(|it| matches!(it.expr.kind, ExprKind::Literal(_)));
            match (&spot.expr.kind, spot.callee()) {
                (
                    ExprKind::Paren(_) | ExprKind::Ref { .. } | ExprKind::Unary(UnaryOp::Not, _),
                    _,
                )
                | (ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..), _)
                | (_, Some("unwrap_err" | "expect_err")) => {}
                (_, Some("abs")) if matches!(part.expr.bare().kind, ExprKind::Binary(..)) => {}
                (ExprKind::Binary(op, ..), _)
                    if is_plain(assertion) && (*op != BinaryOp::Eq || has_literal || prints()) =>
                {
                    is_flag = false;
                }
                (_, Some(name)) if SUMMARIES.contains(&name) && prints() => is_flag = false,
                _ => break,
            }
            spot = part;
        }
        let quality = if compared.iter().any(|&it| !it.contains(spot) && self.is_volatile(it)) {
            Quality::Volatile
        } else if is_flag || matches!(spot.callee(), Some("len" | "count")) {
            Quality::Summary
        } else {
            Quality::Value
        };
        Some((quality, spot))
    }

    /// The one that holds the call, or else the first that has something of its result.
    fn carrying(&self, spots: &[Spot<'a>]) -> Option<Spot<'a>> {
        let mut reached = spots.iter().copied().filter(|&spot| self.taint.reaches(self.site, spot));
        reached.clone().find(|spot| spot.contains(self.site)).or_else(|| reached.next())
    }

    /// Whether it is the call's whole result, and has `Debug` text.
    fn is_printable_result(&self, spot: Spot, ending: &Ending) -> bool {
        let output = self.site.callee().and_then(|name| ending.task.target_named(name)?.output());
        trace::aliases(self.body, spot).last().is_some_and(|whole| whole.is(self.site))
            && output.is_some_and(|ty| ending.vantage.is_printable(ty))
    }

    fn is_volatile(&self, spot: Spot) -> bool {
        let mut sources = flow::sources(self.body, spot).into_iter();
        sources.any(|index| {
            VOLATILE.split(' ').any(|name| self.body.statements[index].tokens.mentions(name))
        })
    }
}

/// The arguments of an assertion, without its message.
fn compared(assertion: Spot) -> Vec<Spot> {
    assertion.arguments().into_iter().take(if is_plain(assertion) { 1 } else { 2 }).collect()
}

pub fn is_assertion(spot: Spot) -> bool {
    let name = spot.callee().unwrap_or_default();
    let is_macro = matches!(spot.expr.kind, ExprKind::Macro(_));
    name.trim_start_matches("debug_").trim_start_matches("prop_").starts_with("assert")
        && (is_macro || name == "assert_debug_eq")
}

/// `assert!`, which takes a condition.
fn is_plain(assertion: Spot) -> bool {
    matches!(assertion.callee(), Some("assert" | "debug_assert" | "prop_assert"))
}

/// Whether it is one of the assertions that everyone knows, even if the crate has its own of that name.
pub fn is_standard(spot: Spot) -> bool {
    matches!(spot.callee(), Some("assert" | "assert_eq" | "assert_ne"))
}

/// Whether a statement calls a function or method of this name.
pub fn calls(statement: &Statement, name: &str) -> bool {
    statement
        .tokens
        .windows(2)
        .any(|pair| pair[0].is(name) && (pair[1].text == "(" || pair[1].is("::")))
}
