//! Evaluates tests into rows.
//!
//! Invariant: a call is [`Reach::Sure`] only if it runs whenever its test passes, and a cell is
//! known only if it holds that value every time.

pub(crate) mod auto;
pub(crate) mod binding;
mod comments;
mod description;
mod directives;
pub(crate) mod domain;
pub(crate) mod eval;
mod harness;
mod heat;
mod history;
mod observe;
pub(crate) mod options;
mod outcome;
mod parameters;
pub(crate) mod pass;
pub(crate) mod record;
mod rows;
mod scanner;
mod setters;
mod show;
mod subject;
pub(crate) mod target;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod watch;
mod written;

pub use binding::{Access, Binding};
pub use eval::{MAX_LOOP_STEPS, MAX_TEST_STEPS, Step};
pub use outcome::*;
pub use scanner::Scanner;
pub use subject::*;
