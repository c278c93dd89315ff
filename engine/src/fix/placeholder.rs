//! The marked `todo!` in which a case ends until its result is known.
//!
//! It holds the expression whose value is wanted, so it compiles wherever an `assert_eq!` on that
//! expression did, warns of nothing, and shows the value when run.

use crate::text::Location;

const MESSAGE: &str = "\"covaudit: got {:?}\"";

/// The placeholder is these two around an expression.
pub(super) fn opening() -> String {
    format!("todo!({MESSAGE}, ")
}
pub(super) const CLOSING: &str = ");";

/// Ends a case whose result cannot be printed, and so cannot be recorded.
pub(super) const BLIND: &str = "todo!(\"covaudit: check the result\");";

/// The variable that names the folder to which a [probe](Placeholder::probe) reports.
pub const PROBE_FOLDER_VARIABLE: &str = "COVAUDIT_RECORD";

/// One of our placeholders in a user's file.
#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    /// The whole `todo!(..)`, with its semicolon if it has one.
    pub at: Location,
    pub(super) expression: String,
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

impl Placeholder {
    /// `None` if the `todo!` at this place is the user's own.
    pub fn at(todo: &Location) -> Option<Self> {
        let arguments =
            todo.text().strip_prefix("todo!(")?.trim_end_matches(';').strip_suffix(')')?;
        let expression = arguments.trim().strip_prefix(MESSAGE)?.trim_start().strip_prefix(',')?;
        let expression = expression.trim().trim_end_matches(',').replace("\r\n", "\n");
        let semicolon = usize::from(todo.file.text()[todo.range.end..].starts_with(';'));
        Some(Self {
            at: Location::new(&todo.file, todo.range.start..todo.range.end + semicolon),
            expression,
        })
    }

    /// Whether the `todo!` at this place is ours, but has no value to record.
    pub fn is_blind(todo: &Location) -> bool {
        todo.text().trim_end_matches(';') == BLIND.trim_end_matches(';')
    }

    /// A statement to stand in its place in a scratch copy. It writes what it sees to the file
    /// `name` in the folder that [`PROBE_FOLDER_VARIABLE`] names, and needs no prelude.
    pub fn probe(&self, name: &str) -> String {
        let expression = &self.expression;
        format!(
            "{{ extern crate std as covaudit_std; \
             fn covaudit_report<V: ?Sized + covaudit_std::fmt::Debug>(value: &V) {{ \
             let folder = covaudit_std::env::var_os({PROBE_FOLDER_VARIABLE:?}).unwrap(); \
             let path = covaudit_std::path::Path::new(&folder).join({name:?}); \
             let (name, debug) = (covaudit_std::any::type_name::<V>(), covaudit_std::format!(\"{{:?}}\", value)); \
             let text = covaudit_std::format!(\"{{}}\\n{{}}\\n{{}}{{:#?}}\", name, debug.len(), debug, value); \
             covaudit_std::fs::write(path, text).unwrap(); }} \
             covaudit_report(&({expression})); }}"
        )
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
