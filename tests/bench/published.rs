//! Copies published crates out of cargo's cache. None of their code is kept in this repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::Bench;

/// The crates that have a config in `spaces/`.
pub const USUAL: [&str; 3] = ["ratatui@0.29.0", "chrono@0.4.41", "regex-syntax@0.8.5"];

/// A scratch copy of `NAME@VERSION` or of a folder. One of [`USUAL`] gets its config.
pub fn copy(bench: &Bench, name_or_folder: &str) -> PathBuf {
    let copy = bench.folder("published");
    match name_or_folder.split_once('@') {
        Some((name, version)) if !Path::new(name_or_folder).is_dir() => {
            covaudit_tests::copy(&download(bench, name, version), &copy);
            if USUAL.contains(&name_or_folder) {
                let spaces = Path::new(env!("CARGO_MANIFEST_DIR")).join("bench/spaces");
                fs::copy(spaces.join(format!("{name}.toml")), copy.join("covaudit.toml")).unwrap();
            }
        }
        _ => covaudit_tests::copy(Path::new(name_or_folder), &copy),
    }
    copy
}

fn download(bench: &Bench, name: &str, version: &str) -> PathBuf {
    let info = Command::new(env!("CARGO"))
        .args(["info", &format!("{name}@{version}")])
        .current_dir(&bench.scratch)
        .output()
        .unwrap();
    assert!(info.status.success(), "{}", String::from_utf8_lossy(&info.stderr));
    let home = home::cargo_home().expect("cargo has a home");
    let registries = fs::read_dir(home.join("registry/src")).unwrap();
    (registries.map(|registry| registry.unwrap().path().join(format!("{name}-{version}"))))
        .find(|folder| folder.is_dir())
        .unwrap_or_else(|| panic!("{name}@{version} needs a full version, such as 1.2.3"))
}
