//! The hover on a space's name, a target or a test: the pair table, and the tests behind it.

use std::cmp::Reverse;

use covaudit_engine::assist::{self, TestShare};
use covaudit_engine::audit::SpaceAudit;
use covaudit_engine::cover::{PairMatrix, Status};
use covaudit_engine::prose;
use covaudit_engine::space::{Interaction, ParamId, ValueId};
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind, Range};

use super::markdown::{table, text};
use crate::project::Shown;
use crate::session::Session;
use crate::text::{Places, path_of};

/// A larger table would not fit, and gives way to one line for each two parameters.
const MAX_COLUMNS: usize = 12;
const MAX_LINES: usize = 24;
const MAX_TESTS: usize = 8;

pub fn hover(session: &mut Session, params: HoverParams) -> Option<Hover> {
    let at = params.text_document_position_params;
    let (path, places) = (path_of(&at.text_document.uri)?, session.places());
    let is_here = |place| places.touches(place, &path, Range::new(at.position, at.position));
    let (mut sections, mut range) = (Vec::new(), None);
    for space in session.spaces() {
        let test = space.tests_in(&path).find(|test| is_here(&test.at));
        if let Some(place) = space.headings().find(|at| is_here(at)).or(test.map(|test| &test.at)) {
            sections.push(describe(space, test, &places));
            range = Some(places.range(place));
        }
    }
    let contents =
        MarkupContent { kind: MarkupKind::Markdown, value: sections.join("\n\n---\n\n") };
    range.map(|_| Hover { contents: HoverContents::Markup(contents), range })
}

fn describe(space: &Shown, test: Option<&TestShare>, places: &Places) -> String {
    let (audit, tally) = (&space.audit, space.audit.tally());
    let all = prose::count(tally.feasible, audit.noun());
    let mut heading = format!("**{}** covers {} of {all}", text(audit.name()), tally.covered);
    if audit.declared > 0 {
        heading += &format!(", {} declared", audit.declared);
    }
    if let Some(percent) = audit.fail_under.filter(|_| audit.shortfall() > 0) {
        heading += &format!(", under the required {percent}");
    }
    let pairs = audit.coverage.pair_matrix().ok().map(|matrix| pairs(space, &matrix));
    let behind = match test {
        Some(test) => only_here(audit, test),
        None => tests(space, places),
    };
    [Some(heading), pairs, Some(behind)].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// The lower triangle: the values of each parameter against those of all earlier ones.
fn pairs(shown: &Shown, matrix: &PairMatrix) -> String {
    let space = shown.audit.space();
    let values = |param: ParamId| space.param(param).value_ids().map(move |value| (param, value));
    // VS Code puts no room between cells, and Markdown drops plain spaces.
    let spaced = |cell: String| cell + "\u{2002}";
    let label = |(param, value): (ParamId, ValueId)| {
        spaced(text(assist::short_label(space.param(param), value)))
    };
    let name = |param: ParamId| spaced(format!("*{}*", text(&space.param(param).name)));
    // The widest parameter goes last, where it needs no columns.
    let mut params: Vec<_> = space.param_ids().collect();
    let widest = (0..params.len()).max_by_key(|&index| space.params()[index].values.len());
    let is_wide = |params: &[ParamId]| {
        params.iter().rev().skip(1).flat_map(|&param| values(param)).count() > MAX_COLUMNS
    };
    if let Some(widest) = widest.filter(|_| is_wide(&params)) {
        params[widest..].rotate_left(1);
    }
    let lines: Vec<_> = params[1..].iter().flat_map(|&param| values(param)).collect();
    if is_wide(&params) || lines.len() > MAX_LINES {
        return summary(&shown.audit, matrix);
    }
    let columns: Vec<_> =
        params[..params.len() - 1].iter().flat_map(|&param| values(param)).collect();
    let lead =
        |(param, value): (ParamId, ValueId)| if value.0 == 0 { name(param) } else { String::new() };
    let margin = || [String::new(), String::new()].into_iter();
    let mut rows: Vec<Vec<String>> = vec![
        margin().chain(columns.iter().copied().map(lead)).collect(),
        margin().chain(columns.iter().copied().map(label)).collect(),
    ];
    let rank = |param: ParamId| params.iter().position(|&other| other == param);
    for &line in &lines {
        let cell = |&column: &(ParamId, ValueId)| {
            if rank(column.0) >= rank(line.0) {
                return String::new();
            }
            let pair = Interaction::from_iter([column, line]);
            let holds = |test: &&TestShare| test.rows.iter().any(|row| row.holds(&pair));
            match matrix.status(column, line) {
                Status::Covered => shown.tests().iter().filter(holds).count().to_string(),
                Status::Missing => "✗".to_owned(),
                Status::Excluded => "–".to_owned(),
            }
        };
        rows.push([lead(line), label(line)].into_iter().chain(columns.iter().map(cell)).collect());
    }
    table(&rows, 2) + "\nA number counts tests; ✗ is missing, – is excluded."
}

/// The pairs of parameters, those with the most gaps first.
fn summary(audit: &SpaceAudit, matrix: &PairMatrix) -> String {
    let space = audit.space();
    let earlier =
        |second: ParamId| space.param_ids().take(second.0).map(move |first| (first, second));
    let mut tallies: Vec<_> =
        space.param_ids().flat_map(earlier).map(|(a, b)| (a, b, matrix.tally(a, b))).collect();
    tallies.sort_by_key(|(.., tally)| Reverse(tally.missing()));
    let mut rows = vec![["parameters", "covered", "missing"].map(String::from).to_vec()];
    rows.extend(tallies.iter().take(MAX_COLUMNS).map(|&(a, b, tally)| {
        let names = format!("{} × {}", text(&space.param(a).name), text(&space.param(b).name));
        vec![names, tally.covered.to_string(), tally.missing().to_string()]
    }));
    table(&rows, 1) + "\n`cargo covaudit report` shows every pair."
}

fn tests(space: &Shown, places: &Places) -> String {
    let mut tests: Vec<_> = space.tests().iter().collect();
    tests.sort_by_key(|test| Reverse(test.sole.count));
    let line = |test: &&TestShare| {
        let place = places.location(&test.at);
        // The link tells the module; an attribute case needs its function's name as well.
        let name = test
            .name
            .rmatch_indices("::")
            .nth(1)
            .map_or(&*test.name, |(at, _)| &test.name[at + 2..]);
        let rows = match test.rows.as_slice() {
            [only] => text(&assist::brief(&space.audit, &only.known().collect())),
            rows => prose::count(rows.len(), "row"),
        };
        format!("- [{}](<{}#L{}>): {rows}", text(name), place.uri, place.range.start.line + 1)
    };
    let more = tests.len().checked_sub(MAX_TESTS).filter(|&more| more > 0);
    let lines =
        tests.iter().take(MAX_TESTS).map(line).chain(more.map(|more| format!("- and {more} more")));
    if tests.is_empty() {
        "No test covers any of it yet.".into()
    } else {
        lines.collect::<Vec<_>>().join("\n")
    }
}

fn only_here(space: &SpaceAudit, test: &TestShare) -> String {
    let listed = &test.sole.interactions;
    if listed.is_empty() {
        return format!("Other tests cover every {} that this one does.", space.noun());
    }
    let more = Some(test.sole.count - listed.len() as u64).filter(|&more| more > 0);
    let named = listed.iter().map(|interaction| text(&assist::brief(space, interaction)));
    format!(
        "Only this test covers {}.",
        prose::list(named.chain(more.map(|more| format!("{more} more"))))
    )
}
