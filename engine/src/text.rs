//! Files as text: the one overlay through which the engine reads, and places within a file.
//!
//! Offsets count bytes of the file as it is stored, a byte order mark included.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Files above this many bytes are refused.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// One version of one file.
pub struct SourceText {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceText {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The offset at which the line that holds `offset` starts.
    pub fn line_start(&self, offset: usize) -> usize {
        self.line_starts()[self.line(offset) - 1]
    }

    /// The column of `offset` in characters, from 1.
    pub fn column(&self, offset: usize) -> usize {
        let before = &self.text[self.line_start(offset)..offset];
        before.trim_start_matches('\u{feff}').chars().count() + 1
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A range of bytes in the version of a file that the engine read.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceText>,
    pub range: Range<usize>,
}

impl Location {
    pub fn new(file: &Arc<SourceText>, range: Range<usize>) -> Self {
        Self { file: Arc::clone(file), range }
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn text(&self) -> &str {
        &self.file.text()[self.range.clone()]
    }

    pub fn line(&self) -> usize {
        self.file.line(self.range.start)
    }

    pub fn column(&self) -> usize {
        self.file.column(self.range.start)
    }

    /// Its file's path from `folder`, with `/` on every platform.
    pub fn path_from(&self, folder: &Path) -> String {
        let path = self.path().trim_prefix(folder);
        path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// Orders places by file, then by position.
    pub fn key(&self) -> (&Path, usize, usize) {
        (self.path(), self.range.start, self.range.end)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.path() == other.path()
    }
}

impl Eq for Location {}

/// Text to put in place of a range; an empty range inserts.
///
/// The location holds the version of the file that the edit was made for. A file that does not
/// exist yet is an empty version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub at: Location,
    pub text: String,
}

/// The disk, as first read, under the texts that a caller has laid over it.
///
/// An unchanged file is always the same `Arc`, which is how later stages know to reuse their work.
#[derive(Default)]
pub struct Files {
    overlay: FxHashMap<PathBuf, Arc<SourceText>>,
    disk: Mutex<FxHashMap<PathBuf, Arc<SourceText>>>,
}

impl Files {
    /// Reads `path` as `text` from now on, whatever the disk holds.
    pub fn set(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) {
        let file = SourceText::new(path, text);
        self.overlay.insert(file.path.clone(), file);
    }

    /// Reads `path` from the disk again from now on.
    pub fn unset(&mut self, path: &Path) {
        self.overlay.remove(path);
        self.changed_on_disk(path);
    }

    /// Drops what was read from the disk at or below `path`.
    pub fn changed_on_disk(&mut self, path: &Path) {
        self.disk().retain(|known, _| !known.starts_with(path));
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.overlay.contains_key(path) || self.disk().contains_key(path) || path.is_file()
    }

    pub fn read(&self, path: &Path) -> io::Result<Arc<SourceText>> {
        if let Some(file) = self.overlay.get(path) {
            check_size(file.text.len() as u64)?;
            return Ok(Arc::clone(file));
        }
        if let Some(file) = self.disk().get(path) {
            return Ok(Arc::clone(file));
        }
        let opened = File::open(path)?;
        let size = opened.metadata()?.len();
        check_size(size)?;
        // A device or a pipe has no size to go by.
        let mut text = String::with_capacity(size as usize);
        check_size(opened.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)? as u64)?;
        let mut disk = self.disk();
        Ok(Arc::clone(disk.entry(path.to_owned()).or_insert_with(|| SourceText::new(path, text))))
    }

    fn disk(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Arc<SourceText>>> {
        self.disk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Files {
    fn clone(&self) -> Self {
        Self { overlay: self.overlay.clone(), disk: Mutex::new(self.disk().clone()) }
    }
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    let message = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}
