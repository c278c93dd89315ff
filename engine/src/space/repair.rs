//! Makes a row valid again after some of its cells changed, without the SAT solver.
//!
//! Each broken diagram is mended by its cheapest path, and no cell changes twice. That is quick
//! and follows chains of rules, but it may fail where a valid row exists.

use super::diagram::{BREAKS, Diagram, HOLDS};
use super::{Cell, Space};

const IMPOSSIBLE: u64 = u64::MAX;

#[derive(Clone, Copy, Default)]
struct Way {
    price: u64,
    value: Cell,
    /// It is stale in any other turn.
    turn: usize,
}

pub(crate) struct Repair<'a> {
    space: &'a Space,
    /// Each parameter that the last attempt set, with its former value.
    touched: Vec<(usize, Cell)>,
    is_touched: Vec<bool>,
    /// For each node of a diagram, the best way on from there.
    cheapest: Vec<Way>,
    /// Counts the diagrams mended. It also rotates the choice among equally cheap values.
    turn: usize,
    /// The work done so far, for the caller to collect.
    pub work: u64,
}

impl<'a> Repair<'a> {
    pub fn new(space: &'a Space) -> Self {
        let is_touched = vec![false; space.sizes().len()];
        Repair { space, touched: Vec::new(), is_touched, cheapest: Vec::new(), turn: 0, work: 0 }
    }

    /// Gives the valid `row` these settings and keeps it valid, or fails and leaves it as it was.
    /// `price` is the cost of changing another parameter, or `None` if that must stay.
    #[inline]
    pub fn set(
        &mut self,
        row: &mut [Cell],
        settings: impl IntoIterator<Item = (usize, Cell)>,
        price: impl Fn(usize) -> Option<u64>,
    ) -> bool {
        self.touched.drain(..).for_each(|(param, _)| self.is_touched[param] = false);
        settings.into_iter().for_each(|(param, value)| self.touch(row, param, value));
        let mut next = 0;
        while let Some(&(param, old)) = self.touched.get(next) {
            let broken = if row[param] == old { None } else { self.space.broken_at(param, row) };
            self.work += 8 + 6 * self.space.0.readers[param].len() as u64;
            match broken {
                None => next += 1,
                Some(diagram) if self.mend(diagram, row, &price) => {}
                Some(_) => {
                    self.undo(row);
                    return false;
                }
            }
        }
        true
    }

    /// The parameters that the last attempt set, each with its former value, which may be the same.
    pub fn touched(&self) -> &[(usize, Cell)] {
        &self.touched
    }

    pub fn undo(&self, row: &mut [Cell]) {
        self.touched.iter().for_each(|&(param, old)| row[param] = old);
    }

    #[inline]
    fn touch(&mut self, row: &mut [Cell], param: usize, value: Cell) {
        self.is_touched[param] = true;
        self.touched.push((param, std::mem::replace(&mut row[param], value)));
    }

    fn mend(
        &mut self,
        diagram: &Diagram,
        row: &mut [Cell],
        price: &impl Fn(usize) -> Option<u64>,
    ) -> bool {
        self.turn += 1;
        self.cheapest.resize(self.cheapest.len().max(diagram.code.len()), Way::default());
        if self.price_from(diagram, diagram.root, row, price) == IMPOSSIBLE {
            return false;
        }
        let mut at = diagram.root;
        while at != HOLDS {
            let ((param, children), value) = (diagram.node(at), self.cheapest[at as usize].value);
            if value != row[param] {
                self.touch(row, param, value);
            }
            at = children[usize::from(value)];
        }
        true
    }

    /// The price of obeying the diagram from this place on.
    #[inline]
    fn price_from(
        &mut self,
        diagram: &Diagram,
        at: u32,
        row: &[Cell],
        price: &impl Fn(usize) -> Option<u64>,
    ) -> u64 {
        match at {
            HOLDS => 0,
            BREAKS => IMPOSSIBLE,
            _ if self.cheapest[at as usize].turn == self.turn => self.cheapest[at as usize].price,
            _ => self.explore(diagram, at, row, price),
        }
    }

    fn explore(
        &mut self,
        diagram: &Diagram,
        at: u32,
        row: &[Cell],
        price: &impl Fn(usize) -> Option<u64>,
    ) -> u64 {
        let (param, children) = diagram.node(at);
        let staying = self.price_from(diagram, children[usize::from(row[param])], row, price);
        let mut best = Way { price: staying, value: row[param], turn: self.turn };
        if let Some(own) = price(param).filter(|_| !self.is_touched[param]).map(|own| own + 1) {
            let first = self.turn % children.len();
            for value in (first..children.len()).chain(0..first) {
                if best.price <= own {
                    break;
                }
                let total =
                    self.price_from(diagram, children[value], row, price).saturating_add(own);
                if total < best.price {
                    (best.price, best.value) = (total, value as Cell);
                }
                self.work += 3;
            }
        }
        self.work += 12;
        self.cheapest[at as usize] = best;
        best.price
    }
}
