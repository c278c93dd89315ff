//! Runs functions and constants. Test code that may reach a target is followed to its end; all
//! other code only for as long as a small budget lasts, after which its result is unknown.

use ecow::EcoVec;

use super::calls::Callee;
use super::dispatch::Instance;
use super::relevance::HELPER_STEPS;
use super::store::Place;
use super::ty::{Number, Ty};
use super::value::{Code, Data, Made, Maker, Value};
use super::{Author, Context, Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{ItemKind, Receiver};
use crate::source::program::{CrateKind, DefId};
use crate::source::token::Tokens;

pub const MAX_CALL_DEPTH: usize = 200;

impl Machine<'_> {
    /// `instance` with the generics that its arguments and the expected result tell.
    pub(super) fn inferred(
        &mut self,
        mut instance: Instance,
        args: &[Value],
        hint: &Hint,
    ) -> Instance {
        if !instance.args.iter().all(Ty::is_settled) {
            for (declared, arg) in instance.signature.params.iter().zip(args) {
                let actual = self.type_of(arg);
                self.unify(declared, &actual, &mut instance.args);
            }
            self.unify(&instance.signature.output, &hint.ty, &mut instance.args);
        }
        instance
    }

    pub fn call_instance(&mut self, instance: Instance, args: Vec<Value>, hint: &Hint) -> Flow {
        match self.program[instance.def].function() {
            Some(function) if function.is_async => {
                Ok(Code::Future(Code::Function(Callee::Def(instance)).into(), args).into())
            }
            _ => self.run_function(instance, args, hint),
        }
    }

    /// Runs a function now, even an `async` one.
    pub fn run_function(&mut self, instance: Instance, mut args: Vec<Value>, hint: &Hint) -> Flow {
        self.spend(2)?;
        let definition = &self.program[instance.def];
        for (index, param) in definition.params().iter().enumerate() {
            if index <= args.len() && self.is_present(&param.attrs, definition.site) == Some(false)
            {
                args.insert(index, Value::unknown(Ty::Unknown));
            }
        }
        let instance = self.with_arguments(instance, &mut args, hint);
        if self.is_model(instance.def) {
            return self.enter(&instance, args, hint, self.cx.author);
        }
        let calls = self.observe(&instance, &args);
        if calls.is_empty() {
            instance
                .signature
                .params
                .iter()
                .chain([&instance.signature.output])
                .for_each(|ty| self.meet(ty));
        }
        let before: EcoVec<_> = args.iter().map(|arg| self.resolve(arg.clone())).collect();
        let changed = self.changed_receiver(&instance, &args);
        let was_sure = self.run.doubt.is_none();
        let following = self.run.recording.follow(calls.clone());
        let result = self.result_of(&instance, args, hint, !calls.is_empty(), following.is_some());
        self.run.recording.stop_following(following);
        let mut result = self.coerce_generic(result?, &instance.signature.output, &instance.args);

        if !calls.is_empty() && self.may_fail(&instance.output()) {
            let calls = calls.start..self.run.recording.calls.len();
            result = result.made(Made::Outcome { calls, inverted: false });
        }
        let step = Made::Call(Maker::Def(instance.def), before);
        if let Some(place) = changed.filter(|_| was_sure && self.cx.author.is_test()) {
            let after = self.read(&place);
            self.write(&place, Value { origin: None, ..after }.made(step.clone()));
        }
        Ok(result.made(step))
    }

    /// Runs a test's own function, for which no budget but the test's holds.
    pub fn run_test_body(&mut self, instance: Instance, mut args: Vec<Value>, hint: &Hint) -> Flow {
        let instance = self.with_arguments(instance, &mut args, hint);
        instance.signature.params.iter().for_each(|ty| self.meet(ty));
        self.enter(&instance, args, hint, Author::Test)
    }

    /// Infers the generics, and gives each argument its declared type.
    fn with_arguments(&mut self, instance: Instance, args: &mut [Value], hint: &Hint) -> Instance {
        let instance = self.inferred(instance, args, hint);
        for (arg, declared) in args.iter_mut().zip(&instance.signature.params) {
            *arg = self.coerce_generic(
                std::mem::replace(arg, Data::Unset.into()),
                declared,
                &instance.args,
            );
        }
        instance
    }

    /// The place of a library method's `&mut self`, whose history the call is a part of.
    fn changed_receiver(&mut self, instance: &Instance, args: &[Value]) -> Option<Place> {
        match (self.receiver_of(instance)?, &args.first()?.data) {
            (Receiver::Mutable, Data::Ref(place))
                if self.author_of(instance.def) == Author::Library =>
            {
                Some(place.clone())
            }
            _ => None,
        }
    }

    fn result_of(
        &mut self,
        instance: &Instance,
        args: Vec<Value>,
        hint: &Hint,
        is_target: bool,
        is_wrapper: bool,
    ) -> Flow {
        let (def, output) = (instance.def, instance.output());
        let author = self.author_of(def);
        let is_live = args.iter().any(|arg| arg.is_live);
        let is_hot = author.is_test()
            && (self.is_hot(self.program[def].name()) || args.iter().any(holds_code));
        // Whether a target fails is for the test's assertions to say.
        let is_judged = is_target && self.is_wrapper_type(&output) && !hint.succeeds;
        let steps = match () {
            () if self.is_tired_of_doubt() => 0,
            () if is_hot => usize::MAX,
            () if is_wrapper => HELPER_STEPS,
            () if is_judged && !is_live => 0,
            () if self.run.recording.is_following() && self.cx.author == Author::Library => {
                self.run.deadline.saturating_sub(self.run.steps) / 2
            }
            () => self.budget_for(instance, &args, author, hint),
        };
        // Recursion under a new doubt would not end, and could add no sure call.
        let is_circular = self
            .run
            .stack
            .iter()
            .any(|&(open, weak_below)| open == def && weak_below != self.run.weak_below);
        let is_too_deep = self.run.stack.len() >= MAX_CALL_DEPTH;
        if is_hot && steps == 0 && self.run.recording.calls.is_empty() {
            self.fall_short(
                "this call may not run, and is too far into such code to follow".into(),
            );
        } else if is_hot && is_too_deep {
            self.fall_short(format!("calls nest deeper than the limit of {MAX_CALL_DEPTH}"));
        }
        if !(instance.is_virtual || is_circular || is_too_deep || steps == 0) {
            let given = is_live.then(|| args.clone());
            match self.within_budget(steps, |this| this.enter(instance, args, hint, author)) {
                Some(Ok(_)) if is_judged => return Ok(self.opaque(&[], output)),
                Some(Err(Jump::Panic)) if is_target => {
                    return Ok(self.opaque(&given.unwrap_or_default(), output));
                }
                Some(flow) => return flow,
                None if is_hot => return Err(Jump::GiveUp),
                None => {
                    if !self.run.is_off_budget {
                        self.run.hopeless.push(def);
                    }
                    return Ok(self.unfollowed(instance, &given.unwrap_or_default()));
                }
            }
        }
        Ok(self.unfollowed(instance, &args))
    }

    /// The result of a function that is not run, or not to its end.
    fn unfollowed(&mut self, instance: &Instance, args: &[Value]) -> Value {
        let output = instance.output();

        match args {
            [Value { data: Data::Ref(place), .. }, rest @ ..]
                if self.receiver_of(instance) == Some(Receiver::Mutable)
                    && !instance.is_virtual =>
            {
                self.forget_changed_by(place, Some(instance.def));
                self.opaque(rest, output)
            }
            _ => self.opaque(args, output),
        }
    }

    fn enter(
        &mut self,
        instance: &Instance,
        args: Vec<Value>,
        hint: &Hint,
        author: Author,
    ) -> Flow {
        let definition = &self.program[instance.def];
        let Some((function, body)) =
            definition.function().and_then(|function| Some((function, function.body.as_ref()?)))
        else {
            return Ok(self.opaque(&args, instance.output()));
        };
        let block = match function.signature.get().and(body.get()) {
            Ok(block) => block,
            Err(error) => {
                if author.is_test() {
                    self.run.shortfalls.push((
                        error.span,
                        format!("`{}` does not parse: {}", definition.name(), error.message),
                    ));
                }
                return Ok(self.opaque(&args, instance.output()));
            }
        };
        let is_model = self.is_model(instance.def);
        let is_unused = hint.is_unused
            && !is_model
            && (self.run.stack.is_empty() || !self.may_hold_code(&instance.output()));
        let output = Hint { ty: instance.output().refine(&hint.ty), is_unused, ..*hint };
        let cx = Context { output, ..self.context_of(instance, author) };
        if !is_model {
            self.run.stack.push((instance.def, self.run.weak_below));
        }

        let flow = self.in_context(cx, |this| {
            this.meet_names(&body.tokens);
            this.frame(|this, output| {
                for ((param, arg), ty) in
                    function.params.iter().zip(args).zip(&instance.signature.params)
                {
                    this.bind(&param.pat, arg);
                    // `self` is declared as `Self` even where it is borrowed.
                    let is_borrowed = param.name().is_some_and(|name| name == "self")
                        && function.receiver != Some(Receiver::Value);
                    if !is_model && ty.def().is_some() {
                        this.declare_type(
                            &param.pat,
                            if is_borrowed { Ty::named("&", [ty.clone()]) } else { ty.clone() },
                        );
                    }
                }
                this.body(block, output)
            })
        });
        if !is_model {
            self.run.stack.pop();
        }
        flow
    }

    pub fn context_of(&self, instance: &Instance, author: Author) -> Context {
        let definition = &self.program[instance.def];
        Context {
            types: instance.types(),
            within: Some(instance.def),
            ..Context::new(definition.site, author, definition.presence)
        }
    }

    /// Runs a body that `return` leaves.
    pub fn frame(&mut self, body: impl FnOnce(&mut Self, &Hint) -> Flow) -> Flow {
        let (checkpoint, output) = (self.checkpoint(), self.cx.output.clone());
        let flow = body(self, &output).and_then(|value| Err(self.returning(value)));
        self.catch(checkpoint, flow, |jump| match jump {
            Jump::Return(value) => Some(value.clone()),
            _ => None,
        })
    }

    pub fn author_of(&self, def: DefId) -> Author {
        let (program, krate) = (self.program, self.program.crate_of(def));
        let is_helper = |package| {
            self.names
                .view
                .0
                .is_some_and(|tested| self.watch.is_helper_of(package, program[tested].package))
        };
        match program[krate].package {
            _ if program[def].presence.is_test_only()
                || program[krate].kind == CrateKind::Doctest =>
            {
                Author::Test
            }
            Some(package) if is_helper(package) => Author::Helper(package),
            _ => Author::Library,
        }
    }

    pub(super) fn constant(&mut self, instance: &Instance) -> Value {
        let (def, ty) = (instance.def, instance.output());
        self.meet(&ty);
        let is_shared = instance.args.is_empty();
        if let Some(known) = self.caches.constants.get(&def).filter(|_| is_shared) {
            return known.clone();
        }
        let ItemKind::Constant(constant) = &self.program[def].item.kind else {
            return Value::unknown(ty);
        };
        let is_open = self.run.stack.len() >= MAX_CALL_DEPTH
            || self.run.stack.iter().any(|&(open, _)| open == def);
        let Some(Ok(expr)) = constant.value.as_ref().filter(|_| !is_open).map(|value| value.get())
        else {
            return Value::unknown(ty);
        };
        let (cx, calls) =
            (self.context_of(instance, self.author_of(def)), self.run.recording.calls.len());
        self.run.stack.push((def, self.run.weak_below));
        let value = self.off_budget(|this| {
            this.doubt(Why::Constant, expr.span);
            let value = this.in_context(cx, |this| this.eval(expr, &Hint::of(ty.clone())));
            value.map_or_else(|_| Value::unknown(ty.clone()), |value| this.coerce(value, &ty))
        });
        self.run.stack.pop();
        if is_shared && !value.is_live && calls == self.run.recording.calls.len() {
            self.caches.constants.insert(def, value.clone());
        }
        value
    }

    /// Reports that the current test code cannot be followed further.
    pub(super) fn fall_short(&mut self, reason: String) {
        let at = self.run.via.last().map_or(self.cx.statement, |step| step.span);
        self.run.shortfalls.push((at, reason));
    }

    /// Code that is not run may give a literal its type too.
    pub fn meet_names(&mut self, tokens: &Tokens) {
        if self.watch.reads_types && self.cx.author.is_test() && !self.in_model() {
            for token in tokens.iter() {
                let named = if token.text.contains("f32") {
                    Some(Number::F32)
                } else {
                    Number::named(&token.text)
                };
                named.into_iter().for_each(|number| self.meet(&Ty::Number(number)));
            }
        }
    }
}

fn holds_code(value: &Value) -> bool {
    value.is_live
        && (matches!(value.data, Data::Code(_)) || value.parts().iter().take(64).any(holds_code))
}
