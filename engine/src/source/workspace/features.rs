//! Unifies features among a workspace's members, as cargo's resolver does.
//!
//! Invariant: only members are followed, so nothing here needs a lock file or a registry.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::{Dependency, Package, PackageId, Resolver, Selection, Workspace, WorkspaceError};

/// What is switched on in one build of a package.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Activation {
    pub features: BTreeSet<String>,
    /// The keys of the optional dependencies that are on.
    pub optional: BTreeSet<String>,
    /// For each dependency's key, the features that are asked of it if it is on.
    pub forwarded: BTreeMap<String, BTreeSet<String>>,
}

/// The activation of each package where the tests of `selected` link it.
pub(super) fn resolve(
    workspace: &Workspace,
    selected: &[PackageId],
    selection: &Selection,
) -> Result<Vec<Activation>, WorkspaceError> {
    // Under the first resolver, feature flags speak of the package in the current folder, which
    // takes part even if it is not selected.
    let addressee = workspace.current.filter(|_| workspace.resolver == Resolver::V1);
    let roots: BTreeSet<PackageId> = selected.iter().copied().chain(addressee).collect();
    let mut unifier = Unifier {
        workspace,
        roots: &roots,
        builds: BTreeMap::new(),
        seen: FxHashSet::default(),
        pending: Vec::new(),
    };
    let words = selection.features.iter().flat_map(|list| list.split([',', ' ']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut unused: BTreeSet<&str> = words.iter().copied().collect();
    for &id in &roots {
        let package = &workspace[id];
        let addressed = addressee.is_none_or(|current| current == id);
        let mut wanted: Vec<&str> = Vec::new();
        for &word in &words {
            let own = word.strip_prefix(&package.name).and_then(|rest| rest.strip_prefix('/'));
            let is_for_another = addressee.is_some()
                && member_named_in(workspace, word)
                    .is_some_and(|named| named != id && selected.contains(&named));
            let mut spellings =
                (addressed && !is_for_another).then_some(word).into_iter().chain(own);
            if let Some(feature) = spellings.find(|feature| understands(package, feature)) {
                wanted.push(feature);
                unused.remove(word);
            }
        }
        if selection.all_features {
            wanted.extend(package.features.keys().map(String::as_str));
        } else if !(selection.no_default_features && addressed) {
            wanted.push("default");
        }
        for side in [Side::Target, unifier.side_of(id, Side::Target)] {
            unifier.request((id, side), Request::Build);
            wanted.iter().for_each(|name| unifier.request((id, side), Request::parse(name)));
        }
    }
    if let Some(word) = unused.first() {
        return Err(WorkspaceError::UnknownFeature((*word).to_owned()));
    }
    while let Some((build, request)) = unifier.pending.pop() {
        unifier.grant(build, request);
    }
    let activation = |id| {
        let build = (id, unifier.side_of(id, Side::Target));
        unifier.builds.remove(&build).unwrap_or_default()
    };
    Ok(workspace.ids().map(activation).collect())
}

/// The member in `member/feature`.
fn member_named_in(workspace: &Workspace, word: &str) -> Option<PackageId> {
    workspace.package_named(word.split_once('/')?.0)
}

fn understands(package: &Package, word: &str) -> bool {
    match Request::parse(word) {
        Request::Feature(name) => name == "default" || package.features.contains_key(name),
        Request::Forward { key, .. } => package.declared_dependencies().any(|dep| dep.key == key),
        Request::Build | Request::Optional(_) => false,
    }
}

/// Later resolvers build a package apart for build scripts and procedural macros.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    Target,
    Host,
}

type Build = (PackageId, Side);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Request<'a> {
    Build,
    Feature(&'a str),
    /// `dep:key`
    Optional(&'a str),
    /// `key/feature`, or if weak, `key?/feature`
    Forward {
        key: &'a str,
        feature: &'a str,
        weak: bool,
    },
}

impl<'a> Request<'a> {
    fn parse(text: &'a str) -> Request<'a> {
        match text.split_once('/') {
            Some((key, feature)) => Request::Forward {
                key: key.trim_end_matches('?'),
                feature,
                weak: key.ends_with('?'),
            },
            None => text.strip_prefix("dep:").map_or(Request::Feature(text), Request::Optional),
        }
    }
}

/// A worklist: each request is granted once for each build.
struct Unifier<'a> {
    workspace: &'a Workspace,
    /// The packages whose dev-dependencies count.
    roots: &'a BTreeSet<PackageId>,
    builds: BTreeMap<Build, Activation>,
    seen: FxHashSet<(Build, Request<'a>)>,
    pending: Vec<(Build, Request<'a>)>,
}

impl<'a> Unifier<'a> {
    fn request(&mut self, build: Build, request: Request<'a>) {
        if self.seen.insert((build, request)) {
            self.pending.push((build, request));
        }
    }

    fn grant(&mut self, build: Build, request: Request<'a>) {
        let package = &self.workspace[build.0];
        let dependencies = self.dependencies(build.0);
        let activation = self.builds.entry(build).or_default();
        match request {
            Request::Build => {
                dependencies.filter(|dep| !dep.optional).for_each(|dep| self.link(build, dep));
            }
            Request::Feature(name) => {
                let Some(implied) = package.features.get(name) else { return };
                activation.features.insert(name.to_owned());
                implied.iter().for_each(|text| self.request(build, Request::parse(text)));
            }
            Request::Optional(key) => {
                activation.optional.insert(key.to_owned());
                dependencies.filter(|dep| dep.key == key).for_each(|dep| self.link(build, dep));
            }
            Request::Forward { key, feature, weak } => {
                activation.forwarded.entry(key.to_owned()).or_default().insert(feature.to_owned());
                let is_on = activation.optional.contains(key);
                for dependency in dependencies.filter(|dep| dep.key == key) {
                    if !dependency.optional || is_on {
                        self.link(build, dependency);
                    }
                    if dependency.optional && !weak {
                        self.request(build, Request::Optional(key));
                        self.request(build, Request::Feature(key));
                    }
                }
            }
        }
    }

    /// Builds a dependency with everything asked of it so far.
    fn link(&mut self, from: Build, dependency: &'a Dependency) {
        let Some(member) = dependency.member else { return };
        let for_script = dependency.build && self.workspace.resolver == Resolver::V2;
        let build = (member, self.side_of(member, if for_script { Side::Host } else { from.1 }));
        let forwarded = self.builds[&from].forwarded.get(&dependency.key).into_iter().flatten();
        let declared = &self.workspace[member].features;
        let forwarded: Vec<&String> =
            forwarded.filter_map(|name| Some(declared.get_key_value(name)?.0)).collect();
        self.request(build, Request::Build);
        if dependency.default_features {
            self.request(build, Request::Feature("default"));
        }
        for name in dependency.features.iter().chain(forwarded) {
            self.request(build, Request::Feature(name));
        }
    }

    fn side_of(&self, id: PackageId, user: Side) -> Side {
        let apart = self.workspace.resolver == Resolver::V2 && self.workspace[id].is_proc_macro();
        if apart { Side::Host } else { user }
    }

    fn dependencies(&self, id: PackageId) -> impl Iterator<Item = &'a Dependency> + use<'a> {
        let tested = self.roots.contains(&id);
        let any_platform = self.workspace.resolver == Resolver::V1;
        (self.workspace[id].declared_dependencies())
            .filter(move |dep| (tested || !dep.dev) && (any_platform || dep.for_this_platform))
    }
}
