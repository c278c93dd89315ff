//! `fix`: writes the missing cases into the tests, and with `--record` freezes their results.
//!
//! Invariant: the user's files are written once, at the very end, or not at all.

mod cargo;
mod child;
mod libtest;
mod outcome;
mod record;
mod report;
mod scratch;
mod stage;
mod trials;
mod write;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use covaudit_engine::audit::{Audit, Auditor, Start};
use covaudit_engine::fix::{self, Change, FixError, Request};
use covaudit_engine::rustfmt::Rustfmt;
use covaudit_engine::source::workspace::Workspace;

use self::record::Recorder;
use self::report::{Mode, Report};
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

Exit status: 0 done, 1 some case could not be written, or stays pending under --record, 2 could not run.")]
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
    let audit = audit(session, auditor)?;
    let requests = &requests(audit, &args.search)?;
    let plan = fix::plan(auditor, &session.files, requests, &Rustfmt)
        .map_err(|error| located(audit, error))?;
    catch_interrupts();
    let (changes, report) = if args.record {
        let timeout = Duration::from_secs(args.timeout);
        Recorder { session, auditor, requests, timeout }.run(plan)?
    } else {
        (fix::apply(&plan.edits), Report::of(plan))
    };
    ensure_not_interrupted()?;
    if args.dry_run {
        let patch: String = changes.iter().map(|change| diff(audit, change)).collect();
        session.console.print_raw(&patch)?;
        if !(session.console.quiet && report.is_complete()) {
            session.console.eprint(&report.render(session, audit, requests, Mode::DryRun));
        }
    } else {
        write::replace_all(&changes, |path| audit.display_path(path))?;
        session.console.print(&report.render(session, audit, requests, Mode::Write))?;
    }
    Ok(if report.is_complete() { Exit::Passed } else { Exit::Failed })
}

/// An audit in which each package with a space has some place where a new test would run.
fn audit(session: &mut Session, auditor: &mut Auditor) -> Result<&'static Audit, Failure> {
    let audit = session.audit(auditor)?;
    let Some(workspace) = &audit.workspace else { return Ok(audit) };
    let (mut workspace, mut is_amended) = (Workspace::clone(workspace), false);
    for scan in audit.spaces.iter().filter_map(|space| space.scan.as_ref()) {
        if let Some(id) = workspace.package_named(&scan.package)
            && let Some(path) = fix::add_test_file(&mut workspace.packages[id.0], &session.files)
        {
            session.files.set(path, "");
            is_amended = true;
        }
    }
    if !is_amended {
        return Ok(audit);
    }
    auditor.assume(workspace)?;
    session.audit(auditor)
}

/// The cases that complete each space that has a `call`.
fn requests<'a>(audit: &'a Audit, search: &Search) -> Result<Vec<Request<'a>>, Failure> {
    let mut requests = Vec::new();
    for space in audit.spaces.iter().filter(|space| space.scan.is_some()) {
        let cases = space.cases(Start::WithPending, search.request());
        let cases = cases.map_err(|error| space.generate_error(&error))?;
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
    Ok(requests)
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
    let old = if change.before.path().exists() {
        format!("a/{path}{end}")
    } else {
        "/dev/null".to_owned()
    };
    diff.unified_diff().header(&old, &format!("b/{path}{end}")).to_string()
}
