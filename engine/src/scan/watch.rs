//! What one pass over the tests looks for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::{Accepts, Binding};
use super::domain::Domain;
use super::eval::Machine;
use super::eval::ty::Ty;
use super::heat::Heat;
use super::setters::Probe;
use super::target::Function;
use crate::source::program::DefId;
use crate::source::token::Name;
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
pub struct TargetId {
    pub space: usize,
    pub function: usize,
}

#[derive(Debug, Default)]
pub struct Watch {
    pub spaces: Vec<Watched>,
    /// Whether any parameter is a type, so that the types of literals matter.
    pub reads_types: bool,
    /// Whether any target returns an `Option` or a `Result`.
    pub may_fail: bool,
    pub by_def: FxHashMap<DefId, Vec<TargetId>>,
    pub by_name: FxHashMap<Name, Vec<TargetId>>,
    pub heat: Heat,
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
                watch
                    .by_def
                    .entry(function.def)
                    .or_default()
                    .push(TargetId { space, function: index });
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
        let targets: Vec<_> = watch.by_name.keys().collect();
        let helpers: FxHashSet<_> = watch.helpers.iter().map(|&(helper, _)| helper).collect();
        watch.heat = Heat::new(program, &targets, |package| helpers.contains(&package));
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
                                .map_or_default(|def| machine.field_type(&whole, def, 0, field))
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

    pub fn is_helper_of(&self, helper: PackageId, tested: Option<PackageId>) -> bool {
        tested.is_some_and(|tested| self.helpers.contains(&(helper, tested)))
    }
}
