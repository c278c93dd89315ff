//! The operators of rules, on single values. A fault is a value too, and every operator passes it on.

use std::cmp::Ordering;

use super::{Arithmetic, Comparison, Fault, Scalar, Unary, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Datum<'a> {
    Bool(bool),
    Int(i128),
    /// As bits, so that it can be hashed.
    Float(u64),
    Char(char),
    Text(&'a str),
    /// A value without a scalar.
    Label(&'a str),
    Fault(Fault),
}

use Datum::{Bool, Char, Float, Int, Label, Text};

const WRONG_TYPE: Datum<'static> = Datum::Fault(Fault::Type);

impl<'a> Datum<'a> {
    pub fn of_scalar(scalar: &'a Scalar) -> Self {
        match scalar {
            Scalar::Bool(flag) => Bool(*flag),
            Scalar::Int(number) => Int(*number),
            Scalar::Float(number) => Float(number.to_bits()),
            Scalar::Char(letter) => Char(*letter),
            Scalar::Text(text) => Text(text),
        }
    }

    pub fn of_value(value: &'a Value) -> Self {
        value.scalar.as_ref().map_or(Label(&value.label), Datum::of_scalar)
    }

    fn float(self) -> Option<f64> {
        match self {
            Int(number) => Some(number as f64),
            Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn unary(self, op: Unary) -> Self {
        match (op, self) {
            (_, Datum::Fault(_)) => self,
            (Unary::Neg, Int(number)) => checked(number.checked_neg()),
            (Unary::Neg, Float(bits)) => Float((-f64::from_bits(bits)).to_bits()),
            (Unary::Abs, Int(number)) => checked(number.checked_abs()),
            (Unary::Abs, Float(bits)) => Float(f64::from_bits(bits).abs().to_bits()),
            (Unary::ToInt, Int(_)) => self,
            (Unary::ToInt, Bool(flag)) => Int(flag.into()),
            (Unary::ToInt, Char(letter)) => Int(u32::from(letter).into()),
            (Unary::ToInt, Float(bits)) => Int(f64::from_bits(bits) as i128),
            (Unary::ToFloat, _) => {
                self.float().map_or(WRONG_TYPE, |number| Float(number.to_bits()))
            }
            (Unary::Len, Text(text)) => Int(text.len() as i128),
            _ => WRONG_TYPE,
        }
    }

    pub fn compare(self, op: Comparison, other: Self) -> Self {
        let asks_equality = matches!(op, Comparison::Eq | Comparison::Ne);
        let order = match (self, other) {
            (fault @ Datum::Fault(_), _) | (_, fault @ Datum::Fault(_)) => return fault,
            (Bool(a), Bool(b)) => Some(a.cmp(&b)),
            (Int(a), Int(b)) => Some(a.cmp(&b)),
            (Char(a), Char(b)) => Some(a.cmp(&b)),
            (Text(a), Text(b)) => Some(a.cmp(b)),
            (Label(a) | Text(a), Label(b) | Text(b)) if asks_equality => Some(a.cmp(b)),
            (Int(_) | Float(_), Int(_) | Float(_)) => self.float().partial_cmp(&other.float()),
            _ if asks_equality => None,
            _ => return WRONG_TYPE,
        };
        Bool(match op {
            Comparison::Eq => order.is_some_and(Ordering::is_eq),
            Comparison::Ne => !order.is_some_and(Ordering::is_eq),
            Comparison::Lt => order.is_some_and(Ordering::is_lt),
            Comparison::Le => order.is_some_and(Ordering::is_le),
            Comparison::Gt => order.is_some_and(Ordering::is_gt),
            Comparison::Ge => order.is_some_and(Ordering::is_ge),
        })
    }

    pub fn arithmetic(self, op: Arithmetic, other: Self) -> Self {
        match (self, op, other) {
            (fault @ Datum::Fault(_), _, _) | (_, _, fault @ Datum::Fault(_)) => fault,
            (Bool(a), Arithmetic::BitAnd, Bool(b)) => Bool(a & b),
            (Bool(a), Arithmetic::BitOr, Bool(b)) => Bool(a | b),
            (Bool(a), Arithmetic::BitXor, Bool(b)) => Bool(a ^ b),
            (Int(_), Arithmetic::Div | Arithmetic::Rem, Int(0)) => {
                Datum::Fault(Fault::DivisionByZero)
            }
            (Int(a), _, Int(b)) => checked(of_integers(a, op, b)),
            _ => (self.float().zip(other.float()))
                .and_then(|(a, b)| of_floats(a, op, b))
                .map_or(WRONG_TYPE, |number| Float(number.to_bits())),
        }
    }
}

fn checked(number: Option<i128>) -> Datum<'static> {
    number.map_or(Datum::Fault(Fault::Overflow), Int)
}

fn of_integers(a: i128, op: Arithmetic, b: i128) -> Option<i128> {
    match op {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Sub => a.checked_sub(b),
        Arithmetic::Mul => a.checked_mul(b),
        Arithmetic::Div => a.checked_div(b),
        Arithmetic::Rem => a.checked_rem(b),
        Arithmetic::Pow => a.checked_pow(b.try_into().ok()?),
        Arithmetic::Min => Some(a.min(b)),
        Arithmetic::Max => Some(a.max(b)),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::Shl => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?),
        Arithmetic::Shr => a.checked_shr(b.try_into().ok()?),
    }
}

fn of_floats(a: f64, op: Arithmetic, b: f64) -> Option<f64> {
    match op {
        Arithmetic::Add => Some(a + b),
        Arithmetic::Sub => Some(a - b),
        Arithmetic::Mul => Some(a * b),
        Arithmetic::Div => Some(a / b),
        Arithmetic::Rem => Some(a % b),
        Arithmetic::Pow => Some(a.powf(b)),
        Arithmetic::Min => Some(a.min(b)),
        Arithmetic::Max => Some(a.max(b)),
        Arithmetic::BitAnd
        | Arithmetic::BitOr
        | Arithmetic::BitXor
        | Arithmetic::Shl
        | Arithmetic::Shr => None,
    }
}
