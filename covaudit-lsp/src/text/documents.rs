//! The buffers that the client has open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::Encoding;
use super::view::ClosedViews;

pub struct Document {
    /// As the client spelled it.
    pub uri: Url,
    pub version: i32,
    pub text: Rope,
}

pub struct Documents {
    pub encoding: Encoding,
    open: BTreeMap<PathBuf, Document>,
    pub(super) closed: ClosedViews,
}

impl Documents {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, open: BTreeMap::new(), closed: ClosedViews::default() }
    }

    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.open.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.open.keys().map(PathBuf::as_path)
    }

    pub fn open(&mut self, path: PathBuf, item: TextDocumentItem) {
        let TextDocumentItem { uri, version, text, .. } = item;
        self.open.insert(path, Document { uri, version, text: Rope::from(text) });
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
    }

    pub fn edit(&mut self, path: &Path, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let Some(document) = self.open.get_mut(path) else { return };
        document.version = version;
        let text = &mut document.text;
        for change in changes {
            let [start, end] = change.range.map_or([0, text.len_chars()], |range| {
                [range.start, range.end].map(|at| text.byte_to_char(self.encoding.offset(text, at)))
            });
            text.remove(start..end.max(start));
            text.insert(start, &change.text);
        }
    }
}
