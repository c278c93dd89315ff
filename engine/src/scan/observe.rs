//! Notes each call of a target as the evaluator reaches it, with what it holds for each parameter.

use std::ops::Range;

use super::binding::Binding;
use super::domain::{Domain, Reading};
use super::eval::ty::Ty;
use super::eval::value::{Made, Value};
use super::eval::{Author, Context, Doubt, Instance, Machine, Why};
use super::record::Seen;
use super::setters::Sought;
use super::watch::{Source, TargetId};
use crate::source::program::DefId;
use crate::source::token::{Span, Tokens};

impl Machine<'_> {
    /// Runs `work` to learn something, as no test does: it makes no rows and costs no budget.
    pub fn trial<T>(&mut self, cx: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_paused = std::mem::replace(&mut self.run.recording.is_paused, true);
        let result = self.off_budget(|this| {
            this.protect_variables();
            this.in_context(cx, work)
        });
        self.run.recording.is_paused = was_paused;
        result
    }

    /// Notes a call if it is of a target, and returns where.
    pub fn observe(&mut self, instance: &Instance, args: &[Value]) -> Range<usize> {
        let (watch, first) = (self.watch, self.run.recording.calls.len());
        if instance.is_virtual && !watch.by_def.contains_key(&instance.def) {
            self.observe_by_name(
                self.program[instance.def].name(),
                &Ty::Unknown,
                args,
                Why::Receiver,
            );
            return first..first;
        }
        for &target in watch
            .by_def
            .get(&instance.def)
            .filter(|_| !self.run.recording.is_paused)
            .into_iter()
            .flatten()
        {
            let function = watch.function(target);
            let receiver =
                function.function.self_type.map(|wanted| (wanted, instance.self_ty().def()));
            let doubt = match receiver {
                Some((wanted, Some(actual))) if wanted == actual => None,
                Some((_, Some(actual))) if !self.program[actual].is_trait() => continue,
                Some(_) => Some(Why::Receiver),
                None => None,
            };
            if self.writes_tests_for(target) {
                self.note(target, instance, args, doubt);
            } else if doubt.is_none() && function.sources.iter().all(Option::is_some) {
                self.fill_in_wrappers(target, instance, args);
            }
        }
        if self.cx.author.is_test() { first..self.run.recording.calls.len() } else { first..first }
    }

    fn writes_tests_for(&self, target: TargetId) -> bool {
        !self.run.recording.is_paused
            && match self.cx.author {
                Author::Helper(package) => self.watch.spaces[target.space].package != Some(package),
                author => author.is_test(),
            }
    }

    /// Notes a call that has a target's name and could be of it.
    pub fn observe_by_name(&mut self, name: &str, receiver: &Ty, args: &[Value], why: Why) {
        let watch = self.watch;
        let mut last_space = None;
        for &target in watch.by_name.get(name).into_iter().flatten() {
            let def = watch.function(target).function.def;
            let instance = self.instance(def, &Ty::Unknown, &[]);
            let is_free = self.program[def].owner.is_none();
            let mut fits = |(declared, arg): (&Ty, &Value)| {
                let actual = self.type_of(arg);
                self.unify(declared, &actual, &mut Default::default())
            };
            let params = &instance.signature.params;
            let could_be = params.len() == args.len() && params.iter().zip(args).all(&mut fits);
            let is_right_kind = if why == Why::Receiver {
                !is_free
            } else {
                is_free || receiver.is_unknown() && *receiver != Ty::Foreign
            };
            if could_be
                && is_right_kind
                && self.writes_tests_for(target)
                && last_space.replace(target.space) != Some(target.space)
            {
                self.note(target, &instance, args, Some(why));
            }
        }
    }

    /// Notes an unknown call for each target that unreadable code names; false if there is none.
    pub fn observe_mentions(&mut self, tokens: &Tokens, at: Span) -> bool {
        let watch = self.watch;
        let named =
            tokens.names().filter_map(|token| Some((token, watch.by_name.get(&token.text)?)));
        let first = self.run.recording.calls.len();
        for (token, targets) in named {
            for &target in targets
                .chunk_by(|a, b| a.space == b.space)
                .map(|space| &space[0])
                .filter(|&&target| self.writes_tests_for(target))
                .collect::<Vec<_>>()
            {
                let mut steps = self.run.via.clone();
                steps.push(self.step(tokens, token.span));
                let readings = vec![Reading::Unknown; watch.spaces[target.space].domains.len()];
                let doubt = Some(Doubt { why: Why::Macro, at });
                self.run.recording.calls.push(Seen {
                    target,
                    readings,
                    doubt,
                    steps,
                    expects_failure: false,
                    is_wrapper: false,
                });
            }
        }
        self.run.recording.calls.len() > first
    }

    fn note(&mut self, target: TargetId, instance: &Instance, args: &[Value], why: Option<Why>) {
        let mut steps = self.run.via.clone();
        if steps.is_empty() {
            steps.push(self.step(&Tokens::default(), self.statement_span()));
        }
        let doubt =
            self.run.doubt.or(why.map(|why| Doubt { why, at: steps[steps.len() - 1].span }));
        let is_wrapper = self.watch.function(target).sources.iter().any(Option::is_none);
        let readings = self.readings(target, instance, args);
        // A row keeps its whole way, in several forms, so the budget must bound deep ones sooner.
        self.run.steps += 8 * readings.len() + steps.len() + steps.len().pow(2) / 8;
        self.run.recording.push(Seen {
            target,
            readings,
            doubt,
            steps,
            expects_failure: false,
            is_wrapper,
        });
    }

    /// A wrapper's row is that of each call that it surely makes.
    fn fill_in_wrappers(&mut self, target: TargetId, instance: &Instance, args: &[Value]) {
        for at in 0..self.run.recording.wrappers.len() {
            let (call, is_filled) = self.run.recording.wrappers[at];
            let mut seen = self.run.recording.calls[call].clone();
            if seen.target.space != target.space || seen.doubt != self.run.doubt {
                continue;
            }
            let own = &self.watch.function(target).sources;
            for ((outer, inner), own) in
                seen.readings.iter_mut().zip(self.readings(target, instance, args)).zip(own)
            {
                if own.is_none() || !matches!(inner, Reading::Unknown) {
                    *outer = inner;
                }
            }
            self.run.recording.wrappers[at].1 = true;
            match is_filled {
                true => self.run.recording.calls.push(seen),
                false => self.run.recording.calls[call] = seen,
            }
        }
    }

    fn readings(
        &mut self,
        TargetId { space, function }: TargetId,
        instance: &Instance,
        args: &[Value],
    ) -> Vec<Reading> {
        let space = &self.watch.spaces[space];
        let sources = &space.functions[function].sources;
        let setters: Vec<_> = sources
            .iter()
            .flatten()
            .filter_map(|source| source.option.as_ref()?.1.setter)
            .collect();
        let mut carriers = vec![None; args.len()];
        let read = |(domain, source): (&Domain, &Option<Source>)| {
            source
                .as_ref()
                .and_then(|source| {
                    self.reading(domain, source, &setters, instance, args, &mut carriers)
                })
                .unwrap_or(Reading::Unknown)
        };
        space.domains.iter().zip(sources).map(read).collect()
    }

    /// Whether an argument that is declared as the bare type parameter is a pointer, which its
    /// value does not say.
    fn may_be_pointer(&mut self, instance: &Instance, generic: &str, args: &[Value]) -> bool {
        let index = instance.signature.generics.iter().rposition(|name| name == generic);
        let mut bare = instance
            .signature
            .params
            .iter()
            .zip(args)
            .filter(|(declared, _)| index.map(Ty::Param).as_ref() == Some(declared));
        bare.any(|(_, arg)| {
            let ty = self.type_of(arg);
            ty.peeled() != &ty || arg.steps().any(|step| matches!(step, Made::Pointer))
        })
    }

    /// `carriers` keeps each argument as converted to the struct that has the options.
    fn reading(
        &mut self,
        domain: &Domain,
        source: &Source,
        setters: &[DefId],
        instance: &Instance,
        args: &[Value],
        carriers: &mut [Option<Value>],
    ) -> Option<Reading> {
        match &source.binding {
            Binding::Argument(index) => Some(self.classify(domain, args.get(*index)?)),
            Binding::Generic(name) => {
                let ty = instance.types().get(name)?;
                Some(match self.const_value(instance.def, name, &ty) {
                    Some(value) => self.classify(domain, &value),
                    None if ty.peeled() == &ty && self.may_be_pointer(instance, name, args) => {
                        Reading::Unknown
                    }
                    None => Reading::Type(ty),
                })
            }
            Binding::Option { argument, fields, owner, .. } => {
                let (accepts, probe) = source.option.as_ref()?;
                let carrier = carriers.get_mut(*argument)?.get_or_insert_with(|| {
                    let given = self.resolve(args[*argument].clone());
                    let converted = accepts.converts.then(|| {
                        self.trial(domain.context(), |this| {
                            this.convert(given.clone(), &accepts.ty)
                        })
                    });
                    converted.and_then(Result::ok).unwrap_or(given)
                });
                let mut state = carrier.clone();
                for field in fields {
                    let def = self.type_of(&state).def()?;
                    let index = self.field_index(def, 0, field)?;
                    state = self.part_of(&state, index);
                    state = self.resolve(state);
                }
                (self.type_of(&state).def() == Some(*owner))
                    .then(|| self.read_option(Sought { domain, probe, siblings: setters }, &state))
            }
        }
    }
}
