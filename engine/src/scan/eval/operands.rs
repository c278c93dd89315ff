//! Expressions that name a place: variables, fields, elements and dereferences, and assignment.

use super::store::Place;
use super::ty::{Number, Ty};
use super::value::{Data, Made, Shape, Value};
use super::{Flow, Hint, Machine, operators};
use crate::source::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::source::program::Head;

#[derive(Clone, Debug)]
pub enum Operand {
    /// A temporary, or the target of a shared reference.
    Value(Value),
    Place(Place, Access),
    /// A value that lies in a changeable place, but it is not known where.
    Within(Place, Value),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// In a variable that is not `mut`.
    Fixed,
    Mutable,
    /// Behind a `&mut`.
    Borrowed,
}

impl Operand {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Place(place, _) => Some(place),
            _ => None,
        }
    }

    /// The place that a change to it would change.
    pub fn changeable(&self) -> Option<&Place> {
        match self {
            Self::Place(_, Access::Fixed) | Self::Value(_) => None,
            Self::Place(place, _) | Self::Within(place, _) => Some(place),
        }
    }

    /// Something that lies within this, but it is not known where.
    pub fn somewhere(&self, value: Value) -> Operand {
        match self.changeable() {
            Some(place) => Self::Within(place.clone(), value),
            None => Self::Value(value),
        }
    }
}

impl Machine<'_> {
    pub fn load(&mut self, operand: &Operand) -> Value {
        match operand {
            Operand::Place(place, _) => self.read(place),
            Operand::Value(value) | Operand::Within(_, value) => value.clone(),
        }
    }

    pub(super) fn operand_value(&mut self, expr: &Expr, hint: &Hint) -> Flow {
        let operand = self.operand(expr, hint)?;
        Ok(self.load(&operand))
    }

    pub(super) fn operand(&mut self, expr: &Expr, hint: &Hint) -> Flow<Operand> {
        match &expr.bare().kind {
            ExprKind::Path(path) => Ok(match self.variable_at(path) {
                Some(variable) => Operand::Place(
                    variable.place,
                    if variable.mutable { Access::Mutable } else { Access::Fixed },
                ),
                None => Operand::Value(self.path_value(path, hint)),
            }),
            ExprKind::Field(base, name) => {
                let base = self.operand(base, Hint::NONE)?;
                let base = self.follow_refs(base);
                Ok(self.field(base, name))
            }
            ExprKind::Index(base, index) => {
                let base = self.operand(base, Hint::NONE)?;
                let index = self.eval(index, Hint::NONE)?;
                self.meet(&Ty::Number(Number::Usize));
                let base = self.follow_refs(base);
                Ok(self.element(base, &index))
            }
            ExprKind::Unary(UnaryOp::Deref, inner) => {
                let inner = self.operand(inner, hint)?;
                Ok(self.dereference(inner))
            }
            _ => self.eval(expr, hint).map(Operand::Value),
        }
    }

    /// Follows `&mut`s as a method call or a field access does.
    pub fn follow_refs(&mut self, mut operand: Operand) -> Operand {
        for _ in 0..16 {
            let value = self.load(&operand);
            match &value.data {
                Data::Ref(place) => operand = Operand::Place(place.clone(), Access::Borrowed),
                // It may be a reference that others hold too: what is written must not be kept.
                Data::Unknown(ty) if ty.is_unknown() || ty.peeled() != ty => {
                    return operand.somewhere(value);
                }
                _ => return operand,
            }
        }
        operand.somewhere(Value::unknown(Ty::Unknown))
    }

    fn dereference(&mut self, operand: Operand) -> Operand {
        let value = self.load(&operand);
        let ty = self.type_of(&value);
        match &value.data {
            Data::Ref(place) => Operand::Place(place.clone(), Access::Borrowed),
            // Values do not record shared references, so this may or may not call `deref`.
            _ if ty.def().is_some() && self.has_member(&ty, "deref") => {
                self.escape(&value);
                operand.somewhere(Value::unknown(Ty::Unknown))
            }
            Data::Unknown(_) => operand
                .somewhere(Value { origin: value.origin, ..Value::unknown(ty.peeled().clone()) }),
            _ => operand,
        }
    }

    fn part(&mut self, whole: Operand, index: usize) -> Operand {
        match whole {
            Operand::Place(place, access) => Operand::Place(place.part(index), access),
            Operand::Value(value) => Operand::Value(self.part_of(&value, index)),
            Operand::Within(place, value) => Operand::Within(place, self.part_of(&value, index)),
        }
    }

    fn field(&mut self, base: Operand, name: &str) -> Operand {
        let value = self.load(&base);
        let ty = self.type_of(&value);
        let index = match ty.def() {
            Some(def) if !self.program[def].is_enum() => {
                self.field_index(def, 0, name).filter(|&index| {
                    let (definition, scope) = (&self.program[def], self.cx.site.scope);
                    let vis = definition.variants()[0].fields[index].vis;
                    let is_hidden = !self.program.is_visible(vis, definition.site.scope, scope)
                        && !self.is_model(def);
                    !(is_hidden && self.has_member(&ty, "deref"))
                })
            }
            _ if ty.is(Head::TUPLE) => name.parse().ok(),
            _ => None,
        };
        if let Some((def, index)) = ty.def().zip(index).filter(|_| self.watch.reads_types) {
            let field = self.field_type(&ty, def, 0, index);
            self.meet(&field);
        }
        if let Some(index) = index {
            return self.part(base, index);
        }
        let target =
            self.deref_target(&value).map(|target| self.field(Operand::Value(target), name));
        let found = target.map_or_else(
            || Value::unknown(if ty.head().is_some() { Ty::Foreign } else { ty }),
            |field| self.load(&field),
        );
        self.escape(&value);
        base.somewhere(found)
    }

    /// What a workspace type's own `Deref` gives.
    pub(super) fn deref_target(&mut self, value: &Value) -> Option<Value> {
        let ty = self.type_of(value);
        if ty.def().is_none() || !self.has_member(&ty, "deref") {
            return None;
        }
        let target = self.call_method(value.clone(), "deref", Vec::new(), Hint::NONE).ok()?;
        (self.type_of(&target).head() != ty.head()).then_some(target)
    }

    fn element(&mut self, base: Operand, index: &Value) -> Operand {
        let value = self.load(&base);
        let ty = self.type_of(&value);
        if let Some(at) =
            index.as_index().filter(|&at| value.as_list().is_some_and(|items| at < items.len()))
        {
            return self.part(base, at);
        }
        let is_range = index.as_variant().is_some_and(|(def, _)| def == self.std.range);
        let slice =
            self.int_bounds(index).zip(value.as_list()).and_then(|((start, end, _), items)| {
                let end = end.map_or(Some(items.len()), |end| end.try_into().ok())?;
                items.get(start.unwrap_or(0).try_into().ok()?..end)
            });
        let found = match slice {
            Some(items) => Data::Compound(Shape::List(ty.arg(0)), items.into()).into(),
            None if is_range && ty.is(Head::LIST) => {
                Value::unknown(Ty::named(Head::LIST, [ty.arg(0)]))
            }
            None if is_range && ty.is(Head::TEXT) => Value::unknown(Ty::text()),
            None if ty.is(Head::LIST) && self.type_of(index).number().is_some() => {
                Value::unknown(ty.arg(0))
            }
            None => Value::unknown(Ty::Unknown),
        };
        if found.is_unknown() {
            self.escape(&value);
        }
        base.somewhere(found)
    }

    pub(super) fn borrow(&mut self, target: &Expr, mutable: bool, hint: &Hint) -> Flow {
        let operand = self.operand(target, hint)?;
        if mutable {
            return Ok(self.borrow_mut(operand));
        }
        let value = self.load(&operand);
        let value = self.resolve(value);
        Ok(self.behind_pointer(value))
    }

    pub(super) fn behind_pointer(&self, value: Value) -> Value {
        if self.watch.reads_types && !self.in_model() { value.made(Made::Pointer) } else { value }
    }

    pub fn borrow_mut(&mut self, operand: Operand) -> Value {
        let place = match operand {
            Operand::Place(place, _) => place,
            Operand::Value(value) => self.allocate(peeled(value)),
            Operand::Within(place, value) => {
                self.forget(&place);
                self.allocate(peeled(value))
            }
        };
        Data::Ref(place).into()
    }

    pub(super) fn assignment(
        &mut self,
        expr: &Expr,
        op: Option<BinaryOp>,
        target: &Expr,
        value: &Expr,
    ) -> Flow {
        let Some(op) = op else {
            let hint = Hint::of(self.type_of_place(target));
            let value = self.eval(value, &hint)?;
            return self.assign(target, value).map(|()| Value::unit());
        };
        let right = self.eval(value, Hint::NONE)?;
        let operand = self.operand(target, Hint::NONE)?;
        let left = self.load(&operand);
        let ty = self.type_of(&left);
        if ty.number().is_none() && !ty.is("bool") {
            let (target, name) =
                (self.borrow_mut(operand), format!("{}_assign", operators::method_of(op)));
            return self.at_step(expr, expr.span, |this| {
                this.call_method(target, &name, vec![right], Hint::NONE)
            });
        }
        let result = self.operate(op, left, right)?;
        self.store(operand, result);
        Ok(Value::unit())
    }

    /// The type of a place expression that has no effects, to know what `.into()` makes for it.
    fn type_of_place(&mut self, expr: &Expr) -> Ty {
        fn is_plain(expr: &Expr) -> bool {
            match &expr.bare().kind {
                ExprKind::Field(inner, _) | ExprKind::Unary(UnaryOp::Deref, inner) => {
                    is_plain(inner)
                }
                kind => matches!(kind, ExprKind::Path(_)),
            }
        }
        if let ExprKind::Field(base, name) = &expr.bare().kind
            && let whole = self.type_of_place(base)
            && let Some((def, index)) =
                whole.def().and_then(|def| Some((def, self.field_index(def, 0, name)?)))
        {
            return self.field_type(&whole, def, 0, index);
        }
        let value = is_plain(expr).then(|| self.operand_value(expr, Hint::NONE).ok()).flatten();
        let ty = value.map_or_default(|value| self.type_of(&value));
        // A `Box<dyn Trait>` is held as whatever it was made from.
        if ty.is(Head::LIST) { Ty::named(Head::LIST, [ty.arg(0)]) } else { ty }
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Flow<()> {
        match &target.bare().kind {
            ExprKind::Underscore | ExprKind::Range { .. } => {}
            ExprKind::Tuple(parts)
            | ExprKind::Array(parts)
            | ExprKind::Call { args: parts, .. } => {
                let has_rest = parts.iter().any(|part| matches!(part.kind, ExprKind::Range { .. }));
                for (index, part) in parts.iter().enumerate() {
                    let value = if has_rest {
                        Value::unknown(Ty::Unknown)
                    } else {
                        self.part_of(&value, index)
                    };
                    self.assign(part, value)?;
                }
            }
            ExprKind::Struct { fields, .. } => {
                for field in fields {
                    let part = self.field(Operand::Value(value.clone()), &field.ident.name);
                    let part = self.load(&part);
                    self.assign(&field.value, part)?;
                }
            }
            _ => {
                let operand = self.operand(target, Hint::NONE)?;
                self.store(operand, value);
            }
        }
        Ok(())
    }

    fn store(&mut self, operand: Operand, value: Value) {
        let Operand::Place(place, _) = operand else {
            operand.changeable().into_iter().for_each(|place| self.forget(place));
            return self.escape(&value);
        };
        let old = self.read(&place);
        let value = match self.type_of(&old) {
            number @ Ty::Number(_) if self.type_of(&value).number().is_some() => {
                self.coerce(value, &number)
            }
            _ => value,
        };
        let is_sure_test = self.cx.author.is_test() && self.run.doubt.is_none();
        let whole = place
            .parent()
            .filter(|_| is_sure_test)
            .map(|(whole, field)| (self.read(&whole), whole, field));
        self.write(&place, value);
        if let Some((before, whole, field)) =
            whole.filter(|(before, ..)| before.as_list().is_none())
        {
            let after = self.read(&whole).made(Made::Assigned { field, before });
            self.write(&whole, after);
        }
    }
}

/// A private copy of what an unknown reference points at can be written to.
fn peeled(mut value: Value) -> Value {
    if let Data::Unknown(ty) = &mut value.data {
        *ty = ty.peeled().clone();
    }
    value
}
