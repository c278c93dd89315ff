//! Operators and casts.

use std::cmp::Ordering;

use super::ty::{Number, Ty};
use super::value::{Data, MAX_COMPARED_PARTS, Value};
use super::{Author, Context, Flow, Hint, Machine};
use crate::source::ast::{BinaryOp, Expr, Type, UnaryOp};
use crate::source::program::DefId;

/// The trait method behind an operator.
pub fn method_of(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        BinaryOp::Mul => "mul",
        BinaryOp::Div => "div",
        BinaryOp::Rem => "rem",
        BinaryOp::BitAnd | BinaryOp::And => "bitand",
        BinaryOp::BitOr | BinaryOp::Or => "bitor",
        BinaryOp::BitXor => "bitxor",
        BinaryOp::Shl => "shl",
        BinaryOp::Shr => "shr",
        BinaryOp::Eq | BinaryOp::Ne => "eq",
        BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => "partial_cmp",
    }
}

fn compares(op: BinaryOp) -> bool {
    matches!(method_of(op), "eq" | "partial_cmp")
}

impl Machine<'_> {
    pub(super) fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr, hint: &Hint) -> Flow {
        if op == UnaryOp::Deref {
            return self.operand_value(expr, hint);
        }
        let value = self.eval(operand, &number_hint(hint))?;
        let ty = self.type_of(&value).peeled().clone();
        Ok(match (op, &value.data) {
            (UnaryOp::Neg, Data::Int(int, number)) => Value::int(int.checked_neg(), *number),
            (UnaryOp::Neg, Data::Float(float, number)) => Value::float(-float, *number),
            (UnaryOp::Not, Data::Int(int, number)) if !number.is_untyped() => {
                Value::int(number.wrap(!int), *number)
            }
            (UnaryOp::Not, _) if ty.is("bool") => {
                self.with_outcome_of(value.truth().map(|truth| !truth).into(), &value, true)
            }
            _ if ty.def().is_some() => {
                let name = if op == UnaryOp::Neg { "neg" } else { "not" };
                return self.at_step(expr, expr.span, |this| {
                    this.call_method(value, name, Vec::new(), Hint::NONE)
                });
            }
            _ => Value::unknown(ty),
        })
    }

    pub(super) fn binary(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
        hint: &Hint,
    ) -> Flow {
        let left =
            self.eval(left, &if compares(op) { Hint::default() } else { number_hint(hint) })?;
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.short_circuit(left, op == BinaryOp::And, right);
        }
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        let hint =
            if is_shift { Hint::default() } else { number_hint(&Hint::of(self.type_of(&left))) };
        let right = self.eval(right, &hint)?;
        self.at_step(expr, expr.span, |this| this.operate(op, left, right))
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Value, right: Value) -> Flow {
        let (left, right) = (self.resolve(left), self.resolve(right));
        if compares(op) {
            return Ok(self.comparison(op, &left, &right));
        }
        Ok(match (&left.data, &right.data) {
            (Data::Int(a, number), Data::Int(b, _))
                if matches!(op, BinaryOp::Shl | BinaryOp::Shr) =>
            {
                let by = u32::try_from(*b).ok().filter(|&by| by < number.bits().min(64));
                let shifted = by.and_then(|by| {
                    if op == BinaryOp::Shl { a.checked_mul(1 << by) } else { Some(a >> by) }
                });
                // An untyped literal may turn out to be of a type so narrow that bits fall off.
                let loses_bits = |value: &i128| {
                    [8, 16, 32, 64]
                        .iter()
                        .any(|&bits| *a >> bits == 0 && *b < bits.into() && *value >> bits != 0)
                };
                Value::int(
                    shifted
                        .filter(|value| !number.is_untyped() || !loses_bits(value))
                        .and_then(|value| number.wrap(value)),
                    *number,
                )
            }
            (Data::Int(a, mine), Data::Int(b, theirs)) => {
                Value::int(int_arithmetic(op, *a, *b), mine.with(*theirs).unwrap_or(*mine))
            }
            (Data::Float(a, mine), Data::Float(b, theirs)) => {
                let number = mine.with(*theirs).unwrap_or(*mine);
                let narrow = |value: f64| f64::from(value as f32);
                let (wide, narrow) =
                    (float_arithmetic(op, *a, *b), float_arithmetic(op, narrow(*a), narrow(*b)));
                let result = match number {
                    Number::F32 => narrow,
                    Number::F64 => wide,
                    _ => {
                        wide.filter(|&wide| narrow.map(|narrow| narrow as f32) == Some(wide as f32))
                    }
                };
                result
                    .map_or(Value::unknown(Ty::Number(number)), |value| Value::float(value, number))
            }
            (Data::Bool(a), Data::Bool(b)) => {
                int_arithmetic(op, (*a).into(), (*b).into()).map(|bit| bit == 1).into()
            }
            (Data::Text(a), Data::Text(b)) if a.len() + b.len() < 1024 => {
                Value::text(format!("{a}{b}"))
            }
            _ => {
                let (mine, theirs) =
                    (self.type_of(&left).peeled().clone(), self.type_of(&right).peeled().clone());
                if mine.def().is_some() || theirs.def().is_some() && mine.head().is_some() {
                    return self.call_method(left, method_of(op), vec![right], Hint::NONE);
                }
                let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
                Value::unknown(match mine.number().and(theirs.number()) {
                    Some(_) if !is_shift => mine.refine(&theirs),
                    _ if mine.is_unknown() || theirs.is_unknown() && mine.number().is_none() => {
                        mine.either(&theirs)
                    }
                    _ if mine.number().is_some() && theirs.is_unknown() => theirs,
                    _ => mine,
                })
            }
        })
    }

    fn comparison(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        // Two untyped literals may yet turn out to be `f32`s, and so equal.
        if let (Data::Float(a, Number::AnyFloat), Data::Float(b, Number::AnyFloat)) =
            (&left.data, &right.data)
            && a != b
            && *a as f32 == *b as f32
        {
            return None.into();
        }
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            let is_plain = |def| self.derives(def, "PartialEq");
            let equal = left.compare(right, &mut { MAX_COMPARED_PARTS }, &is_plain);
            let test = equal.map(|equal| equal == (op == BinaryOp::Eq)).into();
            return self.with_outcome_of_comparison(test, [left, right], op == BinaryOp::Ne);
        }
        let holds = |order: Ordering| match op {
            BinaryOp::Lt => order.is_lt(),
            BinaryOp::Le => order.is_le(),
            BinaryOp::Gt => order.is_gt(),
            _ => order.is_ge(),
        };
        self.order(left, right).map(holds).into()
    }

    pub(super) fn order(&mut self, left: &Value, right: &Value) -> Option<Ordering> {
        match (&left.data, &right.data) {
            (Data::Int(a, _), Data::Int(b, _)) => Some(a.cmp(b)),
            (Data::Float(..), Data::Float(..)) if left.same(right)? => Some(Ordering::Equal),
            (Data::Float(a, _), Data::Float(b, _)) => a.partial_cmp(b),
            (Data::Char(a), Data::Char(b)) => Some(a.cmp(b)),
            (Data::Bool(a), Data::Bool(b)) => Some(a.cmp(b)),
            (Data::Text(a), Data::Text(b)) => Some(a.cmp(b)),
            _ => {
                let by_variant = match left.as_variant().zip(right.as_variant()) {
                    Some(((def, _), (other, _)))
                        if def != other || !self.derives(def, "PartialOrd") =>
                    {
                        return None;
                    }
                    Some(((def, a), (_, b))) if a != b => {
                        self.discriminant(def, a)?.cmp(&self.discriminant(def, b)?)
                    }
                    Some(_) => Ordering::Equal,
                    None => return None,
                };
                // The first fields that differ decide.
                let mut fields = left.parts().iter().zip(right.parts());
                fields.try_fold(by_variant, |so_far, (a, b)| {
                    if so_far.is_eq() { self.order(a, b) } else { Some(so_far) }
                })
            }
        }
    }

    pub(super) fn cast(&mut self, operand: &Expr, ty: &Type) -> Flow {
        let ty = self.lower(ty);
        let is_literal = operand.tokens.uncaptured().len() == 1;
        let value = self.eval(
            operand,
            &if is_literal || ty.number().is_none() {
                Hint::of(ty.clone())
            } else {
                Hint::default()
            },
        )?;
        if ty.number().is_none() && !ty.is("char") || ty.peeled() != &ty {
            return Ok(self.coerce(value, &ty));
        }
        // A pointer as a number can come back as a pointer.
        self.escape(&value);
        Ok(self.convert_number(&value, &ty))
    }

    /// What `as` makes of a scalar.
    pub(super) fn convert_number(&mut self, value: &Value, ty: &Ty) -> Value {
        let int = match value.data {
            Data::Int(int, _) => Some(int),
            Data::Bool(truth) => Some(truth.into()),
            Data::Char(char) => Some(u32::from(char).into()),
            _ => value.as_variant().and_then(|(def, index)| self.discriminant(def, index)),
        };
        let converted = match (ty.number(), &value.data) {
            (Some(number), Data::Float(float, _)) if number.is_float() => {
                Some(Value::float(*float, number))
            }
            (Some(number), Data::Float(float, _)) => {
                let (least, greatest) = number.range();
                Some(Value::int(Some((*float as i128).clamp(least, greatest)), number))
            }
            (Some(number), _) if number.is_float() => {
                int.map(|int| Value::float(int as f64, number))
            }
            (Some(number), _) => int.map(|int| Value::int(number.wrap(int), number)),
            (None, _) => int
                .and_then(|int| char::from_u32(int.try_into().ok()?))
                .map(|char| Data::Char(char).into()),
        };
        converted.unwrap_or_else(|| Value::unknown(ty.clone()))
    }

    fn discriminant(&mut self, def: DefId, index: usize) -> Option<i128> {
        let definition = &self.program[def];
        let mut distance = 0;
        for variant in definition.variants()[..=index].iter().rev().filter(|_| definition.is_enum())
        {
            if !self.is_present(&variant.attrs, definition.site)? {
                continue;
            } else if let Some(written) = &variant.discriminant {
                let cx = Context::new(definition.site, Author::Library, definition.presence);
                return self
                    .in_context(cx, |this| this.eval(written, Hint::NONE))
                    .ok()?
                    .as_int()?
                    .checked_add(distance);
            }
            distance += 1;
        }
        (distance > 0).then_some(distance - 1)
    }
}

/// An operand has the type of the result only among numbers.
fn number_hint(hint: &Hint) -> Hint {
    Hint::of(hint.ty.number().map_or_default(Ty::Number))
}

fn int_arithmetic(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        BinaryOp::Rem => a.checked_rem(b),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

fn float_arithmetic(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::Div => Some(a / b),
        BinaryOp::Rem => Some(a % b),
        _ => None,
    }
}
