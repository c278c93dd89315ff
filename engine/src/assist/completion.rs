//! What may be typed at a place in a config.

use std::ops::Range;

use super::Addition;
use super::cursor::{Cursor, Slot};
use super::keys::{keys_at, words_at};
use super::spelling::{is_word_char, name_in_rule, toml_string, toml_value, value_in_rule};
use crate::audit::SpaceAudit;
use crate::infer::{Proposal, Wanted};
use crate::prose;
use crate::scan::{CellValue, ParamSpec};
use crate::space::Param;
use crate::text::SourceText;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub kind: CompletionKind,
    pub label: String,
    pub detail: Option<String>,
    /// `text` takes the place of these bytes.
    pub replaces: Range<usize>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Function,
    Param,
    Value,
}

/// `spaces` are those of this config as last audited; `file` may have changed since. `propose`
/// says what the code suggests, and is called only where that is of use.
pub fn complete(
    file: &SourceText,
    offset: usize,
    spaces: &[&SpaceAudit],
    propose: impl FnOnce(Wanted) -> Vec<Proposal>,
) -> Vec<Completion> {
    let Some(cursor) = Cursor::at(file, offset) else { return Vec::new() };
    let mut offers = Offers { text: file.text(), offset, cursor: &cursor, list: Vec::new() };
    let keys = cursor.keys();
    if let ["space", name, within @ ..] = keys.as_slice() {
        let space = spaces.iter().copied().find(|space| space.name() == *name);
        space.iter().for_each(|space| offers.of_space(space, within));
        offers.of_code(space, within, propose);
    }
    match cursor.slot {
        Slot::Key => keys_at(&keys).for_each(|(key, about)| {
            offers.whole(CompletionKind::Key, key, about.map(str::to_owned));
        }),
        Slot::Value if cursor.is_in_array => {}
        Slot::Value => {
            words_at(&keys).for_each(|word| offers.whole(CompletionKind::Value, word, None))
        }
    }
    offers.list
}

struct Offers<'a> {
    text: &'a str,
    offset: usize,
    cursor: &'a Cursor,
    list: Vec<Completion>,
}

impl Offers<'_> {
    fn of_space(&mut self, space: &SpaceAudit, keys: &[&str]) {
        let params = space.space().params();
        let named = |name: &str| params.iter().position(|param| param.name == name);
        match (keys, self.cursor.slot) {
            (["rows" | "must-include"], Slot::Key) | (["stronger", "params"], Slot::Value) => {
                for param in params {
                    self.whole(CompletionKind::Param, &param.name, Some(values_of(param)));
                }
            }
            (["rows" | "must-include", name] | ["params", name, "default"], Slot::Value) => {
                for value in named(name).iter().flat_map(|&param| &params[param].values) {
                    self.whole(CompletionKind::Value, &value.label, None);
                }
            }
            (["params", name] | ["params", name, "values" | "invalid"], Slot::Value) => {
                let calls = space.scan.iter().flat_map(|scan| scan.calls.iter());
                for cell in calls.filter_map(|call| call.cells.get(named(name)?)) {
                    if let CellValue::Outside(value) = &cell.value
                        && Addition::of(value) == Some(Addition::Value)
                    {
                        self.whole(CompletionKind::Value, value, Some("a test uses it".into()));
                    }
                }
            }
            (["forbid" | "require"] | ["forbid" | "require", "when"], Slot::Value) => {
                self.in_rule(params)
            }
            (["template"], Slot::Value) if self.follows_dollar() => self.names_in_string(params),
            _ => {}
        }
    }

    fn of_code(
        &mut self,
        space: Option<&SpaceAudit>,
        keys: &[&str],
        propose: impl FnOnce(Wanted) -> Vec<Proposal>,
    ) {
        if (keys, self.cursor.slot) == (&["call"], Slot::Value) {
            for proposal in propose(Wanted::All) {
                let options =
                    prose::list(proposal.params.iter().map(|param| &param.spec.name.text));
                for call in &proposal.calls {
                    self.whole(CompletionKind::Function, call, Some(options.clone()));
                }
            }
            return;
        }
        let Some(space) = space.filter(|_| keys.first() == Some(&"params")) else { return };
        let Some(call) = space.config.calls.first() else { return };
        let options = || {
            propose(Wanted::Path(&call.text)).into_iter().flat_map(|it| it.params).map(|it| it.spec)
        };
        let labels = |spec: ParamSpec| {
            spec.values
                .into_iter()
                .flatten()
                .filter(|it| it.class.is_none())
                .map(|it| it.label.text)
        };
        match (&keys[1..], self.cursor.slot) {
            ([], Slot::Key) | ([_, "from"], Slot::Value) => {
                for spec in options() {
                    let name = spec.name.text.clone();
                    self.whole(CompletionKind::Param, &name, Some(prose::list(labels(spec))));
                }
            }
            ([name] | [name, "values"], Slot::Value) => {
                for label in options().filter(|spec| spec.name.text == *name).flat_map(labels) {
                    self.whole(CompletionKind::Value, &label, None);
                }
            }
            _ => {}
        }
    }

    fn in_rule(&mut self, params: &[Param]) {
        let Some(word) = self.word() else { return };
        let before = &self.text[self.cursor.content().start..word.start];
        let Some(param) = compared(params, before) else { return self.names_in_string(params) };
        let has_open_quote = before.ends_with('"');
        for id in param.value_ids() {
            let label = value_in_rule(params, param, id);
            let text = if has_open_quote { label.trim_matches('"') } else { &label };
            self.in_string(CompletionKind::Value, text, format!("a value of {}", param.name));
        }
    }

    fn names_in_string(&mut self, params: &[Param]) {
        for param in params {
            self.in_string(CompletionKind::Param, &name_in_rule(param), values_of(param));
        }
    }

    fn follows_dollar(&self) -> bool {
        self.word().is_some_and(|word| self.text[..word.start].ends_with('$'))
    }

    /// The word or path under the cursor, if that is within a string.
    fn word(&self) -> Option<Range<usize>> {
        word_at(self.text, self.cursor.quoted.clone()?, self.offset)
    }

    fn in_string(&mut self, kind: CompletionKind, label: &str, detail: String) {
        let Some(replaces) = self.word() else { return };
        self.push(Completion {
            kind,
            label: label.into(),
            detail: Some(detail),
            replaces,
            text: self.escaped(label),
        });
    }

    /// Offers a whole key or value.
    fn whole(&mut self, kind: CompletionKind, label: &str, detail: Option<String>) {
        let is_bare_key = label.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let text = match (&self.cursor.quoted, self.cursor.slot) {
            (Some(inside), _) if !(inside.start..=inside.end).contains(&self.offset) => return,
            (Some(_), _) => self.escaped(label),
            (None, Slot::Key) if is_bare_key => label.to_owned(),
            (None, Slot::Key) => toml_string(label),
            (None, Slot::Value) => toml_value(label),
        };
        let mut replaces = self.cursor.content();
        // Without its closing quote, the string has swallowed the rest of the line.
        if self.cursor.quoted.is_some() && replaces.end == self.cursor.token.end {
            replaces.end = self.offset;
        }
        self.push(Completion { kind, label: label.into(), detail, replaces, text });
    }

    fn escaped(&self, text: &str) -> String {
        if self.text[self.cursor.token.clone()].starts_with('\'') {
            text.to_owned()
        } else {
            text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
        }
    }

    fn push(&mut self, completion: Completion) {
        if self.list.iter().all(|other| other.label != completion.label) {
            self.list.push(completion);
        }
    }
}

fn values_of(param: &Param) -> String {
    prose::list(param.values.iter().map(|value| &value.label))
}

/// The word or path at `offset`, perhaps empty, if that lies `within` these bytes.
pub(super) fn word_at(text: &str, within: Range<usize>, offset: usize) -> Option<Range<usize>> {
    let is_part = |character| is_word_char(character) || character == ':';
    let (before, after) = (text.get(within.start..offset)?, text.get(offset..within.end)?);
    let start = within.start + before.trim_end_matches(is_part).len();
    Some(start..within.end - after.trim_start_matches(is_part).len())
}

/// The parameter whose value would follow `before`, the start of a rule.
pub(super) fn compared<'a>(params: &'a [Param], before: &str) -> Option<&'a Param> {
    let clause = ["&&", "||", "{"].iter().filter_map(|mark| before.rfind(mark)).max();
    let clause = &before[clause.unwrap_or(0)..];
    let subject = match clause.split_once("matches!(") {
        Some((_, arguments)) => arguments.split_once(',')?.0,
        None => {
            let clause = clause.trim_end_matches([' ', '\\', '"']);
            clause.strip_suffix("==").or_else(|| clause.strip_suffix("!="))?
        }
    };
    let name = subject.trim_end().rsplit(|c| !is_word_char(c) && c != '#').next()?;
    params.iter().find(|param| name_in_rule(param) == name)
}
