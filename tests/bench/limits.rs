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
    table::start(bench, "Extreme inputs", &["input", "server's slowest step", "server's peak"]);
    let groups: [fn() -> Vec<extremes::Extreme>; 4] = [
        || extremes::nested_sources(100_000),
        extremes::runaway_sources,
        extremes::large_sources,
        extremes::configs,
    ];
    for extreme in groups.into_iter().flat_map(|group| group()) {
        let root = bench.folder("extreme");
        extreme.write(&root);
        let measured =
            bench.each_build(|build| bench.sample(&[0, 2], || build.covaudit(&root, "check")));
        let build = &bench.build;
        let [slowest, peak] = match catch_unwind(|| serve(build, &root)) {
            Ok((slowest, peak)) => {
                [table::time(slowest), peak.map(table::bytes).unwrap_or_default()]
            }
            Err(_) => {
                let failed = bench.fail(&format!("the server did not survive: {}", extreme.name));
                [table::output(failed), String::new()]
            }
        };
        table::row(&[extreme.name, &slowest, &peak], &measured);
    }
}

/// Opens the extreme files, types in each, and makes every request there. Returns the time of the
/// slowest of these steps and the server's peak memory, and panics if it fails to answer.
fn serve(build: &Build, root: &Path) -> (Duration, Option<u64>) {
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
    (slowest, Usage::of(&client).map(|usage| usage.peak_bytes))
}
