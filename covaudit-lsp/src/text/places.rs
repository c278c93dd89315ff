//! Says where the engine's locations are in the client's text, for the length of one answer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use covaudit_engine::text::{Location, SourceText};
use tower_lsp::lsp_types::{self as lsp, Position, Url};

use super::Documents;
use super::view::View;

pub struct Places<'a> {
    documents: &'a Documents,
    /// Of the open files.
    views: RefCell<HashMap<*const SourceText, Rc<View>>>,
}

impl<'a> Places<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, views: RefCell::default() }
    }

    pub fn uri(&self, path: &Path) -> Url {
        match self.documents.get(path) {
            Some(document) => document.uri.clone(),
            None => Url::from_file_path(path).expect("the engine's paths are absolute"),
        }
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        self.documents.get(path).map(|document| document.version)
    }

    pub fn range(&self, at: &Location) -> lsp::Range {
        let view = self.view(&at.file);
        let Range { start, end } = match &view.shift {
            Some(shift) => shift.follow(at.range.clone()),
            None => at.range.clone(),
        };
        let position = |offset| self.documents.encoding.position(&view.text, offset);
        lsp::Range::new(position(start), position(end))
    }

    pub fn location(&self, at: &Location) -> lsp::Location {
        lsp::Location::new(self.uri(at.path()), self.range(at))
    }

    /// The end of the line on which `at` starts.
    pub fn line_end(&self, at: &Location) -> Position {
        let (encoding, text) = (self.documents.encoding, &self.view(&at.file).text);
        let past_the_end = Position::new(self.range(at).start.line, u32::MAX);
        encoding.position(text, encoding.offset(text, past_the_end))
    }

    /// Whether `at` is in the file at `path`, and meets or borders on `range` there.
    pub fn touches(&self, at: &Location, path: &Path, range: lsp::Range) -> bool {
        at.path() == path && {
            let own = self.range(at);
            own.start <= range.end && range.start <= own.end
        }
    }

    /// Whether the client has exactly the text that the engine read.
    pub fn is_current(&self, file: &SourceText) -> bool {
        match self.documents.get(file.path()) {
            Some(document) => document.text == file.text(),
            None => match std::fs::read(file.path()) {
                Ok(stored) => stored == file.text().as_bytes(),
                Err(_) => file.text().is_empty() && !file.path().exists(),
            },
        }
    }

    fn view(&self, file: &Arc<SourceText>) -> Rc<View> {
        let Some(document) = self.documents.get(file.path()) else {
            return self.documents.closed.view(file);
        };
        let mut views = self.views.borrow_mut();
        let view = views.entry(Arc::as_ptr(file));
        Rc::clone(view.or_insert_with(|| View::new(file, document.text.clone())))
    }
}
