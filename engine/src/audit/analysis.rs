//! The deeper questions about a space: what more would cost, and what each test is worth.

use super::{AuditRow, Cases, SpaceAudit, Start};
use crate::cover::{Effort, GenerateError, Goal, Group, Proof, Request, Sole, Strength, Tally};
use crate::prose;
use crate::space::{Idle, Row, RowCount, RuleId};

/// A suite that is only compared is searched quickly above this many interactions.
const SEARCHED_FULLY: u64 = 5_000;
/// And not at all above this many.
const SEARCHED: u64 = 2_000_000;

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
        let mut strengths =
            vec![Strength::PAIRS, Strength::TRIPLES, goal.strength(), goal.strength().next()];
        strengths.sort_unstable();
        strengths.dedup();
        let stronger: Vec<Group> = goal
            .stronger()
            .iter()
            .filter(|group| group.strength > goal.strength())
            .cloned()
            .collect();
        let plain = strengths.into_iter().filter_map(|strength| {
            let is_own = strength == goal.strength() && stronger.is_empty();
            Some((
                if is_own { goal.clone() } else { Goal::new(self.space(), strength, &[]).ok()? },
                is_own,
            ))
        });
        let goals = plain.chain((!stronger.is_empty()).then(|| (goal.clone(), true)));
        let sizes: Vec<Size> =
            goals.map(|(goal, is_own)| self.size(&goal, is_own, &cases, request)).collect();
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

    fn size(&self, goal: &Goal, is_own: bool, cases: &Cases, request: Request) -> Size {
        let effort = if is_own || goal.feasible() <= SEARCHED_FULLY {
            request.effort
        } else {
            Effort::Quick
        };
        let search = |existing: &[Row]| {
            let request =
                Request { existing, must_include: &self.model.must_include, effort, ..request };
            (goal.feasible() <= SEARCHED)
                .then(|| goal.generate(&request).ok())
                .flatten()
                .map(|suite| suite.cases.len())
        };
        let to_add = if is_own { Some(cases.suite.cases.len()) } else { search(&cases.existing) };
        Size {
            strength: goal.strength(),
            with_stronger: goal.stronger().iter().any(|group| group.strength > goal.strength()),
            tally: goal.measure(&cases.existing).tally(),
            from_scratch: if cases.existing.is_empty() { to_add } else { search(&[]) },
            to_add,
        }
    }

    /// Why no fewer cases than the lower bound will do.
    pub fn describe_bound(&self, cases: &Cases) -> String {
        let (bound, noun) = (cases.suite.bound.cases, self.noun());
        match &cases.suite.bound.proof {
            Proof::Complete => "nothing is missing".to_owned(),
            Proof::Requested => "that many were asked for".to_owned(),
            Proof::Combinations(params) => {
                let names =
                    prose::code_list(params.iter().map(|&param| &self.space().param(param).name));
                let what =
                    prose::count(bound, if params.len() == 1 { "value" } else { "combination" });
                format!("the tests miss {what} of {names}, and a case has only one")
            }
            Proof::Conflicts(_) if bound == 1 => {
                format!("a {noun} is missing").replace("a i", "an i")
            }
            Proof::Conflicts(_) => format!("no valid case holds two of {bound} missing {noun}s"),
            Proof::BinaryPairs(params) => {
                format!(
                    "the pairs of {params} parameters need that many rows (Kleitman, Spencer and Katona)"
                )
            }
            Proof::Search => "a complete search found no smaller suite".to_owned(),
        }
    }

    /// The error in words that name the space, and what to lower.
    pub fn generate_error(&self, error: &GenerateError) -> String {
        let is_too_many = matches!(error, GenerateError::TooManyCases { .. });
        let help = if is_too_many { "; ask for a lower strength, or use fewer values" } else { "" };
        format!("could not generate cases for `{}`: {error}{help}", self.name())
    }
}
