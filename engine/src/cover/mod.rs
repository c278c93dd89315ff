//! Measures rows against a [`Space`](crate::space::Space), and generates the cases that they lack.
//!
//! Knows only `space`. Invariant: counts are exact, every suite is recounted before it is returned,
//! and results depend on the input and the seed alone, since budgets count work and never time.

mod analysis;
mod bits;
mod block;
mod feasibility;
mod generate;
mod goal;
mod measure;
mod rejection;
#[cfg(test)]
mod tests;

pub use analysis::Sole;
pub use generate::{Bound, Effort, GenerateError, MAX_CASES, Progress, Proof, Request, Suite};
pub use goal::{Goal, GoalError, Group, MAX_INTERACTIONS, Strength};
pub use measure::{Coverage, PairMatrix, Status, Tally};
pub use rejection::{Cause, Rejection, RejectionCoverage, Rejections};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
