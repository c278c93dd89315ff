//! Compares the rows that the audit credits with the rows that really ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::oracle::{Row, Runs, function_of};

/// What the audit got wrong, by test function.
#[derive(Default)]
pub struct Verdict {
    /// Credited, but absent from a run that passed.
    pub false_rows: BTreeMap<String, Vec<Row>>,
    /// In every run, but not counted. A function whose name starts with `hard_` may miss rows.
    pub missed_rows: BTreeMap<String, Vec<Row>>,
    /// How many credited rows a run bore out.
    pub confirmed: usize,
}

pub fn judge(workspace: &Path, runs: &Runs) -> Verdict {
    let credited = credited(workspace);
    let mut verdict = Verdict::default();
    let never_ran = vec![BTreeSet::new()];
    for (function, rows) in &credited {
        let runs = runs.get(function).unwrap_or(&never_ran);
        for row in rows {
            if !runs.iter().all(|run| run.iter().any(|call| row.is_subset(call))) {
                verdict.false_rows.entry(function.clone()).or_default().push(row.clone());
            } else if !runs.is_empty() {
                verdict.confirmed += 1;
            }
        }
    }
    for (function, runs) in runs.iter().filter(|(function, _)| !function.contains("hard_")) {
        let always =
            runs.iter().take(1).flatten().filter(|row| runs.iter().all(|r| r.contains(*row)));
        for row in always.filter(|row| !credited.get(function).is_some_and(|c| c.contains(*row))) {
            verdict.missed_rows.entry(function.clone()).or_default().push(row.clone());
        }
    }
    verdict
}

fn credited(workspace: &Path) -> BTreeMap<String, BTreeSet<Row>> {
    let output =
        covaudit_tests::covaudit(workspace).args(["check", "--format=json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut credited = BTreeMap::<String, BTreeSet<Row>>::new();
    for space in report["spaces"].as_array().unwrap() {
        let rows = space["rows"].as_array().unwrap().iter();
        for row in rows.filter(|row| row["status"] == "counted" || row["status"] == "partial") {
            let values = row["values"].as_object().unwrap().iter();
            let cells = values.map(|(name, value)| format!("{name}={}", text(value)));
            let function = function_of(&text(&row["test"]));
            credited
                .entry(function)
                .or_default()
                .insert(cells.chain([text(&space["name"])]).collect());
        }
    }
    credited
}

/// One line for each function, with its first few rows.
pub fn describe(rows: &BTreeMap<String, Vec<Row>>) -> String {
    let row = |row: &Row| Vec::from_iter(row.iter().cloned()).join(" ");
    let line = |(function, rows): (&String, &Vec<Row>)| {
        format!("  {function}: {}\n", Vec::from_iter(rows.iter().take(3).map(row)).join("; "))
    };
    rows.iter().map(line).collect()
}
