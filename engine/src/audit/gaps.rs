//! The findings about a space as a whole: its gaps, its gate and its baseline.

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
        let new = ratchet.new_interactions.iter().map(|gap| space.describe_interaction(gap));
        let new = new.chain(ratchet.new_rejections.iter().map(|gap| space.describe_rejection(gap)));
        let message = format!(
            "`{}` has {} that the baseline lacks: {}",
            space.name(),
            prose::count(ratchet.new, "new gap"),
            named(new, ratchet.new)
        );
        let help = "cover them with `cargo covaudit fix`, or accept them with `--save-baseline`"
            .to_owned();
        findings.push(Finding {
            help: Some(help),
            mend: Some(Mend::AddCases),
            ..Finding::new(Code::NewGap, space.at(), message)
        });
    }
    if ratchet.closed > 0 {
        let message =
            format!("`{}` has closed {}", space.name(), prose::count(ratchet.closed, "known gap"));
        let help = "run `--save-baseline` to keep the gain".to_owned();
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
    let message = format!(
        "`{}` covers {} of {} ({}){}; missing: {}",
        space.name(),
        tally.covered,
        prose::count(tally.feasible, noun),
        Percent::floor(tally.covered, tally.feasible),
        failed.map(|percent| format!(", under the required {percent}")).unwrap_or_default(),
        named(gaps, tally.missing()),
    );
    let command = if space.scan.is_some() { "fix" } else { "generate" };
    let finding = Finding {
        help: Some(format!("`cargo covaudit {command}` writes the cases that close these gaps")),
        mend: Some(Mend::AddCases),
        ..Finding::new(Code::Missing, space.at(), message)
    };
    // No lint level silences the gate.
    if failed.is_some() {
        Some(Finding { level: Level::Error, ..finding })
    } else {
        finding.under(&space.lints)
    }
}

fn named(gaps: impl Iterator<Item = String>, count: u64) -> String {
    let more =
        count.checked_sub(NAMED as u64).filter(|&more| more > 0).map(|more| format!("{more} more"));
    prose::list(gaps.take(NAMED).map(|gap| format!("({gap})")).chain(more))
}
