//! Sends each kind of expression to the file that knows it.

use std::sync::Arc;

use super::macros::Position;
use super::ty::{Number, Ty};
use super::value::{Code, Data, Value};
use super::{Flow, Hint, Jump, MAX_DEPTH, Machine};
use crate::source::ast::{Expr, ExprKind, Lazy, Literal};
use crate::source::token::Tokens;

impl Machine<'_> {
    pub fn eval(&mut self, expr: &Expr, hint: &Hint) -> Flow {
        self.spend(1)?;
        if self.run.depth >= MAX_DEPTH {
            return Err(Jump::GiveUp);
        }
        if hint.is_unused
            && !matches!(expr.kind, ExprKind::Macro(_) | ExprKind::Block(..))
            && self.is_inert(&expr.tokens)
        {
            return Ok(Value::unknown(Ty::Unknown));
        }
        self.run.depth += 1;
        let flow = self.eval_kind(expr, hint);
        self.run.depth -= 1;
        flow
    }

    fn eval_kind(&mut self, expr: &Expr, hint: &Hint) -> Flow {
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(self.literal(literal, hint)),
            ExprKind::Paren(inner) | ExprKind::Attributed(_, inner) => self.eval(inner, hint),
            ExprKind::Path(path) => Ok(self.path_value(path, hint)),
            ExprKind::Field(..) | ExprKind::Index(..) => self.operand_value(expr, hint),
            ExprKind::Tuple(parts) => self.tuple(parts, hint),
            ExprKind::Array(items) => self.array(items.iter(), hint),
            ExprKind::Repeat { element, count } => self.repeat(element, count, hint),
            ExprKind::Struct { path, fields, base } => {
                self.struct_literal(path, fields, base.as_deref(), hint)
            }
            ExprKind::Range { start, end, inclusive } => {
                self.range(start.as_deref(), end.as_deref(), *inclusive)
            }
            ExprKind::Call { callee, args } => self.call_expr(expr, callee, args, hint),
            ExprKind::MethodCall { receiver, method, args } => {
                self.method_expr(expr, receiver, method, args, hint)
            }
            ExprKind::Macro(call) => {
                self.scoped(|this| this.invoke(expr, call, Position::Value, hint))
            }
            ExprKind::Ref { mutable, to } => self.borrow(to, *mutable, hint),
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand, hint),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, hint),
            ExprKind::Assign(op, target, value) => self.assignment(expr, *op, target, value),
            ExprKind::Cast(operand, ty) => self.cast(operand, ty),
            ExprKind::Try(operand) => self.question_mark(expr, operand, hint),
            ExprKind::Await(future) => {
                let future = self.eval(future, hint)?;
                self.at_step(expr, expr.span, |this| this.await_value(future, hint))
            }
            ExprKind::Closure(closure) => Ok(self.closure(closure)),
            ExprKind::Async(block) => Ok(Code::Future(self.closure(block), Vec::new()).into()),
            ExprKind::Block(None, block) => self.block(block, hint),
            ExprKind::Block(Some(label), block) => self.labelled_block(label, block, hint),
            ExprKind::If { condition, then, otherwise } => {
                self.if_expr(condition, then, otherwise.as_deref(), hint)
            }
            ExprKind::Let(pat, scrutinee) => self.let_condition(pat, scrutinee),
            ExprKind::Match(scrutinee, arms) => self.match_expr(scrutinee, arms, hint),
            ExprKind::Loop { label, condition, body } => {
                self.while_loop(expr, label, condition.as_deref(), body)
            }
            ExprKind::For { label, pat, over, body } => self.for_loop(expr, label, pat, over, body),
            ExprKind::Break(label, value) => Err(Jump::Break(
                self.label(label),
                self.eval_or_unit(value.as_deref(), Hint::NONE)?,
            )),
            ExprKind::Continue(label) => Err(Jump::Continue(self.label(label))),
            ExprKind::Return(value) => {
                let value = self.eval_or_unit(value.as_deref(), &self.cx.output.clone())?;
                Err(self.returning(value))
            }
            ExprKind::Underscore => Ok(Value::unknown(Ty::Unknown)),
            ExprKind::Other => {
                Ok(self.unreadable(&expr.tokens, expr.span, "is in unstable syntax"))
            }
        }
    }

    /// Evaluates an expression that stands in an attribute.
    pub fn eval_tokens(&mut self, tokens: &Tokens, hint: &Hint) -> Flow {
        let parsed = self.caches.attribute_values.entry(tokens.as_ptr() as usize);
        match Arc::clone(parsed.or_insert_with(|| Arc::new(Lazy::new(tokens.clone())))).get() {
            Ok(expr) => self.eval(expr, hint),
            Err(_) => Ok(Value::unknown(hint.ty.clone())),
        }
    }

    pub(super) fn eval_or_unit(&mut self, expr: Option<&Expr>, hint: &Hint) -> Flow {
        expr.map_or(Ok(Value::unit()), |expr| self.eval(expr, hint))
    }

    fn literal(&mut self, literal: &Literal, hint: &Hint) -> Value {
        let mut typed = |suffix: &str, untyped: Number| match Number::named(suffix) {
            Some(number) => {
                self.meet(&Ty::Number(number));
                number
            }
            None => hint.ty.number().and_then(|number| untyped.with(number)).unwrap_or(untyped),
        };
        match literal {
            Literal::Bool(truth) => Some(*truth).into(),
            // Unchecked, because the digits of `-128i8` are out of range by themselves.
            Literal::Int(value, suffix) => {
                let number = typed(suffix, Number::AnyInt);
                i128::try_from(*value)
                    .map_or(Data::Unknown(Ty::Number(number)), |v| Data::Int(v, number))
                    .into()
            }
            Literal::Float(value, suffix) => Value::float(*value, typed(suffix, Number::AnyFloat)),
            Literal::Char(char) => Data::Char(*char).into(),
            Literal::Str(text) => Value::text(text.clone()),
            Literal::Bytes(bytes) => self.bytes(bytes),
            Literal::Other => Value::unknown(Ty::Foreign),
        }
    }
}
