//! A space as the editor shows it, with what is worked out once for each of its results.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covaudit_engine::assist::{self, TestShare};
use covaudit_engine::audit::{Finding, SpaceAudit};
use covaudit_engine::text::Location;

pub struct Shown {
    pub audit: SpaceAudit,
    pub findings: Vec<Finding>,
    /// It is kept from before its config was half typed, and so offers no edits.
    pub is_stale: bool,
    tests: OnceCell<Vec<TestShare>>,
    /// Those that hold its tests or its declared rows.
    files: OnceCell<HashSet<PathBuf>>,
}

impl Shown {
    pub fn new(audit: SpaceAudit, findings: Vec<Finding>) -> Self {
        let findings = assist::spread(&audit, assist::without_repeats(findings));
        Self { audit, findings, is_stale: false, tests: OnceCell::new(), files: OnceCell::new() }
    }

    /// Whether `audit` comes from the same config, scan and settings, and so says the same.
    pub fn shows(&self, audit: &SpaceAudit) -> bool {
        let basis = |audit: &SpaceAudit| {
            let program = audit.scan.as_ref().map(|scan| Arc::as_ptr(&scan.program));
            (Arc::as_ptr(&audit.model), program, audit.fail_under, audit.lints)
        };
        !self.is_stale && basis(&self.audit) == basis(audit)
    }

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
        let files = self.files.get_or_init(|| {
            let calls = self.audit.scan.iter().flat_map(|scan| scan.calls.iter());
            let mut files = Vec::from_iter(calls.map(|call| &call.test.at.file));
            files.dedup_by_key(|file| Arc::as_ptr(file));
            files.extend(self.audit.config.rows.first().map(|row| &row.at.file));
            files.into_iter().map(|file| file.path().to_owned()).collect()
        });
        let tests = if files.contains(path) { self.tests() } else { &[] };
        tests.iter().filter(move |test| test.at.path() == path)
    }
}
