//! The types of values, and what a declared type adds to a value or says of generics.

use ecow::EcoVec;

use super::ty::{Number, Ty};
use super::value::{Data, Shape, Value};
use super::{Hint, Machine};
use crate::source::program::{DefId, Head, Program};

/// How deep into a value types are read or pushed.
const MAX_TYPE_DEPTH: usize = 6;
/// Lists up to this length get the declared type pushed into each element.
const MAX_TYPED_ELEMENTS: usize = 64;

impl Machine<'_> {
    pub fn is_model(&self, def: DefId) -> bool {
        self.program.crate_of(def) == Program::MODEL
    }

    /// Whether this is `Option` or `Result`.
    pub fn is_wrapper(&self, def: DefId) -> bool {
        def == self.std.option || def == self.std.result
    }

    pub fn is_wrapper_type(&self, ty: &Ty) -> bool {
        ty.def().is_some_and(|def| self.is_wrapper(def))
    }

    /// Whether all that is known of a type is a trait that it implements.
    pub fn is_trait_type(&self, ty: &Ty) -> bool {
        ty.def().is_some_and(|def| self.program[def].is_trait())
    }

    pub fn type_of(&mut self, value: &Value) -> Ty {
        self.type_within(value, MAX_TYPE_DEPTH)
    }

    fn type_within(&mut self, value: &Value, depth: usize) -> Ty {
        match &value.data {
            Data::Unknown(ty) => ty.clone(),
            Data::Bool(_) => Ty::bool(),
            Data::Int(_, number) | Data::Float(_, number) => Ty::Number(*number),
            Data::Char(_) => Ty::named("char", []),
            Data::Text(_) => Ty::text(),
            Data::Compound(Shape::Variant(def, _, args), _) => Ty::Def(*def, args.clone()),
            Data::Compound(Shape::List(element), items) => {
                Ty::named(Head::LIST, [element.clone(), Ty::Const(items.len() as i128)])
            }
            Data::Compound(Shape::Symbol(path), _) => match &path[..] {
                [.., owner, name]
                    if owner.starts_with(char::is_uppercase)
                        && name.contains(char::is_lowercase) =>
                {
                    Ty::named(owner, [])
                }
                _ => Ty::Foreign,
            },
            Data::Compound(Shape::Tuple, parts) if depth > 0 => {
                Ty::named(Head::TUPLE, parts.iter().map(|part| self.type_within(part, depth / 2)))
            }
            Data::Ref(place) if depth > 0 => {
                let target = self.read(place);
                Ty::named(Ty::MUTABLE_REF, [self.type_within(&target, depth - 1)])
            }
            _ => Ty::Unknown,
        }
    }

    /// Notes the number types in `ty`, if test code meets it.
    pub fn meet(&mut self, ty: &Ty) {
        if !self.watch.reads_types || !self.cx.author.is_test() || self.in_model() {
            return;
        }
        match ty {
            Ty::Number(number) if !self.run.numbers_met.contains(number) => {
                self.run.numbers_met.push(*number)
            }
            _ => ty.args().iter().for_each(|arg| self.meet(arg)),
        }
    }

    /// Fills the parameters in `declared` from `actual`. False if the two cannot be one type.
    pub fn unify(&self, declared: &Ty, actual: &Ty, params: &mut EcoVec<Ty>) -> bool {
        let is_vague = |ty: &Ty| ty.is(Ty::ITERATOR) || self.is_trait_type(ty);
        let (declared, bare) = (declared.peeled(), actual.peeled());
        let same_head = match (declared, bare) {
            (Ty::Param(index), _) => {
                if let Some(known) = params.get(*index).filter(|_| !bare.is_unwieldy()) {
                    params.make_mut()[*index] = known.refine(&bare.erased());
                }
                return true;
            }
            (Ty::Number(a), Ty::Number(b)) => return a.with(*b).is_some(),
            (Ty::Const(a), Ty::Const(b)) => return a == b,
            (Ty::Def(def, args), wrapped) if wrapped.is(Ty::WRAPPED) => {
                return !self.is_wrapper(*def)
                    || args
                        .first()
                        .is_none_or(|payload| self.unify(payload, &wrapped.arg(0), params));
            }
            _ if declared.head().is_none()
                || bare.head().is_none()
                || is_vague(declared)
                || is_vague(bare) =>
            {
                return true;
            }
            _ => declared.head() == bare.head(),
        };
        let args = declared.args().iter().zip(bare.args());
        same_head
            && args
                .fold(true, |fits, (declared, actual)| self.unify(declared, actual, params) && fits)
    }

    /// `value` where it is declared to be of type `ty`.
    pub fn coerce(&mut self, value: Value, ty: &Ty) -> Value {
        self.coerce_within(value, ty, MAX_TYPE_DEPTH)
    }

    /// Coerces to a type of a signature. A generic may stand for a trait object, whose values are
    /// of several types, so only numbers and unknowns learn from it.
    pub fn coerce_generic(&mut self, value: Value, declared: &Ty, args: &[Ty]) -> Value {
        let ty = declared.substitute(args);
        let is_generic = matches!(declared.peeled(), Ty::Param(_));
        if is_generic && !value.is_unknown() && ty.number().is_none() {
            value
        } else {
            self.coerce(value, &ty)
        }
    }

    fn coerce_within(&mut self, mut value: Value, ty: &Ty, depth: usize) -> Value {
        if ty.is_unknown() || depth == 0 {
            return value;
        }
        if let (Data::Ref(place), true) = (&value.data, ty.is(Ty::RAW_POINTER)) {
            self.expose(place);
        }
        let (bare, head) = (ty.peeled(), ty.head());

        let actual = self.type_of(&value);
        if head.is_some()
            && actual.head().is_some()
            && !self.is_trait_type(ty)
            && !self.is_trait_type(&actual)
        {
            let both_numbers =
                actual.number().zip(ty.number()).is_some_and(|(a, b)| a.with(b).is_some());
            let is_stand_in =
                actual.def().is_some_and(|def| self.is_model(def) && !self.is_wrapper(def))
                    || matches!(value.data, Data::Compound(Shape::Symbol(_), _));
            if head != actual.head() && !both_numbers && !is_stand_in {
                return self.coerce_by_deref(value, ty);
            }
        }
        match (&mut value.data, bare) {
            (Data::Unknown(known), _) if known.is_unknown() || self.is_trait_type(known) => {
                *known = ty.clone()
            }
            (Data::Unknown(known), _) if ty.name() == Some(Ty::MUTABLE_REF) => {
                *known = Ty::named(Ty::MUTABLE_REF, [known.peeled().refine(bare)]);
            }
            (Data::Unknown(known), _) => *known = known.refine(bare),
            (Data::Int(int, number @ Number::AnyInt), Ty::Number(declared))
                if !declared.is_float() =>
            {
                match declared.wrap(*int) {
                    Some(wrapped) => (*int, *number) = (wrapped, *declared),
                    None => return Value::unknown(ty.clone()),
                }
            }
            (Data::Float(float, Number::AnyFloat), Ty::Number(declared)) => {
                value.data = Value::float(*float, *declared).data
            }
            (Data::Compound(Shape::List(element), items), _)
                if ty.is(Head::LIST) && !element.is_settled() =>
            {
                *element = element.refine(&ty.arg(0));
                if items.len() <= MAX_TYPED_ELEMENTS {
                    *items = items
                        .iter()
                        .map(|item| self.coerce_within(item.clone(), &ty.arg(0), depth / 2))
                        .collect();
                }
            }
            (Data::Compound(Shape::Tuple, parts), _)
                if ty.is(Head::TUPLE) && !actual.is_settled() =>
            {
                *parts = parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| self.coerce_within(part.clone(), &ty.arg(at), depth / 2))
                    .collect();
            }
            (Data::Compound(Shape::Variant(def, index, args), parts), Ty::Def(..))
                if ty.def() == Some(*def) && !actual.is_settled() =>
            {
                let refined = actual.refine(bare);
                *args = refined.args().into();
                if let ([payload], true) = (&parts[..], self.is_wrapper(*def)) {
                    let ty = self.field_type(&refined, *def, *index, 0);
                    *parts = [self.coerce_within(payload.clone(), &ty, depth - 1)].into();
                }
            }
            _ => {}
        }
        value
    }

    /// The program compiles, so a value of another type got here through `Deref`.
    fn coerce_by_deref(&mut self, value: Value, ty: &Ty) -> Value {
        let actual = self.type_of(&value);
        if !value.is_live
            && self.has_member(&actual, "deref")
            && let Ok(target) = self.call_method(value.clone(), "deref", Vec::new(), Hint::NONE)
            && self.type_of(&target).head() == ty.head()
        {
            return target;
        }
        self.escape(&value);
        // A foreign path type, say, still has the text that it was made from.
        let keeps_text = value.as_text().is_some() && ty.is_path();
        if keeps_text { value } else { Value::unknown(ty.clone()) }
    }
}
