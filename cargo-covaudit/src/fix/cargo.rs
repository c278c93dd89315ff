//! Builds and runs chosen tests of a scratch copy, through `cargo test`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use covaudit_engine::fix::{PROBE_FOLDER_VARIABLE, Runnable};
use covaudit_engine::source::workspace::{PackageId, Plan, TargetKind, Workspace};
use serde_json::Value;

use super::child::{self, End};
use super::libtest::{self, Verdict};
use super::outcome::Outcome;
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
        let lock = lock(&workspace.target_directory, &target_dir)
            .map_err(|error| format!("cannot build in `{}`: {error}", target_dir.display()))?;
        let plan = workspace.plan(&scope.selection())?;
        Ok(Self { scope, workspace, plan, root, target_dir, patience, _lock: lock })
    }

    /// It runs in the user's folder, so that cargo's config and the toolchain are the usual ones.
    fn command(&self, (package, (kind, name)): Binary) -> Command {
        let id = self.workspace.package_named(package).expect("tests are those of members");
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(["test", "--color", "never"]);
        command.arg("--package").arg(format!("{package}@{}", self.workspace[id].version));
        command.arg("--manifest-path").arg(self.root.join("Cargo.toml"));
        command.arg("--target-dir").arg(&self.target_dir);
        command.args(["--no-default-features", "--features", &self.features(id).join(",")]);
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
        command.env("CARGO_BUILD_BUILD_DIR", &self.target_dir);
        command.env("RUST_BACKTRACE", "0").env_remove("RUST_TEST_NOCAPTURE");
        command
    }

    /// Those that the audit took the package to have, and those asked of its dependencies.
    fn features(&self, id: PackageId) -> Vec<&str> {
        let is_dependency = |name: &str| {
            let mut all = self.workspace[id].dependencies.iter();
            all.any(|it| it.package_name == name || it.crate_name == name)
        };
        let asked = self.scope.features.iter().flat_map(|list| list.split([' ', ',']));
        let foreign =
            asked.filter(|it| it.split_once('/').is_some_and(|(of, _)| is_dependency(of)));
        self.plan.features(id).iter().map(String::as_str).chain(foreign).collect()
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
        let primary = spans.iter().filter(|span| span["is_primary"] == true);
        let with_invocations = primary.flat_map(|span| {
            std::iter::successors(Some(span), |span| span["expansion"].get("span"))
        });
        let place = |span: &Value| {
            Some((
                self.root.join(span["file_name"].as_str()?),
                span["byte_start"].as_u64()? as usize,
            ))
        };
        let places = with_invocations.filter_map(place).collect();
        Some(CompileError { rendered: message["rendered"].as_str()?.trim_end().to_owned(), places })
    }

    /// Runs the tests together, and then alone each that did not pass. Probes report to `folder`.
    pub fn run(&self, tests: &[&Runnable], folder: &Path) -> Result<Vec<Outcome>, Failure> {
        let mut outcomes = BTreeMap::new();
        for (binary, names) in by_binary(tests) {
            for names in names.chunks(BATCH) {
                let keys = names.iter().map(|&name| (binary, name));
                outcomes.extend(keys.zip(self.run_batch(binary, names, folder)?));
            }
        }
        Ok(tests.iter().map(|test| outcomes[&(binary(test), test.test.as_str())].clone()).collect())
    }

    fn run_batch(
        &self,
        binary: Binary,
        names: &[&str],
        folder: &Path,
    ) -> Result<Vec<Outcome>, Failure> {
        let run = |arguments: &[&str]| {
            let mut command = self.command(binary);
            command.args(["--", "--color", "never", "--format", "pretty"]).args(arguments);
            command.env(PROBE_FOLDER_VARIABLE, folder);
            child::run(command, Some(self.patience))
        };
        let alone = |arguments: &[&str]| {
            Ok::<_, Failure>(libtest::outcome(&run(arguments)?, self.patience))
        };
        let together = run(&[&["--exact"], names].concat())?;
        let (mut outcomes, mut functions) = (Vec::new(), BTreeMap::<&str, Outcome>::new());
        for &name in names {
            let exact = || alone(&["--exact", name, "--nocapture"]);
            let outcome = match libtest::verdict(&together, name) {
                Some(Verdict::Ok) => Some(Outcome::Passed),
                Some(Verdict::Failed) => {
                    Some(exact()?.filter(|it| !it.is_good()).unwrap_or(Outcome::Unsteady))
                }
                None if together.end == End::Succeeded => None,
                None if together.end == End::TimedOut && names.len() == 1 => {
                    Some(Outcome::TimedOut(self.patience))
                }
                None => exact()?,
            };
            // Attribute macros may name a case otherwise; then all of its function's run.
            let function = name.rfind("::").map_or(name, |end| &name[..end + 2]);
            if outcome.is_none() && !functions.contains_key(function) {
                let unrun = || Outcome::Failed("`cargo test` does not run it".to_owned());
                functions
                    .insert(function, alone(&[function, "--nocapture"])?.unwrap_or_else(unrun));
            }
            outcomes.push(outcome.unwrap_or_else(|| functions[function].clone()));
        }
        Ok(outcomes)
    }
}

/// Locks `folder`, which is within cargo's `target_directory`.
fn lock(target_directory: &Path, folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    // Cargo tags the folder only if it makes it itself.
    if fs::read_dir(target_directory)?.count() == 1 {
        let tag = target_directory.join("CACHEDIR.TAG");
        fs::write(tag, "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    }
    let lock = File::create(folder.join("record.lock"))?;
    lock.try_lock().map_err(|_| io::Error::other("another `fix --record` is using it"))?;
    Ok(lock)
}

fn binary(test: &Runnable) -> Binary<'_> {
    (&test.package, &test.target)
}

fn by_binary<'r>(tests: &[&'r Runnable]) -> BTreeMap<Binary<'r>, Vec<&'r str>> {
    let mut binaries: BTreeMap<Binary, Vec<&str>> = BTreeMap::new();
    for test in tests {
        let names = binaries.entry(binary(test)).or_default();
        if !names.contains(&test.test.as_str()) {
            names.push(&test.test);
        }
    }
    binaries
}
