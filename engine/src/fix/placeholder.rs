//! The marked `todo!` in which a case ends for as long as it must earn nothing.
//!
//! The usual one holds the expression whose value is wanted, so it compiles wherever an
//! `assert_eq!` on that expression did, warns of nothing, and shows the value when run.

use super::code::quote;
use crate::source::token::Tokens;
use crate::text::Location;

const SHOWS: &str = r#""covaudit: got {:?}""#;

/// The variable that names the folder to which a [probe](Placeholder::probe) reports.
pub const PROBE_FOLDER_VARIABLE: &str = "COVAUDIT_RECORD";

/// One of our placeholders in a user's file.
#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    /// The whole `todo!(..)`, with its semicolon if it has one.
    pub at: Location,
    pub awaits: Awaited,
}

/// What must come before a placeholder can go.
#[derive(Clone, Debug, PartialEq)]
pub enum Awaited {
    /// The value of this expression.
    Value(String),
    /// A check from the user, since the result cannot be printed.
    Check,
    /// A run in which the checks before it hold.
    Pass,
    /// A panic of the call before it, which `#[should_panic]` could not tell from its own.
    Panic,
}

/// What a probe saw.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub type_name: String,
    /// The value as `{:?}` shows it.
    pub debug: String,
    /// The value as `{:#?}` shows it.
    pub pretty: String,
}

/// The placeholder that shows `value`.
pub(super) fn showing(value: &Tokens) -> Tokens {
    quote(&format!("todo!({SHOWS}, $);"), &[value])
}

impl Awaited {
    fn message(&self) -> &'static str {
        match self {
            Self::Value(_) => SHOWS,
            Self::Check => r#""covaudit: check the result""#,
            Self::Pass => r#""covaudit: this case failed; delete this line once it passes""#,
            Self::Panic => r#""covaudit: no panic; once there is, use #[should_panic] instead""#,
        }
    }

    /// The placeholder, if it needs no expression.
    pub(super) fn statement(&self) -> String {
        format!("todo!({});", self.message())
    }
}

impl Placeholder {
    /// `None` if the `todo!` at this place is the user's own.
    pub fn at(todo: &Location) -> Option<Self> {
        let inside = todo.text().strip_prefix("todo!(")?.trim_end_matches(';').strip_suffix(')')?;
        let arguments = inside.trim().trim_end_matches(',');
        let awaits = match arguments.strip_prefix(SHOWS) {
            Some(rest) => {
                Awaited::Value(rest.trim_start().strip_prefix(',')?.trim().replace("\r\n", "\n"))
            }
            None => [Awaited::Check, Awaited::Pass, Awaited::Panic]
                .into_iter()
                .find(|awaited| awaited.message() == arguments)?,
        };
        let semicolon = usize::from(todo.file.text()[todo.range.end..].starts_with(';'));
        let at = Location::new(&todo.file, todo.range.start..todo.range.end + semicolon);
        Some(Self { at, awaits })
    }

    /// A statement to stand in its place in a scratch copy, unless only the user can settle it. It
    /// writes what it sees to the file `name` in the folder that [`PROBE_FOLDER_VARIABLE`] names,
    /// and needs no prelude.
    pub fn probe(&self, name: &str) -> Option<String> {
        let expression = match &self.awaits {
            Awaited::Value(expression) => expression,
            Awaited::Pass => "true",
            Awaited::Check | Awaited::Panic => return None,
        };
        Some(format!(
            "{{ extern crate std as covaudit_std; \
             fn covaudit_report<V: ?Sized + covaudit_std::fmt::Debug>(value: &V) {{ \
             let folder = covaudit_std::env::var_os({PROBE_FOLDER_VARIABLE:?}).unwrap(); \
             let path = covaudit_std::path::Path::new(&folder).join({name:?}); \
             let name = covaudit_std::any::type_name::<V>(); \
             let debug = covaudit_std::format!(\"{{:?}}\", value); \
             let text = covaudit_std::format!(\"{{}}\\n{{}}\\n{{}}{{:#?}}\", name, debug.len(), debug, value); \
             covaudit_std::fs::write(path, text).unwrap(); }} \
             covaudit_report(&({expression})); }}"
        ))
    }

    /// It, with its line if nothing else stands there.
    pub(super) fn with_line(&self) -> Location {
        let (file, range) = (&self.at.file, &self.at.range);
        let start = file.line_start(range.start);
        let rest = file.text()[range.end..].split_inclusive('\n').next().unwrap_or_default();
        if file.text()[start..range.start].trim().is_empty() && rest.trim().is_empty() {
            Location::new(file, start..range.end + rest.len())
        } else {
            self.at.clone()
        }
    }
}

impl Observed {
    /// Reads what a probe wrote.
    pub fn parse(report: &str) -> Option<Self> {
        let (type_name, rest) = report.split_once('\n')?;
        let (length, rest) = rest.split_once('\n')?;
        let (debug, pretty) = rest.split_at_checked(length.parse().ok()?)?;
        Some(Self { type_name: type_name.into(), debug: debug.into(), pretty: pretty.into() })
    }
}
