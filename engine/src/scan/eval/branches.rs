//! `if`, `match`, `&&` and `||`.

use super::patterns::{Scrutinee, binds_in_alternatives};
use super::value::Value;
use super::{Flow, Hint, Jump, MAX_DEPTH, Machine, Why};
use crate::source::ast::{Arm, Expr, Pat};
use crate::source::token::Span;

impl Machine<'_> {
    /// Decides a condition by ruling out the way that would fail the test.
    fn decide(
        &mut self,
        condition: &Value,
        fails: impl Fn(&mut Self, bool) -> bool,
    ) -> Option<bool> {
        let truth = condition
            .truth()
            .or_else(|| [true, false].into_iter().find(|&way| fails(self, !way)))?;
        if fails(self, !truth) {
            self.assume(condition, truth);
        }
        Some(truth)
    }

    pub(super) fn if_expr(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        hint: &Hint,
    ) -> Flow {
        let outer = self.cx.locals.clone();
        let test = self.eval(condition, Hint::NONE);
        let inner = std::mem::replace(&mut self.cx.locals, outer);
        let test = test?;
        let way = |this: &mut Self, truth: bool| match truth {
            true => this.with_locals(inner.clone(), |this| this.eval(then, hint)),
            false => this.eval_or_unit(otherwise, hint),
        };
        let fails = |this: &mut Self, truth| {
            if truth { Some(then) } else { otherwise }.is_some_and(|e| this.surely_fails(e, hint))
        };
        match self.decide(&test, fails) {
            Some(truth) => way(self, truth),
            None if self.run.skips_guesses && otherwise.is_none() => Ok(Value::unit()),
            None => {
                self.one_of(Why::Condition, condition.span, 2, |this, index| way(this, index == 0))
            }
        }
    }

    pub(super) fn let_condition(&mut self, pat: &Pat, scrutinee: &Expr) -> Flow {
        let matched = self.scrutinee(scrutinee, Hint::NONE)?;
        Ok(self.test_pattern(pat, &matched))
    }

    pub(super) fn match_expr(&mut self, scrutinee: &Expr, arms: &[Arm], hint: &Hint) -> Flow {
        // Crates write their own `assert_eq!` so.
        let is_idle = !self.watch.may_fail
            && self.ignores_operands("", std::slice::from_ref(scrutinee), hint)
            && arms.iter().all(|arm| arm.guard.is_none() && self.is_inert(&arm.body.tokens));
        let matched = self.scrutinee(scrutinee, if is_idle { Hint::UNUSED } else { Hint::NONE })?;
        self.arms(&matched, scrutinee.span, arms, hint)
    }

    /// Tries the arms in turn; past the last there is no way to go.
    fn arms(&mut self, matched: &Scrutinee, at: Span, mut arms: &[Arm], hint: &Hint) -> Flow {
        while let [arm, rest @ ..] = arms {
            self.spend(1)?;
            arms = rest;
            let is_present = self.is_present(&arm.attrs, self.cx.site);
            if is_present == Some(false) {
                continue;
            }
            let outer = self.cx.locals.clone();
            let test = self.test_pattern(&arm.pat, matched);
            let test = match &arm.guard {
                // A guard that fails is tried again with the names that the next alternative binds.
                Some(guard) if test.truth() == Some(true) && binds_in_alternatives(&arm.pat) => {
                    self.eval(guard, Hint::NONE)
                        .map(|holds| holds.truth().filter(|&holds| holds).into())
                }
                Some(guard) => self.short_circuit(test, true, guard),
                None => Ok(test),
            };
            let inner = std::mem::replace(&mut self.cx.locals, outer);
            let test = match test? {
                test if is_present.is_none() && test.truth() != Some(false) => None.into(),
                test => test,
            };
            let fails = |this: &mut Self, taken: bool| match taken {
                true => this.surely_fails(&arm.body, hint),
                false => rest.iter().all(|arm| this.surely_fails(&arm.body, hint)),
            };
            let body = |this: &mut Self| {
                this.with_locals(inner.clone(), |this| this.eval(&arm.body, hint))
            };
            match self.decide(&test, fails) {
                Some(true) => return body(self),
                Some(false) => {}
                None if self.run.depth >= MAX_DEPTH => return Err(Jump::GiveUp),
                None => {
                    self.run.depth += 1;
                    let way = |this: &mut Self, index| {
                        if index == 0 { body(this) } else { this.arms(matched, at, rest, hint) }
                    };
                    let flow = self.one_of(Why::Condition, at, 2, way);
                    self.run.depth -= 1;
                    return flow;
                }
            }
        }
        Err(Jump::Panic)
    }

    /// `left && right`, or with `goes_on` false `left || right`.
    pub(super) fn short_circuit(&mut self, left: Value, goes_on: bool, right: &Expr) -> Flow {
        match left.truth() {
            Some(truth) if truth == goes_on => self.eval(right, Hint::NONE),
            Some(_) => Ok(left),
            None => self.perhaps(Why::Condition, right.span, Some(!goes_on).into(), |this| {
                this.eval(right, Hint::NONE)
            }),
        }
    }
}
