//! The `cargo covaudit` program: arguments, reports, and the files that it writes.
//!
//! Invariant: results go to stdout, progress and errors to stderr, and every figure and finding
//! comes from the engine. This is a library only so that the end-to-end tests can build it.

mod args;
mod atomic;
mod baseline;
mod command;
mod console;
mod fix;
mod render;
mod session;

use std::process::ExitCode;

use args::{Cli, Command};
use console::Console;
use session::Session;

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    /// The gate or a denied lint failed. The report is still whole.
    Failed = 1,
    CouldNotRun = 2,
}

/// Why a command could not run, in words for the user.
type Failure = Box<dyn std::error::Error>;

/// Runs the program on the arguments of this process.
pub fn main() -> ExitCode {
    let cli = Cli::from_environment();
    let console = Console::new(cli.scope.color, cli.scope.quiet);
    let exit = run(cli, console).unwrap_or_else(|failure| {
        console.error(&failure);
        Exit::CouldNotRun
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli, console: Console) -> Result<Exit, Failure> {
    let session = &mut Session::new(cli.scope, console)?;
    match cli.command.unwrap_or(Command::Check(cli.check)) {
        Command::Check(args) => command::check::run(session, &args),
        Command::Rows(args) => command::rows::run(session, &args),
        Command::Generate(args) => command::generate::run(session, &args),
        Command::Fix(args) => fix::run(session, &args),
        Command::Report(args) => command::report::run(session, &args),
        Command::Explain(args) => command::explain::run(session, &args),
        Command::Init(args) => command::init::run(session, &args),
        Command::Schema => command::schema(console),
        Command::Completions { shell } => command::completions(console, shell),
    }
}
