//! Proofs for small problems: a better bound from conflicts, and a complete search below the best suite.

use super::problem::{Problem, Rows};
use super::random::Random;
use super::{Bound, Proof, clique};
use crate::space::{Cell, ParamId, UNKNOWN, ValueId};

/// Beyond this many needed interactions no proof is tried.
const MAX_NEEDED: u64 = 3_000;
/// The work of writing down that one row may hold one interaction, or has one value or rule.
const WORK_TO_ENCODE: u64 = 600;

/// Raises the bound or shortens the suite, as far as the budget goes.
pub(super) fn close_in(
    problem: &Problem,
    best: &mut Rows,
    bound: &mut Bound,
    budget: u64,
    random: &mut Random,
) {
    if problem.needed_count > MAX_NEEDED || best.len() == bound.cases {
        return;
    }
    let needed: Vec<Vec<(usize, Cell)>> = problem.interactions().collect();
    let is_counted = |settings: &[(usize, Cell)]| match &bound.proof {
        Proof::Combinations(params) => {
            settings.len() == params.len()
                && settings.iter().all(|&(param, _)| params.contains(&ParamId(param)))
        }
        _ => false,
    };
    let counted = (0..needed.len()).filter(|&index| is_counted(&needed[index])).collect();
    let clique = clique::enlarge(problem, &needed, counted, best.len(), budget / 8, random);
    bound.raise(clique.len(), || {
        let interaction = |&index: &usize| {
            needed[index].iter().map(|&(p, v)| (ParamId(p), ValueId(v.into()))).collect()
        };
        let mut interactions: Vec<_> = clique.iter().map(interaction).collect();
        interactions.sort_unstable();
        Proof::Conflicts(interactions)
    });
    // Rows can be put in any order, so the conflicting interactions may as well go in the first ones.
    let mut rows = problem.pins.clone();
    for &index in clique.iter().filter(|_| problem.pins.is_empty()) {
        let mut cells = vec![UNKNOWN; problem.width()];
        needed[index].iter().for_each(|&(param, value)| cells[param] = value);
        rows.push(cells);
    }
    while best.len() > bound.cases {
        let size = (best.len()
            * (needed.len() + problem.blocks[0].items() + problem.space.rules_size()))
            as u64;
        let Some(left) = budget.checked_sub(size * WORK_TO_ENCODE) else { return };
        rows.resize(best.len() - 1, vec![UNKNOWN; problem.width()]);
        // A learnt literal takes longer in a larger formula.
        match problem.space.pack(&rows, &needed, (left / (150 + size / 16)) as usize) {
            Ok(Some(fewer)) => *best = fewer,
            Ok(None) => bound.raise(best.len(), || Proof::Search),
            Err(_) => return,
        }
    }
}
