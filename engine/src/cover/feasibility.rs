//! Sorts the interactions of a block into feasible and excluded, exactly.
//!
//! It walks the runs depth first, keeping the set of items that can join those chosen so far.
//! Choosing an item changes that set only within the item's own component, and the change depends
//! only on the choices in that component, so the solver sees each such question once.

use rustc_hash::FxHashMap;

use super::bits::{Bits, windows};
use super::block::Block;
use crate::space::{Cell, Extensions, RuleId, Space, UNKNOWN};

/// Two disjoint sets of ranks. Those in neither belong to an earlier block.
#[derive(Clone, Debug)]
pub(super) struct Feasibility {
    pub feasible: Bits,
    pub excluded: Bits,
}

/// Fails with the rules that were too hard. `earlier` blocks keep the interactions that they share.
pub(super) fn classify<'a>(
    space: &'a Space,
    extensions: &mut Extensions<'a>,
    block: &Block,
    earlier: &[Block],
) -> Result<Feasibility, Vec<RuleId>> {
    let mut members = vec![Vec::new(); space.components().len()];
    for item in 0..block.items() {
        if let Some(component) = space.component_of(block.setting(item).0) {
            members[component].push(item);
        }
    }
    let rivals = earlier.iter().filter(|other| other.strength == block.strength);
    let shared =
        rivals.map(|other| items_where(block, |param| other.slots[param].is_some())).collect();
    let mut walk = Walk {
        space,
        extensions,
        block,
        members,
        shared,
        chosen: Vec::new(),
        cells: vec![UNKNOWN; space.sizes().len()],
        known: FxHashMap::default(),
        out: Feasibility { feasible: Bits::new(block.len), excluded: Bits::new(block.len) },
    };
    let mut allowed = vec![items_where(block, |_| true); block.strength];
    for component in 0..walk.members.len() {
        walk.narrow(component, 0, &mut allowed[0])?;
    }
    walk.descend(0, 0, &mut allowed)?;
    Ok(walk.out)
}

fn items_where(block: &Block, wanted: impl Fn(usize) -> bool) -> Bits {
    let mut items = Bits::new(block.items());
    (0..block.items())
        .filter(|&item| wanted(block.setting(item).0))
        .for_each(|item| items.set(item));
    items
}

struct Walk<'a, 'w> {
    space: &'a Space,
    extensions: &'w mut Extensions<'a>,
    block: &'w Block,
    /// The items of each component.
    members: Vec<Vec<usize>>,
    /// The items that each earlier block of this strength has too.
    shared: Vec<Bits>,
    chosen: Vec<usize>,
    /// `chosen`, as a partial row.
    cells: Vec<Cell>,
    /// For items of one component, the later items that can join all but the last of them, and not all.
    known: FxHashMap<Vec<usize>, Vec<usize>>,
    out: Feasibility,
}

impl Walk<'_, '_> {
    /// `allowed` begins with the items that can join the chosen ones, and has room for the later positions.
    fn descend(
        &mut self,
        from: usize,
        rank: usize,
        allowed: &mut [Bits],
    ) -> Result<(), Vec<RuleId>> {
        let (block, position) = (self.block, self.chosen.len());
        let (here, below) = allowed.split_first_mut().expect("there is a set for each position");
        if below.is_empty() {
            self.record(from, block.add(rank, position, from), here);
            return Ok(());
        }
        for item in from..block.end(position) {
            let (param, value) = block.setting(item);
            self.chosen.push(item);
            self.cells[param] = value;
            below[0].copy_from(here);
            if !here.get(item) {
                below[0].subtract(here);
            } else if let Some(component) = self.space.component_of(param) {
                self.narrow(component, block.after(item), &mut below[0])?;
            }
            self.descend(block.after(item), block.add(rank, position, item), below)?;
            self.cells[param] = UNKNOWN;
            self.chosen.pop();
        }
        Ok(())
    }

    fn record(&mut self, from: usize, run: usize, allowed: &Bits) {
        for (at, len) in windows(self.block.items() - from) {
            let mut own = u64::MAX >> 64_usize.saturating_sub(len);
            for shared in
                self.shared.iter().filter(|shared| self.chosen.iter().all(|&item| shared.get(item)))
            {
                own &= !shared.window(from + at, len);
            }
            let allowed = allowed.window(from + at, len);
            self.out.feasible.flip(run + at, own & allowed);
            self.out.excluded.flip(run + at, own & !allowed);
        }
    }

    /// Removes from `allowed` the component's items, from `from` on, that cannot join the chosen ones.
    fn narrow(
        &mut self,
        component: usize,
        from: usize,
        allowed: &mut Bits,
    ) -> Result<(), Vec<RuleId>> {
        let (block, members) = (self.block, &self.members[component]);
        let later = &members[members.partition_point(|&item| item < from)..];
        if later.is_empty() {
            return Ok(());
        }
        let key: Vec<usize> = self
            .chosen
            .iter()
            .copied()
            .filter(|item| members.binary_search(item).is_ok())
            .collect();
        if let Some(barred) = self.known.get(&key) {
            barred.iter().for_each(|&item| allowed.clear(item));
            return Ok(());
        }
        let open: Vec<usize> = later.iter().copied().filter(|&item| allowed.get(item)).collect();
        // What the last item bars on its own needs no second proof.
        if let [_, .., last] = key[..] {
            self.barred_by_one(component, last)?.iter().for_each(|&item| allowed.clear(item));
        }
        let mut candidates: Vec<_> = open
            .iter()
            .filter(|&&item| allowed.get(item))
            .map(|&item| block.setting(item))
            .collect();
        candidates.sort_unstable();
        self.extensions.keep_impossible(component, &self.cells, &mut candidates)?;
        let is_barred = |item: usize| {
            !allowed.get(item) || candidates.binary_search(&block.setting(item)).is_ok()
        };
        let barred: Vec<usize> = open.into_iter().filter(|&item| is_barred(item)).collect();
        barred.iter().for_each(|&item| allowed.clear(item));
        // A question that fills every position comes only once.
        if !key.is_empty() && key.len() + 1 < block.strength {
            self.known.insert(key, barred);
        }
        Ok(())
    }

    /// The later items of its component that cannot join this feasible one.
    fn barred_by_one(&mut self, component: usize, item: usize) -> Result<&[usize], Vec<RuleId>> {
        if !self.known.contains_key(&[item][..]) {
            let (param, value) = self.block.setting(item);
            let mut alone = vec![UNKNOWN; self.cells.len()];
            alone[param] = value;
            let outer = (
                std::mem::replace(&mut self.chosen, vec![item]),
                std::mem::replace(&mut self.cells, alone),
            );
            self.narrow(component, self.block.after(item), &mut items_where(self.block, |_| true))?;
            (self.chosen, self.cells) = outer;
        }
        Ok(self.known.get(&[item][..]).map_or(&[], Vec::as_slice))
    }
}
