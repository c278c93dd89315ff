//! One file for each thing that the editor shows. Each renders what the engine has worked out.

pub mod actions;
pub mod config;
pub mod diagnostics;
mod edits;
pub mod hints;
pub mod hover;
mod markdown;
pub mod status;
