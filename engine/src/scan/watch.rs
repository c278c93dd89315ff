//! What one pass over the tests looks for, and which names can lead there.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::{Accepts, Binding};
use super::domain::Domain;
use super::eval::Machine;
use super::eval::ty::Ty;
use super::setters::Probe;
use super::target::Function;
use crate::source::ast::{ItemKind, Visibility};
use crate::source::program::{DefId, Program, ScopeId};
use crate::source::token::{Name, Tokens};
use crate::source::workspace::{PackageId, Workspace};

/// One space, resolved against a program.
#[derive(Debug)]
pub struct Watched {
    /// The package of its first function.
    pub package: Option<PackageId>,
    pub functions: Vec<WatchedFunction>,
    pub domains: Vec<Domain>,
}

#[derive(Debug)]
pub struct WatchedFunction {
    pub function: Function,
    /// Which `call` names it.
    pub call: usize,
    /// One for each domain; `None` where this is a wrapper that fixes the option.
    pub sources: Vec<Option<Source>>,
}

/// Where a call holds one parameter.
#[derive(Debug)]
pub struct Source {
    pub binding: Binding,
    /// For an option, the argument's type and how to read it.
    pub option: Option<(Accepts, Probe)>,
}

/// A space and one of its functions, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetId { pub space: usize, pub function: usize }

#[derive(Debug, Default)]
pub struct Watch {
    pub spaces: Vec<Watched>,
    /// Whether any parameter is a type, so that the types of literals matter.
    pub reads_types: bool,
    /// Whether any target returns an `Option` or a `Result`.
    pub may_fail: bool,
    pub by_def: FxHashMap<DefId, Vec<TargetId>>,
    pub by_name: FxHashMap<Name, Vec<TargetId>>,
    /// The names of the targets, and of the test code and macros that mention one of these.
    hot: FxHashSet<Name>,
    /// The names that can lead to a `todo!` or an `exit`.
    ending: FxHashSet<Name>,
    /// Both.
    notable: FxHashSet<Name>,
    /// The workspace's types that parameters have or are read from, and those of their fields too.
    option_types: FxHashSet<DefId>,
    within_options: FxHashSet<DefId>,
    /// Each package with a member that is only its dev-dependency.
    helpers: FxHashSet<(PackageId, PackageId)>,
}

impl Watch {
    pub fn new(machine: &mut Machine, workspace: &Workspace, spaces: Vec<Watched>) -> Self {
        let (program, mut watch) = (machine.program, Self::default());
        for (space, watched) in spaces.iter().enumerate() {
            watch.reads_types |= watched.domains.iter().any(|domain| domain.holds_types);
            for (index, WatchedFunction { function, .. }) in watched.functions.iter().enumerate() {
                let output = machine.signature(function.def).output.clone();
                watch.may_fail |= machine.may_fail(&output);
                watch.by_def.entry(function.def).or_default().push(TargetId { space, function: index });
                watch
                    .by_name
                    .entry(program[function.def].name().clone())
                    .or_default()
                    .push(TargetId { space, function: index });
            }
        }
        for id in workspace.ids() {
            let edges = &workspace[id].dependencies;
            let is_helper = |member| {
                member != id && edges.iter().all(|edge| edge.dev || edge.member != Some(member))
            };
            watch.helpers.extend(
                edges
                    .iter()
                    .filter_map(|edge| edge.member)
                    .filter(|&member| is_helper(member))
                    .map(|member| (member, id)),
            );
        }
        watch.spaces = spaces;
        watch.heat(program);
        watch.find_option_types(machine);
        watch
    }

    fn find_option_types(&mut self, machine: &mut Machine) {
        let mut found = Vec::new();
        let mut stores = Vec::new();
        for space in &self.spaces {
            space.domains.iter().for_each(|domain| domain.accepts.ty.collect_defs(&mut stores));
            for source in space.functions.iter().flat_map(|function| &function.sources).flatten() {
                let (Binding::Option { owner, .. }, Some((carrier, probe))) =
                    (&source.binding, &source.option)
                else {
                    continue;
                };
                found.extend(carrier.ty.def().into_iter().chain([*owner]));
                for path in &probe.writes {
                    // Each struct on the way to an option must be built for the option to be known.
                    let stored =
                        path.iter().fold(Ty::Def(*owner, Default::default()), |whole, &field| {
                            found.extend(whole.def());
                            whole
                                .def()
                                .map(|def| machine.field_type(&whole, def, 0, field))
                                .unwrap_or_default()
                        });
                    stored.collect_defs(&mut stores);
                }
            }
        }
        self.option_types
            .extend(found.iter().chain(&stores).filter(|&&def| !machine.is_model(def)));
        let mut found = stores;
        while let Some(def) = found.pop() {
            if !machine.is_model(def) && self.within_options.insert(def) {
                for variant in 0..machine.program[def].variants().len() {
                    machine
                        .field_types(def, variant)
                        .iter()
                        .for_each(|ty| ty.collect_defs(&mut found));
                }
            }
        }
    }

    pub fn function(&self, target: TargetId) -> &WatchedFunction {
        &self.spaces[target.space].functions[target.function]
    }

    pub fn is_option_type_in(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Def(def, _) if self.option_types.contains(def))
            || ty.args().iter().any(|arg| self.is_option_type_in(arg))
    }

    pub fn is_within_options(&self, def: DefId) -> bool {
        self.within_options.contains(&def)
    }

    /// For spaces that no test is run for.
    pub fn idle(spaces: Vec<Watched>) -> Self {
        Self { spaces, ..Self::default() }
    }

    /// Spreads from the targets' names to all that mention them, in one pass over the test code.
    fn heat(&mut self, program: &Program) {
        let endings = ["todo", "unimplemented", "exit"].map(Name::from);
        // Each pair says that the second name is hot if the first is.
        let implied =
            [("from", "into"), ("from_str", "parse"), ("into_iter", "for"), ("next", "for")];
        let mut edges: Vec<(Name, Name)> =
            implied.iter().map(|&(a, b)| (a.into(), b.into())).collect();
        // With the module that it stands in; a macro may be expanded anywhere.
        let mut named: Vec<(&Name, &Tokens, Option<ScopeId>)> = Vec::new();
        // The modules within which a name can mean something; `None` is everywhere.
        let mut reach = FxHashMap::<&str, FxHashSet<Option<ScopeId>>>::default();
        for &krate in &program.members {
            let contents = program[krate].contents();
            let is_helper =
                self.helpers.iter().any(|&(helper, _)| Some(helper) == program[krate].package);
            for def in contents.defs.iter().map(|&def| &program[def]) {
                if def.is_function_or_constant() && (is_helper || def.presence.is_test_only()) {
                    let is_private = def.item.vis == Visibility::Private
                        && def.owner.is_none()
                        && def.attrs().iter().all(|attr| attr.name() != "template");
                    reach
                        .entry(def.name())
                        .or_default()
                        .insert(is_private.then_some(def.site.scope));
                    named.push((def.name(), &def.item.tokens, Some(def.site.scope)));
                }
            }
            named.extend(
                contents
                    .macros
                    .iter()
                    .map(|&id| (&program[id].name, &program[id].rules.tokens, None)),
            );
            edges.extend(contents.renames.iter().cloned());
        }
        let macros = named.iter().filter(|(.., scope)| scope.is_none()).map(|(name, ..)| *name);
        for name in macros
            .chain(self.by_name.keys())
            .chain(edges.iter().map(|edge| &edge.1))
            .chain(&endings)
        {
            reach.entry(name).or_default().insert(None);
        }
        let reach = &reach;
        let mentions = named.par_iter().flat_map_iter(|&(name, tokens, scope)| {
            let is_in_reach = move |modules: &FxHashSet<_>| {
                modules.contains(&None)
                    || scope.is_none_or(|scope| {
                        program.ancestors(scope).any(|module| modules.contains(&Some(module)))
                    })
            };
            let mentioned = tokens.names().filter(move |token| {
                token.text != *name && reach.get(token.text.as_str()).is_some_and(is_in_reach)
            });
            mentioned.map(move |token| (&token.text, name))
        });
        let mentions: Vec<_> = mentions.collect();
        let mut leads_to = FxHashMap::<&Name, Vec<&Name>>::default();
        for (mentioned, name) in mentions.into_iter().chain(edges.iter().map(|(a, b)| (a, b))) {
            leads_to.entry(mentioned).or_default().push(name);
        }
        let spread = |seeds: Vec<&Name>| {
            let mut pending: Vec<&Name> = seeds.iter().map(|seed| &**seed).collect();
            let mut reached = FxHashSet::default();
            while let Some(name) = pending.pop() {
                if reached.insert(name.clone()) {
                    pending.extend(leads_to.get(name).into_iter().flatten());
                }
            }
            reached
        };
        self.hot = spread(self.by_name.keys().collect());
        self.ending = spread(endings.iter().collect());
        self.notable = &self.hot | &self.ending;
    }

    pub fn may_end(&self, name: &str) -> bool {
        self.ending.contains(name)
    }

    pub fn is_notable(&self, name: &str) -> bool {
        self.notable.contains(name)
    }

    pub fn is_hot(&self, name: &str) -> bool {
        self.hot.contains(name)
    }

    pub fn is_mentioned_in(&self, tokens: &Tokens) -> bool {
        tokens.names().any(|token| self.is_hot(&token.text))
    }

    /// Whether a piece of docs has a hot word.
    pub fn is_mentioned_in_text(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| !word.is_empty() && self.is_hot(word))
    }

    pub fn is_helper_of(&self, helper: PackageId, tested: Option<PackageId>) -> bool {
        tested.is_some_and(|tested| self.helpers.contains(&(helper, tested)))
    }
}
