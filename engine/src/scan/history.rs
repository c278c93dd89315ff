//! Reads an option from what was done to a struct, where its state does not tell: the value last
//! passed to the setter, or the config's `default` if nothing can have set it.

use super::domain::Reading;
use super::eval::value::{Made, Maker, Value};
use super::eval::{Author, Machine};
use super::setters::Sought;
use crate::source::ast::{Block, Lazy};
use crate::source::program::DefId;

/// How many steps back a history is followed.
const MAX_STEPS_BACK: usize = 200;

impl Machine<'_> {
    pub fn read_history(&mut self, sought: Sought, state: &Value) -> Reading {
        let Sought { domain, probe, siblings } = sought;
        let mut state = state.clone();
        for _ in 0..MAX_STEPS_BACK {
            let step = state
                .steps()
                .filter(|step| !matches!(step, Made::Outcome { .. } | Made::Pointer))
                .find(|step| !self.only_hands_on(step))
                .cloned();
            let Some(owner) = self.type_of(&state).def() else { break };
            state = match step {
                Some(Made::Assigned { field, before })
                    if !overlaps(&probe.writes, &[vec![field]]) =>
                {
                    before
                }
                Some(Made::Call(Maker::Def(def), args)) if Some(def) == probe.setter => {
                    // A clamp that could not be decided may have stored something else.
                    let is_in_doubt = probe.is_readable
                        && args[1..].iter().all(Value::is_known)
                        && !probe.writes.iter().all(|path| self.at(&state, path).is_known());
                    return match &args[1..] {
                        _ if is_in_doubt => Reading::Unknown,
                        [] => self.classify(domain, &Some(true).into()),
                        [only] => self.classify(domain, only),
                        several => self.classify(domain, &Value::tuple(several.iter().cloned())),
                    };
                }
                Some(Made::Call(Maker::Def(def), args)) if self.is_method_of(def, owner) => {
                    let is_apart = !overlaps(
                        &probe.writes,
                        &self.written_by(domain, def, owner, Some(&args[1..])),
                    );
                    let is_trusted = !probe.is_readable
                        && siblings.contains(&def)
                        && self.leaves_alone(sought, def);
                    if !is_apart && !is_trusted {
                        break;
                    }
                    args[0].clone()
                }
                Some(Made::Call(maker, args))
                    if self.is_plain_constructor(sought, &maker, &args, &state) =>
                {
                    return domain.default.clone().unwrap_or(Reading::Unknown);
                }
                _ => break,
            };
        }
        Reading::Unknown
    }

    /// Whether a call's result was made by the steps within it: so for a test's helper, and for a
    /// function such as `fn config() -> Config { Config::new() }`.
    fn only_hands_on(&self, step: &Made) -> bool {
        let Made::Call(Maker::Def(def), args) = step else { return false };
        let is_one_call = |body: &Lazy<Block>| {
            body.tokens.iter().filter(|token| token.is_open()).count() == 2
                && !body.tokens.iter().any(|token| token.is(";"))
        };
        self.author_of(*def) != Author::Library
            || args.is_empty()
                && !is_constructor(self.program[*def].name())
                && self.program[*def].body().is_some_and(is_one_call)
    }

    fn is_method_of(&mut self, def: DefId, owner: DefId) -> bool {
        let has_receiver = self.program[def].receiver().is_some();
        has_receiver && self.signature(def).self_ty.as_ref().and_then(|ty| ty.def()) == Some(owner)
    }

    /// Whether a function's body does not so much as name the option.
    fn leaves_alone(&self, sought: Sought, def: DefId) -> bool {
        let Sought { domain, probe, .. } = sought;
        let body = self.program[def].body();
        let setter = probe.setter.map(|setter| self.program[setter].name().as_str());
        body.is_none_or(|body| {
            !body.tokens.mentions(&domain.name)
                && !setter.is_some_and(|name| body.tokens.mentions(name))
        })
    }

    /// `new` or `default`, with no argument that could be the option.
    fn is_plain_constructor(
        &mut self,
        sought: Sought,
        maker: &Maker,
        args: &[Value],
        state: &Value,
    ) -> bool {
        let Sought { domain, probe, .. } = sought;
        let name = match maker {
            Maker::Def(def) => self.program[*def].name(),
            Maker::Path(path) => &path[path.len() - 1],
        };
        let is_told = probe.writes.iter().all(|path| self.at(state, path).is_known());
        let mut may_be_option = |arg: &Value| {
            let ty = self.type_of(arg);
            ty.def().is_some()
                || self.unify(&domain.accepts.ty, &ty, &mut Default::default())
                    && (ty.head().is_some() || !is_told)
        };
        let is_passed = args.iter().any(&mut may_be_option);
        let calls_setter = |def: DefId| {
            let body = self.program[def].body();
            body.zip(probe.setter).is_some_and(|(body, setter)| {
                body.tokens
                    .windows(2)
                    .any(|pair| pair[0].is(".") && pair[1].text == *self.program[setter].name())
            })
        };
        is_constructor(name)
            && !is_passed
            && !matches!(maker, Maker::Def(def) if calls_setter(*def))
    }
}

fn is_constructor(name: &str) -> bool {
    matches!(name, "new" | "default" | "builder")
}

fn overlaps(mine: &[Vec<usize>], theirs: &[Vec<usize>]) -> bool {
    mine.iter().any(|a| theirs.iter().any(|b| a.starts_with(b) || b.starts_with(a)))
}
