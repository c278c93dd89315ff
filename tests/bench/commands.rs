//! Times every subcommand and format, on a small crate and a large one.

use std::fs;

use crate::measure::Bench;
use crate::table;
use crate::workspaces::Shape;

const CHECK_FORMATS: [&str; 7] = ["human", "json", "github", "sarif", "junit", "markdown", "html"];
const GENERATE_FORMATS: [&str; 5] = ["human", "json", "markdown", "matrix", "rust"];
const OTHERS: [&str; 13] = [
    "check --strength 3",
    "check --save-baseline baseline.json",
    "check --baseline baseline.json",
    "rows",
    "rows --format json",
    "generate --from-scratch",
    "report",
    "report --format json",
    "explain draw0 align=End border=Double",
    "explain draw0 border=Double width=0 --format json",
    "fix --dry-run",
    "completions bash",
    "schema",
];

pub fn run(bench: &Bench) {
    for (size, shape) in [("small", Shape::SMALL), ("large", Shape::LARGE)] {
        let root = bench.folder(size);
        let title = format!("Commands, on a {size} crate of {} lines", shape.write(&root));
        table::start(bench, &title, &["command"]);
        let package = root.join("p0");
        let checks = CHECK_FORMATS.map(|format| format!("check --format {format}"));
        let generates = GENERATE_FORMATS.map(|format| format!("generate draw0 --format {format}"));
        for command in checks.iter().chain(&generates).map(String::as_str).chain(OTHERS) {
            table::row(&[&format!("`{command}`")], &bench.covaudit(&package, command));
        }

        let restore = || {
            shape.write(&bench.folder(size));
        };
        table::row(&["`fix`"], &bench.covaudit_after(&package, "fix", restore));
        table::row(&["`fix --record`"], &bench.covaudit_after(&package, "fix --record", restore));
        let unconfigure = || {
            restore();
            fs::remove_file(package.join("covaudit.toml")).unwrap();
        };
        table::row(&["`check`, no config"], &bench.covaudit_after(&package, "check", unconfigure));
        table::row(&["`init`"], &bench.covaudit_after(&package, "init", unconfigure));
    }
}
