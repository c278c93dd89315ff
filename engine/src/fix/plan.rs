//! Finds for each case the first way of inserting it that a rescan confirms.

use super::change::overlaid;
use super::job::{Job, Seen};
use super::layout::{self, Formatter, Unformatted};
use super::task::Task;
use super::ways::{TemplateError, Ways};
use super::{code, insertion};
use crate::audit::{AuditError, Auditor, SpaceAudit};
use crate::scan::Subject;
use crate::source::on_deep_stacks;
use crate::space::Row;
use crate::text::{Edit, Files, Location};

/// Cases to add to one audited space. A case that breaks a rule, or has an invalid value, gets a
/// test that expects it to fail.
#[derive(Clone)]
pub struct Request<'a> {
    pub space: &'a SpaceAudit,
    /// Complete rows.
    pub cases: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Insertions that do not overlap. Those at one place are in the order of their text.
    pub edits: Vec<Edit>,
    pub added: Vec<Added>,
    pub refused: Vec<Refused>,
}

#[derive(Clone, Debug)]
pub struct Added {
    /// An index into the requests.
    pub request: usize,
    pub row: Row,
    pub way: Way,
    /// The test that holds it, as `cargo test` names it.
    pub test: String,
    /// The place in the text as it is now at which it goes in.
    pub at: Location,
    /// It ends in a placeholder.
    pub is_pending: bool,
    /// Which of its attempts this is, from 0.
    pub(super) rank: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Template,
    Table,
    Neighbour,
    Signature,
}

#[derive(Clone, Debug)]
pub struct Refused {
    /// An index into the requests.
    pub request: usize,
    pub row: Row,
    pub reason: String,
}

/// What went wrong when a case of an earlier plan was built or run.
#[derive(Clone, Debug)]
pub struct Setback {
    pub case: Added,
    pub trouble: Trouble,
    /// The words of the compiler, or of the test.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The case is written in another way.
    Uncompiled,
    /// The case keeps its checks, but in a test of its own that is pending.
    Failed,
}

impl Setback {
    /// Why the case is left out, if it comes to that.
    pub(super) fn reason(&self) -> String {
        let lead = match self.trouble {
            Trouble::Uncompiled => "its test does not compile",
            Trouble::Failed => "it fails, and cannot stand in a test of its own",
        };
        format!("{lead}:\n{}", self.message)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FixError {
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Template(#[from] TemplateError),
}

/// The edits that add the cases. `files` and the spaces must be those of one audit by `auditor`.
pub fn plan(
    auditor: &mut Auditor,
    files: &Files,
    requests: &[Request],
    formatter: &dyn Formatter,
) -> Result<Plan, FixError> {
    plan_otherwise(auditor, files, requests, &[], formatter)
}

/// Like [`plan`], but mindful of what befell earlier plans for the same requests.
pub fn plan_otherwise(
    auditor: &mut Auditor,
    files: &Files,
    requests: &[Request],
    setbacks: &[Setback],
    formatter: &dyn Formatter,
) -> Result<Plan, FixError> {
    on_deep_stacks(|| {
        let tasks: Vec<Option<Task>> = requests
            .iter()
            .map(|it| Task::new(it.space).filter(|_| !it.cases.is_empty()))
            .collect();
        let ways = tasks
            .iter()
            .map(|task| task.as_ref().map(Ways::new).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        let (mut plan, mut cases) = (Plan::default(), Vec::new());
        for (request, ways) in ways.iter().enumerate() {
            for row in &requests[request].cases {
                match ways {
                    Some(ways) => cases.push((request, ways, ways.task.case(row))),
                    None => plan.refused.push(Refused {
                        request,
                        row: row.clone(),
                        reason: "the space has no `call` to write a test for".to_owned(),
                    }),
                }
            }
        }
        let mut jobs: Vec<Job> = cases
            .iter()
            .map(|(request, ways, case)| Job::new(*request, ways, case, setbacks))
            .collect();
        let edits = settle(auditor, files, &mut jobs, formatter);
        code::forget_trees();
        plan.edits = edits?;
        for job in jobs {
            match job.finish() {
                Ok(added) => plan.added.push(added),
                Err(refused) => plan.refused.push(refused),
            }
        }
        Ok(plan)
    })
}

/// Proposes and rescans until every case is confirmed together with all others, or has no attempt
/// left. `jobs` are in the order of their requests.
fn settle(
    auditor: &mut Auditor,
    files: &Files,
    jobs: &mut [Job],
    formatter: &dyn Formatter,
) -> Result<Vec<Edit>, AuditError> {
    let mut is_first_round = true;
    loop {
        jobs.iter_mut().for_each(Job::propose);
        let mut active: Vec<&mut Job> =
            jobs.iter_mut().filter(|job| job.insertion().is_some()).collect();
        if active.is_empty() {
            return Ok(Vec::new());
        }
        let proposals: Vec<_> = active
            .iter()
            .filter_map(|job| Some((job.ways.task.program, job.insertion()?)))
            .collect();
        let (drafts, names) = insertion::drafts(&proposals);
        let edited = overlaid(files, &layout::lay_out(&drafts, &Unformatted));
        // Formatting changes no token's meaning, and most plans stand at once, so the first round
        // formats while it scans.
        let format = || layout::lay_out(&drafts, formatter);
        let edits = std::thread::scope(|scope| {
            let early = is_first_round.then(|| scope.spawn(format));
            judge(auditor, &edited, &mut active, &names)?;
            let joined = early.map(|early| early.join()).transpose();
            Ok::<_, AuditError>(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        if active.iter().all(|job| job.insertion().is_some()) {
            return Ok(edits.unwrap_or_else(format));
        }
        is_first_round = false;
    }
}

/// Scans the tests that the jobs add or extend, and shows each job the calls of its space.
fn judge(
    auditor: &mut Auditor,
    edited: &Files,
    jobs: &mut [&mut Job],
    names: &[Option<String>],
) -> Result<(), AuditError> {
    let touched = jobs.iter().zip(names).filter_map(|(job, name)| {
        name.as_deref().or_else(|| job.insertion()?.extended_test()).map(str::to_owned)
    });
    let touched = touched.collect();
    let requests: Vec<_> = jobs.chunk_by_mut(|a, b| a.request == b.request).collect();
    let subjects: Vec<&Subject> = requests.iter().map(|jobs| jobs[0].ways.task.subject).collect();
    let scans = auditor.rescan_tests(edited, &subjects, touched)?;
    let mut names = names.iter();
    for (jobs, scan) in requests.into_iter().zip(&scans) {
        let space = jobs[0].ways.task.space;
        let calls = scan.as_ref().map_or(&[][..], |scan| &scan.calls);
        let seen: Vec<Seen> = calls.iter().zip(space.config.judge(&space.model, calls)).collect();
        for (job, name) in jobs.iter_mut().zip(&mut names) {
            job.judge(&seen, name.as_deref());
        }
    }
    Ok(())
}
