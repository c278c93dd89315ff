//! The tests that `fix --record` builds and runs: our pending ones, and those that it adds.

use super::expectation::{Dialect, Snapshots};
use super::home::source_of;
use super::placeholder::Placeholder;
use super::plan::{Added, Request};
use crate::audit::{AuditError, Auditor, SpaceAudit};
use crate::scan::{Reach, SubjectScan};
use crate::source::program::{CrateKind, Program};
use crate::source::workspace::{TargetKind, Workspace};
use crate::space::Row;
use crate::text::{Files, Location};

#[derive(Clone, Debug)]
pub struct Runnable {
    pub row: Row,
    /// As `cargo test` names it.
    pub test: String,
    pub package: String,
    /// The kind and the name of the cargo target that holds it.
    pub target: (TargetKind, String),
    /// The whole test, or the macro invocation that writes it.
    pub code: Location,
    pub check: Check,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// It checks its result itself.
    Own,
    Placeholder(Placeholder, Dialect),
    /// It ends in our placeholder, but its result cannot be printed.
    Blind,
}

/// One for each test in `files` that ends in a placeholder of ours, and one for each `added` case,
/// with the index of its request.
pub fn runnables(
    auditor: &mut Auditor,
    files: &Files,
    requests: &[Request],
    added: &[Added],
) -> Result<Vec<(usize, Runnable)>, AuditError> {
    let subjects = requests
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, it.space.subject.clone()?)));
    let (indices, subjects): (Vec<_>, Vec<_>) = subjects.unzip();
    let (scan, workspace) = (auditor.rescan(files, &subjects)?, auditor.workspace()?);
    let mut all = Vec::new();
    for (request, scan) in indices.into_iter().zip(&scan.subjects) {
        let own: Vec<_> = added
            .iter()
            .filter(|it| it.request == request)
            .map(|it| (it.test.as_str(), &it.row))
            .collect();
        let found =
            scan.iter().flat_map(|scan| of_space(&workspace, requests[request].space, scan, &own));
        all.extend(found.map(|runnable| (request, runnable)));
    }
    Ok(all)
}

fn of_space(
    workspace: &Workspace,
    space: &SpaceAudit,
    scan: &SubjectScan,
    added: &[(&str, &Row)],
) -> Vec<Runnable> {
    let mut found: Vec<Runnable> = Vec::new();
    for (call, row) in scan.calls.iter().zip(space.config.judge(&space.model, &scan.calls)) {
        let (program, Some(def)): (&Program, _) = (&scan.program, call.test.def) else { continue };
        let krate = &program[program.crate_of(def)];
        let (CrateKind::Target { kind, .. }, Some(package)) =
            (krate.kind, krate.package.map(|id| &workspace[id]))
        else {
            continue;
        };
        let dependency = |name: &str| {
            let named = package.dependencies.iter().find(|it| it.package_name == name)?;
            krate.externs.contains_key(named.crate_name.as_str()).then(|| named.crate_name.clone())
        };
        let snapshots = dependency("insta")
            .map(Snapshots::Insta)
            .or_else(|| dependency("expect-test").map(Snapshots::ExpectTest));
        let no_std = krate.contents().attrs.iter().any(|attr| attr.name() == "no_std");
        let is_added = added.contains(&(call.test.name.as_str(), &row.values));
        let check = match &call.reach {
            Reach::Pending(todo) if let Some(placeholder) = Placeholder::at(todo) => {
                Check::Placeholder(
                    placeholder,
                    Dialect { edition: krate.edition, no_std, snapshots },
                )
            }
            Reach::Pending(todo) if Placeholder::is_blind(todo) => Check::Blind,
            _ if is_added => Check::Own,
            _ => continue,
        };
        let target = package
            .targets
            .iter()
            .find(|target| target.kind == kind && target.crate_name == krate.name);
        let (Some(target), Some(code)) = (target, source_of(program, def)) else { continue };
        let runnable = Runnable {
            row: row.values.clone(),
            test: call.test.name.clone(),
            package: package.name.clone(),
            target: (kind, target.name.clone()),
            code,
            check,
        };
        // A test with several calls is listed for the one that it was added for, or else its last.
        let is_same = |known: &&mut Runnable| {
            known.test == runnable.test
                && known.code == runnable.code
                && (known.check != Check::Own || known.row == runnable.row)
        };
        match found.iter_mut().rev().find(is_same) {
            Some(known) if !added.contains(&(known.test.as_str(), &known.row)) => *known = runnable,
            Some(_) => {}
            None => found.push(runnable),
        }
    }
    found
}
