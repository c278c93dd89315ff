//! Times a whole audit beside the least that any tool built on `syn` would do.

use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use crate::measure::Bench;
use crate::workspaces::Shape;
use crate::{published, table};

pub fn run(bench: &Bench, crates: &[String]) {
    table::start(bench, "A whole audit", &["input", "baseline", "audit ÷ baseline"]);
    let usual = published::USUAL.map(String::from);
    for name in if crates.is_empty() { &usual } else { crates } {
        compare(bench, name, &published::copy(bench, name));
    }
    let root = bench.folder("million");
    let lines = Shape::MILLION_LINES.write(&root);
    compare(bench, &format!("generated, {lines} lines"), &root);
}

fn compare(bench: &Bench, name: &str, folder: &Path) {
    let baseline = bench.sample(&[0], || {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("--parse-everything").current_dir(folder);
        command
    });
    let audit = bench.covaudit(folder, "check");
    let ratio = table::ratio(audit.ours.wall, baseline.wall);
    table::row(&[name, &table::time(baseline.wall), &ratio], &audit);
}

/// The baseline: `cargo metadata --no-deps`, then one thread parses every Rust file.
pub fn parse_everything() {
    // Cargo is found as the audit finds it, so that both pay the same for rustup.
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let metadata =
        Command::new(cargo).args(["metadata", "--no-deps", "--format-version=1"]).output();
    assert!(metadata.is_ok_and(|output| output.status.success()), "cargo metadata failed");
    let sources = WalkDir::new(".")
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|p| p.extension().is_some_and(|e| e == "rs"));
    let texts = sources.filter_map(|path| std::fs::read_to_string(path).ok());
    let items: usize =
        texts.filter_map(|text| Some(syn::parse_file(&text).ok()?.items.len())).sum();
    println!("{items} items");
}
