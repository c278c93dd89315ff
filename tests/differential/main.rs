//! Holds the scanner to its promise, with `cargo test` as the oracle.
//!
//! The targets in `fixture/probe` log their calls. Every row that the audit credits to a test must
//! be in that test's log, and every row in the log must be credited, unless the test's name starts
//! with `hard_`. To add a case, add a test to `fixture/written`: it needs no expectation.

mod oracle;
mod programs;
mod verdict;

use std::fs;
use std::path::{Path, PathBuf};

use verdict::{describe, judge};

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("differential/fixture")
}

/// Builds are kept between runs.
fn build_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

#[test]
fn written_tests_get_exactly_their_rows() {
    let runs = oracle::run(&fixture(), &build_folder("differential"));
    let broken = Vec::from_iter(runs.iter().filter(|(_, runs)| runs.is_empty()).map(|run| run.0));
    assert!(broken.is_empty(), "these never pass, so they prove nothing: {broken:?}");
    let verdict = judge(&fixture(), &runs);
    assert!(
        verdict.false_rows.is_empty() && verdict.missed_rows.is_empty(),
        "false rows:\n{}missed rows:\n{}",
        describe(&verdict.false_rows),
        describe(&verdict.missed_rows),
    );
}

/// `DIFFERENTIAL_SEEDS=1000..3000` tries other programs.
#[test]
fn generated_tests_get_exactly_their_rows() {
    let seeds = covaudit_tests::seeds("DIFFERENTIAL_SEEDS", 0..400);
    let programs = Vec::from_iter(seeds.map(programs::generate));

    let package = build_folder("generated");
    fs::create_dir_all(package.join("src")).unwrap();
    fs::create_dir_all(package.join("tests")).unwrap();
    for file in ["src/lib.rs", "src/bag.rs", "src/decoy.rs", "src/opaque.rs"] {
        fs::copy(fixture().join("probe").join(file), package.join(file)).unwrap();
    }
    fs::copy(fixture().join("covaudit.toml"), package.join("covaudit.toml")).unwrap();
    let manifest =
        "[package]\nname = 'probe'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false";
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    let sources = String::from_iter(programs.iter().map(|program| program.source.as_str()));
    fs::write(package.join("tests/programs.rs"), format!("{}{sources}", programs::PRELUDE))
        .unwrap();

    let verdict = judge(&package, &oracle::run(&package, &package.join("target")));
    for (fault, rows) in [("false", &verdict.false_rows), ("missed", &verdict.missed_rows)] {
        let faulty = programs.iter().filter(|program| rows.contains_key(&program.name));
        if let Some(shortest) = faulty.min_by_key(|program| program.source.len()) {
            panic!(
                "{fault} rows:\n{}the shortest such program:\n{}",
                describe(rows),
                shortest.source
            );
        }
    }
    assert!(verdict.confirmed > programs.len(), "only {} rows were compared", verdict.confirmed);
}
