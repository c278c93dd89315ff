//! One case on its way through the attempts to write it.

use super::insertion::Insertion;
use super::plan::{Added, Refused, Setback, Trouble, Way};
use super::task::Case;
use super::ways::{Attempt, Standing, Ways};
use crate::audit::{AuditRow, Earns, Status};
use crate::scan::{Call, Reach};
use crate::space::ParamId;

/// How often a case that does not compile is written in another way.
const MAX_REWRITES: usize = 2;

/// A call in the edited text, with its row.
pub type Seen<'s> = (&'s Call, AuditRow);

pub struct Job<'a, 't, 'p> {
    pub request: usize,
    pub ways: &'a Ways<'t, 'p>,
    case: &'a Case<'t>,
    standing: Standing,
    /// Those that are left, each with its rank.
    attempts: Box<dyn Iterator<Item = (usize, Attempt)> + 'a>,
    proposal: Option<Proposal>,
    /// What the last scan made of the proposal.
    confirmed: Option<Added>,
    /// Why the best attempt failed.
    reason: Option<String>,
}

struct Proposal {
    insertion: Insertion,
    way: Way,
    rank: usize,
}

impl<'a, 't, 'p> Job<'a, 't, 'p> {
    pub fn new(
        request: usize,
        ways: &'a Ways<'t, 'p>,
        case: &'a Case<'t>,
        setbacks: &[Setback],
    ) -> Self {
        let own = |trouble: Trouble| {
            setbacks.iter().filter(move |it| {
                it.trouble == trouble && it.case.request == request && it.case.row == *case.row
            })
        };
        let (uncompiled, failed) = (|| own(Trouble::Uncompiled), own(Trouble::Failed).next());
        let first = uncompiled().map(|it| it.case.rank + 1).max().unwrap_or(0);
        // Another attempt might lack the very check that the case fails.
        let (ranks, standing) = match failed {
            Some(failed) => (first.max(failed.case.rank)..failed.case.rank + 1, Standing::Failing),
            None if uncompiled().count() > MAX_REWRITES => (0..0, Standing::Untried),
            None => (first..usize::MAX, Standing::Untried),
        };
        Self {
            request,
            ways,
            case,
            standing,
            attempts: Box::new(ways.attempts(case).enumerate().take(ranks.end).skip(ranks.start)),
            proposal: None,
            confirmed: None,
            reason: failed.or_else(|| uncompiled().next()).map(Setback::reason),
        }
    }

    /// Moves on to the next attempt that can be written, unless one stands.
    pub fn propose(&mut self) {
        while self.proposal.is_none()
            && let Some((rank, attempt)) = self.attempts.next()
        {
            match self.ways.insertion(attempt, self.case, self.standing) {
                Ok(insertion) => {
                    self.proposal = Some(Proposal { insertion, way: attempt.way(), rank });
                }
                Err(reason) => self.fail(reason),
            }
        }
    }

    pub fn insertion(&self) -> Option<&Insertion> {
        self.proposal.as_ref().map(|proposal| &proposal.insertion)
    }

    /// Confirms or drops the proposal. `seen` are the calls of its space in the edited text, and
    /// `name` is that of its test, if that is new.
    pub fn judge(&mut self, seen: &[Seen], name: Option<&str>) {
        let Some(Proposal { insertion, way, rank }) = &self.proposal else { return };
        let is_own = |(call, _): &&Seen| {
            name.is_none_or(|name| call.test.name.rsplit("::").next() == Some(name))
        };
        let own = || seen.iter().filter(is_own);
        let same = || own().filter(|(_, row)| row.values == *self.case.row);
        let breaks_rule = matches!(insertion, Insertion::Test(_))
            && own().any(|(_, row)| row.status == Status::Forbidden);
        match same().find(|(_, row)| !breaks_rule && self.is_intended(row)) {
            Some((call, row)) => {
                self.confirmed = Some(Added {
                    request: self.request,
                    row: self.case.row.clone(),
                    way: *way,
                    test: call.test.name.clone(),
                    at: insertion.place(),
                    is_pending: row.status == Status::Pending,
                    rank: *rank,
                });
            }
            None => {
                let nearest = same().next().or_else(|| name.and(own().next()));
                self.fail(self.complaint(nearest, *way));
            }
        }
    }

    pub fn finish(self) -> Result<Added, Refused> {
        self.confirmed.ok_or_else(|| Refused {
            request: self.request,
            row: self.case.row.clone(),
            reason: self.reason.unwrap_or_else(|| "the selected tests have no place for it".into()),
        })
    }

    fn is_intended(&self, row: &AuditRow) -> bool {
        match self.standing {
            _ if row.status == Status::Pending => true,
            Standing::Failing => false,
            Standing::Untried if self.case.is_rejection => row.earns == Earns::Rejections,
            Standing::Untried => row.status == Status::Counted,
        }
    }

    fn fail(&mut self, reason: String) {
        (self.proposal, self.confirmed) = (None, None);
        self.reason.get_or_insert(reason);
    }

    fn complaint(&self, seen: Option<&Seen>, way: Way) -> String {
        let Some((call, row)) = seen else {
            return match way {
                Way::Signature => {
                    "a test with made-up inputs would not reach the call; \
                                   write one test, or give the space a `template`"
                }
                _ => "a scan of its new test, among the selected tests, would not find the call",
            }
            .to_owned();
        };
        let space = self.ways.task.space.space();
        let differs = |&param: &ParamId| row.values.get(param) != self.case.row.get(param);
        match (space.param_ids().find(differs), &call.reach) {
            (Some(param), _) => {
                let value = match row.values.get(param) {
                    Some(value) => format!("`{}`", space.label(param, value)),
                    None => "unknown".to_owned(),
                };
                format!("in its new test `{}` would be {value}", space.param(param).name)
            }
            (None, Reach::Uncertain(doubt)) => format!("in its new test the call {}", doubt.reason),
            (None, _) => format!("its new test would be {}, and earn nothing", row.status.name()),
        }
    }
}
