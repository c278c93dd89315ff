//! Small random spaces, and the truth about them by enumeration. Shares no logic with the library.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Rng::with_seed(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn number(&mut self, sizes: &[usize], depth: usize) -> Expr {
        match self.below(if depth == 0 { 3 } else { 5 }) {
            0 => int(self.below(4) as i128),
            1 | 2 => param(self.below(sizes.len())),
            _ => {
                let op = self.pick(&[
                    Arithmetic::Add,
                    Arithmetic::Sub,
                    Arithmetic::Mul,
                    Arithmetic::Max,
                ]);
                Expr::arithmetic(op, self.number(sizes, depth - 1), self.number(sizes, depth - 1))
            }
        }
    }

    fn condition(&mut self, sizes: &[usize], depth: usize) -> Expr {
        let operands = |dice: &mut Dice| {
            (0..2 + dice.below(2)).map(|_| dice.condition(sizes, depth - 1)).collect()
        };
        match self.below(if depth == 0 { 3 } else { 9 }) {
            0 | 1 => {
                let param = self.below(sizes.len());
                Expr::In(
                    ParamId(param),
                    (0..1 + self.below(2)).map(|_| ValueId(self.below(sizes[param]))).collect(),
                )
            }
            2 => {
                let op =
                    self.pick(&[Comparison::Eq, Comparison::Ne, Comparison::Lt, Comparison::Ge]);
                Expr::compare(op, self.number(sizes, 1), self.number(sizes, 1))
            }
            3 => !self.condition(sizes, depth - 1),
            4 | 5 => Expr::All(operands(self)),
            6 | 7 => Expr::Any(operands(self)),
            _ => {
                let [condition, then, otherwise] =
                    [(); 3].map(|()| self.condition(sizes, depth - 1));
                Expr::if_else(condition, then, otherwise)
            }
        }
    }

    /// With `holes`, about a third of the values are unknown.
    pub fn row(&mut self, sizes: &[usize], holes: bool) -> Row {
        sizes
            .iter()
            .map(|&size| (!holes || self.below(3) > 0).then(|| ValueId(self.below(size))))
            .collect()
    }
}

/// Booleans are 0 and 1.
fn evaluate(expr: &Expr, row: &Row) -> i128 {
    let of = |expr: &Expr| evaluate(expr, row);
    match expr {
        Expr::Const(Scalar::Int(number)) => *number,
        Expr::Param(param) => row.get(*param).unwrap().0 as i128,
        Expr::In(param, values) => values.contains(&row.get(*param).unwrap()).into(),
        Expr::Not(operand) => 1 - of(operand),
        Expr::All(operands) => operands.iter().map(of).min().unwrap(),
        Expr::Any(operands) => operands.iter().map(of).max().unwrap(),
        Expr::If(condition, then, otherwise) => {
            of(if of(condition) == 1 { then } else { otherwise })
        }
        Expr::Compare(Comparison::Eq, a, b) => (of(a) == of(b)).into(),
        Expr::Compare(Comparison::Ne, a, b) => (of(a) != of(b)).into(),
        Expr::Compare(Comparison::Lt, a, b) => (of(a) < of(b)).into(),
        Expr::Compare(Comparison::Ge, a, b) => (of(a) >= of(b)).into(),
        Expr::Arithmetic(Arithmetic::Add, a, b) => of(a) + of(b),
        Expr::Arithmetic(Arithmetic::Sub, a, b) => of(a) - of(b),
        Expr::Arithmetic(Arithmetic::Mul, a, b) => of(a) * of(b),
        Expr::Arithmetic(Arithmetic::Max, a, b) => of(a).max(of(b)),
        _ => unreachable!("the dice make no such expression"),
    }
}

#[derive(Debug)]
pub struct Truth {
    pub sizes: Vec<usize>,
    pub rules: Vec<Rule>,
    /// Every complete row, ascending, with the rules that it breaks.
    pub rows: Vec<(Row, Vec<RuleId>)>,
}

impl Truth {
    pub fn random(dice: &mut Dice, most_params: usize) -> Truth {
        let sizes: Vec<usize> =
            (0..1 + dice.below(most_params)).map(|_| dice.pick(&[1, 2, 2, 2, 3, 3, 4])).collect();
        let rule = |dice: &mut Dice| match dice.below(4) {
            0 => Rule::forbid(dice.condition(&sizes, 2)),
            1 => {
                Rule::require(Expr::Any(vec![dice.condition(&sizes, 0), dice.condition(&sizes, 2)]))
            }
            _ => {
                Rule::forbid(Expr::All(vec![dice.condition(&sizes, 0), dice.condition(&sizes, 0)]))
            }
        };
        let rules: Vec<Rule> = (0..dice.below(6)).map(|_| rule(dice)).collect();
        let mut rows = vec![Vec::new()];
        for &size in &sizes {
            rows = rows
                .iter()
                .flat_map(|row| (0..size).map(move |value| [&row[..], &[ValueId(value)]].concat()))
                .collect();
        }
        let judged = rows.into_iter().map(Row::from_iter).map(|row| {
            let breaks = |id: &RuleId| {
                (evaluate(&rules[id.0].expr, &row) == 1) == (rules[id.0].kind == RuleKind::Forbid)
            };
            let broken = (0..rules.len()).map(RuleId).filter(breaks).collect();
            (row, broken)
        });
        Truth { rows: judged.collect(), sizes, rules }
    }

    pub fn space(&self) -> Result<Space, SpaceError> {
        Space::new(numbered(&self.sizes), self.rules.clone())
    }

    pub fn valid_rows(&self) -> Vec<Row> {
        self.rows
            .iter()
            .filter(|(_, broken)| broken.is_empty())
            .map(|(row, _)| row.clone())
            .collect()
    }

    /// Whether the row obeys every rule, whatever its unknown values are.
    pub fn earns(&self, partial: &Row) -> bool {
        self.rows.iter().all(|(row, broken)| broken.is_empty() || !row.extends(partial))
    }

    pub fn excludes(&self, rules: &[RuleId], values: &Interaction) -> bool {
        self.rows.iter().all(|(row, broken)| {
            !row.holds(values) || broken.iter().any(|rule| rules.contains(rule))
        })
    }

    pub fn assert_minimal(&self, rules: &[RuleId], values: &Interaction) {
        assert!(self.excludes(rules, values), "{rules:?} allow {values:?} in {self:?}");
        for spared in 0..rules.len() {
            let rest = [&rules[..spared], &rules[spared + 1..]].concat();
            assert!(
                !self.excludes(&rest, values),
                "{rules:?} are too many for {values:?} in {self:?}"
            );
        }
    }
}

/// The interactions of a goal that these rows have, feasible or not.
pub fn interactions<'a>(
    goal: &Goal,
    rows: impl IntoIterator<Item = &'a Row>,
) -> BTreeSet<Interaction> {
    let counts = |params: &[ParamId]| {
        let in_group = |group: &Group| {
            group.strength.get() == params.len()
                && params.iter().all(|id| group.params.contains(id))
        };
        params.len() == goal.strength().get()
            || (params.len() > goal.strength().get() && goal.stronger().iter().any(in_group))
    };
    let subset = |mask: usize| {
        goal.space().param_ids().filter(|id| mask >> id.0 & 1 == 1).collect::<Vec<_>>()
    };
    let sets: Vec<_> =
        (0..1 << goal.space().params().len()).map(subset).filter(|params| counts(params)).collect();
    let of_row = |row: &'a Row| {
        sets.iter().filter_map(move |set| set.iter().map(|&id| Some((id, row.get(id)?))).collect())
    };
    rows.into_iter().flat_map(of_row).collect()
}

/// Whether this many of the sets cover all that is missing.
pub fn can_cover(missing: u128, sets: &[u128], count: usize) -> bool {
    let most = sets.iter().map(|set| (set & missing).count_ones() as usize).max().unwrap_or(0);
    let first = missing.isolate_lowest_one();
    missing == 0
        || (most * count >= missing.count_ones() as usize
            && sets
                .iter()
                .any(|set| set & first != 0 && can_cover(missing & !set, sets, count - 1)))
}
