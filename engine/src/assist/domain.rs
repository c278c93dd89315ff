//! Adds a value that a test uses to its parameter's domain.
//!
//! Invariant: an edit is returned only if an audit of the changed config accepts that value.

use super::spelling::{toml_string, toml_value};
use super::{Refusal, list};
use crate::audit::{Auditor, SpaceAudit};
use crate::fix::apply;
use crate::prose;
use crate::scan::{Cell, CellValue};
use crate::source::lex::lex_text;
use crate::space::{Param, ParamId, Scalar, Value};
use crate::text::{Edit, Files, Location};

/// How a value, as the scanner shows it, can join a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    Value,
    /// Some part of it is unknown and shown as `_`, which makes it a pattern.
    Class,
}

impl Addition {
    /// `None` if the parameter has no list, as with `"auto"`, or `shown` was cut short.
    pub fn new(space: &SpaceAudit, param: ParamId, shown: &str) -> Option<Self> {
        list_of(space, param).and(Self::of(shown))
    }

    pub(super) fn of(shown: &str) -> Option<Self> {
        let tokens = lex_text(shown).ok()?;
        let has = |text| tokens.iter().any(|token| token.is(text));
        let is_cut_short = has(".") || has("..");
        (!is_cut_short).then_some(if has("_") { Self::Class } else { Self::Value })
    }
}

/// `space` must come from the last audit of `files` by `auditor`.
pub fn add_value(
    auditor: &mut Auditor,
    files: &Files,
    space: &SpaceAudit,
    param: ParamId,
    shown: &str,
) -> Result<Vec<Edit>, Refusal> {
    let gone = || Refusal(format!("no test uses `{}` any more", prose::abridged(shown)));
    let cell = cell_with(space, param, shown).ok_or_else(gone)?;
    let mut reason = "a config cannot spell it, so give it a class".to_owned();
    if let Some(list) = list_of(space, param) {
        for item in items(space.space().param(param), shown, cell.at.text()) {
            let edits = list::append(list, &item);
            let mut changed = files.clone();
            changed.set(list.path(), apply(&edits).remove(0).after);
            let audit = auditor.audit(&changed).map_err(|error| Refusal(error.to_string()))?;
            let is_it = |other: &&SpaceAudit| {
                other.name() == space.name() && other.config.name.at.path() == list.path()
            };
            match audit.spaces.iter().find(is_it) {
                Some(after) if cell_with(after, param, shown).is_none() => return Ok(edits),
                Some(_) => {}
                None => {
                    let mut errors = audit.findings.iter().filter(|it| it.code.is_fatal());
                    let error = errors.find(|error| error.at.path() == list.path());
                    reason = error.map_or(reason, |error| error.message.clone());
                }
            }
        }
    }
    Err(Refusal(format!("`{}` cannot be added: {reason}", prose::abridged(shown))))
}

fn list_of(space: &SpaceAudit, param: ParamId) -> Option<&Location> {
    space.config.params.as_ref()?[param.0].values_at.as_ref()
}

fn cell_with<'a>(space: &'a SpaceAudit, param: ParamId, shown: &str) -> Option<&'a Cell> {
    let mut cells = space.scan.as_ref()?.calls.iter().map(|call| &call.cells[param.0]);
    cells.find(|cell| matches!(&cell.value, CellValue::Outside(value) if value == shown))
}

/// The TOML items to try, best first. `written` is the argument in the test.
pub(super) fn items(param: &Param, shown: &str, written: &str) -> Vec<String> {
    match Addition::of(shown) {
        Some(Addition::Value) => {
            // The scanner's spelling drops what does not change a value, such as `Box::new` or
            // `.into()`, and so may not compile in the cases that `fix` writes.
            let head = shown.find(['(', '{']).map(|open| shown[..open].trim_end());
            let is_alike = head.is_some_and(|head| written.starts_with(head) && written != shown);
            let written = (is_alike && !written.contains('\n')).then_some(written);
            written.into_iter().chain([unquoted(param, shown)]).map(toml_value).collect()
        }
        Some(Addition::Class) => {
            let (name, pattern) = (toml_string(&class_name(param, shown)), toml_string(shown));
            vec![format!("{{ name = {name}, match = {pattern} }}")]
        }
        None => Vec::new(),
    }
}

/// Where the list spells strings without Rust's quotes, so does the new value.
fn unquoted<'a>(param: &Param, source: &'a str) -> &'a str {
    let is_plain_text = |value: &Value| value.scalar == Some(Scalar::Text(value.label.clone()));
    let is_wordlike = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c))
            && text.parse::<bool>().is_err()
    };
    let text = source.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    text.filter(is_wordlike).filter(|_| param.values.iter().any(is_plain_text)).unwrap_or(source)
}

/// After the last variant in `pattern`: `custom` for `Some(Kind::Custom(_))`.
fn class_name(param: &Param, pattern: &str) -> String {
    let mut words = pattern.rsplit(|character: char| !character.is_alphanumeric());
    let stem = words.find(|word| word.starts_with(char::is_uppercase));
    let stem = stem.map_or("other".to_owned(), str::to_lowercase);
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    let mut names = std::iter::once(stem.clone()).chain(numbered);
    names.find(|name| param.find(name).is_none()).expect("a domain is finite")
}
