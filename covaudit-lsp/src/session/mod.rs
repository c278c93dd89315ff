//! All that the server knows, and how each change bears on it.
//!
//! Invariant: after [`Session::refresh`], the projects show what a fresh audit of the buffers and
//! the disk would, except that half-typed text stands at its last good version.

mod discovery;
mod publisher;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covaudit_engine::assist;
use covaudit_engine::text::{Files, SourceText};
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, MessageType, TextDocumentItem, Url, WorkspaceFoldersChangeEvent,
};

use self::publisher::Publisher;
use crate::disk::{self, Tree, Watcher};
use crate::project::{MANIFEST, Project, Shown};
use crate::settings::Settings;
use crate::text::{Documents, Places, path_of};
use crate::transport::{Outbox, Outgoing};
use crate::worker::Worker;

pub enum Change {
    Initialized,
    Opened(TextDocumentItem),
    Edited(DidChangeTextDocumentParams),
    Closed(Url),
    Folders(WorkspaceFoldersChangeEvent),
    /// The client says that these changed, came or went on the disk.
    Written(Vec<Url>),
    /// The server's own watcher says so.
    Disk(Vec<PathBuf>),
    /// That watcher has lost track.
    DiskUnknown,
}

pub struct Session {
    pub settings: Settings,
    pub outbox: Outbox,
    pub documents: Documents,
    pub files: Files,
    pub projects: Vec<Project>,
    tree: Tree,
    watcher: Option<Watcher>,
    worker: Worker,
    publisher: Publisher,
    /// How many of the client's notifications have been applied.
    revision: u64,
    /// The buffers whose text `files` holds.
    overlaid: BTreeSet<PathBuf>,
    pending: Pending,
}

/// What has happened since the last refresh.
#[derive(Default)]
struct Pending {
    anything: bool,
    edited: BTreeSet<PathBuf>,
    /// The tree may be out of date.
    walk: bool,
    /// The set of projects may be.
    discover: bool,
}

impl Session {
    pub fn new(settings: Settings, outbox: Outbox, worker: Worker) -> Self {
        Self {
            documents: Documents::new(settings.encoding),
            settings,
            outbox,
            files: Files::default(),
            projects: Vec::new(),
            tree: Tree::default(),
            watcher: None,
            worker,
            publisher: Publisher::default(),
            revision: 0,
            overlaid: BTreeSet::new(),
            pending: Pending::default(),
        }
    }

    pub fn spaces(&self) -> impl Iterator<Item = &Shown> {
        self.projects.iter().flat_map(|project| &project.spaces)
    }

    pub fn places(&self) -> Places<'_> {
        Places::new(&self.documents)
    }

    pub fn show(&self, kind: MessageType, text: &str) {
        self.outbox.send(Outgoing::Show(kind, format!("covaudit: {text}")));
    }

    /// Takes note of a change, and leaves the work to [`refresh`](Self::refresh).
    pub fn apply(&mut self, change: Change) {
        if !matches!(change, Change::Disk(_) | Change::DiskUnknown) {
            self.revision += 1;
            self.pending.anything = true;
        }
        match change {
            Change::Initialized => self.start_watching(),
            Change::Opened(item) => {
                let Some(path) = path_of(&item.uri) else { return };
                self.pending.walk |= self.tree.is_outdated_at(&path);
                self.pending.discover = true;
                self.documents.open(path.clone(), item);
                self.pending.edited.insert(path);
            }
            Change::Edited(DidChangeTextDocumentParams { text_document, content_changes }) => {
                let Some(path) = path_of(&text_document.uri) else { return };
                self.documents.edit(&path, text_document.version, &content_changes);
                self.pending.discover |= path.ends_with(MANIFEST);
                self.pending.edited.insert(path);
            }
            Change::Closed(uri) => {
                let Some(path) = path_of(&uri) else { return };
                self.documents.close(&path);
                self.files.unset(&path);
                self.overlaid.remove(&path);
                self.pending.discover = true;
                self.pending.edited.insert(path);
            }
            Change::Folders(WorkspaceFoldersChangeEvent { added, removed }) => {
                let removed: Vec<_> =
                    removed.iter().filter_map(|gone| path_of(&gone.uri)).collect();
                self.settings.folders.retain(|folder| !removed.contains(folder));
                for folder in added.iter().filter_map(|folder| path_of(&folder.uri)) {
                    self.files.changed_on_disk(&folder);
                    self.settings.folders.push(folder);
                }
                self.pending.walk = true;
            }
            Change::Written(uris) => {
                uris.iter().filter_map(path_of).for_each(|path| self.written(&path))
            }
            Change::Disk(paths) => paths.iter().for_each(|path| self.written(path)),
            Change::DiskUnknown => {
                self.files.changed_on_disk(Path::new(""));
                self.projects.iter_mut().for_each(Project::reload);
                (self.pending.walk, self.pending.anything) = (true, true);
            }
        }
    }

    /// Audits what the changes so far have touched, and tells the client what is new.
    pub fn refresh(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if !pending.anything {
            return;
        }
        pending.edited.iter().for_each(|path| self.take_buffer(path));
        if pending.walk {
            self.walk();
        }
        if pending.walk || pending.discover {
            self.discover();
        }
        let touched = self.projects.iter_mut().filter(|project| project.needs_audit);
        let replaced: Vec<_> =
            touched.flat_map(|project| project.audit(&self.files, &self.documents)).collect();
        self.publish(&pending.edited);
        // Only now, so that the client does not wait for it.
        drop(replaced);
    }

    fn start_watching(&mut self) {
        self.pending.walk = true;
        if self.settings.client.watches_files {
            let registration = disk::registration(self.settings.options.baseline_name());
            return self.outbox.send(Outgoing::Register(registration));
        }
        match Watcher::start(self.worker.clone()) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => self.cannot_watch(&error),
        }
    }

    fn cannot_watch(&mut self, error: &notify::Error) {
        self.watcher = None;
        let text = format!("changes made outside the editor will go unnoticed: {error}");
        self.outbox.send(Outgoing::Log(MessageType::WARNING, text));
    }

    fn written(&mut self, path: &Path) {
        if self.settings.options.baseline_name().is_some_and(|name| path.ends_with(name)) {
            self.projects.iter_mut().for_each(Project::reread_baseline);
            self.pending.anything = true;
        }
        let is_folder = self.tree.folders.contains(path) || path.is_dir();
        if !is_folder && !disk::is_source(path) || self.tree.is_noise(path) {
            return;
        }
        if let Some(watcher) = self.watcher.as_mut().filter(|_| is_folder) {
            watcher.forget(path);
        }
        self.files.changed_on_disk(path);
        self.pending.anything = true;
        self.pending.walk |= is_folder || self.tree.is_outdated_at(path);
        let is_for_cargo = path.ends_with(MANIFEST) || path.ends_with(".cargo/config.toml");
        self.pending.discover |= is_for_cargo;
        for project in &mut self.projects {
            project.touch(path);
            if (is_for_cargo || is_folder) && project.holds(path) {
                project.reload();
            }
        }
    }

    /// Brings what the engine reads of a file up to date with its buffer, or its being closed.
    fn take_buffer(&mut self, path: &Path) {
        if let Some(document) = self.documents.get(path) {
            let before = self.files.read(path).ok();
            let typed = SourceText::new(path, &document.text);
            let standing = before.filter(|before| {
                before.text() == typed.text() || self.is_half_typed(before, &typed)
            });
            let is_new = self.overlaid.insert(path.to_owned());
            if standing.is_some() && !is_new {
                return;
            }
            self.files.set(path, standing.unwrap_or(typed).text());
        }
        // A file outside every project may still be reached through `#[path]` or `include!`.
        let is_stray = !self.projects.iter().any(|project| project.holds(path));
        let readers = self.projects.iter_mut().filter(|project| is_stray || project.holds(path));
        readers.for_each(|project| project.touch(path));
    }

    /// Whether `typed` is Rust that has stopped parsing.
    fn is_half_typed(&self, before: &Arc<SourceText>, typed: &Arc<SourceText>) -> bool {
        let path = typed.path();
        let edition = self.projects.iter().find_map(|project| project.edition(path));
        path.extension().is_some_and(|extension| extension == "rs")
            && edition.is_some_and(|edition| assist::is_half_typed(before, typed, edition))
    }
}
