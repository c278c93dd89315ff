//! Where a table ends, and so how a row is added.

use std::ops::Range;

use crate::fix::indent;
use crate::fix::layout::{Draft, Kind};
use crate::text::Location;

#[derive(Clone, Debug)]
pub enum End {
    /// After an attribute, a statement or an item.
    Line(Location, Kind),
    /// After the element of an array within this statement.
    Element(Location, Range<usize>),
}

impl End {
    /// Whether each row is an item, which makes a test of its own.
    pub fn makes_tests(&self) -> bool {
        matches!(self, Self::Line(_, Kind::Items))
    }

    pub fn draft(&self, row: String, edition: u16) -> Draft {
        let (End::Line(last, _) | End::Element(last, _)) = self;
        let (file, end) = (&last.file, last.range.end);
        let (margin, rest) = (indent::margin_at(file, last.range.start), &file.text()[end..]);
        let comma = rest
            .trim_start()
            .starts_with(',')
            .then(|| end + rest.len() - rest.trim_start().len() + 1);
        let starts_line = file.line_start(last.range.start) + margin.len() == last.range.start;
        let draft = |offset, kind| Draft {
            lines: vec![(0, row.clone())],
            ..Draft::after(file, offset, margin, edition, kind)
        };
        match (self, comma) {
            (End::Line(_, kind), _) => draft(end, kind.clone()),
            (End::Element(..), Some(comma)) if starts_line => {
                Draft { trail: ",".to_owned(), ..draft(comma, Kind::Verbatim) }
            }
            (End::Element(_, holder), _) => Draft {
                at: Location::new(file, end..end),
                lead: if starts_line { format!(",\n{margin}") } else { ", ".to_owned() },
                margin: indent::margin_at(file, holder.start).to_owned(),
                ..draft(end, Kind::Within(holder.clone()))
            },
        }
    }
}
