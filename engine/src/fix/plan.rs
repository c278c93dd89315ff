//! Finds for each case the first way of inserting it that a rescan confirms.

use super::insertion::{self, Insertion};
use super::layout::{self, Formatter, Unformatted};
use super::task::{Case, Task};
use super::ways::{Attempt, TemplateError, Ways};
use crate::audit::{AuditError, AuditRow, Auditor, Earns, SpaceAudit, Status};
use crate::scan::{Call, Reach, Subject};
use crate::source::on_deep_stacks;
use crate::space::{ParamId, Row};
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
    /// How many attempts it took.
    attempts: usize,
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

/// Like [`plan`], but the `tried` cases, which an earlier plan added, are written in other ways.
pub fn plan_otherwise(
    auditor: &mut Auditor,
    files: &Files,
    requests: &[Request],
    tried: &[&Added],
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
            .map(|(request, ways, case)| Job::new(*request, ways, case, tried))
            .collect();
        plan.edits = settle(auditor, files, &mut jobs, formatter)?;
        for Job { request, case, state, reason, .. } in jobs {
            match state {
                State::Confirmed(_, added) => plan.added.push(added),
                _ => plan.refused.push(Refused { request, row: case.row.clone(), reason }),
            }
        }
        Ok(plan)
    })
}

/// One case on its way through the attempts.
struct Job<'a, 't, 'p> {
    request: usize,
    ways: &'a Ways<'t, 'p>,
    case: &'a Case<'t>,
    attempts: Box<dyn Iterator<Item = Attempt> + 'a>,
    made: usize,
    state: State,
    /// Why the best attempt failed.
    reason: String,
}

enum State {
    Open,
    Proposed(Insertion, Way),
    Confirmed(Insertion, Added),
}

impl<'a, 't, 'p> Job<'a, 't, 'p> {
    fn new(request: usize, ways: &'a Ways<'t, 'p>, case: &'a Case<'t>, tried: &[&Added]) -> Self {
        let earlier =
            tried.iter().filter(|added| added.request == request && added.row == *case.row);
        let made = earlier.map(|added| added.attempts).max().unwrap_or(0);
        Self {
            request,
            ways,
            case,
            attempts: Box::new(ways.attempts(case).skip(made)),
            made,
            state: State::Open,
            reason: String::new(),
        }
    }

    fn fail(&mut self, reason: String) {
        self.state = State::Open;
        if self.reason.is_empty() {
            self.reason = reason;
        }
    }

    fn propose(&mut self) {
        while let State::Open = self.state
            && let Some(attempt) = self.attempts.next()
        {
            self.made += 1;
            let way = match attempt {
                Attempt::TemplateRow | Attempt::Template(_) => Way::Template,
                Attempt::Table(_) => Way::Table,
                Attempt::Neighbour(..) => Way::Neighbour,
                Attempt::Signature(_) => Way::Signature,
            };
            match self.ways.insertion(attempt, self.case) {
                Ok(insertion) => self.state = State::Proposed(insertion, way),
                Err(reason) => self.fail(reason),
            }
        }
    }

    fn insertion(&self) -> Option<&Insertion> {
        match &self.state {
            State::Open => None,
            State::Proposed(insertion, _) | State::Confirmed(insertion, _) => Some(insertion),
        }
    }

    /// `seen` are the calls of its space in the edited text, and `name` is that of its new test.
    fn judge(&mut self, seen: &[(&Call, AuditRow)], name: Option<&str>) {
        let (insertion, way) = match std::mem::replace(&mut self.state, State::Open) {
            State::Proposed(insertion, way) => (insertion, way),
            State::Confirmed(insertion, added) => (insertion, added.way),
            State::Open => return,
        };
        let is_named =
            |call: &Call| name.is_none_or(|name| call.test.name.rsplit("::").next() == Some(name));
        let own = || seen.iter().filter(|(call, _)| is_named(call));
        let is_intended = |(_, row): &&(&Call, AuditRow)| {
            let earns = if self.case.is_rejection {
                row.earns == Earns::Rejections
            } else {
                row.status == Status::Counted
            };
            row.values == *self.case.row && (earns || row.status == Status::Pending)
        };
        let is_alone = matches!(insertion, Insertion::Test(_));
        let breaks_rule = is_alone && own().any(|(_, row)| row.status == Status::Forbidden);
        let Some((call, row)) = own().find(is_intended).filter(|_| !breaks_rule) else {
            let same = own().find(|(_, row)| row.values == *self.case.row);
            let reason = self.complaint(same.or_else(|| own().next().filter(|_| name.is_some())));
            return self.fail(reason);
        };
        let at = match &insertion {
            Insertion::Row { draft, .. } => draft.at.clone(),
            Insertion::Test(test) | Insertion::NewTable { test, .. } => {
                Location::new(&test.home.file, test.home.offset..test.home.offset)
            }
        };
        let (test, is_pending) = (call.test.name.clone(), row.status == Status::Pending);
        self.state = State::Confirmed(
            insertion,
            Added {
                request: self.request,
                row: self.case.row.clone(),
                way,
                test,
                at,
                is_pending,
                attempts: self.made,
            },
        );
    }

    fn complaint(&self, seen: Option<&(&Call, AuditRow)>) -> String {
        let Some((call, row)) = seen else {
            return "a scan of its new test, among the selected tests, would not find the call"
                .to_owned();
        };
        let space = self.ways.task.space.space();
        let differs = |&param: &ParamId| row.values.get(param) != self.case.row.get(param);
        match (space.param_ids().find(differs), &call.reach) {
            (Some(param), _) => {
                let value = row.values.get(param).map_or("unknown".to_owned(), |value| {
                    format!("`{}`", space.label(param, value))
                });
                format!("in its new test `{}` would be {value}", space.param(param).name)
            }
            (None, Reach::Uncertain(doubt)) => format!("in its new test the call {}", doubt.reason),
            (None, _) => format!("its new test would be {}, and earn nothing", row.status.name()),
        }
    }
}

/// Proposes and rescans until every case is confirmed together with all others, or has no attempt left.
fn settle(
    auditor: &mut Auditor,
    files: &Files,
    jobs: &mut [Job],
    formatter: &dyn Formatter,
) -> Result<Vec<Edit>, AuditError> {
    let mut requests: Vec<(usize, &SpaceAudit)> =
        jobs.iter().map(|job| (job.request, job.ways.task.space)).collect();
    requests.dedup_by_key(|(request, _)| *request);
    let subjects: Vec<&Subject> =
        requests.iter().filter_map(|(_, space)| space.subject.as_ref()).collect();
    loop {
        jobs.iter_mut().for_each(Job::propose);
        let mut active: Vec<&mut Job> =
            jobs.iter_mut().filter(|job| job.insertion().is_some()).collect();
        let Some(program) = active.first().map(|job| job.ways.task.program) else {
            return Ok(Vec::new());
        };
        let (drafts, names) = insertion::drafts(
            program,
            &active.iter().filter_map(|job| job.insertion()).collect::<Vec<_>>(),
        );
        let mut edited = files.clone();
        for change in super::apply(&layout::lay_out(&drafts, &Unformatted)) {
            edited.set(change.before.path(), change.after);
        }
        let touched = active.iter().zip(&names).filter_map(|(job, name)| match job.insertion() {
            Some(Insertion::Row { test: Some(test), .. }) => Some(test.clone()),
            _ => name.clone(),
        });
        // Formatting changes no token's meaning, so it need not wait for the scan, nor the scan for it.
        let (scan, edits) = std::thread::scope(|scope| {
            let edits = scope.spawn(|| layout::lay_out(&drafts, formatter));
            (
                auditor.rescan_tests(&edited, &subjects, touched.collect()),
                edits.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        for ((request, space), scanned) in requests.iter().zip(&scan?) {
            let calls = scanned.as_ref().map_or(&[][..], |scanned| &scanned.calls);
            let seen: Vec<_> = calls.iter().zip(space.config.judge(&space.model, calls)).collect();
            let own = active.iter_mut().zip(&names).filter(|(job, _)| job.request == *request);
            own.for_each(|(job, name)| job.judge(&seen, name.as_deref()));
        }
        if active.iter().all(|job| job.insertion().is_some()) {
            return Ok(edits);
        }
    }
}
