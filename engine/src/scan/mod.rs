//! Evaluates tests into rows.
//!
//! Invariant: a call is [`Reach::Sure`] only if it runs whenever its test passes, and a cell is
//! known only if it holds that value every time.

mod outcome;
mod subject;

pub use outcome::*;
pub use subject::*;
