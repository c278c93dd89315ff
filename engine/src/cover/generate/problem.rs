//! What is left to cover, numbered as the generator likes it.
//!
//! Invariant: every block lists its parameters in one shared order, the most demanding last, and
//! the first block has every parameter that any other has.

use crate::cover::Goal;
use crate::cover::bits::Bits;
use crate::cover::block::Block;
use crate::space::{Cell, Space};

/// Complete, valid rows.
pub(super) type Rows = Vec<Vec<Cell>>;

pub(super) struct Problem<'a> {
    pub space: &'a Space,
    pub blocks: Vec<Block>,
    /// For each block, the feasible interactions that no existing row has.
    pub needed: Vec<Bits>,
    pub needed_count: u64,
    /// Feasible partial rows. A suite begins with one row for each, which keeps these values.
    pub pins: Rows,
    /// The number of existing rows that count.
    pub existing: usize,
}

impl<'a> Problem<'a> {
    /// The `existing` rows all earn coverage.
    pub fn new(goal: &'a Goal, existing: &[&[Cell]], pins: Rows) -> Self {
        let (space, sizes) = (goal.space(), goal.space().sizes());
        let mut demand = vec![0; sizes.len()];
        for block in goal.blocks() {
            for &param in &block.params {
                demand[param] =
                    demand[param].max((sizes[param] as u64).saturating_pow(block.strength as u32));
            }
        }
        let (mut blocks, mut needed) = (Vec::new(), Vec::new());
        for (given, feasible) in goal.blocks().iter().zip(goal.required()) {
            let mut params = given.params.clone();
            params.sort_by_key(|&param| (demand[param], space.component_of(param).is_some()));
            let block = Block::new(sizes, params, given.strength);
            let mut open = renumber(feasible, given, &block);
            block.strike(&mut open, existing.iter().copied());
            blocks.push(block);
            needed.push(open);
        }
        let needed_count = needed.iter().map(Bits::count).sum();
        Problem { space, blocks, needed, needed_count, pins, existing: existing.len() }
    }

    pub fn width(&self) -> usize {
        self.space.sizes().len()
    }

    /// The needed interactions, each as its parameters and values.
    pub fn interactions(&self) -> impl Iterator<Item = Vec<(usize, Cell)>> + '_ {
        let blocks = self.blocks.iter().zip(&self.needed);
        blocks.flat_map(|(block, needed)| needed.ones().map(|rank| block.settings(rank).collect()))
    }
}

/// A set of `from`'s ranks as a set of `to`'s. It takes time for each rank that is not in the set.
fn renumber(set: &Bits, from: &Block, to: &Block) -> Bits {
    if from.params == to.params {
        return set.clone();
    }
    let mut absent = Bits::full(from.len);
    absent.subtract(set);
    let (mut renumbered, mut items) = (Bits::full(to.len), Vec::new());
    for rank in absent.ones() {
        items.clear();
        items.extend(from.settings(rank).map(|setting| to.item_of(setting)));
        items.sort_unstable();
        renumbered.clear(to.rank(&items));
    }
    renumbered
}
