//! `report`: everything that can be said of a space.

use clap::ValueEnum;
use covaudit_engine::audit::{Analysis, SpaceAudit};

use crate::args::{Only, Search};
use crate::render::{html, json, markdown, report};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo covaudit report interpolate
  cargo covaudit report --format html > coverage.html")]
pub struct Args {
    #[command(flatten)]
    only: Only,
    #[command(flatten)]
    search: Search,
    /// How to print the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// List at most N interactions in each list; counts stay whole
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
    Html,
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    let (audit, console) = (session.audit_only(&args.only)?, session.console);
    let analyses = |listed: usize| {
        let analyse = |space: &'static SpaceAudit| {
            space
                .analyse(args.search.request(), listed)
                .map_err(|error| space.generate_error(&error))
        };
        audit.spaces.iter().map(analyse).collect::<Result<Vec<Analysis>, _>>()
    };
    let document = || {
        let analyses = analyses(args.limit.unwrap_or(report::SOLE_LISTED));
        analyses.map(|analyses| report::document(audit, &analyses, args.limit))
    };
    match args.format {
        Format::Human => console.print(&document()?.to_terminal())?,
        Format::Markdown => console.print_raw(&markdown::render(&document()?))?,
        Format::Json => {
            let analyses = analyses(args.limit.unwrap_or(usize::MAX))?;
            console.print_json(&json::report(audit, &analyses, args.limit))?
        }
        Format::Html => console.print_raw(&html::render(audit, args.search.request())?)?,
    }
    Ok(Exit::Passed)
}
