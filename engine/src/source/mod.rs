//! Targets, the module tree, `cfg`, macros and names: the only reader of Rust files.
//!
//! Knows nothing of spaces or rows. Whatever parses must run within [`on_deep_stacks`].

pub mod ast;
mod builders;
mod cache;
pub mod doctest;
pub mod lex;
pub mod macros;
pub mod parse;
pub mod program;
mod threads;
pub mod token;
pub mod workspace;

pub use cache::{ParseCache, ParsedFile, parses};
pub use threads::on_deep_stacks;
