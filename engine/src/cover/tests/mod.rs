//! Tests of `space` and `cover` through their public interface.

mod brute_force;
mod examples;
mod generating;
mod properties;
mod rejections;
mod rules;
mod shapes;

use crate::cover::*;
use crate::space::*;

/// Parameters whose values are the numbers from 0.
fn numbered(sizes: &[usize]) -> Vec<Param> {
    sizes
        .iter()
        .enumerate()
        .map(|(index, &size)| Param::new(format!("p{index}"), 0..size as i128))
        .collect()
}

fn requiring(sizes: &[usize], rules: impl IntoIterator<Item = Expr>) -> Space {
    Space::new(numbered(sizes), rules.into_iter().map(Rule::require).collect()).unwrap()
}

fn goal(space: &Space, strength: usize) -> Goal {
    Goal::new(space, Strength::new(strength).unwrap(), &[]).unwrap()
}

fn group(params: &[usize], strength: usize) -> Group {
    Group {
        params: params.iter().copied().map(ParamId).collect(),
        strength: Strength::new(strength).unwrap(),
    }
}

fn generate(goal: &Goal, effort: Effort) -> Suite {
    goal.generate(&Request { effort, ..Request::default() }).unwrap()
}

fn is(param: usize, value: usize) -> Expr {
    Expr::is(ParamId(param), ValueId(value))
}

fn param(param: usize) -> Expr {
    Expr::Param(ParamId(param))
}

fn int(number: i128) -> Expr {
    Expr::Const(Scalar::Int(number))
}

/// One digit for each value, or `?` if it is unknown.
fn row(digits: &str) -> Row {
    digits.chars().map(|digit| digit.to_digit(10).map(|value| ValueId(value as usize))).collect()
}

fn interaction(digits: &str) -> Interaction {
    row(digits).known().collect()
}

fn rule_ids(indices: &[usize]) -> Vec<RuleId> {
    indices.iter().copied().map(RuleId).collect()
}
