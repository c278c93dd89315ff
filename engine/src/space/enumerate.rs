//! Lists and counts the valid rows, one component at a time and without dead ends.

use super::{Cell, Row, Solver, Space, UNKNOWN};

/// The cells that counting may list for one component.
const COUNTING_BUDGET: usize = 2_000_000;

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
            let limit = COUNTING_BUDGET / params.len();
            let count = self.assignments(&params, limit).len();
            is_exact &= count <= limit && product.checked_mul(count as u128).is_some();
            product = product.saturating_mul(count as u128);
        }
        if is_exact { RowCount::Exactly(product) } else { RowCount::AtLeast(product) }
    }

    /// Every valid row in ascending order; `None` if there are more than `limit`.
    pub fn valid_rows(&self, limit: usize) -> Option<Vec<Row>> {
        let (mut parts, mut count) = (Vec::new(), 1);
        for params in self.independent_parts() {
            let assignments = self.assignments(&params, limit / count);
            count = Some(count * assignments.len()).filter(|&count| count <= limit)?;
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

    /// The valid values of one independent part, stopping at one more than `limit`.
    fn assignments(&self, params: &[usize], limit: usize) -> Vec<Vec<Cell>> {
        let (mut solver, mut found) = (Solver::new(self), Vec::new());
        let (mut chosen, mut row) = (vec![UNKNOWN; self.sizes().len()], self.witness().to_vec());
        let mut depth = 0;
        while found.len() <= limit {
            let param = params[depth];
            chosen[param] = chosen[param].wrapping_add(1);
            if usize::from(chosen[param]) == self.sizes()[param] {
                chosen[param] = UNKNOWN;
                let Some(above) = depth.checked_sub(1) else { break };
                depth = above;
                continue;
            }
            let old = std::mem::replace(&mut row[param], chosen[param]);
            let is_feasible = self.broken_at(param, &row).is_none()
                || (super::explain::directly(&self.0, &chosen).is_none()
                    && self
                        .component_of(param)
                        .is_some_and(|component| solver.mend(component, &chosen, &mut row)));
            if !is_feasible {
                row[param] = old;
            } else if depth + 1 < params.len() {
                depth += 1;
            } else {
                found.push(params.iter().map(|&param| row[param]).collect());
            }
        }
        found
    }
}
