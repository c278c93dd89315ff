//! The deeper questions about a space: what more would cost, and what each test is worth.

use std::collections::BTreeSet;

use super::{AuditRow, Cases, SpaceAudit, Start};
use crate::cover::{Effort, GenerateError, Goal, Request, Sole, Strength, Tally};

use crate::space::{Idle, Row, RowCount, RuleId};

/// A suite that is only compared is searched quickly above this many interactions.
const SEARCHED_FULLY: u64 = 5_000;
/// And not at all above this many.
const SEARCHED: u64 = 2_000_000;
/// Its goal is not even built if rules tie more than this many together.
const TIED: u128 = 3_000_000;

#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    pub cases: Cases,
    /// How many interactions the first row covers, the first two, and so on: existing rows, then cases.
    pub curve: Vec<u64>,
    /// What the existing rows cover at the next strength, unless that is too high or too large.
    pub next: Option<(Strength, Tally)>,
    pub sizes: Vec<Size>,
    pub valid_rows: RowCount,
    /// How many valid rows no test has.
    pub untested_rows: RowCount,
    pub idle: Vec<(RuleId, Idle)>,
    /// For each test, its rows that earn, and what only it covers.
    pub tests: Vec<(Vec<&'a AuditRow>, Sole)>,
}

/// What one goal costs.
#[derive(Clone, Debug)]
pub struct Size {
    pub strength: Strength,
    pub with_stronger: bool,
    pub tally: Tally,
    /// `None` if the goal is too large to search just for a comparison.
    pub from_scratch: Option<usize>,
    pub to_add: Option<usize>,
}

impl SpaceAudit {
    /// At most `listed` interactions are named for each test.
    pub fn analyse(&self, request: Request, listed: usize) -> Result<Analysis<'_>, GenerateError> {
        let (goal, cases) = (self.goal(), self.cases(Start::Earning, request)?);
        let sizes = self.sizes(&cases, request);
        let next = sizes.iter().find(|size| size.strength == goal.strength().next());
        let tests = self.by_test();
        let groups: Vec<Vec<Row>> =
            tests.iter().map(|rows| rows.iter().map(|row| row.values.clone()).collect()).collect();
        let valid_rows = self.space().count_valid_rows();
        let tested = cases.existing.iter().filter(|row| row.is_complete()).count() as u128;
        Ok(Analysis {
            curve: goal.prefix_curve(cases.existing.iter().chain(&cases.suite.cases)),
            next: next.map(|size| (size.strength, size.tally)),
            untested_rows: match valid_rows {
                RowCount::Exactly(rows) => RowCount::Exactly(rows - tested),
                RowCount::AtLeast(rows) => RowCount::AtLeast(rows.saturating_sub(tested)),
            },
            idle: self.space().idle_rules(),
            tests: tests.into_iter().zip(goal.sole_coverage(&groups, listed)).collect(),
            valid_rows,
            sizes,
            cases,
        })
    }

    /// Pairs, triples, the space's own strength and the next, and last its own goal if that is mixed.
    fn sizes(&self, cases: &Cases, request: Request) -> Vec<Size> {
        let own = self.goal();
        let own_size = || self.size(own, &cases.existing, Some(cases.suite.cases.len()), request);
        let plain_size = |strength: Strength| {
            if strength == own.strength() && !own.is_mixed() {
                return Some(own_size());
            }
            if Goal::tied_interactions(self.space(), strength) > TIED {
                return None;
            }
            let goal = Goal::new(self.space(), strength, &[]).ok()?;
            let to_add = self.search(&goal, &cases.existing, request);
            Some(self.size(&goal, &cases.existing, to_add, request))
        };
        let strengths = BTreeSet::from([
            Strength::PAIRS,
            Strength::TRIPLES,
            own.strength(),
            own.strength().next(),
        ]);
        strengths.into_iter().filter_map(plain_size).chain(own.is_mixed().then(own_size)).collect()
    }

    fn size(&self, goal: &Goal, existing: &[Row], to_add: Option<usize>, request: Request) -> Size {
        Size {
            strength: goal.strength(),
            with_stronger: goal.is_mixed(),
            tally: goal.measure(existing).tally(),
            from_scratch: if existing.is_empty() {
                to_add
            } else {
                self.search(goal, &[], request)
            },
            to_add,
        }
    }

    /// The size of a suite that is only compared.
    fn search(&self, goal: &Goal, existing: &[Row], request: Request) -> Option<usize> {
        if goal.feasible() > SEARCHED {
            return None;
        }
        let effort = if goal.feasible() > SEARCHED_FULLY { Effort::Quick } else { request.effort };
        let request =
            Request { existing, must_include: &self.model.must_include, effort, ..request };
        goal.generate(&request).ok().map(|suite| suite.cases.len())
    }
}
