//! Lowers a rule from Rust syntax into the expression tree of [`space`](crate::space).
//!
//! Invariant: every name is a parameter, a value of the parameter that it is compared with, or a
//! primitive constant. Anything else is an error, so a typo never becomes a rule that does nothing.

mod method;
mod pattern;

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Stmt, UnOp};

use super::spelling::{self, Domain};
use super::syntax::{Fault, Parser};
use crate::space::{Arithmetic, Comparison, Expr, Param, ParamId, Scalar, Unary};

/// The most levels of a rule's tree. A chain of `&&` or of `||` is one level.
const MAX_DEPTH: usize = 500;
/// The most steps in lowering one rule. A `match` or `contains` repeats its subject, so nesting
/// them could take time beyond any proportion to the text.
const MAX_STEPS: usize = 200_000;

/// The names that rules and rows may use.
pub struct Scope<'a> {
    pub parser: &'a Parser,
    domains: Vec<Domain<'a>>,
    by_name: FxHashMap<&'a str, ParamId>,
}

impl<'a> Scope<'a> {
    pub fn new(parser: &'a Parser, params: &'a [Param]) -> Self {
        let names = params.iter().map(|param| param.name.trim_start_matches("r#"));
        let by_name = names.zip((0..).map(ParamId)).collect();
        Self { parser, domains: params.iter().map(Domain::new).collect(), by_name }
    }

    pub fn domain(&self, param: ParamId) -> &Domain<'a> {
        &self.domains[param.0]
    }

    pub fn param(&self, name: &str) -> Result<ParamId, Fault> {
        self.find_param(name).ok_or_else(|| {
            let names = self.domains.iter().map(|domain| domain.param.name.clone());
            Fault::whole(format!("`{name}` is not a parameter"))
                .choices("the parameters are", names)
        })
    }

    /// A rule spells `line-ending` as `line_ending`.
    fn find_param(&self, name: &str) -> Option<ParamId> {
        let find = |name: &str| self.by_name.get(name).copied();
        find(name.trim_start_matches("r#")).or_else(|| find(&name.replace('_', "-")))
    }

    pub fn rule(&self, text: &str) -> Result<Expr, Fault> {
        let syntax = self.parser.expr(text).map_err(|fault| {
            let help = fault.help.clone().unwrap_or_else(|| SYNTAX.to_owned());
            Fault { message: format!("cannot read this rule: {}", fault.message), ..fault }
                .help(help)
        })?;
        Lowering { scope: self, text, depth: Cell::new(0), steps: Cell::new(0) }.expr(&syntax)
    }
}

const SYNTAX: &str = "a rule is a Rust expression of comparisons, `&&`, `||`, `!`, arithmetic, `if`/`else`, \
                      `match`, `matches!` and `[..].contains(&x)`";

struct Lowering<'a> {
    scope: &'a Scope<'a>,
    text: &'a str,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

type Lowered = Result<Expr, Fault>;

impl Lowering<'_> {
    fn expr(&self, expr: &syn::Expr) -> Lowered {
        if self.depth.replace(self.depth.get() + 1) >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.spend(1)?;
        let lowered = self.unguarded(bare(expr));
        self.depth.set(self.depth.get() - 1);
        lowered
    }

    fn spend(&self, steps: usize) -> Result<(), Fault> {
        self.steps.update(|spent| spent + steps);
        if self.steps.get() <= MAX_STEPS {
            return Ok(());
        }
        Err(Fault::whole(format!("this rule expands past the limit of {MAX_STEPS} terms"))
            .help("split it into smaller rules"))
    }

    fn unguarded(&self, expr: &syn::Expr) -> Lowered {
        match expr {
            syn::Expr::Binary(binary) => self.binary(binary),
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                Ok(!self.expr(expr)?)
            }
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                Ok(Expr::Unary(Unary::Neg, self.expr(expr)?.into()))
            }
            syn::Expr::Lit(lit) => {
                spelling::literal(&lit.lit).map(Expr::Const).ok_or_else(|| unsupported(expr))
            }
            syn::Expr::Path(path) => match spelling::constant(&spelling::segments(&path.path)) {
                Some(constant) => Ok(Expr::Const(constant)),
                None => self.name(place(expr)),
            },
            syn::Expr::If(choice) => {
                let Some((_, otherwise)) = &choice.else_branch else {
                    return Err(Fault::new(place(&choice.if_token), "this `if` has no `else`")
                        .help("add `else { true }` to a `require` rule, or `else { false }` to a `forbid` rule"));
                };
                Ok(Expr::if_else(
                    self.expr(&choice.cond)?,
                    self.block(&choice.then_branch)?,
                    self.expr(otherwise)?,
                ))
            }
            syn::Expr::Block(block) => self.block(&block.block),
            syn::Expr::Cast(cast) => {
                let op = match &self.text[place(&cast.ty)] {
                    "f32" | "f64" => Unary::ToFloat,
                    name if spelling::constant(&[name.into(), "MIN".into()]).is_some() => {
                        Unary::ToInt
                    }
                    _ => return Err(unsupported(&cast.ty)),
                };
                Ok(Expr::Unary(op, self.expr(&cast.expr)?.into()))
            }
            syn::Expr::Let(test) => self.pattern(&test.expr, &test.pat),
            syn::Expr::Match(choice) => self.arms(choice),
            syn::Expr::Macro(call) if call.mac.path.is_ident("matches") => self.matches(&call.mac),
            syn::Expr::MethodCall(call) => self.method(call),
            syn::Expr::Assign(assign) => {
                Err(Fault::new(place(&assign.eq_token), "a rule cannot assign")
                    .help("compare with `==`"))
            }
            _ => Err(unsupported(expr)),
        }
    }

    fn block(&self, block: &syn::Block) -> Lowered {
        match block.stmts.as_slice() {
            [Stmt::Expr(expr, None)] => self.expr(expr),
            _ => {
                Err(Fault::new(place(block), "a block in a rule holds one expression, without `;`"))
            }
        }
    }

    fn binary(&self, binary: &syn::ExprBinary) -> Lowered {
        let (left, right) = (&*binary.left, &*binary.right);
        let compare = |op| Ok(Expr::compare(op, self.expr(left)?, self.expr(right)?));
        let compute = |op| Ok(Expr::arithmetic(op, self.expr(left)?, self.expr(right)?));
        match binary.op {
            BinOp::And(_) => self.chain(binary).map(Expr::All),
            BinOp::Or(_) => self.chain(binary).map(Expr::Any),
            BinOp::Eq(_) => self.equals(left, right),
            BinOp::Ne(_) => Ok(!self.equals(left, right)?),
            BinOp::Lt(_) => compare(Comparison::Lt),
            BinOp::Le(_) => compare(Comparison::Le),
            BinOp::Gt(_) => compare(Comparison::Gt),
            BinOp::Ge(_) => compare(Comparison::Ge),
            BinOp::Add(_) => compute(Arithmetic::Add),
            BinOp::Sub(_) => compute(Arithmetic::Sub),
            BinOp::Mul(_) => compute(Arithmetic::Mul),
            BinOp::Div(_) => compute(Arithmetic::Div),
            BinOp::Rem(_) => compute(Arithmetic::Rem),
            BinOp::BitAnd(_) => compute(Arithmetic::BitAnd),
            BinOp::BitOr(_) => compute(Arithmetic::BitOr),
            BinOp::BitXor(_) => compute(Arithmetic::BitXor),
            BinOp::Shl(_) => compute(Arithmetic::Shl),
            BinOp::Shr(_) => compute(Arithmetic::Shr),
            _ => Err(unsupported(&binary.op)),
        }
    }

    /// The operands of `a && b && c`, which syn nests to the left.
    fn chain(&self, mut binary: &syn::ExprBinary) -> Result<Vec<Expr>, Fault> {
        let mut operands = vec![&*binary.right];
        while let syn::Expr::Binary(inner) = &*binary.left
            && std::mem::discriminant(&inner.op) == std::mem::discriminant(&binary.op)
        {
            operands.push(&inner.right);
            binary = inner;
        }
        operands.push(&binary.left);
        operands.into_iter().rev().map(|operand| self.expr(operand)).collect()
    }

    fn equals(&self, left: &syn::Expr, right: &syn::Expr) -> Lowered {
        let (left, right) = (bare(left), bare(right));
        match (self.param(left), self.param(right), left, right) {
            (Some(one), Some(other), ..) => self.params_equal(one, other, right),
            (Some(param), None, _, value) | (None, Some(param), value, _) if is_value(value) => {
                self.is(param, place(value))
            }
            (_, _, syn::Expr::Tuple(left), syn::Expr::Tuple(right))
                if left.elems.len() == right.elems.len() =>
            {
                let pairs = left.elems.iter().zip(&right.elems);
                pairs
                    .map(|(left, right)| self.equals(left, right))
                    .collect::<Result<_, _>>()
                    .map(Expr::All)
            }
            _ => Ok(Expr::compare(Comparison::Eq, self.expr(left)?, self.expr(right)?)),
        }
    }

    /// In `mode == debug`, `debug` may be both a value of `mode` and another parameter.
    fn params_equal(&self, one: ParamId, other: ParamId, written: &syn::Expr) -> Lowered {
        let (domain, name) = (self.scope.domain(one), &self.text[place(written)]);
        let mut others = self.scope.domain(other).param.values.iter();
        if domain.find(self.scope.parser, name).is_empty() {
            Ok(Expr::compare(Comparison::Eq, Expr::Param(one), Expr::Param(other)))
        } else if others.any(|value| domain.param.find(&value.label).is_some()) {
            let message =
                format!("`{name}` is both a parameter and a value of `{}`", domain.param.name);
            Err(Fault::new(place(written), message)
                .help(format!("write \"{name}\" for the value, or swap the sides")))
        } else {
            self.is(one, place(written))
        }
    }

    /// Whether `param` has the value that is written at `range`.
    fn is(&self, param: ParamId, range: Range<usize>) -> Lowered {
        self.spend(1)?;
        let (domain, text) = (self.scope.domain(param), &self.text[range.clone()]);
        let is_number = |scalar: &Scalar| matches!(scalar, Scalar::Int(_) | Scalar::Float(_));
        let has_numbers =
            || domain.param.values.iter().flat_map(|value| &value.scalar).any(is_number);
        match domain.resolve(self.scope.parser, text) {
            Ok(value) if domain.param.is_invalid(value) => Ok(Expr::In(param, Vec::new())),
            Ok(value) => Ok(Expr::is(param, value)),
            // A number that the domain lacks is no typo: a test may pass it.
            Err(fault) => match spelling::scalar(self.scope.parser, text).filter(is_number) {
                Some(number) if has_numbers() => {
                    Ok(Expr::compare(Comparison::Eq, Expr::Param(param), Expr::Const(number)))
                }
                _ => Err(fault.at(range)),
            },
        }
    }

    /// The parameter that is named at `range`.
    fn name(&self, range: Range<usize>) -> Lowered {
        let param = self.scope.param(&self.text[range.clone()]);
        param.map(Expr::Param).map_err(|fault| self.hyphenated(&range).unwrap_or(fault.at(range)))
    }

    /// The fault if `range` is a part of a name or value such as `ubuntu-22.04`, which Rust splits.
    fn hyphenated(&self, range: &Range<usize>) -> Option<Fault> {
        let is_part = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let start = self.text[..range.start].trim_end_matches(is_part).len();
        let end = self.text.len() - self.text[range.end..].trim_start_matches(is_part).len();
        let word = Some(&self.text[start..end]).filter(|word| word.contains('-'))?;
        let help = if self.scope.find_param(word).is_some() {
            format!("write `{}` for the parameter", word.replace('-', "_"))
        } else {
            self.scope.domains.iter().find_map(|domain| domain.param.find(word))?;
            format!("write \"{word}\", in quotes, for the value")
        };
        Some(Fault::new(start..end, format!("`{word}` reads as a subtraction")).help(help))
    }

    fn param(&self, expr: &syn::Expr) -> Option<ParamId> {
        let syn::Expr::Path(path) = bare(expr) else { return None };
        self.scope.find_param(&path.path.get_ident()?.unraw().to_string())
    }
}

/// Without the parentheses, `&` and `*` around it.
fn bare(mut expr: &syn::Expr) -> &syn::Expr {
    loop {
        expr = match expr {
            syn::Expr::Paren(paren) => &paren.expr,
            syn::Expr::Reference(reference) => &reference.expr,
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => expr,
            _ => return expr,
        }
    }
}

/// Whether it spells a value, as opposed to computing one.
fn is_value(expr: &syn::Expr) -> bool {
    use syn::Expr::{Array, Call, Lit, Macro, Path, Struct, Tuple};
    match expr {
        Macro(call) => !call.mac.path.is_ident("matches"),
        syn::Expr::Unary(unary) => matches!((unary.op, &*unary.expr), (UnOp::Neg(_), Lit(_))),
        _ => matches!(expr, Lit(_) | Path(_) | Call(_) | Struct(_) | Tuple(_) | Array(_)),
    }
}

fn place(syntax: &impl Spanned) -> Range<usize> {
    syntax.span().byte_range()
}

fn unsupported(syntax: &impl Spanned) -> Fault {
    Fault::new(place(syntax), "a rule cannot use this").help(SYNTAX)
}

fn too_deep() -> Fault {
    Fault::whole(format!("this rule is past the limit of {MAX_DEPTH} levels"))
        .help("split it into smaller rules")
}
