//! Numbers the interactions of one strength among some parameters.
//!
//! The values of a block's parameters are numbered one after another, as *items*. An interaction
//! is an ascending list of items, and its *rank* is its place in dictionary order. Invariant: a
//! rank is a sum of one term for each item, and the last term is the item itself plus a constant.
//! So the interactions that differ only in their last item form a *run* of consecutive bits.

use super::bits::{Bits, ones_of, windows};
use crate::space::{Cell, Interaction, ParamId, UNKNOWN, ValueId};

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// In any order. An index into this is a *slot*.
    pub params: Vec<usize>,
    pub strength: usize,
    /// The first item of each slot, and then the number of items.
    pub starts: Vec<usize>,
    pub slot_of: Vec<usize>,
    /// The number of interactions.
    pub len: usize,
    /// For each position and item. The sums wrap.
    terms: Vec<usize>,
    /// `tails[n][slot]` counts the interactions of `n` values from that slot on.
    tails: Vec<Vec<usize>>,
}

/// The number of ways to give values to `strength` of these parameters, saturating.
pub(super) fn count_interactions(sizes: impl Iterator<Item = usize>, strength: usize) -> u128 {
    let mut counts = vec![0_u128; strength + 1];
    counts[0] = 1;
    for size in sizes {
        for n in (1..=strength).rev() {
            counts[n] = counts[n].saturating_add(counts[n - 1].saturating_mul(size as u128));
        }
    }
    counts[strength]
}

impl Block {
    /// The number of interactions must have been checked against the limit.
    pub fn new(sizes: &[usize], params: Vec<usize>, strength: usize) -> Block {
        let (mut starts, mut slot_of) = (vec![0], Vec::new());
        for (slot, &param) in params.iter().enumerate() {
            slot_of.resize(slot_of.len() + sizes[param], slot);
            starts.push(slot_of.len());
        }
        let mut tails = vec![vec![1_usize; params.len() + 1]];
        for n in 1..=strength {
            let mut tail = vec![0_usize; params.len() + 1];
            for (slot, &param) in params.iter().enumerate().rev() {
                tail[slot] =
                    tail[slot + 1].wrapping_add(sizes[param].wrapping_mul(tails[n - 1][slot + 1]));
            }
            tails.push(tail);
        }
        let len = tails[strength][0];
        let mut terms = Vec::with_capacity(strength * slot_of.len());
        for n in (1..=strength).rev() {
            terms.extend(slot_of.iter().enumerate().map(|(item, &slot)| {
                let blocks = item - starts[slot] + usize::from(n > 1);
                let first = if n == strength { len } else { 0 };
                blocks
                    .wrapping_mul(tails[n - 1][slot + 1])
                    .wrapping_sub(tails[n][slot])
                    .wrapping_add(first)
            }));
        }
        Block { params, strength, starts, slot_of, len, terms, tails }
    }

    #[inline]
    pub fn items(&self) -> usize {
        self.slot_of.len()
    }

    #[inline]
    pub fn item(&self, slot: usize, value: Cell) -> usize {
        self.starts[slot] + usize::from(value)
    }

    /// The parameter and value of an item.
    #[inline]
    pub fn setting(&self, item: usize) -> (usize, Cell) {
        let slot = self.slot_of[item];
        (self.params[slot], (item - self.starts[slot]) as Cell)
    }

    /// The items of a row's known cells, ascending.
    pub fn items_of<'a>(&'a self, cells: &'a [Cell]) -> impl Iterator<Item = usize> + 'a {
        let known = self.params.iter().enumerate().filter(|&(_, &param)| cells[param] != UNKNOWN);
        known.map(|(slot, &param)| self.item(slot, cells[param]))
    }

    /// The first item of the slot after this item's.
    #[inline]
    pub fn after(&self, item: usize) -> usize {
        self.starts[self.slot_of[item] + 1]
    }

    /// The end of the items that leave room for the positions after `position`.
    #[inline]
    pub fn end(&self, position: usize) -> usize {
        self.starts[self.params.len() + 1 + position - self.strength]
    }

    /// Adds an item at `position` to the partial sum `rank`.
    #[inline]
    pub fn add(&self, rank: usize, position: usize, item: usize) -> usize {
        rank.wrapping_add(self.terms[position * self.items() + item])
    }

    #[inline]
    pub fn rank(&self, items: &[usize]) -> usize {
        items.iter().enumerate().fold(0, |rank, (position, &item)| self.add(rank, position, item))
    }

    /// The items of an interaction, ascending.
    pub fn unrank(&self, mut rank: usize) -> impl Iterator<Item = usize> + '_ {
        let mut from = 0;
        (1..=self.strength).rev().map(move |n| {
            let tail = &self.tails[n];
            let slot = from + tail[from + 1..].partition_point(|&later| tail[from] - later <= rank);
            rank -= tail[from] - tail[slot];
            from = slot + 1;
            let each = self.tails[n - 1][from];
            let value = rank / each;
            rank %= each;
            self.starts[slot] + value
        })
    }

    pub fn interaction(&self, rank: usize) -> Interaction {
        let settings = self.unrank(rank).map(|item| self.setting(item));
        settings.map(|(param, value)| (ParamId(param), ValueId(value.into()))).collect()
    }

    /// Calls `visit` with the place and contents of each window of `set`, masked to the interactions
    /// that one row has. `visit` returns the bits to flip.
    pub fn scan(&self, set: &mut Bits, cells: &[Cell], mut visit: impl FnMut(usize, u64) -> u64) {
        let items: Vec<usize> = self.items_of(cells).collect();
        let mut row = Bits::new(self.items());
        items.iter().for_each(|&item| row.set(item));
        self.runs(&items, 0, 0, 0, &mut |run, from| {
            for (at, len) in windows(self.items() - from) {
                let held = set.window(run + at, len) & row.window(from + at, 64);
                if held != 0 {
                    set.flip(run + at, visit(run + at, held));
                }
            }
        });
    }

    /// Calls `visit` with the first rank and first item of each run that continues the partial sum
    /// `rank` with some of `items`, which ascend from the item `from`.
    #[inline]
    pub fn runs(
        &self,
        items: &[usize],
        position: usize,
        from: usize,
        rank: usize,
        visit: &mut impl FnMut(usize, usize),
    ) {
        if position + 1 == self.strength {
            return visit(self.add(rank, position, from), from);
        }
        let end = self.end(position);
        for (index, &item) in items.iter().enumerate().take_while(|&(_, &item)| item < end) {
            let (from, rank) = (self.after(item), self.add(rank, position, item));
            if position + 2 == self.strength {
                visit(self.add(rank, position + 1, from), from);
            } else {
                self.runs(&items[index + 1..], position + 1, from, rank, visit);
            }
        }
    }

    /// Clears from `open` every interaction that one of the rows has.
    ///
    /// Each run is compared with the rows that have its other items, 64 interactions at a time,
    /// and is left as soon as nothing in it is open.
    pub fn strike<'a>(&self, open: &mut Bits, rows: impl ExactSizeIterator<Item = &'a [Cell]>) {
        let words = rows.len().div_ceil(64);
        let mut sweep = Sweep {
            block: self,
            open,
            words,
            holders: vec![0; self.items() * words],
            rows: Vec::new(),
        };
        let mut masks = vec![0; self.strength * words];
        for (index, cells) in rows.enumerate() {
            let mut row = Bits::new(self.items());
            for item in self.items_of(cells) {
                row.set(item);
                sweep.holders[item * words + index / 64] |= 1 << (index % 64);
            }
            masks[index / 64] |= 1 << (index % 64);
            sweep.rows.push(row);
        }
        sweep.descend(0, 0, 0, &mut masks);
    }
}

struct Sweep<'a> {
    block: &'a Block,
    open: &'a mut Bits,
    words: usize,
    /// For each item, the rows that have it.
    holders: Vec<u64>,
    /// For each row, its items.
    rows: Vec<Bits>,
}

impl Sweep<'_> {
    /// `masks` begins with the rows that have the items so far, and has room for the later positions.
    fn descend(&mut self, position: usize, from: usize, rank: usize, masks: &mut [u64]) {
        let block = self.block;
        let (mask, below) = masks.split_at_mut(self.words);
        if position + 1 == block.strength {
            let run = block.add(rank, position, from);
            for (at, len) in windows(block.items() - from) {
                let before = self.open.window(run + at, len);
                let (mut left, mut rows) = (before, ones_of(mask));
                while let Some(row) = rows.next().filter(|_| left != 0) {
                    left &= !self.rows[row].window(from + at, 64);
                }
                self.open.flip(run + at, before ^ left);
            }
            return;
        }
        for item in from..block.end(position) {
            let mut any = 0;
            for ((both, so_far), holders) in
                below.iter_mut().zip(&*mask).zip(&self.holders[item * self.words..])
            {
                *both = so_far & holders;
                any |= *both;
            }
            if any != 0 {
                self.descend(
                    position + 1,
                    block.after(item),
                    block.add(rank, position, item),
                    below,
                );
            }
        }
    }
}
