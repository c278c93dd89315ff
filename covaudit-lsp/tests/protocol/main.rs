//! Tests of the real `covaudit-lsp` binary, through its standard streams.

mod actions;
mod baseline;
mod client;
mod disk;
mod fixture;
mod lifecycle;
mod random_edits;
mod showing;
mod typing;
