//! Turns the code blocks in docs into crates of their own, as rustdoc does.

use std::ops::Range;
use std::sync::Arc;

use super::collect::Collector;
use super::{CrateId, CrateKind, DefId, Program, ScopeId, Sources};
use crate::source::ast::{Attr, Block, ItemKind, Items, StmtKind};
use crate::source::doctest::{DocLine, Doctest, Mode, doctests};
use crate::source::parse::{self, SyntaxError};
use crate::source::token::{FileId, Mark, Name, Span};
use crate::source::{ParsedFile, lex};

/// The docs of one item.
pub(super) struct Documented {
    pub attrs: Vec<Attr>,
    pub scope: ScopeId,
    pub owner: Option<DefId>,
    /// `None` for the module `scope` itself.
    pub name: Option<Name>,
    pub is_sure: bool,
}

/// One doctest, loaded as a crate.
pub struct DoctestCrate {
    /// The path of the documented item.
    pub item: String,
    pub fence: Span,
    pub mode: Mode,
    /// False behind a `cfg` that cannot be decided.
    pub is_sure: bool,
    pub krate: CrateId,
    /// What follows `covaudit:` in its comments.
    pub directives: Vec<Span>,
    pub code: Result<DocCode, SyntaxError>,
}

pub enum DocCode {
    Statements(Block),
    /// Its items, `main` among them, are those of its crate.
    Main,
}

impl Program {
    /// The doctests of a library whose text `is_wanted` accepts.
    pub fn doctests(
        &self,
        sources: Sources,
        library: CrateId,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Vec<DoctestCrate> {
        use rayon::prelude::*;
        let of_item = |docs: &Documented| {
            let mut tests = Vec::new();
            for (file, ranges) in self.doc_texts(sources, library, docs) {
                let text = file.text.text();
                if !ranges.iter().any(|(range, _)| is_wanted(&text[range.clone()])) {
                    continue;
                }
                let lines: Vec<_> =
                    ranges.into_iter().flat_map(|(range, form)| lines(text, range, form)).collect();
                let wanted = doctests(&lines).into_iter().filter(|test| {
                    test.mode != Mode::NotRun
                        && test.lines.iter().any(|line| is_wanted(&text[line.clone()]))
                });
                tests.extend(wanted.map(|test| self.doctest(sources, library, docs, &file, test)));
            }
            tests
        };
        self[library].contents().docs.par_iter().flat_map_iter(of_item).collect()
    }

    /// The pieces of an item's docs, grouped by the file that holds them.
    fn doc_texts(
        &self,
        sources: Sources,
        krate: CrateId,
        docs: &Documented,
    ) -> Vec<(Arc<ParsedFile>, Vec<Piece>)> {
        let mut texts: Vec<(Arc<ParsedFile>, Vec<_>)> = Vec::new();
        for attr in &docs.attrs {
            let value = if attr.name() == "doc" { attr.value() } else { Some(attr.tokens.clone()) };
            let Some(value) = value.filter(|value| !value.is_empty()) else { continue };
            let piece = if Attr::new(&value, attr.span).is_doc_comment() {
                self.file(value[0].span.file)
                    .map(|file| (file, value[0].span.range(), Form::Comments))
            } else if attr.name() != "doc" {
                continue;
            } else if let Some(bang) = value.find("!").filter(|_| value.mentions("include_str")) {
                let path = self.included_path(krate, &value.inside(bang + 1), attr.span);
                let file = path.and_then(|path| self.read_file(sources, krate, &path).ok());
                file.map(|file| (Arc::clone(&file), 0..file.text.text().len(), Form::Plain))
            } else {
                // Only a string without escapes stands in its file as it reads.
                let (literal, span) = (value[0].string(), value[0].span);
                let start = literal.as_ref().and_then(|text| value[0].text.find(text.as_str()));
                let range = start.zip(literal).map(|(at, text)| {
                    span.start as usize + at..span.start as usize + at + text.len()
                });
                self.file(span.file).zip(range).map(|(file, range)| (file, range, Form::Plain))
            };
            // A missing piece could open or close a fence, so nothing after it can be trusted.
            let Some((file, range, form)) = piece else { break };
            match texts.last_mut() {
                Some((last, ranges)) if last.id == file.id => ranges.push((range, form)),
                _ => texts.push((file, vec![(range, form)])),
            }
        }
        texts
    }

    fn doctest(
        &self,
        sources: Sources,
        library: CrateId,
        docs: &Documented,
        file: &ParsedFile,
        test: Doctest,
    ) -> DoctestCrate {
        let of = &self[library];
        let mut externs = (*of.externs).clone();
        externs.insert(of.name.clone(), Some(library));
        let (name, dir) = ("doctest".into(), of.manifest_dir.clone());
        let krate = self.add_crate(
            name,
            of.package,
            CrateKind::Doctest,
            of.edition,
            dir,
            Arc::new(externs),
        );
        let mut code = String::new();
        let mut starts = Vec::new();
        for line in &test.lines {
            starts.push(code.len());
            code.push_str(&file.text.text()[line.clone()]);
            code.push('\n');
        }
        let place = |offset: usize| {
            let line = starts.partition_point(|&start| start <= offset) - 1;
            (test.lines[line].start + offset - starts[line]).min(test.lines[line].end)
        };
        let lexed = lex::lex(&code, file.id, of.edition, place);
        let directives =
            lexed.iter().flat_map(|lexed| &lexed.directives).map(|range| span(file.id, range));
        let directives = directives.collect();
        let mut items = Items::default();
        let code = lexed.and_then(|lexed| parse::statements(&lexed.tokens)).map(|block| {
            let declared = block.stmts.iter().filter_map(|stmt| match &stmt.kind {
                StmtKind::Item(item) => Some(Arc::clone(item)),
                _ => None,
            });
            let has_main = declared.clone().any(|item| item.ident.name == "main");
            items.items = declared
                .filter(|item| has_main || matches!(item.kind, ItemKind::ExternCrate(_)))
                .collect();
            if has_main { DocCode::Main } else { DocCode::Statements(block) }
        });
        Collector::new(self, sources, krate)
            .crate_from(&items, file.text.path().to_owned())
            .index_impls();
        let owner = docs.owner.map(|owner| self[owner].owner_name());
        let path =
            self.module_path(docs.scope).into_iter().skip(1).chain(owner).chain(docs.name.clone());
        let item = path.filter(|name| !name.is_empty()).collect::<Vec<_>>().join("::");
        let fence = span(file.id, &test.fence);
        DoctestCrate {
            item,
            fence,
            mode: test.mode,
            is_sure: docs.is_sure,
            krate,
            directives,
            code,
        }
    }
}

fn span(file: FileId, range: &Range<usize>) -> Span {
    Span { file, start: range.start as u32, end: range.end as u32, mark: Mark::NONE }
}

type Piece = (Range<usize>, Form);

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Comments,
    Plain,
}

/// The lines of Markdown in a piece of docs.
fn lines(text: &str, range: Range<usize>, form: Form) -> Vec<DocLine<'_>> {
    let piece = text[range].trim_start_matches('\u{feff}');
    let is_block = form == Form::Comments && piece.starts_with("/*");
    let piece = if is_block { piece[3..].trim_end_matches("*/") } else { piece };
    let starred = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('*');
    let has_stars = is_block && piece.lines().skip(1).all(starred);
    let lines = piece.split('\n').map(|line| line.trim_end_matches('\r')).filter_map(|line| {
        let trimmed = line.trim_start();
        match form {
            Form::Comments if has_stars => Some(trimmed.strip_prefix('*').unwrap_or(line)),
            Form::Comments if !is_block && trimmed.starts_with("////") => None,
            Form::Comments if !is_block => {
                trimmed.strip_prefix("///").or(trimmed.strip_prefix("//!"))
            }
            _ => Some(line),
        }
    });
    lines
        .filter_map(|line| Some(DocLine { text: line, offset: text.substr_range(line)?.start }))
        .collect()
}
