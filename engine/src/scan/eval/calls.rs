//! Call expressions: finds what is called, and hands it its arguments.

use ecow::EcoVec;

use super::dispatch::Instance;
use super::ty::Ty;
use super::value::{Code, Data, Shape, Value};
use super::{Flow, Hint, Machine, Why};
use crate::source::ast::{Expr, ExprKind};
use crate::source::program::{DefId, Res};
use crate::source::token::Name;

/// A function as a value.
#[derive(Clone, Debug)]
pub enum Callee {
    Def(Instance),
    Variant(DefId, usize, EcoVec<Ty>),
    /// `Type::name` or `Trait::name`, which the arguments may still have to settle.
    Member {
        ty: Ty,
        of_trait: Option<Res>,
        name: Name,
        type_args: EcoVec<Ty>,
    },
    Foreign(EcoVec<Name>, EcoVec<Ty>),
    Unresolved(Name),
}

impl Callee {
    pub fn same(&self, other: &Callee) -> Option<bool> {
        match (self, other) {
            (Self::Def(a), Self::Def(b)) if a.def != b.def || a.args.is_empty() => {
                Some(a.def == b.def)
            }
            (Self::Member { ty, name, .. }, Self::Member { ty: other, name: its, .. })
                if ty.is_settled() && ty == other =>
            {
                Some(name == its)
            }
            _ => None,
        }
    }
}

impl Machine<'_> {
    pub(super) fn call_expr(
        &mut self,
        expr: &Expr,
        callee: &Expr,
        args: &[Expr],
        hint: &Hint,
    ) -> Flow {
        let function = self.operand_value(callee, Hint::NONE)?;
        let is_idle = match (&callee.kind, &function.data) {
            (ExprKind::Path(path), Data::Code(code))
                if matches!(**code, Code::Function(_)) && self.variable_at(path).is_none() =>
            {
                self.ignores_operands(&path.last().ident.name, args, hint)
            }
            _ => false,
        };
        let params =
            if is_idle { Vec::new() } else { self.parameter_types(&function, args.len(), hint) };
        let Some(args) =
            self.eval_each(args.iter(), |index| argument_hint(params.get(index), is_idle))?
        else {
            return Ok(Value::unknown(Ty::Unknown));
        };
        // Where a macro has joined the two, the arguments are what tells one call from another.
        let span =
            if matches!(callee.kind, ExprKind::Path(_)) { expr.span } else { expr.tokens.span() };
        self.at_step(expr, span, |this| {
            this.call_value(&function, args.into_iter().collect(), hint)
        })
    }

    /// What is known of a function's parameters before its arguments are.
    fn parameter_types(&mut self, function: &Value, arity: usize, hint: &Hint) -> Vec<Ty> {
        let Data::Code(code) = &function.data else { return Vec::new() };
        match &**code {
            Code::Function(Callee::Def(instance)) => self.hinted_parameters(instance, hint),
            Code::Function(Callee::Variant(def, index, written)) => {
                let args = self.variant_args(*def, written.clone(), hint);
                self.field_types(*def, *index).iter().map(|ty| ty.substitute(&args)).collect()
            }
            Code::Function(Callee::Member { ty, of_trait, name, type_args }) if name != "from" => {
                match &self.callable(ty, of_trait.as_ref(), name, type_args, arity)[..] {
                    [only] => self.hinted_parameters(only, hint),
                    // `Box::new` and its kind.
                    [] if ty.peeled() != ty && name == "new" => vec![hint.ty.peeled().clone()],
                    _ => Vec::new(),
                }
            }
            Code::Closure(closure, cx) => self.in_context(cx.clone(), |this| {
                closure.params.iter().map(|pat| this.pattern_type(pat)).collect()
            }),
            _ => Vec::new(),
        }
    }

    pub(super) fn hinted_parameters(&mut self, instance: &Instance, hint: &Hint) -> Vec<Ty> {
        let mut args = instance.args.clone();
        self.unify(&instance.signature.output, &hint.ty, &mut args);
        instance.signature.params.iter().map(|ty| ty.substitute(&args)).collect()
    }

    pub fn call_value(&mut self, function: &Value, args: Vec<Value>, hint: &Hint) -> Flow {
        match self.resolve(function.clone()).data {
            Data::Code(code) => match &*code {
                Code::Closure(closure, _) if closure.is_async => {
                    Ok(Code::Future(function.clone(), args).into())
                }
                Code::Closure(closure, cx) => self.run_closure(closure, cx, args, hint),
                Code::Function(callee) => self.call(callee, args, hint),
                Code::Future(..) => Ok(self.opaque(&args, Ty::Unknown)),
            },
            Data::Compound(Shape::Symbol(path), _)
                if path.iter().any(|name| name == "Cow") && args.len() == 1 =>
            {
                Ok(args[0].clone())
            }
            Data::Compound(symbol @ Shape::Symbol(_), _) if !args.iter().any(|arg| arg.is_live) => {
                Ok(Data::Compound(symbol, args.into()).into())
            }
            _ => Ok(self.opaque(&args, hint.ty.clone())),
        }
    }

    fn call(&mut self, callee: &Callee, args: Vec<Value>, hint: &Hint) -> Flow {
        match callee {
            Callee::Def(instance) => self.call_instance(instance.clone(), args, hint),
            Callee::Variant(def, index, written) => {
                Ok(self.construct(*def, *index, written.clone(), args.into(), hint))
            }
            Callee::Member { ty, of_trait, name, type_args } => {
                self.call_member(ty, of_trait.as_ref(), name, type_args, args, hint)
            }
            Callee::Foreign(path, type_args) => self.call_foreign(path, type_args, args, hint),
            Callee::Unresolved(name) => {
                if self.cx.author.is_test()
                    && self.is_hot(name)
                    && !self.watch.by_name.contains_key(name)
                {
                    let cause = "it depends on a `cfg`, on a macro, or on imports past the limit";
                    self.fall_short(format!("cannot tell what `{name}` means here: {cause}"));
                }
                self.observe_by_name(name, &Ty::Unknown, &args, Why::Overload);
                Ok(self.opaque(&args, hint.ty.clone()))
            }
        }
    }

    /// `Type::name(args)` or `Trait::name(args)`.
    pub(super) fn call_member(
        &mut self,
        ty: &Ty,
        of_trait: Option<&Res>,
        name: &str,
        type_args: &[Ty],
        args: Vec<Value>,
        hint: &Hint,
    ) -> Flow {
        let declared = match of_trait {
            Some(Res::Def(of_trait)) => self.named_members(*of_trait, name).first().copied(),
            _ => None,
        };
        let mut ty = ty.clone();
        if ty.is_unknown() && of_trait.is_some() {
            ty = match declared {
                Some(declared) => {
                    let instance = self.instance(declared, &Ty::Unknown, type_args);
                    self.inferred(instance, &args, hint).self_ty()
                }
                None if matches!(name, "default" | "from") => hint.ty.clone(),
                None if matches!(name, "from_str" | "try_from") => hint.ty.arg(0),
                None => args.first().map_or_default(|arg| self.type_of(arg)),
            };
        }
        let candidates = self.callable(&ty, of_trait, name, type_args, args.len());
        let is_conversion = name == "from"
            && args.len() == 1
            && candidates.iter().all(|found| found.of_trait.is_some());
        match (declared, candidates.is_empty()) {
            _ if is_conversion => self.convert(args[0].clone(), &ty.refine(&hint.ty)),
            (_, false) => {
                let types: Vec<_> = args.iter().map(|arg| self.type_of(arg)).collect();
                let candidates = self.choose(candidates, &types, hint);
                self.call_one_of(candidates, hint, |_, _| args.clone())
            }
            (Some(declared), true) if !self.is_model(declared) => {
                let instance = self.instance(declared, &ty, type_args);
                self.call_instance(Instance { is_virtual: true, ..instance }, args, hint)
            }
            _ => self.builtin_function(&ty, name, type_args, args, hint),
        }
    }

    pub(super) fn call_one_of(
        &mut self,
        mut candidates: Vec<Instance>,
        hint: &Hint,
        args: impl Fn(&mut Self, &Instance) -> Vec<Value>,
    ) -> Flow {
        if let [_] = candidates[..] {
            let only = candidates.remove(0);
            let args = args(self, &only);
            return self.call_instance(only, args, hint);
        }
        let (at, first) =
            (self.run.via.last().map_or_default(|step| step.span), self.run.recording.calls.len());
        let was_sure = self.run.doubt.is_none();
        let flow = self.one_of(Why::Overload, at, candidates.len(), |this, index| {
            let args = args(this, &candidates[index]);
            this.call_instance(candidates[index].clone(), args, hint)
        });
        if was_sure {
            self.run.recording.confirm_if_alike(first, candidates.len());
        }
        flow
    }
}

pub(super) fn argument_hint(ty: Option<&Ty>, is_unused: bool) -> Hint {
    Hint { is_unused, ..Hint::of(ty.cloned().unwrap_or_default()) }
}
