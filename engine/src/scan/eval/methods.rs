//! Method calls: finds the method through references and `Deref`, and hands it its receiver.

use super::calls::argument_hint;
use super::dispatch::Instance;
use super::operands::{Access, Operand};
use super::ty::Ty;
use super::value::Value;
use super::{Flow, Hint, MAX_DEPTH, Machine, wrappers};
use crate::source::ast::{Expr, Receiver, Segment};

/// A method call, once its arguments are evaluated.
pub(super) struct MethodCall<'a> {
    pub receiver: Operand,
    pub name: &'a str,
    pub type_args: &'a [Ty],
    pub args: Vec<Value>,
    pub hint: &'a Hint,
}

impl Machine<'_> {
    pub(super) fn method_expr(
        &mut self,
        expr: &Expr,
        receiver: &Expr,
        method: &Segment,
        args: &[Expr],
        hint: &Hint,
    ) -> Flow {
        let name = method.ident.name.as_str();
        let is_idle = self.ignores_operands(name, args, hint);
        let operand = self.operand(
            receiver,
            &Hint { is_unused: is_idle, ..wrappers::receiver_hint(name, args.len(), hint) },
        )?;
        let operand = self.follow_refs(operand);
        let value = self.load(&operand);
        let is_idle = is_idle && !value.is_live && operand.changeable().is_none();
        let (ty, type_args) = (self.type_of(&value), self.type_args(method));
        let declared = |this: &mut Self| this.static_type(receiver, &value);
        let candidates = self.methods(&ty, declared, name, &type_args, args.len());
        let params = match &candidates[..] {
            [only] => self.hinted_parameters(only, hint),
            _ if name == "push" => vec![Ty::Unknown, ty.arg(0)],
            _ => Vec::new(),
        };
        // A receiver that is taken by value is copied before the arguments can change it.
        let is_copied =
            candidates.iter().any(|found| self.receiver_of(found) == Some(Receiver::Value));
        let receiver = match operand {
            Operand::Place(_, Access::Mutable) if is_copied && candidates.len() == 1 => {
                Operand::Value(value)
            }
            _ => {
                drop(value);
                operand
            }
        };
        let Some(args) =
            self.eval_each(args.iter(), |index| argument_hint(params.get(index + 1), is_idle))?
        else {
            receiver.changeable().into_iter().for_each(|place| self.forget(place));
            return Ok(Value::unknown(Ty::Unknown));
        };
        let call = MethodCall {
            receiver,
            name,
            type_args: &type_args,
            args: args.into_iter().collect(),
            hint,
        };
        let span =
            expr.tokens.last().map_or(method.ident.span, |last| method.ident.span.to(last.span));
        self.at_step(expr, span, |this| this.dispatch(call, &ty, candidates))
    }

    /// Calls a method that the code implies, as `for` implies `next`.
    pub fn call_method(
        &mut self,
        receiver: Value,
        name: &str,
        args: Vec<Value>,
        hint: &Hint,
    ) -> Flow {
        let receiver = self.follow_refs(Operand::Value(receiver));
        self.call_on(MethodCall { receiver, name, type_args: &[], args, hint })
    }

    fn call_on(&mut self, call: MethodCall) -> Flow {
        let value = self.load(&call.receiver);
        let ty = self.type_of(&value);
        drop(value);
        let candidates =
            self.methods(&ty, |_| Ty::Unknown, call.name, call.type_args, call.args.len());
        self.dispatch(call, &ty, candidates)
    }

    fn dispatch(&mut self, call: MethodCall, ty: &Ty, candidates: Vec<Instance>) -> Flow {
        if !candidates.is_empty() {
            let types: Vec<_> = [ty.clone()]
                .into_iter()
                .chain(call.args.iter().map(|arg| self.type_of(arg)))
                .collect();
            let candidates = self.choose(candidates, &types, call.hint);
            let is_clone = call.name == "clone" && candidates[0].of_trait.is_some();
            let result = self.call_one_of(candidates, call.hint, |this, instance| {
                [this.pass_receiver(&call.receiver, instance)]
                    .into_iter()
                    .chain(call.args.iter().cloned())
                    .collect()
            })?;
            // Cloning a pointer to a value does not call its `clone`, and values do not record
            // pointers.
            let original = is_clone.then(|| self.load(&call.receiver));
            return Ok(match original {
                Some(original) if original.same(&result) != Some(true) => {
                    self.merge(original, result)
                }
                _ => result,
            });
        }
        if let Some(flow) = self.builtin_method(&call, ty) {
            return flow;
        }
        if self.run.depth < MAX_DEPTH / 2
            && let Some(receiver) = self.deref_receiver(&call, ty)
        {
            self.run.depth += 64;
            let flow = self.call_on(MethodCall { receiver, ..call });
            self.run.depth -= 64;
            return flow;
        }
        self.foreign_method(call, ty)
    }

    /// The receiver behind a workspace type's own `Deref`.
    fn deref_receiver(&mut self, call: &MethodCall, ty: &Ty) -> Option<Operand> {
        ty.def()?;
        let value = self.load(&call.receiver);
        let target = self.deref_target(&value)?;
        if call.receiver.changeable().is_none() || !self.has_member(ty, "deref_mut") {
            return Some(Operand::Value(target));
        }
        let borrowed = self.borrow_mut(call.receiver.clone());
        let target = self.call_method(borrowed, "deref_mut", Vec::new(), Hint::NONE).ok()?;
        Some(self.follow_refs(Operand::Value(target)))
    }

    fn pass_receiver(&mut self, receiver: &Operand, instance: &Instance) -> Value {
        let self_ty = instance.signature.self_ty.as_ref();
        let takes_reference = match self.receiver_of(instance) {
            Some(Receiver::Mutable) => true,
            // `Self` is then the `&mut` itself.
            Some(Receiver::Value) if matches!(receiver, Operand::Place(_, Access::Borrowed)) => {
                match self_ty {
                    Some(Ty::Named(name, _)) => {
                        name == Ty::MUTABLE_REF || self.is_model(instance.def)
                    }
                    Some(Ty::Param(_)) => {
                        self.is_model(instance.def)
                            || self.program[instance.def]
                                .owner
                                .is_some_and(|owner| !self.program[owner].is_trait())
                    }
                    _ => false,
                }
            }
            _ => false,
        };
        if takes_reference { self.borrow_mut(receiver.clone()) } else { self.load(receiver) }
    }
}
