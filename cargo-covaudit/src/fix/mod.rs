//! `fix`: writes the missing cases into the tests, and with `--record` freezes their results.
//!
//! Invariant: the user's files are written once, at the very end, or not at all.

mod cargo;
mod child;
mod record;
mod report;
mod scratch;
mod stage;
mod write;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use covaudit_engine::audit::{Audit, Start};
use covaudit_engine::fix::{self, Change, FixError, Request};
use covaudit_engine::rustfmt::Rustfmt;

use self::report::Report;
use crate::args::Search;
use crate::render::phrase;
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo covaudit fix --dry-run       Show the new tests as a diff
  cargo covaudit fix                 Add them; each without a known result ends in a `todo!`
  cargo covaudit fix --record        Add them, run them, and freeze their results

Exit status: 0 done, 1 some case could not be written or recorded, or fails, 2 could not run.")]
pub struct Args {
    /// Print the changes as a unified diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Run the pending cases in a scratch copy, and make each result its expectation
    #[arg(long)]
    record: bool,
    /// How long one case may run under --record
    #[arg(long, value_name = "SECONDS", default_value = "30", requires = "record")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    #[command(flatten)]
    search: Search,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From here on Ctrl-C only asks to stop, so that children and scratch files can be cleared away.
fn catch_interrupts() {
    // Where no handler can be set, Ctrl-C ends the process, which leaves every file whole too.
    let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
}

fn ensure_not_interrupted() -> Result<(), Failure> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        Err("interrupted; no file was changed".into())
    } else {
        Ok(())
    }
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    let auditor = session.auditor();
    let audit = session.audit(auditor)?;
    let mut requests = Vec::new();
    for space in audit.spaces.iter().filter(|space| space.scan.is_some()) {
        let cases = space
            .cases(Start::WithPending, args.search.request())
            .map_err(|error| space.generate_error(&error))?;
        let rejections = cases.rejections.into_iter().map(|(_, row)| row);
        requests.push(Request {
            space,
            cases: cases.suite.cases.into_iter().chain(rejections).collect(),
        });
    }
    if requests.is_empty() {
        return Err(
            "no space has a `call` to write tests for; `cargo covaudit generate` lists the cases"
                .into(),
        );
    }
    let plan = fix::plan(auditor, &session.files, &requests, &Rustfmt)
        .map_err(|error| located(audit, error))?;
    catch_interrupts();
    let (changes, report) = match args.record {
        true => record::run(
            session,
            auditor,
            audit,
            &requests,
            plan,
            Duration::from_secs(args.timeout),
        )?,
        false => (fix::apply(&plan.edits), Report::of(plan)),
    };
    ensure_not_interrupted()?;
    let text = report.render(session, audit, &requests, args.dry_run);
    if args.dry_run {
        session
            .console
            .print_raw(&changes.iter().map(|change| diff(audit, change)).collect::<String>())?;
        session.console.eprint(if session.console.quiet && report.is_complete() {
            ""
        } else {
            &text
        });
    } else {
        write::replace_all(&changes, |path| audit.display_path(path))?;
        session.console.print(&text)?;
    }
    Ok(if report.is_complete() { Exit::Passed } else { Exit::Failed })
}

fn located(audit: &Audit, error: FixError) -> Failure {
    match error {
        FixError::Template(error) => {
            format!("{error}\n  --> {}", phrase::place(audit, &error.at)).into()
        }
        FixError::Audit(error) => error.into(),
    }
}

/// As `git apply` and `patch -p1` read it in the workspace's root.
fn diff(audit: &Audit, change: &Change) -> String {
    let path = audit.display_path(change.before.path());
    let end = if path.contains(' ') { "\t" } else { "" };
    let diff = similar::TextDiff::from_lines(change.before.text(), change.after.as_str());
    diff.unified_diff().header(&format!("a/{path}{end}"), &format!("b/{path}{end}")).to_string()
}
