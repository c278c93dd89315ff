//! Turns cases into edits. It writes nothing and runs nothing.
//!
//! Invariant: an edit only inserts, or settles a placeholder of ours; no expected value is copied;
//! and a case is offered only after a scan of the edited text has found its very row.

mod attributes;
mod change;
mod code;
mod doc_example;
mod donor;
mod expectation;
mod home;
mod indent;
mod insertion;
mod job;
mod layout;
mod literal;
mod naming;
mod parameters;
mod placeholder;
mod plan;
mod runnable;
mod setter;
mod slice;
mod spelling;
mod suspects;
mod task;
mod test_file;
mod types;
mod vantage;
mod ways;

pub use change::{Change, apply};
pub use expectation::{Dialect, Form, Recording, Snapshots, expectations};
pub use indent::Indent;
pub use layout::{Formatter, Snippet, Unformatted};
pub use placeholder::{Awaited, Observed, PROBE_FOLDER_VARIABLE, Placeholder};
pub use plan::{
    Added, FixError, Plan, Refused, Request, Setback, Trouble, Way, plan, plan_otherwise,
};
pub use runnable::{Runnable, runnables};
pub use spelling::sources;
pub use suspects::{Suspect, suspects};
pub use test_file::add_test_file;
pub use ways::TemplateError;
