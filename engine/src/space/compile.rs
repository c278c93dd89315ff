//! Turns rules into decision diagrams, by evaluating them on all values at once.
//!
//! A rule is first split into clauses that must each hold. Every clause has its own diagram, which
//! tests parameters in the order of first mention. So size follows a clause's distinct outcomes,
//! not the product of its domains: a sum over fifty flags stays small.

use rustc_hash::FxHashMap;

use super::diagram::{BREAKS, Diagram, HOLDS};
use super::evaluate::Datum;
use super::{Expr, Fault, Param, ParamId, Rule, RuleId, RuleKind, SpaceError};

/// The most edges that building one rule may visit.
const MAX_WORK: usize = 8_000_000;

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
    let mut out = Diagrams::default();
    let mut builder = Builder { params, ..Builder::default() };
    for (index, rule) in rules.iter().enumerate() {
        let id = RuleId(index);
        builder.work = 0;
        split(&rule.expr, rule.kind == RuleKind::Require, &mut Vec::new(), &mut |clause| {
            let root = builder.clause(clause)?;
            let diagram = builder.extract(id, root, |datum| match datum {
                Datum::Fault(_) => on_fault == OnFault::Report,
                _ => datum == Datum::Bool(true),
            });
            out.diagrams.extend(Some(diagram).filter(|diagram| diagram.root != HOLDS));
            for node in &builder.nodes {
                if let (&Node::Leaf(Datum::Fault(fault)), OnFault::Report) = (node, on_fault) {
                    let diagram = builder.extract(id, root, |datum| datum == Datum::Fault(fault));
                    out.faults.extend(
                        Some((fault, diagram)).filter(|(_, diagram)| diagram.root != BREAKS),
                    );
                }
            }
            Ok(())
        })
        .map_err(|TooLarge| SpaceError::RuleTooLarge { rule: id })?;
    }
    Ok(out)
}

struct TooLarge;

/// An expression and the truth value that satisfies it. A clause holds if any of its terms is satisfied.
type Term<'a> = (&'a Expr, bool);

/// Emits clauses that all hold just when one of `unless` is satisfied or `expr` is `wanted`.
fn split<'a>(
    expr: &'a Expr,
    wanted: bool,
    unless: &mut Vec<Term<'a>>,
    emit: &mut impl FnMut(&[Term<'a>]) -> Result<(), TooLarge>,
) -> Result<(), TooLarge> {
    let depth = unless.len();
    match (expr, wanted) {
        (Expr::Not(operand), _) => split(operand, !wanted, unless, emit)?,
        (Expr::All(operands), true) | (Expr::Any(operands), false) => {
            operands.iter().try_for_each(|operand| split(operand, wanted, unless, emit))?;
        }
        (Expr::All(operands) | Expr::Any(operands), _) if !operands.is_empty() => {
            let last = operands.len() - 1;
            unless.extend(operands[..last].iter().map(|operand| (operand, wanted)));
            split(&operands[last], wanted, unless, emit)?;
        }
        (Expr::If(condition, then, otherwise), _) => {
            unless.push((condition, false));
            split(then, wanted, unless, emit)?;
            unless[depth].1 = true;
            split(otherwise, wanted, unless, emit)?;
        }
        _ => {
            unless.push((expr, wanted));
            emit(unless)?;
        }
    }
    unless.truncate(depth);
    Ok(())
}

type NodeId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'a> {
    Leaf(Datum<'a>),
    /// An index into [`Builder::order`], and a child for each value.
    Test(usize, Vec<NodeId>),
}

/// A reduced, ordered decision diagram with any data at its leaves. Children precede their parents.
#[derive(Default)]
struct Builder<'a> {
    params: &'a [Param],
    order: Vec<ParamId>,
    nodes: Vec<Node<'a>>,
    ids: FxHashMap<Node<'a>, NodeId>,
    work: usize,
}

const FALSE: NodeId = 0;
const TRUE: NodeId = 1;

impl<'a> Builder<'a> {
    fn clause(&mut self, terms: &[Term<'a>]) -> Result<NodeId, TooLarge> {
        self.order.clear();
        self.nodes.clear();
        self.ids.clear();
        self.intern(Node::Leaf(Datum::Bool(false)));
        self.intern(Node::Leaf(Datum::Bool(true)));
        terms.iter().for_each(|(expr, _)| expr.collect_params(&mut self.order));
        terms.iter().rev().try_fold(FALSE, |rest, &(expr, wanted)| {
            let term = self.build(expr)?;
            if wanted { self.select(term, TRUE, rest) } else { self.select(term, rest, TRUE) }
        })
    }

    fn build(&mut self, expr: &'a Expr) -> Result<NodeId, TooLarge> {
        let params = self.params;
        match expr {
            Expr::Const(scalar) => Ok(self.intern(Node::Leaf(Datum::of_scalar(scalar)))),
            Expr::Param(param) => {
                self.by_value(*param, |value| Datum::of_value(&params[param.0].values[value]))
            }
            Expr::In(param, values) => {
                self.by_value(*param, |value| Datum::Bool(values.iter().any(|id| id.0 == value)))
            }
            Expr::Lookup(param, scalars) => self.by_value(*param, |value| {
                scalars[value].as_ref().map_or(Datum::Fault(Fault::Type), Datum::of_scalar)
            }),
            Expr::Not(operand) => {
                self.build(operand).and_then(|operand| self.select(operand, FALSE, TRUE))
            }
            Expr::All(operands) => operands.iter().rev().try_fold(TRUE, |rest, operand| {
                self.build(operand).and_then(|operand| self.select(operand, rest, FALSE))
            }),
            Expr::Any(operands) => operands.iter().rev().try_fold(FALSE, |rest, operand| {
                self.build(operand).and_then(|operand| self.select(operand, TRUE, rest))
            }),
            Expr::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.build(condition)?, self.build(then)?, self.build(otherwise)?);
                self.select(condition, then, otherwise)
            }
            Expr::Compare(op, left, right) => {
                let operands = [self.build(left)?, self.build(right)?];
                self.combine(operands, |left, right| left.compare(*op, right))
            }
            Expr::Arithmetic(op, left, right) => {
                let operands = [self.build(left)?, self.build(right)?];
                self.combine(operands, |left, right| left.arithmetic(*op, right))
            }
            Expr::Unary(op, operand) => {
                let operands = [self.build(operand)?, TRUE];
                self.combine(operands, |operand, _| operand.unary(*op))
            }
        }
    }

    fn by_value(
        &mut self,
        param: ParamId,
        datum: impl Fn(usize) -> Datum<'a>,
    ) -> Result<NodeId, TooLarge> {
        let level = self
            .order
            .iter()
            .position(|&each| each == param)
            .expect("the order lists every parameter read");
        let size = self.params[param.0].values.len();
        let children = (0..size).map(|value| self.intern(Node::Leaf(datum(value)))).collect();
        self.test(level, children)
    }

    fn select(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    ) -> Result<NodeId, TooLarge> {
        self.apply([condition, then, otherwise], &mut FxHashMap::default(), &|builder,
                                                                              [
            condition,
            then,
            otherwise,
        ]| {
            builder.datum(condition).map(|datum| match datum {
                Datum::Bool(true) => then,
                Datum::Bool(false) => otherwise,
                Datum::Fault(_) => condition,
                _ => builder.intern(Node::Leaf(Datum::Fault(Fault::NotBoolean))),
            })
        })
    }

    fn combine(
        &mut self,
        operands: [NodeId; 2],
        op: impl Fn(Datum<'a>, Datum<'a>) -> Datum<'a>,
    ) -> Result<NodeId, TooLarge> {
        self.apply(operands, &mut FxHashMap::default(), &|builder, [left, right]| {
            let datum = op(builder.datum(left)?, builder.datum(right)?);
            Some(builder.intern(Node::Leaf(datum)))
        })
    }

    /// Bryant's apply: descends through all operands together until `settle` knows the answer.
    fn apply<const N: usize>(
        &mut self,
        operands: [NodeId; N],
        memo: &mut FxHashMap<[NodeId; N], NodeId>,
        settle: &impl Fn(&mut Self, [NodeId; N]) -> Option<NodeId>,
    ) -> Result<NodeId, TooLarge> {
        if let Some(id) = settle(self, operands).or_else(|| memo.get(&operands).copied()) {
            return Ok(id);
        }
        let levels = operands.iter().filter_map(|&id| match self.nodes[id as usize] {
            Node::Test(level, _) => Some(level),
            Node::Leaf(_) => None,
        });
        let level = levels.min().expect("leaves are settled");
        let mut children = Vec::new();
        for value in 0..self.params[self.order[level].0].values.len() {
            let below = operands.map(|id| match &self.nodes[id as usize] {
                Node::Test(at, children) if *at == level => children[value],
                _ => id,
            });
            children.push(self.apply(below, memo, settle)?);
        }
        let id = self.test(level, children)?;
        memo.insert(operands, id);
        Ok(id)
    }

    fn datum(&self, id: NodeId) -> Option<Datum<'a>> {
        match self.nodes[id as usize] {
            Node::Leaf(datum) => Some(datum),
            Node::Test(..) => None,
        }
    }

    fn test(&mut self, level: usize, children: Vec<NodeId>) -> Result<NodeId, TooLarge> {
        // A node costs far more memory than an edge.
        self.work += children.len() + 16;
        if self.work + 8 * self.nodes.len() > MAX_WORK {
            return Err(TooLarge);
        }
        let is_moot = children.iter().all(|&child| child == children[0]);
        Ok(if is_moot { children[0] } else { self.intern(Node::Test(level, children)) })
    }

    fn intern(&mut self, node: Node<'a>) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as NodeId - 1
        })
    }

    /// The part below `root`, reduced again after `holds` has sorted its leaves into two.
    fn extract(&self, rule: RuleId, root: NodeId, holds: impl Fn(Datum<'a>) -> bool) -> Diagram {
        let nodes = &self.nodes[..=root as usize];
        let mut is_live = vec![false; nodes.len()];
        is_live[root as usize] = true;
        for (id, node) in nodes.iter().enumerate().rev() {
            if let (true, Node::Test(_, children)) = (is_live[id], node) {
                children.iter().for_each(|&child| is_live[child as usize] = true);
            }
        }
        let mut diagram = Diagram { rule, params: Vec::new(), root: BREAKS, code: Vec::new() };
        let mut places = vec![BREAKS; nodes.len()];
        let mut known: FxHashMap<Vec<u32>, u32> = FxHashMap::default();
        for (id, node) in nodes.iter().enumerate().filter(|&(id, _)| is_live[id]) {
            places[id] = match node {
                Node::Leaf(datum) if holds(*datum) => HOLDS,
                Node::Leaf(_) => BREAKS,
                Node::Test(level, children) => {
                    let param = self.order[*level].0;
                    let mut code = vec![param as u32, children.len() as u32];
                    code.extend(children.iter().map(|&child| places[child as usize]));
                    if code[2..].iter().all(|&child| child == code[2]) {
                        code[2]
                    } else {
                        *known.entry(code).or_insert_with_key(|code| {
                            diagram.params.push(param);
                            diagram.code.extend(code);
                            (diagram.code.len() - code.len()) as u32
                        })
                    }
                }
            };
        }
        diagram.params.sort_unstable();
        diagram.params.dedup();
        diagram.root = places[root as usize];
        diagram
    }
}
