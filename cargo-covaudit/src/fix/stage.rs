//! Keeps a scratch copy at one version of the edits, and says which test a compile error is in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use covaudit_engine::fix::{self, Change, Runnable};
use covaudit_engine::text::{Edit, SourceText};

use super::cargo::CompileError;
use super::scratch::Scratch;
use crate::Failure;

pub struct Stage {
    pub scratch: Scratch,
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

impl Stage {
    pub fn new(scratch: Scratch) -> Self {
        Self { scratch, written: BTreeMap::new() }
    }

    pub fn show(&mut self, changes: &[Change]) -> Result<(), Failure> {
        let earlier = std::mem::take(&mut self.written);
        self.written = changes
            .iter()
            .map(|change| (change.before.path().to_owned(), Arc::clone(&change.before)))
            .collect();
        let undone = earlier
            .values()
            .filter(|old| !self.written.contains_key(old.path()))
            .map(|old| (old.path(), old.text()));
        for (path, text) in
            undone.chain(changes.iter().map(|change| (change.before.path(), change.after.as_str())))
        {
            self.scratch
                .write(path, text)
                .map_err(|error| format!("cannot write the scratch copy: {error}"))?;
        }
        Ok(())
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

    pub fn is_copy(&self, path: &std::path::Path, test: &Runnable) -> bool {
        dunce::canonicalize(path).ok() == self.scratch.path(test.code.path()).ok()
    }
}
