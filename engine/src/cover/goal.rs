//! The interactions that a suite must cover: the feasible ones of a strength, and of stronger groups.

use std::fmt;
use std::sync::Arc;

use super::bits::Bits;
use super::block::{Block, count_interactions};
use super::feasibility::{Feasibility, classify};
use crate::space::{
    Exclusion, Extensions, Interaction, ParamId, Row, RuleId, Solver, Space, Verdict,
};

/// The most interactions of a goal, feasible or not.
pub const MAX_INTERACTIONS: u64 = 100_000_000;

/// How many parameters an interaction spans: at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strength(usize);

impl Strength {
    pub const VALUES: Strength = Strength(1);
    pub const PAIRS: Strength = Strength(2);
    pub const TRIPLES: Strength = Strength(3);

    /// `None` for 0.
    pub fn new(params: usize) -> Option<Strength> {
        (params > 0).then_some(Strength(params))
    }

    pub fn get(self) -> usize {
        self.0
    }

    pub fn next(self) -> Strength {
        Strength(self.0.saturating_add(1))
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Parameters to cover at a higher strength. A group no stronger than its goal adds nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub params: Vec<ParamId>,
    pub strength: Strength,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GoalError {
    /// `group` is an index into the stronger groups; `None` is the goal's own strength.
    #[error("strength {strength} needs {strength} parameters, but there are only {params}")]
    StrengthTooHigh { group: Option<usize>, strength: Strength, params: usize },
    /// `group` has the most interactions, and `fits` is its highest strength that keeps the goal
    /// within the limit. Without one, it needs fewer parameters or values.
    #[error("there are {interactions} interactions to cover, and the limit is {MAX_INTERACTIONS}")]
    TooLarge { interactions: u128, group: Option<usize>, fits: Option<Strength> },
    /// The solver ran out of its budget on these rules.
    #[error("the rules are too hard to solve")]
    TooHard { rules: Vec<RuleId> },
}

/// What to cover in a space. Building it settles the feasibility of every interaction, so keep it
/// while the space stays the same. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Goal(Arc<Classified>);

#[derive(Debug)]
struct Classified {
    space: Space,
    stronger: Vec<Group>,
    /// The goal's own first.
    blocks: Vec<Block>,
    feasibility: Vec<Feasibility>,
    feasible: u64,
    excluded: u64,
}

impl Goal {
    pub fn new(space: &Space, strength: Strength, stronger: &[Group]) -> Result<Goal, GoalError> {
        let mut shapes = vec![(None, (0..space.params().len()).collect::<Vec<_>>(), strength)];
        for (index, group) in stronger.iter().enumerate() {
            let mut params: Vec<usize> = group.params.iter().map(|param| param.0).collect();
            params.sort_unstable();
            params.dedup();
            shapes.push((Some(index), params, group.strength));
        }
        if let Some((group, params, strength)) =
            shapes.iter().find(|(_, params, strength)| strength.0 > params.len())
        {
            return Err(GoalError::StrengthTooHigh {
                group: *group,
                strength: *strength,
                params: params.len(),
            });
        }
        shapes.retain(|(group, _, own)| group.is_none() || *own > strength);
        check_size(space, &shapes)?;
        let blocks = shapes
            .into_iter()
            .map(|(_, params, strength)| Block::new(space.sizes(), params, strength.0));
        Goal::of_blocks(space, blocks.collect(), stronger.to_vec())
    }

    /// How many interactions lie wholly among parameters that rules tie together. These are the
    /// ones that may take the solver to settle.
    pub(crate) fn tied_interactions(space: &Space, strength: Strength) -> u128 {
        let within = |params: &[usize]| {
            count_interactions(params.iter().map(|&param| space.sizes()[param]), strength.0)
        };
        let counts = space.components().iter().map(|component| within(&component.params));
        counts.fold(0, u128::saturating_add)
    }

    pub(super) fn of_blocks(
        space: &Space,
        blocks: Vec<Block>,
        stronger: Vec<Group>,
    ) -> Result<Goal, GoalError> {
        let mut extensions = Extensions::new(space);
        let feasibility = (0..blocks.len())
            .map(|index| classify(space, &mut extensions, &blocks[index], &blocks[..index]))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|rules| GoalError::TooHard { rules })?;
        let feasible = feasibility.iter().map(|block| block.feasible.count()).sum();
        let excluded = feasibility.iter().map(|block| block.excluded.count()).sum();
        Ok(Goal(Arc::new(Classified {
            space: space.clone(),
            stronger,
            blocks,
            feasibility,
            feasible,
            excluded,
        })))
    }

    pub fn space(&self) -> &Space {
        &self.0.space
    }

    pub fn strength(&self) -> Strength {
        Strength(self.0.blocks[0].strength)
    }

    pub fn stronger(&self) -> &[Group] {
        &self.0.stronger
    }

    /// Whether a stronger group adds anything.
    pub fn is_mixed(&self) -> bool {
        self.0.blocks.len() > 1
    }

    /// The number of interactions to cover. One that two groups share counts once.
    pub fn feasible(&self) -> u64 {
        self.0.feasible
    }

    /// The number of interactions that no valid row holds.
    pub fn excluded_count(&self) -> u64 {
        self.0.excluded
    }

    /// The excluded interactions, in the order of parameters and values, groups last. Each
    /// explanation is worked out when the iterator reaches it.
    pub fn excluded(&self) -> impl Iterator<Item = (Interaction, Exclusion)> + '_ {
        let mut solver = Solver::new(self.space());
        self.interactions(self.0.feasibility.iter().map(|block| &block.excluded)).map(
            move |interaction| {
                let exclusion =
                    solver.explain(interaction.to_row(self.space().params().len()).cells());
                (interaction, exclusion)
            },
        )
    }

    pub(super) fn blocks(&self) -> &[Block] {
        &self.0.blocks
    }

    /// For each block, its feasible interactions.
    pub(super) fn required(&self) -> impl Iterator<Item = &Bits> {
        self.0.feasibility.iter().map(|block| &block.feasible)
    }

    /// The interactions in one set of ranks for each block.
    pub(super) fn interactions<'a>(
        &'a self,
        sets: impl Iterator<Item = &'a Bits> + 'a,
    ) -> impl Iterator<Item = Interaction> + 'a {
        self.0
            .blocks
            .iter()
            .zip(sets)
            .flat_map(|(block, set)| set.ones().map(|rank| block.interaction(rank)))
    }

    /// Whether a row earns coverage.
    pub(super) fn credits(&self, row: &Row) -> bool {
        self.space().judge(row) == Verdict::Valid
    }
}

fn check_size(
    space: &Space,
    shapes: &[(Option<usize>, Vec<usize>, Strength)],
) -> Result<(), GoalError> {
    let count = |params: &[usize], strength| {
        count_interactions(params.iter().map(|&param| space.sizes()[param]), strength)
    };
    let counts = shapes.iter().map(|(_, params, strength)| count(params, strength.0));
    let interactions = counts.clone().fold(0, u128::saturating_add);
    let largest = counts.zip(shapes).max_by_key(|&(count, _)| count);
    let Some((own, (group, params, strength))) =
        largest.filter(|_| interactions > MAX_INTERACTIONS.into())
    else {
        return Ok(());
    };
    let room = u128::from(MAX_INTERACTIONS).saturating_sub(interactions - own);
    let fits =
        (1..strength.0).take_while(|&lower| count(params, lower) <= room).last().map(Strength);
    Err(GoalError::TooLarge { interactions, group: *group, fits })
}
