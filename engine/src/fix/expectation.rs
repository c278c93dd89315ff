//! Fills placeholders with assertions of the values that were observed there.

use super::code::is_operand;
use super::indent;
use super::layout::{self, Draft, Formatter, Kind, Line};
use super::literal;
use super::placeholder::{Awaited, Observed, Placeholder};
use crate::source::lex::lex_text;
use crate::source::parse;
use crate::text::{Edit, Location};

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

/// One edit for each recording: its assertion or, where the test has checks that hold, nothing.
pub fn expectations(recordings: &[Recording], formatter: &dyn Formatter) -> Vec<Edit> {
    let (mut drafts, mut removals) = (Vec::new(), Vec::new());
    for Recording { placeholder, dialect, observed, form } in recordings {
        match &placeholder.awaits {
            Awaited::Value(value) => {
                drafts.push(Assertion { value, dialect, observed }.draft(&placeholder.at, *form));
            }
            Awaited::Pass => {
                removals.push(Edit { at: placeholder.with_line(), text: String::new() })
            }
            Awaited::Check | Awaited::Panic => {}
        }
    }
    [layout::lay_out(&drafts, formatter), removals].concat()
}

/// That an expression has the value that was observed.
struct Assertion<'a> {
    value: &'a str,
    dialect: &'a Dialect,
    observed: &'a Observed,
}

impl Assertion<'_> {
    fn draft(&self, at: &Location, form: Form) -> Draft {
        let margin = indent::margin_at(&at.file, at.range.start).to_owned();
        let natural = match form {
            Form::Natural => self.snapshot(&margin).or_else(|| self.literal()),
            Form::DebugText => None,
        };
        Draft {
            at: at.clone(),
            edition: self.dialect.edition,
            margin,
            lead: String::new(),
            lines: natural.map_or_else(|| self.debug_text(), |line| vec![(0, line)]),
            trail: String::new(),
            kind: Kind::Statements,
        }
    }

    fn snapshot(&self, margin: &str) -> Option<String> {
        let (library, value) = (self.dialect.snapshots.as_ref()?, self.value);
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
        let value = self.value;
        Some(match (self.observed.type_name.as_str(), self.observed.debug.as_str()) {
            ("bool", "true") => format!("assert!({value});"),
            ("bool", _) => format!("assert!(!{});", self.operand()),
            (type_name, debug) => {
                format!("assert_eq!({value}, {});", literal::typed(type_name, debug)?)
            }
        })
    }

    fn debug_text(&self) -> Vec<Line> {
        let (value, text) = (self.value, literal::string(&self.observed.debug));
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
        let value = self.value;
        let parsed = lex_text(value).and_then(|tokens| parse::expr(&tokens));
        if parsed.is_ok_and(|expr| is_operand(&expr)) {
            value.to_owned()
        } else {
            format!("({value})")
        }
    }
}
