//! Tests of `fix` and `fix --record`, as a user runs them.

mod expectations;
mod failures;
mod faults;
mod guides;
mod idioms;
mod layout;
mod reach;
mod recording;
mod ways;

use std::process::Command;

use covaudit_tests::{Project, Run, covaudit};

const API: &str = include_str!("api.rs.txt");
const MANIFEST: &str =
    "[package]\nname = \"subject\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[workspace]\n";
const PAD: &str = "[space.pad]\ncall = \"pad\"\nparams = { side = \"auto\", gap = [1, 2] }\n";

/// A crate with the functions of `api.rs.txt`, and these further files.
fn project(config: &str, files: &[(&str, &str)]) -> Project {
    let basics = [
        ("Cargo.toml", MANIFEST),
        ("rustfmt.toml", "use_small_heuristics = \"Max\"\n"),
        ("covaudit.toml", config),
        ("src/lib.rs", API),
    ];
    Project::with(&[&basics, files].concat())
}

/// Each project builds in a folder of its own, whatever the caller's settings are.
fn isolated<'c>(command: &'c mut Command, project: &Project) -> &'c mut Command {
    command
        .env("CARGO_TARGET_DIR", project.root().join("target"))
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env_remove("CARGO_BUILD_BUILD_DIR")
}

fn fix(project: &Project, args: &[&str]) -> Run {
    Run::of(isolated(covaudit(project.root()).arg("fix").args(args), project))
}

fn cargo(project: &Project, args: &[&str]) -> Run {
    Run::of(isolated(Command::new(env!("CARGO")).current_dir(project.root()).args(args), project))
}

/// Whether the toolchain has `cargo fmt` or `cargo clippy`, which a minimal one lacks.
fn has(tool: &str) -> bool {
    Command::new(env!("CARGO"))
        .args([tool, "--version"])
        .output()
        .is_ok_and(|it| it.status.success())
}

#[track_caller]
fn succeeds(run: Run) -> Run {
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    run
}

#[track_caller]
fn assert_only_inserts(old: &str, new: &str) {
    let mut rest = new.bytes();
    assert!(old.bytes().all(|byte| rest.any(|next| next == byte)), "{old}\nis not within\n{new}");
}

/// The lines that `fix` would add, as it lays them out where there is no rustfmt.
#[track_caller]
fn added_lines(project: &Project) -> String {
    let run = Run::of(
        covaudit(project.root()).args(["fix", "--dry-run", "-q"]).env("RUSTFMT", "no-rustfmt"),
    );
    let lines = run
        .stdout
        .lines()
        .filter(|line| !line.starts_with("+++"))
        .filter_map(|line| line.strip_prefix('+'));
    lines.map(|line| format!("{line}\n")).collect::<String>().trim_start_matches('\n').to_owned()
        + &run.stderr
}
