//! Generates the cases that complete a goal.

use std::sync::atomic::AtomicBool;

use super::{Bound, Goal, Proof};
use crate::space::{Exclusion, ParamId, Row, Solver, Verdict};

/// The most cases that one request may need.
pub const MAX_CASES: usize = 100_000;

/// How much work to spend on making a suite small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    Quick,
    #[default]
    Normal,
    Thorough,
}

/// What to generate. The default is a suite from scratch.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Rows that tests already have, perhaps partial. They count as in [`Goal::measure`].
    pub existing: &'a [Row],
    /// Rows, perhaps partial, that come first among the cases, unless an existing row has them.
    pub must_include: &'a [Row],
    /// Asks for every valid row that is not among the existing ones.
    pub exhaustive: bool,
    pub effort: Effort,
    pub seed: u64,
    /// Once this is set, the search stops and returns its best suite, which is complete.
    pub cancel: Option<&'a AtomicBool>,
    /// Called now and then, perhaps from another thread.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The share of the budget that is spent, from 0 to 1. The search may end sooner.
    pub spent: f64,
    /// The size of the best suite so far.
    pub cases: usize,
    pub lower_bound: usize,
}

/// The cases to add.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    /// Complete and valid. Those from `must_include` come first; after them, each covers as much
    /// that is new as any later one.
    pub cases: Vec<Row>,
    pub bound: Bound,
    /// Whether the search was cancelled.
    pub interrupted: bool,
}

impl Suite {
    /// Whether it is proved that no fewer cases would do.
    pub fn is_minimal(&self) -> bool {
        self.cases.len() == self.bound.cases
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GenerateError {
    /// `row` is an index into [`Request::must_include`].
    #[error("no valid row has the values of must-include row {}", row + 1)]
    Excluded { row: usize, exclusion: Exclusion },
    #[error("must-include row {} has an invalid value", row + 1)]
    Invalid { row: usize, param: ParamId },
    /// Lower the strength, or the number of values.
    #[error("the suite needs at least {cases} cases, and the limit is {limit}")]
    TooManyCases { cases: u128, limit: usize },
    /// The solver ran out of its budget.
    #[error("the rules are too hard to solve")]
    TooHard,
    /// The recount failed, which is a bug in this library.
    #[error("the generated suite misses {missing} interactions, which is a bug in covaudit")]
    Recount { missing: u64 },
}

impl Goal {
    pub fn generate(&self, request: &Request) -> Result<Suite, GenerateError> {
        let space = self.space();
        let mut wanted: Vec<Row> = Vec::new();
        for (row, values) in request.must_include.iter().enumerate() {
            if let Verdict::Invalid(params) = space.judge(values) {
                return Err(GenerateError::Invalid { row, param: params[0] });
            }
            space
                .complete(values, None)
                .map_err(|exclusion| GenerateError::Excluded { row, exclusion })?;
            if !request.existing.iter().any(|other| other.extends(values) && self.credits(other)) {
                wanted.push(values.clone());
            }
        }
        let mut solver = Solver::new(space);
        let mut fill = |row: &Row| {
            let mut cells = space.witness().to_vec();
            solver.complete(row.cells(), &mut cells).then(|| Row::from_cells(cells))
        };
        let coverage = self.measure(request.existing);
        for interaction in coverage.missing().filter(|_| !request.exhaustive) {
            let merged = wanted.iter_mut().any(|row| {
                let mut with = row.clone();
                interaction
                    .values()
                    .iter()
                    .for_each(|&(param, value)| with.set(param, Some(value)));
                (with.extends(row) && fill(&with).is_some()).then(|| *row = with).is_some()
            });
            wanted.extend((!merged).then(|| interaction.to_row(space.params().len())));
        }
        let mut cases: Vec<Row> = wanted.iter().filter_map(fill).collect();
        if request.exhaustive {
            let error =
                GenerateError::TooManyCases { cases: MAX_CASES as u128 + 1, limit: MAX_CASES };
            let mut all = space.valid_rows(MAX_CASES).ok_or(error)?;
            all.retain(|row| !cases.contains(row) && !request.existing.contains(row));
            cases.extend(all);
        }
        let missing = self.measure(request.existing.iter().chain(&cases)).tally().missing();
        if missing > 0 {
            return Err(GenerateError::Recount { missing });
        }
        let bound = match coverage.missing().next() {
            _ if request.exhaustive => Bound { cases: cases.len(), proof: Proof::Requested },
            Some(first) => Bound { cases: 1, proof: Proof::Conflicts(vec![first]) },
            None => Bound { cases: 0, proof: Proof::Complete },
        };
        Ok(Suite { cases, bound, interrupted: false })
    }
}
