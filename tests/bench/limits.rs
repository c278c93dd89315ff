//! Times `check` and the server on the extreme inputs whose results the robustness tests judge.

#[path = "../robustness/extremes.rs"]
mod extremes;

use std::panic::catch_unwind;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::editor::{self, Usage};
use crate::measure::{Bench, Build};
use crate::table;

pub fn run(bench: &Bench) {
    let groups: [fn() -> Vec<extremes::Extreme>; 4] = [
        || extremes::nested_sources(100_000),
        extremes::runaway_sources,
        extremes::large_sources,
        extremes::configs,
    ];
    let written = || {
        groups.iter().flat_map(|group| group()).map(|extreme| {
            let root = bench.folder("extreme");
            extreme.write(&root);
            (extreme.name, root)
        })
    };
    table::start(bench, "Extreme inputs, for `check`", &["input"]);
    for (name, root) in written() {
        let check = |build: &Build| bench.sample(&[0, 2], || build.covaudit(&root, "check"));
        table::row(&[name], &bench.each_build(check));
    }
    // Apart and later, since the server's answers make this process large.
    table::header("Extreme inputs, for the server", &["input", "slowest step", "CPU", "peak"]);
    let build = &bench.build;
    for (name, root) in written() {
        let cells = match catch_unwind(|| serve(build, &root)) {
            Ok((slowest, usage)) => {
                let usage = usage.map(|it| [table::time(it.cpu), table::bytes(it.peak_bytes)]);
                [table::time(slowest)].into_iter().chain(usage.unwrap_or_default()).collect()
            }
            Err(_) => {
                vec![table::output(bench.fail(&format!("the server did not survive {name}")))]
            }
        };
        table::line([name.to_owned()].into_iter().chain(cells));
    }
}

/// Opens the extreme files, types in each, and makes every request there. Returns the time of the
/// slowest of these steps and what all of them used, and panics if it fails to answer.
fn serve(build: &Build, root: &Path) -> (Duration, Option<Usage>) {
    let started = Instant::now();
    let mut client = editor::start(build, root);
    let mut ends = vec![started, Instant::now()];
    for file in ["tests/extreme.rs", "covaudit.toml"].map(|file| root.join(file)) {
        client.open(&file);
        client.settle();
        ends.push(Instant::now());
        client.edit(&file, 0..0, "\n");
        client.settle();
        ends.push(Instant::now());
        let text = client.text(&file);
        let offset = text.rfind("pad").unwrap();
        for method in editor::REQUESTS {
            client.request(&format!("textDocument/{method}"), client.about(&file, offset..offset));
            ends.push(Instant::now());
        }
    }
    let slowest = ends.windows(2).map(|step| step[1] - step[0]).max().unwrap();
    (slowest, Usage::of(&client))
}
