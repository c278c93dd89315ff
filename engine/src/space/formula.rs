//! Parameters and decision diagrams as clauses for the SAT library, under a budget of work.

pub(super) use batsat::Lit;
use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::Cell;
use super::diagram::{BREAKS, Diagram, HOLDS};

/// The solver has used up its budget.
#[derive(Debug)]
pub(crate) struct TooHard;

/// The learnt literals that may still be spent.
struct Budget(usize);

impl Callbacks for Budget {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.0 = self.0.saturating_sub(clause.len() + 16);
        }
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

pub(super) struct Formula {
    solver: batsat::Solver<Budget>,
}

/// How the solver first guesses a variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    /// Makes successive models differ, so that each is a witness of much that is new.
    AtRandom,
    /// Solves hard problems sooner.
    AsLastTime,
}

impl Formula {
    pub fn new(guess: Guess, budget: usize) -> Formula {
        let options = SolverOpts { rnd_pol: guess == Guess::AtRandom, ..SolverOpts::default() };
        Formula { solver: batsat::Solver::new(options, Budget(budget)) }
    }

    fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// A variable that is false unless something needs it.
    pub fn auxiliary(&mut self) -> Lit {
        Lit::new(self.solver.new_var(lbool::FALSE, true), true)
    }

    pub fn add(&mut self, mut clause: Vec<Lit>) {
        self.solver.add_clause_reuse(&mut clause);
    }

    /// The literal of each value of a new parameter.
    pub fn exactly_one(&mut self, size: usize) -> Vec<Lit> {
        if size == 2 {
            let second = self.variable();
            return vec![!second, second];
        }
        let values: Vec<Lit> = (0..size).map(|_| self.variable()).collect();
        self.add(values.clone());
        // Pairwise within short runs, each of which hands one "some value so far" literal to the next.
        let mut run: Vec<Lit> = Vec::new();
        for &value in &values {
            if run.len() == 6 {
                let any = self.auxiliary();
                run.drain(..).for_each(|earlier| self.add(vec![!earlier, any]));
                run.push(any);
            }
            run.iter().for_each(|&earlier| self.add(vec![!earlier, !value]));
            run.push(value);
        }
        values
    }

    /// One clause for each way to break the diagram. Where paths join or grow long, a variable
    /// stands for "the row reaches this node".
    pub fn encode<'v>(
        &mut self,
        diagram: &Diagram,
        values_of: impl Fn(usize) -> &'v [Lit],
        unless: Option<Lit>,
    ) {
        let mut arrivals: FxHashMap<u32, Vec<Vec<Lit>>> = FxHashMap::default();
        arrivals.insert(diagram.root, vec![unless.into_iter().collect()]);
        for at in diagram.places().collect::<Vec<_>>().into_iter().rev() {
            let mut paths = arrivals.remove(&at).unwrap_or_default();
            let elsewhere = if paths.len() == 1 && paths[0].len() <= 8 {
                paths.remove(0)
            } else {
                let here = self.auxiliary();
                paths.into_iter().for_each(|path| self.add([path, vec![here]].concat()));
                vec![!here]
            };
            let (param, children) = diagram.node(at);
            let values = values_of(param);
            let mut edges: Vec<(u32, Lit)> =
                children.iter().copied().zip(values.iter().copied()).collect();
            edges.sort_by_key(|&(child, _)| child);
            for same in edges.chunk_by(|a, b| a.0 == b.0).filter(|same| same[0].0 != HOLDS) {
                let child = same[0].0;
                let paths = arrivals.entry(child).or_default();
                if 2 * same.len() > edges.len() {
                    let others = edges.iter().filter(|edge| edge.0 != child).map(|edge| edge.1);
                    paths.push(elsewhere.iter().copied().chain(others).collect());
                } else {
                    paths.extend(
                        same.iter().map(|&(_, value)| [&elsewhere[..], &[!value]].concat()),
                    );
                }
            }
        }
        arrivals.remove(&BREAKS).unwrap_or_default().into_iter().for_each(|path| self.add(path));
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, TooHard> {
        let answer = self.solver.solve_limited(assumptions);
        if answer == lbool::UNDEF { Err(TooHard) } else { Ok(answer == lbool::TRUE) }
    }

    /// A parameter's value in the last model.
    pub fn value(&self, values: &[Lit]) -> Cell {
        let value = values.iter().position(|&value| self.solver.value_lit(value) == lbool::TRUE);
        value.expect("a model gives each parameter a value") as Cell
    }

    /// Whether the last refutation used this assumption.
    pub fn blames(&self, assumption: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumption.var())
    }

    pub fn budget(&self) -> usize {
        self.solver.cb().0
    }

    pub fn set_budget(&mut self, budget: usize) {
        self.solver.cb_mut().0 = budget;
    }

    /// The work done so far, in the generator's units.
    pub fn work(&self) -> u64 {
        40 * self.solver.num_propagations()
    }
}
