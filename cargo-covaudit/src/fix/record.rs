//! `fix --record`: builds and runs the new and pending cases in a scratch copy, and turns what they
//! give into their expectations.
//!
//! Invariant: an expectation is written only if two runs gave its value, and its test then compiled
//! and passed just as it is written.

use std::fs;
use std::time::Duration;

use covaudit_engine::audit::{Audit, Auditor};
use covaudit_engine::fix::{
    self, Added, Change, Check, Form, Observed, Plan, Recording, Request, Runnable,
};
use covaudit_engine::prose;
use covaudit_engine::rustfmt::Rustfmt;
use covaudit_engine::text::Edit;

use super::cargo::{Cargo, CompileError, Ran};
use super::report::{Outcome, Report, Trial};
use super::scratch::Scratch;
use super::stage::{Stage, combined};
use crate::Failure;
use crate::session::Session;

/// How often a case that does not compile is written in another way.
const MAX_REWRITES: usize = 2;
/// Nobody reviews a result of more bytes than this.
const MAX_RESULT_BYTES: usize = 10_000;
/// A failing table is rebuilt with one new row at a time, if it has no more than these.
const MAX_ISOLATED: usize = 24;

struct Recorder<'a> {
    session: &'a Session,
    auditor: &'a mut Auditor,
    audit: &'a Audit,
    requests: &'a [Request<'a>],
    cargo: Cargo<'a>,
    stage: Stage,
    timeout: Duration,
}

/// A test to run, with the index of its space among the requests.
type Case = (usize, Runnable);

pub fn run<'a>(
    session: &'a Session,
    auditor: &'a mut Auditor,
    audit: &'a Audit,
    requests: &'a [Request<'a>],
    plan: Plan,
    timeout: Duration,
) -> Result<(Vec<Change>, Report), Failure> {
    let workspace = audit.workspace.as_deref().expect("a space with a `call` has a workspace");
    if plan.added.is_empty() && fix::runnables(auditor, &session.files, requests, &[])?.is_empty() {
        return Ok((Vec::new(), Report::of(plan)));
    }
    let scratch = Scratch::new(&workspace.root)
        .map_err(|error| format!("cannot make a scratch copy: {error}"))?;
    let cargo = Cargo::new(&session.scope, workspace, scratch.root(), timeout)?;
    let mut recorder =
        Recorder { session, auditor, audit, requests, cargo, stage: Stage::new(scratch), timeout };

    let (plan, cases) = recorder.build(plan)?;
    let changes = fix::apply(&plan.edits);
    let (mut outcomes, observed) = recorder.observe(&cases)?;
    let expectations = recorder.confirm(&changes, &cases, &observed, &mut outcomes)?;
    recorder.isolate(&cases, &mut outcomes)?;
    let trials = cases.into_iter().zip(outcomes).map(|((request, test), outcome)| Trial {
        request,
        test,
        outcome,
    });
    Ok((combined(&changes, &expectations), Report { trials: Some(trials.collect()), plan }))
}

impl Recorder<'_> {
    /// Builds the copy with a probe in each placeholder. New cases that do not compile are written
    /// in another way, or else refused.
    fn build(&mut self, mut plan: Plan) -> Result<(Plan, Vec<Case>), Failure> {
        let (mut requests, mut failed) = (self.requests.to_vec(), Vec::<(Added, String)>::new());
        loop {
            let cases = self.cases(&plan)?;
            self.session
                .console
                .note(&format!("building {} in a scratch copy", prose::count(cases.len(), "case")));
            let probes: Vec<Edit> = cases
                .iter()
                .enumerate()
                .filter_map(|(index, (_, test))| probe(index, test, &cases))
                .collect();
            self.stage.show(&combined(&fix::apply(&plan.edits), &probes))?;
            let errors =
                self.cargo.build(&cases.iter().map(|(_, test)| test).collect::<Vec<_>>())?;
            if errors.is_empty() {
                // Whatever else was tried, the first attempt's error is the one worth reading.
                for (first, message) in &failed {
                    let is_same =
                        |request: usize, row: &_| request == first.request && *row == first.row;
                    let is_told = plan.refused.iter().any(|it| {
                        is_same(it.request, &it.row) && it.reason.starts_with(NOT_COMPILED)
                    });
                    if !is_told && !plan.added.iter().any(|it| is_same(it.request, &it.row)) {
                        plan.refused.retain(|it| !is_same(it.request, &it.row));
                        plan.refused.push(fix::Refused {
                            request: first.request,
                            row: first.row.clone(),
                            reason: format!("{NOT_COMPILED}\n{message}"),
                        });
                    }
                }
                return Ok((plan, cases));
            }
            for (added, message) in self.blame(&errors, &plan, &cases, &probes)? {
                if failed
                    .iter()
                    .filter(|(earlier, _)| {
                        (earlier.request, &earlier.row) == (added.request, &added.row)
                    })
                    .count()
                    == MAX_REWRITES
                {
                    requests[added.request].cases.retain(|row| *row != added.row);
                }
                failed.push((added, message));
            }
            let tried: Vec<&Added> = failed.iter().map(|(added, _)| added).collect();
            plan = fix::plan_otherwise(
                self.auditor,
                &self.session.files,
                &requests,
                &tried,
                &Rustfmt,
            )?;
        }
    }

    /// The tests to run once the plan is carried out.
    fn cases(&mut self, plan: &Plan) -> Result<Vec<Case>, Failure> {
        let mut files = self.session.files.clone();
        fix::apply(&plan.edits)
            .into_iter()
            .for_each(|change| files.set(change.before.path(), change.after));
        Ok(fix::runnables(self.auditor, &files, self.requests, &plan.added)?)
    }

    /// The new cases that the errors are in. It is an error if there are none.
    fn blame(
        &self,
        errors: &[CompileError],
        plan: &Plan,
        cases: &[Case],
        probes: &[Edit],
    ) -> Result<Vec<(Added, String)>, Failure> {
        let new = || {
            plan.added.iter().filter_map(|added| {
                let (_, test) = cases.iter().find(|(request, test)| {
                    *request == added.request && test.row == added.row && test.test == added.test
                })?;
                Some((added, test))
            })
        };
        let with = |is_blamed: &dyn Fn(&CompileError, &Runnable) -> bool| -> Vec<(Added, String)> {
            new()
                .filter_map(|(added, test)| {
                    Some((
                        added.clone(),
                        errors.iter().find(|error| is_blamed(error, test))?.rendered.clone(),
                    ))
                })
                .collect()
        };
        let mut blamed = with(&|error, test| self.stage.is_within(error, test, probes));
        if blamed.is_empty() {
            // A row may stand in a constant, far from its test.
            let rows = with(&|error, test| {
                test.check == Check::Own
                    && error.places.iter().any(|(path, _)| self.stage.is_copy(path, test))
            });
            blamed = rows.into_iter().filter(|(added, _)| added.way == fix::Way::Table).collect();
        }
        match blamed.is_empty() {
            true => Err(format!(
                "the tests do not compile, so no file was changed:\n{}",
                errors[0].rendered
            )
            .into()),
            false => Ok(blamed),
        }
    }

    /// Runs every case twice.
    fn observe(&self, cases: &[Case]) -> Result<(Vec<Outcome>, Vec<Option<Observed>>), Failure> {
        self.session.console.note(&"running each case twice");
        let mut outcomes: Vec<Outcome> =
            cases
                .iter()
                .map(|(_, test)| {
                    if test.check == Check::Blind { Outcome::Unprintable } else { Outcome::Passed }
                })
                .collect();
        let mut observed: Vec<Option<Observed>> = vec![None; cases.len()];
        for run in ["first", "second"] {
            let folder = self.stage.scratch.top().join(run);
            fs::create_dir(&folder)?;
            let open: Vec<usize> =
                (0..cases.len()).filter(|&index| outcomes[index] == Outcome::Passed).collect();
            let results = self
                .cargo
                .run(&open.iter().map(|&index| &cases[index].1).collect::<Vec<_>>(), &folder)?;
            for (index, ran) in open.into_iter().zip(results) {
                let report =
                    fs::read_to_string(folder.join(first_sharing(index, cases).to_string()));
                let now = report.ok().and_then(|report| Observed::parse(&report));
                let top =
                    self.stage.scratch.top().file_name().unwrap_or_default().to_string_lossy();
                outcomes[index] = match (self.outcome(ran), &observed[index], &now) {
                    (Outcome::Passed, _, None) if cases[index].1.check != Check::Own => {
                        Outcome::Failed("it never reaches its placeholder".to_owned())
                    }
                    (Outcome::Passed, Some(first), Some(second)) if first != second => {
                        Outcome::Differs(first.debug.clone(), second.debug.clone())
                    }
                    (Outcome::Passed, Some(_), Some(it)) if it.debug.contains(&*top) => {
                        Outcome::HoldsPath
                    }
                    (Outcome::Passed, _, Some(it)) if it.debug.len() > MAX_RESULT_BYTES => {
                        Outcome::TooLarge(it.debug.len())
                    }
                    (outcome, ..) => outcome,
                };
                observed[index] = now;
            }
        }
        Ok((outcomes, observed))
    }

    fn outcome(&self, ran: Ran) -> Outcome {
        match ran {
            Ran::Passed => Outcome::Passed,
            Ran::Failed(message) => Outcome::Failed(message.replace(
                &*self.stage.scratch.root().to_string_lossy(),
                &self.audit.root.to_string_lossy(),
            )),
            Ran::TimedOut => Outcome::TimedOut(self.timeout),
            Ran::Unsteady => Outcome::Unsteady,
        }
    }

    /// Builds and runs the expectations as they will be written, and keeps those that pass.
    fn confirm(
        &mut self,
        changes: &[Change],
        cases: &[Case],
        observed: &[Option<Observed>],
        outcomes: &mut [Outcome],
    ) -> Result<Vec<Edit>, Failure> {
        let mut forms = vec![Form::Natural; cases.len()];
        loop {
            let is_open = |index: usize| {
                observed[index].is_some()
                    && (0..cases.len()).all(|other| {
                        outcomes[other] == Outcome::Passed
                            || !shares(&cases[index].1, &cases[other].1)
                    })
            };
            let open: Vec<usize> = (0..cases.len()).filter(|&index| is_open(index)).collect();
            let recording = |&index: &usize| match (&cases[index].1.check, &observed[index]) {
                (Check::Placeholder(placeholder, dialect), Some(observed))
                    if first_sharing(index, cases) == index =>
                {
                    Some(Recording { placeholder, dialect, observed, form: forms[index] })
                }
                _ => None,
            };
            let edits =
                fix::expectations(&open.iter().filter_map(recording).collect::<Vec<_>>(), &Rustfmt);
            let tests: Vec<&Runnable> = open.iter().map(|&index| &cases[index].1).collect();
            self.stage.show(&combined(changes, &edits))?;
            let errors = self.cargo.build(&tests)?;
            let results: Vec<Outcome> = match errors.first() {
                None => self
                    .cargo
                    .run(&tests, self.stage.scratch.top())?
                    .into_iter()
                    .map(|ran| if ran == Ran::Passed { Outcome::Passed } else { Outcome::Unsteady })
                    .collect(),
                Some(first) => {
                    let own = |test| {
                        errors.iter().find(|error| self.stage.is_within(error, test, &edits))
                    };
                    let unplaced =
                        Some(first).filter(|_| tests.iter().all(|test| own(test).is_none()));
                    tests
                        .iter()
                        .map(|test| {
                            own(test).or(unplaced).map_or(Outcome::Passed, |error| {
                                Outcome::NotCompiled(error.rendered.clone())
                            })
                        })
                        .collect()
                }
            };
            if results.iter().all(|result| *result == Outcome::Passed) {
                open.iter().for_each(|&index| outcomes[index] = Outcome::Recorded);
                let unrecorded = outcomes.iter_mut().zip(cases).filter(|(outcome, case)| {
                    **outcome == Outcome::Passed && case.1.check != Check::Own
                });
                unrecorded.for_each(|(outcome, _)| *outcome = Outcome::Unsteady);
                return Ok(edits);
            }
            for (index, result) in
                open.into_iter().zip(results).filter(|(_, result)| *result != Outcome::Passed)
            {
                if std::mem::replace(&mut forms[index], Form::DebugText) == Form::DebugText {
                    outcomes[index] = result;
                }
            }
        }
    }

    /// Finds which of the new rows of a failing table are the ones that fail.
    fn isolate(&mut self, cases: &[Case], outcomes: &mut [Outcome]) -> Result<(), Failure> {
        let rows_of = |test: &Runnable| {
            cases
                .iter()
                .filter(|(_, other)| other.test == test.test && other.code == test.code)
                .count()
        };
        for (index, (request, test)) in cases.iter().enumerate() {
            if test.check != Check::Own || outcomes[index] == Outcome::Passed || rows_of(test) == 1
            {
                continue;
            } else if rows_of(test) > MAX_ISOLATED {
                outcomes[index] = Outcome::TableFails;
                continue;
            }
            let mut requests: Vec<Request> = self
                .requests
                .iter()
                .map(|it| Request { space: it.space, cases: Vec::new() })
                .collect();
            requests[*request].cases.push(test.row.clone());
            let plan = fix::plan(self.auditor, &self.session.files, &requests, &Rustfmt)?;
            let alone = self.cases(&plan)?;
            let Some((_, alone)) = alone.iter().find(|(_, other)| other.check == Check::Own) else {
                continue;
            };
            self.stage.show(&fix::apply(&plan.edits))?;
            if self.cargo.build(&[alone])?.is_empty() {
                outcomes[index] =
                    self.outcome(self.cargo.run(&[alone], self.stage.scratch.top())?.remove(0));
            }
        }
        Ok(())
    }
}

const NOT_COMPILED: &str = "its test does not compile:";

/// Whether two cases end in one placeholder, as when a test serves two spaces.
fn shares(one: &Runnable, other: &Runnable) -> bool {
    one.check != Check::Own && one.check == other.check
}

fn first_sharing(index: usize, cases: &[Case]) -> usize {
    cases.iter().position(|(_, other)| shares(&cases[index].1, other)).unwrap_or(index)
}

fn probe(index: usize, test: &Runnable, cases: &[Case]) -> Option<Edit> {
    let Check::Placeholder(placeholder, _) = &test.check else { return None };
    (first_sharing(index, cases) == index)
        .then(|| Edit { at: placeholder.at.clone(), text: placeholder.probe(&index.to_string()) })
}
