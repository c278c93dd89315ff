//! How far a function is worth following. Following less is always safe, and loses only values.

use super::assertions::is_judged;
use super::dispatch::Instance;
use super::ty::Ty;
use super::value::{Data, Value};
use super::variables::Variable;
use super::{Author, Hint, Machine};
use crate::source::ast::{Expr, Stmt};
use crate::source::program::{DefId, Head};
use crate::source::token::{Token, Tokens};

/// For test code that cannot reach a target, and for a listed wrapper.
pub(super) const HELPER_STEPS: usize = 50_000;
/// Enough for a constructor or a preset, and too little for the library's real work.
const LIBRARY_STEPS: usize = 3_000;
/// For library code that has nothing to do with the options, and may still be a getter or `new`.
const GLANCE_STEPS: usize = 80;
const GLANCE_TOKENS: usize = 100;
/// A longer body does more than pass options on.
const PRESET_TOKENS: usize = 250;

/// What a value of some type can be to a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bearing {
    None,
    /// Numbers, text and tables of them, which may become options or steer the test.
    Plain,
    /// A type that holds options, or is held where they are.
    Near,
    Options,
}

impl Machine<'_> {
    /// Whether a name may lead to a target. What a test defines for itself always may.
    pub fn is_hot(&self, name: &str) -> bool {
        self.watch.heat.is_hot(name) || self.run.local_names.iter().any(|local| local == name)
    }

    pub fn mentions_hot(&self, tokens: &Tokens) -> bool {
        tokens.names().any(|token| self.is_hot(&token.text))
    }

    fn is_notable(&self, name: &str) -> bool {
        self.watch.heat.is_notable(name) || self.run.local_names.iter().any(|local| local == name)
    }

    /// The steps to spend on a function that cannot reach a target by name.
    pub(super) fn budget_for(
        &mut self,
        instance: &Instance,
        args: &[Value],
        author: Author,
        hint: &Hint,
    ) -> usize {
        // A callee that gives up must leave its caller enough to finish.
        let spare = self.run.deadline.saturating_sub(self.run.steps) * 3 / 4;
        let definition = &self.program[instance.def];
        let Some(body) = definition.body() else {
            return 0;
        };
        // What a config or a probe asks for is wanted whatever its type.
        if self.run.recording.is_paused() || self.watch.spaces.is_empty() {
            return LIBRARY_STEPS.min(spare);
        }
        if self.run.hopeless.contains(&instance.def) {
            return 0;
        }
        // A test's helper may hold a `todo!`, or assert that the result it is given is an error.
        if author.is_test() && (self.is_notable(definition.name()) || args.iter().any(is_judged)) {
            return HELPER_STEPS.min(spare);
        }
        let output = instance.output();
        let is_unit = output.is(Head::TUPLE) && output.args().is_empty();
        let mut bearing = (!hint.is_unused && !is_unit).then(|| self.bearing(&output));
        for arg in args.iter().filter(|arg| arg.is_live) {
            let is_plain_ref =
                matches!(arg.data, Data::Ref(_)) && !self.resolve(arg.clone()).is_live;
            let ty = self.type_of(arg);
            bearing =
                bearing.max(Some(if is_plain_ref { self.bearing(&ty) } else { Bearing::Options }));
        }
        let glance = if body.tokens.len() <= GLANCE_TOKENS { GLANCE_STEPS } else { 0 };
        let does_work =
            || self.watch.by_def.contains_key(&instance.def) || body.tokens.len() > PRESET_TOKENS;
        spare.min(match bearing {
            None => 0,
            Some(Bearing::None) => glance,
            Some(_) if author.is_test() => HELPER_STEPS,
            Some(Bearing::Plain) if args.iter().all(|arg| !arg.is_live && arg.is_known()) => {
                LIBRARY_STEPS / 10
            }
            Some(Bearing::Plain) => glance,
            Some(Bearing::Near) if does_work() => glance,
            Some(Bearing::Near) => LIBRARY_STEPS / 5,
            Some(Bearing::Options) => LIBRARY_STEPS,
        })
    }

    /// Whether code can have no effect that matters, so that it need not run if its value is not
    /// wanted.
    pub(super) fn is_inert(&mut self, tokens: &[Token]) -> bool {
        // Any other macro may return.
        let is_plain_macro = |name: &Token| {
            !name.is_name()
                || name.leads_expression()
                || matches!(name.text.as_str(), "vec" | "format" | "panic" | "unreachable")
        };
        let stays = |(at, token): (usize, &Token)| match token.text.as_str() {
            "return" | "break" | "continue" | "loop" => false,
            "!" => at == 0 || is_plain_macro(&tokens[at - 1]),
            "?" => self.cx.output.succeeds,
            _ => true,
        };
        // Any use may give its type to a literal that a type parameter rests on.
        !self.watch.reads_types
            && tokens.iter().enumerate().all(stays)
            && self.is_idle(tokens, |variable| !variable.mutable)
    }

    /// Whether a call's result is not wanted, and its operands can do nothing but make that result.
    pub(super) fn ignores_operands(&mut self, name: &str, args: &[Expr], hint: &Hint) -> bool {
        let watch = self.watch;
        let mut is_plain = |arg: &Expr| {
            let is_code = |(at, token): (usize, &Token)| {
                let is_called =
                    arg.tokens.get(at + 1).is_some_and(|next| next.is_open() || next.is("!"));
                matches!(token.text.as_str(), "|" | "||" | "async")
                    || token.is_name() && !is_called && self.is_notable(&token.text)
            };
            !arg.tokens.iter().enumerate().any(is_code)
                && self.mentions_only(&arg.tokens, |variable| !variable.mutable)
        };
        hint.is_unused
            && !watch.reads_types
            && args.iter().all(&mut is_plain)
            && !self.is_notable(name)
    }

    /// Whether a value of this type could hold code that its receiver runs.
    pub(super) fn may_hold_code(&self, ty: &Ty) -> bool {
        let is_open =
            |def: DefId| self.program[def].is_trait() || self.program[def].presence.is_test_only();
        ty.head().is_none() && !matches!(ty, Ty::Const(_))
            || ty.def().is_some_and(is_open)
            || ty.peeled().args().iter().any(|arg| self.may_hold_code(arg))
    }

    /// Where the rest of a function's body stops mattering, if nothing is wanted of its result.
    pub(super) fn idle_from(&mut self, stmts: &[Stmt]) -> usize {
        let is_notable =
            |stmt: &Stmt| stmt.tokens.names().any(|token| self.is_notable(&token.text));
        stmts.iter().rposition(is_notable).map_or(0, |last| last + 1)
    }

    /// Whether code reaches no target, and through its variables nothing outside them.
    pub(super) fn is_idle(
        &mut self,
        tokens: &[Token],
        may_mention: impl Fn(&Variable) -> bool,
    ) -> bool {
        let is_notable = |token: &Token| token.is_name() && self.is_notable(&token.text);
        !tokens.iter().any(is_notable) && self.mentions_only(tokens, may_mention)
    }

    /// Whether each variable in `tokens` is plain data that `accepts` takes.
    fn mentions_only(&mut self, tokens: &[Token], accepts: impl Fn(&Variable) -> bool) -> bool {
        self.run.steps += tokens.len() / 16;
        !self.run.recording.awaits_types()
            && tokens.iter().filter(|token| token.is_name()).all(|token| {
                self.variable(&token.text, token.span.mark).is_none_or(|variable| {
                    let value = self.read(&variable.place);
                    accepts(&variable)
                        && !value.is_live
                        && !matches!(value.data, Data::Unset)
                        && !is_judged(&value)
                })
            })
    }

    /// Whether values of this type are most likely not options: text, lists and unrelated structs.
    pub fn is_mere_data(&mut self, ty: &Ty) -> bool {
        let is_scalar = ty.number().is_some() || ty.is("bool") || ty.is("char");
        !is_scalar
            && self.bearing(ty) <= Bearing::Plain
            && ty.def().is_none_or(|def| !self.program[def].is_enum())
    }

    /// Whether the library builds this only for its own ends.
    pub(super) fn is_beside_the_point(&mut self, ty: &Ty) -> bool {
        self.cx.author == Author::Library
            && ty.head().is_some()
            && !self.watch.spaces.is_empty()
            && self.bearing(ty) == Bearing::None
    }

    fn bearing(&mut self, ty: &Ty) -> Bearing {
        let own = match ty.peeled() {
            Ty::Def(def, _) if self.is_model(*def) => Bearing::None,
            Ty::Def(def, _) => self.bearing_of(*def),
            Ty::Number(_) => Bearing::Plain,
            Ty::Named(..) if ty.is("bool") || ty.is("char") || ty.is(Head::TEXT) => Bearing::Plain,
            Ty::Named(..) | Ty::Const(_) | Ty::Foreign => Bearing::None,
            Ty::Unknown | Ty::Param(_) => Bearing::Options,
        };
        // An error is never an option, and an unknown length or generic says nothing.
        let is_wrapper = self.is_wrapper_type(ty);
        let args = ty.peeled().args().iter().take(if is_wrapper { 1 } else { usize::MAX });
        let args = args
            .filter(|arg| is_wrapper || ty.is(Head::TUPLE) || !arg.is_unknown())
            .filter(|_| own == Bearing::None && ty.def().is_none_or(|def| self.is_model(def)));
        args.cloned()
            .collect::<Vec<_>>()
            .iter()
            .map(|arg| self.bearing(arg))
            .fold(own, Bearing::max)
    }

    fn bearing_of(&mut self, def: DefId) -> Bearing {
        if let Some(&known) = self.caches.bearings.get(&def) {
            return known;
        }
        let definition = &self.program[def];
        let holds_options = |this: &mut Self| {
            (0..definition.variants().len()).any(|variant| {
                this.field_types(def, variant).iter().any(|ty| this.watch.is_option_type_in(ty))
            })
        };
        let bearing = if self.watch.is_option_type_in(&Ty::Def(def, Default::default()))
            || definition.presence.is_test_only()
            || definition.is_trait()
        {
            Bearing::Options
        } else if self.watch.is_within_options(def) || holds_options(self) {
            Bearing::Near
        } else if definition.is_enum()
            && definition.variants().iter().all(|variant| variant.fields.is_empty())
        {
            Bearing::Plain
        } else {
            Bearing::None
        };
        self.caches.bearings.insert(def, bearing);
        bearing
    }
}
