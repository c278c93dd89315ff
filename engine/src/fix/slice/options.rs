//! Gives a call the options of a case.

use super::carrier::{self, Wish};
use super::{Anchor, Body, Changes, Spot, generics, trace};
use crate::fix::code;
use crate::fix::task::{Case, Slot, Target, Task, converted};
use crate::fix::types::Declared;
use crate::fix::vantage::{Vantage, path_heads};
use crate::source::ast::ExprKind;
use crate::source::program::Res;
use crate::source::token::{Token, TokenKind, Tokens};
use crate::space::{ParamId, Row};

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
            let chain = arguments
                .get(*argument)
                .map(|&spot| trace::aliases(body, spot))
                .unwrap_or_default();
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

const UNREACHED: &str = "no test lets it set";

impl Options<'_, '_> {
    /// Whether what follows the call compiles for the case's types: no check has the old type written
    /// into it, and no function that is called there takes it.
    pub fn suit_checks(&self, body: &Body) -> bool {
        let changed = self.before.known().filter(|&(param, old)| {
            self.task.is_type_parameter(param.0) && self.case.row.get(param) != Some(old)
        });
        let old: Vec<&str> =
            changed.map(|(param, old)| self.task.space.space().label(param, old)).collect();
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
            let inlined =
                body.top(index).and_then(|top| super::inline::inline(body, top, self.vantage));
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
        let lost = || "the call was lost in rewriting its test".to_owned();
        let site = body.site().ok_or_else(lost)?;
        let (mut changes, mut types, mut carriers) =
            (Changes::default(), Vec::new(), Vec::<(Spot, _, Vec<Wish>)>::new());
        for (param, slot) in self.target.slots.iter().enumerate() {
            let is_same = self.before.get(ParamId(param)) == self.case.row.get(ParamId(param));
            let passed = origins
                .map(|origins| origins[param].iter().find_map(|origin| within(site, *origin)));
            let spot = match (slot, &passed) {
                (Slot::Argument(at) | Slot::Member { argument: at, .. }, None) => {
                    site.arguments().get(*at).copied()
                }
                (_, Some(Some(range))) => site.statement.expr_at(range).map(|expr| site.with(expr)),
                _ => None,
            };
            let ty = self.target.option_type(self.vantage, param);
            let value = || self.task.spell(self.vantage, self.case.values[param], ty);
            match (slot, spot, passed) {
                (Slot::Argument(_), Some(_), _)
                    if is_same && self.case.values[param].is_class && body.rows.is_empty() => {}
                (Slot::Argument(_), Some(spot), _) => {
                    set_value(body, spot, value()?, ty, &mut changes)
                }
                (Slot::Member { argument, of_type, name }, Some(spot), _) => {
                    let is_default = self.task.params[param].is_default(self.case.values[param]);
                    let wish = Wish {
                        name,
                        value: value(),
                        ty,
                        is_generic: ty.is_some_and(|ty| self.vantage.bounds(ty).is_some()),
                        is_same: is_same && body.rows.is_empty(),
                        is_default,
                    };
                    match carriers
                        .iter_mut()
                        .find(|(known, ..)| std::ptr::eq(known.expr, spot.expr))
                    {
                        Some((.., wishes)) => wishes.push(wish),
                        None => carriers.push((spot, (*argument, *of_type), vec![wish])),
                    }
                }
                (Slot::Generic(name), _, passed @ (None | Some(Some(_)))) => {
                    let old = self
                        .before
                        .get(ParamId(param))
                        .map(|old| &self.task.params[param].values()[old.0].label);
                    let is_type = |old: &&String| {
                        !is_same
                            && old.starts_with(char::is_alphabetic)
                            && *old != "true"
                            && *old != "false"
                    };
                    if let Some(old) = old.filter(is_type) {
                        generics::retype(body, self.target, name, (old, &value()?), &mut changes)
                            .ok_or_else(lost)?;
                    }
                    match passed.flatten() {
                        Some(range) => changes.edit(site.index, range, value()?),
                        None => types.push((name, value()?)),
                    }
                }
                _ if is_same => {}
                _ => return Err(format!("{UNREACHED} `{}`", self.task.params[param].name)),
            }
        }
        for holder in generics::holders(body, site, self.target, self.task.program) {
            holder.set(body, &types, &mut changes);
        }
        for (spot, (argument, of_type), wishes) in carriers {
            let carrier = carrier::Carrier {
                body,
                vantage: self.vantage,
                of_type,
                care: self.care,
                target: self.target,
                argument,
            };
            carrier.set(spot, &wishes, &mut changes)?;
        }
        changes.apply(body).ok_or_else(lost)
    }
}

/// The tokens of `origin`, if they stand within the call at `site`.
fn within(site: Spot, origin: Anchor) -> Option<std::ops::Range<usize>> {
    let (range, start) = (origin.within(&site.code())?, site.range().start);
    Some(start + range.start..start + range.end)
}

/// Writes `value` where the expression at `spot` has its own from, so that the test's other uses of
/// a variable change with it.
pub fn set_value(
    body: &Body,
    spot: Spot,
    value: Tokens,
    ty: Option<Declared>,
    changes: &mut Changes,
) {
    let chain = trace::aliases(body, spot);
    let (place, value) = placed(body, &chain, value, ty);
    changes.replace(if changes.touches(place) { spot } else { place }, &value);
}

/// The link of `chain` whose type is that of `value`, and the value as it must stand there.
pub fn placed<'b>(
    body: &Body,
    chain: &[Spot<'b>],
    value: Tokens,
    ty: Option<Declared>,
) -> (Spot<'b>, Tokens) {
    let is_literal = |code: &Tokens| matches!(&code[..], [only] if only.kind == TokenKind::Literal);
    let is_string = is_literal(&value) && value[0].text.ends_with(['"', '#']);
    let end =
        chain.iter().position(|&spot| trace::is_changed(body, spot)).unwrap_or(chain.len() - 1);
    if is_literal(&value)
        && is_literal(&chain[end].code())
        && (is_string || chain[end].code()[0].text.starts_with(|c: char| c != '"'))
    {
        return (chain[end], value);
    }
    let end = chain[..end].iter().position(|&spot| trace::is_conversion(spot)).unwrap_or(end);
    let borrow =
        chain[..end].iter().rposition(|spot| matches!(spot.expr.kind, ExprKind::Ref { .. }));
    match (borrow, ty) {
        (Some(at), _) if is_string || value.first().is_some_and(|first| first.is("&")) => {
            (chain[at], value)
        }
        (Some(_), _) | (None, None) => (chain[end], value),
        // The example of a class stands for the old one, whatever its type.
        (None, Some(ty))
            if ty.is_reference()
                && chain[end].callee().is_some()
                && code::expression(&value)
                    .is_some_and(|it| matches!(it.kind, ExprKind::Call { .. })) =>
        {
            (chain[end], value)
        }
        (None, Some(ty)) => (chain[end], converted(value, ty)),
    }
}
