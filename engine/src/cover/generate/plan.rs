//! Spends the budget of one request.
//!
//! Work is counted in units of about a nanosecond of one core. Invariant: tasks that run side by
//! side share nothing and meet only at the end of a round, so threads never change the result.

use std::sync::atomic::AtomicBool;

use super::design::{Hunt, Shape};
use super::grow::grow;
use super::ledger::Weight;
use super::problem::{Problem, Rows};
use super::random::Random;
use super::shrink::Shrink;
use super::{Bound, Effort, GenerateError, Progress, Request, exact};
use crate::space::Cell;

const MILLION: u64 = 1_000_000;
/// The most work between two reports of progress.
const MAX_ROUND: u64 = 50 * MILLION;
/// The first weights of the two searches that run side by side. Neither is the better on all spaces.
const RESTLESS: Weight = 2;
const PATIENT: Weight = 64;

struct Budget {
    /// For each start, before the best one is chosen.
    trial: u64,
    proof: u64,
    /// For each of the two lanes.
    search: u64,
}

impl Budget {
    /// It grows with what is needed, up to a cap.
    fn new(problem: &Problem, effort: Effort) -> Budget {
        let needed = problem.needed_count;
        let is_pairs = problem.blocks.iter().all(|block| block.strength <= 2);
        let (fixed, each) = if is_pairs { (200_000, 4) } else { (5 * MILLION, 15) };
        let trial = (needed * 5_000).min(fixed) + (needed * each).min(100 * MILLION);
        let (proof, each, cap) = match (effort, is_pairs) {
            (Effort::Quick, _) => (0, 0, 0),
            (Effort::Normal, true) => (15, 80_000, 400),
            (Effort::Normal, false) => (15, 80_000, 3_000),
            (Effort::Thorough, true) => (1_000, 20 * MILLION, 12_000),
            (Effort::Thorough, false) => (1_000, 20 * MILLION, 55_000),
        };
        Budget { trial, proof: proof * MILLION, search: (needed * each).min(cap * MILLION) }
    }
}

/// The smallest suite that the effort finds. `bound` is positive, and may rise.
pub(super) fn search(
    problem: &Problem,
    bound: &mut Bound,
    request: &Request,
) -> Result<Rows, GenerateError> {
    let never = AtomicBool::new(false);
    let plan = Plan {
        problem,
        request,
        budget: Budget::new(problem, request.effort),
        cancel: request.cancel.unwrap_or(&never),
    };
    let mut random = Random::new(request.seed);
    let mut best = plan.trial(&[], bound.cases, random.fork())?;
    let is_settled =
        |best: &Rows, bound: &Bound| best.len() == bound.cases || request.is_cancelled();
    if is_settled(&best, bound) {
        return Ok(best);
    }
    let shape = Shape::new(problem);
    // Growing a wide suite again for the sake of a few of its columns is too dear to be quick.
    if request.effort == Effort::Quick && problem.needed_count > 10_000 && shape.is_narrow() {
        return Ok(best);
    }
    // A start with a few rows too many may still shrink further than the plain one.
    for start in shape.constructions(best.len() + best.len() / 8) {
        if !is_settled(&best, bound) {
            let suite = plan.trial(&start, bound.cases, random.fork()).ok();
            best = suite.filter(|suite| suite.len() < best.len()).unwrap_or(best);
        }
    }
    if request.effort != Effort::Quick && !is_settled(&best, bound) {
        best = plan.refine(best, bound, &shape, random);
    }
    Ok(best)
}

struct Plan<'a> {
    problem: &'a Problem<'a>,
    request: &'a Request<'a>,
    budget: Budget,
    cancel: &'a AtomicBool,
}

impl Plan<'_> {
    /// Grows a suite from these partial rows, and shrinks it briefly.
    fn trial(
        &self,
        start: &[Vec<Cell>],
        floor: usize,
        mut random: Random,
    ) -> Result<Rows, GenerateError> {
        let suite = grow(self.problem, start, &mut random)?;
        if suite.len() == floor {
            return Ok(suite);
        }

        let mut shrink = Shrink::new(self.problem, suite, RESTLESS, random);
        shrink.run(floor, self.budget.trial, self.cancel);
        Ok(shrink.best)
    }

    /// One lane shrinks the best suite throughout. The other hunts for structured arrays while
    /// that is promising, and then shrinks too. A lane that falls behind takes over the other's suite.
    fn refine(&self, mut best: Rows, bound: &mut Bound, shape: &Shape, mut random: Random) -> Rows {
        let rounds = (self.budget.search / MAX_ROUND).max(24);
        let round = self.budget.search / rounds;
        let effort =
            if self.request.effort == Effort::Thorough { Effort::Normal } else { Effort::Quick };
        let lesser = Request { effort, cancel: self.request.cancel, ..Request::default() };
        let mut hunt = Some(Hunt::new(shape, &lesser, random.fork()));
        let mut lanes: [Option<Shrink>; 2] = [None, None];
        let mut unproved = usize::MAX;
        for done in 0..rounds {
            // A proof is tried early, when a small suite is usually minimal, and late if it has shrunk since.
            if (done == 2 || done == rounds - 1) && best.len() < unproved {
                exact::close_in(self.problem, &mut best, bound, self.budget.proof, &mut random);
                unproved = best.len();
            }
            if let Some(report) = self.request.progress {
                report(Progress {
                    spent: done as f64 / rounds as f64,
                    cases: best.len(),
                    lower_bound: bound.cases,
                });
            }
            if best.len() == bound.cases || self.request.is_cancelled() {
                break;
            }
            hunt.take_if(|hunt| done > rounds * 3 / 4 || !hunt.aim_below(best.len()));
            let (floor, [first, second]) = (bound.cases, &mut lanes);
            let shrink = |lane: &mut Option<_>, weight: Weight, random: Random| {
                lane.take_if(|shrink: &mut Shrink| shrink.best.len() > best.len() + 1);
                let shrink = lane
                    .get_or_insert_with(|| Shrink::new(self.problem, best.clone(), weight, random));
                shrink.run(floor, round, self.cancel);
                (shrink.best.len() < best.len()).then(|| shrink.best.clone())
            };
            let (ours, theirs) = (random.fork(), random.fork());
            let found = rayon::join(
                || shrink(first, RESTLESS, ours),
                || match &mut hunt {
                    Some(hunt) => self.trial(&hunt.run(round)?, floor, theirs).ok(),
                    None => shrink(second, PATIENT, theirs),
                },
            );
            best = [Some(best), found.0, found.1]
                .into_iter()
                .flatten()
                .min_by_key(Vec::len)
                .expect("there is a suite");
        }
        best
    }
}
