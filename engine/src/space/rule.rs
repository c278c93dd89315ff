//! Rules as expression trees. They evaluate as Rust would, except that integers are `i128` and
//! become floats when they meet one.

use super::{ParamId, Scalar, ValueId};

/// An index into the rules of a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub usize);

impl RuleId {
    /// As reports number it, from 1.
    pub fn number(self) -> usize {
        self.0 + 1
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub kind: RuleKind,
    pub expr: Expr,
    pub reason: Option<String>,
    /// A call that breaks it must be refused, and a test should show that.
    pub rejected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Broken where the expression is true.
    Forbid,
    /// Broken where the expression is false.
    Require,
}

impl RuleKind {
    pub fn name(self) -> &'static str {
        match self {
            RuleKind::Forbid => "forbid",
            RuleKind::Require => "require",
        }
    }
}

impl Rule {
    pub fn forbid(expr: Expr) -> Rule {
        Rule { kind: RuleKind::Forbid, expr, reason: None, rejected: false }
    }

    pub fn require(expr: Expr) -> Rule {
        Rule { kind: RuleKind::Require, ..Rule::forbid(expr) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Scalar),
    /// The scalar of the parameter's value, or its label if it has none.
    Param(ParamId),
    /// Whether the parameter has one of these values.
    In(ParamId, Vec<ValueId>),
    /// For each valid value of the parameter, what it stands for here; `None` is a [`Fault::Type`](super::Fault).
    Lookup(ParamId, Vec<Option<Scalar>>),
    Not(Box<Expr>),
    /// `&&`, which stops at the first false operand.
    All(Vec<Expr>),
    /// `||`, which stops at the first true operand.
    Any(Vec<Expr>),
    /// Condition, then, else.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Values of different types are unequal, and have no order.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Unary(Unary, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
    /// Of integers or of booleans, as are the next two.
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Neg,
    Abs,
    /// `as i128`, of a number, boolean or character.
    ToInt,
    /// `as f64`, of a number.
    ToFloat,
    /// The bytes in a text.
    Len,
}

impl Expr {
    /// `param == value`.
    pub fn is(param: ParamId, value: ValueId) -> Expr {
        Expr::In(param, vec![value])
    }

    pub fn compare(op: Comparison, left: Expr, right: Expr) -> Expr {
        Expr::Compare(op, Box::new(left), Box::new(right))
    }

    pub fn arithmetic(op: Arithmetic, left: Expr, right: Expr) -> Expr {
        Expr::Arithmetic(op, Box::new(left), Box::new(right))
    }

    pub fn if_else(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr::If(Box::new(condition), Box::new(then), Box::new(otherwise))
    }

    /// The parameters that it reads, in the order of first mention.
    pub fn params(&self) -> Vec<ParamId> {
        let mut params = Vec::new();
        self.collect_params(&mut params);
        params
    }

    fn collect_params(&self, params: &mut Vec<ParamId>) {
        match self {
            Expr::Const(_) => {}
            Expr::Param(param) | Expr::In(param, _) | Expr::Lookup(param, _) => {
                if !params.contains(param) {
                    params.push(*param);
                }
            }
            Expr::Not(operand) | Expr::Unary(_, operand) => operand.collect_params(params),
            Expr::All(operands) | Expr::Any(operands) => {
                operands.iter().for_each(|each| each.collect_params(params))
            }
            Expr::If(condition, then, otherwise) => {
                [condition, then, otherwise].iter().for_each(|each| each.collect_params(params));
            }
            Expr::Compare(_, left, right) | Expr::Arithmetic(_, left, right) => {
                [left, right].iter().for_each(|each| each.collect_params(params));
            }
        }
    }
}

impl std::ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        Expr::Not(Box::new(self))
    }
}
