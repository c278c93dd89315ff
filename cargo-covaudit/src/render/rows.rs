//! The page of `rows`: every call with its values, and then every finding about them.

use covaudit_engine::audit::{Audit, AuditRow, Code, SpaceAudit, Status};
use covaudit_engine::prose;

use super::document::{Cell, Document, Table};
use super::style::{BAD, FAINT, GOOD, WARN};
use super::{diagnostic, phrase};

pub fn render(audit: &Audit) -> String {
    let mut document = Document::default();
    for space in &audit.spaces {
        document.title(format!("{}: {}", phrase::title(audit, space), phrase::statuses(space)));
        document.table(table(audit, space, space.rows.iter()));
        if space.rows.iter().any(|row| !row.values.is_complete()) {
            document.text("`?` is an unknown value, and `!` marks one outside its domain");
        }
    }
    let findings = audit.findings.iter().filter(|finding| finding.code != Code::Missing);
    findings
        .fold(document.to_terminal(), |out, finding| out + "\n" + &diagnostic::full(audit, finding))
}

pub fn table<'a>(
    audit: &Audit,
    space: &SpaceAudit,
    rows: impl Iterator<Item = &'a AuditRow>,
) -> Table {
    let line = |row: &AuditRow| {
        let style = match row.status {
            Status::Counted | Status::Declared | Status::Rejection => GOOD,
            Status::Partial | Status::Uncertain | Status::Pending => WARN,
            Status::Forbidden => BAD,
            Status::Ignored => FAINT,
        };
        let values = space.space().param_ids().map(|param| {
            match (space.spelling(row, param), row.values.get(param)) {
                (Some(text), Some(_)) => Cell::code(text),
                (Some(text), None) => {
                    Cell::code(format!("!{}", prose::abridged(text))).styled(WARN)
                }
                (None, _) => Cell::code("?").styled(WARN),
            }
        });
        let source = [
            Cell::code(phrase::place(audit, space.place(row))),
            Cell::code(phrase::test(space, row)),
        ];
        [Cell::prose(row.status.name()).styled(style)]
            .into_iter()
            .chain(values)
            .chain(source)
            .collect()
    };
    let names = space.space().params().iter().map(|param| param.name.as_str());
    Table::new(
        &["status"].into_iter().chain(names).chain(["at", "test"]).collect::<Vec<_>>(),
        rows.map(line),
    )
}
