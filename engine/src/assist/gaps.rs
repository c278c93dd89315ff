//! Brings a space's gaps to the places where someone can close them.
//!
//! Invariant: however many gaps and tests there are, a space gets a bounded number of findings.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{first_line, short_label};
use crate::audit::{AuditRow, Code, Earns, Finding, Ratchet, SpaceAudit};
use crate::cover::Sole;
use crate::prose;
use crate::scan::{Call, TestKind};
use crate::space::{Interaction, Param, Row};
use crate::text::Location;

const TESTS_IN_A_FILE: usize = 3;
const TESTS_IN_A_SPACE: usize = 9;
/// How many gaps a message names.
const NAMED: usize = 3;
/// The nearest gaps are sought among this many, since a space may have millions.
pub(super) const SEARCHED: usize = 2_000;

/// What one test covers and no other does.
#[derive(Clone, Debug)]
pub struct TestShare {
    pub name: String,
    pub at: Location,
    /// Its distinct rows.
    pub rows: Vec<Row>,
    pub sole: Sole,
}

/// Whether findings of this kind are about gaps, which new cases close.
pub fn is_gap(code: Code) -> bool {
    matches!(code, Code::Missing | Code::NewGap)
}

/// The findings of `space`, with the one about its gaps repeated at its targets and at some tests.
/// While it has gaps beyond its baseline, that one is about them.
pub fn spread(space: &SpaceAudit, mut findings: Vec<Finding>) -> Vec<Finding> {
    let about = |code| findings.iter().find(|finding| finding.code == code);
    let original = about(Code::NewGap).or(about(Code::Missing)).cloned();
    let (Some(original), Some(scan)) = (original, &space.scan) else { return findings };
    let declared = vec![(original.at.clone(), "the space is declared here".to_owned())];
    let original = Finding { related: declared, ..original };
    let gaps = foremost_gaps(space);
    if gaps.is_empty() {
        // They are all rejections, and no test is nearer to them than another.
        findings
            .extend(scan.targets.iter().map(|at| Finding { at: at.clone(), ..original.clone() }));
        return findings;
    }
    let (name, tally) = (space.name(), space.tally());
    let (figure, count) = match broken_ratchet(space) {
        Some(Ratchet { new, .. }) => {
            (format!("has {}, beyond its baseline", prose::count(*new, "new gap")), *new)
        }
        None => {
            let all = prose::count(tally.feasible, space.noun());
            (format!("covers {} of {all}", tally.covered), tally.missing())
        }
    };
    let message = |lead: &str, row: Option<&Row>| {
        let named = nearest(&gaps, row, NAMED);
        let more = Some(count - named.len() as u64).filter(|&more| more > 0);
        let named = named.iter().map(|gap| brief(space, gap));
        let named = prose::list(named.chain(more.map(|more| format!("{more} more"))));
        format!("`{name}` {figure}; {lead}: {named}")
    };
    for at in &scan.targets {
        let message = message("missing", None);
        findings.push(Finding { at: at.clone(), message, ..original.clone() });
    }
    for (index, call) in marked_calls(space, &scan.calls) {
        let message = message("missing, nearest first", Some(&space.rows[index].values));
        let at = first_line(&call.test.at);
        findings.push(Finding { at, message, row: Some(index), ..original.clone() });
    }
    findings
}

/// The missing interactions that differ from `row` in the fewest values, or else the first ones.
pub fn nearest_gaps(space: &SpaceAudit, row: Option<&AuditRow>, limit: usize) -> Vec<Interaction> {
    nearest(&foremost_gaps(space), row.map(|row| &row.values), limit)
}

/// Those beyond the baseline, if there are any, since they fail the gate.
fn foremost_gaps(space: &SpaceAudit) -> Vec<Interaction> {
    match broken_ratchet(space) {
        Some(ratchet) => ratchet.new_interactions.iter().take(SEARCHED).cloned().collect(),
        None => space.coverage.missing().take(SEARCHED).collect(),
    }
}

fn broken_ratchet(space: &SpaceAudit) -> Option<&Ratchet> {
    space.ratchet.as_ref().filter(|ratchet| ratchet.new > 0)
}

/// Among equally near gaps, those come first that ask for a value not yet named.
fn nearest(gaps: &[Interaction], row: Option<&Row>, limit: usize) -> Vec<Interaction> {
    let Some(row) = row else { return gaps.iter().take(limit).cloned().collect() };
    let mut chosen: Vec<Interaction> = Vec::new();
    for _ in 0..limit {
        let distance = |gap: &&Interaction| {
            let changes =
                gap.values().iter().filter(|&&(param, value)| row.get(param) != Some(value));
            let is_named = |change: &_| chosen.iter().any(|other| other.values().contains(change));
            (changes.clone().count(), changes.filter(|change| is_named(change)).count())
        };
        let next = gaps.iter().filter(|gap| !chosen.contains(gap)).min_by_key(distance);
        chosen.extend(next.cloned());
    }
    chosen
}

/// The first calls of different tests, spread over as many files as possible, doctests last.
fn marked_calls<'a>(space: &SpaceAudit, calls: &'a [Call]) -> Vec<(usize, &'a Call)> {
    let (mut seen, mut in_file) = (FxHashSet::default(), FxHashMap::default());
    let mut marked = Vec::new();
    for (index, (row, call)) in space.rows.iter().zip(calls).enumerate() {
        let (test, place) = (&call.test.at, space.place(row));
        let taken = in_file.entry(Arc::as_ptr(&test.file)).or_insert(0);
        // The cases of one attribute test share their call, and get one mark.
        if *taken < TESTS_IN_A_FILE
            && row.earns != Earns::Nothing
            && !seen.contains(&place.key())
            && seen.insert(test.key())
        {
            seen.insert(place.key());
            marked.push(((call.test.kind == TestKind::Doc, *taken), index, call));
            *taken += 1;
        }
    }
    marked.sort_by_key(|&(rank, ..)| rank);
    marked.into_iter().take(TESTS_IN_A_SPACE).map(|(_, index, call)| (index, call)).collect()
}

/// One for each place that makes tests which earn, and for each declared row, in their order.
pub fn test_shares(space: &SpaceAudit) -> Vec<TestShare> {
    let mut places = FxHashMap::default();
    let mut shares: Vec<TestShare> = Vec::new();
    for rows in space.by_test() {
        let (name, at) = match space.call(rows[0]) {
            Some(call) => (call.test.name.as_str(), &call.test.at),
            None => ("declared", space.place(rows[0])),
        };
        let index = *places.entry(at.key()).or_insert_with(|| {
            let (name, at) = (name.to_owned(), first_line(at));
            shares.push(TestShare { name, at, rows: Vec::new(), sole: Sole::default() });
            shares.len() - 1
        });
        shares[index].rows.extend(rows.iter().map(|row| row.values.clone()));
    }
    for share in &mut shares {
        share.rows.sort_unstable();
        share.rows.dedup();
    }
    let groups: Vec<_> = shares.iter().map(|share| share.rows.clone()).collect();
    for (share, sole) in shares.iter_mut().zip(space.goal().sole_coverage(&groups, 2 * NAMED)) {
        share.sole = sole;
    }
    shares
}

/// "Nearest × window=3", for where there is little room: a variant or class speaks for itself.
pub fn brief(space: &SpaceAudit, interaction: &Interaction) -> String {
    let params = space.space().params();
    let parts = interaction.values().iter().map(|&(id, value)| {
        let param = space.space().param(id);
        let label = short_label(param, value);
        let is_its_own = |other: &Param| {
            other.name == param.name || other.value_ids().all(|id| short_label(other, id) != label)
        };
        let is_telling = label.starts_with(char::is_alphabetic)
            && !label.starts_with("Some(")
            && !matches!(label, "true" | "false" | "None")
            && params.iter().all(is_its_own);
        let label = prose::abridged(label);
        if is_telling { label } else { format!("{}={label}", param.name) }
    });
    parts.collect::<Vec<_>>().join(" × ")
}
