//! Turns cases into edits. It writes nothing and runs nothing.
//!
//! Invariant: an edit only inserts, or fills a placeholder of ours; no expected value is copied;
//! and a case is offered only after a scan of the edited text has found its very row.

mod change;
mod code;
mod doc_example;
mod donor;
mod expectation;
mod home;
mod insertion;
mod layout;
mod literal;
mod naming;
mod parameters;
mod placeholder;
mod plan;
mod runnable;
mod slice;
mod suspects;
mod task;
mod types;
mod vantage;
mod ways;

pub use change::{Change, apply};
pub use expectation::{Dialect, Form, Recording, Snapshots, expectations};
pub use layout::{Formatter, Indent, Snippet, Unformatted};
pub use placeholder::{Observed, PROBE_FOLDER_VARIABLE, Placeholder};
pub use plan::{Added, FixError, Plan, Refused, Request, Way, plan, plan_otherwise};
pub use runnable::{Check, Runnable, runnables};
pub use suspects::{Suspect, suspects};
pub use ways::TemplateError;
