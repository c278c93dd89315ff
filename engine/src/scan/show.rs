//! Shows values and types as Rust would write them, but for the references and smart pointers that
//! a value does not record.

use super::eval::ty::{Number, Ty};
use super::eval::value::{Data, Made, Maker, Shape, Value};
use crate::source::ast::VariantStyle;
use crate::source::program::{DefId, Head, Program};
use crate::source::token::Name;

/// Past this many parts a value is cut short with `..`.
const MAX_SHOWN_PARTS: usize = 64;

/// An unknown part is shown as the call that made it, or else as `_`.
pub fn value(program: &Program, value: &Value) -> String {
    value_within(program, value, &mut { MAX_SHOWN_PARTS })
}

fn value_within(program: &Program, value: &Value, fuel: &mut usize) -> String {
    if *fuel == 0 {
        return "..".into();
    }
    *fuel -= 1;
    let mut each = |parts: &[Value]| {
        parts
            .iter()
            .take(*fuel + 1)
            .map(|part| value_within(program, part, fuel))
            .collect::<Vec<_>>()
    };
    match &value.data {
        Data::Bool(truth) => truth.to_string(),
        Data::Int(int, number)
            if number.bits() >= 32 && !number.is_untyped() && *int == number.range().1 =>
        {
            format!("{}::MAX", number.name())
        }
        Data::Int(int, _) => int.to_string(),
        Data::Float(float, number) if float.is_nan() => format!("{}::NAN", number.name()),
        Data::Float(float, number) if float.is_infinite() => {
            format!("{}::{}INFINITY", number.name(), if *float < 0.0 { "NEG_" } else { "" })
        }
        Data::Float(float, Number::F32) => format!("{:?}", *float as f32),
        Data::Float(float, _) => format!("{float:?}"),
        Data::Char(char) => format!("{char:?}"),
        Data::Text(text) => format!("{:?}", text.as_str()),
        Data::Compound(Shape::Tuple, parts) => tuple(&each(parts)),
        Data::Compound(Shape::List(_), items) => format!("vec![{}]", each(items).join(", ")),
        Data::Compound(Shape::Symbol(path), parts) if parts.is_empty() => tail(path),
        Data::Compound(Shape::Symbol(path), parts) => {
            format!("{}({})", tail(path), each(parts).join(", "))
        }
        Data::Compound(Shape::Variant(def, index, _), fields) => {
            variant(program, *def, *index, &each(fields))
        }
        _ => match value.last_call() {
            Some(Made::Call(Maker::Path(path), args)) => {
                format!("{}({})", tail(path), each(args).join(", "))
            }
            _ => "_".into(),
        },
    }
}

pub fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

pub fn variant(program: &Program, def: DefId, index: usize, fields: &[String]) -> String {
    let (owner, variant) = (&program[def], &program[def].variants()[index]);
    let is_bare = !owner.is_enum() || program.crate_of(def) == Program::MODEL;
    let name = &variant.ident.name;
    let name = if is_bare { name.to_string() } else { format!("{}::{name}", owner.name()) };
    match variant.style {
        VariantStyle::Unit => name,
        VariantStyle::Tuple => format!("{name}({})", fields.join(", ")),
        VariantStyle::Named => {
            let fields = variant
                .fields
                .iter()
                .zip(fields)
                .map(|(field, value)| format!("{}: {value}", field.name));
            format!("{name} {{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

fn tail(path: &[Name]) -> String {
    path[path.len().saturating_sub(2)..].join("::")
}

/// `None` where a part of it is unknown.
pub fn ty(program: &Program, shown: &Ty) -> Option<String> {
    let args: Vec<_> = shown.args().iter().map(|arg| ty(program, arg)).collect::<Option<_>>()?;
    let with_args = |name: &str| {
        if args.is_empty() { name.to_owned() } else { format!("{name}<{}>", args.join(", ")) }
    };
    Some(match shown {
        Ty::Number(number) => number.name().into(),
        Ty::Const(value) => value.to_string(),
        Ty::Def(def, _) if !program[*def].is_trait() => with_args(program[*def].name()),
        Ty::Named(name, _) => match (name.as_str(), &args[..]) {
            ("&", [to]) => format!("&{to}"),
            (Ty::MUTABLE_REF, [to]) => format!("&mut {to}"),
            ("[_]", [element]) => format!("[{element}]"),
            ("[_; _]", [element, count]) => format!("[{element}; {count}]"),
            (Head::TUPLE, parts) => tuple(parts),
            _ if name.starts_with('{') => return None,
            _ => with_args(name),
        },
        _ => return None,
    })
}
