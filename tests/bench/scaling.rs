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

const COMMANDS: [&str; 5] = ["check", "rows --format json", "report", "generate", "fix --dry-run"];

pub fn run(bench: &Bench) {
    let columns = ["ten times the", "command", "time grew", "CPU grew", "memory grew"];
    table::start(bench, "Scaling", &columns);
    for (dimension, shape) in DIMENSIONS {
        let roots = [1, 10].map(|scale| {
            let root = bench.folder(&format!("scaled{scale}"));
            shape(scale).write(&root);
            root
        });
        for command in COMMANDS {
            let small = || bench.build.covaudit(&roots[0], command);
            let (one, ten) = bench.beside(small, &roots[1], command);
            let time = table::ratio(ten.ours.wall, one.wall);
            let cpu = table::ratio(ten.ours.cpu, one.cpu);
            let memory = format!("{:.2}×", ten.ours.peak_bytes as f64 / one.peak_bytes as f64);
            table::row(&[dimension, &format!("`{command}`"), &time, &cpu, &memory], &ten);
        }
    }
}
