//! `rows`: what the scanner saw.

use clap::ValueEnum;

use crate::render::{json, rows};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
pub struct Args {
    /// Only this space
    #[arg(value_name = "SPACE")]
    name: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// List at most N missing and N excluded interactions in JSON
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    session.options.spaces.extend(args.name.clone());
    let audit = session.audit(session.auditor())?;
    match args.format {
        Format::Human => session.console.print(&rows::render(audit))?,
        Format::Json => session.console.print_json(&json::check(audit, args.limit.or(Some(0))))?,
    }
    Ok(Exit::Passed)
}
