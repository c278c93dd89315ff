//! Counts the steps that evaluation takes, and gives up past a limit. Giving up is always safe.

use super::{Flow, Jump, Machine};

/// How many expressions one test may evaluate.
pub const MAX_TEST_STEPS: usize = 3_000_000;

/// How many of those may go to code that runs only perhaps, before its calls are no longer
/// followed.
const MAX_STEPS_IN_DOUBT: usize = 10_000;

/// How deep expressions may nest, across calls and macros.
pub(super) const MAX_DEPTH: usize = 2_500;

impl Machine<'_> {
    /// Runs `work` at no cost to the current budget, as what is kept or only tried must.
    pub fn off_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        const STEPS: usize = 200_000;
        let (steps, deadline, checkpoint) = (self.run.steps, self.run.deadline, self.checkpoint());
        self.run.deadline = if self.run.is_off_budget { deadline } else { steps + STEPS };
        let was_off_budget = std::mem::replace(&mut self.run.is_off_budget, true);
        let result = work(self);
        self.abandon(checkpoint);
        (self.run.deadline, self.run.is_off_budget) = (deadline, was_off_budget);
        if !was_off_budget {
            self.run.steps = steps;
        }
        result
    }

    /// Runs `work` with at most `steps`; `None` if those were not enough.
    pub(super) fn within_budget(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> Flow,
    ) -> Option<Flow> {
        let (deadline, checkpoint) = (self.run.deadline, self.checkpoint());
        self.run.deadline = deadline.min(self.run.steps.saturating_add(steps));
        let flow = work(self);
        self.run.deadline = deadline;
        if matches!(flow, Err(Jump::GiveUp)) {
            self.abandon(checkpoint);
            return None;
        }
        Some(flow)
    }

    /// Whether to leave out code that could add only uncertain calls.
    pub(super) fn is_tired_of_doubt(&mut self) -> bool {
        let is_tired = self.run.doubt.is_some()
            && !self.run.is_off_budget
            && self.run.steps_in_doubt > MAX_STEPS_IN_DOUBT;
        self.run.has_cut_short |= is_tired;
        is_tired
    }

    pub(super) fn spend(&mut self, steps: usize) -> Flow<()> {
        self.run.steps += steps;
        self.run.steps_in_doubt +=
            if self.run.doubt.is_some() && !self.run.is_off_budget { steps } else { 0 };
        if self.run.steps > self.run.deadline { Err(Jump::GiveUp) } else { Ok(()) }
    }
}
