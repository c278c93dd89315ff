//! Coverage of what must be refused, counted apart from ordinary coverage.
//!
//! Each cause has a space of its own: the rows that are wrong for that reason and no other. Its
//! rejections are the values feasible there, so they are measured and generated at strength 1.

use super::block::Block;
use super::{Coverage, GenerateError, Goal, GoalError, Request, Tally};
use crate::space::{Interaction, ParamId, Row, Rule, RuleId, RuleKind, Space, SpaceError, ValueId};

/// Why a call must be refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// It has this invalid value. Rules that read the parameter do not apply.
    Invalid(ParamId, ValueId),
    /// It breaks this `rejected` rule, and no other.
    Rule(RuleId),
}

/// One thing to cover: a cause, together with one value of another parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rejection {
    pub cause: Cause,
    /// That value, and the invalid one if that is the cause.
    pub values: Interaction,
}

/// Every rejection of a space.
#[derive(Clone, Debug)]
pub struct Rejections {
    causes: Vec<(Cause, Goal)>,
}

impl Rejections {
    /// A `rejected` rule that cannot be broken alone has no rejections.
    pub fn new(space: &Space) -> Result<Rejections, GoalError> {
        let mut causes = Vec::new();
        for id in space.param_ids().filter(|&id| !space.param(id).invalid.is_empty()) {
            let rules = space
                .rules()
                .iter()
                .filter(|rule| !rule.expr.params().contains(&id))
                .cloned()
                .collect();
            if let Some(goal) = goal_under(space, rules, Some(id))? {
                let param = space.param(id);
                causes.extend(
                    (0..param.invalid.len())
                        .map(|index| (Cause::Invalid(id, param.invalid_id(index)), goal.clone())),
                );
            }
        }
        for (index, rule) in space.rules().iter().enumerate().filter(|(_, rule)| rule.rejected) {
            let mut rules = space.rules().to_vec();
            rules[index].kind =
                if rule.kind == RuleKind::Forbid { RuleKind::Require } else { RuleKind::Forbid };
            causes.extend(
                goal_under(space, rules, None)?.map(|goal| (Cause::Rule(RuleId(index)), goal)),
            );
        }
        Ok(Rejections { causes })
    }

    pub fn is_empty(&self) -> bool {
        self.causes.is_empty()
    }

    /// The one reason for which this row must be refused. `None` if it has none, has several, or
    /// an unknown value could give it another.
    pub fn cause_of(&self, row: &Row) -> Option<Cause> {
        let is_cause = |(cause, goal): &&(Cause, Goal)| {
            within(*cause, goal, row).is_some_and(|row| goal.credits(&row))
        };
        self.causes.iter().find(is_cause).map(|&(cause, _)| cause)
    }

    /// Measures the rows of calls that are expected to fail.
    pub fn measure<'a>(&self, rows: impl IntoIterator<Item = &'a Row>) -> RejectionCoverage {
        let rows: Vec<&Row> = rows.into_iter().collect();
        let measure = |(cause, goal): &(Cause, Goal)| {
            let rows: Vec<Row> = rows.iter().filter_map(|row| within(*cause, goal, row)).collect();
            (*cause, goal.measure(&rows))
        };
        RejectionCoverage(self.causes.iter().map(measure).collect())
    }

    /// The cases that complete the rejections, each with its one cause. `request.existing` holds the
    /// rows of calls that are expected to fail; `must_include` and `exhaustive` do not apply.
    pub fn generate(&self, request: &Request) -> Result<Vec<(Cause, Row)>, GenerateError> {
        let mut cases = Vec::new();
        for (cause, goal) in &self.causes {
            let existing: Vec<Row> =
                request.existing.iter().filter_map(|row| within(*cause, goal, row)).collect();
            let request = Request {
                existing: &existing,
                must_include: &[],
                exhaustive: false,
                progress: None,
                ..*request
            };
            for mut case in goal.generate(&request)?.cases {
                if let Cause::Invalid(param, value) = *cause {
                    case.set(param, Some(value));
                }
                cases.push((*cause, case));
            }
        }
        Ok(cases)
    }
}

/// Every value that is feasible under `rules`. The `invalid` parameter keeps only its first value,
/// which stands for the invalid one and counts only if there is no other parameter.
fn goal_under(
    space: &Space,
    rules: Vec<Rule>,
    invalid: Option<ParamId>,
) -> Result<Option<Goal>, GoalError> {
    let mut params = space.params().to_vec();
    if let Some(id) = invalid {
        params[id.0].values.truncate(1);
    }
    let counted = (0..params.len())
        .filter(|&param| params.len() == 1 || Some(ParamId(param)) != invalid)
        .collect();
    match Space::derived(params, rules) {
        Ok(space) => {
            Goal::of_blocks(&space, vec![Block::new(space.sizes(), counted, 1)], Vec::new())
                .map(Some)
        }
        Err(SpaceError::TooHard { rules }) => Err(GoalError::TooHard { rules }),
        Err(SpaceError::RuleTooLarge { rule }) => Err(GoalError::TooHard { rules: vec![rule] }),
        Err(_) => Ok(None),
    }
}

/// The row as the cause's own space sees it, unless it lacks the cause's invalid value or might hide another.
fn within(cause: Cause, goal: &Goal, row: &Row) -> Option<Row> {
    let space = goal.space();
    if space.param_ids().any(|id| row.get(id).is_none() && !space.param(id).invalid.is_empty()) {
        return None;
    }
    let mut row = Row::from_cells(row.cells().to_vec());
    if let Cause::Invalid(param, value) = cause {
        row.get(param).filter(|&held| held == value)?;
        row.set(param, Some(ValueId(0)));
    }
    Some(row)
}

/// What some failing calls cover of the [`Rejections`].
#[derive(Clone, Debug)]
pub struct RejectionCoverage(Vec<(Cause, Coverage)>);

impl RejectionCoverage {
    pub fn tally(&self) -> Tally {
        self.by_cause().fold(Tally::default(), |sum, (_, tally)| Tally {
            feasible: sum.feasible + tally.feasible,
            covered: sum.covered + tally.covered,
        })
    }

    pub fn by_cause(&self) -> impl Iterator<Item = (Cause, Tally)> + '_ {
        self.0.iter().map(|(cause, coverage)| (*cause, coverage.tally()))
    }

    pub fn missing(&self) -> impl Iterator<Item = Rejection> + '_ {
        self.0.iter().flat_map(|&(cause, ref coverage)| {
            let invalid = match cause {
                Cause::Invalid(param, value) => Some((param, value)),
                Cause::Rule(_) => None,
            };
            coverage.missing().map(move |other| Rejection {
                cause,
                values: invalid.into_iter().chain(other.values().iter().copied()).collect(),
            })
        })
    }
}
