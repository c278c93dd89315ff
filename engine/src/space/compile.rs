//! Turns rules into decision diagrams.
//!
//! A rule is split into clauses that must each hold, each with its own diagram. Parameters are
//! tested in the order of first mention, so size follows a clause's distinct outcomes and not the
//! product of its domains: a sum over fifty flags stays small.

use std::slice;

use super::builder::{Builder, FALSE, NodeId, TooLarge};
use super::diagram::{Diagram, HOLDS};
use super::evaluate::Datum;
use super::{Expr, Fault, Param, Rule, RuleId, RuleKind, SpaceError};

/// What becomes of a row on which a rule cannot be evaluated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnFault {
    Report,
    Break,
}

#[derive(Default)]
pub(super) struct Diagrams {
    /// None of them always holds.
    pub diagrams: Vec<Diagram>,
    /// Each holds just where its fault happens.
    pub faults: Vec<(Fault, Diagram)>,
}

pub(super) fn compile(
    params: &[Param],
    rules: &[Rule],
    on_fault: OnFault,
) -> Result<Diagrams, SpaceError> {
    let mut compiler = Compiler {
        builder: Builder::new(params),
        rule: RuleId(0),
        on_fault,
        out: Diagrams::default(),
    };
    for (index, rule) in rules.iter().enumerate() {
        (compiler.rule, compiler.builder.work) = (RuleId(index), 0);
        let compiled = compiler.split(&rule.expr, rule.kind == RuleKind::Require, None);
        compiled.map_err(|TooLarge| SpaceError::RuleTooLarge { rule: RuleId(index) })?;
    }
    Ok(compiler.out)
}

struct Compiler<'a> {
    builder: Builder<'a>,
    rule: RuleId,
    on_fault: OnFault,
    out: Diagrams,
}

impl<'a> Compiler<'a> {
    /// Emits clauses that all hold just when `unless` is true or `expr` is `wanted`.
    fn split(
        &mut self,
        expr: &'a Expr,
        wanted: bool,
        unless: Option<NodeId>,
    ) -> Result<(), TooLarge> {
        match (expr, wanted) {
            (Expr::Not(operand), _) => return self.split(operand, !wanted, unless),
            (Expr::All(operands), true) | (Expr::Any(operands), false) => {
                return operands.iter().try_for_each(|operand| self.split(operand, wanted, unless));
            }
            _ => {}
        }
        let unless = unless.unwrap_or_else(|| {
            self.builder.restart(expr);
            FALSE
        });
        match expr {
            Expr::All(operands) | Expr::Any(operands) if !operands.is_empty() => {
                let (earlier, last) = operands.split_at(operands.len() - 1);
                let unless = self.builder.or_any(unless, earlier, wanted)?;
                self.split(&last[0], wanted, Some(unless))
            }
            Expr::If(condition, then, otherwise) => {
                [(then, false), (otherwise, true)].into_iter().try_for_each(|(branch, skips)| {
                    let unless = self.builder.or_any(unless, slice::from_ref(condition), skips)?;
                    self.split(branch, wanted, Some(unless))
                })
            }
            _ => self
                .builder
                .or_any(unless, slice::from_ref(expr), wanted)
                .map(|root| self.emit(root)),
        }
    }

    fn emit(&mut self, root: NodeId) {
        let (builder, reports) = (&self.builder, self.on_fault == OnFault::Report);
        let nodes = builder.reachable(root);
        let holds =
            |datum| datum == Datum::Bool(true) || (reports && matches!(datum, Datum::Fault(_)));
        let diagram = builder.extract(self.rule, &nodes, holds);
        self.out.diagrams.extend(Some(diagram).filter(|diagram| diagram.root != HOLDS));
        for &node in nodes.iter().filter(|_| reports) {
            if let Some(Datum::Fault(fault)) = builder.datum(node) {
                self.out.faults.push((
                    fault,
                    builder.extract(self.rule, &nodes, |datum| datum == Datum::Fault(fault)),
                ));
            }
        }
    }
}
