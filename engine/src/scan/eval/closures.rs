//! Closures and futures: code that runs when it is called or awaited, and not before.

use std::sync::Arc;

use super::calls::Callee;
use super::ty::Ty;
use super::value::{Code, Data, Value};
use super::variables::Variable;
use super::{Author, Context, Flow, Hint, MAX_TEST_STEPS, Machine};
use crate::source::ast::Closure;

impl Machine<'_> {
    pub(super) fn closure(&mut self, closure: &Arc<Closure>) -> Value {
        let mut moved = if closure.is_move {
            self.mentioned_variables(&closure.body.tokens)
        } else {
            Vec::new()
        };
        moved.retain(|variable| variable.mutable);
        self.capture(closure, self.cx.clone(), &moved)
    }

    fn capture(&mut self, closure: &Arc<Closure>, cx: Context, moved: &[Variable]) -> Value {
        self.in_context(cx, |this| {
            let state = moved.iter().map(|variable| this.move_variable(variable)).collect();
            Code::Closure(Arc::clone(closure), Context { state, ..this.cx.clone() }).into()
        })
    }

    /// A `move` closure may be `Copy`, and each copy has its own state from there on.
    pub(super) fn with_own_state(&mut self, value: Value) -> Value {
        match &value.data {
            Data::Code(code) if !self.in_model() => match &**code {
                Code::Closure(closure, cx) if !cx.state.is_empty() => {
                    self.capture(closure, cx.clone(), &cx.state)
                }
                _ => value,
            },
            _ => value,
        }
    }

    pub(super) fn run_closure(
        &mut self,
        closure: &Closure,
        cx: &Context,
        args: Vec<Value>,
        hint: &Hint,
    ) -> Flow {
        // The library's budget is not for the test code that it calls back.
        let is_callback =
            cx.author.is_test() && self.cx.author == Author::Library && !self.run.is_off_budget;
        let (deadline, first_step) = (self.run.deadline, self.run.steps);
        if is_callback {
            self.run.deadline = MAX_TEST_STEPS;
        }
        let flow = self.in_context(cx.clone(), |this| {
            let declared = closure.output.as_ref().map_or_default(|ty| this.lower(ty));
            this.cx.output = Hint { ty: declared.refine(&hint.ty), is_unused: false, ..*hint };
            let mut args = args.into_iter();
            let result = this.frame(|this, output| {
                for pat in &closure.params {
                    this.bind(pat, args.next().unwrap_or_else(|| Value::unknown(Ty::Unknown)));
                }
                this.eval(&closure.body, output)
            });
            result.map(|value| this.coerce(value, &declared))
        });
        if is_callback {
            self.run.deadline = (deadline + self.run.steps - first_step).min(MAX_TEST_STEPS);
        }
        flow
    }

    pub fn await_value(&mut self, future: Value, hint: &Hint) -> Flow {
        let future = self.resolve(future);
        if let Data::Code(code) = &future.data
            && let Code::Future(function, args) = &**code
            && let Data::Code(function) = self.resolve(function.clone()).data
        {
            match &*function {
                Code::Closure(closure, cx) => {
                    return self.run_closure(closure, cx, args.clone(), hint);
                }
                Code::Function(Callee::Def(instance)) => {
                    return self.run_function(instance.clone(), args.clone(), hint);
                }
                _ => {}
            }
        }
        Ok(self.opaque(&[future], hint.ty.clone()))
    }
}
