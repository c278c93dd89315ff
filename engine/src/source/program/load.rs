//! Turns cargo's targets into crates, and reads their files.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::collect::Collector;
use super::{Crate, CrateId, CrateKind, Presence, Program, Read, write};
use crate::source::ast::Visibility;
use crate::source::token::{FileId, Name};
use crate::source::workspace::{PackageId, Plan, Target, TargetKind, Workspace};
use crate::source::{ParseCache, ParsedFile};
use crate::text::{Files, SourceText};

/// Where a [`Program`] gets its files.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub files: &'a Files,
    pub cache: &'a ParseCache,
}

static MODEL: LazyLock<ParsedFile> = LazyLock::new(|| {
    let text = concat!(
        include_str!("../model/macros.rs.in"),
        include_str!("../model/std.rs.in"),
        include_str!("../model/option.rs.in"),
        include_str!("../model/iter.rs.in"),
        include_str!("../model/list.rs.in"),
    );
    ParsedFile::new(FileId::NONE, SourceText::new("", text), 2021)
});

impl Program {
    /// Loads the libraries, programs and running tests of `packages`, and the libraries of the
    /// members that they depend on.
    pub fn load(
        sources: Sources,
        workspace: &Workspace,
        plan: &Plan,
        packages: &BTreeSet<PackageId>,
    ) -> Self {
        let mut program = Self {
            plan: plan.clone(),
            members: Vec::new(),
            crates: boxcar::Vec::new(),
            scopes: boxcar::Vec::new(),
            defs: boxcar::Vec::new(),
            macros: boxcar::Vec::new(),
            marks: boxcar::Vec::new(),
            impls: Default::default(),
            files: Default::default(),
            reads: Default::default(),
        };
        program.add_crate(
            "model".into(),
            None,
            CrateKind::Model,
            2021,
            PathBuf::new(),
            Arc::default(),
        );
        let model = MODEL.items().expect("the model of std parses");
        Collector::new(&program, sources, Self::MODEL)
            .crate_from(model, PathBuf::new())
            .index_impls();

        let targets = chosen_targets(workspace, plan, packages);
        let libraries: BTreeMap<_, _> = (targets.iter().zip(1..))
            .filter(|((_, target), _)| target.kind == TargetKind::Lib)
            .map(|((package, _), index)| (*package, CrateId(index)))
            .collect();
        for &(id, target) in &targets {
            let package = &workspace[id];
            let linked =
                package.dependencies.iter().filter(|dependency| plan.links(id, dependency));
            let externs = linked.map(|dependency| {
                let member = dependency.member.and_then(|member| libraries.get(&member));
                (Name::from(&*dependency.crate_name), member.copied())
            });
            let own = package.library().filter(|_| !target.kind.is_library());
            let own = own.map(|own| (Name::from(&*own.crate_name), libraries.get(&id).copied()));
            let kind =
                CrateKind::Target { kind: target.kind, runs_tests: plan.runs_tests(id, target) };
            let (name, externs) = (target.crate_name.as_str().into(), externs.chain(own).collect());
            let krate = program.add_crate(
                name,
                Some(id),
                kind,
                target.edition,
                package.root.clone(),
                Arc::new(externs),
            );
            program.members.push(krate);
        }
        program.collect_members(sources, workspace, &targets);
        program
    }

    /// Collects in waves, each crate after those whose macros it may use.
    fn collect_members(
        &self,
        sources: Sources,
        workspace: &Workspace,
        targets: &[(PackageId, &Target)],
    ) {
        let mut waiting: Vec<_> =
            self.members.iter().copied().zip(targets.iter().copied()).collect();
        waiting.par_iter().for_each(|&(krate, (_, target))| {
            Collector::new(self, sources, krate).parse_ahead(&target.root_file);
        });
        let mut collected = Vec::new();
        while !waiting.is_empty() {
            let awaited = |krate: CrateId| {
                let members = self[krate].externs.values().flatten();
                members
                    .filter(move |&&other| other != krate && self[other].contents.get().is_none())
            };
            let (mut wave, mut later): (Vec<_>, Vec<_>) =
                waiting.into_iter().partition(|&(krate, _)| awaited(krate).next().is_none());
            if wave.is_empty() {
                // Dev-dependencies may form a cycle: start with a library that awaits only those.
                let is_free = |&(krate, (package, target)): &(CrateId, (PackageId, &Target))| {
                    let normal = workspace[package].dependencies.iter().filter(|edge| !edge.dev);
                    let needs = |other: &CrateId| {
                        normal.clone().any(|edge| edge.member == self[*other].package)
                    };
                    target.kind.is_library() && !awaited(krate).any(needs)
                };
                wave.push(later.remove(later.iter().position(is_free).unwrap_or(0)));
            }
            collected.par_extend(wave.par_iter().map(|&(krate, (package, target))| {
                let manifest = &workspace[package].manifest_path;
                Collector::new(self, sources, krate).crate_at(&target.root_file, manifest)
            }));
            waiting = later;
        }
        collected.into_par_iter().for_each(|collected| collected.index_impls());
    }

    pub(super) fn add_crate(
        &self,
        name: Name,
        package: Option<PackageId>,
        kind: CrateKind,
        edition: u16,
        manifest_dir: PathBuf,
        externs: Arc<FxHashMap<Name, Option<CrateId>>>,
    ) -> CrateId {
        let presence = match kind {
            CrateKind::Target { kind: TargetKind::Test, .. } | CrateKind::Doctest => {
                Presence::TEST_ONLY
            }
            CrateKind::Target { kind, runs_tests } => {
                let documented =
                    kind.is_library() && package.is_some_and(|id| self.plan.runs_doctests(id));
                Presence { normal: Some(true), test: Some(runs_tests), doc: Some(documented) }
            }
            CrateKind::Model => Presence::ALWAYS,
        };
        CrateId(self.crates.push_with(|index| {
            let root = self.add_scope(
                CrateId(index as u32),
                None,
                Some(name.clone()),
                Visibility::Public,
                presence,
            );
            Crate {
                name,
                package,
                kind,
                edition,
                root,
                manifest_dir,
                externs,
                contents: OnceLock::new(),
            }
        }) as u32)
    }

    /// Reads a file for `krate`, and remembers that its results rest on it.
    pub(super) fn read_file(
        &self,
        sources: Sources,
        krate: CrateId,
        path: &Path,
    ) -> io::Result<Arc<ParsedFile>> {
        let path = path_clean::clean(path);
        let text = sources.files.read(&path);
        let read = Read { package: self[krate].package, path, text: text.as_ref().ok().cloned() };
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).push(read);
        let file = sources.cache.get(text?, self[krate].edition);
        write(&self.files).insert(file.id, Arc::clone(&file));
        Ok(file)
    }
}

impl Workspace {
    /// `packages` and the members that building their tests needs.
    pub fn with_dependencies(
        &self,
        plan: &Plan,
        packages: &BTreeSet<PackageId>,
    ) -> BTreeSet<PackageId> {
        let mut all = packages.clone();
        let mut pending: Vec<_> = packages.iter().copied().collect();
        while let Some(id) = pending.pop() {
            let linked = self[id].dependencies.iter().filter(|dependency| {
                plan.links(id, dependency) && (!dependency.dev || packages.contains(&id))
            });
            pending.extend(
                linked.filter_map(|dependency| dependency.member).filter(|&id| all.insert(id)),
            );
        }
        all
    }
}

fn chosen_targets<'w>(
    workspace: &'w Workspace,
    plan: &Plan,
    packages: &BTreeSet<PackageId>,
) -> Vec<(PackageId, &'w Target)> {
    let all = workspace.with_dependencies(plan, packages).into_iter();
    let targets = all.flat_map(|id| workspace[id].targets.iter().map(move |target| (id, target)));
    let is_needed = |&(id, target): &(PackageId, &Target)| {
        let is_product = target.kind.is_library() || target.kind == TargetKind::Bin;
        target.kind == TargetKind::Lib
            || packages.contains(&id) && (is_product || plan.runs_tests(id, target))
    };
    let mut targets: Vec<_> = targets.filter(is_needed).collect();
    targets.sort_by_key(|&(id, target)| (id, target.kind, &target.name));
    targets
}
