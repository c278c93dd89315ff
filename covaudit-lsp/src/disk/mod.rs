//! What is on the disk under the editor's folders, and how the server hears that it changed.

mod tree;
mod watcher;

pub use tree::{Tree, is_source};
pub use watcher::{Watcher, registration};
