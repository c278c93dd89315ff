//! Open documents, and the translation between the engine's bytes and the client's positions.
//!
//! Invariant: a position given to the client is one in the text that it has now, even when the
//! engine read an older version.

mod documents;
mod encoding;
mod places;
mod shift;
mod uri;
mod view;

pub use documents::Documents;
pub use encoding::Encoding;
pub use places::Places;
pub use uri::path_of;
