//! Weighted local search: drops a row, and changes cells of the others until nothing is uncovered.
//!
//! Invariant: every row stays valid and keeps its pinned values. A change that breaks a rule takes
//! along the cheapest cells that mend it.

use std::sync::atomic::{AtomicBool, Ordering};

use super::ledger::{Ledger, Weight};
use super::problem::{Problem, Rows};
use super::random::Random;
use crate::cover::bits::ones;
use crate::space::{Cell, Repair, Solver, UNKNOWN};

/// One step in this many is a kick: it takes a random row, not the best one.
const KICK_EVERY: usize = 10_000;
/// The rows that are tried for a gap when no row lacks just one of its values.
const FAR_ROWS: usize = 8;

pub(super) struct Shrink<'a> {
    problem: &'a Problem<'a>,
    ledger: Ledger<'a>,
    /// The smallest complete suite so far.
    pub best: Rows,
    /// For each row and parameter, the step at which it last changed.
    changed_at: Vec<u64>,
    steps: u64,
    work: u64,
    random: Random,
    repair: Repair<'a>,
    solver: Solver<'a>,
    scratch: Vec<Cell>,
    best_move: Move,
}

#[derive(Default)]
struct Move {
    row: usize,
    changes: Vec<(usize, Cell)>,
    /// Gain less loss, and then how long its cell has been left alone.
    merit: (i64, u64),
}

const NO_MERIT: (i64, u64) = (i64::MIN, 0);

impl<'a> Shrink<'a> {
    /// The higher the first `weight`, the longer the search stays near the fewest gaps before it strays.
    pub fn new(problem: &'a Problem, suite: Rows, weight: Weight, random: Random) -> Self {
        Shrink {
            problem,
            ledger: Ledger::new(problem, suite.clone(), weight),
            changed_at: vec![0; suite.len() * problem.width()],
            best: suite,
            // Past any tenure, so that every cell may change at first.
            steps: 100,
            work: 0,
            random,
            repair: Repair::new(problem.space),
            solver: Solver::new(problem.space),
            scratch: vec![0; problem.width()],
            best_move: Move::default(),
        }
    }

    /// Searches until the best suite has `floor` rows or the budget is spent.
    pub fn run(&mut self, floor: usize, budget: u64, cancel: &AtomicBool) {
        let mut spent = self.ledger.take_work();
        while self.best.len() > floor && spent < budget && !cancel.load(Ordering::Relaxed) {
            if self.ledger.gaps().is_empty() {
                self.drop_row();
            } else {
                self.step();
            }
            if self.ledger.gaps().is_empty() {
                self.best.clone_from(&self.ledger.rows);
                self.work += (self.best.len() * (8 + self.problem.width() / 8)) as u64;
            }
            spent += self.ledger.take_work()
                + std::mem::take(&mut self.work)
                + std::mem::take(&mut self.repair.work);
        }
    }

    fn drop_row(&mut self) {
        let free = self.problem.pins.len()..self.ledger.rows.len();
        self.work += (free.len() * self.problem.width()) as u64 / 2;
        let row = free.min_by_key(|&row| self.ledger.losses(row).iter().sum::<i64>());
        self.ledger.remove(row.expect("the floor counts the pinned rows"));
    }

    /// Covers a random gap in the best way. If that gains nothing, the gap weighs more from now on.
    fn step(&mut self) {
        self.steps += 1;
        self.work += 40;
        self.best_move.merit = NO_MERIT;
        let gap = self.random.below(self.ledger.gaps().len());
        if self.random.below(KICK_EVERY) > 0 {
            self.try_near_rows(gap);
        }
        if self.best_move.merit == NO_MERIT {
            self.try_far_rows(gap);
        }
        if self.best_move.merit.0 <= 0 {
            self.ledger.stress(gap);
        }
        if self.best_move.merit != NO_MERIT {
            let row = self.best_move.row;
            for &(param, value) in &self.best_move.changes {
                self.ledger.set(row, param, value);
                self.changed_at[row * self.problem.width() + param] = self.steps;
            }
        }
    }

    /// Considers each row that lacks just one value of the gap.
    fn try_near_rows(&mut self, gap: usize) {
        let (main, width) = (&self.problem.blocks[0], self.problem.width());
        let mut gains = [0_i64; 64];
        // A cell that has just changed is left alone, or the search would undo its last step.
        let tenure = 1 + self.random.below(2) as u64;
        for word in 0..self.ledger.words() {
            for position in 0..self.ledger.gaps()[gap].strength {
                let (ledger, holders) = (&self.ledger, self.ledger.holders(word));
                let item = ledger.gap_items(gap)[position];
                let everyone = u64::MAX >> (64 * (word + 1)).saturating_sub(ledger.rows.len());
                let having_rest = |items: &[u32], rows: u64| {
                    items.iter().fold(rows, |rows, &other| {
                        rows & if other == item { u64::MAX } else { holders[other as usize] }
                    })
                };
                let near = having_rest(ledger.gap_items(gap), everyone);
                self.work += 8;
                if near == 0 {
                    continue;
                }
                ones(near).for_each(|bit| gains[bit] = 0);
                for (index, other) in ledger.gaps().iter().enumerate() {
                    if ledger.gap_items(index).contains(&item) {
                        ones(having_rest(ledger.gap_items(index), near))
                            .for_each(|bit| gains[bit] += i64::from(other.weight));
                    }
                }
                self.work += 3 * ledger.gaps().len() as u64 + 8 * u64::from(near.count_ones());
                let (param, _) = main.setting(item as usize);
                for bit in ones(near) {
                    let row = word * 64 + bit;
                    let age = self.steps - self.changed_at[row * width + param];
                    let merit = (gains[bit] - self.ledger.losses(row)[param], age);
                    if merit > self.best_move.merit && age > tenure {
                        self.consider(row, gap, gains[bit], age);
                    }
                }
            }
        }
    }

    /// Considers a few rows however far they are from the gap, and last asks the solver.
    fn try_far_rows(&mut self, gap: usize) {
        let (problem, rows) = (self.problem, self.ledger.rows.len());
        for _ in 0..FAR_ROWS {
            let row = self.random.below(rows);
            self.consider(row, gap, 0, 0);
        }
        if self.best_move.merit != NO_MERIT {
            return;
        }
        let row = self.random.below(rows);
        let mut wanted =
            problem.pins.get(row).cloned().unwrap_or_else(|| vec![UNKNOWN; problem.width()]);
        for (param, value) in
            self.ledger.gap_items(gap).iter().map(|&item| problem.blocks[0].setting(item as usize))
        {
            if ![UNKNOWN, value].contains(&std::mem::replace(&mut wanted[param], value)) {
                return;
            }
        }
        let (cells, work) = (&self.ledger.rows[row], self.solver.work());
        self.scratch.copy_from_slice(cells);
        if self.solver.complete(&wanted, &mut self.scratch) {
            let changes = self
                .scratch
                .iter()
                .copied()
                .enumerate()
                .filter(|&(param, value)| cells[param] != value);
            self.best_move.offer(row, changes, self.ledger.losses(row), 0, 0);
        }
        self.work += self.solver.work() - work + 50 * problem.width() as u64;
    }

    /// Makes "this row takes the gap's values" the best move, if it is allowed and better.
    fn consider(&mut self, row: usize, gap: usize, gain: i64, age: u64) {
        let (problem, ledger) = (self.problem, &self.ledger);
        let (cells, losses) = (&ledger.rows[row], ledger.losses(row));
        let settings =
            ledger.gap_items(gap).iter().map(|&item| problem.blocks[0].setting(item as usize));
        let is_pinned =
            |param: usize| problem.pins.get(row).is_some_and(|pin| pin[param] != UNKNOWN);
        let changes = settings.clone().filter(|&(param, value)| cells[param] != value);
        self.work += 15;
        if changes.clone().any(|(param, _)| is_pinned(param)) {
            return;
        }
        if changes.clone().all(|(param, _)| problem.space.component_of(param).is_none()) {
            return self.best_move.offer(row, changes, losses, gain, age);
        }
        self.scratch.copy_from_slice(cells);
        let price = |param: usize| (!is_pinned(param)).then(|| losses[param] as u64);
        if self.repair.set(&mut self.scratch, settings, price) {
            let changes =
                self.repair.touched().iter().filter(|&&(param, old)| self.scratch[param] != old);
            self.best_move.offer(
                row,
                changes.map(|&(param, _)| (param, self.scratch[param])),
                losses,
                gain,
                age,
            );
        }
    }
}

impl Move {
    #[inline]
    fn offer(
        &mut self,
        row: usize,
        changes: impl Iterator<Item = (usize, Cell)> + Clone,
        losses: &[i64],
        gain: i64,
        age: u64,
    ) {
        let merit = (gain - changes.clone().map(|(param, _)| losses[param]).sum::<i64>(), age);
        if merit > self.merit {
            (self.row, self.merit) = (row, merit);
            self.changes.clear();
            self.changes.extend(changes);
        }
    }
}
