//! The sentences that several formats share.

use std::collections::BTreeMap;

use covaudit_engine::audit::{Audit, AuditRow, Cases, Origin, SpaceAudit, Status};
use covaudit_engine::config::Percent;
use covaudit_engine::cover::Tally;
use covaudit_engine::prose::count;
use covaudit_engine::scan::TestKind;
use covaudit_engine::space::{Exclusion, RowCount};
use covaudit_engine::text::Location;

/// Its name, and its package if the audit spans several.
pub fn title(audit: &Audit, space: &SpaceAudit) -> String {
    match &space.package {
        Some(package) if audit.spans_packages => format!("{} ({package})", space.name()),
        _ => space.name().to_owned(),
    }
}

pub fn percent(tally: Tally) -> Percent {
    Percent::floor(tally.covered, tally.feasible)
}

/// "36 feasible pairs".
fn feasible(space: &SpaceAudit) -> String {
    count(space.tally().feasible, &format!("feasible {}", space.noun()))
}

/// "covers 16 of 36 feasible pairs, 20 missing (44.4%)".
pub fn coverage(space: &SpaceAudit) -> String {
    let tally = space.tally();
    let mut text = format!("covers {} of {}", tally.covered, feasible(space));
    for (number, what) in [(space.declared, "declared"), (tally.missing(), "missing")] {
        text.extend((number > 0).then(|| format!(", {number} {what}")));
    }
    format!("{text} ({})", percent(tally))
}

/// "3 counted, 1 partial".
pub fn statuses(space: &SpaceAudit) -> String {
    let mut counts: BTreeMap<Status, usize> = BTreeMap::new();
    space.rows.iter().for_each(|row| *counts.entry(row.status).or_default() += 1);
    let counts: Vec<_> =
        counts.iter().map(|(status, rows)| format!("{rows} {}", status.name())).collect();
    match counts.as_slice() {
        [] if space.scan.is_some() => "none: no selected test calls it".to_owned(),
        [] => "none".to_owned(),
        _ => counts.join(", "),
    }
}

pub fn exclusion(space: &SpaceAudit, exclusion: &Exclusion) -> String {
    let how = if exclusion.is_implied() { "implied" } else { "forbidden" };
    format!("{how} by {}", space.config.describe_rules(&exclusion.rules))
}

/// "5 cases complete the 36 feasible pairs (minimal)".
pub fn suite(space: &SpaceAudit, cases: &Cases) -> String {
    let size = cases.suite.cases.len();
    if cases.is_exhaustive {
        let tested = cases.existing.iter().filter(|row| row.is_complete()).count();
        return format!("{size} of {} to add", count(size + tested, "valid row"));
    }
    let goal = feasible(space);
    let quality = if cases.suite.is_minimal() {
        "minimal".to_owned()
    } else {
        format!("at least {} are needed", cases.suite.bound.cases)
    };
    match size {
        0 => format!("no case is needed for the {goal}"),
        1 => format!("1 case completes the {goal} ({quality})"),
        _ => format!("{size} cases complete the {goal} ({quality})"),
    }
}

pub fn row_count(rows: RowCount) -> String {
    match rows {
        RowCount::Exactly(rows) if rows < 1_000_000_000_000 => rows.to_string(),
        RowCount::AtLeast(rows) if rows < 1_000_000_000_000 => format!("at least {rows}"),
        RowCount::Exactly(rows) | RowCount::AtLeast(rows) => {
            format!("at least 10^{}", rows.ilog10())
        }
    }
}

pub fn kind(kind: TestKind) -> &'static str {
    match kind {
        TestKind::Unit => "unit",
        TestKind::Integration => "integration",
        TestKind::Doc => "doc",
    }
}

/// The name of a row's test, or its number among the declared ones.
pub fn test(space: &SpaceAudit, row: &AuditRow) -> String {
    match (space.call(row), row.origin) {
        (Some(call), _) => call.test.name.clone(),
        (None, Origin::Declared(index) | Origin::Call(index)) => {
            format!("declared row {}", index + 1)
        }
    }
}

/// "tests/interp.rs:12".
pub fn place(audit: &Audit, at: &Location) -> String {
    format!("{}:{}", audit.display_path(at.path()), at.line())
}

pub fn nothing_to_audit(audit: &Audit) -> &'static str {
    if audit.inferred {
        "nothing to audit: no config declares a space, and no function, builder or config struct here has options to combine"
    } else {
        "nothing to audit: the config declares no space for the selected packages"
    }
}
