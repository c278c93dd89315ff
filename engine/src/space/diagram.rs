//! One clause of a rule as a decision diagram.
//!
//! Invariant: it is reduced, so both outcomes can be reached from every node, and no path tests a
//! parameter twice.

use rustc_hash::FxHashSet;

use super::{Cell, RuleId, UNKNOWN};

pub(super) const HOLDS: u32 = u32::MAX;
pub(super) const BREAKS: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Holds,
    Breaks,
}

#[derive(Clone, Debug)]
pub(crate) struct Diagram {
    pub(super) rule: RuleId,
    /// The parameters that it tests, ascending.
    pub params: Vec<usize>,
    pub(super) root: u32,
    /// For each node, children first: its parameter, its number of values, and for each value the
    /// place of the next node, [`HOLDS`] or [`BREAKS`].
    pub(super) code: Vec<u32>,
}

impl Diagram {
    /// Whether a complete row obeys it.
    #[inline]
    pub fn holds(&self, cells: &[Cell]) -> bool {
        let mut at = self.root;
        while at < BREAKS {
            let param = self.code[at as usize] as usize;
            at = self.code[at as usize + 2 + usize::from(cells[param])];
        }
        at == HOLDS
    }

    /// The parameter that a node tests, and its children.
    #[inline]
    pub(super) fn node(&self, at: u32) -> (usize, &[u32]) {
        let code = &self.code[at as usize..];
        (code[0] as usize, &code[2..2 + code[1] as usize])
    }

    /// The places of all nodes, children first.
    pub(super) fn places(&self) -> impl Iterator<Item = u32> + '_ {
        let within = |at: u32| Some(at).filter(|&at| (at as usize) < self.code.len());
        std::iter::successors(within(0), move |&at| within(at + 2 + self.code[at as usize + 1]))
    }

    /// Whether some choice of the unknown cells gives this outcome.
    pub(super) fn can(&self, outcome: Outcome, cells: &[Cell]) -> bool {
        let goal = match outcome {
            Outcome::Holds => HOLDS,
            Outcome::Breaks => BREAKS,
        };
        let (mut next, mut stack, mut seen) = (Some(self.root), Vec::new(), FxHashSet::default());
        while let Some(mut at) = next {
            while at < BREAKS {
                let (param, children) = self.node(at);
                if cells[param] == UNKNOWN {
                    if seen.insert(at) {
                        stack.extend(children);
                    }
                    break;
                }
                at = children[usize::from(cells[param])];
            }
            if at == goal {
                return true;
            }
            next = stack.pop();
        }
        false
    }

    /// Makes a complete row break it, changing a cell only where it would otherwise hold.
    pub(super) fn breach(&self, cells: &mut [Cell]) {
        let mut at = self.root;
        while at < BREAKS {
            let (param, children) = self.node(at);
            if children[usize::from(cells[param])] == HOLDS {
                let other = children.iter().position(|&child| child != HOLDS);
                cells[param] = other.expect("the diagram is reduced") as Cell;
            }
            at = children[usize::from(cells[param])];
        }
    }

    /// The diagram that holds where this one breaks.
    pub(super) fn negated(&self) -> Diagram {
        let flip = |at: u32| if at >= BREAKS { at ^ HOLDS ^ BREAKS } else { at };
        Diagram {
            root: flip(self.root),
            code: self.code.iter().map(|&at| flip(at)).collect(),
            ..self.clone()
        }
    }
}
