//! Fills placeholders with assertions of the values that were observed there.

use super::code::is_operand;
use super::layout::{self, Draft, Formatter, Kind, Line};
use super::literal;
use super::placeholder::{Observed, Placeholder};
use crate::source::lex::lex_text;
use crate::source::parse;
use crate::text::Edit;

/// What the code around a placeholder can use.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    pub edition: u16,
    pub no_std: bool,
    pub snapshots: Option<Snapshots>,
}

/// A snapshot library among the package's dependencies, by the name that code knows it under.
#[derive(Clone, Debug, PartialEq)]
pub enum Snapshots {
    Insta(String),
    ExpectTest(String),
}

/// How to write an expectation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A snapshot if the package takes them, or else a literal if the type has them.
    Natural,
    /// A comparison of `Debug` text, which suits every type.
    DebugText,
}

pub struct Recording<'a> {
    pub placeholder: &'a Placeholder,
    pub dialect: &'a Dialect,
    pub observed: &'a Observed,
    pub form: Form,
}

/// One edit for each recording, in the order of their places.
pub fn expectations(recordings: &[Recording], formatter: &dyn Formatter) -> Vec<Edit> {
    layout::lay_out(&recordings.iter().map(Recording::draft).collect::<Vec<_>>(), formatter)
}

impl Recording<'_> {
    fn draft(&self) -> Draft {
        let at = self.placeholder.at.clone();
        let margin = layout::margin_at(&at.file, at.range.start).to_owned();
        let natural =
            (self.form == Form::Natural).then(|| self.snapshot(&margin).or_else(|| self.literal()));
        let lines = natural.flatten().map_or_else(|| self.debug_text(), |line| vec![(0, line)]);
        let (lead, trail) = Default::default();
        Draft {
            at,
            edition: self.dialect.edition,
            margin,
            lead,
            lines,
            trail,
            kind: Kind::Statements,
        }
    }

    fn snapshot(&self, margin: &str) -> Option<String> {
        let (library, value) = (self.dialect.snapshots.as_ref()?, &self.placeholder.expression);
        let text = &self.observed.pretty;
        // Both libraries trim what they compare, which would hide a change in white space.
        let survives = |line: &str| literal::is_printable(line) && line == line.trim_end();
        if self.dialect.no_std || text != text.trim() || !text.split('\n').all(survives) {
            return None;
        }
        let block = |inner: &str| {
            let indented =
                |line: &str| if line.is_empty() { "\n".into() } else { format!("{inner}{line}\n") };
            literal::raw(&format!("\n{}{margin}", text.lines().map(indented).collect::<String>()))
        };
        Some(match library {
            Snapshots::Insta(insta) => {
                let snapshot =
                    if text.contains('\n') { block(margin) } else { literal::quoted(text) };
                format!("{insta}::assert_debug_snapshot!({value}, @{snapshot});")
            }
            Snapshots::ExpectTest(expect) => {
                let snapshot = block(&format!("{margin}    "));
                format!("{expect}::expect![[{snapshot}]].assert_debug_eq(&{});", self.operand())
            }
        })
    }

    fn literal(&self) -> Option<String> {
        let value = &self.placeholder.expression;
        Some(match (self.observed.type_name.as_str(), self.observed.debug.as_str()) {
            ("bool", "true") => format!("assert!({value});"),
            ("bool", _) => format!("assert!(!{});", self.operand()),
            (type_name, debug) => {
                format!("assert_eq!({value}, {});", literal::typed(type_name, debug)?)
            }
        })
    }

    fn debug_text(&self) -> Vec<Line> {
        let (value, text) = (&self.placeholder.expression, literal::string(&self.observed.debug));
        let is_name = value.chars().all(|c| c.is_alphanumeric() || c == '_');
        let arguments = match is_name && self.dialect.edition >= 2021 {
            true => format!("\"{{{value}:?}}\""),
            false => format!("\"{{:?}}\", {value}"),
        };
        let assertion = |format: &str| (0, format!("assert_eq!({format}!({arguments}), {text});"));
        match self.dialect.no_std {
            true => vec![(0, "extern crate std;".to_owned()), assertion("std::format")],
            false => vec![assertion("format")],
        }
    }

    /// The expression, fit to follow a prefix operator.
    fn operand(&self) -> String {
        let value = &self.placeholder.expression;
        let parsed = lex_text(value).and_then(|tokens| parse::expr(&tokens));
        if parsed.is_ok_and(|expr| is_operand(&expr)) {
            value.clone()
        } else {
            format!("({value})")
        }
    }
}
