//! Runs a crate's tests and reads back the calls that each one made.
//!
//! The tests run in several environments, which make the probe's opaque values differ. A row is
//! true only if it is logged in every environment in which its test passes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// The name of a space, then `parameter=value` for each known parameter.
pub type Row = BTreeSet<String>;

/// For each test function, the rows of each run in which it passed.
pub type Runs = BTreeMap<String, Vec<BTreeSet<Row>>>;

/// All coins down, all up, and mixtures.
const ENVIRONMENTS: [u32; 6] = [0, u32::MAX, 0x5555_5555, 0xAAAA_AAAA, 0x3333_3333, 0xCCCC_CCCC];

/// The function behind a test's name. Its attribute cases are pooled, and so are all doctests.
pub fn function_of(test: &str) -> String {
    if test.contains("(line ") {
        return "doctests".to_owned();
    }
    test.split("::").take(2).collect::<Vec<_>>().join("::")
}

pub fn run(workspace: &Path, target_dir: &Path) -> Runs {
    let mut runs = Runs::new();
    for bits in ENVIRONMENTS {
        // The harness and the probe append to one file, so each call follows its test's name.
        let log = tempfile::NamedTempFile::new().unwrap();
        let output = Command::new(env!("CARGO"))
            .args([
                "test",
                "--no-fail-fast",
                "--message-format=short",
                "--",
                "--test-threads=1",
                "--color=never",
            ])
            .current_dir(workspace)
            .env("CARGO_TARGET_DIR", target_dir)
            .env("RUST_BACKTRACE", "0")
            .env("PROBE_BITS", bits.to_string())
            .env("PROBE_LOG", log.path())
            .stdout(File::options().append(true).open(log.path()).unwrap())
            .output()
            .unwrap();
        let log = fs::read_to_string(log.path()).unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(log.contains("test result:"), "the tests did not run:\n{stderr}");
        for (function, rows) in parse(&log) {
            runs.entry(function).or_default().extend(rows);
        }
    }
    runs
}

/// The rows of each function, or `None` if it failed.
fn parse(log: &str) -> Vec<(String, Option<BTreeSet<Row>>)> {
    let mut rows = BTreeMap::<String, BTreeSet<Row>>::new();
    let mut failed = Vec::new();
    let mut current = String::new();
    for line in log.lines() {
        if let Some(call) = line.strip_prefix('@') {
            rows.get_mut(&current).unwrap().insert(call.split(' ').map(String::from).collect());
            continue;
        }
        let started = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "));
        if let Some((name, _)) = started {
            current = function_of(name.trim_end_matches(" - should panic"));
            rows.entry(current.clone()).or_default();
        }
        if started.map_or(line, |(_, outcome)| outcome) == "FAILED" {
            failed.push(current.clone());
        }
    }
    let passed = |(function, rows)| {
        let rows = (!failed.contains(&function)).then_some(rows);
        (function, rows)
    };
    rows.into_iter().map(passed).collect()
}
