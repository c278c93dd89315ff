//! The report of `check`, which fits one screen unless `--limit` asks for more.

use anstyle::Style;
use covaudit_engine::audit::{Audit, Code, Finding, Level, Share, SpaceAudit, Status};
use covaudit_engine::prose::{self, count};

use super::document::{Cell, Table};
use super::style::{self, BAD, FAINT, GOOD, NOTE, STRONG, WARN, paint, visible};
use super::{diagnostic, phrase};
use crate::args::Scope;

/// More declared spaces than this get one line each. Of inferred ones, this many are shown in full.
const DETAILED: usize = 3;
/// Of inferred spaces, at most this many more get a line.
const ALSO_INFERRED: usize = 5;
/// Of declared spaces, this many get a line: the worst, if there are more.
const LINES: usize = 20;
/// Findings shown at all, and those among them that are shown with their source.
const FINDINGS: usize = 7;
const FINDINGS_IN_FULL: usize = 2;

pub fn render(audit: &Audit, scope: &Scope, limit: Option<usize>) -> String {
    let mut parts = Vec::new();
    let spaces = audit.spaces.as_slice();
    let detailed = match spaces.len() {
        all if limit.is_some() || all <= DETAILED => all,
        _ if audit.inferred => DETAILED,
        _ => 0,
    };
    if spaces.is_empty() {
        parts.push(format!("{}\n", phrase::nothing_to_audit(audit)));
    } else if audit.inferred {
        parts.push(format!(
            "No config declares a space, so covaudit inferred {} from the code.\n",
            spaces.len()
        ));
    }
    let listed = limit.unwrap_or(6 / detailed.max(1));
    parts.extend(spaces[..detailed].iter().map(|space| details(audit, space, listed, limit)));

    parts.extend((detailed < spaces.len()).then(|| overview(audit, &spaces[detailed..])));
    parts.extend(findings(audit, scope, limit));
    let next = if scope.quiet { String::new() } else { next_step(audit, scope) };
    parts.push(verdicts(audit) + &next);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn style_of(space: &SpaceAudit) -> Style {
    match (space.passes_gate(), space.tally().is_complete()) {
        (false, _) => BAD,
        (true, false) => WARN,
        (true, true) => GOOD,
    }
}

fn details(audit: &Audit, space: &SpaceAudit, listed: usize, limit: Option<usize>) -> String {
    let mut out = format!(
        "{} {}\n",
        paint(STRONG, &phrase::title(audit, space)),
        paint(style_of(space), &phrase::coverage(space))
    );
    let mut section = |label: &str, lines: Vec<String>, total: u64| {
        let more = total.saturating_sub(lines.len() as u64);
        let lead = if lines.is_empty() { more.to_string() } else { format!("and {more} more") };
        let more = (more > 0).then(|| paint(FAINT, &lead));
        for (index, line) in
            lines.iter().map(|line| visible(line).into_owned()).chain(more).enumerate()
        {
            out += &format!(
                "  {} {line}\n",
                paint(FAINT, &format!("{:10}", if index == 0 { label } else { "" }))
            );
        }
    };
    if space.inferred {
        let params = space
            .space()
            .params()
            .iter()
            .map(|param| format!("{} ({})", param.name, param.values.len()));
        section(
            "call",
            vec![prose::abridged(&prose::list(space.config.calls.iter().map(|call| &call.text)))],
            0,
        );
        section("options", vec![prose::list(params)], 0);
    }
    section("rows", vec![phrase::statuses(space)], 0);
    section("by kind", shares(space.by_kind(), |&kind| phrase::kind(kind), "tests cover"), 0);
    section("by package", shares(space.by_package(), |&package| package, "covers"), 0);
    match &space.ratchet {
        Some(ratchet) => {
            let counts = format!(
                "{}, {} new, {} closed",
                count(ratchet.known, "known gap"),
                ratchet.new,
                ratchet.closed
            );

            section("baseline", vec![counts], 0);
            section(
                "new",
                space.new_gaps().take(limit.unwrap_or(2 * listed)).collect(),
                ratchet.new,
            );
        }
        None => {
            let missing =
                space.coverage.missing().take(listed).map(|gap| space.describe_interaction(&gap));
            section("missing", missing.collect(), space.tally().missing());
        }
    }
    let few = limit.unwrap_or(listed / 2);
    let excluded = space.goal().excluded().take(few);
    let excluded = excluded.map(|(values, why)| {
        format!("{}: {}", space.describe_interaction(&values), phrase::exclusion(space, &why))
    });
    section("excluded", excluded.collect(), space.goal().excluded_count());
    let rejections = space.rejections.tally();
    if rejections.feasible > 0 {
        let missing = space
            .rejections
            .missing()
            .take(few)
            .map(|gap| format!("missing: {}", space.describe_rejection(&gap)));
        let counts = format!(
            "covers {} of {} ({})",
            rejections.covered,
            rejections.feasible,
            phrase::percent(rejections)
        );
        section(
            "rejections",
            std::iter::once(counts).chain(missing).collect(),
            rejections.missing() + 1,
        );
    }
    out
}

/// One line, unless all rows are of one sort.
fn shares<K>(shares: Vec<Share<K>>, name: impl Fn(&K) -> &str, verb: &str) -> Vec<String> {
    let [first, rest @ ..] = shares.as_slice() else { return Vec::new() };
    let rest: String =
        rest.iter().map(|share| format!(", {} {}", name(&share.key), share.covered)).collect();
    let line = format!("{} {verb} {}{rest}", name(&first.key), first.covered);
    if rest.is_empty() { Vec::new() } else { vec![line] }
}

fn overview(audit: &Audit, spaces: &[SpaceAudit]) -> String {
    let (mut spaces, lines): (Vec<_>, _) =
        (spaces.iter().collect(), if audit.inferred { ALSO_INFERRED } else { LINES });
    if !audit.inferred && spaces.len() > lines {
        spaces.sort_by_cached_key(|space| (space.passes_gate(), phrase::percent(space.tally())));
    }
    let line = |space: &SpaceAudit| {
        let tally = space.tally();
        let declared = (space.declared > 0).then(|| format!(", {} declared", space.declared));
        let first = space.coverage.missing().next().map(|gap| space.describe_interaction(&gap));
        vec![
            Cell::code(phrase::title(audit, space)).styled(STRONG),
            Cell::number(format!("{} of {}", tally.covered, tally.feasible)),
            Cell::prose(format!("{}s{}", space.noun(), declared.unwrap_or_default())),
            Cell::number(phrase::percent(tally)).styled(style_of(space)),
            Cell::code(prose::abridged(&first.unwrap_or_default())),
        ]
    };
    let table = Table::new(
        &["space", "covers", "", "", "first gap"],
        spaces.iter().copied().take(lines).map(line),
    );
    let more = spaces.len() - table.rows.len();
    let mut out = table.to_terminal();
    if more > 0 {
        out += &format!(
            "  {}\n",
            paint(FAINT, &format!("and {more} more; `--limit 0` lists them all"))
        );
    }
    out
}

fn is_about_gaps(finding: &Finding) -> bool {
    matches!(finding.code, Code::Missing | Code::NewGap | Code::ClosedGap)
}

/// Errors first. Warnings about inferred spaces are only counted: nobody has declared their values.
fn findings(audit: &Audit, scope: &Scope, limit: Option<usize>) -> Vec<String> {
    let mut findings: Vec<_> =
        audit.findings.iter().filter(|finding| !is_about_gaps(finding)).collect();
    findings.retain(|finding| {
        !audit.inferred || finding.level == Level::Error || finding.space.is_none()
    });
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    let in_full = if audit.inferred { 0 } else { FINDINGS_IN_FULL };
    let shown = &findings[..findings.len().min(limit.unwrap_or(0).max(FINDINGS))];
    let mut parts: Vec<_> =
        shown.iter().take(in_full).map(|finding| diagnostic::full(audit, finding)).collect();
    let mut lines: String =
        shown.iter().skip(in_full).map(|finding| diagnostic::short(audit, finding)).collect();
    if findings.len() > shown.len() {
        lines += &format!(
            "and {} more; `{}` shows them all\n",
            findings.len() - shown.len(),
            visible(&scope.command_line("rows"))
        );
    }
    parts.push(lines);
    parts
}

/// Why the audit failed, or that its gate held.
fn verdicts(audit: &Audit) -> String {
    let about_gaps = audit.findings.iter().filter(|finding| is_about_gaps(finding));
    let shown =
        about_gaps.filter(|finding| finding.level > Level::Note || finding.code == Code::ClosedGap);
    let mut out = String::new();
    for finding in shown {
        let help = finding
            .help
            .iter()
            .filter(|_| finding.code == Code::ClosedGap)
            .map(|help| format!("; {help}"));
        let text = finding.label.clone().unwrap_or_else(|| finding.message.clone())
            + &help.collect::<String>();
        out += &format!(
            "{}: {}\n",
            paint(style::of_level(finding.level), finding.level.name()),
            visible(&text)
        );
    }
    let denied = audit
        .findings
        .iter()
        .filter(|finding| finding.level == Level::Error && !is_about_gaps(finding))
        .count();
    if denied > 0 {
        out += &format!(
            "{}: {} denied; `[lints]` sets their levels\n",
            paint(BAD, "error"),
            count(denied, "finding")
        );
    }
    if audit.passed()
        && audit.spaces.iter().any(|space| space.fail_under.is_some() || space.ratchet.is_some())
    {
        out += &format!("{}: the gate holds\n", paint(GOOD, "passed"));
    }
    out
}

fn next_step(audit: &Audit, scope: &Scope) -> String {
    let has_gaps = |space: &&SpaceAudit| {
        !space.tally().is_complete()
            || space.scan.is_some() && !space.rejections.tally().is_complete()
    };
    let with_gaps: Vec<_> = audit.spaces.iter().filter(has_gaps).collect();
    let has_pending =
        audit.spaces.iter().flat_map(|space| &space.rows).any(|row| row.status == Status::Pending);
    let (command, effect) = match with_gaps.as_slice() {
        _ if audit.spaces.is_empty() => ("init PATH", "declares a space for the function at PATH"),
        _ if audit.inferred => ("init", "writes these spaces to covaudit.toml, for you to adjust"),
        _ if has_pending => (
            "fix --record",
            "adds any missing tests, and records the results of those that it added",
        ),
        [] => return String::new(),
        spaces if spaces.iter().any(|space| space.scan.is_some()) => {
            ("fix", "adds the missing tests; `report` tells more")
        }
        _ => ("generate", "prints the missing cases; `report` tells more"),
    };
    format!("{}: `{}` {effect}\n", paint(NOTE, "next"), visible(&scope.command_line(command)))
}
