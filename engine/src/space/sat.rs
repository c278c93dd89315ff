//! Decision diagrams as clauses for the SAT library, which no other module names.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::diagram::{BREAKS, Diagram, HOLDS};
use super::{Cell, RuleId, UNKNOWN};

/// The learnt literals that one solver may spend over its life: a second or two.
const BUDGET: usize = 4_000_000;

/// The solver has used up its budget.
#[derive(Debug)]
pub(crate) struct TooHard;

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

/// Whether a query may choose among the rules.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Fixed,
    Switched,
}

pub(super) struct Sat {
    solver: batsat::Solver<Budget>,
    /// Ascending.
    params: Vec<usize>,
    /// For each of `params`, the literal of each value.
    values: Vec<Vec<Lit>>,
    switches: Vec<(RuleId, Lit)>,
    /// Shaped like `values`. If the first is true so is one of the others, which implies its value.
    wishes: Option<(Lit, Vec<Vec<Lit>>)>,
    assumptions: Vec<Lit>,
}

impl Sat {
    /// `diagrams` come in the order of their rules, and read only `params`.
    pub fn new<'a>(
        sizes: &[usize],
        params: &[usize],
        diagrams: impl Iterator<Item = &'a Diagram>,
        rules: Rules,
    ) -> Sat {
        // Random polarities make successive models differ, so that each is a witness of much that is new.
        let options = SolverOpts { rnd_pol: true, ..SolverOpts::default() };
        let solver = batsat::Solver::new(options, Budget(BUDGET));
        let (values, switches, assumptions) = Default::default();
        let mut sat =
            Sat { solver, params: params.to_vec(), values, switches, wishes: None, assumptions };
        sat.values = params.iter().map(|&param| sat.exactly_one(sizes[param])).collect();
        for diagram in diagrams {
            if rules == Rules::Switched
                && sat.switches.last().is_none_or(|&(rule, _)| rule != diagram.rule)
            {
                let switch = sat.auxiliary();
                sat.switches.push((diagram.rule, switch));
            }
            let unless = sat.switches.last().map(|&(_, switch)| !switch);
            sat.encode(diagram, unless);
        }
        sat
    }

    fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// A variable that is false unless something needs it.
    fn auxiliary(&mut self) -> Lit {
        Lit::new(self.solver.new_var(lbool::FALSE, true), true)
    }

    fn add(&mut self, mut clause: Vec<Lit>) {
        self.solver.add_clause_reuse(&mut clause);
    }

    fn exactly_one(&mut self, size: usize) -> Vec<Lit> {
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

    fn slot(&self, param: usize) -> usize {
        self.params.binary_search(&param).expect("the solver has this parameter")
    }

    /// One clause for each way to break the diagram. Where paths join or grow long, a variable
    /// stands for "the row reaches this node".
    fn encode(&mut self, diagram: &Diagram, unless: Option<Lit>) {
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
            let values = &self.values[self.slot(param)];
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

    fn assume(&mut self, cells: &[Cell]) {
        self.assumptions.clear();
        let known =
            self.params.iter().zip(&self.values).filter(|&(&param, _)| cells[param] != UNKNOWN);
        self.assumptions.extend(known.map(|(&param, values)| values[usize::from(cells[param])]));
    }

    fn run(&mut self) -> Result<bool, TooHard> {
        let answer = self.solver.solve_limited(&self.assumptions);
        if answer == lbool::UNDEF { Err(TooHard) } else { Ok(answer == lbool::TRUE) }
    }

    /// Whether a valid row has the known `cells`.
    pub fn solve(&mut self, cells: &[Cell]) -> Result<bool, TooHard> {
        self.assume(cells);
        self.run()
    }

    /// Whether a valid row has the known `cells` and at least one `(parameter, value)` of `wished`,
    /// which is sorted. One "no" thus refutes them all.
    pub fn solve_with_any(
        &mut self,
        cells: &[Cell],
        wished: &[(usize, Cell)],
    ) -> Result<bool, TooHard> {
        self.assume(cells);
        if let &[(param, value)] = wished {
            self.assumptions.push(self.values[self.slot(param)][usize::from(value)]);
            return self.run();
        }
        let (any, wishes) = self.wishes.take().unwrap_or_else(|| self.declare_wishes());
        let mut wished = wished.iter().peekable();
        for (&param, wishes) in self.params.iter().zip(&wishes) {
            let unwished = (0..)
                .zip(wishes)
                .filter(|&(value, _)| wished.next_if_eq(&&(param, value)).is_none());
            self.assumptions.extend(unwished.map(|(_, &wish)| !wish));
        }
        self.assumptions.push(any);
        self.wishes = Some((any, wishes));
        self.run()
    }

    fn declare_wishes(&mut self) -> (Lit, Vec<Vec<Lit>>) {
        let any = self.auxiliary();
        let mut wishes = self.values.clone();
        for literal in wishes.iter_mut().flatten() {
            let wish = self.auxiliary();
            self.add(vec![!wish, std::mem::replace(literal, wish)]);
        }
        self.add([vec![!any], wishes.concat()].concat());
        (any, wishes)
    }

    /// Whether a row has the known `cells` and obeys `rules`, which is sorted. If none does, `rules`
    /// shrinks to those that the proof used.
    pub fn solve_under(
        &mut self,
        cells: &[Cell],
        rules: &mut Vec<RuleId>,
    ) -> Result<bool, TooHard> {
        self.assume(cells);
        let chosen: Vec<(RuleId, Lit)> = self
            .switches
            .iter()
            .copied()
            .filter(|(rule, _)| rules.binary_search(rule).is_ok())
            .collect();
        self.assumptions.extend(chosen.iter().map(|&(_, switch)| switch));
        let is_satisfiable = self.run()?;
        if !is_satisfiable {
            let used = chosen
                .iter()
                .filter(|(_, switch)| self.solver.unsat_core_contains_var(switch.var()));
            *rules = used.map(|&(rule, _)| rule).collect();
        }
        Ok(is_satisfiable)
    }

    /// Writes the row that the last query found over this solver's parameters.
    pub fn read(&self, cells: &mut [Cell]) {
        for (&param, values) in self.params.iter().zip(&self.values) {
            let value =
                values.iter().position(|&value| self.solver.value_lit(value) == lbool::TRUE);
            cells[param] = value.expect("a model gives each parameter a value") as Cell;
        }
    }

    /// Grants a fresh budget.
    pub fn refill(&mut self) {
        self.solver.cb_mut().0 = BUDGET;
    }
}
