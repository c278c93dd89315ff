//! Code that cannot be read. It may change whatever it holds by `&mut`, and may run the closures
//! that it is given any number of times, or never.

use ecow::EcoVec;

use super::calls::Callee;
use super::methods::MethodCall;
use super::relevance::HELPER_STEPS;
use super::ty::{Number, Ty};
use super::value::{Code, Data, Made, Maker, Value};
use super::{Author, Flow, Hint, Jump, MAX_TEST_STEPS, Machine, Why};
use crate::source::token::{Name, Span, Tokens};

/// How many handed-over closures may nest: each is run more than once.
const MAX_ESCAPE_DEPTH: usize = 6;

impl Machine<'_> {
    /// The result of a call that is not followed.
    pub(super) fn opaque(&mut self, args: &[Value], output: Ty) -> Value {
        args.iter().for_each(|arg| self.escape(arg));
        Value::unknown(output)
    }

    /// Accounts for all that unreadable code could do with `value`.
    pub fn escape(&mut self, value: &Value) {
        if !value.is_live {
            return;
        }
        self.run.steps += 1;
        match &value.data {
            Data::Ref(place) => self.forget(place),
            Data::Code(code) => self.escape_code(value, code),
            _ if self.run.steps > MAX_TEST_STEPS * 2 => {}
            _ => value.parts().iter().for_each(|part| self.escape(part)),
        }
    }

    fn escape_code(&mut self, value: &Value, code: &Code) {
        let at = match code {
            Code::Future(function, args) => {
                args.iter().for_each(|arg| self.escape(arg));
                return self.escape(function);
            }
            _ if self.is_pure(value) => return,
            Code::Closure(closure, _) => closure.body.span,
            Code::Function(_) => Span::default(),
        };
        let is_hot = self.is_hot_code(code);
        let checkpoint = self.checkpoint();
        self.run.escaping += 1;
        let steps = if self.run.escaping > MAX_ESCAPE_DEPTH || !is_hot && self.is_tired_of_doubt() {
            0
        } else if is_hot {
            HELPER_STEPS * 10
        } else {
            HELPER_STEPS / 10
        };
        let finished = self.within_budget(steps, |this| {
            this.doubt(Why::Escaped, at);
            this.until_stable(|this| this.run_escaped(value, code)).map(|()| Value::unit())
        });
        self.run.escaping -= 1;
        self.abandon(checkpoint);
        if let (None, Code::Closure(closure, cx)) = (finished, code)
            && self.run.escaping <= MAX_ESCAPE_DEPTH * 2
        {
            self.run.escaping += 1;
            self.in_context(cx.clone(), |this| this.forget_mentioned(&closure.body.tokens));
            self.run.escaping -= 1;
        }
    }

    fn is_hot_code(&self, code: &Code) -> bool {
        match code {
            Code::Closure(closure, cx) => {
                cx.author.is_test() && self.mentions_hot(&closure.body.tokens)
            }
            Code::Function(Callee::Def(instance)) => self.is_hot(self.program[instance.def].name()),
            Code::Function(Callee::Member { name, .. }) => self.is_hot(name),
            _ => false,
        }
    }

    /// Whether running this function can neither reach a target nor change a variable.
    pub(super) fn is_pure(&mut self, function: &Value) -> bool {
        let Data::Code(code) = &function.data else { return false };
        match &**code {
            _ if self.is_hot_code(code) => false,
            Code::Closure(closure, cx) => {
                let mut captured = self
                    .in_context(cx.clone(), |this| this.changeable_in(&closure.body.tokens))
                    .into_iter();
                captured
                    .all(|captured| self.run.steps < self.run.deadline && self.is_pure(&captured))
            }
            Code::Function(_) => true,
            Code::Future(..) => false,
        }
    }

    fn run_escaped(&mut self, value: &Value, code: &Code) -> Flow {
        let unknown = |count| vec![Value::unknown(Ty::Unknown); count];
        let result = match code {
            Code::Closure(closure, cx) => self.run_closure(closure, cx, Vec::new(), Hint::NONE),
            Code::Function(Callee::Def(instance)) => self.run_function(
                instance.clone(),
                unknown(instance.signature.params.len()),
                Hint::NONE,
            ),
            Code::Function(Callee::Member { ty, name, .. }) => {
                let arity = self
                    .members(ty, name, &[])
                    .first()
                    .map_or(0, |found| found.signature.params.len());
                self.call_value(value, unknown(arity), Hint::NONE)
            }
            _ => Ok(Value::unit()),
        };
        // Its caller may catch a panic and call it again.
        match result {
            Err(Jump::Panic) => Ok(Value::unit()),
            result => result.map(|result| self.opaque(&[result], Ty::Unknown)),
        }
    }

    /// What code with these tokens could change or run.
    fn changeable_in(&mut self, tokens: &Tokens) -> Vec<Value> {
        let variables = self.mentioned_variables(tokens).into_iter();
        let handles = variables.map(|variable| match self.read(&variable.place) {
            value if variable.mutable || matches!(value.data, Data::Unset) => {
                Data::Ref(variable.place).into()
            }
            value => value,
        });
        handles.filter(|handle| handle.is_live).collect()
    }

    pub(super) fn forget_mentioned(&mut self, tokens: &Tokens) {
        self.changeable_in(tokens).iter().for_each(|handle| self.escape(handle));
    }

    /// Code that is not even an expression; `how` completes "the call ...".
    pub(super) fn unreadable(&mut self, tokens: &Tokens, at: Span, how: &str) -> Value {
        self.forget_mentioned(tokens);
        if self.cx.author.is_test()
            && !self.observe_mentions(tokens, at)
            && self.mentions_hot(tokens)
        {
            self.run.shortfalls.push((at, format!("code that may reach the target {how}")));
        }
        Value::unknown(Ty::Unknown)
    }

    pub(super) fn unreadable_input(&mut self, tokens: &Tokens, at: Span) -> Value {
        self.unreadable(tokens, at, "is in a macro that cannot be expanded")
    }

    pub(super) fn call_foreign(
        &mut self,
        path: &EcoVec<Name>,
        type_args: &[Ty],
        args: Vec<Value>,
        hint: &Hint,
    ) -> Flow {
        let names: Vec<_> = path.iter().map(Name::as_str).collect();
        match (&names[..], &args[..]) {
            (["intrinsic", name], _) if self.in_model() => return self.intrinsic(name, args),
            ([.., "block_on"], [future]) => return self.await_value(future.clone(), hint),
            ([.., "process", "exit"], [code])
                if self.cx.author != Author::Library
                    && code.as_int().is_none_or(|code| code == 0) =>
            {
                return Err(Jump::Exit);
            }
            ([.., "process", "exit" | "abort"] | [.., "panic_any" | "resume_unwind"], _) => {
                return Err(Jump::Panic);
            }
            ([.., "enum_iterator", "all"], []) => {
                if let Some(flow) =
                    type_args.first().and_then(|ty| self.derived_function(ty, "all"))
                {
                    return flow;
                }
            }
            ([name], _) => self.observe_by_name(name, &Ty::Foreign, &args, Why::Overload),
            _ => {}
        }
        Ok(self.foreign_result(path.clone(), args, hint.ty.clone()))
    }

    /// The result of a foreign function, which remembers the call.
    pub(super) fn foreign_result(
        &mut self,
        path: EcoVec<Name>,
        args: Vec<Value>,
        output: Ty,
    ) -> Value {
        self.meet_any_number(&args);
        let before = args.iter().map(|arg| self.resolve(arg.clone())).collect();
        self.opaque(&args, output).made(Made::Call(Maker::Path(path), before))
    }

    /// Foreign code may give an untyped literal any type.
    fn meet_any_number(&mut self, args: &[Value]) {
        fn is_untyped(ty: &Ty) -> bool {
            matches!(ty, Ty::Number(number) if number.is_untyped())
                || ty.args().iter().any(is_untyped)
        }
        if self.watch.reads_types && args.iter().any(|arg| is_untyped(&self.type_of(arg))) {
            self.meet(&Ty::named("", [Ty::Number(Number::F32), Ty::Number(Number::Usize)]));
        }
    }

    pub(super) fn foreign_method(&mut self, call: MethodCall, ty: &Ty) -> Flow {
        let MethodCall { receiver, name, args, hint, .. } = call;
        if let ("block_on", [future]) = (name, &args[..]) {
            return self.await_value(future.clone(), hint);
        }
        let value = self.load(&receiver);
        let all: Vec<_> = [value.clone()].into_iter().chain(args.iter().cloned()).collect();
        if ty.head().is_none() && *ty != Ty::Foreign || self.is_trait_type(ty) {
            self.observe_by_name(name, ty, &all, Why::Receiver);
        }
        if ty.number().is_none() {
            self.meet_any_number(&args);
        }
        let may_drain = self.has_member(ty, "next") || ty.is(Ty::ITERATOR);
        let is_io = ["write", "read", "flush", "seek", "fill_buf", "consume"]
            .iter()
            .any(|verb| name.starts_with(verb));
        match receiver.changeable() {
            Some(place) if is_io && receiver.place().is_some() => {
                self.forget_changed_by(place, None)
            }
            Some(place) if may_drain || !only_reads(name, !args.is_empty()) => self.forget(place),
            _ => self.escape(&value),
        }
        let is_generic = matches!(name, "parse" | "into" | "try_into" | "collect")
            || args.iter().any(|arg| arg.is_live);
        let output = match name {
            "len" | "count" => Ty::Number(Number::Usize),
            "to_string" => Ty::text(),
            _ if name.starts_with("is_") => Ty::bool(),
            "abs" | "sqrt" | "sin" | "cos" | "exp" | "ln" | "powi" | "powf" | "floor" | "ceil"
            | "round" | "min" | "max"
                if ty.number().is_some() =>
            {
                ty.peeled().clone()
            }
            _ if !is_generic && is_foreign(ty) => hint.ty.refine(&Ty::Foreign),
            _ => hint.ty.clone(),
        };
        Ok(self.opaque(&args, output))
    }
}

fn is_foreign(ty: &Ty) -> bool {
    match ty {
        Ty::Foreign | Ty::Number(_) | Ty::Const(_) => true,
        Ty::Named(_, args) => args.iter().all(is_foreign),
        _ => false,
    }
}

/// Whether, by Rust's naming conventions, a method leaves its receiver as it is.
pub(super) fn only_reads(name: &str, has_arguments: bool) -> bool {
    // Without one, these drain an iterator.
    if matches!(name, "min" | "max") {
        return has_arguments;
    }
    const WHOLE: [&str; 20] = [
        "len",
        "iter",
        "get",
        "first",
        "last",
        "contains",
        "clone",
        "eq",
        "ne",
        "cmp",
        "partial_cmp",
        "fmt",
        "hash",
        "join",
        "starts_with",
        "ends_with",
        "windows",
        "chunks",
        "abs",
        "pow",
    ];
    let prefixes = ["is_", "to_", "as_", "into", "checked_", "saturating_", "wrapping_"];
    WHOLE.contains(&name)
        || prefixes.iter().any(|prefix| name.starts_with(prefix)) && !name.contains("mut")
}
