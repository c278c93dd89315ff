//! Decides in bulk which values can join a feasible partial row.
//!
//! Most are settled by a valid row seen earlier, or by changing a few cells of such a row. The
//! solver gets the rest in one query, which either yields a new witness or refutes them all.

use super::{Cell, Repair, RuleId, Solver, Space, TooHard, UNKNOWN};

/// Words of witnesses that a component remembers; new ones overwrite the oldest.
const POOL_WORDS: usize = 8;

type Witnesses = [u64; POOL_WORDS];

pub(crate) struct Extensions<'a> {
    space: &'a Space,
    solver: Solver<'a>,
    repair: Repair<'a>,
    /// For each parameter and value, the remembered witnesses of its component that have it.
    holders: Vec<Vec<Witnesses>>,
    pools: Vec<Pool>,
    /// Always valid.
    row: Vec<Cell>,
}

#[derive(Default)]
struct Pool {
    /// Values for the parameters of the component.
    rows: Vec<Vec<Cell>>,
    added: usize,
}

impl<'a> Extensions<'a> {
    pub fn new(space: &'a Space) -> Self {
        let size = |param: usize| space.component_of(param).map_or(0, |_| space.sizes()[param]);
        let mut extensions = Extensions {
            space,
            solver: Solver::new(space),
            repair: Repair::new(space),
            holders: (0..space.sizes().len())
                .map(|param| vec![[0; POOL_WORDS]; size(param)])
                .collect(),
            pools: space.components().iter().map(|_| Pool::default()).collect(),
            row: space.witness().to_vec(),
        };
        (0..space.components().len()).for_each(|component| extensions.remember(component));
        extensions
    }

    /// Leaves in `candidates` those that no valid row holds together with the known `cells`, which
    /// are feasible. The candidates are sorted, and are values of unknown cells in `component`.
    pub fn keep_impossible(
        &mut self,
        component: usize,
        cells: &[Cell],
        candidates: &mut Vec<(usize, Cell)>,
    ) -> Result<(), Vec<RuleId>> {
        let space = self.space;
        let params = &space.components()[component].params;
        let mut matching = [u64::MAX; POOL_WORDS];
        let known =
            params.iter().map(|&param| (param, cells[param])).filter(|&(_, cell)| cell != UNKNOWN);
        for (param, value) in known.clone() {
            matching
                .iter_mut()
                .zip(self.holders[param][usize::from(value)])
                .for_each(|(all, one)| *all &= one);
        }
        candidates.retain(|&(param, value)| {
            self.holders[param][usize::from(value)]
                .iter()
                .zip(matching)
                .all(|(holders, matching)| holders & matching == 0)
        });
        if candidates.is_empty() {
            return Ok(());
        }
        if let Some(word) = matching.iter().position(|&word| word != 0) {
            let witness =
                &self.pools[component].rows[word * 64 + matching[word].trailing_zeros() as usize];
            params.iter().zip(witness).for_each(|(&param, &value)| self.row[param] = value);
            self.drop_neighbours(candidates);
        } else if self.repair.set(&mut self.row, known, |_| Some(0)) {
            self.drop_neighbours(candidates);
        }
        while !candidates.is_empty() {
            let sat = self.solver.sat(component);
            if !sat
                .solve_with_any(cells, candidates)
                .map_err(|TooHard| space.0.rules_of(component))?
            {
                break;
            }
            sat.read(&mut self.row);
            self.remember(component);
            self.drop_neighbours(candidates);
        }
        Ok(())
    }

    /// Drops the candidates that the valid `self.row` has, or can take by changing that one cell.
    fn drop_neighbours(&mut self, candidates: &mut Vec<(usize, Cell)>) {
        candidates.retain(|&(param, value)| {
            let old = std::mem::replace(&mut self.row[param], value);
            let is_broken = old != value && self.space.broken_at(param, &self.row).is_some();
            self.row[param] = old;
            is_broken
        });
    }

    fn remember(&mut self, component: usize) {
        let params = &self.space.components()[component].params;
        let pool = &mut self.pools[component];
        let slot = pool.added % (64 * POOL_WORDS);
        pool.added += 1;
        if slot == pool.rows.len() {
            pool.rows.push(vec![0; params.len()]);
        }
        for (&param, value) in params.iter().zip(&mut pool.rows[slot]) {
            self.holders[param][usize::from(*value)][slot / 64] &= !(1 << (slot % 64));
            *value = self.row[param];
            self.holders[param][usize::from(*value)][slot / 64] |= 1 << (slot % 64);
        }
    }
}
