//! `rows`: what the scanner saw.

use crate::args::{Only, PlainFormat};
use crate::render::{json, rows};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    only: Only,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    format: PlainFormat,
    /// List at most N missing and N excluded interactions in JSON
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    let audit = session.audit_only(&args.only)?;
    match args.format {
        PlainFormat::Human => session.console.print(&rows::render(audit))?,
        PlainFormat::Json => {
            session.console.print_json(&json::check(audit, args.limit.or(Some(0))))?
        }
    }
    Ok(Exit::Passed)
}
