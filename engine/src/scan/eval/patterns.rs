//! Matches patterns in three-valued logic, and binds their names whatever the answer.

use super::names::Named;
use super::operands::{Access, Operand};
use super::ty::Ty;
use super::value::{Data, Made, Shape, Value};
use super::{Author, Flow, Hint, Machine};
use crate::source::ast::{BinaryOp, Binding, Expr, ExprKind, ItemKind, Pat, Path};
use crate::source::program::{DefId, Head, Namespace, Res, all};

/// What a pattern is matched against.
#[derive(Clone)]
pub struct Scrutinee {
    pub(super) operand: Operand,
    /// Whether plain names bind by `&mut`, as they do below a `&mut` that the pattern sees through.
    by_ref: bool,
}

impl From<Value> for Scrutinee {
    fn from(value: Value) -> Self {
        Self { operand: Operand::Value(value), by_ref: false }
    }
}

/// Whether a bare name may be a constant; in `let` and parameters it hardly ever is.
#[derive(Clone, Copy, PartialEq)]
enum Refutable {
    Yes,
    No,
}

impl Machine<'_> {
    pub(super) fn scrutinee(&mut self, expr: &Expr, hint: &Hint) -> Flow<Scrutinee> {
        Ok(Scrutinee { operand: self.operand(expr, hint)?, by_ref: false })
    }

    pub fn bind(&mut self, pat: &Pat, value: Value) {
        self.bind_scrutinee(pat, &value.into());
    }

    pub(super) fn bind_scrutinee(&mut self, pat: &Pat, matched: &Scrutinee) {
        self.matches(pat, matched, Refutable::No);
    }

    /// The result tells of the call that made the value, if the pattern asks whether that failed.
    pub fn test_pattern(&mut self, pat: &Pat, matched: &Scrutinee) -> Value {
        let test = self.matches(pat, matched, Refutable::Yes).into();
        let value = self.load(&matched.operand);
        match asks_for_success(pat) {
            Some(success) => self.with_outcome_of(test, &value, !success),
            None => test,
        }
    }

    pub(super) fn pattern_type(&mut self, pat: &Pat) -> Ty {
        match pat {
            Pat::Typed(_, ty) => self.lower(ty),
            _ => Ty::Unknown,
        }
    }

    fn matches(&mut self, pat: &Pat, matched: &Scrutinee, refutable: Refutable) -> Option<bool> {
        self.run.steps += 1;
        let parts = |this: &mut Self, pats: &[Pat], whole: &Scrutinee, count, variant| {
            this.match_parts(pats, whole, count, variant, refutable)
        };
        match pat {
            Pat::Wild | Pat::Rest => Some(true),
            Pat::Bind(binding) => self.match_name(binding, matched, refutable),
            Pat::Typed(inner, ty) => {
                let (ty, value) = (self.lower(ty), self.load(&matched.operand));
                if matches!(**inner, Pat::Bind(Binding { by_ref: true, .. })) {
                    return self.matches(inner, matched, refutable);
                }
                let value =
                    if matches!(value.data, Data::Unset) { value } else { self.coerce(value, &ty) };
                self.matches(inner, &value.into(), refutable)
            }
            Pat::Ref(inner) => {
                let operand = match self.load(&matched.operand).data {
                    Data::Ref(place) => Operand::Place(place, Access::Borrowed),
                    _ => matched.operand.clone(),
                };
                self.matches(inner, &Scrutinee { operand, by_ref: false }, refutable)
            }
            Pat::Value(expr) => {
                let value = self.seen_through(matched).1;
                let hint = Hint::of(self.type_of(&value));
                let expected = self.eval(expr, &hint).ok()?;
                value.same(&expected)
            }
            Pat::Range { start, end, inclusive } => {
                let value = self.seen_through(matched).1;
                let upper = if *inclusive { BinaryOp::Le } else { BinaryOp::Lt };
                all([(start, BinaryOp::Ge), (end, upper)].map(|(bound, op)| {
                    let Some(bound) = bound else { return value.is_known().then_some(true) };
                    let bound = self.eval(bound, Hint::NONE).ok()?;
                    self.operate(op, value.clone(), bound).ok()?.truth()
                }))
            }
            Pat::Tuple(pats) => {
                let (whole, value) = self.seen_through(matched);
                let ty = self.type_of(&value);
                let count = ty.is(Head::TUPLE).then(|| ty.peeled().args().len());
                parts(self, pats, &whole, count, None)
            }
            Pat::Slice(pats) => {
                let (whole, value) = self.seen_through(matched);
                let count = value.as_list().map(|items| items.len());
                let fixed = pats.iter().filter(|pat| !is_rest(pat)).count();
                let fits = count.map(|count| count == fixed || count > fixed && fixed < pats.len());
                all([parts(self, pats, &whole, count.filter(|_| fits == Some(true)), None), fits])
            }
            Pat::TupleStruct(path, pats) => self.match_tuple_struct(path, pats, matched, refutable),
            Pat::Struct(path, fields) => {
                let (whole, value) = self.seen_through(matched);
                let (variant, is_it) = self.match_variant(path, Namespace::Type, &value);
                let fields = fields.iter().map(|(name, pat)| {
                    let index = variant.and_then(|(def, index)| self.field_index(def, index, name));
                    let part = self.scrutinee_part(&whole, index, variant);
                    self.matches(pat, &part, refutable)
                });
                all(fields.collect::<Vec<_>>().into_iter().chain([is_it]))
            }
            Pat::Or(cases) => self.match_any(cases, matched),
            Pat::Other(names) => {
                let value = self.load(&matched.operand);
                self.escape(&value);
                for ident in names {
                    self.declare(ident, Value::unknown(Ty::Unknown), false);
                }
                None
            }
        }
    }

    /// The scrutinee below its `&mut`s, and its value.
    fn seen_through(&mut self, matched: &Scrutinee) -> (Scrutinee, Value) {
        let value = self.load(&matched.operand);
        if !matches!(value.data, Data::Ref(_)) {
            return (matched.clone(), value);
        }
        let operand = self.follow_refs(matched.operand.clone());
        let value = self.load(&operand);
        (Scrutinee { operand, by_ref: true }, value)
    }

    fn match_name(
        &mut self,
        binding: &Binding,
        matched: &Scrutinee,
        refutable: Refutable,
    ) -> Option<bool> {
        let Binding { ident, mutable, by_ref, inner } = binding;
        let is_capital = ident.name.starts_with(char::is_uppercase);
        if inner.is_none() && !by_ref && !mutable && (is_capital || refutable == Refutable::Yes) {
            let path = Path::of(ident.clone());
            let is_constant = match self.lookup(&path, Namespace::Value, Hint::NONE) {
                Some((Res::Def(def), _)) => {
                    !matches!(self.program[def].item.kind, ItemKind::Function(_))
                }
                Some((Res::Variant(..) | Res::Ambiguous, _)) => true,
                // A foreign glob may bring in a constant, but none of a type of the workspace.
                _ if is_capital && refutable == Refutable::Yes => {
                    let value = self.seen_through(matched).1;
                    self.type_of(&value).def().is_none_or(|def| self.is_model(def))
                }
                _ => false,
            };
            if is_constant {
                let value = self.seen_through(matched).1;
                let hint = Hint::of(self.type_of(&value));
                let expected =
                    self.with_locals(Default::default(), |this| this.path_value(&path, &hint));
                return value.same(&expected);
            }
        }
        let value = match (by_ref, mutable) {
            (true, true) => self.borrow_mut(matched.operand.clone()),
            (false, false) if matched.by_ref => self.borrow_mut(matched.operand.clone()),
            _ => {
                let value = self.load(&matched.operand);
                if matched.operand.place().is_some() { self.with_own_state(value) } else { value }
            }
        };
        self.declare(ident, value, *mutable && !by_ref);
        inner.as_ref().map_or(Some(true), |inner| self.matches(inner, matched, refutable))
    }

    fn match_tuple_struct(
        &mut self,
        path: &Path,
        pats: &[Pat],
        matched: &Scrutinee,
        refutable: Refutable,
    ) -> Option<bool> {
        let (whole, value) = self.seen_through(matched);
        let (variant, is_it) = self.match_variant(path, Namespace::Value, &value);
        if variant.is_none() && self.cx.author == Author::Config && is_it != Some(true) {
            return self.match_call(path, pats, &value);
        }
        let count = match variant {
            Some((def, index)) => Some(self.program[def].variants()[index].fields.len()),
            None => is_it.filter(|&is_it| is_it).map(|_| value.parts().len()),
        };
        all([self.match_parts(pats, &whole, count, variant, refutable), is_it])
    }

    /// The variant that `path` names, and whether `value` is of it.
    fn match_variant(
        &mut self,
        path: &Path,
        namespace: Namespace,
        value: &Value,
    ) -> (Option<(DefId, usize)>, Option<bool>) {
        let hint = Hint::of(self.type_of(value));
        match (self.named(path, namespace, &hint), &value.data) {
            (Named::Variant(def, index, _), _) => {
                let is_it = match value.as_variant() {
                    Some((actual, found)) => (actual == def).then_some(found == index),
                    None => (self.program[def].variants().len() == 1).then_some(true),
                };
                (Some((def, index)), is_it)
            }
            (Named::Foreign(expected), Data::Compound(Shape::Symbol(actual), _)) => {
                let symbol =
                    |path| Value::from(Data::Compound(Shape::Symbol(path), Default::default()));
                (None, symbol(expected).same(&symbol(actual.clone())))
            }
            _ => (None, None),
        }
    }

    /// A class's pattern that is shaped like a call matches the call that made the value.
    fn match_call(&mut self, path: &Path, pats: &[Pat], value: &Value) -> Option<bool> {
        let written: Vec<_> =
            path.segments.iter().map(|segment| segment.ident.name.clone()).collect();
        let args = value.steps().find_map(|step| match step {
            Made::Call(maker, args) if self.is_named(maker, &written) => Some(args.clone()),
            _ => None,
        });
        match args {
            Some(args) => self.match_parts(
                pats,
                &Value::tuple(args.clone()).into(),
                Some(args.len()),
                None,
                Refutable::Yes,
            ),
            None => (value.is_known() || value.steps().any(|step| matches!(step, Made::Call(..))))
                .then_some(false),
        }
    }

    /// `count` is how many parts there are, if that is known.
    fn match_parts(
        &mut self,
        pats: &[Pat],
        whole: &Scrutinee,
        count: Option<usize>,
        variant: Option<(DefId, usize)>,
        refutable: Refutable,
    ) -> Option<bool> {
        let rest = pats.iter().position(is_rest);
        let results = pats.iter().enumerate().map(|(at, pat)| {
            let index = match rest {
                Some(rest) if at == rest => None,
                Some(rest) if at > rest => {
                    count.and_then(|count| (count + at).checked_sub(pats.len()))
                }
                _ => count.and(Some(at)),
            };
            if matches!(pat, Pat::Rest | Pat::Wild) {
                return Some(true);
            }
            let part = match (index, count) {
                (None, Some(count)) if rest == Some(at) => {
                    self.rest_of(whole, at..(count + at + 1).saturating_sub(pats.len()))
                }
                _ => self.scrutinee_part(whole, index, variant),
            };
            self.matches(pat, &part, refutable)
        });
        all(results.collect::<Vec<_>>())
    }

    /// What `name @ ..` takes of a list.
    fn rest_of(&mut self, whole: &Scrutinee, range: std::ops::Range<usize>) -> Scrutinee {
        let value = self.load(&whole.operand);
        let rest = value
            .parts()
            .get(range)
            .map_or(Value::unknown(Ty::Unknown), |items| self.list(items.into(), &Ty::Unknown));
        Scrutinee { operand: whole.operand.somewhere(rest), by_ref: whole.by_ref }
    }

    fn scrutinee_part(
        &mut self,
        whole: &Scrutinee,
        index: Option<usize>,
        variant: Option<(DefId, usize)>,
    ) -> Scrutinee {
        let value = self.load(&whole.operand);
        let is_other_variant =
            variant.is_some() && value.as_variant().is_some() && value.as_variant() != variant;
        let mut part = match (index, variant) {
            _ if is_other_variant => return Value::unknown(Ty::Unknown).into(),
            (Some(index), Some((def, variant))) if value.as_variant().is_none() => {
                let ty = self.type_of(&value);
                let is_typed = ty.def() == Some(def) || ty.is(Ty::WRAPPED);
                let field =
                    self.field_type(if is_typed { &ty } else { &Ty::Unknown }, def, variant, index);
                Value::unknown(if ty == Ty::Foreign { field.refine(&ty) } else { field })
            }
            (Some(index), _) => self.part_of(&value, index),
            (None, _) => {
                self.escape(&value);
                Value::unknown(Ty::Unknown)
            }
        };
        let is_payload = value.origin.is_some()
            && variant.is_some_and(|(def, index)| self.success_variant(def) == Some(index));
        if is_payload {
            part = inherit_call(part, &value);
        }
        let operand = match (&whole.operand, index) {
            (Operand::Place(place, access), Some(index))
                if !value.is_unknown() && (whole.by_ref || !is_payload) =>
            {
                Operand::Place(place.part(index), *access)
            }
            (operand, _) => operand.somewhere(part),
        };
        Scrutinee { operand, by_ref: whole.by_ref }
    }

    fn match_any(&mut self, cases: &[Pat], matched: &Scrutinee) -> Option<bool> {
        let outer = self.cx.locals.clone();
        let mut is_undecided = false;
        for case in cases {
            self.cx.locals = outer.clone();
            match self.matches(case, matched, Refutable::Yes) {
                Some(true) if !is_undecided => return Some(true),
                Some(false) => {}
                _ => is_undecided = true,
            }
        }
        if !is_undecided {
            return Some(false);
        }
        // Any of the cases may have bound the names.
        self.cx.locals = outer;
        let operand = matched.operand.somewhere(Value::unknown(Ty::Unknown));
        let value = self.load(&matched.operand);
        self.escape(&value);
        self.matches(&cases[0], &Scrutinee { operand, by_ref: false }, Refutable::Yes);
        None
    }
}

/// What was unwrapped was made by the same call.
pub(super) fn inherit_call(payload: Value, wrapper: &Value) -> Value {
    let calls: Vec<_> =
        wrapper.steps().filter(|step| matches!(step, Made::Call(..))).cloned().collect();
    calls.into_iter().rev().fold(payload, Value::made)
}

pub(super) fn binds_in_alternatives(pat: &Pat) -> bool {
    fn any(pat: &Pat, holds: &dyn Fn(&Pat) -> bool) -> bool {
        holds(pat)
            || match pat {
                Pat::Ref(inner) | Pat::Bind(Binding { inner: Some(inner), .. }) => {
                    any(inner, holds)
                }
                Pat::Tuple(pats) | Pat::Slice(pats) | Pat::TupleStruct(_, pats) | Pat::Or(pats) => {
                    pats.iter().any(|pat| any(pat, holds))
                }
                Pat::Struct(_, fields) => fields.iter().any(|(_, pat)| any(pat, holds)),
                _ => false,
            }
    }
    let is_name = |pat: &Pat| match pat {
        Pat::Bind(binding) => !binding.ident.name.starts_with(char::is_uppercase),
        _ => false,
    };
    any(pat, &|pat| matches!(pat, Pat::Or(_)) && any(pat, &is_name))
}

fn is_rest(pat: &Pat) -> bool {
    match pat {
        Pat::Bind(Binding { inner: Some(inner), .. }) => is_rest(inner),
        _ => matches!(pat, Pat::Rest),
    }
}

/// Whether a match means success, for a pattern whose match, or lack of one, tells.
fn asks_for_success(pat: &Pat) -> Option<bool> {
    let takes_all = |pats: &[Pat]| {
        pats.iter().all(|pat| {
            matches!(pat, Pat::Wild | Pat::Rest | Pat::Bind(Binding { inner: None, .. }))
        })
    };
    let (name, takes_all) = match pat {
        Pat::Ref(inner) => return asks_for_success(inner),
        Pat::TupleStruct(path, pats) => (&path.last().ident.name, takes_all(pats)),
        Pat::Bind(binding) => (&binding.ident.name, true),
        Pat::Value(expr) => match &expr.kind {
            ExprKind::Path(path) => (&path.last().ident.name, true),
            _ => return None,
        },
        _ => return None,
    };
    match name.as_str() {
        "Err" | "None" => Some(false),
        "Ok" | "Some" if takes_all => Some(true),
        _ => None,
    }
}
