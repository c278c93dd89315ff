//! A new file of integration tests, for a package in which no new test would run otherwise.

use std::path::PathBuf;

use crate::source::workspace::{Package, Target, TargetKind};
use crate::text::Files;

const NAME: &str = "combinations";

/// Adds to `package` the target that cargo will find once its file is written, if the library's own
/// tests do not run and there are no others. Returns the path of that file.
pub fn add_test_file(package: &mut Package, files: &Files) -> Option<PathBuf> {
    let library = package.library().filter(|library| library.kind == TargetKind::Lib)?;
    let is_home = |target: &Target| {
        matches!(target.kind, TargetKind::Lib | TargetKind::Test) && target.test && target.harness
    };
    let path = package.root.join("tests").join(format!("{NAME}.rs"));
    if package.targets.iter().any(is_home) || files.exists(&path) {
        return None;
    }
    let manifest: toml::Table = files.read(&package.manifest_path).ok()?.text().parse().ok()?;
    // In the first edition, one listed test ends cargo's search for others.
    let searches = library.edition > 2015 || !manifest.contains_key("test");
    let autotests = manifest.get("package")?.get("autotests").and_then(toml::Value::as_bool);
    if !autotests.unwrap_or(searches) {
        return None;
    }
    let mut target = library.clone();
    (target.name, target.crate_name) = (NAME.to_owned(), NAME.to_owned());
    (target.kind, target.root_file) = (TargetKind::Test, path.clone());
    (target.test, target.harness, target.doctest) = (true, true, false);
    package.targets.push(target);
    Some(path)
}
