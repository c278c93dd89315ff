//! Decides exactly whether a number of valid rows can hold a list of interactions.

use super::formula::{Formula, Guess, Lit, TooHard};
use super::{Cell, Space, UNKNOWN};

impl Space {
    /// Roughly how many clauses the rules take for each row.
    pub(crate) fn rules_size(&self) -> usize {
        self.0.diagrams.iter().map(|diagram| diagram.code.len() / 4).sum()
    }

    /// Completes the partial `rows` so that all are valid and each of `wanted` is in one of them.
    /// `None` proves that it cannot be done. The budget counts learnt literals.
    pub(crate) fn pack(
        &self,
        rows: &[Vec<Cell>],
        wanted: &[Vec<(usize, Cell)>],
        budget: usize,
    ) -> Result<Option<Vec<Vec<Cell>>>, TooHard> {
        let mut formula = Formula::new(Guess::AsLastTime, budget);
        let mut literals: Vec<Vec<Vec<Lit>>> = Vec::new();
        for cells in rows {
            let values: Vec<Vec<Lit>> =
                self.sizes().iter().map(|&size| formula.exactly_one(size)).collect();
            for (values, &cell) in values.iter().zip(cells).filter(|&(_, &cell)| cell != UNKNOWN) {
                formula.add(vec![values[usize::from(cell)]]);
            }
            self.0
                .diagrams
                .iter()
                .for_each(|diagram| formula.encode(diagram, |param| &values[param], None));
            literals.push(values);
        }
        for settings in wanted {
            let mut places = Vec::new();
            for (cells, values) in rows.iter().zip(&literals) {
                if settings.iter().all(|&(param, value)| [UNKNOWN, value].contains(&cells[param])) {
                    let here = formula.auxiliary();
                    settings.iter().for_each(|&(param, value)| {
                        formula.add(vec![!here, values[param][usize::from(value)]])
                    });
                    places.push(here);
                }
            }
            formula.add(places);
        }
        let is_possible = formula.solve(&[])?;
        Ok(is_possible.then(|| {
            literals
                .iter()
                .map(|row| row.iter().map(|values| formula.value(values)).collect())
                .collect()
        }))
    }
}
