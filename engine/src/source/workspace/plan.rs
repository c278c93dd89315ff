//! Turns cargo's selection flags into the packages, features and targets that `cargo test` runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::features::{self, Activation};
use super::platform::Platform;
use super::{Dependency, Package, PackageId, Target, TargetKind, Workspace, WorkspaceError};

/// The flags that choose packages, features and tests. Each means what it does to `cargo test`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// `-p`: names, `name@version`, or glob patterns.
    pub packages: Vec<String>,
    pub workspace: bool,
    pub exclude: Vec<String>,
    /// Each entry may list several, separated by commas or spaces.
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub lib: bool,
    pub tests: bool,
    /// `--test`: names or glob patterns.
    pub test: Vec<String>,
    pub doc: bool,
    pub filter: Vec<String>,
    pub skip: Vec<String>,
    pub include_ignored: bool,
}

/// What one `cargo test` would build and run.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The packages whose tests run, in order.
    pub selected: Vec<PackageId>,
    packages: Vec<PackagePlan>,
    platform: Arc<Platform>,
}

#[derive(Clone, Debug, PartialEq)]
struct PackagePlan {
    activation: Activation,
    tested: BTreeSet<(TargetKind, String)>,
    runs_doctests: bool,
    has_build_script: bool,
    /// The features that only cargo can switch on.
    cargo_features: BTreeSet<String>,
    is_proc_macro: bool,
    debug_assertions: Option<bool>,
}

impl Selection {
    /// Tells whether `--filter` and `--skip` let a test of a given name run.
    pub fn name_filter(&self) -> impl Fn(&str) -> bool {
        // `fix` filters by the name of every test that it adds.
        let any_of = |texts| AhoCorasick::new(texts).expect("filters are of modest length");
        let (filter, skip) = (any_of(&self.filter), any_of(&self.skip));
        move |name| (filter.patterns_len() == 0 || filter.is_match(name)) && !skip.is_match(name)
    }

    fn names_no_target(&self) -> bool {
        !self.lib && !self.tests && !self.doc && self.test.is_empty()
    }

    fn picks(&self, target: &Target) -> bool {
        (target.test && (self.tests || self.names_no_target()))
            || (self.lib && target.kind.is_library())
            || self.test.iter().any(|pattern| is_test_named(target, pattern))
    }
}

impl Workspace {
    /// Decides what `cargo test` would do with these flags, and refuses what it would refuse.
    pub fn plan(&self, selection: &Selection) -> Result<Plan, WorkspaceError> {
        let selected = self.select(selection)?;
        let activations = features::resolve(self, &selected, selection)?;
        self.check_targets(selection, &selected, &activations)?;
        let package_plan = |id: PackageId| {
            let package = &self[id];
            let targets = if selected.binary_search(&id).is_ok() { &*package.targets } else { &[] };
            let declared = package.features.keys().filter(|_| !package.script_sets_features);
            PackagePlan {
                activation: activations[id.0].clone(),
                tested: (targets.iter())
                    .filter(|target| target.harness && selection.picks(target))
                    .filter(|target| self.missing_features(&activations, id, target).is_empty())
                    .map(|target| (target.kind, target.name.clone()))
                    .collect(),
                runs_doctests: targets.iter().any(|target| {
                    target.doctestable
                        && (selection.doc || (target.doctest && selection.names_no_target()))
                }),
                has_build_script: package.has_build_script,
                cargo_features: declared.cloned().collect(),
                is_proc_macro: package.is_proc_macro(),
                debug_assertions: package.debug_assertions,
            }
        };
        let packages = self.ids().map(package_plan).collect();
        Ok(Plan { selected, packages, platform: self.platform.clone() })
    }

    /// Refuses flags that name a target which is absent or cannot be built.
    fn check_targets(
        &self,
        selection: &Selection,
        selected: &[PackageId],
        activations: &[Activation],
    ) -> Result<(), WorkspaceError> {
        if (selection.lib || selection.doc)
            && selected.iter().all(|&id| self[id].library().is_none())
        {
            return Err(WorkspaceError::NoLibrary);
        }
        let targets =
            selected.iter().flat_map(|&id| self[id].targets.iter().map(move |target| (id, target)));
        for pattern in &selection.test {
            let named = targets.clone().filter(|(_, target)| is_test_named(target, pattern));
            if named.clone().next().is_none() {
                return Err(WorkspaceError::UnknownTest(pattern.clone()));
            }
            for (id, target) in named {
                let features = self.missing_features(activations, id, target);
                if !features.is_empty() {
                    let target = target.name.clone();
                    return Err(WorkspaceError::MissingFeatures { target, features });
                }
            }
        }
        Ok(())
    }

    fn missing_features(
        &self,
        activations: &[Activation],
        id: PackageId,
        target: &Target,
    ) -> Vec<String> {
        let required = target.required_features.iter();
        required.filter(|name| !self.is_on(activations, id, name)).cloned().collect()
    }

    fn select(&self, selection: &Selection) -> Result<Vec<PackageId>, WorkspaceError> {
        let any = |specs: &[String], id| specs.iter().any(|spec| is_package_named(&self[id], spec));
        if selection.workspace {
            return Ok(self.ids().filter(|&id| !any(&selection.exclude, id)).collect());
        }
        if !selection.exclude.is_empty() {
            return Err(WorkspaceError::ExcludeWithoutWorkspace);
        }
        if selection.packages.is_empty() {
            return Ok(self.default_members.clone());
        }
        for spec in &selection.packages {
            if !self.packages.iter().any(|package| is_package_named(package, spec)) {
                let known = self.packages.iter().map(|package| package.name.clone()).collect();
                return Err(WorkspaceError::UnknownPackage { spec: spec.clone(), known });
            }
        }
        Ok(self.ids().filter(|&id| any(&selection.packages, id)).collect())
    }

    /// Whether one entry of `required-features` holds; `key/feature` speaks of a dependency.
    fn is_on(&self, activations: &[Activation], id: PackageId, required: &str) -> bool {
        let activation = &activations[id.0];
        let Some((key, feature)) = required.split_once('/') else {
            return activation.features.contains(required);
        };
        let mut named = self[id].dependencies.iter().filter(|dep| dep.key == key);
        named.any(|dependency| {
            let forwarded = activation.forwarded.get(key).into_iter().flatten();
            let unified = dependency.member.iter().flat_map(|id| &activations[id.0].features);
            links(activation, dependency)
                && dependency.features.iter().chain(forwarded).chain(unified).any(|f| f == feature)
        })
    }
}

impl Plan {
    pub fn features(&self, id: PackageId) -> &BTreeSet<String> {
        &self.packages[id.0].activation.features
    }

    /// Whether the package is built with this one of its dependencies.
    pub fn links(&self, id: PackageId, dependency: &Dependency) -> bool {
        links(&self.packages[id.0].activation, dependency)
    }

    /// Whether the `#[test]` functions of this target run.
    pub fn runs_tests(&self, id: PackageId, target: &Target) -> bool {
        self.packages[id.0].tested.contains(&(target.kind, target.name.clone()))
    }

    pub fn runs_doctests(&self, id: PackageId) -> bool {
        self.packages[id.0].runs_doctests
    }

    /// The value of one `cfg` atom other than `test` and `doctest`, or `None` if it is not known,
    /// as when a build script might set it.
    pub fn cfg(&self, id: PackageId, name: &str, value: Option<&str>) -> Option<bool> {
        let package = &self.packages[id.0];
        match (name, value) {
            ("feature", Some(feature)) if self.features(id).contains(feature) => Some(true),
            ("feature", Some(feature)) if package.cargo_features.contains(feature) => Some(false),
            ("debug_assertions", None) if package.debug_assertions.is_some() => {
                package.debug_assertions
            }
            // It is set for the macro's library, but not for its tests.
            ("proc_macro", None) if package.is_proc_macro => None,
            _ if self.platform.has(name, value) => Some(true),
            _ if package.has_build_script && !is_set_by_toolchain(name) => None,
            _ => Some(false),
        }
    }
}

fn is_set_by_toolchain(name: &str) -> bool {
    const PLATFORM: [&str; 12] = [
        "unix",
        "windows",
        "target_abi",
        "target_arch",
        "target_endian",
        "target_env",
        "target_family",
        "target_feature",
        "target_has_atomic",
        "target_os",
        "target_pointer_width",
        "target_vendor",
    ];
    const MODE: [&str; 8] =
        ["debug_assertions", "panic", "proc_macro", "sanitize", "doc", "clippy", "miri", "rustfmt"];
    PLATFORM.contains(&name) || MODE.contains(&name)
}

fn links(activation: &Activation, dependency: &Dependency) -> bool {
    !dependency.optional || activation.optional.contains(&dependency.key)
}

fn is_package_named(package: &Package, spec: &str) -> bool {
    let (pattern, version) = spec.split_once('@').unwrap_or((spec, ""));
    let mut parts = package.version.split('.');
    glob_matches(pattern, &package.name)
        && version.split_terminator('.').all(|part| parts.next() == Some(part))
}

fn is_test_named(target: &Target, pattern: &str) -> bool {
    target.kind == TargetKind::Test && glob_matches(pattern, &target.name)
}

fn glob_matches(pattern: &str, name: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}
