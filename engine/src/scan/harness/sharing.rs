//! The cases of one function mostly differ in data that no row depends on. If a run with that data
//! unknown leaves nothing in doubt, it holds for every case that agrees in the rest.

use rustc_hash::FxHashMap;

use super::{Argument, Body, Ran, TestCase};
use crate::scan::domain::Reading;
use crate::scan::eval::Machine;
use crate::scan::eval::ty::Ty;
use crate::source::program::DefId;
use crate::source::token::Name;

/// By function and the tokens of the arguments that are kept; `None` where the data does matter.
#[derive(Default)]
pub struct SharedRuns(FxHashMap<(DefId, Vec<Name>), Option<Ran>>);

impl SharedRuns {
    pub fn run(&mut self, machine: &mut Machine, test: &TestCase) -> Ran {
        let shared = blanked(machine, test).and_then(|(key, blank)| {
            self.0
                .entry(key)
                .or_insert_with(|| Some(machine.run_test(&blank)).filter(is_conclusive))
                .clone()
        });
        shared.unwrap_or_else(|| machine.run_test(test))
    }
}

fn blanked(machine: &mut Machine, test: &TestCase) -> Option<((DefId, Vec<Name>), TestCase)> {
    let Body::Function { def, args, result } = &test.body else { return None };
    let watch = machine.watch;
    let is_written = |arg: &Argument| matches!(arg, Argument::Written(_));
    // Data may decide whether a failure is expected, a `todo!` is reached, or what type a literal
    // has.

    if !args.iter().any(is_written)
        || watch.may_fail
        || watch.reads_types
        || test.doubt.is_some()
        || watch.heat.may_end(machine.program[*def].name())
    {
        return None;
    }
    let instance = machine.instance(*def, &Ty::Unknown, &[]);
    let (mut key, mut blank_args) = (Vec::new(), args.clone());
    for (index, arg) in blank_args.iter_mut().enumerate() {
        match arg {
            Argument::Written(expr)
                if machine.is_mere_data(&instance.param(index))
                    && !expr.tokens.names().any(|token| watch.heat.is_notable(&token.text)) =>
            {
                *arg = Argument::Unknown;
            }
            Argument::Written(expr) => {
                key.extend(expr.tokens.iter().map(|token| token.text.clone()))
            }
            Argument::Int(int) => key.push(int.to_string().into()),
            Argument::Fixture | Argument::Unknown => {}
        }
        key.push(";".into());
    }
    // A call within an argument has a place of its own in each case.
    let is_movable = !key.iter().any(|word| watch.heat.is_notable(word));
    let has_blanks = args.iter().filter(|arg| is_written(arg)).count()
        > blank_args.iter().filter(|arg| is_written(arg)).count();
    let body = Body::Function { def: *def, args: blank_args, result: *result };
    (is_movable && has_blanks).then(|| ((*def, key), TestCase { body, ..test.clone() }))
}

fn is_conclusive(ran: &Ran) -> bool {
    let is_known = |reading: &Reading| {
        matches!(reading, Reading::Choice(_))
            || matches!(reading, Reading::Outside(value) if value.is_known())
    };
    ran.is_whole
        && !ran.calls.is_empty()
        && ran.calls.iter().all(|call| call.doubt.is_none() && call.readings.iter().all(is_known))
}
