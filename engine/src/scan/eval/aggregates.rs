//! Builds tuples, lists, ranges, structs and variants.

use ecow::EcoVec;

use super::names::Named;
use super::ty::{Number, Ty};
use super::value::{Data, Made, Shape, Value};
use super::{Flow, Hint, Machine, Why};
use crate::source::ast::{Expr, ExprKind, FieldValue, Path};
use crate::source::program::{DefId, Head, Namespace};

/// A longer `[x; n]` is a buffer, not a table.
const MAX_REPEATED: usize = 256;

impl Machine<'_> {
    /// Evaluates the elements or arguments that this build has; `None` if a `cfg` leaves that open.
    pub(super) fn eval_each<'e>(
        &mut self,
        exprs: impl Iterator<Item = &'e Expr>,
        hint: impl Fn(usize) -> Hint,
    ) -> Flow<Option<EcoVec<Value>>> {
        let mut values = EcoVec::new();
        let mut is_decided = true;
        for expr in exprs {
            let hint = hint(values.len());
            match &expr.kind {
                ExprKind::Attributed(attrs, _)
                    if self.is_present(attrs, self.cx.site) == Some(false) => {}
                ExprKind::Attributed(attrs, _)
                    if self.is_present(attrs, self.cx.site).is_none() =>
                {
                    is_decided = false;
                    values.push(self.perhaps(
                        Why::Cfg,
                        attrs[0].span,
                        Data::Unset.into(),
                        |this| this.eval(expr, &hint),
                    )?);
                }
                _ => values.push(self.eval(expr, &hint)?),
            }
        }
        if !is_decided {
            values.iter().for_each(|value| self.escape(value));
        }
        Ok(is_decided.then_some(values))
    }

    pub(super) fn tuple(&mut self, parts: &[Expr], hint: &Hint) -> Flow {
        let is_unused = self.ignores_operands("", parts, hint);
        let hint = |index| Hint {
            is_unused,
            ..Hint::of(if hint.ty.is(Head::TUPLE) { hint.ty.arg(index) } else { Ty::Unknown })
        };
        Ok(self.eval_each(parts.iter(), hint)?.map_or(Value::unknown(Ty::Unknown), Value::tuple))
    }

    pub(super) fn array<'e>(&mut self, items: impl Iterator<Item = &'e Expr>, hint: &Hint) -> Flow {
        let element = element_hint(hint);
        Ok(match self.eval_each(items, |_| Hint::of(element.clone()))? {
            Some(items) => self.list(items, &element),
            None => Value::unknown(Ty::named(Head::LIST, [element])),
        })
    }

    /// A list of `items`, whose type is at least `element`.
    pub fn list(&mut self, items: EcoVec<Value>, element: &Ty) -> Value {
        let mut ty = element.clone();
        let mut heads = None;
        for item in &items {
            let next = self.type_of(item);
            // Elements of several types are trait objects.
            if next.def().is_some() && *heads.get_or_insert(next.def()) != next.def() {
                ty = element.clone();
                break;
            } else if ty.is_settled() && ty.def().is_none() {
                break;
            }
            ty = ty.refine(&next);
        }
        let ty = if ty.is_unwieldy() { Ty::Unknown } else { ty };
        let items = match ty.number() {
            Some(_) => items.into_iter().map(|item| self.coerce(item, &ty)).collect(),
            None => items,
        };
        Data::Compound(Shape::List(ty), items).into()
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Value {
        let element = Ty::Number(Number::U8);
        if bytes.len() > MAX_REPEATED {
            return Value::unknown(Ty::named(Head::LIST, [element]));
        }
        let items = bytes.iter().map(|&byte| Data::Int(byte.into(), Number::U8).into());
        Data::Compound(Shape::List(element), items.collect()).into()
    }

    pub(super) fn repeat(&mut self, element: &Expr, count: &Expr, hint: &Hint) -> Flow {
        let element = self.eval(element, &Hint::of(element_hint(hint)))?;
        let count = self.eval(count, Hint::NONE)?;
        // `vec![x; n]` clones, which a type may have written to give something else.
        let is_alike = element.parts().is_empty()
            || self.copy(element.clone(), 0)?.same(&element) == Some(true);
        Ok(self.repeated(element, count.as_index().filter(|_| is_alike)))
    }

    pub(super) fn repeated(&mut self, element: Value, count: Option<usize>) -> Value {
        let ty = self.type_of(&element);
        match count {
            Some(count) if count <= MAX_REPEATED && !ty.is_unwieldy() => {
                self.run.steps += count / 16;
                Data::Compound(Shape::List(ty), EcoVec::from_elem(element, count)).into()
            }
            _ => {
                self.escape(&element);
                Value::unknown(Ty::named(Head::LIST, [ty.erased()]))
            }
        }
    }

    /// All kinds of range are one struct of the model, with `()` for a missing bound.
    pub(super) fn range(
        &mut self,
        start: Option<&Expr>,
        end: Option<&Expr>,
        inclusive: bool,
    ) -> Flow {
        let (start, end) =
            (self.eval_or_unit(start, Hint::NONE)?, self.eval_or_unit(end, Hint::NONE)?);
        let types = [self.type_of(&start), self.type_of(&end)];
        let ty = types
            .into_iter()
            .filter(|ty| !ty.is(Head::TUPLE))
            .fold(Ty::Unknown, |a, b| a.refine(&b));
        let mut typed =
            |bound: Value| if bound.as_int().is_some() { self.coerce(bound, &ty) } else { bound };
        let parts = [typed(start), typed(end), Some(inclusive).into()];
        Ok(Data::Compound(Shape::Variant(self.std.range, 0, [ty].into()), parts.into()).into())
    }

    /// The start and the exclusive end of a range of known integers.
    pub(super) fn int_bounds(&self, range: &Value) -> Option<(Option<i128>, Option<i128>, Number)> {
        let Data::Compound(Shape::Variant(def, _, args), parts) = &range.data else { return None };
        let [start, end, inclusive] = &parts[..] else { return None };
        let bound = |bound: &Value| match bound.data {
            Data::Int(value, _) => Some(Some(value)),
            Data::Compound(Shape::Tuple, _) => Some(None),
            _ => None,
        };
        let past = i128::from(inclusive.truth()?);
        let number = args.first().and_then(Ty::number).unwrap_or(Number::AnyInt);
        (*def == self.std.range).then_some((
            bound(start)?,
            bound(end)?.map(|end| end.saturating_add(past)),
            number,
        ))
    }

    /// A variant from its fields, whose types fill its generics.
    pub fn construct(
        &mut self,
        def: DefId,
        variant: usize,
        mut args: EcoVec<Ty>,
        fields: EcoVec<Value>,
        hint: &Hint,
    ) -> Value {
        let declared = self.field_types(def, variant);
        args = self.variant_args(def, args, hint);
        if !args.is_empty() {
            for (field, declared) in fields.iter().zip(declared.iter()) {
                let actual = self.type_of(field);
                self.unify(declared, &actual, &mut args);
            }
        }
        let fields = fields.into_iter().zip(declared.iter()).map(|(field, declared)| {
            self.meet(declared);
            // A field that this build lacks must not leave the value partly unknown.
            if matches!(field.data, Data::Unset) {
                Value::unit()
            } else {
                self.coerce_generic(field, declared, &args)
            }
        });
        let fields = fields.collect();
        let value = Value::from(Data::Compound(Shape::Variant(def, variant, args.clone()), fields));
        // `Drop` runs at a point that is not followed, and could write through what the value
        // holds.
        if value.is_live && self.has_member(&Ty::Def(def, args.clone()), "drop") {
            self.escape(&value);
            return Value::unknown(Ty::Def(def, args));
        }
        value
    }

    /// The generics of a type as they are written and as the hint has them.
    pub(super) fn variant_args(
        &mut self,
        def: DefId,
        written: EcoVec<Ty>,
        hint: &Hint,
    ) -> EcoVec<Ty> {
        let is_hinted =
            hint.ty.def() == Some(def) || self.is_wrapper(def) && hint.ty.is(Ty::WRAPPED);
        let arg = |index: usize| {
            let written = written.get(index).cloned().unwrap_or_default();
            if is_hinted { written.refine(&hint.ty.arg(index)) } else { written }
        };
        (0..self.program[def].item.generics.len()).map(arg).collect()
    }

    pub(super) fn struct_literal(
        &mut self,
        path: &Path,
        written: &[FieldValue],
        base: Option<&Expr>,
        hint: &Hint,
    ) -> Flow {
        let Named::Variant(def, variant, args) = self.named(path, Namespace::Type, hint) else {
            let parts = written.iter().map(|field| &field.value).chain(base);
            self.eval_each(parts, |_| Hint::default())?
                .iter()
                .flatten()
                .for_each(|part| self.escape(part));
            return Ok(Value::unknown(Ty::named(&path.last().ident.name, [])));
        };
        let ty = Ty::Def(def, self.variant_args(def, args, hint));
        let declared = &self.program[def].variants()[variant].fields;
        let mut fields = vec![None; declared.len()];
        for field in written {
            let is_present = self.is_present(&field.attrs, self.cx.site);
            let Some(index) = self
                .field_index(def, variant, &field.ident.name)
                .filter(|_| is_present != Some(false))
            else {
                continue;
            };
            let hint = Hint::of(self.field_type(&ty, def, variant, index));
            fields[index] = Some(match is_present {
                Some(_) => self.eval(&field.value, &hint)?,
                None => self.perhaps(
                    Why::Cfg,
                    field.ident.span,
                    Value::unknown(hint.ty.clone()),
                    |this| this.eval(&field.value, &hint),
                )?,
            });
        }
        let base = base.map(|base| self.eval(base, &Hint::of(ty.clone()))).transpose()?;
        let base = base.map(|base| self.coerce(base, &ty));
        let set: Vec<_> = (0..fields.len()).filter(|&index| fields[index].is_some()).collect();
        let fields = fields.into_iter().enumerate().map(|(index, field)| match (field, &base) {
            (Some(field), _) => field,
            _ if self.is_present(&declared[index].attrs, self.program[def].site) == Some(false) => {
                Data::Unset.into()
            }
            (None, Some(base)) => self.part_of(base, index),
            (None, None) => Value::unknown(Ty::Unknown),
        });
        let fields = fields.collect();
        let value = self.construct(def, variant, ty.args().into(), fields, hint);
        Ok(match base.filter(|_| self.cx.author.is_test()) {
            Some(base) => set
                .into_iter()
                .fold(base, |before, field| value.clone().made(Made::Assigned { field, before })),
            None => value,
        })
    }
}

fn element_hint(hint: &Hint) -> Ty {
    if hint.ty.is(Head::LIST) || hint.ty.is(Ty::ITERATOR) { hint.ty.arg(0) } else { Ty::Unknown }
}
