//! Chooses the cases for one gap or for all, and has `fix` write them.

use std::cmp::Reverse;

use super::Refusal;
use super::gaps::SEARCHED;
use crate::audit::{Auditor, SpaceAudit, Start, Status};
use crate::cover::Request;
use crate::fix;
use crate::prose;
use crate::rustfmt::Rustfmt;
use crate::space::{Interaction, Row};
use crate::text::{Edit, Files};

pub struct Inserted {
    pub edits: Vec<Edit>,
    /// Says which cases could not be written, if any.
    pub left_out: Option<String>,
}

/// Without a `gap`, these are the cases that `cargo covaudit fix` adds. `space` must come from the
/// last audit of `files` by `auditor`.
pub fn insert_cases(
    auditor: &mut Auditor,
    files: &Files,
    space: &SpaceAudit,
    gap: Option<&Interaction>,
) -> Result<Inserted, Refusal> {
    let cases = match gap {
        Some(gap) => one_case(space, gap)?,
        None => all_cases(space)?,
    };
    if cases.is_empty() {
        let is_waiting = space.rows.iter().any(|row| row.status == Status::Pending);
        let advice = if is_waiting { "; fill in or record the pending ones" } else { "" };
        return Err(Refusal(format!("`{}` needs no new case for this{advice}", space.name())));
    }
    let plan = fix::plan(auditor, files, &[fix::Request { space, cases }], &Rustfmt);
    let plan = plan.map_err(|error| Refusal(error.to_string()))?;
    let left_out = plan.refused.first().map(|first| {
        let (cases, values) =
            (prose::count(plan.refused.len(), "case"), space.describe(first.row.known()));
        format!("could not write {cases}, such as `{values}`: {}", first.reason)
    });
    match left_out {
        Some(reason) if plan.edits.is_empty() => Err(Refusal(reason)),
        left_out => Ok(Inserted { edits: plan.edits, left_out }),
    }
}

fn all_cases(space: &SpaceAudit) -> Result<Vec<Row>, Refusal> {
    let cases = space.cases(Start::WithPending, Request::default());
    let cases = cases.map_err(|error| Refusal(error.to_string()))?;
    let rejections = cases.rejections.into_iter().map(|(_, row)| row);
    Ok(cases.suite.cases.into_iter().chain(rejections).collect())
}

/// A case for `gap`, whose other values close as many more gaps as one greedy pass finds.
fn one_case(space: &SpaceAudit, gap: &Interaction) -> Result<Vec<Row>, Refusal> {
    if space.rows.iter().any(|row| row.status == Status::Pending && row.values.holds(gap)) {
        return Ok(Vec::new());
    }
    let (rules, mut row) = (space.space(), gap.to_row(space.space().params().len()));
    let others: Vec<_> = space.coverage.missing().take(SEARCHED).collect();
    for param in rules.param_ids() {
        if row.get(param).is_some() {
            continue;
        }
        let mut choices = Vec::from_iter(rules.param(param).value_ids().map(|value| {
            row.set(param, Some(value));
            row.clone()
        }));
        choices
            .sort_by_cached_key(|row| Reverse(others.iter().filter(|gap| row.holds(gap)).count()));
        let allowed = choices.into_iter().find(|row| rules.complete(row, None).is_ok());
        row = allowed.ok_or_else(|| Refusal("the rules exclude that combination".into()))?;
    }
    Ok(vec![row])
}
