//! The few manifest keys that `cargo metadata` leaves out. Cargo has already checked the file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Resolver, TargetKind, WorkspaceError, unreadable};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    package: ResolverKey,
    workspace: ResolverKey,
    lib: TargetKeys,
    bin: Vec<TargetKeys>,
    test: Vec<TargetKeys>,
    example: Vec<TargetKeys>,
    bench: Vec<TargetKeys>,
    profile: BTreeMap<String, Profile>,
}

#[derive(Default, Deserialize)]
struct ResolverKey {
    resolver: Option<String>,
}

#[derive(Default, Deserialize)]
struct TargetKeys {
    name: Option<String>,
    harness: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Profile {
    debug_assertions: Option<bool>,
    #[serde(default)]
    package: BTreeMap<String, Profile>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Manifest, WorkspaceError> {
        let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, error))?;
        toml::from_str(&text).map_err(|error| unreadable(path, error))
    }

    pub fn harness(&self, kind: TargetKind, name: &str) -> bool {
        let listed = match kind {
            TargetKind::Lib | TargetKind::ProcMacro => return self.lib.harness.unwrap_or(true),
            TargetKind::Bin => &self.bin,
            TargetKind::Test => &self.test,
            TargetKind::Example => &self.example,
            TargetKind::Bench => &self.bench,
        };
        let keys = listed.iter().find(|keys| keys.name.as_deref() == Some(name));
        keys.and_then(|keys| keys.harness).unwrap_or(true)
    }

    /// The resolver that this root manifest picks; `edition` is its package's, if it has one.
    pub fn resolver(&self, edition: Option<u16>) -> Resolver {
        match self.workspace.resolver.as_deref().or(self.package.resolver.as_deref()) {
            Some("1") => Resolver::V1,
            Some(_) => Resolver::V2,
            None if edition >= Some(2021) => Resolver::V2,
            None => Resolver::V1,
        }
    }

    /// What this root manifest's test profile, which inherits from `dev`, sets for a package.
    pub fn debug_assertions(&self, package: &str) -> Option<bool> {
        let profiles = || ["test", "dev"].into_iter().filter_map(|name| self.profile.get(name));
        let overrides = profiles().filter_map(|profile| profile.package.get(package));
        overrides.chain(profiles()).find_map(|profile| profile.debug_assertions)
    }
}
