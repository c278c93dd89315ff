//! The foreign macros whose meaning is known: assertions, formatting, logging and a few more.

use super::assertions::is_judged;
use super::primitives::{MAX_BUILT_TEXT, display};
use super::ty::{Number, Ty};
use super::value::Value;
use super::{Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{BinaryOp, Expr, ExprKind, Lazy, MacroCall};
use crate::source::program::Head;

impl Machine<'_> {
    pub(super) fn std_macro(&mut self, name: &str, call: &MacroCall, hint: &Hint) -> Option<Flow> {
        let bare = name.trim_start_matches("debug_").trim_start_matches("prop_");
        let is_checked = !name.starts_with("debug_") || self.has_debug_assertions();
        Some(match (bare, call.args()) {
            ("panic" | "unreachable", _) => Err(Jump::Panic),
            ("todo" | "unimplemented", args) => self.unfinished(call, args),
            // What a library asserts teaches nothing, and without a call it has no effect.
            _ if bare.starts_with("assert")
                && !self.cx.author.is_test()
                && !call.tokens.iter().any(|token| token.is_open()) =>
            {
                Ok(Value::unit())
            }
            (_, args)
                if bare.starts_with("assert") && !bare.contains("panic") || bare == "assume" =>
            {
                match is_checked {
                    true => self.assertion(bare, args),
                    false => self.perhaps(Why::Cfg, call.span, Value::unit(), |this| {
                        this.assertion(bare, args)
                    }),
                }
            }
            ("print" | "println" | "eprint" | "eprintln", args) => {
                self.format_args(args).map(|_| Value::unit())
            }
            ("format" | "format_args" | "concat", args) => {
                self.format_args(args).map(|values| self.formatted(name, &values))
            }
            ("write" | "writeln", [target, args @ ..]) => self.write_to(target.get().ok()?, args),
            ("trace" | "debug" | "info" | "warn" | "error" | "log", args)
                if args.iter().all(|arg| arg.get().is_ok()) =>
            {
                self.perhaps(Why::Macro, call.span, Value::unit(), |this| {
                    this.format_args(args).map(|_| Value::unit())
                })
            }
            ("dbg" | "pin", [value]) => self.eval(value.get().ok()?, hint),
            ("dbg", args) => self.format_args(args).map(Value::tuple),
            ("join", args) => self.format_args(args).and_then(|futures| {
                futures
                    .into_iter()
                    .map(|future| self.await_value(future, Hint::NONE))
                    .collect::<Flow<Vec<_>>>()
                    .map(Value::tuple)
            }),
            ("cfg", _) => {
                let krate = self.program[self.cx.site.scope].krate;
                Ok(self.names.view.has(krate, self.program.holds(krate, &call.tokens)).into())
            }
            ("stringify", _) if call.tokens.uncaptured().len() == 1 => {
                Ok(Value::text(call.tokens.uncaptured()[0].text.clone()))
            }
            ("stringify" | "include_str" | "env" | "file" | "module_path", _) => {
                Ok(Value::unknown(Ty::text()))
            }
            ("include_bytes", _) => {
                Ok(Value::unknown(Ty::named(Head::LIST, [Ty::Number(Number::U8)])))
            }
            ("vec", args) if call.tokens.find(";").is_none() => {
                let items: Vec<_> = args.iter().map(|arg| arg.get().ok()).collect::<Option<_>>()?;
                self.array(items.into_iter(), hint)
            }
            _ => return None,
        })
    }

    fn has_debug_assertions(&self) -> bool {
        let package = self.program[self.program[self.cx.site.scope].krate].package;
        package.is_some_and(|package| {
            self.program.plan.cfg(package, "debug_assertions", None) == Some(true)
        })
    }

    /// Evaluation goes on after a `todo!`, so that all the calls of its test are seen as pending.
    fn unfinished(&mut self, call: &MacroCall, args: &[Lazy<Expr>]) -> Flow {
        if !self.cx.author.is_test() {
            return Err(Jump::Panic);
        }
        self.format_args(args)?;
        if self.run.doubt.is_some() {
            return Err(Jump::Panic);
        }
        self.run.unfinished.get_or_insert(call.span);
        Ok(Value::unknown(Ty::Unknown))
    }

    /// Evaluates the operands, but not the message, which only a failure would format.
    fn assertion(&mut self, name: &str, args: &[Lazy<Expr>]) -> Flow {
        let is_text =
            |arg: &Lazy<Expr>| matches!(&arg.tokens.uncaptured()[..], [only] if only.is_string());
        let count = match name {
            "assert" | "assume" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ if name.contains("match") && !name.contains("snapshot") => 1,
            _ => args.iter().skip(1).position(is_text).map_or(args.len(), |message| message + 1),
        };
        let truth = Hint { ty: Ty::bool(), succeeds: true, is_unused: true };
        let may_be_judged = |expr: &Expr| {
            let is_failure = expr.tokens.uncaptured().first().is_some_and(|first| first.is("Err"));
            is_failure && self.watch.may_fail
        };
        let may_be_judged: Vec<_> =
            args.iter().take(count).map(|arg| arg.get().is_ok_and(may_be_judged)).collect();
        let mut values = Vec::new();
        for arg in args.iter().take(count) {
            values.push(match arg.get().map(Expr::bare) {
                Ok(Expr { kind: ExprKind::Assign(None, _, value), .. }) => {
                    self.eval(value, Hint::NONE)?
                }
                Ok(Expr { kind: ExprKind::Let(pat, value), .. }) => {
                    self.let_condition(pat, value)?
                }
                Ok(expr) if name == "assert" => self.eval(expr, &truth)?,
                // What a target's result is compared with may say that it fails.
                Ok(expr)
                    if values.iter().any(is_judged)
                        || expr.tokens.len() == 1
                        || may_be_judged[values.len()] =>
                {
                    self.eval(expr, Hint::NONE)?
                }
                Ok(expr) => self.eval(expr, Hint::UNUSED)?,
                Err(_) => self.unreadable_input(&arg.tokens, arg.tokens.span()),
            });
        }
        match (name, &values[..]) {
            ("assert", [test]) => self.assume(test, true),
            ("assert_eq" | "assert_ne", [left, right]) if !left.is_known() || !right.is_known() => {
                let op = if name == "assert_eq" { BinaryOp::Eq } else { BinaryOp::Ne };
                let test = self.operate(op, left.clone(), right.clone())?;
                self.assume(&test, true);
            }
            ("assert_err" | "assert_none" | "assert_err_eq", [result, ..]) => {
                self.assume(result, false)
            }
            (_, [result]) if name.contains("matches") => {
                if args
                    .get(1)
                    .and_then(|pattern| pattern.tokens.names().next())
                    .is_some_and(|first| first.is("Err") || first.is("None"))
                {
                    self.assume(result, false);
                }
                args[1.min(args.len())..]
                    .iter()
                    .for_each(|arm| drop(self.unreadable_input(&arm.tokens, arm.tokens.span())));
            }
            _ => {}
        }
        Ok(match name {
            "assert" | "assert_eq" | "assert_ne" => Value::unit(),
            _ => self.opaque(&values, Ty::Unknown),
        })
    }

    fn format_args(&mut self, args: &[Lazy<Expr>]) -> Flow<Vec<Value>> {
        let values = args.iter().map(|arg| match arg.get() {
            Ok(Expr { kind: ExprKind::Assign(None, _, named), .. }) => self.eval(named, Hint::NONE),
            Ok(expr) => self.eval(expr, Hint::NONE),
            Err(_) => Ok(self.unreadable_input(&arg.tokens, arg.tokens.span())),
        });
        values.collect()
    }

    fn write_to(&mut self, target: &Expr, args: &[Lazy<Expr>]) -> Flow {
        let target = match &target.bare().kind {
            ExprKind::Ref { mutable: true, to } => to,
            _ => target,
        };
        let target = self.operand(target, Hint::NONE)?;
        self.format_args(args)?;
        let target = self.follow_refs(target);
        target.changeable().into_iter().for_each(|place| self.forget_changed_by(place, None));
        Ok(Value::unknown(Ty::Foreign))
    }

    /// The text, if it has only plain `{}` and known scalars.
    fn formatted(&self, name: &str, values: &[Value]) -> Value {
        let shown: Option<Vec<_>> = values.iter().map(display).collect();
        let text = shown.and_then(|shown| {
            if name == "concat" {
                return Some(shown.concat());
            }
            let (template, args) = shown.split_first()?;
            let pieces: Vec<_> = template.split("{}").collect();
            let is_plain = pieces.len() == args.len() + 1
                && pieces.iter().all(|piece| !piece.contains(['{', '}']));
            let args = args.iter().map(|arg| arg.as_str()).chain([""]);
            is_plain
                .then(|| pieces.iter().zip(args).flat_map(|(piece, arg)| [*piece, arg]).collect())
        });
        text.filter(|text: &String| text.len() <= MAX_BUILT_TEXT)
            .map_or(Value::unknown(Ty::text()), Value::text)
    }
}
