//! How far a function is worth following. Following less is always safe, and loses only values.

use super::dispatch::Instance;
use super::ty::Ty;
use super::value::{Data, Value};
use super::{Author, Hint, Machine};
use crate::source::program::{DefId, Head};
use crate::source::token::{Token, TokenKind};

/// For test code that cannot reach a target, and for a listed wrapper.
pub(super) const HELPER_STEPS: usize = 50_000;
/// Enough for a constructor or a preset, and too little for the library's real work.
const LIBRARY_STEPS: usize = 3_000;
/// For library code that has nothing to do with the options, and may still be a getter or `new`.
const GLANCE_STEPS: usize = 80;
const GLANCE_TOKENS: usize = 100;

/// What a value of some type can be to a row.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Bearing {
    None,
    /// Numbers, text and tables of them, which may become options or steer the test.
    Plain,
    Options,
}

impl Machine<'_> {
    /// The steps to spend on a function that cannot reach a target by name.
    pub(super) fn budget_for(
        &mut self,
        instance: &Instance,
        args: &[Value],
        author: Author,
        hint: &Hint,
    ) -> usize {
        let Some(body) =
            self.program[instance.def].function().and_then(|function| function.body.as_ref())
        else {
            return 0;
        };
        // What a config or a probe asks for is wanted whatever its type.
        if self.run.recording.is_paused() || self.watch.spaces.is_empty() {
            return LIBRARY_STEPS.min(self.run.deadline.saturating_sub(self.run.steps) * 3 / 4);
        }
        let is_notable =
            author.is_test() && self.watch.is_notable(self.program[instance.def].name());
        let is_live = args.iter().any(|arg| arg.is_live);
        // A test's helper may assert that the result it is given is an error.
        let is_notable =
            is_notable || author.is_test() && args.iter().any(super::assertions::is_judged);
        if hint.is_unused && !is_live && !is_notable {
            return 0;
        }
        let mut bearing =
            if hint.is_unused { Bearing::None } else { self.bearing(&instance.output()) };
        for arg in args.iter().filter(|arg| arg.is_live) {
            let ty = self.type_of(arg);
            let own = if matches!(arg.data, Data::Ref(_)) && !self.resolve(arg.clone()).is_live {
                self.bearing(&ty)
            } else {
                Bearing::Options
            };
            bearing = if own > bearing { own } else { bearing };
        }
        let is_short = body.tokens.len() <= GLANCE_TOKENS;
        let steps = match bearing {
            Bearing::None if is_notable => HELPER_STEPS,
            Bearing::None if instance.output().is(Head::TUPLE) && !is_live => 0,
            Bearing::None => {
                if is_short {
                    GLANCE_STEPS
                } else {
                    0
                }
            }
            _ if author.is_test() => HELPER_STEPS,
            Bearing::Plain if !args.iter().all(|arg| !arg.is_live && arg.is_known()) => {
                if is_short { GLANCE_STEPS } else { 0 }
            }
            Bearing::Plain => LIBRARY_STEPS / 10,
            Bearing::Options => LIBRARY_STEPS,
        };
        // A callee that gives up must leave its caller enough to finish.
        steps.min(self.run.deadline.saturating_sub(self.run.steps) * 3 / 4)
    }

    /// Whether code can have no effect that matters, so that it need not run if its value is not wanted.
    pub(super) fn is_inert(&mut self, tokens: &[Token]) -> bool {
        self.run.steps += tokens.len() / 16;
        !self.has_local_macros()
            && tokens.iter().enumerate().all(|(at, token)| match token.kind {
                TokenKind::Ident | TokenKind::RawIdent => {
                    let is_fixed = |this: &mut Self| {
                        this.variable(&token.text, token.span.mark).is_none_or(|variable| {
                            let value = this.read(&variable.place);
                            !variable.mutable
                                && !value.is_live
                                && !matches!(value.data, Data::Unset)
                                && !super::assertions::is_judged(&value)
                        })
                    };
                    !matches!(token.text.as_str(), "return" | "break" | "continue" | "loop")
                        && !self.watch.is_notable(&token.text)
                        && is_fixed(self)
                }
                // A macro of the tests may return.
                TokenKind::Punct if token.is("!") => at
                    .checked_sub(1)
                    .map(|at| &tokens[at])
                    .is_none_or(|name| !name.is_name() || name.is("vec") || name.is("format")),
                TokenKind::Punct => !token.is("?") || self.cx.output.succeeds,
                _ => true,
            })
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
        let is_wrapper = ty.def().is_some_and(|def| self.is_wrapper(def));
        let args = ty.peeled().args().iter().take(if is_wrapper { 1 } else { usize::MAX });
        let args = args
            .filter(|arg| is_wrapper || ty.is(Head::TUPLE) || !arg.is_unknown())
            .filter(|_| own == Bearing::None && ty.def().is_none_or(|def| self.is_model(def)));
        args.cloned()
            .collect::<Vec<_>>()
            .iter()
            .map(|arg| self.bearing(arg))
            .fold(own, |a, b| if b > a { b } else { a })
    }

    fn bearing_of(&mut self, def: DefId) -> Bearing {
        let definition = &self.program[def];
        let holds_options = |this: &mut Self| {
            (0..definition.variants().len()).any(|variant| {
                this.field_types(def, variant).iter().any(|ty| this.watch.is_option_type_in(ty))
            })
        };
        if self.watch.is_within_options(def)
            || definition.presence.is_test_only()
            || definition.is_trait()
            || holds_options(self)
        {
            Bearing::Options
        } else if definition.is_enum()
            && definition.variants().iter().all(|variant| variant.fields.is_empty())
        {
            Bearing::Plain
        } else {
            Bearing::None
        }
    }
}
