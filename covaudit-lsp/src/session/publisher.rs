//! Tells the client what differs from what it was last told.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};

use super::Session;
use crate::features::status::Status;
use crate::features::{diagnostics, hints};
use crate::transport::Outgoing;

#[derive(Default)]
pub struct Publisher {
    /// With the URI under which they were sent, which is the one that clears them.
    diagnostics: BTreeMap<PathBuf, (Url, Vec<Diagnostic>)>,
    labels: Vec<String>,
}

impl Session {
    /// A client moves the marks in an `edited` file by itself, so that file's are always sent.
    pub(super) fn publish(&mut self, edited: &BTreeSet<PathBuf>) {
        let mut before = std::mem::take(&mut self.publisher.diagnostics);
        let mut after = BTreeMap::new();
        let places = self.places();
        let send = |uri, diagnostics, version| {
            self.outbox.send(Outgoing::Diagnostics(PublishDiagnosticsParams {
                uri,
                diagnostics,
                version,
            }));
        };
        for (path, diagnostics) in diagnostics::by_file(&self.projects, &places) {
            let now = (places.uri(&path), diagnostics);
            let sent = before.remove(&path);
            if edited.contains(&path) || sent.as_ref() != Some(&now) {
                if let Some((other_spelling, _)) = sent.filter(|(uri, _)| *uri != now.0) {
                    send(other_spelling, Vec::new(), None);
                }
                send(now.0.clone(), now.1.clone(), places.version(&path));
            }
            after.insert(path, now);
        }
        for (path, (uri, _)) in before {
            send(uri, Vec::new(), places.version(&path));
        }
        let status =
            self.settings.options.status.then(|| Status::new(self, &places, self.revision));
        self.publisher.diagnostics = after;
        self.refresh_hints();
        status.into_iter().for_each(|status| self.outbox.send(Outgoing::Status(status)));
    }

    /// A client asks again for the file that it edits, but must be told when another's have changed.
    fn refresh_hints(&mut self) {
        let labels = hints::labels_in_open_files(self);
        if labels == self.publisher.labels {
            return;
        }
        self.publisher.labels = labels;
        if self.settings.client.refreshes_hints {
            self.outbox.send(Outgoing::RefreshHints);
        }
        if self.settings.client.refreshes_lenses {
            self.outbox.send(Outgoing::RefreshLenses);
        }
    }
}
