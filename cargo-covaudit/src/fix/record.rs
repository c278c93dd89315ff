//! `fix --record`: revises the plan until its cases compile, and each that fails stands alone and
//! pending; then has the results of the others frozen.
//!
//! Invariant: a new case that earns coverage afterwards has passed, just as it is written.

use std::time::Duration;

use covaudit_engine::audit::Auditor;
use covaudit_engine::fix::{self, Added, Change, Plan, Request, Runnable, Setback, Trouble, Way};
use covaudit_engine::prose;
use covaudit_engine::rustfmt::Rustfmt;

use super::cargo::CompileError;
use super::outcome::{Outcome, Trial};
use super::report::Report;
use super::stage::{Stage, combined};
use super::trials::Trials;
use crate::Failure;
use crate::session::Session;

pub struct Recorder<'a> {
    pub session: &'a Session,
    pub auditor: &'a mut Auditor,
    pub requests: &'a [Request<'a>],
    pub timeout: Duration,
}

/// What earlier rounds have shown.
#[derive(Default)]
struct History {
    setbacks: Vec<Setback>,
    /// The cases that were seen to fail by themselves.
    faults: Vec<Trial>,
    /// Rows go back into their table only once, so that the rounds end.
    has_released: bool,
}

impl Recorder<'_> {
    pub fn run(mut self, mut plan: Plan) -> Result<(Vec<Change>, Report), Failure> {
        let mut tests = self.runnables(&plan)?;
        if tests.is_empty() {
            return Ok((fix::apply(&plan.edits), Report::of(plan)));
        }
        let workspace = self.auditor.workspace()?;
        let mut stage = Stage::new(&self.session.scope, &workspace, self.timeout)?;
        let mut history = History::default();
        loop {
            let cases = prose::count(tests.len(), "case");
            self.session.console.note(&format_args!("building {cases} in a scratch copy"));
            let (changes, mut trials) = (fix::apply(&plan.edits), Trials::new(tests));
            let probes = trials.probes();
            let errors = stage.build(&combined(&changes, &probes), &trials.tests())?;
            if errors.is_empty() {
                self.session.console.note(&"running each case twice");
                trials.observe(&stage, &history.faults)?;
                if !history.learn(&plan, &trials.all) {
                    let expectations = trials.confirm(&mut stage, &changes)?;
                    let report = Report { plan, trials: Some(trials.all) };
                    return Ok((combined(&changes, &expectations), report));
                }
            } else {
                let is_within = |error: &_, test: &_| stage.is_within(error, test, &probes);
                // A row may stand in a constant, far from its test.
                let is_beside_row = |error: &_, test: &Runnable| {
                    test.added.is_some_and(|index| plan.added[index].way == Way::Table)
                        && stage.is_in_file(error, test)
                };
                let blamed = blame(&errors, &plan, &trials.all, is_within)
                    .or_else(|| blame(&errors, &plan, &trials.all, is_beside_row));
                history.setbacks.extend(blamed.ok_or_else(|| {
                    format!(
                        "the tests do not compile, so no file was changed:\n{}",
                        errors[0].rendered
                    )
                })?);
            }
            let (files, setbacks) = (&self.session.files, &history.setbacks);
            plan = fix::plan_otherwise(self.auditor, files, self.requests, setbacks, &Rustfmt)?;
            tests = self.runnables(&plan)?;
        }
    }

    fn runnables(&mut self, plan: &Plan) -> Result<Vec<Runnable>, Failure> {
        Ok(fix::runnables(self.auditor, &self.session.files, self.requests, plan)?)
    }
}

/// The new cases that the errors are in, if there are any.
fn blame(
    errors: &[CompileError],
    plan: &Plan,
    trials: &[Trial],
    is_blamed: impl Fn(&CompileError, &Runnable) -> bool,
) -> Option<Vec<Setback>> {
    let setback = |Trial { test, .. }: &Trial| {
        let case = plan.added[test.added?].clone();
        let message = errors.iter().find(|error| is_blamed(error, test))?.rendered.clone();
        Some(Setback { case, trouble: Trouble::Uncompiled, message })
    };
    Some(trials.iter().filter_map(setback).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

impl History {
    /// Takes in a round's results, and says whether they call for another plan.
    ///
    /// One bad row fails its whole table. So all new rows of that table are first held back, each in
    /// a test of its own, and those that then pass are put back.
    fn learn(&mut self, plan: &Plan, trials: &[Trial]) -> bool {
        let (mut is_revised, may_release) = (false, !self.has_released);
        for Trial { test, outcome } in trials {
            let case: Option<&Added> = test.added.map(|index| &plan.added[index]);
            let is_row = case.is_some_and(|case| matches!(case.way, Way::Table | Way::Template));
            let is_counted = test.placeholder.is_none();
            if outcome.is_fault() && !(is_row && is_counted) {
                self.faults.push(Trial { test: test.clone(), outcome: outcome.clone() });
            }
            let Some(case) = case else { continue };
            if is_counted && !outcome.is_good() {
                let (case, message) = (case.clone(), outcome.reason());
                self.setbacks.push(Setback { case, trouble: Trouble::Failed, message });
                is_revised = true;
            } else if is_row && !is_counted && *outcome == Outcome::Passed && may_release {
                self.setbacks.retain(|it| {
                    it.trouble != Trouble::Failed
                        || (it.case.request, &it.case.row) != (case.request, &case.row)
                });
                (is_revised, self.has_released) = (true, true);
            }
        }
        is_revised
    }
}
