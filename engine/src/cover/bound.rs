//! Lower bounds on the number of cases to add, each with its proof.

use crate::space::{Interaction, ParamId};

/// No fewer `cases` complete the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub cases: usize,
    pub proof: Proof,
}

/// Why a [`Bound`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Nothing is missing.
    Complete,
    /// That many cases were asked for, by `must_include` or `exhaustive`.
    Requested,
    /// These parameters miss that many combinations, and a case has only one of them.
    Combinations(Vec<ParamId>),
    /// No valid row holds two of these missing interactions.
    Conflicts(Vec<Interaction>),
    /// This many parameters of two or more values need that many rows for their pairs alone, by the
    /// theorem of Kleitman, Spencer and Katona.
    BinaryPairs(usize),
    /// A complete search found no smaller suite.
    Search,
}
