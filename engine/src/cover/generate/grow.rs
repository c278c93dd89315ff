//! Builds a complete suite one parameter at a time, in the manner of IPOG.
//!
//! Each row first takes the value that covers most, counted 64 interactions at a time. What is
//! still open then goes into free cells or new rows. Invariant: beside its settled cells each row
//! keeps a valid completion, so no choice leads to a dead end.

use super::problem::{Problem, Rows};
use super::random::Random;
use super::{GenerateError, MAX_CASES};
use crate::cover::bits::{Bits, ones, windows};
use crate::cover::block::Window;
use crate::space::{Cell, Repair, Solver, UNKNOWN};

/// A complete suite that begins with the pins, and then with as much of the partial rows of `start`
/// as the rules allow.
pub(super) fn grow(
    problem: &Problem,
    start: &[Vec<Cell>],
    random: &mut Random,
) -> Result<Rows, GenerateError> {
    let main = &problem.blocks[0];
    let mut growth = Growth {
        problem,
        open: problem.needed.clone(),
        settled: Vec::new(),
        completed: Vec::new(),
        held: vec![Vec::new(); problem.blocks.len()],
        head: Vec::new(),
        takers: vec![Vec::new(); main.items()],
        repair: Repair::new(problem.space),
        solver: Solver::new(problem.space),
        random,
    };
    problem.pins.iter().try_for_each(|pin| growth.add_row(pin))?;
    for cells in start {
        let row = growth.settled.len();
        growth.add_row(&vec![UNKNOWN; problem.width()])?;
        let known: Vec<_> = main
            .params
            .iter()
            .rev()
            .map(|&param| (param, cells[param]))
            .filter(|s| s.1 != UNKNOWN)
            .collect();
        if !growth.settle(row, &known) {
            known.iter().for_each(|&setting| _ = growth.settle(row, &[setting]));
        }
    }
    for &param in main.params.iter().rev() {
        growth.widen(param);
        growth.lengthen(param)?;
    }
    Ok(growth.completed)
}

struct Growth<'a> {
    problem: &'a Problem<'a>,
    open: Vec<Bits>,
    settled: Rows,
    completed: Rows,
    /// For each block and row, its settled items.
    held: Vec<Vec<Bits>>,
    /// For each item of the first block, the rows that have it or might still take it.
    takers: Vec<Vec<u64>>,
    /// Scratch for scanning.
    head: Vec<usize>,
    repair: Repair<'a>,
    solver: Solver<'a>,
    random: &'a mut Random,
}

impl Growth<'_> {
    /// Adds a row with these cells, which are feasible.
    fn add_row(&mut self, cells: &[Cell]) -> Result<(), GenerateError> {
        let (space, row) = (self.problem.space, self.settled.len());
        if row == MAX_CASES {
            return Err(GenerateError::Outgrown);
        }
        let mut completed = space.witness().to_vec();
        for (param, &size) in space
            .sizes()
            .iter()
            .enumerate()
            .filter(|&(param, _)| space.component_of(param).is_none())
        {
            completed[param] = self.random.below(size) as Cell;
        }
        let known = || cells.iter().copied().enumerate().filter(|&(_, value)| value != UNKNOWN);
        if !self.repair.set(&mut completed, known(), |_| Some(0))
            && !self.solver.complete(cells, &mut completed)
        {
            return Err(GenerateError::TooHard);
        }
        self.completed.push(completed);
        self.held
            .iter_mut()
            .zip(&self.problem.blocks)
            .for_each(|(held, block)| held.push(Bits::new(block.items())));
        self.settled.push(vec![UNKNOWN; cells.len()]);
        for takers in &mut self.takers {
            takers.resize(row / 64 + 1, 0);
            takers[row / 64] |= 1 << (row % 64);
        }
        known().for_each(|setting| self.note(row, setting));
        Ok(())
    }

    /// Gives free cells of a row these values, if the rules readily allow it.
    fn settle(&mut self, row: usize, settings: &[(usize, Cell)]) -> bool {
        let is_done = self.try_out(row, settings);
        settings.iter().filter(|_| is_done).for_each(|&setting| self.note(row, setting));
        is_done
    }

    /// Changes only the row's completion.
    fn try_out(&mut self, row: usize, settings: &[(usize, Cell)]) -> bool {
        let settled = &self.settled[row];
        let price = |param: usize| (settled[param] == UNKNOWN).then_some(0);
        self.repair.set(&mut self.completed[row], settings.iter().copied(), price)
    }

    fn note(&mut self, row: usize, (param, value): (usize, Cell)) {
        let main = &self.problem.blocks[0];
        self.settled[row][param] = value;
        for (block, held) in self
            .problem
            .blocks
            .iter()
            .zip(&mut self.held)
            .filter(|(block, _)| block.slots[param].is_some())
        {
            held[row].set(block.item_of((param, value)));
        }
        if let Some(slot) = main.slots[param] {
            for item in (main.starts[slot]..main.starts[slot + 1])
                .filter(|&item| item != main.item(slot, value))
            {
                self.takers[item][row / 64] &= !(1 << (row % 64));
            }
        }
    }

    /// Scans the open interactions that a setting makes with the row's parameters that are done.
    #[inline]
    fn scan(
        &mut self,
        row: usize,
        (param, value): (usize, Cell),
        mut visit: impl FnMut(Window) -> u64,
    ) {
        for (index, block) in self.problem.blocks.iter().enumerate() {
            if let Some(item) = block.slots[param]
                .map(|slot| block.item(slot, value))
                .filter(|&item| item < block.end(0))
            {
                self.head.clear();
                self.head.push(item);
                block.scan_from(
                    &mut self.open[index],
                    &mut self.head,
                    &self.held[index][row],
                    &mut visit,
                );
            }
        }
    }

    fn strike(&mut self, row: usize, param: usize) {
        self.scan(row, (param, self.settled[row][param]), |window| window.bits);
    }

    /// Gives each row the value of `param` that covers most, or none if none covers anything.
    fn widen(&mut self, param: usize) {
        let size = self.problem.space.sizes()[param];
        for row in 0..self.settled.len() {
            if self.settled[row][param] != UNKNOWN {
                self.strike(row, param);
            }
        }
        let (mut uses, mut ranking) = (vec![0_u64; size], Vec::new());
        for row in 0..self.settled.len() {
            if self.settled[row][param] != UNKNOWN {
                continue;
            }

            ranking.clear();
            for (value, &uses) in (0..).zip(&uses) {
                let mut gain = 0;
                self.scan(row, (param, value), |window| {
                    gain += window.bits.count_ones();
                    0
                });
                ranking.extend((gain > 0).then(|| (gain, !uses, self.random.next(), value)));
            }
            while let Some(best) = (0..ranking.len()).max_by_key(|&index| ranking[index]) {
                let value = ranking.swap_remove(best).3;
                if self.settle(row, &[(param, value)]) {
                    uses[usize::from(value)] += 1;
                    self.strike(row, param);
                    break;
                }
            }
        }
    }

    /// Places each interaction of `param` that is still open in the first row that can take it.
    fn lengthen(&mut self, param: usize) -> Result<(), GenerateError> {
        for (index, block) in self.problem.blocks.iter().enumerate() {
            let Some(ranks) = block.slots[param].map(|slot| block.ranks_from(slot)) else {
                continue;
            };
            for (at, len) in windows(ranks.len()) {
                while let Some(bit) = ones(self.open[index].window(ranks.start + at, len)).next() {
                    let row =
                        self.place(&block.settings(ranks.start + at + bit).collect::<Vec<_>>())?;
                    self.strike(row, param);
                }
            }
        }
        Ok(())
    }

    fn place(&mut self, settings: &[(usize, Cell)]) -> Result<usize, GenerateError> {
        let items: Vec<usize> =
            settings.iter().map(|&setting| self.problem.blocks[0].item_of(setting)).collect();
        for word in 0..self.settled.len().div_ceil(64) {
            let takers = items.iter().fold(u64::MAX, |rows, &item| rows & self.takers[item][word]);
            for bit in ones(takers) {
                let row = word * 64 + bit;
                if self.settle(row, settings) {
                    return Ok(row);
                }
                // A row that cannot take one of the values is not offered it again.
                for (&setting, &item) in settings.iter().zip(&items) {
                    if self.try_out(row, &[setting]) {
                        self.repair.undo(&mut self.completed[row]);
                    } else {
                        self.takers[item][word] &= !(1 << bit);
                    }
                }
            }
        }
        let mut cells = vec![UNKNOWN; self.problem.width()];
        settings.iter().for_each(|&(param, value)| cells[param] = value);
        self.add_row(&cells)?;
        Ok(self.settled.len() - 1)
    }
}
