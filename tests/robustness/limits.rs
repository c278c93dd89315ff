//! Extreme input ends in a result or a clear message, and spoils nothing beside it.

use std::path::Path;

use crate::extremes::{self, Extreme};
use crate::{audit, run};

/// Checks every case, so that one run shows all that are at fault.
fn check_each(cases: Vec<Extreme>, check: impl Fn(&Path) -> Result<(), String>) {
    let fault = |case: &Extreme| {
        let dir = tempfile::tempdir().unwrap();
        case.write(dir.path());
        let fault = check(dir.path()).err()?;
        Some(format!("{}: {}\n", case.name, &fault[..fault.floor_char_boundary(600)]))
    };
    let faults = String::from_iter(cases.iter().filter_map(fault));
    assert!(faults.is_empty(), "{faults}");
}

/// What `check` prints, if it exits with `expected` and does not echo a huge input.
fn output_of_check(root: &Path, expected: i32) -> Result<String, String> {
    match run(root, &["check"]) {
        (status, output) if status != Some(expected) => Err(format!("{status:?} {output}")),
        (_, output) if output.len() > 20_000 => Err(format!("{} bytes: {output}", output.len())),
        (_, output) => Ok(output),
    }
}

fn counts_a_row_in(root: &Path, file: &str) -> bool {
    let space = audit(root);
    let mut rows = space["rows"].as_array().unwrap().iter();
    rows.any(|row| row["file"] == file && row["status"] == "counted")
}

fn is_read(root: &Path) -> Result<(), String> {
    let output = output_of_check(root, 0)?;
    counts_a_row_in(root, "tests/extreme.rs").ok_or(output)
}

/// The plain test is still counted, and the extreme one is either counted or warned of.
fn is_read_or_reported(root: &Path) -> Result<(), String> {
    let output = output_of_check(root, 0)?;
    let reported = output.contains("warning") && output.contains("tests/extreme.rs");
    let accounted_for = reported || counts_a_row_in(root, "tests/extreme.rs");
    (accounted_for && counts_a_row_in(root, "tests/plain.rs")).ok_or(output)
}

#[test]
fn everyday_nesting_is_read() {
    check_each(extremes::nested_sources(24), is_read);
}

#[test]
fn large_sources_are_read() {
    check_each(extremes::large_sources(), is_read);
}

#[test]
fn deep_nesting_is_read_or_reported() {
    for depth in [100, 1000, 100_000] {
        check_each(extremes::nested_sources(depth), is_read_or_reported);
    }
}

#[test]
fn runaway_evaluation_is_reported() {
    check_each(extremes::runaway_sources(), is_read_or_reported);
}

#[test]
fn extreme_configs_are_refused_at_their_place() {
    check_each(extremes::configs(), |root| {
        let output = output_of_check(root, 2)?;
        output.contains("covaudit.toml").ok_or(output)
    });
}
