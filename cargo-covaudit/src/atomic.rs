//! Replaces a file's text whole or not at all.
//!
//! Invariant: at every instant the file is wholly old or wholly new. It keeps its permissions and
//! owner, and a symbolic link to it stays a link.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file's new text, complete, in a hidden file beside it. Dropping it changes nothing.
pub struct Staged {
    text: NamedTempFile,
    /// The file itself, not a link to it.
    destination: PathBuf,
    is_new: bool,
}

impl Staged {
    /// Makes the file's folder if need be. Refuses what is read-only or not a regular file.
    pub fn new(path: &Path, text: &str) -> io::Result<Self> {
        let (destination, old) = match fs::canonicalize(path) {
            Ok(real) => (real, Some(fs::metadata(path)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => (std::path::absolute(path)?, None),
            Err(error) => return Err(error),
        };
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = destination.parent().unwrap_or(&destination);
        fs::create_dir_all(folder)?;
        // The system would let root write all the same.
        if cfg!(unix) && fs::metadata(folder)?.permissions().readonly() {
            return Err(io::Error::other("its folder is read-only"));
        }
        let mut file = create_in(folder, old.as_ref())?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(Self { text: file, destination, is_new: old.is_none() })
    }

    /// Puts the text in place. A file that has appeared meanwhile is kept, and that is an error.
    pub fn commit(self) -> io::Result<()> {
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

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_stay() {
        let dir = tempfile::tempdir().unwrap();
        let (real, link) = (dir.path().join("real.rs"), dir.path().join("link.rs"));
        fs::write(&real, "a").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
        symlink(&real, &link).unwrap();
        Staged::new(&link, "a+").unwrap().commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "a+");
        assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o750);
    }
}
