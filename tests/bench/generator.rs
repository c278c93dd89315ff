//! Compares suites with PICT's, and measuring with coverwise's, on seeded models.
//!
//! A peer's start-up, which may be Python's, is measured on a trivial model and not charged to it.

use std::fs;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::measure::Bench;
use crate::models::Model;
use crate::table;

/// A name, the shape and rule count for [`Model::new`], and whether triples are generated too.
type Recipe = (&'static str, &'static [(usize, usize)], usize, Triples);

#[derive(Clone, Copy, PartialEq)]
enum Triples {
    Generated,
    Measured,
}

const MODELS: [Recipe; 5] = [
    ("everyday: 2³ 3³ 4¹", &[(2, 3), (3, 3), (4, 1)], 3, Triples::Generated),
    ("uniform: 4¹²", &[(4, 12)], 0, Triples::Generated),
    ("mixed: 2³⁰ 3⁶ 5³", &[(2, 30), (3, 6), (5, 3)], 20, Triples::Generated),
    ("many values: 9¹⁴", &[(9, 14)], 12, Triples::Measured),
    ("wide: 2¹⁵⁰ 3¹⁰ 6²", &[(2, 150), (3, 10), (6, 2)], 30, Triples::Measured),
];

pub fn run(bench: &Bench, efforts: &[String], pict: &str, coverwise: &str) {
    let trivial = write(bench, &Model::new(&[(2, 3)], 0, 1));
    let pict = Peer::find(bench, pict, &trivial, &pict_arguments(2));
    let coverwise = Peer::find(bench, coverwise, &trivial, &coverwise_arguments(2));

    let columns = ["model", "strength", "existing", "effort", "cases", "PICT's", "PICT's time"];
    table::start(bench, "Generating", &columns);
    for (strength, existing) in [(2, 0), (2, 10), (3, 0)] {
        for (name, shape, rules, triples) in MODELS {
            if strength == 2 || triples == Triples::Generated {
                let folder = write(bench, &Model::new(shape, rules, existing));
                Task { name, folder, strength, existing }.generate(bench, efforts, pict.as_ref());
            }
        }
    }

    table::start(
        bench,
        "Measuring the triples of 200 rows",
        &["model", "covered", "coverwise's", "its time"],
    );
    for (name, shape, rules, _) in MODELS {
        let folder = write(bench, &Model::new(shape, rules, 200));
        let ours = bench
            .covaudit(&folder, "check --config model.toml --strength 3 --format json --limit 10");
        let space = &json_output(bench)["spaces"][0];
        let covered = format!("{} of {}", space["covered"], space["feasible"]);
        let theirs = coverwise.as_ref().map(|peer| {
            let time = peer.time(bench, &folder, &coverwise_arguments(3));
            let counts: Counts = serde_json::from_reader(bench.output()).unwrap();
            let covered = format!("{} of {}", counts.covered_tuples, counts.total_tuples);
            [covered, beside(time, ours.ours.wall)]
        });
        let [their_count, their_time] = theirs.unwrap_or_default();
        table::row(&[name, &covered, &their_count, &their_time], &ours);
    }
}

/// A model in a folder, and the suite that is wanted for it.
struct Task {
    name: &'static str,
    folder: PathBuf,
    strength: u8,
    /// How many rows it has already.
    existing: usize,
}

impl Task {
    fn generate(&self, bench: &Bench, efforts: &[String], pict: Option<&Peer>) {
        let Task { name, folder, strength, existing } = self;
        let theirs = pict.map(|peer| {
            let time = peer.time(bench, folder, &pict_arguments(*strength));
            let rows =
                bench.output().lines().filter(|line| line.as_ref().unwrap().starts_with('v'));
            (rows.count().saturating_sub(*existing), time)
        });
        for effort in efforts {
            let flags = format!("--format json --strength {strength} --effort {effort}");
            let ours = bench.covaudit(folder, &format!("generate --config model.toml {flags}"));
            let cases = json_output(bench)["spaces"][0]["cases"].as_array().unwrap().len();
            let [their_cases, their_time] = theirs
                .map_or_default(|(cases, time)| [cases.to_string(), beside(time, ours.ours.wall)]);
            let [strength, existing, cases] =
                [usize::from(*strength), *existing, cases].map(|n| n.to_string());
            table::row(
                &[name, &strength, &existing, effort, &cases, &their_cases, &their_time],
                &ours,
            );
        }
    }
}

/// The part of coverwise's answer that is not a list of gaps.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    covered_tuples: u64,
    total_tuples: u64,
}

struct Peer<'a> {
    command: &'a str,
    start_up: Duration,
}

impl<'a> Peer<'a> {
    fn find(bench: &Bench, command: &'a str, trivial: &Path, arguments: &str) -> Option<Peer<'a>> {
        let peer = Peer { command, start_up: Duration::ZERO };
        if let Err(error) = peer.command(trivial, arguments).output() {
            println!("\nLeaving out `{command}`: {error}");
            return None;
        }
        Some(Peer { command, start_up: peer.time(bench, trivial, arguments) })
    }

    fn time(&self, bench: &Bench, folder: &Path, arguments: &str) -> Duration {
        // coverwise exits with 2 when it finds gaps.
        let sample = bench.sample(&[0, 2], || self.command(folder, arguments));
        sample.wall.saturating_sub(self.start_up)
    }

    fn command(&self, folder: &Path, arguments: &str) -> Command {
        let mut words = self.command.split_whitespace().chain(arguments.split_whitespace());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(folder);
        command
    }
}

fn pict_arguments(strength: u8) -> String {
    format!("model.pict /o:{strength} /e:rows.tsv")
}

fn coverwise_arguments(strength: u8) -> String {
    format!("analyze --params model.json --tests rows.json --strength {strength}")
}

fn write(bench: &Bench, model: &Model) -> PathBuf {
    let folder = bench.folder("model");
    for (name, text) in [
        ("model.toml", model.covaudit()),
        ("model.pict", model.pict()),
        ("rows.tsv", model.pict_rows()),
        ("model.json", model.coverwise().to_string()),
        ("rows.json", model.coverwise_rows().to_string()),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    folder
}

fn json_output(bench: &Bench) -> Value {
    serde_json::from_reader(bench.output()).unwrap()
}

fn beside(theirs: Duration, ours: Duration) -> String {
    if theirs < Duration::from_millis(3) {
        return "lost in its start-up".to_owned();
    }
    format!("{} ({})", table::time(theirs), table::ratio(theirs, ours))
}
