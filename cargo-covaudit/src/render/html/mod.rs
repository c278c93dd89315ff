//! One self-contained page. The data is JSON, which the page's script writes only as text.

use covaudit_engine::audit::{Audit, Earns, SpaceAudit, Start};
use covaudit_engine::cover::{Goal, Request, Strength};
use covaudit_engine::space::{Interaction, Row};
use serde::Serialize;

use super::json::object;
use super::{cases, phrase};
use crate::Failure;

/// A space with more pairs than this is drawn without a heat map.
const MAX_PAIRS: u64 = 1_000_000;

pub fn render(audit: &Audit, request: Request) -> Result<String, Failure> {
    let spaces = audit
        .spaces
        .iter()
        .map(|each| space(audit, each, request))
        .collect::<Result<Vec<_>, _>>()?;
    // Without `<`, nothing in the data can end its element or open a comment.
    let data = serde_json::to_string(&spaces)?.replace('<', "\\u003c");
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    Ok(format!(include_str!("page.html"), style = style, data = data, script = script))
}

fn space<'a>(
    audit: &'a Audit,
    space: &'a SpaceAudit,
    request: Request,
) -> Result<impl Serialize + use<'a>, Failure> {
    let cells = |row: &Row| {
        space
            .space()
            .param_ids()
            .map(|param| row.get(param).map(|value| value.0))
            .collect::<Vec<_>>()
    };
    let cases =
        space.cases(Start::Earning, request).map_err(|error| space.generate_error(&error))?;
    let params = space.space().params().iter().map(|param| {
        let labels: Vec<_> =
            param.values.iter().chain(&param.invalid).map(|value| &value.label).collect();
        object! { name: &param.name, labels: labels, valid: param.values.len() }
    });
    let rows = space.rows.iter().map(|row| {
        object! {
            cells: cells(&row.values),
            status: row.status.name(),
            earns: row.earns == Earns::Interactions,
            test: phrase::test(space, row),
            place: phrase::place(audit, space.place(row)),
        }
    });
    let own = space.goal();
    let is_pairs = own.strength() == Strength::PAIRS && !own.is_mixed();
    let pairs =
        if is_pairs { Ok(own.clone()) } else { Goal::new(space.space(), Strength::PAIRS, &[]) };
    let pairs = pairs.ok().filter(|pairs| pairs.feasible() + pairs.excluded_count() <= MAX_PAIRS);
    let excluded = pairs.as_ref().map(|pairs| {
        let pair = |(values, why): (Interaction, _)| {
            let ids: Vec<_> =
                values.values().iter().flat_map(|(param, value)| [param.0, value.0]).collect();
            object! { pair: ids, why: phrase::exclusion(space, &why) }
        };
        pairs.excluded().map(pair).collect::<Vec<_>>()
    });
    let rejections = cases.rejections.iter().map(
        |(cause, row)| object! { cells: cells(row), why: cases::describe_cause(space, *cause) },
    );
    Ok(object! {
        name: phrase::title(audit, space),
        coverage: phrase::coverage(space),
        statuses: phrase::statuses(space),
        noun: space.noun(),
        feasible: space.tally().feasible,
        covered: space.tally().covered,
        params: params.collect::<Vec<_>>(),
        rows: rows.collect::<Vec<_>>(),
        excluded: excluded,
        curve: space.goal().prefix_curve(cases.existing.iter().chain(&cases.suite.cases)),
        existing: cases.existing.len(),
        suite: phrase::suite(space, &cases),
        cases: cases.suite.cases.iter().map(cells).collect::<Vec<_>>(),
        rejections: rejections.collect::<Vec<_>>(),
    })
}
