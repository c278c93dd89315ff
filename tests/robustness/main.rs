//! Inputs that are unusual in form or extreme in size, given to the real program.

mod extremes;
mod limits;
mod mutations;
mod ordinary;

use std::fs;
use std::path::Path;

use covaudit_tests::{Run, covaudit};
use serde_json::Value;

fn put(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The exit status of a command, and all that it printed.
fn run(folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    // No status means that a signal ended it, as after a stack overflow.
    let output = covaudit(folder).args(arguments).output().unwrap();
    let text = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
    (output.status.code(), text)
}

/// The first space of a `check` that must pass.
fn audit(folder: &Path) -> Value {
    let run = Run::of(covaudit(folder).args(["check", "--format=json"]));
    assert_eq!(run.status, 0, "{run:?}");
    serde_json::from_str::<Value>(&run.stdout).unwrap()["spaces"][0].take()
}
