//! A mistake in a config, with its place and its mend.

use std::ops::Range;

use crate::prose;
use crate::scan::Written;
use crate::text::{Edit, Location};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ConfigError {
    pub message: String,
    pub at: Location,
    pub help: Option<String>,
    /// Corrects a typo.
    pub mend: Option<Box<Edit>>,
    /// The file is not TOML at all.
    pub is_syntax: bool,
}

impl ConfigError {
    pub fn new(at: Location, message: impl Into<String>) -> Self {
        Self { message: message.into(), at, help: None, mend: None, is_syntax: false }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the choice that the text at this error's place misspells, or else lists them all
    /// after the words `lead`.
    pub fn suggest<'a>(self, lead: &str, choices: impl Iterator<Item = &'a str> + Clone) -> Self {
        let written = self.at.text();
        let word = written.trim_matches(['"', '\'']);
        let shortened = choices.clone().filter_map(|choice| Some(choice.rsplit_once("::")?.1));
        let Some(choice) = prose::closest(
            word,
            choices.clone().chain(shortened.filter(|last| !last.contains(')'))),
        ) else {
            return self.help(format!("{lead} {}", prose::code_list(choices)));
        };
        // Any other character might need escapes, which depend on the kind of TOML string.
        let is_plain = choice.chars().all(|c| c.is_alphanumeric() || "_-:".contains(c));
        let text = written.replacen(word, choice, 1);
        let mend = is_plain.then(|| Box::new(Edit { at: self.at.clone(), text }));
        Self { mend, ..self.help(format!("did you mean `{choice}`?")) }
    }
}

/// The place of a part of a TOML string, or of the whole string if escapes hide the part.
pub fn place_within(written: &Written, part: Range<usize>) -> Location {
    let source = written.at.text();
    let quotes = if source.starts_with("\"\"\"") || source.starts_with("'''") { 3 } else { 1 };
    let inner = source.get(..source.len().saturating_sub(quotes)).unwrap_or_default();
    match inner.strip_suffix(written.text.as_str()) {
        Some(opening) if written.text.get(part.clone()).is_some_and(|part| !part.is_empty()) => {
            let start = written.at.range.start + opening.len();
            Location::new(&written.at.file, start + part.start..start + part.end)
        }
        _ => written.at.clone(),
    }
}
