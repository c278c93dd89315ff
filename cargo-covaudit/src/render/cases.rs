//! The page of `generate`: existing rows, then the cases to add.

use covaudit_engine::audit::{Audit, Cases, SpaceAudit};
use covaudit_engine::cover::Cause;
use covaudit_engine::prose::count;
use covaudit_engine::space::Row;

use super::document::{Cell, Document, Table};
use super::phrase;
use super::style::{FAINT, GOOD};

pub fn document(audit: &Audit, suites: &[(&SpaceAudit, Cases)]) -> Document {
    let mut document = Document::default();
    for (space, cases) in suites {
        document.title(format!("{}: {}", phrase::title(audit, space), phrase::suite(space, cases)));
        let curve = space.goal().prefix_curve(cases.existing.iter().chain(&cases.suite.cases));
        tables(&mut document, space, cases, &curve);
    }
    document
}

/// `curve` has what the rows cover so far, for each existing row and case.
pub fn tables(document: &mut Document, space: &SpaceAudit, cases: &Cases, curve: &[u64]) {
    let header = |last: &str| {
        let names = space.space().params().iter().map(|param| Cell::code(&param.name));
        [Cell::prose(""), Cell::prose("")]
            .into_iter()
            .chain(names)
            .chain([Cell::prose(last)])
            .collect()
    };
    let line = |mark: Cell, number: usize, row: &Row, last: Cell| {
        [Cell::number(number), mark].into_iter().chain(values(space, row)).chain([last]).collect()
    };
    let existing = cases.existing.iter().map(|row| (Cell::prose("existing").styled(FAINT), row));
    let new = cases.suite.cases.iter().map(|row| (Cell::prose("new").styled(GOOD), row));
    let rows = existing
        .chain(new)
        .zip(curve)
        .zip(1..)
        .map(|(((mark, row), covered), number)| line(mark, number, row, Cell::number(covered)));
    document.table(Table { header: header("covered"), rows: rows.collect() });
    if cases.rejections.is_empty() {
        return;
    }
    document.heading(format!("{} that must fail", count(cases.rejections.len(), "case")));
    let rows = cases.rejections.iter().zip(1..).map(|((cause, row), number)| {
        line(
            Cell::prose("new").styled(GOOD),
            number,
            row,
            Cell::prose(describe_cause(space, *cause)),
        )
    });
    document.table(Table { header: header("because of"), rows: rows.collect() });
}

pub fn describe_cause(space: &SpaceAudit, cause: Cause) -> String {
    match cause {
        Cause::Invalid(param, value) => format!("`{}`", space.describe([(param, value)])),
        Cause::Rule(rule) => space.config.describe_rules(&[rule]),
    }
}

fn values(space: &SpaceAudit, row: &Row) -> Vec<Cell> {
    let space = space.space();
    space
        .param_ids()
        .map(|param| Cell::code(row.get(param).map_or("?", |value| space.label(param, value))))
        .collect()
}
