//! A throw-away copy of a workspace, in which new cases are built and run.
//!
//! The copy stands at its own absolute path below a temporary folder, among links to everything
//! around it, so that `../sibling` in a manifest or an `include_str!` still finds its file.
//!
//! Invariant: [`Scratch::write`] never reaches a file of the user's, whatever links lead there.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

pub struct Scratch {
    /// Removes the copy when dropped.
    _folder: TempDir,
    top: PathBuf,
    workspace: PathBuf,
}

impl Scratch {
    pub fn new(workspace: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("covaudit-").tempdir()?;
        let (top, workspace) = (real(folder.path())?, real(workspace)?);
        let scratch = Self { _folder: folder, top, workspace };
        let parent = scratch.workspace.parent().unwrap_or(&scratch.workspace);
        scratch.open_folders(parent)?;
        let copy = scratch.mirror(&scratch.workspace);
        unlink(&copy)?;
        scratch.copy_folder(&scratch.workspace, &copy)?;
        Ok(scratch)
    }

    /// The folder that holds everything.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The copy of the workspace's root folder.
    pub fn root(&self) -> PathBuf {
        self.mirror(&self.workspace)
    }

    /// Where the copy of `path` stands.
    pub fn path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.mirror(&real(path)?))
    }

    pub fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let path = real(path)?;
        self.open_folders(path.parent().unwrap_or(&path))?;
        let copy = self.mirror(&path);
        unlink(&copy)?;
        fs::write(copy, text)
    }

    fn mirror(&self, real: &Path) -> PathBuf {
        let names = real.components().filter(|part| matches!(part, Component::Normal(_)));
        self.top.join("root").join(names.collect::<PathBuf>())
    }

    /// Makes true folders down to `folder`. Each that was a link becomes a folder of links.
    fn open_folders(&self, folder: &Path) -> io::Result<()> {
        for folder in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let copy = self.mirror(folder);
            if copy.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                continue;
            }
            unlink(&copy)?;
            fs::create_dir(&copy)?;
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                // Most builds need none of these, and Windows may forbid them.
                let _ = link(&entry.path(), &copy.join(entry.file_name()));
            }
        }
        Ok(())
    }

    fn copy_folder(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            let copied = if kind.is_symlink() {
                real(&from).and_then(|target| link(&self.mirror(&target), &to))
            } else if kind.is_file() {
                copy_file(&from, &to)
            } else if !kind.is_dir() || from == self.top || from.join("CACHEDIR.TAG").exists() {
                Ok(())
            } else if entry.file_name() == ".git" || entry.file_name() == "node_modules" {
                link(&from, &to)
            } else {
                self.copy_folder(&from, &to)
            };
            match copied {
                // What we cannot read or follow, the compiler cannot either.
                Err(error) if error.kind() == ErrorKind::PermissionDenied || kind.is_symlink() => {}
                copied => copied?,
            }
        }
        Ok(())
    }
}

/// `path` without links or `..`, even if its last parts do not exist yet.
fn real(path: &Path) -> io::Result<PathBuf> {
    match (dunce::canonicalize(path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == ErrorKind::NotFound => {
            Ok(real(parent)?.join(name))
        }
        (found, ..) => found,
    }
}

/// Unlike `fs::copy`, this gives a fresh time stamp on every system, so that cargo never takes
/// the build of an earlier copy for this one's.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create_new(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_permissions(from.metadata()?.permissions())
}

fn unlink(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        // Windows removes a link to a folder as a folder.
        Err(_) if path.is_symlink() => fs::remove_dir(path),
        removed => removed,
    }
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(windows)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let made =
        if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) };
    made.map_err(|error| io::Error::new(ErrorKind::PermissionDenied, error))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn writing_through_a_link_changes_only_the_copy() {
        let dir = tempfile::tempdir().unwrap();
        let (workspace, outside) = (dir.path().join("ws"), dir.path().join("outside"));
        fs::create_dir(&workspace).unwrap();
        fs::create_dir(&outside).unwrap();
        fs::write(outside.join("a.rs"), "old").unwrap();
        fs::write(outside.join("b.rs"), "beside").unwrap();
        link(&outside, &workspace.join("tests")).unwrap();

        let scratch = Scratch::new(&workspace).unwrap();
        scratch.write(&workspace.join("tests/a.rs"), "new").unwrap();
        let read = |path: &str| fs::read_to_string(scratch.root().join(path)).unwrap();
        assert_eq!(read("tests/a.rs"), "new");
        assert_eq!(read("../outside/b.rs"), "beside");
        drop(scratch);
        assert_eq!(fs::read_to_string(outside.join("a.rs")).unwrap(), "old");
        assert_eq!(fs::read_to_string(outside.join("b.rs")).unwrap(), "beside");
    }
}
