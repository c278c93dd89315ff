//! Finds the combinations of options that a crate's tests never try, and writes the missing cases.

pub mod assist;
pub mod audit;

pub mod config;

pub mod cover;

pub mod fix;

pub mod prose;

pub mod infer;

pub mod rustfmt;

pub mod scan;

pub mod space;

pub mod source;

pub mod text;
