//! Searches for starter rows that meet every orbit of a [`Symmetry`], by a Metropolis walk.

use super::Array;
use super::symmetry::Symmetry;
use crate::cover::block::Block;
use crate::cover::generate::random::Random;

/// The orbit of all interactions that extra rows cover.
const SPARED: u32 = 0;

pub(super) struct Starters {
    block: Block,
    /// For each interaction.
    orbit_of: Vec<u32>,
    /// For each orbit, how often the starters meet it.
    meetings: Vec<u32>,
    unmet: usize,
    /// For each starter and column, its item.
    pub rows: Vec<Vec<usize>>,
    /// Scratch: the ranks through one cell for its first symbol, and what each further symbol adds.
    through: Vec<(usize, usize)>,
}

impl Starters {
    /// Numbers the orbits, and adds that work to `work`.
    pub fn new(symmetry: &Symmetry, work: &mut u64) -> Starters {
        let count = symmetry.symbol_count();
        let block = Block::new(
            &vec![count; symmetry.columns],
            (0..symmetry.columns).collect(),
            symmetry.strength,
        );
        let on_items = |image: &dyn Fn(usize, usize) -> (usize, usize)| -> Vec<usize> {
            (0..block.items())
                .map(|item| image(item / count, item % count))
                .map(|(column, symbol)| column * count + symbol)
                .collect()
        };
        let mut generators: Vec<_> = symmetry
            .column_generators
            .iter()
            .map(|map| on_items(&|column, symbol| (map[column], symbol)))
            .collect();
        generators.extend(
            symmetry
                .symbols
                .generators
                .iter()
                .map(|map| on_items(&|column, symbol| (column, map[symbol]))),
        );
        let (mut orbit_of, mut orbits) = (vec![u32::MAX; block.len], SPARED + 1);
        let (mut stack, mut image) = (Vec::new(), Vec::new());
        for first in 0..block.len {
            if orbit_of[first] != u32::MAX {
                continue;
            }
            stack.extend(block.unrank(first));
            let is_spared =
                symmetry.symbols.spares(&stack.iter().map(|item| item % count).collect::<Vec<_>>());
            let orbit = if is_spared { SPARED } else { orbits };
            orbits += u32::from(!is_spared);
            orbit_of[first] = orbit;
            let mut next = 0;
            while next < stack.len() {
                for generator in &generators {
                    image.clear();
                    image.extend(
                        stack[next..][..block.strength].iter().map(|&item| generator[item]),
                    );
                    image.sort_unstable();
                    if std::mem::replace(&mut orbit_of[block.rank(&image)], orbit) != orbit {
                        stack.extend(&image);
                    }
                }
                next += block.strength;
            }
            stack.clear();
        }
        *work += (block.len * generators.len() * block.strength * 7) as u64;
        Starters {
            block,
            orbit_of,
            meetings: vec![0; orbits as usize],
            unmet: 0,
            rows: Vec::new(),
            through: Vec::new(),
        }
    }

    /// Begins again from this many random rows.
    pub fn restart(&mut self, starters: usize, random: &mut Random) {
        let block = &self.block;
        let row = |_| {
            (0..block.params.len())
                .map(|slot| block.starts[slot] + random.below(block.starts[1]))
                .collect()
        };
        self.rows = (0..starters).map(row).collect();
        self.meetings.fill(0);
        self.meetings[SPARED as usize] = 1;
        for row in &self.rows {
            self.through.clear();
            ranks(block, row, None, 0, (0, 0), &mut self.through);
            self.through
                .iter()
                .for_each(|&(rank, _)| self.meetings[self.orbit_of[rank] as usize] += 1);
        }
        self.unmet = self.meetings.iter().filter(|&&meetings| meetings == 0).count();
    }

    /// Walks until every orbit is met or the budget is spent, and returns the fewest that were unmet.
    ///
    /// A step takes one cell out, and puts back the symbol that leaves the fewest orbits unmet
    /// after each count has been blurred by random noise.
    pub fn walk(&mut self, budget: u64, random: &mut Random) -> usize {
        let (block, symbols) = (&self.block, self.block.starts[1]);
        let (mut fewest, mut work) = (self.unmet, 0);
        let mut marks = vec![0_u32; self.meetings.len()];
        let mut mark = 0;
        let noise = 3 + random.below(3);
        while self.unmet > 0 && work < budget {
            let row = random.below(self.rows.len());
            let (row, slot) = (&mut self.rows[row], random.below(block.params.len()));
            let old = row[slot] - block.starts[slot];
            row[slot] = block.starts[slot];
            self.through.clear();
            ranks(block, row, Some(slot), 0, (0, 0), &mut self.through);
            let orbits = |symbol: usize| {
                let orbit_of = &self.orbit_of;
                self.through
                    .iter()
                    .map(move |&(rank, stride)| orbit_of[rank + symbol * stride] as usize)
            };
            for orbit in orbits(old) {
                self.meetings[orbit] -= 1;
                self.unmet += usize::from(self.meetings[orbit] == 0);
            }
            let mut best = (0, 0, 0);
            for symbol in 0..symbols {
                mark += 1;
                let mut met = 0;
                for orbit in orbits(symbol) {
                    met += usize::from((self.meetings[orbit] == 0) & (marks[orbit] != mark));
                    marks[orbit] = mark;
                }
                let luck = random.next();
                best = best.max((16 * met + noise * luck.trailing_zeros() as usize, luck, symbol));
            }
            for orbit in orbits(best.2) {
                self.unmet -= usize::from(self.meetings[orbit] == 0);
                self.meetings[orbit] += 1;
            }
            row[slot] += best.2;
            fewest = fewest.min(self.unmet);
            work += (30 + 5 * symbols + self.through.len() * (symbols + 6)) as u64;
        }
        fewest
    }

    /// Every image of every starter.
    pub fn develop(&self, symmetry: &Symmetry) -> Array {
        let symbols = |row: &[usize]| {
            row.iter().map(|item| item % symmetry.symbol_count()).collect::<Vec<_>>()
        };
        let mut array: Array =
            self.rows.iter().flat_map(|row| symmetry.images(&symbols(row))).collect();
        array.sort_unstable();
        array.dedup();
        array
    }
}

/// Lists the interactions among `items` that have the one at index `pivot`, continuing a partial
/// rank. With each comes the difference that the pivot's next symbol makes.
fn ranks(
    block: &Block,
    items: &[usize],
    pivot: Option<usize>,
    position: usize,
    (rank, stride): (usize, usize),
    out: &mut Vec<(usize, usize)>,
) {
    let terms = block.terms(position);
    let step = |item: usize| terms[item + 1].wrapping_sub(terms[item]);
    if position + 1 == block.strength {
        match pivot {
            Some(pivot) => out.push((rank.wrapping_add(terms[items[pivot]]), step(items[pivot]))),
            None => out.extend(items.iter().map(|&item| (rank.wrapping_add(terms[item]), stride))),
        }
        return;
    }
    for (index, &item) in items.iter().enumerate().take(pivot.map_or(usize::MAX, |pivot| pivot + 1))
    {
        let sum = (
            rank.wrapping_add(terms[item]),
            if pivot == Some(index) { step(item) } else { stride },
        );
        ranks(
            block,
            &items[index + 1..],
            pivot.and_then(|pivot| pivot.checked_sub(index + 1)),
            position + 1,
            sum,
            out,
        );
    }
}
