//! Evaluates an expression on all values at once, as a decision diagram with any data at its leaves.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::diagram::{BREAKS, Diagram, HOLDS};
use super::evaluate::Datum;
use super::{Expr, Fault, Param, ParamId, RuleId};

/// The most edges that building one rule may visit.
const MAX_WORK: usize = 8_000_000;

pub(super) struct TooLarge;

pub(super) type NodeId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'a> {
    Leaf(Datum<'a>),
    /// An index into [`Builder::order`], and a child for each value.
    Test(usize, Vec<NodeId>),
}

/// The diagrams are reduced and ordered, and share their nodes. Children precede their parents.
#[derive(Default)]
pub(super) struct Builder<'a> {
    params: &'a [Param],
    order: Vec<ParamId>,
    nodes: Vec<Node<'a>>,
    ids: FxHashMap<Node<'a>, NodeId>,
    pub work: usize,
}

pub(super) const FALSE: NodeId = 0;
const TRUE: NodeId = 1;

impl<'a> Builder<'a> {
    pub fn new(params: &'a [Param]) -> Self {
        Builder { params, ..Builder::default() }
    }

    /// Forgets every node, and takes the order of parameters from `expr`.
    pub fn restart(&mut self, expr: &Expr) {
        self.order = expr.params();
        self.nodes.clear();
        self.ids.clear();
        self.intern(Node::Leaf(Datum::Bool(false)));
        self.intern(Node::Leaf(Datum::Bool(true)));
    }

    /// True where `first` is, or else where one of `exprs` is `wanted`.
    pub fn or_any(
        &mut self,
        first: NodeId,
        exprs: &'a [Expr],
        wanted: bool,
    ) -> Result<NodeId, TooLarge> {
        let any = exprs.iter().rev().try_fold(FALSE, |rest, expr| {
            let term = self.build(expr)?;
            if wanted { self.select(term, TRUE, rest) } else { self.select(term, rest, TRUE) }
        })?;
        self.select(first, TRUE, any)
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
            Expr::Any(operands) => self.or_any(FALSE, operands, true),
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
        let settle = |builder: &mut Self, [condition, then, otherwise]: [NodeId; 3]| {
            builder.datum(condition).map(|datum| match datum {
                Datum::Bool(true) => then,
                Datum::Bool(false) => otherwise,
                Datum::Fault(_) => condition,
                _ => builder.intern(Node::Leaf(Datum::Fault(Fault::NotBoolean))),
            })
        };
        self.apply([condition, then, otherwise], &mut FxHashMap::default(), &settle)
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

    pub fn datum(&self, id: NodeId) -> Option<Datum<'a>> {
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

    /// `root` and the nodes below it, ascending.
    pub fn reachable(&self, root: NodeId) -> Vec<NodeId> {
        let (mut found, mut stack) = (BTreeSet::from([root]), vec![root]);
        while let Some(id) = stack.pop() {
            if let Node::Test(_, children) = &self.nodes[id as usize] {
                stack.extend(children.iter().filter(|&&child| found.insert(child)));
            }
        }
        found.into_iter().collect()
    }

    /// The [`reachable`](Self::reachable) nodes, reduced again after `holds` has sorted the leaves into two.
    pub fn extract(
        &self,
        rule: RuleId,
        nodes: &[NodeId],
        holds: impl Fn(Datum<'a>) -> bool,
    ) -> Diagram {
        let mut diagram = Diagram { rule, params: Vec::new(), root: BREAKS, code: Vec::new() };
        let mut places = Vec::with_capacity(nodes.len());
        let mut known: FxHashMap<Vec<u32>, u32> = FxHashMap::default();
        for &id in nodes {
            diagram.root = match &self.nodes[id as usize] {
                Node::Leaf(datum) if holds(*datum) => HOLDS,
                Node::Leaf(_) => BREAKS,
                Node::Test(level, children) => {
                    let param = self.order[*level].0;
                    let mut code = vec![param as u32, children.len() as u32];
                    code.extend(
                        children
                            .iter()
                            .map(|&child| places[nodes.partition_point(|&id| id < child)]),
                    );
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
            places.push(diagram.root);
        }
        diagram.params.sort_unstable();
        diagram.params.dedup();
        diagram
    }
}
