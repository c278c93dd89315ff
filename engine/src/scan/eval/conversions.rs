//! What `std` does for types that have no method of their own by that name: conversions and copies.

use super::methods::MethodCall;
use super::operands::Operand;
use super::ty::Ty;
use super::value::{Data, Value};
use super::{Flow, Hint, Machine, Why, primitives};
use crate::source::program::Head;

impl Machine<'_> {
    pub(super) fn builtin_method(&mut self, call: &MethodCall, ty: &Ty) -> Option<Flow> {
        if let Some(flow) = self.wrapper_method(call, ty).or_else(|| self.list_method(call, ty)) {
            return Some(flow);
        }
        let value = self.load(&call.receiver);
        let is_std = ty.is(Head::TEXT) || ty.is(Head::LIST);
        match (call.name, &call.args[..]) {
            ("clone" | "to_owned", []) => Some(self.copy(value, 0)),
            ("to_vec" | "into_owned", []) if is_std => Some(self.copy(value, 0)),
            ("into", []) => Some(self.convert(value, &call.hint.ty)),
            ("as_str" | "as_slice" | "into_boxed_slice" | "into_boxed_str" | "into_vec", [])
                if is_std =>
            {
                Some(Ok(value))
            }
            // On a workspace type without such a method, these belong to a pointer around it.
            ("as_ref" | "borrow" | "deref", [])
                if is_std || ty.def().is_some() && !self.has_member(ty, "deref") =>
            {
                Some(Ok(value))
            }
            ("as_mut" | "as_mut_slice" | "by_ref", [])
                if ty.is(Head::LIST)
                    || ty.def().is_some_and(|def| !self.is_wrapper(def))
                        && !self.has_member(ty, "deref") =>
            {
                Some(Ok(self.borrow_mut(call.receiver.clone())))
            }
            ("try_into", []) if ty.number().is_some() => {
                Some(Ok(self.try_convert(&value, &call.hint.ty.arg(0))?))
            }
            ("parse", []) if ty.is(Head::TEXT) => {
                let target = call
                    .type_args
                    .first()
                    .cloned()
                    .unwrap_or_default()
                    .refine(&call.hint.ty.arg(0));
                Some(self.call_member(
                    &target,
                    None,
                    "from_str",
                    &[],
                    vec![value],
                    &Hint::wrapping(&target, call.hint.succeeds),
                ))
            }
            _ => self.primitive_method(&value, call.name, &call.args).map(Ok),
        }
    }

    /// `Type::name(args)`, where the type has no such function in the workspace.
    pub(super) fn builtin_function(
        &mut self,
        ty: &Ty,
        name: &str,
        type_args: &[Ty],
        args: Vec<Value>,
        hint: &Hint,
    ) -> Flow {
        if let Some(flow) = self.derived_function(ty, name).filter(|_| args.is_empty()) {
            return flow;
        }
        let owner = ty.name().unwrap_or_default();
        let known = match (owner, name, &args[..]) {
            (_, "default", []) => Some(self.default_of(&ty.refine(&hint.ty))?),
            ("Box" | "Rc" | "Arc" | "Pin", "new" | "pin" | "leak" | "clone", [value]) => {
                Some(self.behind_pointer(value.clone()))
            }
            ("Lazy" | "LazyLock", "new", [init])
                if self.run.doubt.is_some_and(|doubt| doubt.why == Why::Constant) =>
            {
                Some(self.call_value(
                    &init.clone(),
                    Vec::new(),
                    &Hint::of(hint.ty.peeled().clone()),
                )?)
            }
            ("Vec" | "String", "new" | "with_capacity", _) => {
                Some(self.default_of(&ty.refine(&hint.ty))?)
            }
            (_, "try_from", [value]) => self.try_convert(value, ty),
            (_, "from_str", [text]) => text
                .as_text()
                .and_then(|text| primitives::parse(text, ty))
                .map(|value| self.ok(value)),
            _ => None,
        };
        if let Some(value) = known {
            return Ok(value);
        }
        let first = args.first().map_or_default(|arg| self.type_of(arg));
        if first.head().is_some() && first.head() == ty.head() {
            let receiver = self.follow_refs(Operand::Value(args[0].clone()));
            let call = MethodCall { receiver, name, type_args, args: args[1..].to_vec(), hint };
            if let Some(flow) = self.builtin_method(&call, &first) {
                return flow;
            }
        }
        if ty.head().is_none() {
            self.observe_by_name(name, ty, &args, Why::Receiver);
        }
        let constructs = matches!(name, "new" | "from_iter" | "with_capacity")
            && (ty.is(Head::LIST) || ty.is(Head::TEXT));
        let output = match name {
            "from_str" | "try_from" => Ty::named(Ty::WRAPPED, [ty.clone()]),
            _ if constructs => ty.refine(&hint.ty),
            // What `num_traits` and derives call the makers of `Self`.
            _ if ty.def().is_some() && name.starts_with("from_") && hint.ty.is(Ty::WRAPPED) => {
                Ty::named(Ty::WRAPPED, [ty.clone()])
            }
            _ if ty.def().is_none()
                && ty.head().is_some()
                && !args.iter().any(|arg| self.type_of(arg).def().is_some()) =>
            {
                hint.ty.refine(&Ty::Foreign)
            }
            _ => hint.ty.clone(),
        };
        let owner = ty.def().map_or(owner, |def| self.program[def].name());
        Ok(self.foreign_result([owner.into(), name.into()].into(), args, output))
    }

    /// `Clone`, which a type within the value may have written for itself.
    pub(super) fn copy(&mut self, mut value: Value, depth: usize) -> Flow {
        self.spend(1)?;
        let ty = self.type_of(&value);
        if let Some(def) = ty.def().filter(|&def| {
            !self.is_model(def) && !self.program[def].is_trait() && !value.is_unknown()
        }) {
            if self.has_member(&ty, "clone") {
                return self.call_method(value, "clone", Vec::new(), Hint::NONE);
            } else if !self.derives(def, "Clone") {
                // Then it is a reference or an `Rc` that is cloned, unless a macro wrote the
                // `impl`.
                return Ok(if self.has_foreign_attributes(def) {
                    self.opaque(&[value], ty)
                } else {
                    value
                });
            }
        }
        let is_flat =
            ty.is(Head::LIST) && (ty.arg(0).number().is_some() || ty.arg(0).is(Head::TEXT));
        match &mut value.data {
            Data::Code(_) => return Ok(self.with_own_state(value)),
            Data::Compound(_, parts) if !is_flat && depth < 32 => {
                *parts = parts
                    .iter()
                    .map(|part| self.copy(part.clone(), depth + 1))
                    .collect::<Flow<_>>()?;
            }
            _ => {}
        }
        Ok(value)
    }

    /// `From` and `Into`.
    pub fn convert(&mut self, value: Value, target: &Ty) -> Flow {
        let source = self.type_of(&value);

        if source.head().is_none()
            || target.head().is_none()
            || self.is_trait_type(&source)
            || self.is_trait_type(target)
        {
            return Ok(self.opaque(&[value], target.clone()));
        }
        if source.number().is_some() && target.number().is_some()
            || source.is("bool") && target.number().is_some()
        {
            return Ok(self.convert_number(&value, target.peeled()));
        }
        let is_same =
            source.head() == target.head() && self.unify(target, &source, &mut Default::default());
        if is_same {
            return Ok(self.coerce(value, target));
        }
        let mut candidates = self.members(target, "from", &[]);
        candidates.extend(self.members(&source, "into", &[]));
        candidates.retain(|found| {
            let mut generics = found.args.clone();
            found.of_trait.is_some()
                && found.signature.params.len() == 1
                && self.unify(&found.signature.params[0], &source, &mut generics)
                && self.unify(&found.signature.output, target, &mut generics)
        });
        match &self.choose(candidates, &[source], &Hint::of(target.clone()))[..] {
            [] if target.def() == Some(self.std.option) => Ok(self.option(Some(value))),
            [] => Ok(match &value.data {
                Data::Char(char) if target.is(Head::TEXT) => Value::text(*char),
                _ => self.foreign_result(["from".into()].into(), vec![value], target.clone()),
            }),
            [only] => self.call_instance(only.clone(), vec![value], &Hint::of(target.clone())),
            several => {
                self.one_of(Why::Overload, Default::default(), several.len(), |this, index| {
                    this.call_instance(
                        several[index].clone(),
                        vec![value.clone()],
                        &Hint::of(target.clone()),
                    )
                })
            }
        }
    }

    fn try_convert(&mut self, value: &Value, target: &Ty) -> Option<Value> {
        let converted =
            Value::int(value.as_int(), target.number().filter(|number| !number.is_float())?);
        (!converted.is_unknown()).then(|| self.ok(converted))
    }
}
