//! Times every subcommand and format, on a small crate and a large one.

use std::fs;
use std::path::Path;

use crate::measure::{Bench, Build, Measured};
use crate::workspaces::Shape;
use crate::{scanner, table};

/// Each is timed in every format that it has.
const FORMATTED: [&str; 5] =
    ["check", "rows", "generate draw0", "report", "explain draw0 align=End border=Double"];
const OTHERS: [&str; 10] = [
    "check --strength 3",
    "check --save-baseline baseline.json",
    "check --baseline baseline.json",
    "generate --from-scratch",
    "generate --exhaustive",
    "generate --effort quick",
    "explain draw0 border=Double width=0",
    "fix --dry-run",
    "completions bash",
    "schema",
];

pub fn run(bench: &Bench) {
    for (size, shape) in [("small", Shape::SMALL), ("large", Shape::LARGE)] {
        let root = bench.folder(size);
        let title = format!("Commands, on a {size} crate of {} lines", shape.write(&root));
        table::start(bench, &title, &["command", "baseline", "÷ baseline"]);
        let package = root.join("p0");
        let baseline = || scanner::baseline(&package);
        let formatted =
            FORMATTED.iter().flat_map(|command| in_each_format(&bench.build, &package, command));
        for command in formatted.chain(OTHERS.map(String::from)) {
            scanner::row(&format!("`{command}`"), bench.beside(baseline, &package, &command));
        }

        let row = |name: &str, measured: Measured| {
            scanner::row(name, (bench.sample(&[0], baseline), measured));
        };
        let restore = || {
            shape.write(&bench.folder(size));
        };
        row("`fix`", bench.covaudit_after(&package, "fix", restore));
        row("`fix --record`", bench.covaudit_after(&package, "fix --record", restore));
        let unconfigure = || {
            restore();
            fs::remove_file(package.join("covaudit.toml")).unwrap();
        };
        row("`check`, no config", bench.covaudit_after(&package, "check", unconfigure));
        row("`init`", bench.covaudit_after(&package, "init", unconfigure));
    }
}

/// The program lists its formats when it refuses one, so a new one is timed without being named.
fn in_each_format(build: &Build, folder: &Path, command: &str) -> Vec<String> {
    let refusal = build.covaudit(folder, &format!("{command} --format ? --color never")).output();
    let refusal = String::from_utf8(refusal.unwrap().stderr).unwrap();
    let list = refusal.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));
    let formats = list.unwrap_or_else(|| panic!("no formats in: {refusal}")).0.split(',');
    formats.map(|format| format!("{command} --format {}", format.trim())).collect()
}
