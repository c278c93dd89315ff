//! `generate`: the cases that complete each space.

use std::sync::atomic::{AtomicBool, Ordering};

use clap::ValueEnum;
use covaudit_engine::audit::{Cases, SpaceAudit, Start};
use covaudit_engine::cover::{Progress, Request};
use covaudit_engine::prose;
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Effort, Only, Search};
use crate::console::Console;
use crate::render::{cases, json, markdown, phrase, rust};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo covaudit generate                     The cases that the tests lack
  cargo covaudit generate --strength 3 --effort thorough
  cargo covaudit generate --config ci.toml --format matrix")]
pub struct Args {
    #[command(flatten)]
    only: Only,
    /// Ignore the existing rows, and cover everything
    #[arg(long)]
    from_scratch: bool,
    /// Every valid row, not just enough for the strength
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    search: Search,
    /// How to print the cases: `matrix` is a CI job matrix, and `rust` a table for a test
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
    Matrix,
    Rust,
}

/// The most jobs that GitHub Actions makes of one matrix.
const MAX_JOBS: usize = 256;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    let (audit, console) = (session.audit_only(&args.only)?, session.console);
    if args.format == Format::Matrix && audit.spaces.len() > 1 {
        let names = prose::code_list(audit.spaces.iter().map(|space| phrase::title(audit, space)));
        return Err(format!("a job matrix holds one space; name one of {names}").into());
    }
    if args.search.effort != Effort::Quick {
        // Where no handler can be set, Ctrl-C simply ends the process.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
    }
    let suites = audit.spaces.iter().map(|space| Ok((space, search(session, space, args)?)));
    let suites = suites.collect::<Result<Vec<_>, Failure>>()?;
    // From here on nothing is left to cut short, so Ctrl-C ends the process.
    if INTERRUPTED.swap(true, Ordering::Relaxed) {
        console.warning(&"the search was interrupted: these cases are complete, but fewer may do");
    }
    match args.format {
        Format::Human => console.print(&cases::document(audit, &suites).to_terminal())?,
        Format::Json => console.print_json(&json::generate(&suites))?,
        Format::Markdown => {
            console.print_raw(&markdown::render(&cases::document(audit, &suites)))?
        }
        Format::Rust => console.print_raw(&rust::render(&suites)?)?,
        Format::Matrix => print_matrix(console, suites[0].0, &suites[0].1)?,
    }
    Ok(Exit::Passed)
}

fn print_matrix(console: Console, space: &SpaceAudit, cases: &Cases) -> Result<(), Failure> {
    if !cases.rejections.is_empty() {
        console.note(&"the matrix leaves out the cases that must fail");
    }
    match cases.suite.cases.len() {
        0 => console.warning(
            &"the matrix is empty, as the existing rows suffice; `--from-scratch` ignores them",
        ),
        1..=MAX_JOBS => {}
        jobs => console.warning(&format_args!(
            "the matrix has {jobs} jobs, and GitHub Actions runs at most {MAX_JOBS}"
        )),
    }
    console.print_raw(&(serde_json::to_string(&json::matrix(space, cases))? + "\n"))
}

fn search(session: &Session, space: &SpaceAudit, args: &Args) -> Result<Cases, Failure> {
    const STEPS: u64 = 1000;
    let bar = (args.search.effort == Effort::Thorough && !session.console.quiet).then(|| {
        let style = ProgressStyle::with_template("{prefix} [{bar:30}] {msg}")
            .expect("the template is well formed");
        ProgressBar::new(STEPS).with_style(style.progress_chars("=> ")).with_prefix("searching")
    });
    let show = |progress: Progress| {
        if let Some(bar) = &bar {
            bar.set_message(format!(
                "{} cases, at least {}; Ctrl-C stops here",
                progress.cases, progress.lower_bound
            ));
            bar.set_position((progress.spent * STEPS as f64) as u64);
        }
    };
    let request = Request {
        exhaustive: args.exhaustive,
        cancel: Some(&INTERRUPTED),
        progress: Some(&show),
        ..args.search.request()
    };
    let cases =
        space.cases(if args.from_scratch { Start::Scratch } else { Start::Earning }, request);
    bar.iter().for_each(ProgressBar::finish_and_clear);
    Ok(cases.map_err(|error| space.generate_error(&error))?)
}
