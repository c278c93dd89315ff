//! Lower bounds on the number of cases to add, each with its proof.

use super::problem::Problem;
use crate::cover::bits::Bits;
use crate::cover::block::Block;
use crate::space::{Interaction, ParamId};

/// No fewer `cases` complete the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub cases: usize,
    pub proof: Proof,
}

/// Why a [`Bound`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Nothing is missing.
    Complete,
    /// That many cases were asked for, by `must_include` or `exhaustive`.
    Requested,
    /// These parameters miss that many combinations, and a case has only one of them.
    Combinations(Vec<ParamId>),
    /// No valid row holds two of these missing interactions.
    Conflicts(Vec<Interaction>),
    /// This many parameters of two or more values need that many rows for their pairs alone, by the
    /// theorem of Kleitman, Spencer and Katona.
    BinaryPairs(usize),
    /// A complete search found no smaller suite.
    Search,
}

impl Bound {
    /// Takes the other bound if it is higher.
    pub(super) fn raise(&mut self, cases: usize, proof: impl FnOnce() -> Proof) {
        if cases > self.cases {
            *self = Bound { cases, proof: proof() };
        }
    }
}

/// The best bound that counting gives.
pub(super) fn by_counting(problem: &Problem) -> Bound {
    let mut bound = Bound { cases: 0, proof: Proof::Complete };
    for (block, needed) in
        problem.blocks.iter().zip(&problem.needed).filter(|_| problem.needed_count > 0)
    {
        Fullest { block, needed, slots: Vec::new(), bound: &mut bound }
            .descend(block.params.len(), 1);
    }
    bound.raise(problem.pins.len(), || Proof::Requested);
    let (main, space) = (&problem.blocks[0], problem.space);
    let free = main
        .params
        .iter()
        .filter(|&&param| space.sizes()[param] > 1 && space.component_of(param).is_none())
        .count();
    if main.strength > 1 && free > 1 {
        bound
            .raise(binary_rows(free).saturating_sub(problem.existing), || Proof::BinaryPairs(free));
    }
    bound
}

/// The fewest rows that cover the pairs of this many two-valued parameters.
pub(super) fn binary_rows(params: usize) -> usize {
    let choose =
        |n: usize, k: usize| (0..k).fold(1, |ways, taken| ways * (n - taken) / (taken + 1));
    (4..)
        .find(|&rows: &usize| choose(rows - 1, rows.div_ceil(2)) >= params)
        .expect("binomials grow")
}

/// Looks for the parameters with the most needed combinations, the largest first.
struct Fullest<'a> {
    block: &'a Block,
    needed: &'a Bits,
    /// Descending.
    slots: Vec<usize>,
    bound: &'a mut Bound,
}

impl Fullest<'_> {
    fn descend(&mut self, below: usize, product: usize) {
        let block = self.block;
        let Some(left) = (block.strength - self.slots.len()).checked_sub(1) else {
            if product > self.bound.cases {
                self.bound.raise(count_needed(block, self.needed, &self.slots, 0), || {
                    let mut params: Vec<ParamId> =
                        self.slots.iter().map(|&slot| ParamId(block.params[slot])).collect();
                    params.sort_unstable();
                    Proof::Combinations(params)
                });
            }
            return;
        };
        let size = |slot: usize| block.starts[slot + 1] - block.starts[slot];
        let largest = (0..below).map(size).max().unwrap_or(0);
        let ceiling = product.saturating_mul(largest.saturating_pow(left as u32 + 1));
        for slot in (left..below).rev() {
            if ceiling <= self.bound.cases {
                break;
            }
            self.slots.push(slot);
            self.descend(slot, product * size(slot));
            self.slots.pop();
        }
    }
}

/// The needed interactions that continue the partial sum `rank` in the descending `slots`.
fn count_needed(block: &Block, needed: &Bits, slots: &[usize], rank: usize) -> usize {
    let Some((&slot, later)) = slots.split_last() else { return usize::from(needed.get(rank)) };
    let position = block.strength - slots.len();
    let items = block.starts[slot]..block.starts[slot + 1];
    items.map(|item| count_needed(block, needed, later, block.add(rank, position, item))).sum()
}
