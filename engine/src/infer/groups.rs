//! Gathers the functions that would share a space: all that consume one builder or config struct,
//! or a single one that takes its options as arguments.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Wanted;
use crate::scan::Binding;
use crate::scan::auto::Role;
use crate::scan::eval::Machine;
use crate::scan::eval::ty::Ty;
use crate::scan::options::{Candidate, is_hidden};
use crate::scan::pass::{Draft, Setting};
use crate::scan::target::{Function, Index, functions_of, products};
use crate::scan::watch::Watch;
use crate::source::ast::Visibility;
use crate::source::program::{DefId, Namespace, Program, Res, Resolver, ScopeId, View};

pub struct Group {
    /// The struct that has the options, unless they are a function's own.
    pub carrier: Option<DefId>,
    pub draft: Draft,
    /// The parameters that are a `bool` or an enum.
    pub choices: Vec<String>,
    /// Whether a public function of it is plainly where the options take effect.
    pub is_entry_point: bool,
}

struct Consumer {
    function: Function,
    carrier: Option<DefId>,
    options: Vec<(Candidate, Role)>,
    /// Whether the options are those of its receiver.
    is_method: bool,
}

pub fn find(setting: Setting, index: &Index, wanted: Wanted) -> Result<Vec<Group>, String> {
    let (program, nothing) = (setting.program, Watch::default());
    let mut machine = setting.machine(&nothing);
    let crates = products(program).filter(|&krate| {
        program[krate].package.is_some_and(|id| program.plan.selected.contains(&id))
    });
    let functions: Vec<_> = crates
        .flat_map(|krate| functions_of(program, krate))
        .map(|def| Function { def, declared_by: def, self_type: None })
        .collect();
    let consumers = || {
        let found = functions.par_iter().with_min_len(256).map_init(
            || setting.machine(&nothing),
            |machine, &function| consumer(machine, function),
        );
        found.flatten().collect::<Vec<_>>()
    };
    let named = match wanted {
        Wanted::All => return Ok(grouped(&mut machine, consumers())),
        Wanted::At(at) => {
            let is_there = |function: &&Function| {
                let name = program.locate_name(function.def);
                name.is_some_and(|name| {
                    name.path() == at.path()
                        && name.range.start <= at.range.end
                        && at.range.start <= name.range.end
                })
            };
            functions.iter().find(is_there).copied().into_iter().collect()
        }
        Wanted::Path(path) => match index.find(
            path,
            program.plan.selected.first().copied().filter(|_| program.plan.selected.len() == 1),
        ) {
            Ok(found) => found,
            Err((message, help)) => {
                let is_named = |def: DefId| {
                    format!("::{}", program.def_path(def).join("::"))
                        .ends_with(&format!("::{path}"))
                };
                let mut groups = grouped(&mut machine, consumers());
                groups.retain(|group| group.carrier.is_some_and(is_named));
                return if groups.is_empty() {
                    Err(format!("{message}; {help}"))
                } else {
                    Ok(groups)
                };
            }
        },
    };
    let Some(&first) = named.first() else { return Ok(Vec::new()) };
    let options = machine.plausible_options(first);
    Ok(group(&mut machine, None, &named, &options, true).into_iter().collect())
}

fn consumer(machine: &mut Machine, function: Function) -> Option<Consumer> {
    let (program, def) = (machine.program, function.def);
    let definition = &program[def];
    let implemented = definition.owner.and_then(|owner| program[owner].implemented());
    let is_ours = |of_trait: &Res| matches!(of_trait, Res::Def(def) if !machine.is_model(*def));
    let is_std_method =
        implemented.is_some_and(|of_trait| !is_ours(of_trait)) && definition.name() != "into_iter";
    if is_std_method || is_hidden(definition.attrs()) || definition.presence.normal != Some(true) {
        return None;
    }
    // Most functions take nothing that could hold an option.
    let types: Vec<_> = (0..definition.function()?.params.len())
        .map(|index| machine.argument_type(function, index).ty)
        .collect();
    if !types.iter().any(|ty| ty.def().is_some() || ty.is("bool")) {
        return None;
    }
    let instance = machine.instance(def, &Ty::Unknown, &[]);
    let mut options = machine.plausible_options(function);
    let owner_of = |option: &Candidate| match option.binding {
        Binding::Option { argument, owner, .. } => Some((argument, owner)),
        _ => None,
    };
    let choices_in = |options: &[(Candidate, Role)], within| {
        options
            .iter()
            .filter(|(option, role)| *role == Role::Choice && owner_of(option) == within)
            .count()
    };
    let is_setter = machine.is_setter(&instance);
    let has_receiver = definition.receiver().is_some();
    if choices_in(&options, None) > 0 {
        // A setter's own arguments are options of its struct, and an implementation's of its trait.
        let is_own = !(is_setter && types.len() == 2) && implemented.is_none();
        options.retain(|(option, _)| {
            owner_of(option)
                .is_none_or(|(_, owner)| !is_setter && machine.is_named_for_options(owner))
        });
        return (is_own && options.len() >= 2).then_some(Consumer {
            function,
            carrier: None,
            options,
            is_method: false,
        });
    }
    let carriers = options.iter().filter_map(|(option, _)| owner_of(option));
    let (argument, carrier) = carriers.rev().max_by_key(|&within| {
        (machine.is_named_for_options(within.1), choices_in(&options, Some(within)))
    })?;
    let is_method = has_receiver && argument == 0;
    options.retain(|(option, _)| owner_of(option) == Some((argument, carrier)));
    // A struct with a flag or two that is handed to a function is more likely a node or a record.
    let is_data = !machine.is_named_for_options(carrier)
        && choices_in(&options, Some((argument, carrier))) < 3;
    let only_passes_it_on = instance.output().def() == Some(carrier)
        || is_setter && !machine.is_named_for_options(carrier);
    let is_used_here = if is_method {
        !is_setter && !is_getter(machine, def)
    } else {
        !only_passes_it_on && implemented.is_none() && !is_data
    };
    (is_used_here && options.len() >= 2).then_some(Consumer {
        function,
        carrier: Some(carrier),
        options,
        is_method,
    })
}

/// Whether users can name the function, or its type or trait: in open modules, or by a re-export.
fn is_exported(program: &Program, def: DefId) -> bool {
    let is_open = |module: ScopeId| {
        program.ancestors(module).all(|scope| program[scope].vis == Visibility::Public)
    };
    let name =
        program[def].owner.map_or(program[def].name().clone(), |owner| program[owner].owner_name());
    let (scope, mut resolver) = (program[def].site.scope, Resolver::new(program, View(None)));
    let outside = program[Program::MODEL].root;
    let mut open = program[program.crate_of(def)]
        .contents()
        .modules
        .iter()
        .copied()
        .filter(|&module| is_open(module));
    is_open(scope)
        || open.any(|module| {
            [Namespace::Type, Namespace::Value]
                .into_iter()
                .any(|namespace| resolver.visible_in(module, &name, namespace, outside).is_some())
        })
}

fn is_getter(machine: &Machine, def: DefId) -> bool {
    const MAX_TOKENS: usize = 24;
    let (name, function) = (machine.program[def].name(), machine.program[def].function());
    let is_short = function.is_some_and(|function| {
        function.params.len() == 1
            && function.body.as_ref().is_some_and(|body| body.tokens.len() <= MAX_TOKENS)
    });
    !finishes(name)
        && (is_short
            || ["get_", "is_", "has_", "as_"].iter().any(|prefix| name.starts_with(prefix)))
}

/// The names by which a builder is done.
fn finishes(name: &str) -> bool {
    let first_word = name.trim_start_matches("try_").split('_').next().unwrap_or(name);
    name == "into_iter"
        || matches!(
            first_word,
            "build" | "finish" | "compile" | "open" | "spawn" | "connect" | "create"
        )
}

fn grouped(machine: &mut Machine, consumers: Vec<Consumer>) -> Vec<Group> {
    let program = machine.program;
    let mut sets: Vec<Vec<Consumer>> = Vec::new();
    let mut set_of = FxHashMap::default();
    for consumer in consumers {
        let at = consumer
            .carrier
            .map_or(sets.len(), |carrier| *set_of.entry(carrier).or_insert(sets.len()));
        sets.resize_with(sets.len().max(at + 1), Vec::new);
        sets[at].push(consumer);
    }
    let is_public = |consumer: &Consumer| {
        let definition = &program[consumer.function.def];
        let in_trait = definition.owner.is_some_and(|owner| {
            program[owner].is_trait() || program[owner].implemented().is_some()
        });
        (definition.item.vis == Visibility::Public || in_trait)
            && is_exported(program, consumer.function.def)
            || !program[program.crate_of(consumer.function.def)].is_library()
    };
    let into_group = |mut set: Vec<Consumer>| {
        let is_finishing = |consumer: &Consumer| {
            consumer.is_method
                && is_public(consumer)
                && finishes(program[consumer.function.def].name())
        };
        let has_finish = set.iter().any(is_finishing);
        let (carrier, has_public) = (set[0].carrier, set.iter().any(is_public));
        let is_for_options = carrier.is_none_or(|carrier| machine.is_named_for_options(carrier));
        // Any method of a builder that is called for what it is may finish it, as `from_path` does.
        set.retain(|consumer| match has_finish && !is_for_options {
            true => is_finishing(consumer),
            false => is_public(consumer) || !has_public,
        });
        let functions: Vec<_> = set.iter().map(|consumer| consumer.function).collect();
        let mut options = set[0].options.clone();
        options.retain(|(option, _)| {
            set.iter()
                .all(|consumer| consumer.options.iter().any(|(other, _)| other.from == option.from))
        });
        group(machine, carrier, &functions, &options, has_public && (has_finish || is_for_options))
    };
    sets.into_iter().filter_map(into_group).collect()
}

fn group(
    machine: &mut Machine,
    carrier: Option<DefId>,
    functions: &[Function],
    options: &[(Candidate, Role)],
    is_entry_point: bool,
) -> Option<Group> {
    let program = machine.program;
    let at = program.locate_name(functions.first()?.def)?;
    let params = options.iter().map(|(option, _)| machine.auto_param(option, &at)).collect();
    let choices = options
        .iter()
        .filter(|(_, role)| *role == Role::Choice)
        .map(|(option, _)| option.name.clone())
        .collect();
    let functions =
        functions.iter().enumerate().map(|(call, &function)| (function, call)).collect();
    Some(Group { carrier, draft: Draft { functions, params }, choices, is_entry_point })
}
