//! What `fix` did, what is left, and why.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use covaudit_engine::audit::{Audit, SpaceAudit, Status};
use covaudit_engine::fix::{self, Check, Plan, Request, Runnable, Way};
use covaudit_engine::prose;
use covaudit_engine::space::{ParamId, Row, Verdict};

use crate::render::phrase;
use crate::render::style::{BAD, GOOD, STRONG, WARN, paint, visible};
use crate::session::Session;

/// How many cases are listed for one reason, and how many shared combinations.
const MAX_LISTED: usize = 8;

pub struct Report {
    pub plan: Plan,
    /// `None` if nothing was run.
    pub trials: Option<Vec<Trial>>,
}

/// One case that `--record` ran.
pub struct Trial {
    pub request: usize,
    pub test: Runnable,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It has a check of its own, which holds.
    Passed,
    Recorded,
    Failed(String),
    TimedOut(Duration),
    /// It is one of too many new rows in a table that fails.
    TableFails,
    Differs(String, String),
    Unsteady,
    HoldsPath,
    TooLarge(usize),
    Unprintable,
    NotCompiled(String),
}

impl Outcome {
    fn is_good(&self) -> bool {
        matches!(self, Self::Passed | Self::Recorded)
    }

    /// Whether it speaks against the options, not against the test.
    fn is_fault(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::TimedOut(_) | Self::Differs(..) | Self::Unsteady)
    }

    fn reason(&self) -> String {
        match self {
            Self::Passed | Self::Recorded => String::new(),
            Self::Failed(message) => message.clone(),
            Self::TimedOut(limit) => {
                format!("it ran past the limit of {} s; `--timeout` raises that", limit.as_secs())
            }
            Self::TableFails => "its table fails, on this row or on another".to_owned(),
            Self::Differs(first, second) => format!(
                "two runs gave different results:\n{}\n{}",
                prose::abridged(first),
                prose::abridged(second)
            ),
            Self::Unsteady => "it does not behave the same in every run".to_owned(),
            Self::HoldsPath => "its result holds the path of the crate's folder".to_owned(),
            Self::TooLarge(bytes) => format!(
                "its result of {bytes} bytes is too long to review; let its `todo!` show a part"
            ),
            Self::Unprintable => {
                "its result has no `Debug` text; replace its `todo!` with a check".to_owned()
            }
            Self::NotCompiled(message) => format!("its expectation does not compile:\n{message}"),
        }
    }
}

impl Report {
    pub fn of(plan: Plan) -> Self {
        Self { plan, trials: None }
    }

    pub fn is_complete(&self) -> bool {
        self.plan.refused.is_empty()
            && self.trials.iter().flatten().all(|trial| trial.outcome.is_good())
    }

    pub fn render(
        &self,
        session: &Session,
        audit: &Audit,
        requests: &[Request],
        is_dry: bool,
    ) -> String {
        let mut out = String::new();
        for (index, request) in requests.iter().enumerate() {
            self.space(&mut out, audit, index, request.space, is_dry);
        }
        let is_pending =
            |request: &Request| request.space.rows.iter().any(|row| row.status == Status::Pending);
        let hint = match &self.trials {
            _ if session.console.quiet => String::new(),
            None if !is_dry && (self.plan.added.iter().any(|added| added.is_pending) || requests.iter().any(is_pending)) => {
                format!("Pending cases end in a `todo!`. Replace each with a check, or freeze today's results:\n  {}\n", visible(&session.scope.command_line("fix --record")))
            }
            Some(trials) if trials.iter().any(|trial| trial.outcome == Outcome::Recorded) => {
                "Recorded values describe today's behaviour, right or wrong: review them before you commit.\n".to_owned()
            }
            _ => String::new(),
        };
        if hint.is_empty() { out } else { format!("{out}\n{hint}") }
    }

    fn space(
        &self,
        out: &mut String,
        audit: &Audit,
        request: usize,
        space: &SpaceAudit,
        is_dry: bool,
    ) {
        let added: Vec<_> =
            self.plan.added.iter().filter(|added| added.request == request).collect();
        let trials: Vec<_> =
            self.trials.iter().flatten().filter(|trial| trial.request == request).collect();
        let refused: Vec<_> =
            self.plan.refused.iter().filter(|refused| refused.request == request).collect();
        let count =
            |outcome: Outcome| trials.iter().filter(|trial| trial.outcome == outcome).count();
        let title = paint(STRONG, &phrase::title(audit, space));
        let deed = match (added.len(), is_dry) {
            (0, _) if refused.is_empty() => "no case to add".to_owned(),
            (number, true) => format!("would add {}", prose::count(number, "case")),
            (number, false) => format!("added {}", prose::count(number, "case")),
        };
        let _ = writeln!(out, "{title}: {deed}");

        let mut places: BTreeMap<_, usize> = BTreeMap::new();
        added.iter().for_each(|added| {
            *places.entry((audit.display_path(added.at.path()), how(added.way))).or_default() += 1
        });
        for ((path, how), number) in places {
            let _ = writeln!(out, "  {number} in {}, {how}", visible(&path));
        }
        for (number, words) in [
            (count(Outcome::Recorded), "recorded"),
            (count(Outcome::Passed), "passed a check that was there"),
        ] {
            let _ = write!(
                out,
                "{}",
                if number > 0 {
                    format!("  {} {words}\n", paint(GOOD, &number.to_string()))
                } else {
                    String::new()
                }
            );
        }
        list(
            out,
            &paint(WARN, "not written"),
            refused.iter().map(|it| (it.reason.clone(), space.describe(it.row.known()))),
        );
        for (is_own, label) in
            [(true, paint(BAD, "failing")), (false, paint(WARN, "still pending"))]
        {
            let left = trials.iter().filter(|trial| {
                !trial.outcome.is_good() && (trial.test.check == Check::Own) == is_own
            });
            list(
                out,
                &label,
                left.map(|trial| {
                    (
                        trial.outcome.reason(),
                        format!("{} ({})", space.describe(trial.test.row.known()), trial.test.test),
                    )
                }),
            );
        }
        shared(out, space, &trials);

        let is_valid = |row: &&Row| space.space().judge(row) == Verdict::Valid;
        let earning = || space.earning().map(|row| &row.values);
        let gained: Vec<&Row> = match self.trials {
            Some(_) => trials
                .iter()
                .filter(|trial| trial.outcome.is_good())
                .map(|trial| &trial.test.row)
                .collect(),
            None => {
                added.iter().filter(|added| !added.is_pending).map(|added| &added.row).collect()
            }
        };
        let old =
            space.rows.iter().filter(|row| row.status == Status::Pending).map(|row| &row.values);
        let all = old.chain(added.iter().map(|added| &added.row)).filter(is_valid);
        let now =
            space.goal().measure(earning().chain(gained.into_iter().filter(is_valid))).tally();
        let later = space.goal().measure(earning().chain(all)).tally();
        let _ = write!(
            out,
            "  {} {} of {} feasible {}s",
            if is_dry { "would cover" } else { "covers" },
            now.covered,
            now.feasible,
            space.noun()
        );
        let _ = writeln!(
            out,
            "{}",
            if later.covered > now.covered {
                format!(", and {} once all its cases pass", later.covered)
            } else {
                String::new()
            }
        );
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
fn list(out: &mut String, label: &str, cases: impl Iterator<Item = (String, String)>) {
    let mut reasons: Vec<(String, Vec<String>)> = Vec::new();
    for (reason, case) in cases {
        match reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, cases)) => cases.push(case),
            None => reasons.push((reason, vec![case])),
        }
    }
    for (reason, cases) in reasons {
        let lines: Vec<_> = reason.lines().map(visible).collect();
        let _ = writeln!(out, "  {} {label}: {}", cases.len(), lines.join("\n      "));
        for case in cases.iter().take(MAX_LISTED) {
            let _ = writeln!(out, "    - {}", visible(case));
        }
        let _ = write!(
            out,
            "{}",
            if cases.len() > MAX_LISTED {
                format!("    - and {} more\n", cases.len() - MAX_LISTED)
            } else {
                String::new()
            }
        );
    }
}

/// Names the combinations that several failing cases hold, and no passing row.
fn shared(out: &mut String, space: &SpaceAudit, trials: &[&Trial]) {
    let cells =
        |row: &Row| space.space().param_ids().map(|param| row.get(param)).collect::<Vec<_>>();
    let rows = |is_wanted: fn(&Outcome) -> bool| {
        let is_ordinary = |trial: &&&Trial| space.space().judge(&trial.test.row) == Verdict::Valid;
        trials
            .iter()
            .filter(is_ordinary)
            .filter(move |trial| is_wanted(&trial.outcome))
            .map(|trial| cells(&trial.test.row))
    };
    let failing: Vec<_> = rows(Outcome::is_fault).collect();
    let passing: Vec<_> =
        rows(Outcome::is_good).chain(space.earning().map(|row| cells(&row.values))).collect();
    let suspects = fix::suspects(&failing, &passing);
    if !suspects.is_empty() {
        let _ = writeln!(
            out,
            "  Only failing cases hold these combinations; each may be a bug, or a missing rule:"
        );
    }
    for suspect in suspects.iter().take(MAX_LISTED) {
        let values = suspect
            .params
            .iter()
            .filter_map(|&param| Some((ParamId(param), failing[suspect.failing[0]][param]?)));
        let _ = writeln!(
            out,
            "    - {} ({} of {})",
            visible(&space.describe(values)),
            suspect.failing.len(),
            failing.len()
        );
    }
}
