//! The calls of targets that one test has made so far.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashSet, FxHasher};

use super::domain::Reading;
use super::eval::{Doubt, Step, Why};
use super::watch::TargetId;

#[derive(Default)]
pub struct Recording {
    pub calls: Vec<Seen>,
    /// The calls of wrappers that are running, each with whether an inner call has filled it in.
    pub(super) wrappers: Vec<(usize, bool)>,
    pub(super) is_paused: bool,
    /// The distinct rows so far, by a hash of each.
    rows: FxHashSet<u64>,
    awaits_types: bool,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub target: TargetId,
    pub readings: Vec<Reading>,
    pub doubt: Option<Doubt>,
    /// The way to it, and last the call itself.
    pub steps: Vec<Step>,
    pub expects_failure: bool,
    pub(super) is_wrapper: bool,
}

impl Recording {
    pub fn expect_failure(&mut self, calls: Range<usize>) {
        let steps = self.calls.get(calls.start).map(|first| first.steps.len());
        let own = self
            .calls
            .get_mut(calls)
            .into_iter()
            .flatten()
            .filter(|call| Some(call.steps.len()) == steps);
        own.for_each(|call| call.expects_failure = true);
    }

    /// Starts to look within those of `calls` that are wrappers.
    pub fn follow(&mut self, calls: Range<usize>) -> Option<usize> {
        let before = self.wrappers.len();
        self.wrappers
            .extend(calls.filter(|&call| self.calls[call].is_wrapper).map(|call| (call, false)));
        (self.wrappers.len() > before).then_some(before)
    }

    pub fn is_following(&self) -> bool {
        self.wrappers.iter().any(|&(_, is_filled)| !is_filled)
    }

    pub fn distinct_rows(&self) -> usize {
        self.rows.len()
    }

    /// Whether a type parameter rests on a literal that later code may yet give a type.
    pub fn awaits_types(&self) -> bool {
        self.awaits_types
    }

    pub(super) fn push(&mut self, call: Seen) {
        let mut row = FxHasher::default();
        (call.target, call.steps.last().map(|step| step.span), call.doubt.is_some()).hash(&mut row);
        for reading in &call.readings {
            match reading {
                Reading::Choice(index) => index.hash(&mut row),
                Reading::Outside(value) => value.as_int().hash(&mut row),
                Reading::Type(ty) => {
                    self.awaits_types |= !ty.is_settled();
                    ty.hash(&mut row);
                }
                Reading::Unknown => {}
            }
        }
        self.rows.insert(row.finish());
        self.calls.push(call);
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn stop_following(&mut self, since: Option<usize>) {
        self.wrappers.truncate(since.unwrap_or(usize::MAX));
    }

    /// Of `count` overloads, one surely ran. If each made the same row, so did that one.
    pub fn confirm_if_alike(&mut self, first: usize, count: usize) {
        let [head, rest @ ..] = &self.calls[first..] else { return };
        let same = |a: &Reading, b: &Reading| match (a, b) {
            (Reading::Choice(a), Reading::Choice(b)) => a == b,
            (Reading::Outside(a), Reading::Outside(b)) => a.same(b) == Some(true),
            (Reading::Type(a), Reading::Type(b)) => a == b,
            _ => matches!((a, b), (Reading::Unknown, Reading::Unknown)),
        };
        let is_alike = |call: &Seen| {
            call.target.space == head.target.space
                && call.steps.len() == head.steps.len()
                && call.readings.iter().zip(&head.readings).all(|(a, b)| same(a, b))
        };
        if rest.len() + 1 == count
            && rest.iter().all(is_alike)
            && head.doubt.is_some_and(|doubt| doubt.why == Why::Overload)
        {
            self.calls.truncate(first + 1);
            self.calls[first].doubt = None;
        }
    }
}
