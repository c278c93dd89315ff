//! Finds the combinations of options that a crate's tests never try, and writes the missing cases.

pub mod cover;

pub mod scan;

pub mod space;

pub mod source;

pub mod text;
