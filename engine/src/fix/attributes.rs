//! The attributes that a new test takes over from its model.

use super::code::{self, quote};
use super::{home, parameters};
use crate::source::ast::Attr;
use crate::source::program::{DefId, Program};
use crate::source::token::{Span, Tokens};

pub const TEST: &str = "#[test]";

/// The attributes that say when and how a test runs, without those that list cases or expect a panic.
pub fn inherited(program: &Program, test: DefId) -> Vec<String> {
    let def = &program[test];
    let is_kept = |attr: &&Attr| {
        let is_about_cases = parameters::LISTS
            .iter()
            .chain(&["should_panic", "rstest"])
            .any(|name| attr.tokens.mentions(name));
        matches!(attr.name(), "cfg" | "cfg_attr" | "allow" | "test" | "serial") && !is_about_cases
    };
    let own = def
        .item
        .attrs
        .iter()
        .filter(is_kept)
        .map(|attr| quote("#[$]", &[&code::written(&attr.tokens)]));
    let around = def
        .written_by
        .and_then(|span| home::tokens_at(program, Span { start: 0, end: span.start, ..span }));
    let mut all: Vec<String> = around
        .iter()
        .flat_map(conditions_at_end)
        .chain(own)
        .map(|attr| code::print(&attr))
        .collect();
    if !def.item.attrs.iter().filter(is_kept).any(|attr| attr.name() == "test") {
        all.push(TEST.to_owned());
    }
    all
}

/// The `#[cfg(..)]` with which `before` ends.
fn conditions_at_end(before: &Tokens) -> Option<Tokens> {
    let open = before
        .iter()
        .enumerate()
        .rposition(|(at, token)| token.is_open() && at + token.len as usize == before.len())?;
    (before[..open].last()?.is("#") && before[open + 1].is("cfg")).then(|| before.skip(open - 1))
}
