//! Times `check` on the extreme inputs whose results the robustness tests judge.

#[path = "../robustness/extremes.rs"]
mod extremes;

use crate::measure::Bench;
use crate::table;

pub fn run(bench: &Bench) {
    table::start(bench, "Extreme inputs", &["input"]);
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
        table::row(&[extreme.name], &measured);
    }
}
