//! One audited version of a file, beside that file as the client sees it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use covaudit_engine::text::SourceText;
use ropey::Rope;

use super::shift::Shift;

pub struct View {
    audited: Arc<SourceText>,
    pub text: Rope,
    /// Present if the two differ.
    pub shift: Option<Shift>,
}

impl View {
    pub fn new(audited: &Arc<SourceText>, text: Rope) -> Rc<Self> {
        let differs = text != audited.text();
        let shift = differs.then(|| Shift::between(audited.text(), &text.to_string()));
        Rc::new(Self { audited: Arc::clone(audited), text, shift })
    }
}

/// The latest view of each file that is not open, so that a keystroke elsewhere costs it nothing.
#[derive(Default)]
pub struct ClosedViews(RefCell<HashMap<PathBuf, Rc<View>>>);

impl ClosedViews {
    pub fn view(&self, file: &Arc<SourceText>) -> Rc<View> {
        let mut views = self.0.borrow_mut();
        if let Some(view) = views.get(file.path()).filter(|view| Arc::ptr_eq(&view.audited, file)) {
            return Rc::clone(view);
        }
        // An editor drops the byte order mark when it loads a file.
        let text = file.text().trim_prefix('\u{feff}');
        let view = View::new(file, Rope::from(text));
        views.insert(file.path().to_owned(), Rc::clone(&view));
        view
    }
}
