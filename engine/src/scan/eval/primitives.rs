//! The constants and everyday methods of numbers and text.

use super::ty::{Number, Ty};
use super::value::{Data, Value};
use super::{Hint, Machine};
use crate::source::program::Head;
use crate::source::token::Name;

/// Longer text is data, which no option is read from.
pub(super) const MAX_BUILT_TEXT: usize = 4096;

impl Machine<'_> {
    /// `usize::MAX`, `std::f64::consts::PI` and their kind.
    pub(super) fn primitive_constant(&self, path: &[Name]) -> Option<Value> {
        let (name, owners) = path.split_last()?;
        let number = owners.iter().rev().take(2).find_map(|owner| Number::named(owner))?;
        if !number.is_float() {
            return match name.as_str() {
                "MAX" if number == Number::U128 => None,
                "MAX" => Some(Value::int(Some(number.range().1), number)),
                "MIN" => Some(Value::int(Some(number.range().0), number)),
                "BITS" => Some(Value::int(Some(number.bits().into()), Number::U32)),
                _ => None,
            };
        }
        let by_width =
            |narrow: f32, wide: f64| if number == Number::F32 { narrow.into() } else { wide };
        let value = match name.as_str() {
            "MAX" => by_width(f32::MAX, f64::MAX),
            "MIN" => by_width(f32::MIN, f64::MIN),
            "EPSILON" => by_width(f32::EPSILON, f64::EPSILON),
            "MIN_POSITIVE" => by_width(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            "INFINITY" => f64::INFINITY,
            "NEG_INFINITY" => f64::NEG_INFINITY,
            "NAN" => f64::NAN,
            "PI" => std::f64::consts::PI,
            "TAU" => std::f64::consts::TAU,
            "E" => std::f64::consts::E,
            _ => return None,
        };
        Some(Value::float(value, number))
    }

    pub(super) fn primitive_method(
        &mut self,
        value: &Value,
        name: &str,
        args: &[Value],
    ) -> Option<Value> {
        match (&value.data, name, args) {
            (_, "to_string", []) => display(value).map(Value::text),
            (Data::Int(..) | Data::Float(..) | Data::Char(_), "min" | "max", [other]) => {
                let is_first = self.order(value, other)?.is_le() == (name == "min");
                Some(if is_first { value } else { other }.clone())
            }
            (Data::Int(..) | Data::Float(..), "clamp", [least, greatest]) => {
                let raised = self.primitive_method(value, "max", std::slice::from_ref(least))?;
                self.primitive_method(&raised, "min", std::slice::from_ref(greatest))
            }
            (Data::Int(int, number), _, _) => {
                self.int_method(*int, *number, name, args.first().map(Value::as_int))
            }
            (Data::Float(float, number), "abs", []) => Some(Value::float(float.abs(), *number)),
            (Data::Bool(truth), "then_some", [payload]) => {
                Some(self.option(truth.then(|| payload.clone())))
            }
            (Data::Bool(false), "then", [_]) => Some(self.option(None)),
            (Data::Bool(true), "then", [make]) => {
                let payload = self.call_value(make, Vec::new(), Hint::NONE).ok()?;
                Some(self.option(Some(payload)))
            }
            (Data::Text(text), _, _) => self.text_method(text, name, args),
            _ => None,
        }
    }

    fn int_method(
        &mut self,
        int: i128,
        number: Number,
        name: &str,
        arg: Option<Option<i128>>,
    ) -> Option<Value> {
        match (name, arg) {
            ("unsigned_abs", None) => {
                let unsigned = Number::named(&number.name().replacen('i', "u", 1))
                    .filter(|_| !number.is_untyped());
                return Some(Value::int(int.checked_abs(), unsigned.unwrap_or(number)));
            }
            ("is_negative", None) => return Some(Some(int < 0).into()),
            ("is_positive", None) => return Some(Some(int > 0).into()),
            ("is_power_of_two", None) => return Some(Some(int.count_ones() == 1).into()),
            ("is_multiple_of", Some(other)) => {
                return Some(int.checked_rem(other?).map(|rest| rest == 0).into());
            }
            _ => {}
        }
        let modes = ["saturating_", "wrapping_", "checked_", ""];
        let (mode, operation) =
            modes.iter().find_map(|mode| Some((*mode, name.strip_prefix(mode)?)))?;
        let exact = match (operation, arg) {
            ("abs", None) => int.checked_abs(),
            ("neg", None) => int.checked_neg(),
            ("signum", None) => Some(int.signum()),
            ("pow", Some(power)) => int.checked_pow(power?.try_into().ok()?),
            ("add", Some(other)) => int.checked_add(other?),
            ("sub", Some(other)) => int.checked_sub(other?),
            ("mul", Some(other)) => int.checked_mul(other?),
            ("div", Some(other)) => int.checked_div(other?),
            ("rem_euclid", Some(other)) => int.checked_rem_euclid(other?),
            _ => None,
        }?;
        let (least, greatest) = number.range();
        Some(match mode {
            "" => Value::int(Some(exact), number),
            _ if number.is_untyped() => return None,
            "saturating_" => Value::int(Some(exact.clamp(least, greatest)), number),
            "wrapping_" => Value::int(number.wrap(exact), number),
            "checked_" => self
                .option(Some(Value::int(Some(exact), number)).filter(|value| !value.is_unknown())),
            _ => return None,
        })
    }

    fn text_method(&mut self, text: &str, name: &str, args: &[Value]) -> Option<Value> {
        self.run.steps += text.len() / 64;
        let pattern = args.first().and_then(|arg| match &arg.data {
            Data::Text(text) => Some(text.to_string()),
            Data::Char(char) => Some(char.to_string()),
            _ => None,
        });
        let pieces: Vec<Value> =
            match (name, pattern.as_deref()) {
                ("len", _) => return Some(Value::size(text.len())),
                ("is_empty", _) => return Some(Some(text.is_empty()).into()),
                ("trim", _) => return Some(Value::text(text.trim())),
                ("to_lowercase", _) => return Some(Value::text(text.to_lowercase())),
                ("to_uppercase", _) => return Some(Value::text(text.to_uppercase())),
                ("as_bytes" | "into_bytes", _) => return Some(self.bytes(text.as_bytes())),
                ("contains", Some(part)) => return Some(Some(text.contains(part)).into()),
                ("starts_with", Some(part)) => return Some(Some(text.starts_with(part)).into()),
                ("ends_with", Some(part)) => return Some(Some(text.ends_with(part)).into()),
                ("repeat", _) => {
                    let count = args
                        .first()?
                        .as_index()
                        .filter(|count| count.saturating_mul(text.len()) <= MAX_BUILT_TEXT);
                    return Some(count.map_or(Value::unknown(Ty::text()), |count| {
                        Value::text(text.repeat(count))
                    }));
                }
                _ if text.len() > MAX_BUILT_TEXT => return None,
                ("chars", _) => text.chars().map(|char| Data::Char(char).into()).collect(),
                ("bytes", _) => {
                    text.bytes().map(|byte| Data::Int(byte.into(), Number::U8).into()).collect()
                }
                ("lines", _) => text.lines().map(Value::text).collect(),
                ("split_whitespace", _) => text.split_whitespace().map(Value::text).collect(),
                ("split", Some(separator)) => text.split(separator).map(Value::text).collect(),
                _ => return None,
            };
        let list = self.list(pieces.into(), &Ty::Unknown);
        self.call_method(list, "into_iter", Vec::new(), Hint::NONE).ok()
    }
}

/// What `{}` prints, for the types whose `Display` is known.
pub(super) fn display(value: &Value) -> Option<Name> {
    Some(match &value.data {
        Data::Text(text) => text.clone(),
        Data::Int(int, _) => int.to_string().into(),
        Data::Bool(truth) => truth.to_string().into(),
        Data::Char(char) => (*char).into(),
        _ => return None,
    })
}

/// What `FromStr` gives, where it succeeds.
pub(super) fn parse(text: &str, ty: &Ty) -> Option<Value> {
    match ty.number() {
        Some(number) if number.is_float() => Some(Value::float(text.parse().ok()?, number)),
        Some(number) => {
            Some(Value::int(text.parse().ok(), number)).filter(|value| !value.is_unknown())
        }
        None if ty.is("bool") => Some(Some(text.parse().ok()?).into()),
        None => ty.is(Head::TEXT).then(|| Value::text(text)),
    }
}
