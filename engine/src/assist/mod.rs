//! What an editor adds to an audit: where gaps are shown, small edits, and look-ups in a config.
//!
//! Knows no protocol. Invariant: it returns edits and writes nothing, and its edits only insert.

mod annotate;
mod cases;
mod completion;
mod cursor;
mod declare;
mod definition;
mod domain;
mod forbid;
mod gaps;
mod keys;
mod last_good;
mod list;
mod proposer;
mod repeats;
mod spelling;
#[cfg(test)]
mod tests;

pub use annotate::{Comment, annotate};
pub use cases::{Inserted, insert_cases};
pub use completion::{Completion, CompletionKind, complete};
pub use declare::{declare, function_on_line};
pub use definition::definition;
pub use domain::{Addition, add_value};
pub use forbid::forbid;
pub use gaps::{TestShare, brief, is_gap, nearest_gaps, spread, test_shares};
pub use last_good::{is_half_typed, may_declare};
pub use proposer::Proposer;
pub use repeats::without_repeats;
pub use spelling::short_label;

use crate::text::{Edit, Location};

/// Why an edit cannot be made, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// The part of `at` that lies on its first line.
pub fn first_line(at: &Location) -> Location {
    let length = at.text().lines().next().map_or(0, str::len);
    Location::new(&at.file, at.range.start..at.range.start + length)
}

/// Inserts `text` at `offset` in the file of `near`, with that file's line ends.
fn insert(near: &Location, offset: usize, text: &str) -> Edit {
    let is_crlf = near.file.text().contains("\r\n");
    let text = if is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
    Edit { at: Location::new(&near.file, offset..offset), text }
}

/// Where the line that holds `offset` ends, before its line break.
fn line_end(text: &str, offset: usize) -> usize {
    offset + text[offset..].lines().next().map_or(0, str::len)
}
