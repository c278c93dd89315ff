//! `report`: everything that can be said of a space.

use clap::ValueEnum;
use covaudit_engine::audit::{Analysis, SpaceAudit};

use crate::args::Search;
use crate::render::{html, json, markdown, report};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo covaudit report interpolate
  cargo covaudit report --format html > coverage.html")]
pub struct Args {
    /// Only this space
    #[arg(value_name = "SPACE")]
    name: Option<String>,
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
    session.options.spaces.extend(args.name.clone());
    let (audit, console) = (session.audit(session.auditor())?, session.console);
    let analyses = |listed: usize| {
        let analyse = |space: &'static SpaceAudit| {
            space
                .analyse(args.search.request(), listed)
                .map_err(|error| space.generate_error(&error))
        };
        audit.spaces.iter().map(analyse).collect::<Result<Vec<Analysis>, _>>()
    };
    let few = args.limit.unwrap_or(report::SOLE_LISTED);
    match args.format {
        Format::Human => {
            console.print(&report::document(audit, &analyses(few)?, args.limit).to_terminal())?
        }
        Format::Markdown => console.print_raw(&markdown::render(&report::document(
            audit,
            &analyses(few)?,
            args.limit,
        )))?,
        Format::Json => console.print_json(&json::report(
            audit,
            &analyses(args.limit.unwrap_or(usize::MAX))?,
            args.limit,
        ))?,
        Format::Html => console.print_raw(&html::render(audit, args.search.request())?)?,
    }
    Ok(Exit::Passed)
}
