//! GitHub-flavoured Markdown, for a pull request or a job summary.
//!
//! Values go in code spans, where no mention, link or emoji can come of them.

use covaudit_engine::audit::{Audit, Code, SpaceAudit};

use super::document::{Block, Cell, Document, Kind, Table};
use super::style::visible;
use super::{phrase, report};

/// Without `--limit`, the longest list.
const LISTED: usize = 20;

pub fn check(audit: &Audit, limit: Option<usize>) -> String {
    let (mut document, limit) = (Document::default(), limit.unwrap_or(LISTED));
    document.title(format!("covaudit {}", if audit.passed() { "passed" } else { "failed" }));
    if audit.spaces.is_empty() && audit.is_whole() {
        document.text(phrase::nothing_to_audit(audit));
    }
    let line = |space: &SpaceAudit| {
        vec![
            Cell::code(phrase::title(audit, space)),
            Cell::prose(phrase::coverage(space)),
            Cell::prose(phrase::statuses(space)),
            Cell::prose(gate(space)),
        ]
    };
    document
        .table(Table::new(&["space", "coverage", "rows", "gate"], audit.spaces.iter().map(line)));
    let mut findings: Vec<_> =
        audit.findings.iter().filter(|finding| finding.code != Code::Missing).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    let lines = findings.iter().take(limit).map(|finding| {
        vec![
            Cell::prose(finding.level.name()),
            Cell::code(finding.code.name()),
            Cell::code(phrase::place(audit, &finding.at)),
            Cell::prose(&finding.message),
        ]
    });
    document
        .first_of(findings.len() as u64, Table::new(&["level", "finding", "at", "message"], lines));
    for space in audit
        .spaces
        .iter()
        .filter(|space| !space.tally().is_complete() || !space.rejections.tally().is_complete())
    {
        document.title(format!("`{}`", phrase::title(audit, space)));
        if let Some(ratchet) = &space.ratchet {
            document.first_of(
                ratchet.new,
                Table::new(
                    &["new gap"],
                    space.new_gaps().take(limit).map(|gap| vec![Cell::code(gap)]),
                ),
            );
        }
        report::missing(&mut document, space, limit);
    }
    render(&document)
}

/// "90% and baseline: passed", or nothing if the space has no gate.
fn gate(space: &SpaceAudit) -> String {
    let outcome = if space.passes_gate() { "passed" } else { "failed" };
    match (space.fail_under, &space.ratchet) {
        (None, None) => String::new(),
        (None, Some(_)) => format!("baseline: {outcome}"),
        (Some(percent), None) => format!("{percent}: {outcome}"),
        (Some(percent), Some(_)) => format!("{percent} and baseline: {outcome}"),
    }
}

pub fn render(document: &Document) -> String {
    let blocks = document.0.iter().map(|block| match block {
        Block::Title(text) => format!("### {}\n", prose(text)),
        Block::Heading(text) => format!("#### {}\n", prose(text)),
        Block::Text(text) => format!("{}\n", prose(text)),
        Block::Table(table) => self::table(table),
        Block::Picture(lines) => {
            let lines = anstream::adapter::strip_str(lines).to_string();
            let fence = "`".repeat(longest_run(&lines).max(2) + 1);
            format!(
                "{fence}text\n{}{fence}\n",
                lines.lines().map(|line| line.trim_end().to_owned() + "\n").collect::<String>()
            )
        }
    });
    blocks.collect::<Vec<_>>().join("\n")
}

fn table(table: &Table) -> String {
    let cell = |cell: &Cell| {
        let text = if cell.kind == Kind::Code { code(&cell.text) } else { prose(&cell.text) };
        text.replace('|', "\\|")
    };
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = (0..table.header.len())
        .map(|column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned());
    let rows = table.rows.iter().map(|row| line(row.iter().map(cell).collect()));
    [line(table.header.iter().map(cell).collect()), line(rule.collect())]
        .into_iter()
        .chain(rows)
        .collect()
}

/// What stands between two backticks becomes code, and all else plain text.
fn prose(text: &str) -> String {
    let escaped = |text: &str| {
        let escape = |c: char| "\\`*_[]<>&~#$@".contains(c).then_some('\\').into_iter().chain([c]);
        visible(text).chars().flat_map(escape).collect::<String>()
    };
    let parts: Vec<_> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return escaped(text);
    }
    parts
        .iter()
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { code(part) } else { escaped(part) })
        .collect()
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let fence = "`".repeat(longest_run(text) + 1);
    let has_edge = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if has_edge && !text.trim_matches(' ').is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", visible(text))
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
