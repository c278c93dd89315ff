//! Tells text that is being typed from text that is meant, so that an editor can keep its last result.

use std::sync::Arc;

use crate::config::{self, Config, ConfigError, SpaceConfig};
use crate::scan::Written;
use crate::source::lex::lex_file;
use crate::source::token::{FileId, Token};
use crate::source::{on_deep_stacks, parse, parses};
use crate::text::SourceText;

/// Whether the Rust that parsed in `before` no longer does in `after`.
pub fn is_half_typed(before: &Arc<SourceText>, after: &Arc<SourceText>, edition: u16) -> bool {
    let (old, new) = (before.text().as_bytes(), after.text().as_bytes());
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let is_whole = |file, at| parses(file, edition, at) && assertion_parses(file, edition, at);
    let broke = |was, is| !is_whole(after, is) && is_whole(before, was);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    // A change within one line is within one function.
    broke(head, head) || new[head..new_end].contains(&b'\n') && broke(old_end, new_end)
}

/// A macro's arguments are only tokens to the parser, but an assertion's must be expressions.
fn assertion_parses(file: &SourceText, edition: u16, edited: usize) -> bool {
    let Ok(lexed) = lex_file(file.text(), FileId::NONE, edition) else { return false };
    let tokens = &lexed.tokens;
    let is_assertion = |name: &Token| {
        matches!(name.text.trim_start_matches("debug_"), "assert" | "assert_eq" | "assert_ne")
    };
    let mut calls =
        tokens.windows(3).enumerate().take_while(|(_, call)| call[2].span.range().start < edited);
    calls.all(|(index, call)| {
        let is_call = call[1].is("!") && call[2].is_open() && is_assertion(&call[0]);
        let is_edited = || {
            tokens
                .slice(index + 2..index + 2 + call[2].len as usize)
                .span()
                .range()
                .contains(&edited)
        };
        !(is_call && is_edited())
            || on_deep_stacks(|| {
                let arguments = parse::arguments(&tokens.inside(index + 2));
                arguments.iter().all(|argument| parse::expr(argument).is_ok())
            })
    })
}

/// Whether a config names the space, or is too broken to tell.
pub fn may_declare(file: &Arc<SourceText>, name: &str) -> bool {
    spaces_in(file).is_none_or(|spaces| spaces.iter().any(|(other, _)| other.text == name))
}

type Declared = (Written, Result<Arc<SpaceConfig>, ConfigError>);

/// `None` if the file as a whole cannot be read.
pub(super) fn spaces_in(file: &Arc<SourceText>) -> Option<Vec<Declared>> {
    if file.path().ends_with(config::FILE_NAME) {
        return Some(Config::parse(file).ok()?.spaces);
    }
    let mut spaces = Vec::new();
    for section in ["package", "workspace"] {
        let config = Config::parse_manifest(file, section).ok()?;
        spaces.extend(config.into_iter().flat_map(|config| config.spaces));
    }
    Some(spaces)
}
