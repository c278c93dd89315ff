//! The findings about a space as a whole: its gaps, its gate and its baseline.
//!
//! The label of each is its message without the list of gaps.

use super::{Code, Finding, Level, Mend, SpaceAudit};
use crate::config::Percent;
use crate::cover::Tally;
use crate::prose;

/// A message names at most this many gaps.
const NAMED: usize = 3;

pub fn findings(space: &SpaceAudit) -> Vec<Finding> {
    let interactions = space.coverage.missing().map(|gap| space.describe_interaction(&gap));
    let rejections = space.rejections.missing().map(|gap| space.describe_rejection(&gap));
    let feasible = format!("feasible {}", space.noun());
    let mut findings: Vec<_> =
        missing(space, space.tally(), &feasible, space.shortfall(), interactions)
            .into_iter()
            .collect();
    if space.scan.is_some() {
        findings.extend(missing(
            space,
            space.rejections.tally(),
            "rejection",
            space.rejection_shortfall(),
            rejections,
        ));
    }
    let Some(ratchet) = &space.ratchet else { return findings };
    if ratchet.new > 0 {
        let lead = format!(
            "`{}` has {}, beyond its baseline",
            space.name(),
            prose::count(ratchet.new, "new gap")
        );
        let help = "cover them with `cargo covaudit fix`, or accept them with `--save-baseline`"
            .to_owned();
        findings.push(Finding {
            help: Some(help),
            ..naming(Code::NewGap, space, lead, space.new_gaps(), ratchet.new)
        });
    }
    if ratchet.closed > 0 {
        let message =
            format!("`{}` has closed {}", space.name(), prose::count(ratchet.closed, "known gap"));
        let help = "`--save-baseline` keeps the gain".to_owned();
        findings.push(Finding {
            help: Some(help),
            ..Finding::new(Code::ClosedGap, space.at(), message)
        });
    }
    findings
}

fn missing(
    space: &SpaceAudit,
    tally: Tally,
    noun: &str,
    shortfall: u64,
    gaps: impl Iterator<Item = String>,
) -> Option<Finding> {
    if tally.is_complete() {
        return None;
    }
    let failed = space.fail_under.filter(|_| shortfall > 0);
    let lead = format!(
        "`{}` covers {} of {} ({}){}",
        space.name(),
        tally.covered,
        prose::count(tally.feasible, noun),
        Percent::floor(tally.covered, tally.feasible),
        failed.map_or_default(|percent| format!(", {shortfall} short of the required {percent}")),
    );
    let command = if space.scan.is_some() { "fix" } else { "generate" };
    let help = format!("`cargo covaudit {command}` writes the cases that close these gaps");
    let finding =
        Finding { help: Some(help), ..naming(Code::Missing, space, lead, gaps, tally.missing()) };
    // No lint level silences the gate.
    if failed.is_some() {
        Some(Finding { level: Level::Error, ..finding })
    } else {
        finding.under(&space.lints)
    }
}

fn naming(
    code: Code,
    space: &SpaceAudit,
    lead: String,
    gaps: impl Iterator<Item = String>,
    count: u64,
) -> Finding {
    let more =
        count.checked_sub(NAMED as u64).filter(|&more| more > 0).map(|more| format!("{more} more"));
    let message = format!(
        "{lead}; missing: {}",
        prose::list(gaps.take(NAMED).map(|gap| format!("`{gap}`")).chain(more))
    );
    Finding {
        label: Some(lead),
        mend: Some(Mend::AddCases),
        ..Finding::new(code, space.at(), message)
    }
}
