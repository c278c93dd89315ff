//! The questions that are put to the SAT solver about one row.

use super::diagram::Diagram;
use super::formula::{Formula, Guess, Lit, TooHard};
use super::{Cell, RuleId, UNKNOWN};

/// The learnt literals that one solver may spend: about a second's worth.
const BUDGET: usize = 10_000_000;
/// What each query of a bulk adds, so that many easy ones never exhaust it.
const ALLOWANCE: usize = 200;

/// Whether a query may choose among the rules.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Fixed,
    Switched,
}

pub(super) struct Sat {
    formula: Formula,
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
        let formula = Formula::new(Guess::AtRandom, BUDGET);
        let (values, switches, assumptions) = Default::default();
        let mut sat =
            Sat { formula, params: params.to_vec(), values, switches, wishes: None, assumptions };
        sat.values = params.iter().map(|&param| sat.formula.exactly_one(sizes[param])).collect();
        for diagram in diagrams {
            if rules == Rules::Switched
                && sat.switches.last().is_none_or(|&(rule, _)| rule != diagram.rule)
            {
                let switch = sat.formula.auxiliary();
                sat.switches.push((diagram.rule, switch));
            }
            let unless = sat.switches.last().map(|&(_, switch)| !switch);
            sat.formula.encode(diagram, |param| &sat.values[slot(params, param)], unless);
        }
        sat
    }

    fn assume(&mut self, cells: &[Cell]) {
        self.assumptions.clear();
        let known =
            self.params.iter().zip(&self.values).filter(|&(&param, _)| cells[param] != UNKNOWN);
        self.assumptions.extend(known.map(|(&param, values)| values[usize::from(cells[param])]));
    }

    /// Whether a valid row has the known `cells`.
    pub fn solve(&mut self, cells: &[Cell]) -> Result<bool, TooHard> {
        self.assume(cells);
        self.formula.solve(&self.assumptions)
    }

    /// Whether a valid row has the known `cells` and at least one `(parameter, value)` of `wished`,
    /// which is sorted. One "no" thus refutes them all.
    pub fn solve_with_any(
        &mut self,
        cells: &[Cell],
        wished: &[(usize, Cell)],
    ) -> Result<bool, TooHard> {
        self.formula.set_budget(self.formula.budget() + ALLOWANCE);
        self.assume(cells);
        if let &[(param, value)] = wished {
            self.assumptions.push(self.values[slot(&self.params, param)][usize::from(value)]);
            return self.formula.solve(&self.assumptions);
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
        self.formula.solve(&self.assumptions)
    }

    fn declare_wishes(&mut self) -> (Lit, Vec<Vec<Lit>>) {
        let any = self.formula.auxiliary();
        let mut wishes = self.values.clone();
        for literal in wishes.iter_mut().flatten() {
            let wish = self.formula.auxiliary();
            self.formula.add(vec![!wish, std::mem::replace(literal, wish)]);
        }
        self.formula.add([vec![!any], wishes.concat()].concat());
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
        let is_satisfiable = self.formula.solve(&self.assumptions)?;
        if !is_satisfiable {
            let used = chosen.iter().filter(|(_, switch)| self.formula.blames(*switch));
            *rules = used.map(|&(rule, _)| rule).collect();
        }
        Ok(is_satisfiable)
    }

    /// Writes the row that the last query found over this solver's parameters.
    pub fn read(&self, cells: &mut [Cell]) {
        for (&param, values) in self.params.iter().zip(&self.values) {
            cells[param] = self.formula.value(values);
        }
    }

    /// Grants a fresh budget.
    pub fn refill(&mut self) {
        self.formula.set_budget(BUDGET);
    }

    pub fn work(&self) -> u64 {
        self.formula.work()
    }
}

fn slot(params: &[usize], param: usize) -> usize {
    params.binary_search(&param).expect("the solver has this parameter")
}
