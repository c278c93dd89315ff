//! Runs the program in scratch folders, for the end-to-end tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is in the workspace")
}

/// `cargo covaudit` in `dir`, free of the settings that the caller's terminal or CI has.
pub fn covaudit(dir: &Path) -> Command {
    let test = std::env::current_exe().expect("the test has a path");
    let name = format!("covaudit-under-test{}", std::env::consts::EXE_SUFFIX);
    let program = test.ancestors().map(|folder| folder.join(&name)).find(|path| path.is_file());
    let mut command = Command::new(program.expect("cargo builds the program before the tests"));
    for name in ["CARGO_TERM_COLOR", "CLICOLOR_FORCE", "NO_COLOR", "GITHUB_STEP_SUMMARY", "COLUMNS"]
    {
        command.env_remove(name);
    }
    command.arg("covaudit").current_dir(dir);
    command
}

/// A scratch folder, which goes when this is dropped.
pub struct Project {
    _folder: TempDir,
    root: PathBuf,
}

/// What one run printed, and its exit status.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// With these files, each a relative path and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().expect("a scratch folder");
        let root = folder.path().join("a project");
        fs::create_dir(&root).expect("a scratch folder");
        let project = Self { _folder: folder, root };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A copy of a folder of this repository, such as `examples/interp`.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let project = Self::with(&[]);
        copy(&repository().join(folder), &project.root);
        project
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a scratch folder");
        fs::write(path, text).expect("a scratch file");
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(covaudit(&self.root).args(args))
    }

    /// The result of a command under `--format json`.
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        let run = Run::of(covaudit(&self.root).args(args).args(["--format", "json"]));
        serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the program starts");
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        let status = output.status.code().unwrap_or_else(|| panic!("it was killed: {output:?}"));
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// Copies a folder's contents, but for build output.
pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).expect("a scratch folder");
    for entry in fs::read_dir(from).unwrap_or_else(|error| panic!("{}: {error}", from.display())) {
        let entry = entry.expect("a readable folder");
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_file() {
            fs::copy(from, to).expect("a scratch file");
        } else if !from.join("CACHEDIR.TAG").exists() {
            copy(&from, &to);
        }
    }
}

/// The seeds of a random test: `usual`, unless `variable` holds another range, such as `5..9`.
pub fn seeds(variable: &str, usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var(variable) else { return usual };
    let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    range.unwrap_or_else(|| panic!("{variable} must be a range, such as 5..9"))
}
