//! A new test made from the target's signature, where no test shows how to call it.

use super::Ways;
use super::new_test::{Frame, pruned};
use super::sample::Sampler;
use crate::fix::attributes::TEST;
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::fix::home::Home;
use crate::fix::insertion::NewTest;
use crate::fix::naming;
use crate::fix::slice::ending::Ending;
use crate::fix::slice::options::{Care, Options};
use crate::fix::slice::{Anchor, Body, binding, missing};
use crate::fix::task::{Case, Slot, Target};
use crate::fix::types::Declared;
use crate::fix::vantage::Vantage;
use crate::source::ast::{ItemKind, Receiver, Type};
use crate::source::program::Res;
use crate::source::token::{Span, Tokens};
use crate::space::Row;

const ADVICE: &str = "write one test, or give the space a `template`";

pub fn test(ways: &Ways, home: &Home, case: &Case) -> Result<NewTest, String> {
    let (task, mut reasons) = (ways.task, Vec::new());
    // The target that fixes the fewest options, and then the one that needs the fewest inputs.
    let mut targets: Vec<&Target> = task.targets.iter().collect();
    targets.sort_by_key(|target| {
        let fixed = target.slots.iter().filter(|slot| **slot == Slot::Fixed).count();
        (fixed, target.function.params.len())
    });
    for target in targets {
        match test_of(ways, target, home, case) {
            Ok(test) => return Ok(test),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(reasons.swap_remove(0))
}

fn test_of<'p>(
    ways: &Ways<'_, 'p>,
    target: &Target<'p>,
    home: &Home,
    case: &Case,
) -> Result<NewTest, String> {
    let (task, name) = (ways.task, target.name);
    if target.is_unsafe(task.program) {
        return Err(format!("`{name}` is unsafe, so its inputs cannot be made up; {ADVICE}"));
    }
    let vantage = &Vantage::new(task.program, home.site);
    let (body, ending) = (call(&Sampler::new(vantage, target, case))?, Ending { task, vantage });
    let lost = || format!("no call of `{name}` can be written from its signature");
    let body = match case.is_rejection {
        true => ending.rejection(&body, target),
        false => ending.result(&body, target).map(|(_, body)| body),
    };
    let before = &Row::unknown(task.params.len());
    let options = Options { task, vantage, target, case, before, care: Care::All };
    let body = options.set(&body.ok_or_else(lost)?, None)?;
    let body = pruned(ways, vantage, target, &body).ok_or_else(lost)?;
    let has_tokio = target.function.is_async && vantage.krate().externs.contains_key("tokio");
    let attributes = &[if has_tokio { "#[tokio::test]" } else { TEST }.to_owned()];
    Frame { task, target, home, attributes }.test(&body, case)
}

/// A `let` for each argument, and the call.
fn call(sampler: &Sampler) -> Result<Body, String> {
    let Sampler { vantage, target, .. } = *sampler;
    let unreachable = || format!("the tests cannot name `{}`", target.name);
    let (mut statements, mut arguments) =
        (Vec::from_iter(trait_import(vantage, target)), Vec::new());
    for index in 0..target.function.params.len() {
        let name = variable_name(vantage, target, index);
        let (statement, passed) = argument(sampler, index, &word(&name)).ok_or_else(|| {
            let target = target.name;
            format!(
                "no test calls `{target}`, and no value can be made up for its `{name}`; {ADVICE}"
            )
        })?;
        statements.push(statement);
        arguments.push(passed);
    }
    let callee = callee(vantage, target, &mut arguments).ok_or_else(unreachable)?;
    let call = anchored(&quote("$($)", &[&callee, &code::separated(arguments, ",")]));
    statements.push(Statement::new(quote("$;", &[&call]), Role::Setup).ok_or_else(unreachable)?);
    Ok(Body { anchor: Anchor::of(&call), ..Body::new(statements) })
}

fn variable_name<'p>(vantage: &Vantage<'p>, target: &Target<'p>, index: usize) -> String {
    match target.function.params[index].name().map(|name| name.trim_start_matches('_')) {
        Some("self") => {
            let words = naming::words(vantage.unaliased(target.param_type(index)).name());
            words.rsplit('_').next().unwrap_or(&words).to_owned()
        }
        Some(name) if !name.is_empty() && name != target.name => name.to_owned(),
        _ => format!("argument{index}"),
    }
}

/// The `let` that makes an argument, and the way in which the call takes its variable.
fn argument(sampler: &Sampler, index: usize, variable: &Tokens) -> Option<(Statement, Tokens)> {
    let (target, ty) = (sampler.target, sampler.target.param_type(index));
    if target.slots.contains(&Slot::Argument(index)) {
        return Some((binding(variable, &missing())?, variable.clone()));
    }
    let (pattern, passed, ty) = match (target.function.receiver.filter(|_| index == 0), ty.ty) {
        (Some(Receiver::Mutable), _) => ("mut $", "$", ty),
        (None, Type::Ref { mutable: true, to }) => ("mut $", "&mut $", ty.with(to)),
        (None, Type::Ref { to, .. }) if !matches!(ty.name(), "str" | "Path") => {
            ("$", "&$", ty.with(to))
        }
        _ => ("$", "$", ty),
    };
    let value = sampler.argument(index, ty)?;
    Some((binding(&quote(pattern, &[variable]), &value)?, quote(passed, &[variable])))
}

/// The `use` that a method of a trait needs.
fn trait_import(vantage: &Vantage, target: &Target) -> Option<Statement> {
    let owner = vantage.program[target.def].owner?;
    let of_trait = match vantage.program[owner].implemented() {
        Some(Res::Def(of_trait)) => *of_trait,
        _ => vantage.program[owner].is_trait().then_some(owner)?,
    };
    Statement::new(vantage.trait_import(of_trait)?, Role::Root)
}

/// What stands before the parentheses. A receiver is taken out of `arguments`.
fn callee(vantage: &Vantage, target: &Target, arguments: &mut Vec<Tokens>) -> Option<Tokens> {
    let Some(within) = vantage.program[target.def].owner else {
        return vantage.spell_def(target.def);
    };
    let name = vantage.can_call(target.def).then(|| word(target.name))?;
    if target.function.receiver.is_some() {
        return Some(quote("$.$", &[&arguments.remove(0), &name]));
    }
    let ItemKind::Impl { self_type: ty, .. } = &vantage.program[within].item.kind else {
        return None;
    };
    Some(quote("$::$", &[&vantage.spell_def(vantage.type_def(Declared { ty, within })?)?, &name]))
}

/// Gives the two ends of our own code places that no other token has, as an anchor needs.
fn anchored(call: &Tokens) -> Tokens {
    let mut tokens = call.to_vec();
    for (at, start) in [(0, u32::MAX - 3), (call.len() - 1, u32::MAX - 1)] {
        tokens[at].span = Span { start, end: start + 1, ..Span::default() };
    }
    tokens.into()
}
