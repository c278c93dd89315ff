//! The packages, targets and features of a cargo workspace, and what `cargo test` would run in it.
//!
//! Invariant: loading needs no network, writes no file and runs none of the workspace's code.

mod features;
mod manifest;
mod metadata;
mod plan;
mod platform;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use plan::{Plan, Selection};
use platform::Platform;

/// The members of one workspace, as built for one target platform. All paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Workspace {
    pub root: PathBuf,
    /// In the order of their names.
    pub packages: Vec<Package>,
    pub target_directory: PathBuf,
    /// What cargo selects when no flag does: this depends on the folder it runs in.
    default_members: Vec<PackageId>,
    /// The package whose manifest cargo starts from, unless that manifest is virtual.
    current: Option<PackageId>,
    resolver: Resolver,
    platform: Arc<Platform>,
}

/// An index into [`Workspace::packages`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    /// The folder that holds the manifest.
    pub root: PathBuf,
    pub has_build_script: bool,
    /// Every target but the build script.
    pub targets: Vec<Target>,
    /// The normal and dev-dependencies for this platform, optional ones included.
    pub dependencies: Vec<Dependency>,
    /// Build dependencies and those for other platforms: they matter only to features.
    unlinked: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
    script_sets_features: bool,
    /// What the test profile says of `debug_assertions`, if anything.
    debug_assertions: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    /// The name as code spells it, with `_` for `-`.
    pub crate_name: String,
    pub kind: TargetKind,
    pub root_file: PathBuf,
    pub edition: u16,
    pub test: bool,
    pub doctest: bool,
    pub harness: bool,
    pub required_features: Vec<String>,
    /// Whether `--doc` can test it, whatever `doctest` says.
    doctestable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TargetKind {
    Lib,
    ProcMacro,
    Bin,
    Test,
    Example,
    Bench,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dependency {
    pub package_name: String,
    /// The name by which code reaches it. Only a member's own `[lib] name` is known.
    pub crate_name: String,
    pub member: Option<PackageId>,
    pub dev: bool,
    /// Linked only if a feature asks for it: see [`Plan::links`].
    pub optional: bool,
    /// Its key in the manifest, which is how features name it.
    key: String,
    build: bool,
    for_this_platform: bool,
    default_features: bool,
    features: Vec<String>,
}

/// Cargo's feature resolver. Versions 2 and 3 treat features alike.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Resolver {
    V1,
    V2,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WorkspaceError {
    #[error("could not find `Cargo.toml` in `{}` or any parent directory", .0.display())]
    NoManifest(PathBuf),
    #[error("could not read `{}`: {message}", path.display())]
    Unreadable { path: PathBuf, message: String },
    #[error("`{command}` failed: {message}")]
    Command { command: &'static str, message: String },
    #[error("could not read cargo's configuration: {0}")]
    CargoConfig(String),
    #[error("no package of this workspace matches `{spec}`; its packages are {}", known.join(", "))]
    UnknownPackage { spec: String, known: Vec<String> },
    #[error("--exclude can only be used together with --workspace")]
    ExcludeWithoutWorkspace,
    #[error("none of the selected packages has the feature `{0}`")]
    UnknownFeature(String),
    #[error("none of the selected packages has a test target named `{0}`")]
    UnknownTest(String),
    #[error("none of the selected packages has a library target")]
    NoLibrary,
    #[error("the test target `{target}` requires the features: {}", features.join(", "))]
    MissingFeatures { target: String, features: Vec<String> },
}

impl Workspace {
    /// Loads the workspace that cargo would use in `dir`, given the same `--manifest-path` and
    /// `--target`.
    pub fn load(
        dir: &Path,
        manifest_path: Option<&Path>,
        target: Option<&str>,
    ) -> Result<Workspace, WorkspaceError> {
        let dir = std::path::absolute(dir).map_err(|error| unreadable(dir, error))?;
        let manifest = match manifest_path {
            Some(path) => dir.join(path),
            None => (dir.ancestors().map(|folder| folder.join("Cargo.toml")))
                .find(|path| path.is_file())
                .ok_or_else(|| WorkspaceError::NoManifest(dir.clone()))?,
        };
        let (metadata, platform) = std::thread::scope(|scope| {
            let platform = scope.spawn(|| Platform::load(&dir, target));
            (metadata::query(&dir, &manifest), platform.join())
        });
        let platform = platform.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        metadata::lower(metadata?, &manifest, platform?)
    }

    /// The platform that tests are built for, such as `x86_64-unknown-linux-gnu`.
    pub fn target(&self) -> &str {
        &self.platform.triple
    }

    pub fn ids(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.packages.len()).map(PackageId)
    }

    pub fn package_named(&self, name: &str) -> Option<PackageId> {
        self.ids().find(|&id| self[id].name == name)
    }

    /// The innermost package whose folder holds `path`.
    pub fn package_of(&self, path: &Path) -> Option<PackageId> {
        self.ids()
            .filter(|&id| path.starts_with(&self[id].root))
            .max_by_key(|&id| self[id].root.as_os_str().len())
    }
}

impl Index<PackageId> for Workspace {
    type Output = Package;

    fn index(&self, id: PackageId) -> &Package {
        &self.packages[id.0]
    }
}

impl Package {
    /// Its library or procedural macro target.
    pub fn library(&self) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind.is_library())
    }

    fn is_proc_macro(&self) -> bool {
        self.library().is_some_and(|target| target.kind == TargetKind::ProcMacro)
    }

    fn declared_dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.dependencies.iter().chain(&self.unlinked)
    }
}

impl TargetKind {
    pub fn is_library(self) -> bool {
        matches!(self, TargetKind::Lib | TargetKind::ProcMacro)
    }
}

fn unreadable(path: &Path, error: impl ToString) -> WorkspaceError {
    WorkspaceError::Unreadable { path: path.to_owned(), message: error.to_string() }
}
