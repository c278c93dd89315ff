//! The scanner's entry point, which keeps each space's result for as long as its files are
//! unchanged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::{Draft, Setting};
use super::target::Index;
use super::watch::Watch;
use super::{Problem, Scan, Subject, SubjectScan, auto, rows};
use crate::source::program::{Program, Read, Sources};
use crate::source::workspace::{PackageId, Plan, Selection, Workspace};
use crate::source::{ParseCache, on_deep_stacks};
use crate::text::Files;

#[derive(Default)]
pub struct Scanner {
    cache: ParseCache,
    /// What `kept` was scanned for.
    basis: Option<(Workspace, Selection)>,
    kept: Vec<Kept>,
}

#[derive(Clone)]
struct Kept {
    subject: Subject,
    result: Result<SubjectScan, Vec<Problem>>,
    unreadable: Vec<Problem>,
    reads: Arc<[Read]>,
}

impl Scanner {
    /// Scans the tests that `selection` picks. One that cargo would refuse picks none.
    pub fn scan(
        &mut self,
        files: &Files,
        workspace: &Workspace,
        selection: &Selection,
        subjects: &[Subject],
    ) -> Scan {
        let plan = match workspace.plan(selection) {
            Ok(plan) => plan,
            Err(error) => {
                let refuse = |subject: &Subject| {
                    Err(vec![Problem {
                        message: error.to_string(),
                        at: subject.calls[0].at.clone(),
                        help: None,
                    }])
                };
                return Scan {
                    subjects: subjects.iter().map(refuse).collect(),
                    unreadable: Vec::new(),
                };
            }
        };
        if !self.basis.as_ref().is_some_and(|basis| (&basis.0, &basis.1) == (workspace, selection))
        {
            (self.basis, self.kept) = (Some((workspace.clone(), selection.clone())), Vec::new());
        }
        let mut outdated = std::mem::take(&mut self.kept);
        // The spaces of one package share their reads.
        let mut checked = FxHashMap::default();
        outdated.retain(|Kept { reads, .. }| {
            *checked
                .entry(reads.as_ptr())
                .or_insert_with(|| reads.iter().all(|read| holds(read, files)))
        });
        let mut current = |subject: &Subject| {
            let at = outdated.iter().position(|kept| is_same(&kept.subject, subject))?;
            Some(outdated.swap_remove(at))
        };
        let found: Vec<_> = subjects.iter().map(&mut current).collect();
        let stale: Vec<_> = subjects
            .iter()
            .zip(&found)
            .filter(|(_, kept)| kept.is_none())
            .map(|(subject, _)| subject)
            .collect();
        let sources = Sources { files, cache: &self.cache };
        let fresh = if stale.is_empty() {
            Vec::new()
        } else {
            on_deep_stacks(|| scan_afresh(sources, workspace, selection, &plan, &stale))
        };
        let mut fresh = fresh.into_iter();
        self.kept = found.into_iter().filter_map(|kept| kept.or_else(|| fresh.next())).collect();
        let mut unreadable: Vec<_> =
            self.kept.iter().flat_map(|kept| kept.unreadable.clone()).collect();
        unreadable.sort_by(|a, b| a.at.key().cmp(&b.at.key()));
        unreadable.dedup();
        let results = self.kept.iter().map(|kept| kept.result.clone()).collect();
        // A caller may ask for a few of its spaces now, and for all of them next.
        let is_still_declared = |kept: &Kept| {
            let config = &kept.subject.calls[0].at.file;
            !subjects.contains(&kept.subject)
                && files.read(config.path()).is_ok_and(|now| now.text() == config.text())
        };
        self.kept.extend(outdated.into_iter().filter(is_still_declared));
        Scan { subjects: results, unreadable }
    }

    /// Scans text that is only being tried out, and leaves the kept results as they are.
    pub fn peek(
        &self,
        files: &Files,
        workspace: &Workspace,
        (selection, plan): (&Selection, &Plan),
        subjects: &[&Subject],
    ) -> Vec<Option<SubjectScan>> {
        let sources = self.sources(files);
        let found = on_deep_stacks(|| scan_afresh(sources, workspace, selection, plan, subjects));
        found.into_iter().map(|kept| kept.result.ok()).collect()
    }

    pub(crate) fn sources<'a>(&'a self, files: &'a Files) -> Sources<'a> {
        Sources { files, cache: &self.cache }
    }
}

/// Results point into the config, so they hold only for the very same version of it.
fn is_same(kept: &Subject, subject: &Subject) -> bool {
    kept == subject && kept.calls[0].at.file.text() == subject.calls[0].at.file.text()
}

fn holds(read: &Read, files: &Files) -> bool {
    files.read(&read.path).ok().as_ref().map(Arc::as_ptr) == read.text.as_ref().map(Arc::as_ptr)
}

fn scan_afresh(
    sources: Sources,
    workspace: &Workspace,
    selection: &Selection,
    plan: &Plan,
    subjects: &[&Subject],
) -> Vec<Kept> {
    let reach: Vec<_> = plan
        .selected
        .iter()
        .map(|&id| (id, workspace.with_dependencies(plan, &[id].into())))
        .collect();
    let packages: Vec<_> =
        subjects.iter().map(|subject| relevant_packages(workspace, &reach, subject)).collect();
    let program = Arc::new(Program::load(
        sources,
        workspace,
        plan,
        &packages.iter().flatten().copied().collect(),
    ));
    let setting = Setting { program: &program, sources, workspace, selection };
    let results = scan_program(setting, &program, subjects);
    let reads = program.reads();
    let basis = |packages: &BTreeSet<PackageId>| {
        let needed = workspace.with_dependencies(plan, packages);
        let is_needed = |package: Option<PackageId>| package.is_some_and(|id| needed.contains(&id));
        let crates = program
            .members
            .iter()
            .map(|&krate| &program[krate])
            .filter(|krate| is_needed(krate.package));
        let unreadable: Vec<_> =
            crates.flat_map(|krate| &krate.contents().unreadable).map(Problem::from).collect();
        let reads: Arc<[Read]> =
            reads.iter().filter(|read| is_needed(read.package)).cloned().collect();
        (unreadable, reads)
    };
    let mut shared = BTreeMap::new();
    let mut kept = Vec::new();
    for ((subject, result), packages) in subjects.iter().zip(results).zip(&packages) {
        let (unreadable, reads) = shared.entry(packages).or_insert_with(|| basis(packages)).clone();
        kept.push(Kept { subject: (*subject).clone(), result, unreadable, reads });
    }
    kept
}

/// The packages that may define a subject's functions, and the selected ones that can call them.
fn relevant_packages(
    workspace: &Workspace,
    reach: &[(PackageId, BTreeSet<PackageId>)],
    subject: &Subject,
) -> BTreeSet<PackageId> {
    let own = subject.package.as_deref().and_then(|name| workspace.package_named(name));
    let mut owners = BTreeSet::new();
    for call in &subject.calls {
        let first = call.text.trim_start_matches("::").split("::").next().unwrap_or_default();
        let named = workspace
            .ids()
            .find(|&id| workspace[id].library().is_some_and(|library| library.crate_name == first));
        // Only a config at the root may speak of other members without naming them.
        let is_root = own.is_none_or(|own| workspace[own].root == workspace.root);
        match named {
            Some(named) => owners.extend(own.into_iter().chain([named])),
            None if is_root => owners.extend(workspace.ids()),
            None => owners.extend(own),
        }
    }
    let callers =
        reach.iter().filter(|(_, needed)| !needed.is_disjoint(&owners)).map(|&(id, _)| id);
    callers.chain(owners.iter().copied()).collect()
}

fn scan_program(
    setting: Setting,
    program: &Arc<Program>,
    subjects: &[&Subject],
) -> Vec<Result<SubjectScan, Vec<Problem>>> {
    let index = Index::new(program);
    let draft = |subject: &&Subject| {
        let package =
            subject.package.as_deref().and_then(|name| setting.workspace.package_named(name));
        let (mut functions, mut problems) = (Vec::new(), Vec::new());
        for (call, written) in subject.calls.iter().enumerate() {
            match index.resolve(written, package) {
                Ok(found) => functions.extend(found.into_iter().map(|function| (function, call))),
                Err(problem) => problems.push(problem),
            }
        }
        let mut known = FxHashSet::default();
        functions.retain(|(function, _)| known.insert((function.def, function.self_type)));
        if problems.is_empty() {
            Ok(Draft { functions, params: subject.params.clone().unwrap_or_default() })
        } else {
            Err(problems)
        }
    };
    let drafts = auto::complete(setting, subjects, subjects.iter().map(draft).collect());
    let nothing = Watch::default();
    let mut machine = setting.machine(&nothing);
    let mut spaces = Vec::new();
    let outcomes: Vec<_> = drafts
        .into_iter()
        .map(|draft| machine.watched(&draft?).map(|watched| spaces.push(watched)))
        .collect();
    let mut scans = rows::assemble(setting, program, &setting.run(spaces)).into_iter();
    outcomes
        .into_iter()
        .map(|outcome| outcome.map(|()| scans.next().expect("each space has its scan")))
        .collect()
}
