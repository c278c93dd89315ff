//! Turns audits into text, one module for each format or page.
//!
//! Invariant: users' text stays text. Each format passes it through its own escaping function.

pub mod cases;
pub mod diagnostic;
pub mod document;
pub mod explanation;
pub mod github;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
mod pair_matrix;
pub mod phrase;
pub mod report;
mod repository;
pub mod rows;
pub mod rust;
pub mod sarif;
pub mod style;
pub mod summary;
