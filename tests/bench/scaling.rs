//! Shows how time and memory grow when one dimension of the input grows tenfold.

use crate::measure::Bench;
use crate::table;
use crate::workspaces::Shape;

const BASE: Shape =
    Shape { packages: 1, modules: 10, spaces: 2, test_files: 10, tests: 40, rows: 4 };

/// The shape of an input at a given scale. Each starts large enough to outweigh start-up.
type Scaled = fn(usize) -> Shape;

const DIMENSIONS: [(&str, Scaled); 5] = [
    ("packages", |scale| Shape { packages: 10 * scale, ..BASE }),
    ("files", |scale| Shape { modules: 200 * scale, test_files: 50 * scale, ..BASE }),
    ("tests", |scale| Shape { tests: 400 * scale, ..BASE }),
    ("rows", |scale| Shape { rows: 50 * scale, ..BASE }),
    ("spaces", |scale| Shape { spaces: 30 * scale, tests: 120 * scale, ..BASE }),
];

pub fn run(bench: &Bench) {
    table::start(bench, "Scaling", &["command", "input", "time grew", "memory grew"]);
    for command in ["check", "check --format json", "report", "fix --dry-run"] {
        for (dimension, shape) in DIMENSIONS {
            let [one, ten] = [1, 10].map(|scale| {
                let root = bench.folder("scaled");
                shape(scale).write(&root);
                bench.covaudit(&root, command)
            });
            let command = format!("`{command}`");
            let time = table::ratio(ten.ours.wall, one.ours.wall);
            let memory = format!("{:.2}×", ten.ours.peak_bytes as f64 / one.ours.peak_bytes as f64);
            table::row(&[&command, &format!("{dimension} 1×"), "", ""], &one);
            table::row(&[&command, &format!("{dimension} 10×"), &time, &memory], &ten);
        }
    }
}
