//! Times a whole audit beside the least that any tool built on `syn` would do, and `fix` beside the
//! audit and the generator that it runs.

use std::path::Path;
use std::process::Command;

use crate::measure::{Bench, Measured, Sample};
use crate::workspaces::{Shape, rust_files};
use crate::{published, table};

pub fn run(bench: &Bench, crates: &[String]) {
    let usual = published::USUAL.map(String::from);
    let crates = if crates.is_empty() { &usual } else { crates };
    table::start(bench, "A whole audit", &["input", "baseline", "audit ÷ baseline"]);
    let audit = |name: &str, folder: &Path| {
        row(name, bench.beside(|| baseline(folder), folder, "check"));
    };
    crates.iter().for_each(|name| audit(name, &published::copy(bench, name)));
    let root = bench.folder("million");
    audit(&format!("generated, {} lines", Shape::MILLION_LINES.write(&root)), &root);

    table::start(bench, "`fix --dry-run`", &["input", "`generate`", "`fix` ÷ `generate`"]);
    for name in crates {
        let folder = published::copy(bench, name);
        let generate = || bench.build.covaudit(&folder, "generate");
        row(name, bench.beside(generate, &folder, "fix --dry-run"));
    }
}

pub fn row(name: &str, (baseline, measured): (Sample, Measured)) {
    let ratio = table::ratio(measured.ours.wall, baseline.wall);
    table::row(&[name, &table::time(baseline.wall), &ratio], &measured);
}

/// Runs [`parse_everything`] in a folder.
pub fn baseline(folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("--parse-everything").current_dir(folder);
    command
}

/// The baseline: `cargo metadata --no-deps`, then one thread parses every Rust file.
pub fn parse_everything() {
    // Cargo is found as the audit finds it, so that both pay the same for rustup.
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let metadata =
        Command::new(cargo).args(["metadata", "--no-deps", "--format-version=1"]).output();
    assert!(metadata.is_ok_and(|output| output.status.success()), "cargo metadata failed");
    let texts = rust_files(Path::new(".")).map(|(_, text)| text);
    let items: usize =
        texts.filter_map(|text| Some(syn::parse_file(&text).ok()?.items.len())).sum();
    println!("{items} items");
}
