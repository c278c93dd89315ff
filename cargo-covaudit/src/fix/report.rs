//! What `fix` did, what is left, and why.

use std::collections::BTreeMap;

use covaudit_engine::audit::{Audit, SpaceAudit, Status};
use covaudit_engine::fix::{self, Added, Plan, Refused, Request, Way};
use covaudit_engine::prose;
use covaudit_engine::space::{ParamId, Row, Verdict};

use super::outcome::{Outcome, Trial};
use crate::render::phrase;
use crate::render::style::{GOOD, STRONG, WARN, paint, visible};
use crate::session::Session;

/// How many cases are listed for one reason, and how many shared combinations.
const MAX_LISTED: usize = 8;

const RUN_THEM: &str =
    "Cases that came with a check count now, but have not been run: run `cargo test`.";
const FILL_THEM: &str =
    "Pending cases end in a `todo!`. Replace each with a check, or freeze today's results:";
const REVIEW_THEM: &str =
    "Recorded values describe today's behaviour, right or wrong: review them before you commit.";
const STILL_RED: &str =
    "A pending case earns nothing, and `cargo test` fails for as long as it has its `todo!`.";

pub struct Report {
    pub plan: Plan,
    /// `None` if nothing was run.
    pub trials: Option<Vec<Trial>>,
}

/// Whether the files are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    DryRun,
}

/// The part of a report that is about one space.
struct Section<'a> {
    space: &'a SpaceAudit,
    added: Vec<&'a Added>,
    refused: Vec<&'a Refused>,
    trials: Vec<&'a Trial>,
}

impl Report {
    pub fn of(plan: Plan) -> Self {
        Self { plan, trials: None }
    }

    pub fn is_complete(&self) -> bool {
        self.plan.refused.is_empty() && self.outcomes().all(Outcome::is_good)
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.trials.iter().flatten().map(|trial| &trial.outcome)
    }

    pub fn render(
        &self,
        session: &Session,
        audit: &Audit,
        requests: &[Request],
        mode: Mode,
    ) -> String {
        let mut sections: Vec<Section> = requests.iter().map(|it| Section::new(it.space)).collect();
        self.plan.added.iter().for_each(|it| sections[it.request].added.push(it));
        self.plan.refused.iter().for_each(|it| sections[it.request].refused.push(it));
        self.trials.iter().flatten().for_each(|it| sections[it.test.request].trials.push(it));
        let mut lines: Vec<String> = sections.iter().flat_map(|it| it.lines(audit, mode)).collect();
        let hints = self.hints(session, &sections, mode);
        if !hints.is_empty() && !session.console.quiet {
            lines.push(String::new());
            lines.extend(hints);
        }
        lines.join("\n") + "\n"
    }

    /// What the user should do next.
    fn hints(&self, session: &Session, sections: &[Section], mode: Mode) -> Vec<String> {
        let is_unrun = self.trials.is_none() && mode == Mode::Write;
        let mut hints = Vec::new();
        if is_unrun && self.plan.added.iter().any(|added| !added.is_pending) {
            hints.push(RUN_THEM.to_owned());
        }
        if is_unrun && sections.iter().any(|section| section.pending().next().is_some()) {
            let command = session.scope.command_line("fix --record");
            hints.push(format!("{FILL_THEM}\n  {}", visible(&command)));
        }
        if self.outcomes().any(|outcome| *outcome == Outcome::Recorded) {
            hints.push(REVIEW_THEM.to_owned());
        }
        if mode == Mode::Write && !self.outcomes().all(Outcome::is_good) {
            hints.push(STILL_RED.to_owned());
        }
        hints
    }
}

impl<'a> Section<'a> {
    fn new(space: &'a SpaceAudit) -> Self {
        Self { space, added: Vec::new(), refused: Vec::new(), trials: Vec::new() }
    }

    fn lines(&self, audit: &Audit, mode: Mode) -> Vec<String> {
        let cases = prose::count(self.added.len(), "case");
        let deed = match mode {
            _ if self.added.is_empty() && self.refused.is_empty() => "no case to add".to_owned(),
            Mode::DryRun => format!("would add {cases}"),
            Mode::Write => format!("added {cases}"),
        };
        let describe = |row: &Row| self.space.describe(row.known());
        let refused = self.refused.iter().map(|it| (it.reason.clone(), describe(&it.row)));
        let left =
            self.trials.iter().filter(|it| !it.outcome.is_good()).map(|Trial { test, outcome }| {
                (outcome.reason(), format!("{} ({})", describe(&test.row), test.test))
            });
        let details = [
            self.places(audit),
            self.successes(),
            by_reason("not written", refused),
            by_reason("still pending", left),
            self.suspects(),
            vec![self.coverage(mode)],
        ];
        let title = format!("{}: {deed}", paint(STRONG, &phrase::title(audit, self.space)));
        [title]
            .into_iter()
            .chain(details.iter().flatten().map(|line| format!("  {line}")))
            .collect()
    }

    fn places(&self, audit: &Audit) -> Vec<String> {
        let mut places: BTreeMap<_, usize> = BTreeMap::new();
        for added in &self.added {
            *places.entry((added.at.path(), how(added.way))).or_default() += 1;
        }
        let line = |((path, how), number)| {
            format!("{number} in {}, {how}", visible(&audit.display_path(path)))
        };
        places.into_iter().map(line).collect()
    }

    fn successes(&self) -> Vec<String> {
        let line = |(outcome, words): (Outcome, &str)| {
            let number = self.trials.iter().filter(|trial| trial.outcome == outcome).count();
            (number > 0).then(|| format!("{} {words}", paint(GOOD, &number.to_string())))
        };
        let kinds =
            [(Outcome::Recorded, "recorded"), (Outcome::Passed, "passed a check that was there")];
        kinds.into_iter().filter_map(line).collect()
    }

    /// Names the combinations that several failing cases hold, and no passing row.
    fn suspects(&self) -> Vec<String> {
        let space = self.space;
        let cells = |row: &Row| space.space().param_ids().map(|it| row.get(it)).collect::<Vec<_>>();
        let failing: Vec<_> = self.tried(Outcome::is_fault).map(cells).collect();
        if failing.len() < 2 {
            return Vec::new();
        }
        let passing: Vec<_> =
            self.tried(Outcome::is_good).chain(self.earning()).map(cells).collect();
        let line = |suspect: &fix::Suspect| {
            let row = &failing[suspect.failing[0]];
            let values = suspect.params.iter().filter_map(|&it| Some((ParamId(it), row[it]?)));
            format!(
                "  - {} ({} of {})",
                visible(&space.describe(values)),
                suspect.failing.len(),
                failing.len()
            )
        };
        let mut lines: Vec<_> =
            fix::suspects(&failing, &passing).iter().take(MAX_LISTED).map(line).collect();
        if !lines.is_empty() {
            lines.insert(
                0,
                "Only failing cases hold these combinations; each may be a bug, or a missing rule:"
                    .to_owned(),
            );
        }
        lines
    }

    fn coverage(&self, mode: Mode) -> String {
        let tally = |more: &[&Row]| {
            let more = more.iter().copied().filter(|row| self.is_valid(row));
            self.space.goal().measure(self.earning().chain(more)).tally()
        };
        let counted = self.added.iter().filter(|added| !added.is_pending).map(|added| &added.row);
        let mut rows: Vec<&Row> = counted.chain(self.tried(Outcome::is_good)).collect();
        let now = tally(&rows);
        rows.extend(self.pending());
        let later = tally(&rows).covered;
        let verb = if mode == Mode::DryRun { "would cover" } else { "covers" };
        let line =
            format!("{verb} {} of {} feasible {}s", now.covered, now.feasible, self.space.noun());
        if later > now.covered {
            format!("{line}, and {later} once all its cases pass")
        } else if self.trials.is_empty() && self.added.iter().any(|added| !added.is_pending) {
            format!("{line}, if its new cases pass")
        } else {
            line
        }
    }

    fn earning(&self) -> impl Iterator<Item = &'a Row> {
        self.space.earning().map(|row| &row.values)
    }

    /// The rows that were pending before any recording, old and new.
    fn pending(&self) -> impl Iterator<Item = &'a Row> {
        let old = self.space.rows.iter().filter(|row| row.status == Status::Pending);
        let new = self.added.iter().filter(|added| added.is_pending);
        old.map(|row| &row.values).chain(new.map(|added| &added.row))
    }

    /// The valid rows that were run, and had such an outcome.
    fn tried(&self, is_wanted: fn(&Outcome) -> bool) -> impl Iterator<Item = &'a Row> {
        let trials = self.trials.iter().filter(move |trial| is_wanted(&trial.outcome));
        trials.map(|trial| &trial.test.row).filter(|row| self.is_valid(row))
    }

    fn is_valid(&self, row: &Row) -> bool {
        self.space.space().judge(row) == Verdict::Valid
    }
}

fn how(way: Way) -> &'static str {
    match way {
        Way::Template => "from the template",
        Way::Table => "in a table that was there",
        Way::Neighbour => "modelled on the nearest test",
        Way::Signature => "from the signature, with made-up inputs",
    }
}

/// Lists cases, those with one reason together.
fn by_reason(label: &str, cases: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut reasons: Vec<(String, Vec<String>)> = Vec::new();
    for (reason, case) in cases {
        match reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, cases)) => cases.push(case),
            None => reasons.push((reason, vec![case])),
        }
    }
    let mut lines = Vec::new();
    for (reason, cases) in reasons {
        let reason = reason.lines().map(visible).collect::<Vec<_>>().join("\n      ");
        lines.push(format!("{} {}: {reason}", cases.len(), paint(WARN, label)));
        lines.extend(cases.iter().take(MAX_LISTED).map(|case| format!("  - {}", visible(case))));
        if cases.len() > MAX_LISTED {
            lines.push(format!("  - and {} more", cases.len() - MAX_LISTED));
        }
    }
    lines
}
