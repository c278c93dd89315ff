//! The folders, Rust files and TOML files under some roots.
//!
//! It serves to find configs, and to tell a file that was saved from one that came or went. What
//! is compiled is for the engine to say, since cargo does not read `.gitignore`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

#[derive(Default)]
pub struct Tree {
    roots: Vec<PathBuf>,
    pub folders: BTreeSet<PathBuf>,
    pub files: BTreeSet<PathBuf>,
}

impl Tree {
    pub fn walk(roots: &BTreeSet<PathBuf>) -> Self {
        let mut tree = Self::default();
        for root in roots {
            // A root within another is walked again only if that one ignores it.
            if tree.folders.contains(root) {
                continue;
            }
            tree.roots.push(root.clone());
            let mut walk = WalkBuilder::new(root);
            walk.require_git(false).parents(false).git_global(false).filter_entry(|entry| {
                !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_output(entry.path()))
            });
            for entry in walk.build().flatten() {
                if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) {
                    tree.folders.insert(entry.into_path());
                } else if is_listed(entry.path()) {
                    tree.files.insert(entry.into_path());
                }
            }
        }
        tree
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether a new walk might differ at `path`.
    pub fn is_outdated_at(&self, path: &Path) -> bool {
        path.parent().is_some_and(|parent| self.folders.contains(parent))
            && (path.is_dir() != self.folders.contains(path)
                || is_listed(path) && path.is_file() != self.files.contains(path))
    }

    /// Whether `path` lies in a folder of build output or of version control.
    pub fn is_noise(&self, path: &Path) -> bool {
        let mut unlisted = path.ancestors().take_while(|folder| !self.folders.contains(*folder));
        unlisted.any(is_output)
    }
}

/// Whether an audit might read a file of this name. Markdown holds doctests.
pub fn is_source(path: &Path) -> bool {
    is_listed(path) || path.extension().is_some_and(|extension| extension == "md")
}

fn is_listed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs" || extension == "toml")
}

/// Cargo tags its target folder, whatever that is called.
fn is_output(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || folder.ends_with(".git")
        || folder.join("CACHEDIR.TAG").exists()
}
