//! Which fields a `&mut self` method can change, read off its tokens. A reader or a writer keeps
//! its options through work that is far too long to run.

use super::Machine;
use super::foreign::only_reads;
use super::store::Place;
use crate::source::ast::Receiver;
use crate::source::program::{DefId, Head, Res};
use crate::source::token::{Delimiter, Name, Token, Tokens};

/// Each mention of `self` costs a look at the whole body.
const MAX_BODY_TOKENS: usize = 5_000;

impl Machine<'_> {
    /// Forgets what a method could change at `place`; with `None`, what the type's trait methods
    /// could.
    pub(super) fn forget_changed_by(&mut self, place: &Place, method: Option<DefId>) {
        let value = self.read(place);
        let owner = value
            .as_variant()
            .map(|(def, _)| def)
            .filter(|&def| !self.program[def].is_enum() && !self.is_model(def) && !value.is_live);
        let Some((owner, changed)) =
            owner.and_then(|owner| Some((owner, self.changed_fields(owner, method)?)))
        else {
            return self.forget(place);
        };
        for (index, field) in self.program[owner].variants()[0].fields.iter().enumerate() {
            if changed.contains(&field.name) {
                self.forget(&place.part(index));
            }
        }
    }

    /// `None` if it could be any.
    fn changed_fields(&mut self, owner: DefId, method: Option<DefId>) -> Option<Vec<Name>> {
        if let Some(known) = self.caches.changed_fields.get(&(owner, method)) {
            return known.clone();
        }
        let changed = self.find_changed_fields(owner, method);
        self.caches.changed_fields.insert((owner, method), changed.clone());
        changed
    }

    fn find_changed_fields(&self, owner: DefId, method: Option<DefId>) -> Option<Vec<Name>> {
        let program = self.program;
        let impls = program.impls_of(&Head::Def(owner), self.names.view);
        let members: Vec<_> = impls.iter().flat_map(|&id| program[id].members()).copied().collect();
        let is_mutating = |&def: &DefId| program[def].receiver() == Some(Receiver::Mutable);
        let in_traits = || {
            members.iter().copied().filter(is_mutating).filter(|&def| {
                program[def].owner.is_some_and(|id| program[id].implemented().is_some())
            })
        };
        let mut pending: Vec<_> =
            method.map_or_else(|| in_traits().collect(), |method| vec![method]);
        // Without an `impl` in sight, a macro wrote it.
        pending.first()?;
        let mut traits = impls.iter().filter_map(|&id| program[id].implemented());
        let has_provided = traits.any(|of| matches!(of, Res::Def(of) if !self.is_model(*of)));
        let (mut seen, mut changed) = (Vec::new(), Vec::new());
        while let Some(def) = pending.pop() {
            if seen.contains(&def) {
                continue;
            }
            seen.push(def);
            let body = program[def]
                .body()
                .filter(|body| body.tokens.len() < MAX_BODY_TOKENS && body.get().is_ok())?;
            let body = &body.tokens;
            for (at, _) in body
                .iter()
                .enumerate()
                .filter(|(at, token)| token.is("self") && !body[at + 1].is("::"))
            {
                let [_, dot, name, next, ..] = &body[at..] else { return None };
                if !dot.is(".") {
                    return None;
                } else if next.opens(Delimiter::Paren) || next.is("::") {
                    let named: Vec<_> = members
                        .iter()
                        .copied()
                        .filter(|&def| *program[def].name() == name.text)
                        .collect();
                    // A method that is not the type's own is a trait's, which works through those
                    // that are.
                    let is_foreign = named.is_empty();

                    if is_foreign
                        && (has_provided
                            || members.iter().any(|&def| program[def].name() == "deref_mut"))
                    {
                        return None;
                    }
                    pending.extend(
                        named
                            .into_iter()
                            .filter(is_mutating)
                            .chain(in_traits().filter(|_| is_foreign)),
                    );
                } else if !is_read(body, at) {
                    // `self.0.1` is lexed with a number in it.
                    changed.push(name.text.split('.').next().unwrap_or_default().into());
                }
            }
        }
        let fields = &program[owner].variants()[0].fields;
        changed
            .iter()
            .all(|name: &Name| fields.iter().any(|field| field.name == *name))
            .then_some(changed)
    }
}

/// Whether the `self.field` at `at` is surely only read.
fn is_read(body: &Tokens, at: usize) -> bool {
    let mut end = at + 3;
    while body[end].is(".") && !body[end + 2].opens(Delimiter::Paren) && !body[end + 2].is("::") {
        end += 2;
    }
    let (before, next) = (&body[..at], &body[end]);
    let is_assignment =
        next.text.ends_with('=') && !matches!(next.text.as_str(), "==" | "!=" | "<=" | ">=");
    let is_changing_call = next.is(".") && !only_reads(&body[end + 1].text, body[end + 2].len > 2);
    let is_borrowed = before
        .iter()
        .rev()
        .find(|token| !token.is_open() && !token.is("*"))
        .is_some_and(|token| token.is("mut"));
    let binds_mutably = || body.windows(2).any(|pair| pair[0].is("ref") && pair[1].is("mut"));
    let is_in_pattern = || {
        enclosing(before)
            .any(|open| body.get(open + body[open].len as usize).is_some_and(|after| after.is("=")))
    };
    let is_in_macro = || {
        enclosing(before).any(|open| {
            open > 1
                && body[open - 1].is("!")
                && body[open - 2].is_name()
                && !only_formats(&body[open - 2], open + 1 == at)
        })
    };
    !(is_assignment
        || is_changing_call
        || is_borrowed
        || next.opens(Delimiter::Bracket)
        || next.opens(Delimiter::Paren)
        || binds_mutably()
        || is_in_pattern()
        || is_in_macro())
}

/// Where the groups open that are still open after these tokens.
fn enclosing(before: &[Token]) -> impl Iterator<Item = usize> {
    (0..before.len()).filter(|&open| open + before[open].len as usize > before.len())
}

fn only_formats(name: &Token, is_first_argument: bool) -> bool {
    let name = name.text.trim_start_matches("debug_");
    name.starts_with("assert")
        || matches!(name, "format" | "panic" | "matches" | "vec" | "if" | "while" | "return")
        || name.starts_with("write") && !is_first_argument
}
