//! One cargo workspace, its auditor, and the last good result of each of its spaces.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covaudit_engine::assist::{self, TestShare};
use covaudit_engine::audit::{Audit, Auditor, Finding, Options, SpaceAudit};
use covaudit_engine::source::workspace::Workspace;
use covaudit_engine::text::{Files, Location};

use crate::text::Documents;
use crate::worker::survive;

pub struct Project {
    /// The manifest, or the config outside any package, from which it was loaded.
    pub origin: PathBuf,
    pub auditor: Auditor,
    pub workspace: Option<Arc<Workspace>>,
    pub spaces: Vec<Shown>,
    /// Those that belong to no space.
    pub findings: Vec<Finding>,
    /// Why the last audit gave no result.
    pub failure: Option<String>,
    pub needs_audit: bool,
}

/// A space as the editor shows it.
pub struct Shown {
    pub audit: SpaceAudit,
    pub findings: Vec<Finding>,
    /// It is kept from before its config was half typed, and so offers no edits.
    pub is_stale: bool,
    tests: OnceCell<Vec<TestShare>>,
}

impl Project {
    pub fn new(origin: PathBuf, options: &crate::settings::Options) -> Self {
        let auditor = Auditor::new(Options {
            dir: origin.parent().expect("a file is in a folder").to_owned(),
            config: (!origin.ends_with("Cargo.toml")).then(|| origin.clone()),
            target: options.target.clone(),
            selection: options.selection(),
            ..Options::default()
        });
        let (spaces, findings) = (Vec::new(), Vec::new());
        Self {
            origin,
            auditor,
            workspace: None,
            spaces,
            findings,
            failure: None,
            needs_audit: true,
        }
    }

    /// The folders of its workspace and of its members.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let workspace = self.workspace.iter().flat_map(|workspace| {
            workspace.packages.iter().map(|package| &package.root).chain([&workspace.root])
        });
        workspace.map(PathBuf::as_path).chain(self.origin.parent())
    }

    /// Whether `file` lies beside its workspace's manifest or a member's.
    pub fn has_member(&self, file: &Path) -> bool {
        self.folders().any(|folder| Some(folder) == file.parent())
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folders().any(|folder| path.starts_with(folder))
    }

    /// The edition of the package that holds `path`.
    pub fn edition(&self, path: &Path) -> Option<u16> {
        let workspace = self.workspace.as_ref()?;
        Some(workspace[workspace.package_of(path)?].targets.first()?.edition)
    }

    pub fn reload(&mut self) {
        self.auditor.reload();
        self.needs_audit = true;
    }

    pub fn audit(&mut self, files: &Files, documents: &Documents) {
        self.needs_audit = false;
        match survive(|| self.auditor.audit(files)) {
            Some(Ok(audit)) => self.accept(audit, files, documents),
            Some(Err(error)) => self.fail(error.to_string(), documents),
            None => {
                // The panic may have left a cache half written.
                self.auditor = Auditor::new(self.auditor.options().clone());
                self.fail("the audit crashed; the server's log has the details".into(), documents);
            }
        }
    }

    fn accept(&mut self, audit: Audit, files: &Files, documents: &Documents) {
        let mut own = vec![Vec::new(); audit.spaces.len()];
        self.findings.clear();
        for finding in audit.findings {
            finding.space.map_or(&mut self.findings, |space| &mut own[space]).push(finding);
        }
        let fresh = audit.spaces.into_iter().zip(own).map(|(audit, findings)| {
            let findings = assist::spread(&audit, findings);
            Shown { audit, findings, is_stale: false, tests: OnceCell::new() }
        });
        for old in std::mem::replace(&mut self.spaces, fresh.collect()) {
            let (config, name) = (old.name_at(), old.audit.name());
            let is_being_typed = documents.get(config.path()).is_some()
                && !self.spaces.iter().any(|new| new.is(config.path(), name))
                && files.read(config.path()).is_ok_and(|now| {
                    now.text() != config.file.text() && assist::may_declare(&now, name)
                });
            if is_being_typed {
                self.spaces.push(Shown { is_stale: true, ..old });
            }
        }
        (self.workspace, self.failure) = (audit.workspace, None);
    }

    /// A manifest that is open may have been saved half typed.
    fn fail(&mut self, failure: String, documents: &Documents) {
        if self.folders().any(|folder| documents.get(&folder.join("Cargo.toml")).is_some()) {
            self.spaces.iter_mut().for_each(|space| space.is_stale = true);
        } else {
            self.spaces.clear();
        }
        self.findings.clear();
        self.failure = Some(failure);
    }
}

impl Shown {
    /// Its name in its config.
    pub fn name_at(&self) -> &Location {
        &self.audit.config.name.at
    }

    pub fn is(&self, config: &Path, name: &str) -> bool {
        self.audit.name() == name && self.name_at().path() == config
    }

    /// Its name in its config, and the name of each of its targets.
    pub fn headings(&self) -> impl Iterator<Item = &Location> {
        let targets = self.audit.scan.iter().flat_map(|scan| &scan.targets);
        std::iter::once(self.name_at()).chain(targets)
    }

    pub fn tests(&self) -> &[TestShare] {
        self.tests.get_or_init(|| assist::test_shares(&self.audit))
    }

    /// Its tests in one file. What they cover is worked out only if there are any.
    pub fn tests_in<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a TestShare> {
        let mut calls = self.audit.scan.iter().flat_map(|scan| &scan.calls);
        let has_any =
            self.name_at().path() == path || calls.any(|call| call.test.at.path() == path);
        let tests = if has_any { self.tests() } else { &[] };
        tests.iter().filter(move |test| test.at.path() == path)
    }
}
