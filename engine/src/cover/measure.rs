//! Counts what rows cover of a goal.
//!
//! Invariant: only a row that is [`Verdict::Valid`](crate::space::Verdict) earns anything, and it
//! earns the interactions among its known values.

use rustc_hash::FxHashSet;

use super::bits::Bits;
use super::{Goal, GoalError, Strength};
use crate::space::{Interaction, ParamId, Row, Solver, ValueId};

/// Exact counts of interactions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub feasible: u64,
    pub covered: u64,
}

impl Tally {
    pub fn missing(self) -> u64 {
        self.feasible - self.covered
    }

    pub fn is_complete(self) -> bool {
        self.covered == self.feasible
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Covered,
    Missing,
    /// [`Space::exclusion`](crate::space::Space::exclusion) says why.
    Excluded,
}

/// What some rows cover of a [`Goal`].
#[derive(Clone, Debug)]
pub struct Coverage {
    goal: Goal,
    /// The rows that earn, each with its index among those measured.
    rows: Vec<(usize, Row)>,
    /// For each block, the missing interactions.
    pub(super) open: Vec<Bits>,
    tally: Tally,
}

impl Goal {
    /// Measures rows, which may be partial. Those that are not valid earn nothing.
    pub fn measure<'a>(&self, rows: impl IntoIterator<Item = &'a Row>) -> Coverage {
        let earning = rows.into_iter().enumerate().filter(|(_, row)| self.credits(row));
        let rows: Vec<(usize, Row)> = earning.map(|(index, row)| (index, row.clone())).collect();
        let mut distinct: Vec<_> = rows.iter().map(|(_, row)| row.cells()).collect();
        let mut seen = FxHashSet::default();
        distinct.retain(|&cells| seen.insert(cells));
        let mut open: Vec<Bits> = self.required().cloned().collect();
        self.blocks()
            .iter()
            .zip(&mut open)
            .for_each(|(block, open)| block.strike(open, distinct.iter().copied()));
        let missing: u64 = open.iter().map(Bits::count).sum();
        let tally = Tally { feasible: self.feasible(), covered: self.feasible() - missing };
        Coverage { goal: self.clone(), rows, open, tally }
    }
}

impl Coverage {
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The missing interactions, in the order of parameters and values, groups last.
    pub fn missing(&self) -> impl Iterator<Item = Interaction> + '_ {
        self.goal.interactions(self.open.iter())
    }

    /// Whether these valid values are among the [`missing`](Self::missing) interactions.
    pub fn is_missing(&self, interaction: &Interaction) -> bool {
        let values = interaction.values();
        let blocks = self.goal.blocks().iter().zip(&self.open);
        blocks.filter(|(block, _)| block.strength == values.len()).any(|(block, open)| {
            let item = |&(param, value): &(ParamId, ValueId)| {
                Some(block.starts[block.slots[param.0]?] + value.0)
            };
            let items: Option<Vec<usize>> = values.iter().map(item).collect();
            items.is_some_and(|items| open.get(block.rank(&items)))
        })
    }

    /// The indices of the measured rows that cover these values.
    pub fn covering<'a>(
        &'a self,
        interaction: &'a Interaction,
    ) -> impl Iterator<Item = usize> + 'a {
        self.rows.iter().filter(|(_, row)| row.holds(interaction)).map(|&(index, _)| index)
    }

    /// How any valid values stand, however many they are.
    pub fn status(&self, interaction: &Interaction) -> Status {
        let space = self.goal.space();
        if Solver::new(space).refutes(interaction.to_row(space.params().len()).cells()) {
            Status::Excluded
        } else if self.covering(interaction).next().is_some() {
            Status::Covered
        } else {
            Status::Missing
        }
    }

    /// The status of every pair, whatever the goal's strength.
    pub fn pair_matrix(&self) -> Result<PairMatrix, GoalError> {
        if self.goal.strength() == Strength::PAIRS {
            return Ok(PairMatrix(self.clone()));
        }
        let pairs = Goal::new(self.goal.space(), Strength::PAIRS, &[])?;
        Ok(PairMatrix(pairs.measure(self.rows.iter().map(|(_, row)| row))))
    }
}

/// The status of every pair of values, each found in constant time.
#[derive(Clone, Debug)]
pub struct PairMatrix(Coverage);

impl PairMatrix {
    /// # Panics
    /// If both values belong to one parameter.
    pub fn status(&self, a: (ParamId, ValueId), b: (ParamId, ValueId)) -> Status {
        assert_ne!(a.0, b.0, "a pair spans two parameters");
        let block = &self.0.goal.blocks()[0];
        let rank =
            block.rank(&[a.min(b), a.max(b)].map(|(param, value)| block.starts[param.0] + value.0));
        if self.0.open[0].get(rank) {
            Status::Missing
        } else if self.0.goal.required().next().is_some_and(|feasible| feasible.get(rank)) {
            Status::Covered
        } else {
            Status::Excluded
        }
    }

    /// The counts for the pairs of two different parameters.
    pub fn tally(&self, a: ParamId, b: ParamId) -> Tally {
        let space = self.0.goal.space();
        let mut tally = Tally::default();
        for (x, y) in
            space.param(a).value_ids().flat_map(|x| space.param(b).value_ids().map(move |y| (x, y)))
        {
            let status = self.status((a, x), (b, y));
            tally.feasible += u64::from(status != Status::Excluded);
            tally.covered += u64::from(status == Status::Covered);
        }
        tally
    }
}
