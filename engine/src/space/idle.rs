//! Finds the rules that exclude no row of their own.
//!
//! Most rules are cleared by breaking them in a sample row, which takes no solver. Only the rest
//! get one each.

use super::diagram::Diagram;
use super::sat::Rules;
use super::{Cell, Compiled, RuleId, Space, UNKNOWN};

const SAMPLES: usize = 64;

/// Why removing a rule would change nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idle {
    /// No row breaks it.
    NeverBroken,
    /// Every row that breaks it breaks another rule too.
    Redundant,
}

impl Space {
    /// The rules that exclude no row of their own. Each could go, though perhaps not all at once.
    pub fn idle_rules(&self) -> Vec<(RuleId, Idle)> {
        let (space, samples) = (&*self.0, samples(&self.0));
        let is_spare = |clause: &Diagram| {
            !samples.iter().any(|row| breaks_alone(space, clause, row.clone()))
                && matches!(space.row_with(&clause.negated(), Some(clause.rule)), Ok(None))
        };
        let idle = |rule: RuleId| match space.clauses_of(rule) {
            [] => Some((rule, Idle::NeverBroken)),
            clauses => clauses.iter().all(is_spare).then_some((rule, Idle::Redundant)),
        };
        (0..space.rules.len()).map(RuleId).filter_map(idle).collect()
    }
}

/// Valid rows, which differ as far as the solver's guesses do.
fn samples(space: &Compiled) -> Vec<Vec<Cell>> {
    let (mut rows, unknown) =
        (vec![space.witness.clone(); SAMPLES], vec![UNKNOWN; space.sizes.len()]);
    for component in 0..space.components.len() {
        let mut sat = space.sat(component, Rules::Fixed);
        for row in &mut rows {
            if matches!(sat.solve(&unknown), Ok(true)) {
                sat.read(row);
            }
        }
    }
    rows
}

/// Whether the valid `row`, once changed to break `clause`, still obeys every other rule.
fn breaks_alone(space: &Compiled, clause: &Diagram, mut row: Vec<Cell>) -> bool {
    clause.breach(&mut row);
    let readers = clause.params.iter().flat_map(|&param| &space.readers[param]);
    readers
        .map(|&index| &space.diagrams[index])
        .all(|other| other.rule == clause.rule || other.holds(&row))
}
