//! Builds and runs chosen tests of a scratch copy, through `cargo test`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use covaudit_engine::fix::{PROBE_FOLDER_VARIABLE, Runnable};
use covaudit_engine::source::workspace::{Plan, TargetKind, Workspace};
use serde_json::Value;

use super::child::{self, End, Finished};
use crate::Failure;
use crate::args::Scope;

/// How many tests one command names, which keeps it within what Windows allows.
const BATCH: usize = 200;

pub struct Cargo<'a> {
    scope: &'a Scope,
    workspace: &'a Workspace,
    plan: Plan,
    /// The copy of the workspace's root.
    root: PathBuf,
    target_dir: PathBuf,
    patience: Duration,
    /// Two recordings would overwrite each other's test programs.
    _lock: File,
}

pub struct CompileError {
    pub rendered: String,
    /// The file and byte of each place that it speaks of, with the macro invocations that lead there.
    pub places: Vec<(PathBuf, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ran {
    Passed,
    /// With what it said.
    Failed(String),
    TimedOut,
    /// It failed among the others and passed alone.
    Unsteady,
}

/// A package, and the kind and name of one of its targets.
type Binary<'r> = (&'r str, &'r (TargetKind, String));

impl<'a> Cargo<'a> {
    pub fn new(
        scope: &'a Scope,
        workspace: &'a Workspace,
        root: PathBuf,
        patience: Duration,
    ) -> Result<Self, Failure> {
        // The copy's programs would get the same names as the user's own, and pass for those.
        let target_dir = workspace.target_directory.join("covaudit");
        let lock = || {
            fs::create_dir_all(&target_dir)?;
            let tag = workspace.target_directory.join("CACHEDIR.TAG");
            // Cargo tags the folder only if it makes it itself.
            if fs::read_dir(&workspace.target_directory)?.count() == 1 {
                fs::write(tag, "Signature: 8a477f597d28d172789f06886806bc55\n")?;
            }
            let lock = File::create(target_dir.join("record.lock"))?;
            lock.try_lock()
                .map_err(|_| std::io::Error::other("another `fix --record` is using it"))?;
            Ok(lock)
        };
        let lock = lock().map_err(|error: std::io::Error| {
            format!("cannot build in `{}`: {error}", target_dir.display())
        })?;
        Ok(Self {
            scope,
            workspace,
            plan: workspace.plan(&scope.selection())?,
            root,
            target_dir,
            patience,
            _lock: lock,
        })
    }

    /// It runs in the user's folder, so that cargo's config and the toolchain are the usual ones.
    fn command(&self, (package, (kind, name)): Binary) -> Command {
        let id = self.workspace.package_named(package).expect("tests are those of members");
        let flags = self.scope.features.iter().flat_map(|list| list.split([' ', ',']));
        let is_dependency = |flag: &&str| {
            flag.split_once('/').is_some_and(|(owner, _)| {
                self.workspace[id]
                    .dependencies
                    .iter()
                    .any(|it| it.package_name == owner || it.crate_name == owner)
            })
        };
        let features: Vec<&str> = self
            .plan
            .features(id)
            .iter()
            .map(String::as_str)
            .chain(flags.filter(is_dependency))
            .collect();
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args([
            "test",
            "--color",
            "never",
            "--package",
            &format!("{package}@{}", self.workspace[id].version),
        ]);
        command
            .arg("--manifest-path")
            .arg(self.root.join("Cargo.toml"))
            .arg("--target-dir")
            .arg(&self.target_dir);
        command.args(["--no-default-features", "--features", &features.join(",")]);
        command.args(self.scope.target.iter().flat_map(|target| ["--target", target]));
        match kind {
            TargetKind::Lib | TargetKind::ProcMacro => command.arg("--lib"),
            TargetKind::Bin => command.args(["--bin", name]),
            TargetKind::Test => command.args(["--test", name]),
            TargetKind::Example => command.args(["--example", name]),
            TargetKind::Bench => command.args(["--bench", name]),
        };
        // Snapshot libraries must compare, not update.
        command
            .env("INSTA_UPDATE", "no")
            .env_remove("INSTA_FORCE_PASS")
            .env_remove("UPDATE_EXPECT");
        command
            .env("CARGO_BUILD_BUILD_DIR", &self.target_dir)
            .env("RUST_BACKTRACE", "0")
            .env_remove("RUST_TEST_NOCAPTURE");
        command
    }

    /// Builds the programs that hold these tests.
    pub fn build(&self, tests: &[&Runnable]) -> Result<Vec<CompileError>, Failure> {
        let mut errors = Vec::new();
        for binary in by_binary(tests).into_keys() {
            let mut command = self.command(binary);
            command.args(["--no-run", "--message-format", "json"]);
            let built = child::run(command, None)?;
            let messages =
                built.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            let found: Vec<_> =
                messages.filter_map(|message| self.compile_error(&message["message"])).collect();
            if built.end != End::Succeeded && found.is_empty() {
                return Err(format!(
                    "the tests do not build, so no file was changed:\n{}",
                    built.stderr.trim_end()
                )
                .into());
            }
            errors.extend(found);
        }
        Ok(errors)
    }

    fn compile_error(&self, message: &Value) -> Option<CompileError> {
        let spans = message["spans"]
            .as_array()
            .filter(|spans| message["level"] == "error" && !spans.is_empty())?;
        let outer = |span: &&Value| span["expansion"].get("span").is_some();
        let mut places = Vec::new();
        for mut span in spans.iter().filter(|span| span["is_primary"] == true) {
            loop {
                places.push((
                    self.root.join(span["file_name"].as_str()?),
                    span["byte_start"].as_u64()? as usize,
                ));
                if !outer(&span) {
                    break;
                }
                span = &span["expansion"]["span"];
            }
        }
        Some(CompileError { rendered: message["rendered"].as_str()?.trim_end().to_owned(), places })
    }

    /// Runs the tests together, and then alone each that did not pass. Probes report to `folder`.
    pub fn run(&self, tests: &[&Runnable], folder: &Path) -> Result<Vec<Ran>, Failure> {
        let mut results = BTreeMap::new();
        for (binary, names) in by_binary(tests) {
            let run = |arguments: &[&str]| {
                let mut command = self.command(binary);
                command
                    .env(PROBE_FOLDER_VARIABLE, folder)
                    .args(["--", "--color", "never", "--format", "pretty"])
                    .args(arguments);
                child::run(command, Some(self.patience))
            };
            for names in names.chunks(BATCH) {
                let together = run(&[&["--exact"], names].concat())?;
                for &name in names {
                    let ran = match verdict(&together, name) {
                        Some("ok") => Ran::Passed,
                        None if together.end == End::TimedOut && names.len() == 1 => Ran::TimedOut,
                        // Attribute macros may name a case otherwise; then all of its function's run.
                        None if together.end == End::Succeeded => {
                            alone(&run(&[name.rsplit_once("::").map_or(name, |it| it.0)])?)
                        }
                        among_others => match alone(&run(&["--exact", name, "--nocapture"])?) {
                            Ran::Passed if among_others.is_some() => Ran::Unsteady,
                            ran => ran,
                        },
                    };
                    results.insert((binary, name), ran);
                }
            }
        }
        Ok(tests
            .iter()
            .map(|test| {
                results[&((test.package.as_str(), &test.target), test.test.as_str())].clone()
            })
            .collect())
    }
}

fn by_binary<'r>(tests: &[&'r Runnable]) -> BTreeMap<Binary<'r>, Vec<&'r str>> {
    let mut binaries: BTreeMap<Binary, Vec<&str>> = BTreeMap::new();
    for test in tests {
        let names = binaries.entry((&test.package, &test.target)).or_default();
        names.extend((!names.contains(&test.test.as_str())).then_some(test.test.as_str()));
    }
    binaries
}

/// The `ok` or `FAILED` on a test's line.
fn verdict<'f>(finished: &'f Finished, name: &str) -> Option<&'f str> {
    let lines =
        finished.stdout.lines().filter_map(|line| line.strip_prefix("test ")?.strip_prefix(name));
    let mut verdicts =
        lines.filter_map(|rest| rest.trim_start_matches(" - should panic").strip_prefix(" ... "));
    verdicts.find(|verdict| matches!(*verdict, "ok" | "FAILED"))
}

fn alone(finished: &Finished) -> Ran {
    match finished.end {
        End::TimedOut => Ran::TimedOut,
        End::Succeeded if finished.stdout.contains("test result: ok. 0 passed") => {
            Ran::Failed("`cargo test` does not run it".to_owned())
        }
        End::Succeeded => Ran::Passed,
        End::Failed => Ran::Failed(last_words(finished)),
    }
}

/// Where and why a test panicked, or else how its process ended.
fn last_words(finished: &Finished) -> String {
    const MAX_LINES: usize = 8;
    let lines = || finished.stderr.lines().chain(finished.stdout.lines());
    let from_panic = lines()
        .skip_while(|line| !(line.starts_with("thread '") && line.contains(" panicked at ")));
    let message = from_panic.take_while(|line| {
        !line.is_empty()
            && !line.starts_with("note: run with")
            && !line.starts_with("error: test failed")
    });
    let message: Vec<&str> = message
        .map(|line| line.find("panicked at ").map_or(line, |at| &line[at..]))
        .take(MAX_LINES)
        .collect();
    let other = || {
        let causes = ["did not panic", "overflowed its stack", "(signal", "(exit "];
        causes.iter().find_map(|cause| {
            lines().find_map(|line| {
                Some(line[line.find(cause)?..].trim_matches(['(', ')']).to_owned())
            })
        })
    };
    if message.is_empty() {
        other().unwrap_or_else(|| "it failed".to_owned())
    } else {
        message.join("\n")
    }
}
