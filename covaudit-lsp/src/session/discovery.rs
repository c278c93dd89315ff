//! Finds the projects that declare spaces. Cargo is not asked about any other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use covaudit_engine::config::FILE_NAME;

use super::Session;
use crate::disk::Tree;
use crate::project::{MANIFEST, Project};

impl Session {
    /// Reads the tree again, and reloads the projects in which a file came or went.
    pub(super) fn walk(&mut self) {
        let of_projects = self.projects.iter().flat_map(Project::folders).map(Path::to_owned);
        let roots = self.settings.folders.iter().cloned().chain(of_projects).collect();
        loop {
            let before = std::mem::replace(&mut self.tree, Tree::walk(&roots));
            let changed = before.files.symmetric_difference(&self.tree.files);
            // What lies in a root that is new to the tree has not changed for that reason.
            for path in changed.filter(|path| before.holds(path)) {
                self.files.changed_on_disk(path);
                self.projects
                    .iter_mut()
                    .filter(|project| project.holds(path))
                    .for_each(Project::reload);
            }
            match self.watcher.as_mut().map(|watcher| watcher.follow(&self.tree.folders)) {
                Some(Ok(true)) => {}
                Some(Err(error)) => return self.cannot_watch(&error),
                Some(Ok(false)) | None => return,
            }
        }
    }

    /// Keeps one project for each cargo workspace that has a config.
    pub(super) fn discover(&mut self) {
        let mut known = std::mem::take(&mut self.projects);
        let origins = self.origins();
        known.retain(|project| origins.contains(&project.origin));
        // Outer folders come first, so that a workspace is loaded from its root if it can be.
        let mut origins = Vec::from_iter(origins);
        origins.sort_by_key(|origin| origin.components().count());
        for origin in origins {
            if self.projects.iter().any(|project| project.has_member(&origin)) {
                continue;
            }
            let kept = known.iter().position(|project| project.origin == origin);
            let mut project = match kept {
                Some(index) => known.swap_remove(index),
                None => Project::new(origin, &self.settings.options),
            };
            if project.origin.ends_with(MANIFEST) && project.needs_audit {
                project.workspace = project.auditor.workspace().ok().or(project.workspace);
            }
            // A package that cargo refuses is our business only if it is known to have a config.
            if project.workspace.is_some() || self.has_config(&project.origin) {
                self.projects.push(project);
            }
        }
        let is_walked = |folder| self.tree.folders.contains(folder);
        if !self.projects.iter().flat_map(Project::folders).all(is_walked) {
            self.walk();
        }
    }

    fn origins(&self) -> BTreeSet<PathBuf> {
        let in_folders =
            |path: &&PathBuf| self.settings.folders.iter().any(|folder| path.starts_with(folder));
        let manifests =
            self.tree.files.iter().filter(|path| path.ends_with(MANIFEST)).filter(in_folders);
        let mut origins: BTreeSet<_> =
            manifests.filter(|path| self.has_config(path)).cloned().collect();
        // The config may also lie above what was opened.
        let starts =
            self.settings.folders.iter().map(PathBuf::as_path).chain(self.documents.paths());
        for start in starts {
            let mut above = start
                .ancestors()
                .map(|folder| folder.join(MANIFEST))
                .filter(|path| path.is_file())
                .peekable();
            if let Some(nearest) = above.peek().cloned()
                && above.any(|manifest| self.has_config(&manifest))
            {
                origins.insert(nearest);
            }
        }
        // A config outside any package can still be measured, by its declared rows.
        let configs = self.documents.paths().filter(|path| path.ends_with(FILE_NAME));
        origins.extend(
            configs.filter(|path| !path.with_file_name(MANIFEST).is_file()).map(Path::to_owned),
        );
        origins
    }

    fn has_config(&self, manifest: &Path) -> bool {
        let has_metadata = |text: &str| text.contains("metadata") && text.contains("covaudit");
        self.files.exists(&manifest.with_file_name(FILE_NAME))
            || self.files.read(manifest).is_ok_and(|file| has_metadata(file.text()))
    }
}
