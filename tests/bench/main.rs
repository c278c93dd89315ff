//! The benchmark: times the release programs from outside, beside their baselines, and prints
//! Markdown tables. Run it with `cargo bench -p covaudit-tests`; `docs/benchmarks.md` has the method.

mod commands;
mod editor;
mod generator;
mod limits;
mod measure;
mod models;
mod published;
mod scaling;
mod scanner;
mod table;
mod workspaces;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::{Parser, ValueEnum};

use measure::{Bench, Build};

#[derive(Parser)]
#[command(bin_name = "cargo bench -p covaudit-tests --")]
struct Options {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Measure the programs in this folder instead of building them
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
    /// Also measure the programs in this folder, and compare times and outputs
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Audit this published crate, or a copy of this folder, instead of the usual three
    #[arg(long = "crate", value_name = "NAME@VERSION|DIR")]
    crates: Vec<String>,
    /// The generator's efforts; `thorough` adds some minutes
    #[arg(long, value_delimiter = ',', default_value = "quick,normal")]
    efforts: Vec<String>,
    /// The command that runs PICT
    #[arg(long, default_value = "pict")]
    pict: String,
    /// The command that runs coverwise
    #[arg(long, default_value = "coverwise")]
    coverwise: String,
    /// How many runs to take the median of; fewer if they take over two seconds in all
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Be the scanner's baseline for the current folder
    #[arg(long, hide = true)]
    parse_everything: bool,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Every subcommand and format, on a small and a large crate
    Commands,
    /// Ten times the files, tests, rows or spaces
    Scaling,
    /// A whole audit beside `cargo metadata` and `syn::parse_file`, and `fix` beside `generate`
    Scanner,
    /// Suites beside PICT's, and measuring beside coverwise
    Generator,
    /// Deep, endless and huge inputs, for `check` and for the server
    Limits,
    /// The language server: its start, keystrokes, and every request
    Editor,
    /// The server's memory over 10,000 edits
    Memory,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if options.parse_everything {
        scanner::parse_everything();
        return ExitCode::SUCCESS;
    }
    // Cargo starts a benchmark in its package; people give paths from the repository's root.
    std::env::set_current_dir(covaudit_tests::repository()).expect("the repository exists");
    let bench = Bench {
        build: Build::in_folder(&options.programs.clone().unwrap_or_else(build_programs)),
        other: options.against.as_deref().map(Build::in_folder),
        runs: options.runs.into(),
        scratch: tempfile::tempdir().expect("a scratch folder"),
        failures: Cell::new(0),
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("{} {}, {cores} cores", std::env::consts::OS, std::env::consts::ARCH);
    let wanted = |part: &&Part| options.parts.is_empty() || options.parts.contains(part);
    for part in Part::value_variants().iter().filter(wanted) {
        let started = Instant::now();
        match part {
            Part::Commands => commands::run(&bench),
            Part::Scaling => scaling::run(&bench),
            Part::Scanner => scanner::run(&bench, &options.crates),
            Part::Generator => {
                generator::run(&bench, &options.efforts, &options.pict, &options.coverwise)
            }
            Part::Editor => editor::run(&bench, &options.crates),
            Part::Limits => limits::run(&bench),
            Part::Memory => editor::long_session(&bench, &options.crates),
        }
        println!("\nThis part took {} s.", started.elapsed().as_secs());
    }
    if bench.failures.get() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Builds both programs, and returns their folder.
fn build_programs() -> PathBuf {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "-p", "cargo-covaudit", "-p", "covaudit-lsp"])
        .status();
    assert!(status.is_ok_and(|status| status.success()), "the programs did not build");
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release")
}
