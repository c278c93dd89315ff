//! Lays new code out as its file would have it: indentation, line ends and rustfmt's line breaks.
//!
//! Invariant: the text around a draft is never changed, except by inserting white space into a
//! well-formatted statement that the draft makes longer.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::indent::Indent;
use crate::text::{Edit, Location, SourceText};

/// Stands on a line of its own before and after each piece that a formatter is given.
const FENCE: &str = "// covaudit: piece";

/// Formats new code. Without an answer the code is laid out one statement to a line.
pub trait Formatter: Sync {
    fn format(&self, snippet: &Snippet) -> Option<String>;

    /// The settings that rule at `path`. The code for all files that share them is one snippet.
    fn settings(&self, _path: &Path) -> Option<PathBuf> {
        None
    }
}

/// Leaves code as it is.
pub struct Unformatted;

impl Formatter for Unformatted {
    fn format(&self, _: &Snippet) -> Option<String> {
        None
    }
}

/// A whole source file, made up to hold what will go into the file at `path` and others like it.
pub struct Snippet<'a> {
    pub source: &'a str,
    pub path: &'a Path,
    pub edition: u16,
    /// `None` if that file has nothing indented yet.
    pub indent: Option<Indent>,
}

/// The end of the line on which code ends at `offset`, if only a comment follows it; else `offset`.
fn past_comment(file: &SourceText, offset: usize) -> usize {
    let rest = file.text()[offset..].lines().next().unwrap_or_default();
    let is_free = rest.trim().is_empty() || rest.trim_start().starts_with("//");
    if is_free { offset + rest.len() } else { offset }
}

/// A line of new code, which may hold a literal with line breaks, and its depth within the draft.
pub(super) type Line = (usize, String);

/// New code before it is laid out. All its line ends are `\n`.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub at: Location,
    pub edition: u16,
    /// The indentation of the outermost lines.
    pub margin: String,
    /// What comes before the first line's code, its indentation included.
    pub lead: String,
    pub lines: Vec<Line>,
    pub trail: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Items,
    Statements,
    /// A part of the statement in this range, which is formatted as a whole.
    Within(Range<usize>),
    Verbatim,
}

impl Draft {
    /// Lines of their own after the code that ends at `offset`.
    pub fn after(
        file: &Arc<SourceText>,
        offset: usize,
        margin: &str,
        edition: u16,
        kind: Kind,
    ) -> Self {
        let offset = past_comment(file, offset);
        let (at, lead) = (Location::new(file, offset..offset), format!("\n{margin}"));
        Self {
            at,
            edition,
            margin: margin.to_owned(),
            lead,
            lines: Vec::new(),
            trail: String::new(),
            kind,
        }
    }

    fn plain(&self, step: &str) -> String {
        let line = |(depth, code): &Line| match code.is_empty() {
            true => String::new(),
            false => format!("{}{}{code}", self.margin, step.repeat(*depth)),
        };
        self.lines.iter().map(line).collect::<Vec<_>>().join("\n").trim_start().to_owned()
    }

    fn edit(&self, code: &str) -> Edit {
        Edit { at: self.at.clone(), text: format!("{}{code}{}", self.lead, self.trail) }
    }
}

/// The edits for the drafts, in the order of their places.
pub(super) fn lay_out(drafts: &[Draft], formatter: &dyn Formatter) -> Vec<Edit> {
    let mut drafts: Vec<&Draft> = drafts.iter().collect();
    drafts.sort_by_key(|draft| draft.at.key());
    let mut pages: Vec<Page> =
        drafts.chunk_by(|a, b| a.at.path() == b.at.path()).map(Page::new).collect();
    // Starting the formatter costs far more than its work.
    let mut batches: BTreeMap<_, Vec<&mut Page>> = BTreeMap::new();
    for page in pages.iter_mut().filter(|page| page.groups.iter().any(|it| !it.pieces.is_empty())) {
        let style = (formatter.settings(page.first.at.path()), page.first.edition, page.indent);
        batches.entry(style).or_default().push(page);
    }
    batches.into_par_iter().for_each(|(_, mut pages)| format(&mut pages, formatter));
    pages.into_iter().flat_map(Page::finish).collect()
}

/// Formats pages of one style together or, if the formatter refuses that, each alone.
fn format(pages: &mut [&mut Page], formatter: &dyn Formatter) {
    let (first, indent) = (pages[0].first, pages[0].indent);
    let (step, groups) = (Indent::step(indent), || pages.iter().flat_map(|page| &page.groups));
    let source: String = groups().map(|group| group.wrapped(&step)).collect();
    let snippet =
        Snippet { source: &source, path: first.at.path(), edition: first.edition, indent };
    let formatted = formatter.format(&snippet).unwrap_or_default();
    let mut pieces = formatted.split(FENCE).skip(1).step_by(2).map(|piece| piece.trim().to_owned());
    if pieces.clone().count() == groups().map(|group| group.pieces.len()).sum::<usize>() {
        for group in pages.iter_mut().flat_map(|page| &mut page.groups) {
            group.formatted = pieces.by_ref().take(group.pieces.len()).collect();
        }
    } else if pages.len() > 1 {
        pages.chunks_mut(1).for_each(|page| format(page, formatter));
    }
}

/// The drafts for one file.
struct Page<'a> {
    first: &'a Draft,
    indent: Option<Indent>,
    groups: Vec<Group<'a>>,
}

impl<'a> Page<'a> {
    fn new(drafts: &[&'a Draft]) -> Self {
        let indent = Indent::of(drafts[0].at.file.text());
        let shares_statement =
            |a: &&Draft, b: &&Draft| matches!(a.kind, Kind::Within(_)) && a.kind == b.kind;
        let groups =
            drafts.chunk_by(shares_statement).map(|run| Group::new(run, &Indent::step(indent)));
        Self { first: drafts[0], indent, groups: groups.collect() }
    }

    fn finish(self) -> Vec<Edit> {
        let mut edits: Vec<Edit> = self.groups.into_iter().flat_map(Group::finish).collect();
        if ends_lines_with_crlf(self.first.at.file.text()) {
            edits.iter_mut().for_each(|edit| edit.text = edit.text.replace('\n', "\r\n"));
        }
        edits
    }
}

fn ends_lines_with_crlf(text: &str) -> bool {
    2 * text.matches("\r\n").count() > text.matches('\n').count()
}

/// Drafts that are formatted together.
struct Group<'a> {
    first: &'a Draft,
    plain: Vec<Edit>,
    /// The new code; or a statement as it is, and as it will be.
    pieces: Vec<String>,
    /// Empty, or one for each piece.
    formatted: Vec<String>,
}

impl<'a> Group<'a> {
    fn new(drafts: &[&'a Draft], step: &str) -> Self {
        let first = drafts[0];
        let plain: Vec<_> = drafts.iter().map(|draft| draft.edit(&draft.plain(step))).collect();
        let pieces = match &first.kind {
            _ if !first.margin.replace(step, "").is_empty() => Vec::new(),
            Kind::Verbatim => Vec::new(),
            Kind::Items | Kind::Statements => vec![first.plain(step)],
            Kind::Within(range) => {
                let old = &first.at.file.text()[range.clone()];
                let mut new = old.to_owned();
                for edit in plain.iter().rev() {
                    new.insert_str(edit.at.range.start - range.start, &edit.text);
                }
                vec![old.replace("\r\n", "\n"), new.replace("\r\n", "\n")]
            }
        };
        Self { first, plain, pieces, formatted: Vec::new() }
    }

    /// The pieces, nested as deeply as they will stand.
    fn wrapped(&self, step: &str) -> String {
        let margin = &self.first.margin;
        let mut openers = vec!["mod m {\n"; margin.len() / step.len()];
        if let Some(last) = openers.last_mut().filter(|_| self.first.kind != Kind::Items) {
            *last = "fn f() {\n";
        }
        let (open, close) = (openers.concat(), "}\n".repeat(openers.len()));
        let wrap =
            |piece| format!("{open}{margin}{FENCE}\n{margin}{piece}\n{margin}{FENCE}\n{close}");
        self.pieces.iter().map(wrap).collect()
    }

    fn finish(self) -> Vec<Edit> {
        match (&self.first.kind, &self.formatted[..]) {
            (Kind::Within(range), [old, new]) if *old == self.pieces[0] => {
                insertions(&Location::new(&self.first.at.file, range.clone()), new)
                    .unwrap_or(self.plain)
            }
            (_, [code]) => vec![self.first.edit(code)],
            _ => self.plain,
        }
    }
}

/// The insertions that turn the text at `old` into `new`, if there are any.
fn insertions(old: &Location, new: &str) -> Option<Vec<Edit>> {
    let (mut edits, mut rest) = (Vec::new(), new);
    let mut insert = |offset: usize, text: &str| {
        let offset = old.range.start + offset;
        let at = Location::new(&old.file, offset..offset);
        edits.extend((!text.is_empty()).then(|| Edit { at, text: text.to_owned() }));
    };
    for (offset, kept) in old.text().char_indices().filter(|&(_, kept)| kept != '\r') {
        let (skipped, after) = rest.split_once(kept)?;
        insert(offset - usize::from(old.text()[..offset].ends_with('\r')), skipped);
        rest = after;
    }
    insert(old.range.len(), rest);
    Some(edits)
}
