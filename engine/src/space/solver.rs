//! Completes partial rows under the rules. A component gets its SAT solver on first need.

use super::sat::{Rules, Sat};
use super::{Cell, Exclusion, Space, UNKNOWN, explain};

pub(crate) struct Solver<'a> {
    space: &'a Space,
    fixed: Vec<Option<Sat>>,
    switched: Vec<Option<Sat>>,
}

impl<'a> Solver<'a> {
    pub fn new(space: &'a Space) -> Self {
        let none = || space.components().iter().map(|_| None).collect();
        Solver { space, fixed: none(), switched: none() }
    }

    pub(super) fn sat(&mut self, component: usize) -> &mut Sat {
        self.fixed[component].get_or_insert_with(|| self.space.0.sat(component, Rules::Fixed))
    }

    /// Makes the complete `row` valid and gives it the known values of `wanted`, changing little
    /// else. If that cannot be done, `row` is left in no particular state.
    pub fn complete(&mut self, wanted: &[Cell], row: &mut [Cell]) -> bool {
        row.iter_mut()
            .zip(wanted)
            .filter(|(_, wanted)| **wanted != UNKNOWN)
            .for_each(|(cell, wanted)| *cell = *wanted);
        (0..self.fixed.len()).all(|component| self.mend(component, wanted, row))
    }

    /// Makes `row`, which already has the known values of `wanted`, obey the rules of one
    /// component without changing those. If that cannot be done, `row` is left as it was.
    pub fn mend(&mut self, component: usize, wanted: &[Cell], row: &mut [Cell]) -> bool {
        let space = self.space;
        let members = &space.components()[component];
        if members.diagrams.iter().all(|&index| space.0.diagrams[index].holds(row)) {
            return true;
        }
        let sat = self.sat(component);
        sat.refill();
        if !sat.solve(wanted).unwrap_or(false) {
            return false;
        }
        let before: Vec<Cell> = members.params.iter().map(|&param| row[param]).collect();
        sat.read(row);
        // Back and forth, since undoing one change may free another.
        let changes = members.params.iter().zip(&before);
        for (&param, &old) in changes.clone().chain(changes.rev()) {
            let new = std::mem::replace(&mut row[param], old);
            if new != old && space.broken_at(param, row).is_some() {
                row[param] = new;
            }
        }
        true
    }

    /// Whether it is proved that no valid row has the known `cells`.
    pub fn refutes(&mut self, cells: &[Cell]) -> bool {
        let space = &*self.space.0;
        explain::directly(space, cells).is_some()
            || space
                .components_of(known(cells))
                .into_iter()
                .any(|component| matches!(self.sat(component).solve(cells), Ok(false)))
    }

    /// The work done so far, in the generator's units.
    pub fn work(&self) -> u64 {
        self.fixed.iter().flatten().map(Sat::work).sum()
    }

    /// The rules that exclude the known `cells`, which no valid row has.
    pub fn explain(&mut self, cells: &[Cell]) -> Exclusion {
        let space = &*self.space.0;
        let touched = space.components_of(known(cells));
        let rules = explain::directly(space, cells).map(|rule| vec![rule]).or_else(|| {
            let sets = touched.iter().filter_map(|&component| {
                let sat = self.switched[component]
                    .get_or_insert_with(|| space.sat(component, Rules::Switched));
                explain::minimal_rules(space, component, sat, cells)
            });
            sets.min_by_key(Vec::len)
        });
        Exclusion { rules: rules.unwrap_or_default() }
    }
}

fn known(cells: &[Cell]) -> impl Iterator<Item = usize> {
    (0..cells.len()).filter(|&param| cells[param] != UNKNOWN)
}
