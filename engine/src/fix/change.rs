//! Edits, applied: the whole new text of each file that they touch.

use std::sync::Arc;

use crate::text::{Edit, Files, SourceText};

/// One file before and after. A file that does not exist yet is empty before.
#[derive(Clone, Debug)]
pub struct Change {
    pub before: Arc<SourceText>,
    pub after: String,
}

/// Applies edits that do not overlap. Insertions at one place keep their order.
pub fn apply(edits: &[Edit]) -> Vec<Change> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.at.key());
    let of_one_file = |edits: &[&Edit]| {
        let before = Arc::clone(&edits[0].at.file);
        let (mut after, mut copied) = (String::new(), 0);
        for edit in edits {
            after.push_str(&before.text()[copied..edit.at.range.start]);
            after.push_str(&edit.text);
            copied = edit.at.range.end;
        }
        after.push_str(&before.text()[copied..]);
        Change { before, after }
    };
    edits.chunk_by(|a, b| a.at.path() == b.at.path()).map(of_one_file).collect()
}

/// `files` as they would be after the edits.
pub(super) fn overlaid(files: &Files, edits: &[Edit]) -> Files {
    let mut edited = files.clone();
    for change in apply(edits) {
        edited.set(change.before.path(), change.after);
    }
    edited
}
