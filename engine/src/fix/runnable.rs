//! The tests that `fix --record` builds and runs: our pending ones, and those that it adds.

use super::change::overlaid;
use super::expectation::{Dialect, Snapshots};
use super::home::{is_no_std, source_of};
use super::placeholder::Placeholder;
use super::plan::{Plan, Request};
use crate::audit::{AuditError, Auditor};
use crate::scan::{Call, Reach};
use crate::source::program::{Crate, CrateKind, Program};
use crate::source::workspace::{Package, TargetKind, Workspace};
use crate::space::Row;
use crate::text::{Files, Location};

#[derive(Clone, Debug)]
pub struct Runnable {
    /// An index into the requests.
    pub request: usize,
    /// An index into the plan's `added`, if the case is new.
    pub added: Option<usize>,
    pub row: Row,
    /// As `cargo test` names it.
    pub test: String,
    pub package: String,
    /// The kind and the name of the cargo target that holds it.
    pub target: (TargetKind, String),
    /// The whole test, or the macro invocation that writes it.
    pub code: Location,
    /// `None` if it has only checks of its own.
    pub placeholder: Option<Placeholder>,
    pub dialect: Dialect,
}

/// One for each case that `plan` adds, and one for each other test that ends in a placeholder of
/// ours. Their places are in the text as the plan leaves it.
pub fn runnables(
    auditor: &mut Auditor,
    files: &Files,
    requests: &[Request],
    plan: &Plan,
) -> Result<Vec<Runnable>, AuditError> {
    let subject = |(index, it): (usize, &Request)| Some((index, it.space.subject.clone()?));
    let (indices, subjects): (Vec<_>, Vec<_>) =
        requests.iter().enumerate().filter_map(subject).unzip();
    let scan = auditor.rescan(&overlaid(files, &plan.edits), &subjects)?;
    let (workspace, mut all) = (auditor.workspace()?, Vec::new());
    for (request, scan) in indices.into_iter().zip(&scan.subjects) {
        let (space, Ok(scan)) = (requests[request].space, scan) else { continue };
        let rows = space.config.judge(&space.model, &scan.calls);
        let found = scan.calls.iter().zip(rows).filter_map(|(call, row)| {
            let added = plan.added.iter().position(|it| {
                it.request == request && it.row == row.values && it.test == call.test.name
            });
            Runnable::new(&workspace, &scan.program, call, (request, added, row.values))
        });
        all.extend(distinct(found));
    }
    Ok(all)
}

impl Runnable {
    fn new(
        workspace: &Workspace,
        program: &Program,
        call: &Call,
        (request, added, row): (usize, Option<usize>, Row),
    ) -> Option<Self> {
        let placeholder = match &call.reach {
            Reach::Pending(todo) => Placeholder::at(todo),
            _ => None,
        };
        let def = call.test.def.filter(|_| placeholder.is_some() || added.is_some())?;
        let krate = &program[program.crate_of(def)];
        let CrateKind::Target { kind, .. } = krate.kind else { return None };
        let package = &workspace[krate.package?];
        let target =
            package.targets.iter().find(|it| it.kind == kind && it.crate_name == krate.name)?;
        Some(Self {
            request,
            added,
            row,
            test: call.test.name.clone(),
            package: package.name.clone(),
            target: (kind, target.name.clone()),
            code: source_of(program, def)?,
            placeholder,
            dialect: dialect(package, krate),
        })
    }
}

fn dialect(package: &Package, krate: &Crate) -> Dialect {
    let dependency = |name: &str| {
        let named = package.dependencies.iter().find(|it| it.package_name == name)?;
        krate.externs.contains_key(named.crate_name.as_str()).then(|| named.crate_name.clone())
    };
    let snapshots = dependency("insta")
        .map(Snapshots::Insta)
        .or_else(|| dependency("expect-test").map(Snapshots::ExpectTest));
    Dialect { edition: krate.edition, no_std: is_no_std(krate), snapshots }
}

/// A pending test with several calls stands once: for the call that it was added for, or its last.
fn distinct(all: impl Iterator<Item = Runnable>) -> Vec<Runnable> {
    let mut kept: Vec<Runnable> = Vec::new();
    for next in all {
        let is_same = |known: &&mut Runnable| {
            (&known.test, &known.code) == (&next.test, &next.code)
                && (known.placeholder.is_some() || known.row == next.row)
        };
        match kept.iter_mut().rfind(is_same) {
            Some(known) if known.added.is_none() => *known = next,
            Some(_) => {}
            None => kept.push(next),
        }
    }
    kept
}
