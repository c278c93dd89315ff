//! Generates the cases that complete a goal.

mod bound;
mod clique;
mod design;
mod exact;
mod grow;
mod ledger;
mod order;
mod plan;
mod problem;
mod random;
mod shrink;

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

pub use bound::{Bound, Proof};
use order::order;
use problem::{Problem, Rows};

use super::Goal;
use crate::space::{Cell, Exclusion, ParamId, Row, RowCount, Space, Verdict};

/// The most cases that one request may need.
pub const MAX_CASES: usize = 100_000;
/// The most cases times values of the space. Growing a suite tries each value in each case.
const MAX_CHOICES: u64 = 500_000_000;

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
    #[error(
        "the suite needs at least {cases} cases over {values} values, and the limit of their product is {MAX_CHOICES}"
    )]
    TooManyChoices { cases: usize, values: usize },
    /// No suite within the limit was found, though the lower bound does not rule one out.
    #[error("the suite grew past the limit of {MAX_CASES} cases")]
    Outgrown,
    /// The solver ran out of its budget.
    #[error("the rules are too hard to solve")]
    TooHard,
    /// The recount failed, which is a bug in this library.
    #[error("the generated suite misses {missing} interactions, which is a bug in covaudit")]
    Recount { missing: u64 },
}

impl Goal {
    /// Generates the cases that complete this goal. Existing rows are never changed.
    pub fn generate(&self, request: &Request) -> Result<Suite, GenerateError> {
        let mut seen = FxHashSet::default();
        let existing: Vec<&Row> =
            request.existing.iter().filter(|&row| seen.insert(row) && self.credits(row)).collect();
        let cells: Vec<&[Cell]> = existing.iter().map(|row| row.cells()).collect();
        let problem =
            Problem::new(self, &cells, pins(self.space(), request.must_include, &existing)?);
        let (rows, bound) = if request.exhaustive {
            exhaustive(&problem, &cells)?
        } else {
            smallest(&problem, request)?
        };
        let cases: Vec<Row> = rows.into_iter().map(Row::from_cells).collect();
        // The recount uses the goal's own numbering, and nothing that the search has kept.
        let missing = self.measure(existing.into_iter().chain(&cases)).tally().missing();
        if missing > 0 || !cases.iter().all(|case| case.is_complete() && self.credits(case)) {
            return Err(GenerateError::Recount { missing });
        }
        let interrupted = request.is_cancelled() && cases.len() > bound.cases;
        Ok(Suite { cases, bound, interrupted })
    }
}

impl Request<'_> {
    fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

fn smallest(problem: &Problem, request: &Request) -> Result<(Rows, Bound), GenerateError> {
    let mut bound = bound::by_counting(problem);
    let (cases, values) = (bound.cases, problem.blocks[0].items());
    if cases > MAX_CASES {
        return Err(GenerateError::TooManyCases { cases: cases as u128, limit: MAX_CASES });
    }
    if cases as u64 * values as u64 > MAX_CHOICES {
        return Err(GenerateError::TooManyChoices { cases, values });
    }
    let mut rows =
        if cases == 0 { Vec::new() } else { plan::search(problem, &mut bound, request)? };
    let useful = order(problem, &mut rows);
    rows.truncate(useful);
    Ok((rows, bound))
}

fn exhaustive(problem: &Problem, existing: &[&[Cell]]) -> Result<(Rows, Bound), GenerateError> {
    let mut rows = every_row(problem, existing)?;
    order(problem, &mut rows);
    let proof = if rows.is_empty() { Proof::Complete } else { Proof::Requested };
    let bound = Bound { cases: rows.len(), proof };
    Ok((rows, bound))
}

/// The must-include rows that no existing row has, and that no other of them spells out further.
fn pins(space: &Space, must_include: &[Row], existing: &[&Row]) -> Result<Rows, GenerateError> {
    let mut pins = Vec::new();
    for (row, values) in must_include.iter().enumerate() {
        if let Verdict::Invalid(params) = space.judge(values) {
            return Err(GenerateError::Invalid { row, param: params[0] });
        }
        space
            .complete(values, None)
            .map_err(|exclusion| GenerateError::Excluded { row, exclusion })?;
        let subsumes = |(index, other): (usize, &Row)| {
            other.extends(values) && (index < row || other != values)
        };
        if !existing.iter().any(|other| other.extends(values))
            && !must_include.iter().enumerate().any(subsumes)
        {
            pins.push(values.cells().to_vec());
        }
    }
    Ok(pins)
}

/// Each valid row that does not exist yet, beginning with one for each pin.
fn every_row(problem: &Problem, existing: &[&[Cell]]) -> Result<Rows, GenerateError> {
    let space = problem.space;
    let all = space.valid_rows(MAX_CASES).ok_or_else(|| {
        let (RowCount::Exactly(cases) | RowCount::AtLeast(cases)) = space.count_valid_rows();
        GenerateError::TooManyCases { cases: cases.max(MAX_CASES as u128 + 1), limit: MAX_CASES }
    })?;
    let mut taken: FxHashSet<&[Cell]> = existing.iter().copied().collect();
    let mut rows = Vec::new();
    for pin in problem.pins.iter().cloned().map(Row::from_cells) {
        rows.extend(all.iter().find(|row| row.extends(&pin) && taken.insert(row.cells())));
    }
    rows.extend(all.iter().filter(|row| !taken.contains(row.cells())));
    Ok(rows.into_iter().map(|row| row.cells().to_vec()).collect())
}
