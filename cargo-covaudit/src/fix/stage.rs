//! A scratch copy at one version of the edits, in which tests are built and run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use covaudit_engine::fix::{self, Change, Runnable};
use covaudit_engine::source::workspace::Workspace;
use covaudit_engine::text::{Edit, SourceText};

use super::cargo::{Cargo, CompileError};
use super::outcome::Outcome;
use super::scratch::Scratch;
use crate::Failure;
use crate::args::Scope;

pub struct Stage<'a> {
    workspace: &'a Workspace,
    scratch: Scratch,
    cargo: Cargo<'a>,
    /// The user's version of each file that the copy has another of.
    written: BTreeMap<PathBuf, Arc<SourceText>>,
}

/// `changes`, with `edits` to their results on top.
pub fn combined(changes: &[Change], edits: &[Edit]) -> Vec<Change> {
    let mut all = changes.to_vec();
    for later in fix::apply(edits) {
        match all.iter_mut().find(|change| change.before.path() == later.before.path()) {
            Some(change) => change.after = later.after,
            None => all.push(later),
        }
    }
    all
}

impl<'a> Stage<'a> {
    pub fn new(
        scope: &'a Scope,
        workspace: &'a Workspace,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let scratch = Scratch::new(&workspace.root)
            .map_err(|error| format!("cannot make a scratch copy: {error}"))?;
        let cargo = Cargo::new(scope, workspace, scratch.root(), timeout)?;
        Ok(Self { workspace, scratch, cargo, written: BTreeMap::new() })
    }

    /// Gives the copy just these changes, and builds the programs that hold the tests.
    pub fn build(
        &mut self,
        changes: &[Change],
        tests: &[&Runnable],
    ) -> Result<Vec<CompileError>, Failure> {
        let version =
            |change: &Change| (change.before.path().to_owned(), Arc::clone(&change.before));
        let earlier = std::mem::replace(&mut self.written, changes.iter().map(version).collect());
        let undone = earlier.values().filter(|old| !self.written.contains_key(old.path()));
        let undone = undone.map(|old| (old.path(), old.text()));
        let changed = changes.iter().map(|change| (change.before.path(), change.after.as_str()));
        for (path, text) in undone.chain(changed) {
            let written = self.scratch.write(path, text);
            written.map_err(|error| format!("cannot write the scratch copy: {error}"))?;
        }
        self.cargo.build(tests)
    }

    /// Probes report to `folder`. Messages speak of the user's files, not of their copies.
    pub fn run(&self, tests: &[&Runnable], folder: &Path) -> Result<Vec<Outcome>, Failure> {
        let (copy, real) = (self.scratch.root(), self.workspace.root.to_string_lossy());
        let mut outcomes = self.cargo.run(tests, folder)?;
        for outcome in &mut outcomes {
            if let Outcome::Failed(message) = outcome {
                *message = message.replace(&*copy.to_string_lossy(), &real);
            }
        }
        Ok(outcomes)
    }

    /// Whether a text holds the path of the copy.
    pub fn is_named_in(&self, text: &str) -> bool {
        self.scratch.top().file_name().is_some_and(|name| text.contains(&*name.to_string_lossy()))
    }

    /// Whether an error lies within a test, whose file has had `edits` since the test was found.
    pub fn is_within(&self, error: &CompileError, test: &Runnable, edits: &[Edit]) -> bool {
        let moved = |offset: usize| {
            let before = edits
                .iter()
                .filter(|edit| edit.at.path() == test.code.path() && edit.at.range.end <= offset);
            before.fold(offset, |offset, edit| offset + edit.text.len() - edit.at.range.len())
        };
        let range = moved(test.code.range.start)..moved(test.code.range.end);
        error.places.iter().any(|(path, offset)| range.contains(offset) && self.is_copy(path, test))
    }

    pub fn is_in_file(&self, error: &CompileError, test: &Runnable) -> bool {
        error.places.iter().any(|(path, _)| self.is_copy(path, test))
    }

    fn is_copy(&self, path: &Path, test: &Runnable) -> bool {
        dunce::canonicalize(path).ok() == self.scratch.path(test.code.path()).ok()
    }
}
