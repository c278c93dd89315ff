//! Tests of the commands, as a user runs them.

mod conventions;
mod formats;
mod generate;
mod manual;
mod options;
mod rust_table;
mod transcript;
