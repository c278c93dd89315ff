//! Runs the cases of one plan, and turns what they give into their expectations.
//!
//! Invariant: an expectation is kept only if two runs gave its value, and its test then compiled
//! and passed just as it is written.

use std::fs;

use covaudit_engine::fix::{self, Awaited, Change, Form, Observed, Recording, Runnable};
use covaudit_engine::rustfmt::Rustfmt;
use covaudit_engine::text::Edit;

use super::outcome::{Outcome, Trial};
use super::stage::{Stage, combined};
use crate::Failure;

/// Nobody reviews a result of more bytes than this.
const MAX_RESULT_BYTES: usize = 10_000;

pub struct Trials {
    /// Each has `Passed` until something speaks against it.
    pub all: Vec<Trial>,
    /// For each, the first that ends in the same placeholder, as when a test serves two spaces.
    leaders: Vec<usize>,
    observed: Vec<Option<Observed>>,
}

impl Trials {
    pub fn new(tests: Vec<Runnable>) -> Self {
        let leader = |(index, test): (usize, &Runnable)| {
            let shares = |other: &Runnable| other.placeholder == test.placeholder;
            test.placeholder.as_ref().and_then(|_| tests.iter().position(shares)).unwrap_or(index)
        };
        let leaders = tests.iter().enumerate().map(leader).collect();
        let trial = |test: Runnable| {
            let outcome = match test.placeholder.as_ref().map(|it| &it.awaits) {
                Some(Awaited::Check) => Outcome::Unprintable,
                Some(Awaited::Panic) => Outcome::NoPanic,
                _ => Outcome::Passed,
            };
            Trial { test, outcome }
        };
        Self {
            leaders,
            observed: vec![None; tests.len()],
            all: tests.into_iter().map(trial).collect(),
        }
    }

    pub fn tests(&self) -> Vec<&Runnable> {
        self.all.iter().map(|trial| &trial.test).collect()
    }

    /// The edits that put a probe in place of each placeholder.
    pub fn probes(&self) -> Vec<Edit> {
        let probe = |index: usize| {
            let placeholder = self.all[index].test.placeholder.as_ref()?;
            Some(Edit { at: placeholder.at.clone(), text: placeholder.probe(&index.to_string())? })
        };
        (0..self.all.len())
            .filter(|&index| self.leaders[index] == index)
            .filter_map(probe)
            .collect()
    }

    /// Runs every case twice on a stage that has the probes. `faults` are those of earlier rounds.
    pub fn observe(&mut self, stage: &Stage, faults: &[Trial]) -> Result<(), Failure> {
        let earlier = |test: &Runnable| {
            let is_same = |old: &&Trial| (&old.test.test, &old.test.row) == (&test.test, &test.row);
            faults.iter().find(is_same).map(|old| &old.outcome)
        };
        // Nobody should wait twice for a time limit.
        for trial in &mut self.all {
            if let Some(outcome @ Outcome::TimedOut(_)) = earlier(&trial.test) {
                trial.outcome = outcome.clone();
            }
        }
        self.run_once(stage)?;
        self.run_once(stage)?;
        for trial in self.all.iter_mut().filter(|trial| trial.outcome == Outcome::Passed) {
            if earlier(&trial.test).is_some() {
                trial.outcome = Outcome::Unsteady;
            }
        }
        Ok(())
    }

    fn run_once(&mut self, stage: &Stage) -> Result<(), Failure> {
        let (folder, open) = (tempfile::tempdir()?, self.passing());
        let results = stage.run(&self.tests_at(&open), folder.path())?;
        for (index, result) in open.into_iter().zip(results) {
            let report = fs::read_to_string(folder.path().join(self.leaders[index].to_string()));
            let now = report.ok().and_then(|report| Observed::parse(&report));
            self.all[index].outcome = match (result, &self.observed[index], &now) {
                (Outcome::Passed, _, None) if self.all[index].test.placeholder.is_some() => {
                    Outcome::Failed("it never reaches its placeholder".to_owned())
                }
                (Outcome::Passed, Some(first), Some(second)) if first != second => {
                    Outcome::Differs(first.debug.clone(), second.debug.clone())
                }
                (Outcome::Passed, Some(_), Some(it)) if stage.is_named_in(&it.debug) => {
                    Outcome::HoldsPath
                }
                (Outcome::Passed, _, Some(it)) if it.debug.len() > MAX_RESULT_BYTES => {
                    Outcome::TooLarge(it.debug.len())
                }
                (result, ..) => result,
            };
            self.observed[index] = now;
        }
        Ok(())
    }

    /// Builds and runs the expectations as they will be written, and keeps those that pass. One that
    /// does not gets a second chance as `Debug` text.
    pub fn confirm(&mut self, stage: &mut Stage, changes: &[Change]) -> Result<Vec<Edit>, Failure> {
        let mut forms = vec![Form::Natural; self.all.len()];
        loop {
            self.fail_together();
            let mut open = self.passing();
            open.retain(|&index| self.observed[index].is_some());
            let recordings = open.iter().filter_map(|&index| self.recording(index, forms[index]));
            let edits = fix::expectations(&recordings.collect::<Vec<_>>(), &Rustfmt);
            let results = verdicts(stage, changes, &edits, &self.tests_at(&open))?;
            let is_settled = results.iter().all(Outcome::is_good);
            for (index, result) in open.into_iter().zip(results) {
                let trial = &mut self.all[index];
                let awaits = trial.test.placeholder.as_ref().map(|it| &it.awaits);
                match (result, forms[index]) {
                    (_, _) if is_settled && awaits != Some(&Awaited::Pass) => {
                        trial.outcome = Outcome::Recorded;
                    }
                    (Outcome::Passed, _) => {}
                    (_, Form::Natural) => forms[index] = Form::DebugText,
                    (result, Form::DebugText) => trial.outcome = result,
                }
            }
            if is_settled {
                return Ok(edits);
            }
        }
    }

    /// A placeholder stays for all its cases if it stays for one.
    fn fail_together(&mut self) {
        for (index, &leader) in self.leaders.iter().enumerate() {
            if !self.all[index].outcome.is_good() && self.all[leader].outcome.is_good() {
                self.all[leader].outcome = self.all[index].outcome.clone();
            }
        }
        for (index, &leader) in self.leaders.iter().enumerate() {
            self.all[index].outcome = self.all[leader].outcome.clone();
        }
    }

    fn recording(&self, index: usize, form: Form) -> Option<Recording<'_>> {
        let test = (self.leaders[index] == index).then(|| &self.all[index].test)?;
        let (placeholder, observed) = (test.placeholder.as_ref()?, self.observed[index].as_ref()?);
        Some(Recording { placeholder, dialect: &test.dialect, observed, form })
    }

    fn passing(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| self.all[index].outcome == Outcome::Passed).collect()
    }

    fn tests_at(&self, indices: &[usize]) -> Vec<&Runnable> {
        indices.iter().map(|&index| &self.all[index].test).collect()
    }
}

/// How each test fares with `edits` on top of `changes`. If some do not compile, none is run, and
/// the others pass for now.
fn verdicts(
    stage: &mut Stage,
    changes: &[Change],
    edits: &[Edit],
    tests: &[&Runnable],
) -> Result<Vec<Outcome>, Failure> {
    let errors = stage.build(&combined(changes, edits), tests)?;
    if errors.is_empty() {
        let results = stage.run(tests, tempfile::tempdir()?.path())?.into_iter();
        return Ok(results.map(|it| if it.is_good() { it } else { Outcome::Unsteady }).collect());
    }
    let own = |test| errors.iter().find(|error| stage.is_within(error, test, edits));
    let unplaced = errors.first().filter(|_| tests.iter().all(|test| own(test).is_none()));
    let verdict = |test| match own(test).or(unplaced) {
        Some(error) => Outcome::NotCompiled(error.rendered.clone()),
        None => Outcome::Passed,
    };
    Ok(tests.iter().copied().map(verdict).collect())
}
