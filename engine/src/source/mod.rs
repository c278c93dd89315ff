//! Targets, the module tree, `cfg`, macros and names: the only reader of Rust files.

pub mod doctest;
pub mod workspace;
