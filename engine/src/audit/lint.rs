//! The findings about single calls: why one earns less than it might, and what would settle it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{AuditRow, Code, Earns, Finding, Mend, SpaceAudit, Status};
use crate::prose;
use crate::scan::{Binding, Call, Cell, CellValue, Reach};
use crate::space::{ParamId, Verdict};
use crate::text::Location;

/// In the order of calls. What a loop or a helper repeats stands once.
pub fn findings(space: &SpaceAudit) -> Vec<Finding> {
    let Some(scan) = &space.scan else { return Vec::new() };
    let mut findings: Vec<_> = scan
        .bad_comments
        .iter()
        .map(|problem| Finding::of_problem(Code::BadComment, problem))
        .collect();
    let mut seen = FxHashSet::default();
    for (index, (row, call)) in space.rows.iter().zip(scan.calls.iter()).enumerate() {
        for mut finding in of_row(space, row, call) {
            let at = &finding.at;
            if !seen.insert((Arc::as_ptr(&at.file), at.range.clone(), finding.message.clone())) {
                continue;
            }
            let entry = space.place(row);
            let is_same_line = entry.path() == at.path() && entry.line() == at.line();
            if !is_same_line && !call.via.is_empty() {
                finding.related.push((entry.clone(), format!("reached from `{}`", call.test.name)));
            }
            findings.push(Finding { row: Some(index), ..finding });
        }
    }
    findings
        .extend(scan.unread.iter().map(|problem| Finding::of_problem(Code::Unresolved, problem)));
    findings.into_iter().filter_map(|finding| finding.under(&space.lints)).collect()
}

fn of_row(space: &SpaceAudit, row: &AuditRow, call: &Call) -> Vec<Finding> {
    match (row.status, &call.reach) {
        (Status::Forbidden, _) => vec![forbidden(space, row, call)],
        (_, Reach::Uncertain(doubt)) => vec![Finding {
            help: Some("if it always runs, write `// covaudit: runs` above it".to_owned()),
            related: (doubt.at != call.at)
                .then(|| (doubt.at.clone(), "the doubt starts here".to_owned()))
                .into_iter()
                .collect(),
            mend: Some(Mend::DeclareRuns),
            ..Finding::new(Code::Unresolved, &call.at, format!("this call {}", doubt.reason))
        }],
        (_, Reach::Pending(todo)) => vec![pending(call, todo)],
        (Status::Partial | Status::Declared, _) => {
            let cells = space.space().param_ids().zip(&call.cells);
            cells.filter_map(|(param, cell)| of_cell(space, row, param, cell)).collect()
        }
        _ => Vec::new(),
    }
}

fn forbidden(space: &SpaceAudit, row: &AuditRow, call: &Call) -> Finding {
    let (wrong, mend, params, related) = match &row.verdict {
        Verdict::Breaks(rules) | Verdict::MayBreak(rules) => {
            let rule = rules[0];
            let wrong = format!("breaks {}", space.config.describe_rules(&[rule]));
            let written = space.config.rules[rule.0].when.at.clone();
            let related = vec![(written, format!("rule {}", rule.number()))];
            (wrong, "rule", space.space().rule(rule).expr.params(), related)
        }
        Verdict::Invalid(params) => {
            ("passes an invalid value".to_owned(), "`invalid` list", params.clone(), Vec::new())
        }
        Verdict::Valid => unreachable!("a forbidden row is not valid"),
    };
    let values = params.iter().filter_map(|&param| {
        Some(format!("{} = {}", space.space().param(param).name, space.spelling(row, param)?))
    });
    Finding {
        label: Some(values.collect::<Vec<_>>().join(", ")),
        help: Some(format!("change the call, assert that it fails, or change the {mend}")),
        related,
        ..Finding::new(
            Code::ForbiddenRow,
            space.place(row),
            format!("a call in `{}` {wrong}", call.test.name),
        )
    }
}

fn pending(call: &Call, todo: &Location) -> Finding {
    Finding {
        label: Some("it earns nothing until this is filled in".to_owned()),
        help: Some("write the expectation, or let `cargo covaudit fix --record` fill in the cases it added".to_owned()),
        ..Finding::new(Code::Pending, todo, format!("the test `{}` is unfinished", call.test.name))
    }
}

fn of_cell(space: &SpaceAudit, row: &AuditRow, id: ParamId, cell: &Cell) -> Option<Finding> {
    let param = space.space().param(id);
    let name = &param.name;
    let values = || prose::code_list(param.values.iter().map(|value| &value.label));
    match &cell.value {
        CellValue::Valid(_) | CellValue::Invalid(_) => None,
        CellValue::Outside(value) => Some(Finding {
            label: Some(format!("its values are {}", values())),
            help: Some(format!(
                "add it to `{name}` in the space `{}`, or a class such as {{ name = \"other\", match = \"_\" }}",
                space.name()
            )),
            mend: Some(Mend::AddValue { param: id, value: value.clone() }),
            ..Finding::new(
                Code::OutOfDomain,
                &cell.at,
                format!("`{}` is not a value of `{name}`", prose::abridged(value)),
            )
        }),
        CellValue::Unknown => Some(Finding {
            label: Some(match &row.verdict {
                Verdict::MayBreak(rules) => {
                    format!("the call may break rule {}, so it earns nothing", rules[0].number())
                }
                _ if row.earns == Earns::Nothing => {
                    "it may be what makes the call fail, so the call earns nothing".to_owned()
                }
                _ => "only the call's other values count".to_owned(),
            }),
            help: Some(format!(
                "write `// covaudit: {name} = VALUE` above the call{}; its values are {}",
                if may_be_unset(space, row, id) {
                    format!(
                        " or, if the test never sets it, give `{name}` a `default` in the config"
                    )
                } else {
                    String::new()
                },
                values()
            )),
            mend: Some(Mend::DeclareValue { param: id }),
            ..Finding::new(Code::Unresolved, &cell.at, format!("cannot tell the value of `{name}`"))
        }),
    }
}

/// Whether it is a field or setter that has no `default` yet.
fn may_be_unset(space: &SpaceAudit, row: &AuditRow, param: ParamId) -> bool {
    let Some((scan, call)) = space.scan.as_ref().zip(space.call(row)) else { return false };
    let binding = &scan.functions[call.function].bindings[param.0];
    matches!(binding, Some(Binding::Option { .. }))
        && space.config.params.as_ref().is_none_or(|params| params[param.0].spec.default.is_none())
}
