//! One module for each command: its flags, and the choice of what to render.

pub mod check;
pub mod explain;
pub mod generate;
pub mod init;
pub mod report;
pub mod rows;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Cli;
use crate::console::Console;
use crate::{Exit, Failure};

pub fn schema(console: Console) -> Result<Exit, Failure> {
    console.print_json(&covaudit_engine::config::schema())?;
    Ok(Exit::Passed)
}

pub fn completions(console: Console, shell: Shell) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cargo-covaudit", &mut script);
    console.print_raw(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
