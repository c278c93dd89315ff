//! Puts changed files in place.
//!
//! Invariant: no file is replaced until all new texts are on the disk and all old ones are seen to
//! be unchanged.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use covaudit_engine::fix::Change;

use crate::atomic::Staged;

/// `show` spells a path for messages.
pub fn replace_all(changes: &[Change], show: impl Fn(&Path) -> String) -> Result<(), String> {
    let cannot =
        |change: &Change, error| format!("cannot write `{}`: {error}", show(change.before.path()));
    let nothing = |change, error| format!("{}; no file was changed", cannot(change, error));
    let mut staged = Vec::new();
    for change in changes {
        let file = Staged::new(change.before.path(), &change.after);
        staged.push(file.map_err(|error| nothing(change, error))?);
    }
    for change in changes {
        ensure_unchanged(change).map_err(|error| nothing(change, error))?;
    }
    for (file, change) in staged.into_iter().zip(changes) {
        file.commit().map_err(|error| cannot(change, error))?;
    }
    Ok(())
}

fn ensure_unchanged(change: &Change) -> io::Result<()> {
    let now = match fs::read(change.before.path()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let is_same = now == change.before.text().as_bytes();
    is_same.ok_or_else(|| io::Error::other("it changed while `fix` ran"))
}

#[cfg(test)]
mod tests {
    use covaudit_engine::text::SourceText;

    use super::*;

    fn show(path: &Path) -> String {
        path.display().to_string()
    }

    fn change(path: &Path, before: &str, after: &str) -> Change {
        Change { before: SourceText::new(path, before), after: after.to_owned() }
    }

    #[test]
    fn one_file_that_changed_meanwhile_stops_all() {
        let dir = tempfile::tempdir().unwrap();
        let (a, b) = (dir.path().join("a.rs"), dir.path().join("b.rs"));
        fs::write(&a, "a").unwrap();
        fs::write(&b, "edited by hand").unwrap();
        let error = replace_all(&[change(&a, "a", "a+"), change(&b, "b", "b+")], show).unwrap_err();
        assert!(error.contains("changed while `fix` ran"));
        assert_eq!(fs::read_to_string(a).unwrap(), "a");
        assert_eq!(fs::read_to_string(b).unwrap(), "edited by hand");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_file_that_appeared_meanwhile_is_kept() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a.rs");
        fs::write(&path, "mine").unwrap();
        assert!(replace_all(&[change(&path, "", "new")], show).is_err());
        assert_eq!(fs::read_to_string(path).unwrap(), "mine");
    }
}
