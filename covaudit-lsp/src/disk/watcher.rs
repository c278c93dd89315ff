//! Hears of changes on the disk: from the client if it will tell, or else from the system.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use notify::{Config, ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use serde_json::json;
use tower_lsp::lsp_types::{Registration, WatchKind};

use crate::session::Change;
use crate::worker::Worker;

/// Asks the client to watch. When a folder comes or goes, it reports that folder alone.
pub fn registration(baseline: Option<&OsStr>) -> Registration {
    let baseline = baseline.map(|name| format!("**/{}", name.display()));
    let contents = std::iter::once("**/*.{rs,toml,md}".to_owned()).chain(baseline);
    let mut watchers = Vec::from_iter(
        contents.map(|glob| json!({ "globPattern": glob, "kind": WatchKind::Change })),
    );
    watchers.push(json!({ "globPattern": "**/*", "kind": WatchKind::Create | WatchKind::Delete }));
    Registration {
        id: "files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({ "watchers": watchers })),
    }
}

/// Watches folder by folder, since a recursive watch would take in cargo's whole target folder.
pub struct Watcher {
    system: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn start(worker: Worker) -> notify::Result<Self> {
        let report = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => worker.tell(Change::Disk(event.paths)),
            _ => worker.tell(Change::DiskUnknown),
        };
        // Without reads, or each audit would call for another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self { system: RecommendedWatcher::new(report, config)?, folders: BTreeSet::new() })
    }

    /// Watches exactly `folders`. Returns whether any is new: what was written in it before now
    /// has gone unheard.
    pub fn follow(&mut self, folders: &BTreeSet<PathBuf>) -> notify::Result<bool> {
        let before = std::mem::replace(&mut self.folders, folders.clone());
        let gone = before.difference(folders).map(PathOp::unwatch);
        let new = folders.difference(&before).map(PathOp::watch_non_recursive);
        // In one batch, since macOS restarts its whole watch for each.
        let mut batch = Vec::from_iter(gone.chain(new));
        while !batch.is_empty()
            && let Err(error) = self.system.update_paths(batch)
        {
            if error.origin.is_none() || matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                return Err(error.source);
            }
            // That one folder has been deleted, or may not be read.
            batch = error.remaining;
        }
        Ok(!folders.is_subset(&before))
    }

    /// A folder that is deleted and made again has the same path, and needs a new watch.
    pub fn forget(&mut self, path: &Path) {
        self.folders.retain(|folder| !folder.starts_with(path));
    }
}
