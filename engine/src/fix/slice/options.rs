//! Gives a call the options of a case.

use std::ops::Range;

use super::carrier::{Carrier, Taken, Wish};
use super::inline::inline;
use super::{Anchor, Body, Changes, Spot, generics, trace};
use crate::fix::task::{Case, Slot, Target, Task};
use crate::fix::types::Declared;
use crate::fix::vantage::{Vantage, path_heads};
use crate::source::ast::Receiver;
use crate::source::program::{DefId, Res};
use crate::source::token::{Name, Token, Tokens};
use crate::space::{ParamId, Row};

const LOST: &str = "the call was lost in rewriting its test";

/// Which options of a builder or config to set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Care {
    /// Those that seem to have another value.
    Needed,
    All,
}

/// For each parameter, the code that gives it its value, from the call outwards.
pub type Origins = Vec<Vec<Anchor>>;

/// `body` has the target's own call as its site.
pub fn origins(body: &Body, target: &Target, task: &Task) -> Option<Origins> {
    let site = body.site()?;
    let (arguments, holders) =
        (site.arguments(), generics::holders(body, site, target, task.program));
    let of_slot = |slot: &Slot| match slot {
        Slot::Argument(argument) | Slot::Member { argument, .. } => {
            let chain = arguments.get(*argument).map_or_default(|&spot| trace::aliases(body, spot));
            let steady = chain
                .iter()
                .position(|&spot| trace::is_changed(body, spot))
                .map_or(chain.len(), |at| at + 1);
            chain[..steady].iter().map(|spot| Anchor::of(&spot.code())).collect()
        }
        Slot::Generic(name) => holders
            .iter()
            .filter_map(|holder| holder.written(body, name))
            .map(|code| Anchor::of(&code))
            .collect(),
        Slot::Fixed => Vec::new(),
    };
    Some(target.slots.iter().map(of_slot).collect())
}

pub struct Options<'a, 'p> {
    pub task: &'a Task<'p>,
    pub vantage: &'a Vantage<'p>,
    pub target: &'a Target<'p>,
    pub case: &'a Case<'a>,
    /// The values that the body gives the call as it stands.
    pub before: &'a Row,
    pub care: Care,
}

/// The options that one struct holds.
struct Group<'a> {
    /// The argument of the target in which it arrives, and the fields that lead to it from there.
    place: (usize, &'a [Name]),
    of_type: DefId,
    /// Where the site takes that argument.
    spot: Spot<'a>,
    wishes: Vec<Wish<'a>>,
}

impl<'a, 'p> Options<'a, 'p> {
    /// Whether what follows the call compiles for the case's types: no check has the old type written
    /// into it, and no function that is called there takes it.
    pub fn suit_checks(&self, body: &Body) -> bool {
        let old: Vec<&str> =
            (0..self.task.params.len()).filter_map(|param| self.replaced_type(param)).collect();
        let takes_old = |code: &Tokens| {
            let function = |at: usize| match self.vantage.lookup(&code[at].text)? {
                Res::Def(def) if def != self.target.def => self.task.program[def].function(),
                _ => None,
            };
            let mut params = path_heads(code).filter_map(function).flat_map(|it| &it.params);
            params.any(|param| old.iter().any(|old| param.type_tokens.mentions(old)))
        };
        let is_bound_to_old = |index: usize| {
            let own = &body.statements[index].tokens;
            let has_old = |token: &Token| {
                old.iter().any(|old| token.text.ends_with(old))
                    && !own.iter().any(|it| it.span == token.span)
            };
            let inlined = body.top(index).and_then(|top| inline(body, top, self.vantage));
            let inner = inlined.iter().flat_map(|(inner, range)| &inner.statements[range.clone()]);
            takes_old(own)
                || inner
                    .map(|it| &it.tokens)
                    .any(|code| code.iter().any(has_old) || takes_old(code))
        };
        let call = body.site().map_or(0, |site| site.index);
        old.is_empty() || !(call..body.statements.len()).any(is_bound_to_old)
    }

    /// With `origins`, the site is a helper that passes options on to the target.
    pub fn set(&self, body: &Body, origins: Option<&Origins>) -> Result<Body, String> {
        let site = body.site().ok_or(LOST)?;
        let (mut changes, mut types, mut groups) =
            (Changes::default(), Vec::new(), Vec::<Group>::new());
        for (param, slot) in self.target.slots.iter().enumerate() {
            let passed = origins.and_then(|all| all[param].iter().find_map(|it| within(site, *it)));
            let spot = match (slot, origins) {
                (Slot::Argument(at) | Slot::Member { argument: at, .. }, None) => {
                    site.arguments().get(*at).copied()
                }
                _ => passed
                    .as_ref()
                    .and_then(|range| Some(site.with(site.statement.expr_at(range)?))),
            };
            // The row that a loop's variables were given may not be the one that was scanned.
            let stays = self.is_same(param) && body.rows.is_empty();
            match (slot, spot) {
                (Slot::Argument(_), Some(_)) if stays && self.case.values[param].is_class => {}
                (Slot::Argument(_), Some(spot)) => {
                    trace::set_value(
                        body,
                        spot,
                        self.value(param)?,
                        self.type_of(param),
                        &mut changes,
                    );
                }
                (Slot::Member { argument, path, of_type, name }, Some(spot)) => {
                    let wish = Wish {
                        name,
                        value: self.value(param),
                        ty: self.type_of(param),
                        is_same: stays,
                        is_default: self.task.params[param].is_default(self.case.values[param]),
                    };
                    let (place, of_type) = ((*argument, &path[..]), *of_type);
                    match groups.iter_mut().find(|it| it.spot.is(spot) && it.place.1 == place.1) {
                        Some(group) => group.wishes.push(wish),
                        None => groups.push(Group { place, of_type, spot, wishes: vec![wish] }),
                    }
                }
                (Slot::Generic(name), _) if origins.is_none() || passed.is_some() => {
                    let value = self.value(param)?;
                    if let Some(old) = self.replaced_type(param) {
                        generics::retype(
                            body,
                            site,
                            self.target,
                            name,
                            (old, &value),
                            &mut changes,
                        );
                    }
                    match passed {
                        Some(range) => changes.edit(site.index, range, value),
                        None => types.push((name, value)),
                    }
                }
                _ if self.is_same(param) => {}
                _ => return Err(format!("no test lets it set `{}`", self.task.params[param].name)),
            }
        }
        for holder in generics::holders(body, site, self.target, self.task.program) {
            holder.set(body, &types, &mut changes);
        }
        let (outer, inner): (Vec<_>, Vec<_>) = groups.iter().partition(|it| it.place.1.is_empty());
        for group in outer {
            self.carrier(body, group.place.0, group.of_type).set(
                group.spot,
                &group.wishes,
                &mut changes,
            )?;
        }
        let changed = changes.apply(body).ok_or(LOST)?;
        inner.into_iter().try_fold(changed, |body, group| self.set_nested(&body, site, group))
    }

    /// Structs within one argument all change its code, so each is set in a pass of its own.
    fn set_nested(&self, body: &Body, old_site: Spot, group: &Group) -> Result<Body, String> {
        let (argument, path) = group.place;
        let position = old_site.arguments().iter().position(|it| it.is(group.spot));
        let spot = position.and_then(|at| body.edited_site()?.arguments().get(at).copied());
        let outer = self.vantage.core_def(self.target.param_type(argument));
        let (spot, outer) = spot.zip(outer).ok_or(LOST)?;
        let mut changes = Changes::default();
        self.carrier(body, argument, outer).set_within(spot, path, &group.wishes, &mut changes)?;
        Ok(changes.apply(body).ok_or(LOST)?)
    }

    fn carrier<'b>(&'b self, body: &'b Body, argument: usize, of_type: DefId) -> Carrier<'b, 'p> {
        let receiver = self.target.function.receiver.filter(|_| argument == 0);
        let taken = if receiver.is_some_and(|receiver| receiver != Receiver::Value) {
            Taken::Borrowed
        } else if self.vantage.bounds(self.target.param_type(argument)).is_some() {
            Taken::Converted
        } else {
            Taken::AsItIs
        };
        Carrier { body, vantage: self.vantage, of_type, taken, care: self.care }
    }

    fn is_same(&self, param: usize) -> bool {
        self.before.get(ParamId(param)) == self.case.row.get(ParamId(param))
    }

    fn type_of(&self, param: usize) -> Option<Declared<'p>> {
        self.target.option_type(self.vantage, param)
    }

    fn value(&self, param: usize) -> Result<Tokens, String> {
        self.task.spell(self.vantage, self.case.values[param], self.type_of(param))
    }

    /// The type that a parameter has in the old test, if the case has another.
    fn replaced_type(&self, param: usize) -> Option<&'a str> {
        let old = self.before.get(ParamId(param))?;
        (!self.is_same(param) && self.task.is_type_parameter(param))
            .then(|| self.task.space.space().label(ParamId(param), old))
    }
}

/// The tokens of `origin`, if they stand within the call at `site`.
fn within(site: Spot, origin: Anchor) -> Option<Range<usize>> {
    let (range, start) = (origin.within(&site.code())?, site.range().start);
    Some(start + range.start..start + range.end)
}
