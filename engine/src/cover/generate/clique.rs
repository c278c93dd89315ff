//! Looks for many needed interactions of which no valid row holds two. Each needs a case of its own.

use super::problem::Problem;
use super::random::Random;
use crate::space::{Cell, Repair, Solver, UNKNOWN};

/// Indices into `needed`, at least as many as in `start`, whose members conflict too.
///
/// Each round forces one interaction in, drops those it can share a row with, and adds what then fits.
pub(super) fn enlarge(
    problem: &Problem,
    needed: &[Vec<(usize, Cell)>],
    start: Vec<usize>,
    enough: usize,
    budget: u64,
    random: &mut Random,
) -> Vec<usize> {
    let space = problem.space;
    let known = vec![None; needed.len() * needed.len()];
    let mut graph = Conflicts {
        problem,
        needed,
        known,
        repair: Repair::new(space),
        solver: Solver::new(space),
        work: 0,
    };
    let (mut best, mut clique) = (start.clone(), start);
    while best.len() < enough && graph.work() < budget {
        let first = random.below(needed.len());
        for candidate in (first..needed.len()).chain(0..first) {
            if graph.work() < budget
                && clique.iter().all(|&member| graph.conflict(candidate, member))
            {
                clique.push(candidate);
            }
        }
        if clique.len() >= best.len() {
            best.clone_from(&clique);
        } else if clique.len() + 1 < best.len() && random.below(4) == 0 {
            clique.clone_from(&best);
        }
        let forced = random.below(needed.len());
        clique.retain(|&member| graph.conflict(forced, member));
        clique.push(forced);
    }
    best
}

struct Conflicts<'a> {
    problem: &'a Problem<'a>,
    needed: &'a [Vec<(usize, Cell)>],
    /// For each two interactions.
    known: Vec<Option<bool>>,
    repair: Repair<'a>,
    solver: Solver<'a>,
    work: u64,
}

impl Conflicts<'_> {
    fn work(&self) -> u64 {
        self.work + self.repair.work
    }

    /// True only where it is proved.
    fn conflict(&mut self, a: usize, b: usize) -> bool {
        let place = a.min(b) * self.needed.len() + a.max(b);
        self.work += 8;
        let conflict = self.known[place].unwrap_or_else(|| self.decide(a, b));
        self.known[place] = Some(conflict);
        conflict
    }

    fn decide(&mut self, a: usize, b: usize) -> bool {
        let (space, first, second) = (self.problem.space, &self.needed[a], &self.needed[b]);
        self.work += 20;
        if first
            .iter()
            .any(|ours| second.iter().any(|theirs| ours.0 == theirs.0 && ours.1 != theirs.1))
        {
            return true;
        }
        let mut components = first.iter().filter_map(|&(param, _)| space.component_of(param));
        if !components.any(|component| {
            second.iter().any(|&(param, _)| space.component_of(param) == Some(component))
        }) {
            return false;
        }
        let both = || {
            first.iter().chain(second.iter().filter(|setting| !first.contains(setting))).copied()
        };
        if self.repair.set(&mut space.witness().to_vec(), both(), |_| Some(0)) {
            return false;
        }
        let (mut cells, work) = (vec![UNKNOWN; self.problem.width()], self.solver.work());
        both().for_each(|(param, value)| cells[param] = value);
        let is_refuted = self.solver.refutes(&cells);
        self.work += self.solver.work() - work + 200 + 2 * cells.len() as u64;
        is_refuted
    }
}
