//! Variables, and the places within them.
//!
//! There is one store for all branches. Within code that may not run, a write to an older slot
//! keeps only what the old and the new value share, so the store always covers every real state.

use std::sync::Arc;

use ecow::EcoVec;

use super::Machine;
use super::ty::Ty;
use super::value::{Data, MAX_COMPARED_PARTS, Shape, Value};
use crate::source::program::Head;

/// A variable, or a part of one by the indices that lead to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    slot: usize,
    path: EcoVec<usize>,
}

impl Place {
    #[must_use]
    pub fn part(&self, index: usize) -> Place {
        let mut place = self.clone();
        place.path.push(index);
        place
    }

    pub fn parent(&self) -> Option<(Place, usize)> {
        let mut parent = self.clone();
        let index = parent.path.pop()?;
        Some((parent, index))
    }
}

impl Machine<'_> {
    pub fn allocate(&mut self, value: Value) -> Place {
        self.run.slots.push(value);
        Place { slot: self.run.slots.len() - 1, path: EcoVec::new() }
    }

    pub fn read(&mut self, place: &Place) -> Value {
        let mut value = &self.run.slots[place.slot];
        for (depth, &index) in place.path.iter().enumerate() {
            match value.parts().get(index) {
                Some(part) => value = part,
                None => {
                    let value = value.clone();
                    return place.path[depth..]
                        .iter()
                        .fold(value, |value, &index| self.part_of(&value, index));
                }
            }
        }
        value.clone()
    }

    /// A field or element by its index; of an unknown struct or tuple too.
    pub fn part_of(&mut self, value: &Value, index: usize) -> Value {
        if let Some(part) = value.parts().get(index) {
            return part.clone();
        }
        let Data::Unknown(ty) = &value.data else { return Value::unknown(Ty::Unknown) };
        Value::unknown(match ty.def() {
            Some(def) if !self.program[def].is_enum() => self.field_type(ty, def, 0, index),
            _ if ty.is(Head::TUPLE) => ty.arg(index),
            _ if ty.is(Head::LIST) => ty.arg(0),
            _ => Ty::Unknown,
        })
    }

    /// The value behind any `&mut`s.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        // A cycle needs a type that holds a reference to itself, but then it must still end.
        for _ in 0..16 {
            let Data::Ref(place) = &value.data else { return value };
            value = self.read(&place.clone());
        }
        Value::unknown(Ty::Unknown)
    }

    /// Whether something around a place records how it was made, which any write to the place ends.
    fn has_history(&self, place: &Place) -> bool {
        let mut whole = Some(&self.run.slots[place.slot]);
        place.path.iter().any(|&index| {
            let has_origin = whole.is_some_and(|whole| whole.origin.is_some());
            whole = whole.and_then(|whole| whole.parts().get(index));
            has_origin
        })
    }

    /// From here on a raw pointer may change the place's variable at any time.
    pub fn expose(&mut self, place: &Place) {
        self.run.exposed.push(place.slot);
        self.forget(&Place { slot: place.slot, path: EcoVec::new() });
    }

    pub fn write(&mut self, place: &Place, mut value: Value) {
        if self.run.exposed.contains(&place.slot) {
            return self.escape(&value);
        }
        if place.slot < self.run.weak_below {
            let old = self.read(place);
            value = self.merge(old.clone(), value);
            if is_identical(&old, &value, &mut { MAX_COMPARED_PARTS }) && !self.has_history(place) {
                return;
            }
        }
        self.overwrite(place, value);
    }

    /// Changes a place where it stands, which spares a growing list a copy.
    pub fn modify<T>(&mut self, place: &Place, change: impl FnOnce(&mut Value) -> T) -> T {
        let mut value = self.read(place);
        if place.slot >= self.run.weak_below {
            self.overwrite(place, Data::Unset.into());
        }
        let result = change(&mut value);
        value.origin = None;
        self.write(place, value);
        result
    }

    fn overwrite(&mut self, place: &Place, value: Value) {
        self.run.lowest_changed = self.run.lowest_changed.min(place.slot);
        let mut root = std::mem::replace(&mut self.run.slots[place.slot], Data::Unset.into());
        let lost = self.replace_part(&mut root, &place.path, value);
        self.run.slots[place.slot] = root;
        lost.into_iter().for_each(|lost| self.escape(&lost));
    }

    /// Returns the value if the path leads into something unknown, which stays so.
    fn replace_part(&mut self, whole: &mut Value, path: &[usize], value: Value) -> Option<Value> {
        let Some((&index, rest)) = path.split_first() else {
            *whole = value;
            return None;
        };
        if let Data::Unknown(ty) = &whole.data
            && let Some(opened) = self.unknown_fields(&ty.clone(), Value::unknown)
        {
            *whole = opened;
        }
        whole.origin = None;
        whole.is_live |= value.is_live;
        match &mut whole.data {
            Data::Compound(_, parts) if index < parts.len() => {
                self.replace_part(&mut parts.make_mut()[index], rest, value)
            }
            _ => Some(value),
        }
    }

    /// A struct of this type, with each field made by `field` from its type.
    pub fn unknown_fields(&mut self, ty: &Ty, field: impl Fn(Ty) -> Value) -> Option<Value> {
        let Ty::Def(def, args) = ty else { return None };
        let [only] = self.program[*def].variants() else { return None };
        let fields = (0..only.fields.len()).map(|index| field(self.field_type(ty, *def, 0, index)));
        Some(Data::Compound(Shape::Variant(*def, 0, args.clone()), fields.collect()).into())
    }

    /// Forgets what a place holds, and all that could be changed through it.
    pub fn forget(&mut self, place: &Place) {
        let old = self.read(place);
        if !matches!(old.data, Data::Unknown(_)) || old.origin.is_some() || self.has_history(place)
        {
            let ty = self.type_of(&old);
            self.overwrite(place, Value::unknown(ty));
            self.escape(&old);
        }
    }

    /// What is known of a value that is one of two.
    pub fn merge(&mut self, a: Value, b: Value) -> Value {
        self.merge_within(a, b, &mut { MAX_COMPARED_PARTS })
    }

    fn merge_within(&mut self, a: Value, b: Value, fuel: &mut usize) -> Value {
        *fuel = fuel.saturating_sub(1);
        self.run.steps += 1;
        let origin = a.origin.clone().filter(|_| same_origin(&a, &b));
        let data = match (&a.data, &b.data) {
            (Data::Unset, _) => return b,
            (_, Data::Unset) => return a,
            (Data::Compound(shape, mine), Data::Compound(other, theirs))
                if *fuel > 0 && same_form(shape, other) && mine.len() == theirs.len() =>
            {
                if mine.as_ptr() == theirs.as_ptr() {
                    a.data
                } else {
                    let parts = mine
                        .iter()
                        .zip(theirs)
                        .map(|(a, b)| self.merge_within(a.clone(), b.clone(), fuel));
                    Data::Compound(shape.clone(), parts.collect())
                }
            }
            (Data::Compound(..) | Data::Unknown(_), _) => self.lose(&a, &b),
            _ if is_same_leaf(&a, &b) => a.data,
            _ => self.lose(&a, &b),
        };
        Value { origin, ..data.into() }
    }

    fn lose(&mut self, a: &Value, b: &Value) -> Data {
        let (mine, theirs) = (self.type_of(a), self.type_of(b));
        // Both are the same `Option` or `Result`, of which each variant tells a different part.
        let is_wrapper = self.is_wrapper_type(&mine);
        let ty = match (
            is_wrapper,
            a.parts().is_empty() || b.parts().is_empty() || a.as_variant() != b.as_variant(),
        ) {
            (true, true) if !a.is_unknown() && !b.is_unknown() => mine.refine(&theirs),
            (true, _) if !a.is_unknown() && a.parts().is_empty() => theirs,
            (true, _) if !b.is_unknown() && b.parts().is_empty() => mine,
            _ => mine.either(&theirs),
        };
        self.escape(a);
        self.escape(b);
        Data::Unknown(ty)
    }
}

fn same_form(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Variant(a, i, _), Shape::Variant(b, j, _)) => (a, i) == (b, j),
        (Shape::List(_), Shape::List(_)) => true,
        _ => a == b,
    }
}

fn same_origin(a: &Value, b: &Value) -> bool {
    a.origin.as_ref().map(Arc::as_ptr) == b.origin.as_ref().map(Arc::as_ptr)
}

fn is_same_leaf(a: &Value, b: &Value) -> bool {
    match (&a.data, &b.data) {
        (Data::Unknown(a), Data::Unknown(b)) => a == b,
        (Data::Ref(a), Data::Ref(b)) => a == b,
        (Data::Float(a, _), Data::Float(b, _)) => a.to_bits() == b.to_bits(),
        (Data::Unset, Data::Unset) => true,
        _ => a.same(b) == Some(true),
    }
}

/// Whether a write of `b` over `a` changes nothing that is known.
fn is_identical(a: &Value, b: &Value, fuel: &mut usize) -> bool {
    *fuel = fuel.saturating_sub(1);
    *fuel > 0
        && same_origin(a, b)
        && match (&a.data, &b.data) {
            (Data::Compound(shape, mine), Data::Compound(other, theirs)) => {
                same_form(shape, other)
                    && mine.len() == theirs.len()
                    && (mine.as_ptr() == theirs.as_ptr()
                        || mine.iter().zip(theirs).all(|(a, b)| is_identical(a, b, fuel)))
            }
            _ => is_same_leaf(a, b),
        }
}
