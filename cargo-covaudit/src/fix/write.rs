//! Puts changed files in place.
//!
//! Invariant: at every instant each file is wholly old or wholly new. No file is replaced until
//! all new texts are on the disk and all old ones are seen to be unchanged.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use covaudit_engine::fix::Change;
use tempfile::NamedTempFile;

/// `show` spells a path for messages.
pub fn replace_all(changes: &[Change], show: impl Fn(&Path) -> String) -> Result<(), String> {
    let cannot =
        |change: &Change, error| format!("cannot write `{}`: {error}", show(change.before.path()));
    let nothing = |change, error| format!("{}; no file was changed", cannot(change, error));
    let stage = |change| Staged::new(change).map_err(|error| nothing(change, error));
    let staged = changes.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
    for change in changes {
        ensure_unchanged(change).map_err(|error| nothing(change, error))?;
    }
    for (file, change) in staged.into_iter().zip(changes) {
        file.commit().map_err(|error| cannot(change, error))?;
    }
    Ok(())
}

/// A file's new text, complete, in a hidden file beside it.
struct Staged {
    text: NamedTempFile,
    /// The file itself, not a link to it: the link must stay a link.
    destination: PathBuf,
    is_new: bool,
}

impl Staged {
    fn new(change: &Change) -> io::Result<Self> {
        let path = change.before.path();
        let (destination, old) = match fs::canonicalize(path) {
            Ok(real) => (real, Some(fs::metadata(path)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => (path.to_owned(), None),
            Err(error) => return Err(error),
        };
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = destination.parent().unwrap_or(&destination);
        fs::create_dir_all(folder)?;
        // The system would let root write all the same.
        if cfg!(unix) && fs::metadata(folder)?.permissions().readonly() {
            return Err(io::Error::other("its folder is read-only"));
        }
        let mut text = create_in(folder, old.as_ref())?;
        text.write_all(change.after.as_bytes())?;
        text.as_file().sync_all()?;
        Ok(Self { text, destination, is_new: old.is_none() })
    }

    fn commit(self) -> io::Result<()> {
        if self.is_new {
            self.text.persist_noclobber(&self.destination)?;
        } else {
            self.text.persist(&self.destination)?;
        }
        Ok(())
    }
}

/// A hidden file with the owner and permissions of `old`, or those of any new file.
fn create_in(folder: &Path, old: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let file = tempfile::Builder::new()
        .prefix(".covaudit-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else keeps at least the group, if a member.
            let _ = fchown(file.as_file(), None, Some(old.gid()));
            let _ = fchown(file.as_file(), Some(old.uid()), None);
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

fn ensure_unchanged(change: &Change) -> io::Result<()> {
    let now = match fs::read(change.before.path()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let is_same = now == change.before.text().as_bytes();
    if is_same { Ok(()) } else { Err(io::Error::other("it changed while `fix` ran")) }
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

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let dir = tempfile::tempdir().unwrap();
        let (real, link) = (dir.path().join("real.rs"), dir.path().join("link.rs"));
        fs::write(&real, "a").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
        symlink(&real, &link).unwrap();
        replace_all(&[change(&link, "a", "a+")], show).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "a+");
        assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o750);
    }
}
