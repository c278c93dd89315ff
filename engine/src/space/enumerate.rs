//! Lists and counts the valid rows, one component at a time and without dead ends.

use super::diagram::Outcome;
use super::{Cell, Repair, Row, Solver, Space, UNKNOWN};

/// The work that counting may spend on one component, in the generator's units.
const COUNTING_BUDGET: u64 = 100_000_000;

/// How many valid rows a space has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowCount {
    Exactly(u128),
    /// There are too many to count.
    AtLeast(u128),
}

impl Space {
    pub fn count_valid_rows(&self) -> RowCount {
        let (mut product, mut is_exact) = (1_u128, true);
        for params in self.independent_parts() {
            let mut count = 0_u64;
            let is_whole = self.visit(&params, COUNTING_BUDGET, |_| {
                count += 1;
                true
            });
            is_exact &= is_whole && product.checked_mul(count.into()).is_some();
            product = product.saturating_mul(count.max(1).into());
        }
        if is_exact { RowCount::Exactly(product) } else { RowCount::AtLeast(product) }
    }

    /// Every valid row in ascending order; `None` if there are more than `limit`.
    pub fn valid_rows(&self, limit: usize) -> Option<Vec<Row>> {
        let (mut parts, mut count) = (Vec::new(), 1);
        for params in self.independent_parts() {
            let mut assignments: Vec<Vec<Cell>> = Vec::new();
            let keep = |row: &[Cell]| {
                assignments.push(params.iter().map(|&param| row[param]).collect());
                count * assignments.len() <= limit
            };
            self.visit(&params, u64::MAX, keep).then_some(())?;
            count *= assignments.len();
            parts.push((params, assignments));
        }
        let row = |mut index: usize| {
            let mut cells = self.witness().to_vec();
            for (params, assignments) in &parts {
                params
                    .iter()
                    .zip(&assignments[index % assignments.len()])
                    .for_each(|(&param, &value)| cells[param] = value);
                index /= assignments.len();
            }
            Row::from_cells(cells)
        };
        let mut rows: Vec<Row> = (0..count).map(row).collect();
        rows.sort_unstable();
        Some(rows)
    }

    /// Each parameter that no rule reads, and then each component.
    fn independent_parts(&self) -> impl Iterator<Item = Vec<usize>> {
        let free = (0..self.sizes().len()).filter(|&param| self.component_of(param).is_none());
        free.map(|param| vec![param])
            .chain(self.components().iter().map(|component| component.params.clone()))
    }

    /// Shows `goes_on` a row for each valid choice of values in one independent part, and returns
    /// whether it saw them all.
    fn visit(
        &self,
        params: &[usize],
        budget: u64,
        mut goes_on: impl FnMut(&[Cell]) -> bool,
    ) -> bool {
        let (mut solver, mut repair) = (Solver::new(self), Repair::new(self));
        let (mut chosen, mut row) = (vec![UNKNOWN; self.sizes().len()], self.witness().to_vec());
        let (mut depth, mut solving) = (0, 0);
        while repair.work + solving < budget {
            let param = params[depth];
            chosen[param] = chosen[param].wrapping_add(1);
            if usize::from(chosen[param]) == self.sizes()[param] {
                chosen[param] = UNKNOWN;
                let Some(above) = depth.checked_sub(1) else { return true };
                depth = above;
                continue;
            }
            let is_free = |other: usize| (chosen[other] == UNKNOWN).then_some(0);
            if !repair.set(&mut row, [(param, chosen[param])], is_free) {
                let mut other = row.clone();
                let is_feasible =
                    !self.forbids_at(param, &chosen) && solver.complete(&chosen, &mut other);
                solving = solver.work();
                repair.work += 100 + params.len() as u64;
                if !is_feasible {
                    continue;
                }
                row = other;
            }
            if depth + 1 < params.len() {
                depth += 1;
            } else if !goes_on(&row) {
                break;
            }
        }
        false
    }

    /// Whether the known cells break a diagram that reads `param`.
    fn forbids_at(&self, param: usize, cells: &[Cell]) -> bool {
        self.0.readers[param]
            .iter()
            .any(|&index| !self.0.diagrams[index].can(Outcome::Holds, cells))
    }
}
