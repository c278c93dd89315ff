//! A suite under change, with what each cell alone holds up and what is uncovered.
//!
//! No table of counts is kept. The rows that have an interaction are the AND of its items' row
//! sets, and a change matters only where at most one other row has it. So changing a cell costs a
//! few instructions for each interaction through it, and touches memory only for the rare ones.

use super::problem::{Problem, Rows};
use crate::cover::bits::{Bits, ones};
use crate::cover::block::Block;
use crate::space::Cell;

pub(super) type Weight = u16;

/// A needed interaction that no row has.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    layer: usize,
    rank: usize,
    pub weight: Weight,
    pub strength: usize,
}

/// One block's view of the rows.
struct Layer<'a> {
    block: &'a Block,
    /// For each word of rows and each item, the rows that have it.
    holders: Vec<u64>,
    /// For each row and slot.
    items: Vec<u32>,
    /// For each item, its parameter.
    params: Vec<u32>,
    /// For each interaction; 0 if it is not needed.
    weights: Vec<Weight>,
}

/// What scanning writes.
struct Books<'a> {
    main: &'a Block,
    width: usize,
    /// For each row and parameter, the weight that only this row covers through it.
    loss: Vec<i64>,
    gaps: Vec<Gap>,
    /// For each gap, `stride` places that begin with its items in the first block.
    gap_items: Vec<u32>,
    stride: usize,
    work: u64,
    /// Scratch: the items chosen so far, the rows that have them, and the entries that passed the filter.
    chosen: Vec<u32>,
    masks: Vec<u64>,
    hits: Vec<u32>,
}

pub(super) struct Ledger<'a> {
    pub rows: Rows,
    layers: Vec<Layer<'a>>,
    books: Books<'a>,
}

impl<'a> Ledger<'a> {
    /// Every needed interaction begins with this weight, which is positive.
    pub fn new(problem: &'a Problem, rows: Rows, weight: Weight) -> Self {
        let layer = |(block, needed): (&'a Block, &Bits)| {
            let mut weights = vec![0; block.len];
            for (index, chunk) in weights.chunks_mut(64).enumerate() {
                match needed.window(64 * index, 64) {
                    u64::MAX => chunk.fill(weight),
                    window => ones(window).for_each(|bit| chunk[bit] = weight),
                }
            }
            let params = (0..block.items()).map(|item| block.setting(item).0 as u32).collect();
            Layer { block, holders: Vec::new(), items: Vec::new(), params, weights }
        };
        let main = &problem.blocks[0];
        let stride = problem.blocks.iter().map(|block| block.strength).max().unwrap_or(1);
        let (loss, gaps, gap_items, chosen, masks) = Default::default();
        let hits = vec![0; main.items() + 1];
        let books = Books {
            main,
            width: problem.width(),
            loss,
            gaps,
            gap_items,
            stride,
            work: 0,
            chosen,
            masks,
            hits,
        };
        let mut ledger = Ledger {
            rows,
            layers: problem.blocks.iter().zip(&problem.needed).map(layer).collect(),
            books,
        };
        ledger.recount();
        ledger
    }

    /// Works everything out afresh from the rows and weights.
    fn recount(&mut self) {
        self.books.loss = vec![0; self.rows.len() * self.books.width];
        self.books.gaps.clear();
        self.books.gap_items.clear();
        let words = self.words();
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let block = layer.block;
            layer.holders = vec![0; words * block.items()];
            layer.items.clear();
            for (row, cells) in self.rows.iter().enumerate() {
                for (slot, &param) in block.params.iter().enumerate() {
                    let item = block.item(slot, cells[param]);
                    layer.items.push(item as u32);
                    layer.holders[row / 64 * block.items() + item] |= 1 << (row % 64);
                }
            }
            let entries: Vec<u32> = (0..block.items() as u32).collect();
            Scan::<RECOUNT> { layer, index, books: &mut self.books, row: 0, words }.all(&entries);
            self.books.work += block.len as u64 / 4;
        }
    }

    /// The words in a set of rows.
    #[inline]
    pub fn words(&self) -> usize {
        self.rows.len().div_ceil(64).max(1)
    }

    #[inline]
    pub fn gaps(&self) -> &[Gap] {
        &self.books.gaps
    }

    /// The items of a gap in the first block.
    #[inline]
    pub fn gap_items(&self, gap: usize) -> &[u32] {
        &self.books.gap_items[gap * self.books.stride..][..self.books.gaps[gap].strength]
    }

    /// Makes a gap weigh more. Before a weight would overflow, all are halved and the gaps change places.
    #[inline]
    pub fn stress(&mut self, gap: usize) {
        let gap = &mut self.books.gaps[gap];
        gap.weight += 1;
        self.layers[gap.layer].weights[gap.rank] = gap.weight;
        if gap.weight == Weight::MAX {
            self.layers
                .iter_mut()
                .flat_map(|layer| &mut layer.weights)
                .for_each(|weight| *weight = weight.div_ceil(2));
            self.recount();
        }
    }

    /// For each item of the first block, the rows within one word that have it.
    #[inline]
    pub fn holders(&self, word: usize) -> &[u64] {
        let items = self.books.main.items();
        &self.layers[0].holders[word * items..][..items]
    }

    /// For each parameter, the weight that changing it in this row would uncover.
    #[inline]
    pub fn losses(&self, row: usize) -> &[i64] {
        &self.books.loss[row * self.books.width..][..self.books.width]
    }

    /// The work done since the last call.
    #[inline]
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.books.work)
    }

    pub fn set(&mut self, row: usize, param: usize, value: Cell) {
        let words = self.words();
        self.rows[row][param] = value;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let block = layer.block;
            let Some(slot) = block.slots[param] else { continue };
            let (at, new) = (row * block.params.len() + slot, block.item(slot, value));
            let holders = row / 64 * block.items();
            layer.holders[holders + layer.items[at] as usize] ^= 1 << (row % 64);
            Scan::<LEAVE> { layer, index, books: &mut self.books, row, words }.through(slot);
            layer.items[at] = new as u32;
            Scan::<ENTER> { layer, index, books: &mut self.books, row, words }.through(slot);
            layer.holders[holders + new] ^= 1 << (row % 64);
        }
    }

    /// Removes a row, and moves the last one into its place.
    pub fn remove(&mut self, row: usize) {
        let (words, last, width) = (self.words(), self.rows.len() - 1, self.books.width);
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let slots = layer.block.params.len();
            layer.toggle(row);
            let entries = &layer.items[row * slots..][..slots];
            Scan::<LEAVE> { layer, index, books: &mut self.books, row, words }.all(entries);
            if row != last {
                layer.toggle(last);
                layer.items.copy_within(last * slots.., row * slots);
                layer.toggle(row);
            }
            layer.items.truncate(last * slots);
        }
        self.books.loss.copy_within(last * width.., row * width);
        self.books.loss.truncate(last * width);
        self.rows.swap_remove(row);
    }
}

impl Layer<'_> {
    fn toggle(&mut self, row: usize) {
        let slots = self.block.params.len();
        for &item in &self.items[row * slots..][..slots] {
            self.holders[row / 64 * self.block.items() + item as usize] ^= 1 << (row % 64);
        }
    }
}

/// The row gives up these interactions.
const LEAVE: u8 = 0;
/// The row gains them.
const ENTER: u8 = 1;
/// No row changes: the books are empty and the entries are all items.
const RECOUNT: u8 = 2;

/// Books the interactions among some entries that at most one row has. The row that changes is
/// not among their holders meanwhile.
struct Scan<'s, 'a, const MODE: u8> {
    layer: &'s Layer<'a>,
    index: usize,
    books: &'s mut Books<'a>,
    row: usize,
    words: usize,
}

impl<const MODE: u8> Scan<'_, '_, MODE> {
    #[inline]
    fn prepare(&mut self) {
        self.books.chosen.clear();
        self.books
            .masks
            .resize(self.books.masks.len().max(self.layer.block.strength * self.words), 0);
    }

    fn all(&mut self, entries: &[u32]) {
        self.prepare();
        self.books.masks[..self.words].fill(u64::MAX);
        self.descend(entries, 0, 0, 0);
    }

    /// Only the row's interactions that have this slot.
    #[inline]
    fn through(&mut self, slot: usize) {
        let layer = self.layer;
        let slots = layer.block.params.len();
        let entries = &layer.items[self.row * slots..][..slots];
        let pivot = entries[slot];
        if layer.block.strength == 1 {
            return self.all(&[pivot]);
        }
        self.prepare();
        for word in 0..self.words {
            self.books.masks[word] = layer.holders[word * layer.params.len() + pivot as usize];
        }
        self.books.chosen.push(pivot);
        self.around(&entries[..slot], &entries[slot + 1..], 0, 0);
    }

    /// The pivot is chosen and in the mask at `depth`, but has no position yet.
    fn around(&mut self, before: &[u32], after: &[u32], depth: usize, rank: usize) {
        let (block, pivot) = (self.layer.block, self.books.chosen[0] as usize);
        if depth + 2 == block.strength {
            self.finish(before, depth, depth, block.add(rank, depth + 1, pivot));
            return self.finish(after, depth, depth + 1, block.add(rank, depth, pivot));
        }
        for (index, &item) in before
            .iter()
            .enumerate()
            .take((before.len() + after.len() + depth + 2).saturating_sub(block.strength))
        {
            self.choose(item, depth);
            self.around(
                &before[index + 1..],
                after,
                depth + 1,
                block.add(rank, depth, item as usize),
            );
            self.books.chosen.pop();
        }
        self.descend(after, depth, depth + 1, block.add(rank, depth, pivot));
    }

    fn descend(&mut self, entries: &[u32], depth: usize, position: usize, rank: usize) {
        let block = self.layer.block;
        if position + 1 == block.strength {
            return self.finish(entries, depth, position, rank);
        }
        let end = block.end(position) as u32;
        for (index, &item) in entries.iter().enumerate().take_while(|&(_, &item)| item < end) {
            let later = if MODE == RECOUNT {
                block.after(item as usize) - entries[0] as usize
            } else {
                index + 1
            };
            self.choose(item, depth);
            self.descend(
                &entries[later..],
                depth + 1,
                position + 1,
                block.add(rank, position, item as usize),
            );
            self.books.chosen.pop();
        }
    }

    #[inline]
    fn choose(&mut self, item: u32, depth: usize) {
        self.books.chosen.push(item);
        for word in 0..self.words {
            let holders = self.layer.holders[word * self.layer.params.len() + item as usize];
            self.books.masks[(depth + 1) * self.words + word] =
                self.books.masks[depth * self.words + word] & holders;
        }
    }

    /// The hot loop: each entry in turn completes the chosen items. A branch-free pass over the
    /// first 64 rows sets aside most of those that two rows have.
    #[inline]
    fn finish(&mut self, entries: &[u32], depth: usize, position: usize, rank: usize) {
        let (layer, books) = (self.layer, &mut *self.books);
        let items = layer.params.len();
        let (first, first_mask) = (&layer.holders[..items], books.masks[depth * self.words]);
        let (hits, mut count) = (&mut books.hits[..], 0);
        for &item in entries {
            let rows = first[item as usize] & first_mask;
            hits[count] = item;
            count += usize::from(rows & rows.wrapping_sub(1) == 0);
        }
        books.work += (12 + entries.len() * 5 / 8 + count * (2 + 2 * self.words)) as u64;
        let terms = layer.block.terms(position);
        'hits: for hit in 0..count {
            let item = books.hits[hit] as usize;
            let (mut rows, mut base) = (first[item] & first_mask, 0);
            for word in 1..self.words {
                let more =
                    layer.holders[word * items + item] & books.masks[depth * self.words + word];
                if more & more.wrapping_sub(1) != 0 || (more != 0 && rows != 0) {
                    continue 'hits;
                }
                base = if more != 0 { word * 64 } else { base };
                rows |= more;
            }
            let rank = rank.wrapping_add(terms[item]);
            let weight = layer.weights[rank];
            let (owner, mut change) = (base + rows.trailing_zeros() as usize, i64::from(weight));
            let owner = if rows == 0 { self.row } else { owner };
            if rows == 0 {
                match MODE {
                    _ if weight == 0 => continue,
                    ENTER => books.close(self.index, rank),
                    _ => books.open(
                        layer,
                        Gap { layer: self.index, rank, weight, strength: layer.block.strength },
                        item,
                    ),
                }
                change = if MODE == RECOUNT { 0 } else { -change };
            }
            let change = if MODE == ENTER { -change } else { change };
            if change != 0 {
                let loss = &mut books.loss[owner * books.width..];
                loss[layer.params[item] as usize] += change;
                books
                    .chosen
                    .iter()
                    .for_each(|&item| loss[layer.params[item as usize] as usize] += change);
            }
        }
    }
}

impl Books<'_> {
    /// The gap is the chosen items and `last`.
    #[inline]
    fn open(&mut self, layer: &Layer, gap: Gap, last: usize) {
        self.work += 10;
        self.gaps.push(gap);
        for item in self.chosen.iter().map(|&item| item as usize).chain([last]) {
            let item =
                if gap.layer == 0 { item } else { self.main.item_of(layer.block.setting(item)) };
            self.gap_items.push(item as u32);
        }
        self.gap_items.resize(self.gaps.len() * self.stride, 0);
    }

    #[inline]
    fn close(&mut self, layer: usize, rank: usize) {
        self.work += 10 + self.gaps.len() as u64 / 2;
        let gap = self
            .gaps
            .iter()
            .position(|gap| gap.rank == rank && gap.layer == layer)
            .expect("an uncovered interaction is a gap");
        self.gaps.swap_remove(gap);
        let last = self.gaps.len() * self.stride;
        for place in 0..self.stride {
            self.gap_items[gap * self.stride + place] = self.gap_items[last + place];
        }
        self.gap_items.truncate(last);
    }
}
