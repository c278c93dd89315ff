//! Numbers the interactions of one strength among some parameters.
//!
//! The values of a block's parameters are numbered one after another, as *items*. An interaction
//! is an ascending list of items, and its *rank* is its place in dictionary order. Invariant: a
//! rank is a sum of one term for each item, and the last term is the item itself plus a constant.
//! So the interactions that differ only in their last item form a *run* of consecutive bits.

use super::bits::{Bits, ones, ones_of, windows};
use crate::space::{Cell, Interaction, ParamId, UNKNOWN, ValueId};

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// In any order. An index into this is a *slot*.
    pub params: Vec<usize>,
    /// For each parameter of the space, its slot.
    pub slots: Vec<Option<usize>>,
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

/// Up to 64 interactions of one run. Bit `n` stands for `head` followed by `item + n`, whose rank is `rank + n`.
pub(super) struct Window<'a> {
    pub head: &'a [usize],
    pub item: usize,
    pub rank: usize,
    pub bits: u64,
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
        let (mut starts, mut slot_of, mut slots) = (vec![0], Vec::new(), vec![None; sizes.len()]);
        for (slot, &param) in params.iter().enumerate() {
            slot_of.resize(slot_of.len() + sizes[param], slot);
            starts.push(slot_of.len());
            slots[param] = Some(slot);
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
        Block { params, slots, strength, starts, slot_of, len, terms, tails }
    }

    #[inline]
    pub fn items(&self) -> usize {
        self.slot_of.len()
    }

    #[inline]
    pub fn item(&self, slot: usize, value: Cell) -> usize {
        self.starts[slot] + usize::from(value)
    }

    /// The item of a value of one of the block's parameters.
    #[inline]
    pub fn item_of(&self, (param, value): (usize, Cell)) -> usize {
        self.item(self.slots[param].expect("the block has this parameter"), value)
    }

    /// The parameter and value of an item.
    #[inline]
    pub fn setting(&self, item: usize) -> (usize, Cell) {
        let slot = self.slot_of[item];
        (self.params[slot], (item - self.starts[slot]) as Cell)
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

    /// The term of each item at a position.
    #[inline]
    pub fn terms(&self, position: usize) -> &[usize] {
        &self.terms[position * self.items()..][..self.items()]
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

    /// The ranks of the interactions whose first item is in this slot.
    pub fn ranks_from(&self, slot: usize) -> std::ops::Range<usize> {
        let tail = &self.tails[self.strength];
        self.len - tail[slot]..self.len - tail[slot + 1]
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

    /// The parameters and values of an interaction.
    pub fn settings(&self, rank: usize) -> impl Iterator<Item = (usize, Cell)> + '_ {
        self.unrank(rank).map(|item| self.setting(item))
    }

    pub fn interaction(&self, rank: usize) -> Interaction {
        self.settings(rank).map(|(param, value)| (ParamId(param), ValueId(value.into()))).collect()
    }

    /// Calls `visit` with each window in which `set` has interactions of one row, and clears the
    /// bits that `visit` returns.
    pub fn scan(&self, set: &mut Bits, cells: &[Cell], visit: impl FnMut(Window) -> u64) {
        self.scan_from(set, &mut Vec::new(), &self.held(cells), visit);
    }

    /// The same for the interactions that begin with the items of `head`, and go on with `held` ones.
    #[inline]
    pub fn scan_from(
        &self,
        set: &mut Bits,
        head: &mut Vec<usize>,
        held: &Bits,
        mut visit: impl FnMut(Window) -> u64,
    ) {
        let rank = self.rank(head);
        if head.len() == self.strength {
            let (item, head) = (head[head.len() - 1], &head[..head.len() - 1]);
            if set.get(rank) {
                set.flip(rank, visit(Window { head, item, rank, bits: 1 }));
            }
            return;
        }
        self.runs(head, held, rank, &mut |head, run| {
            let from = head.last().map_or(0, |&item| self.after(item));
            for (at, len) in windows(self.items() - from) {
                let (item, rank) = (from + at, self.add(run, head.len(), from + at));
                let bits = set.window(rank, len) & held.window(item, 64);
                if bits != 0 {
                    set.flip(rank, visit(Window { head, item, rank, bits }));
                }
            }
        });
    }

    /// The items of a row's known cells.
    pub fn held(&self, cells: &[Cell]) -> Bits {
        let mut held = Bits::new(self.items());
        let known = self.params.iter().enumerate().filter(|&(_, &param)| cells[param] != UNKNOWN);
        known.for_each(|(slot, &param)| held.set(self.item(slot, cells[param])));
        held
    }

    /// Extends `head`, whose terms sum to `rank`, with `held` items until it lacks only its last one.
    #[inline]
    fn runs(
        &self,
        head: &mut Vec<usize>,
        held: &Bits,
        rank: usize,
        visit: &mut impl FnMut(&[usize], usize),
    ) {
        if head.len() + 1 == self.strength {
            visit(head, rank)
        } else {
            self.longer_runs(head, held, rank, visit)
        }
    }

    fn longer_runs(
        &self,
        head: &mut Vec<usize>,
        held: &Bits,
        rank: usize,
        visit: &mut impl FnMut(&[usize], usize),
    ) {
        let (position, from) = (head.len(), head.last().map_or(0, |&item| self.after(item)));
        head.push(0);
        for (at, len) in windows(self.end(position).saturating_sub(from)) {
            for item in ones(held.window(from + at, len)).map(|bit| from + at + bit) {
                head[position] = item;
                self.runs(head, held, self.add(rank, position, item), visit);
            }
        }
        head.pop();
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
            let held = self.held(cells);
            for item in held.ones() {
                sweep.holders[item * words + index / 64] |= 1 << (index % 64);
            }
            masks[index / 64] |= 1 << (index % 64);
            sweep.rows.push(held);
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
