//! What an expression is known to be. A shared reference or a smart pointer is just its target,
//! which cannot change while it is borrowed; a cell is foreign, and so unknown.

use std::sync::Arc;

use ecow::EcoVec;

use super::Context;
use super::calls::Callee;
use super::store::Place;
use super::ty::{Number, Ty};
use crate::source::ast;
use crate::source::program::{DefId, all};
use crate::source::token::Name;

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    pub origin: Option<Arc<Origin>>,
    /// Whether it holds a `&mut` or code, through which a callee could have effects.
    pub is_live: bool,
}

#[derive(Clone, Debug)]
pub enum Data {
    Unknown(Ty),
    /// Declared, but not yet assigned.
    Unset,
    Bool(bool),
    Int(i128, Number),
    Float(f64, Number),
    Char(char),
    Text(Name),
    Compound(Shape, EcoVec<Value>),
    /// A `&mut`.
    Ref(Place),
    Code(Arc<Code>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Tuple,
    /// An array, a slice or a `Vec`, with the type of its elements.
    List(Ty),
    /// A variant, by its type and index; a struct has one.
    Variant(DefId, usize, EcoVec<Ty>),
    /// A constant or variant from outside the workspace, known only by its path.
    Symbol(EcoVec<Name>),
}

#[derive(Debug)]
pub enum Code {
    Closure(Arc<ast::Closure>, Context),
    Function(Callee),
    /// What awaiting will call.
    Future(Value, Vec<Value>),
}

/// How a value came about, from the last step inwards.
#[derive(Debug)]
pub struct Origin {
    pub step: Made,
    pub inner: Option<Arc<Origin>>,
}

#[derive(Clone, Debug)]
pub enum Made {
    /// Returned by a call, or changed by one that took it as `&mut self`. The arguments are as they
    /// were before.
    Call(Maker, EcoVec<Value>),
    /// From `before`, by test code that set one field.
    Assigned { field: usize, before: Value },
    /// It is true, `Some` or `Ok` exactly if these target calls succeeded, or if inverted, failed.
    Outcome { calls: std::ops::Range<usize>, inverted: bool },
    /// It is behind a reference or a smart pointer, which only a type parameter can tell.
    Pointer,
    /// An unknown that is recognised by its address.
    Marker,
}

#[derive(Clone, Debug)]
pub enum Maker {
    Def(DefId),
    /// A foreign or derived function, or a macro.
    Path(EcoVec<Name>),
}

impl Maker {
    /// A foreign function is known by its name and that of its type or module.
    pub fn is(&self, other: &Maker) -> bool {
        match (self, other) {
            (Self::Def(a), Self::Def(b)) => a == b,
            (Self::Path(a), Self::Path(b)) => {
                a.iter().rev().zip(b.iter().rev()).take(2).all(|(a, b)| a == b)
            }
            _ => false,
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        let is_live = match &data {
            Data::Ref(_) | Data::Code(_) => true,
            Data::Compound(_, parts) => parts.iter().any(|part| part.is_live),
            _ => false,
        };
        Self { data, origin: None, is_live }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or_else(|| Self::unknown(Ty::bool()), |truth| Data::Bool(truth).into())
    }
}

impl From<Code> for Value {
    fn from(code: Code) -> Self {
        Data::Code(Arc::new(code)).into()
    }
}

impl Value {
    pub fn unknown(ty: Ty) -> Self {
        Data::Unknown(ty).into()
    }

    pub fn unit() -> Self {
        Self::tuple([])
    }

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Data::Compound(Shape::Tuple, parts.into_iter().collect()).into()
    }

    /// Unknown where the type cannot hold it.
    pub fn int(value: Option<i128>, number: Number) -> Self {
        let (least, greatest) = number.range();
        match value.filter(|value| (least..=greatest).contains(value)) {
            Some(value) => Data::Int(value, number).into(),
            None => Self::unknown(Ty::Number(number)),
        }
    }

    pub fn size(count: usize) -> Self {
        Data::Int(count as i128, Number::Usize).into()
    }

    pub fn float(value: f64, number: Number) -> Self {
        Data::Float(if number == Number::F32 { f64::from(value as f32) } else { value }, number)
            .into()
    }

    pub fn text(text: impl Into<Name>) -> Self {
        Data::Text(text.into()).into()
    }

    pub fn marker(ty: Ty) -> Self {
        Self::unknown(ty).made(Made::Marker)
    }

    #[must_use]
    pub fn made(mut self, step: Made) -> Self {
        self.origin = Some(Arc::new(Origin { step, inner: self.origin.take() }));
        self
    }

    /// The steps that made it, from the last inwards.
    pub fn steps(&self) -> impl Iterator<Item = &Made> {
        std::iter::successors(self.origin.as_deref(), |origin| origin.inner.as_deref())
            .map(|origin| &origin.step)
    }

    /// The call that it comes from directly.
    pub fn last_call(&self) -> Option<&Made> {
        self.steps().find(|step| !matches!(step, Made::Pointer))
    }

    /// Whether this is `marker`, perhaps handed on by calls.
    pub fn is_marker(&self, marker: &Value) -> bool {
        let mut origins =
            std::iter::successors(self.origin.as_ref(), |origin| origin.inner.as_ref());
        marker
            .origin
            .as_ref()
            .is_some_and(|marker| origins.any(|origin| Arc::ptr_eq(origin, marker)))
    }

    pub fn truth(&self) -> Option<bool> {
        match self.data {
            Data::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        match self.data {
            Data::Int(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn as_index(&self) -> Option<usize> {
        self.as_int()?.try_into().ok()
    }

    pub fn as_text(&self) -> Option<&Name> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&EcoVec<Value>> {
        match &self.data {
            Data::Compound(Shape::List(_), items) => Some(items),
            _ => None,
        }
    }

    pub fn as_variant(&self) -> Option<(DefId, usize)> {
        match self.data {
            Data::Compound(Shape::Variant(def, index, _), _) => Some((def, index)),
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Value] {
        match &self.data {
            Data::Compound(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_) | Data::Unset)
    }

    /// Whether no part of it is unknown.
    pub fn is_known(&self) -> bool {
        let mut fuel = MAX_COMPARED_PARTS;
        self.all_parts(&mut fuel, &|part| !part.is_unknown() && !matches!(part.data, Data::Ref(_)))
    }

    fn all_parts(&self, fuel: &mut usize, holds: &dyn Fn(&Value) -> bool) -> bool {
        *fuel = fuel.saturating_sub(1);
        *fuel > 0 && holds(self) && self.parts().iter().all(|part| part.all_parts(fuel, holds))
    }

    /// Whether the two are the same value, part for part, where that can be told.
    pub fn same(&self, other: &Value) -> Option<bool> {
        self.compare(other, &mut { MAX_COMPARED_PARTS }, &|_| true)
    }

    /// Like [`Value::same`], but unknown within any type that `is_plain` refuses.
    pub fn compare(
        &self,
        other: &Value,
        fuel: &mut usize,
        is_plain: &dyn Fn(DefId) -> bool,
    ) -> Option<bool> {
        *fuel = fuel.checked_sub(1)?;
        match (&self.data, &other.data) {
            (Data::Bool(a), Data::Bool(b)) => Some(a == b),
            (Data::Int(a, _), Data::Int(b, _)) => Some(a == b),
            (Data::Float(a, Number::F32), Data::Float(b, _))
            | (Data::Float(a, _), Data::Float(b, Number::F32)) => Some(*a as f32 == *b as f32),
            (Data::Float(a, _), Data::Float(b, _)) => Some(a == b),
            (Data::Char(a), Data::Char(b)) => Some(a == b),
            (Data::Text(a), Data::Text(b)) => Some(a == b),
            (Data::Code(a), Data::Code(b)) => match (&**a, &**b) {
                (Code::Function(a), Code::Function(b)) => a.same(b),
                _ => Arc::ptr_eq(a, b).then_some(true),
            },
            (Data::Compound(a, mine), Data::Compound(b, theirs)) => {
                let same_shape = match (a, b) {
                    (Shape::Variant(a, i, _), Shape::Variant(b, j, _))
                        if a == b && is_plain(*a) =>
                    {
                        i == j
                    }
                    (Shape::Symbol(a), Shape::Symbol(b)) => same_symbol(a, b)?,
                    (Shape::Tuple, Shape::Tuple) | (Shape::List(_), Shape::List(_)) => true,
                    _ => return None,
                };
                if !same_shape || mine.len() != theirs.len() {
                    return Some(false);
                }
                all(mine.iter().zip(theirs).map(|(a, b)| a.compare(b, fuel, is_plain)))
            }
            _ => None,
        }
    }
}

/// Values share their parts, so one can be far larger than the work that built it.
pub const MAX_COMPARED_PARTS: usize = 10_000;

/// Two constants may be equal under different names; two variants are not.
fn same_symbol(a: &[Name], b: &[Name]) -> Option<bool> {
    let ([.., a_type, a], [.., b_type, b]) = (a, b) else { return (a == b).then_some(true) };
    let is_variant = |name: &Name| name.contains(char::is_lowercase);
    (a_type == b_type && (a == b || is_variant(a) && is_variant(b))).then_some(a == b)
}
