//! The `// covaudit:` comments, which settle what the scanner cannot.

use rustc_hash::FxHashMap;

use super::eval::Step;
use super::{Problem, Written};
use crate::source::lex;
use crate::source::program::Program;
use crate::source::token::{FileId, Span};
use crate::text::Location;

#[derive(Clone, Debug, PartialEq)]
pub enum Directive {
    Runs(Location),
    Ignore,
    Value { name: Written, value: Written },
    Malformed(Problem),
}

/// The directives of each file by the line of code that they speak of.
pub struct Comments<'p> {
    program: &'p Program,
    files: FxHashMap<FileId, FxHashMap<usize, Vec<Directive>>>,
}

impl<'p> Comments<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, files: FxHashMap::default() }
    }

    /// Adds those of a doctest, which stand within doc comments.
    pub fn add_doctest(&mut self, directives: &[Span]) {
        for (span, at) in
            directives.iter().filter_map(|&span| Some((span, self.program.locate(span)?)))
        {
            let lines = self.lines_of(span.file);
            add(lines, &at);
        }
    }

    /// Those on or above a call, or on or above anything that leads to it.
    pub fn on(&mut self, steps: &[Step]) -> Vec<Directive> {
        let mut found = Vec::new();
        for step in steps {
            let end =
                Span { start: step.span.end.saturating_sub(1).max(step.span.start), ..step.span };
            for directive in [step.span, end, step.tokens.span(), step.statement]
                .into_iter()
                .flat_map(|span| self.at(span))
            {
                if !found.contains(&directive) {
                    found.push(directive);
                }
            }
        }
        found
    }

    /// Those for the line on which `span` starts.
    pub fn at(&mut self, span: Span) -> Vec<Directive> {
        let program = self.program;
        let lines = self.lines_of(span.file);
        let line = (!lines.is_empty()).then(|| program.locate(span)).flatten().map(|at| at.line());
        line.and_then(|line| lines.get(&line)).cloned().unwrap_or_default()
    }

    fn lines_of(&mut self, id: FileId) -> &mut FxHashMap<usize, Vec<Directive>> {
        self.files.entry(id).or_insert_with(|| {
            let mut lines = FxHashMap::default();
            if let Some(file) =
                self.program.file(id).filter(|file| file.text.text().contains("covaudit:"))
            {
                let directives = file.lexed().into_iter().flat_map(|lexed| &lexed.directives);
                directives
                    .for_each(|range| add(&mut lines, &Location::new(&file.text, range.clone())));
            }
            lines
        })
    }
}

/// A comment after code speaks of its own line, and one by itself of the next line with code.
fn add(lines: &mut FxHashMap<usize, Vec<Directive>>, comment: &Location) {
    let text = comment.file.text();
    let code_of = |line: &str| {
        let line = line.trim_start_matches('\u{feff}').trim_start();
        let line = line.strip_prefix("///").or(line.strip_prefix("//!")).unwrap_or(line);
        let line = line.trim_start().trim_start_matches("# ").trim_start();
        !line.is_empty() && !line.starts_with("//") && !line.starts_with("#[")
    };
    let from_here = text[comment.file.line_start(comment.range.start)..].lines();
    let skipped = from_here.take_while(|line| !code_of(line)).count();
    lines.entry(comment.line() + skipped).or_default().extend(parse(comment));
}

/// Reads `runs`, `ignore` and `name = value`, with commas between them.
pub fn parse(comment: &Location) -> Vec<Directive> {
    let text = comment.text();
    let place = |part: &str| {
        let within = text.substr_range(part).expect("each part is cut from the comment");
        let start = comment.range.start + within.start;
        Written { text: part.into(), at: Location::new(&comment.file, start..start + part.len()) }
    };
    let directive =
        |part: &str| match part.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            None if part == "runs" => Directive::Runs(place(part).at),
            None if part == "ignore" => Directive::Ignore,
            Some((name, value)) if !name.is_empty() && !value.is_empty() => {
                Directive::Value { name: place(name), value: place(value) }
            }
            _ => Directive::Malformed(Problem {
                message: format!("`{part}` is not something that a `covaudit:` comment can say"),
                at: place(part).at,
                help: Some(
                    "write `runs`, `ignore` or `parameter = value`, with commas between them"
                        .into(),
                ),
            }),
        };
    let parts = split(text);
    let count = parts.len();
    parts
        .into_iter()
        .map(str::trim)
        .filter(|part| !part.is_empty() || count == 1)
        .map(directive)
        .collect()
}

/// Splits at the commas outside brackets, quotes and generic arguments, and stops at a further
/// `//`.
fn split(text: &str) -> Vec<&str> {
    let end =
        lex::words(text).find(|(_, word)| word.starts_with("//")).map_or(text.len(), |(at, _)| at);
    let words: Vec<_> = lex::words(&text[..end]).collect();
    let (mut parts, mut start) = (Vec::new(), 0);
    let (mut brackets, mut angles) = (0usize, 0usize);
    for (index, &(at, word)) in words.iter().enumerate() {
        match word {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
            "<" => angles += 1,
            ">" | ">>" => angles = angles.saturating_sub(word.len()),
            // A `<` may also compare, and then the next directive starts as usual.
            "," if brackets == 0 && (angles == 0 || starts_directive(&words[index + 1..])) => {
                parts.push(&text[start..at]);
                (start, angles) = (at + 1, 0);
            }
            _ => {}
        }
    }
    parts.push(&text[start..end]);
    parts
}

fn starts_directive(words: &[(usize, &str)]) -> bool {
    matches!(words, [] | [(_, "runs" | "ignore"), ..] | [_, (_, "="), ..])
}
