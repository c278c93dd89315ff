//! What follows from the test passing: `?`, assertions, and branches that can only fail.

use super::patterns::inherit_call;
use super::ty::Ty;
use super::value::{Data, Made, Value};
use super::{Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{Expr, ExprKind, Stmt, StmtKind};
use crate::source::program::DefId;

impl Machine<'_> {
    /// The index of `Some` or `Ok`.
    pub(super) fn success_variant(&self, def: DefId) -> Option<usize> {
        self.is_wrapper(def).then(|| usize::from(def == self.std.option))
    }

    /// Whether a type may be an `Option` or a `Result`.
    pub fn may_fail(&self, ty: &Ty) -> bool {
        ty.head().is_none() || ty.is("Result") || self.is_wrapper_type(ty)
    }

    /// Whether a value is `Some` or `Ok`.
    pub fn is_success(&self, value: &Value) -> Option<bool> {
        let (def, index) = value.as_variant()?;
        Some(self.success_variant(def)? == index)
    }

    /// What a `Some` or an `Ok` holds.
    pub fn payload(&mut self, value: &Value) -> Value {
        let payload = match (&value.data, value.parts()) {
            (_, [payload]) if self.is_success(value) == Some(true) => payload.clone(),
            (Data::Unknown(Ty::Foreign), _) => Value::unknown(Ty::Foreign),
            (Data::Unknown(ty), _)
                if ty.is(Ty::WRAPPED) || ty.is("Result") || self.is_wrapper_type(ty) =>
            {
                Value::unknown(ty.arg(0))
            }
            _ => Value::unknown(Ty::Unknown),
        };
        inherit_call(payload, value)
    }

    pub fn option(&mut self, payload: Option<Value>) -> Value {
        let variant = usize::from(payload.is_some());
        self.construct(
            self.std.option,
            variant,
            Default::default(),
            payload.into_iter().collect(),
            Hint::NONE,
        )
    }

    pub(super) fn ok(&mut self, payload: Value) -> Value {
        self.construct(self.std.result, 0, Default::default(), [payload].into(), Hint::NONE)
    }

    /// The jump that `return value` is.
    pub(super) fn returning(&self, value: Value) -> Jump {
        match self.is_success(&value) {
            Some(false) if self.cx.output.succeeds => Jump::Panic,
            _ => Jump::Return(value),
        }
    }

    pub(super) fn question_mark(&mut self, expr: &Expr, operand: &Expr, hint: &Hint) -> Flow {
        let must_succeed = self.cx.output.succeeds;
        let value = self.eval(operand, &Hint::wrapping(&hint.ty, must_succeed))?;
        let is_success = self.is_success(&value);
        if is_success == Some(false) || is_success.is_none() && !must_succeed {
            let failure = self.failure_like(&value);
            match is_success {
                Some(_) => return Err(self.returning(failure)),
                None => self.may_jump(Jump::Return(failure), Why::EarlyExit, expr.span),
            }
        }
        Ok(self.payload(&value))
    }

    /// What `?` returns for `value`; it converts an error, so nothing is known of that.
    fn failure_like(&mut self, value: &Value) -> Value {
        match self.type_of(value).def() {
            Some(def) if def == self.std.option => self.option(None),
            Some(def) if def == self.std.result => self.construct(
                def,
                1,
                Default::default(),
                [Value::unknown(Ty::Unknown)].into(),
                Hint::NONE,
            ),
            _ => Value::unknown(Ty::Unknown),
        }
    }

    /// Makes `test` tell of the same target calls as `value`, perhaps the other way round.
    pub(super) fn with_outcome_of(&self, test: Value, value: &Value, invert: bool) -> Value {
        match outcome(value) {
            Some((calls, inverted)) => {
                test.made(Made::Outcome { calls, inverted: inverted != invert })
            }
            None => test,
        }
    }

    /// For `result == Err(..)`, `result.is_ok() == false` and the like.
    pub(super) fn with_outcome_of_comparison(
        &self,
        test: Value,
        [a, b]: [&Value; 2],
        negated: bool,
    ) -> Value {
        let (result, expected) = if outcome(a).is_some() { (a, b) } else { (b, a) };
        match (expected.truth(), self.is_success(expected)) {
            (Some(truth), _) => self.with_outcome_of(test, result, truth == negated),
            (_, Some(false)) if !negated => self.with_outcome_of(test, result, true),
            _ => test,
        }
    }

    /// The test fails unless `value` is true, `Some` or `Ok`; or with `success` false, is not.
    pub fn assume(&mut self, value: &Value, success: bool) {
        if let Some((calls, inverted)) = outcome(value)
            && success == inverted
            && self.run.doubt.is_none()
        {
            self.run.recording.expect_failure(calls);
        }
    }

    /// Whether reaching `expr` is sure to fail the test.
    pub(super) fn surely_fails(&mut self, expr: &Expr, hint: &Hint) -> bool {
        match &expr.bare().kind {
            ExprKind::Macro(call) => match call.name().as_str() {
                "panic" | "unreachable" | "unimplemented" | "todo" => self.is_foreign_macro(call),
                "bail" => self.cx.output.succeeds && self.is_foreign_macro(call),
                "assert" => {
                    call.tokens.first().is_some_and(|first| first.is("false"))
                        && call.args()[0].tokens.len() == 1
                }
                _ => false,
            },
            ExprKind::Return(Some(value)) => self.surely_fails(value, &self.cx.output.clone()),
            ExprKind::Call { callee, .. } => {
                hint.succeeds && matches!(&callee.tokens[..], [name] if name.is("Err"))
            }
            ExprKind::Path(path) => {
                hint.succeeds && path.as_ident().is_some_and(|ident| ident.name == "None")
            }
            ExprKind::Block(None, block) => {
                let Some((last, earlier)) = block.stmts.split_last() else { return false };
                let StmtKind::Expr { expr, semicolon } = &last.kind else { return false };
                // Anything before could leave the block first, unless it only prints.
                let only_prints = |stmt: &Stmt| {
                    stmt.tokens.first().is_some_and(|first| first.text.contains("print"))
                };
                last.attrs.is_empty()
                    && earlier.iter().all(only_prints)
                    && self.surely_fails(expr, if *semicolon { Hint::NONE } else { hint })
            }
            _ => false,
        }
    }
}

/// Whether it tells if a target call failed.
pub(super) fn is_judged(value: &Value) -> bool {
    outcome(value).is_some()
}

fn outcome(value: &Value) -> Option<(std::ops::Range<usize>, bool)> {
    value.steps().find_map(|step| match step {
        Made::Outcome { calls, inverted } => Some((calls.clone(), *inverted)),
        _ => None,
    })
}
