//! How a file is indented.

use crate::text::{Location, SourceText};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Indent {
    Tab,
    Spaces(usize),
}

impl Indent {
    /// The commonest step into a block.
    pub(super) fn of(text: &str) -> Option<Self> {
        let mut votes = [0_usize; 9];
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        for (line, next) in lines.clone().zip(lines.skip(1)) {
            if line.trim_end().ends_with('{') {
                match margin(next).strip_prefix(margin(line)) {
                    Some("\t") => votes[0] += 1,
                    Some(step) if (1..votes.len()).contains(&step.len()) => votes[step.len()] += 1,
                    _ => {}
                }
            }
        }
        let (width, _) =
            votes.iter().enumerate().filter(|(_, n)| **n > 0).max_by_key(|(_, n)| **n)?;
        Some(if width == 0 { Self::Tab } else { Self::Spaces(width) })
    }

    /// The text of one step.
    pub(super) fn step(indent: Option<Self>) -> String {
        match indent.unwrap_or(Self::Spaces(4)) {
            Self::Tab => "\t".to_owned(),
            Self::Spaces(width) => " ".repeat(width),
        }
    }
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The white space that starts the line of `offset`.
pub(super) fn margin_at(file: &SourceText, offset: usize) -> &str {
    margin(&file.text()[file.line_start(offset)..])
}

/// The indentation of the lines within the braces at `block`.
pub(super) fn margin_within(block: &Location) -> String {
    let outer = margin_at(&block.file, block.range.start);
    let first = block.text().lines().skip(1).find(|line| !line.trim().is_empty());
    match first.map(margin).filter(|inner| inner.len() > outer.len()) {
        Some(inner) => inner.to_owned(),
        None => outer.to_owned() + &Indent::step(Indent::of(block.file.text())),
    }
}
