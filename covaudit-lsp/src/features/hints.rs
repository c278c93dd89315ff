//! Inlay hints and code lenses: a space's figure at its targets, and what each test alone covers.

use std::path::Path;

use covaudit_engine::assist::{self, TestShare};
use covaudit_engine::audit::SpaceAudit;
use covaudit_engine::prose;
use covaudit_engine::text::Location;
use tower_lsp::lsp_types::{CodeLens, CodeLensParams, Command, InlayHint, InlayHintParams};

use super::actions;
use crate::session::Session;
use crate::text::path_of;

/// VS Code cuts the hints of a line off after this many characters.
const ROOM: usize = 43;

pub fn inlay_hints(session: &mut Session, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let (path, places) = (path_of(&params.text_document.uri)?, session.places());
    let lines = params.range.start.line..=params.range.end.line;
    let hints = labels(session, &path).map(|(at, label)| InlayHint {
        position: places.line_end(at),
        label: label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    });
    Some(hints.filter(|hint| lines.contains(&hint.position.line)).collect())
}

pub fn code_lenses(session: &mut Session, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let (path, places) = (path_of(&params.text_document.uri)?, session.places());
    let mut lenses = Vec::new();
    for space in session.spaces() {
        for at in space.headings().filter(|at| at.path() == path) {
            let config = places.uri(space.name_at().path());
            let command = Command {
                title: lens_title(&space.audit),
                command: actions::INSERT_CASES.into(),
                arguments: Some(vec![config.as_str().into(), space.audit.name().into()]),
            };
            lenses.push(CodeLens { range: places.range(at), command: Some(command), data: None });
        }
    }
    Some(lenses)
}

/// Changes whenever a hint or lens that the client may be showing does.
pub fn labels_in_open_files(session: &Session) -> Vec<String> {
    let hints = session.documents.paths().flat_map(|path| labels(session, path));
    let lenses = session.spaces().map(|space| lens_title(&space.audit));
    hints.map(|(_, label)| label).chain(lenses).collect()
}

fn labels<'a>(
    session: &'a Session,
    path: &'a Path,
) -> impl Iterator<Item = (&'a Location, String)> {
    let with_tests = session.spaces().filter(|space| space.tests_in(path).next().is_some());
    let needs_names = with_tests.count() > 1;
    session.spaces().flat_map(move |space| {
        let audit = &space.audit;
        let headings = space.headings().filter(move |at| at.path() == path);
        let lead = if needs_names { format!("{}: ", audit.name()) } else { String::new() };
        let tests =
            space.tests_in(path).map(move |test| (&test.at, lead.clone() + &share(audit, test)));
        headings.map(|at| (at, coverage(audit))).chain(tests)
    })
}

/// "16/36 pairs, missing Nearest × Error, …"
fn coverage(space: &SpaceAudit) -> String {
    let tally = space.tally();
    let mut label = format!("{}/{} {}s", tally.covered, tally.feasible, space.noun());
    for (index, gap) in space.coverage.missing().enumerate() {
        let gap = assist::brief(space, &gap);
        if index == 0 {
            label += &format!(", missing {gap}");
        } else if label.chars().chain(gap.chars()).count() + ", , …".len() <= ROOM {
            label += &format!(", {gap}");
        } else {
            return label + ", …";
        }
    }
    label
}

fn share(space: &SpaceAudit, test: &TestShare) -> String {
    match test.sole.interactions.as_slice() {
        [] => format!("no {} of its own", space.noun()),
        [only] => format!("alone covers {}", assist::brief(space, only)),
        _ => format!("alone covers {}", prose::count(test.sole.count, space.noun())),
    }
}

fn lens_title(space: &SpaceAudit) -> String {
    let (tally, name) = (space.tally(), space.name());
    let all = prose::count(tally.feasible, space.noun());
    match (actions::has_gaps(space), &space.scan) {
        (true, Some(_)) => format!("{name}: {} of {all} – insert the missing cases", tally.covered),
        _ => format!("{name}: {} of {all}", tally.covered),
    }
}
