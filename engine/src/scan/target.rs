//! Finds the functions that a `call` names.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Problem, Written};
use crate::prose;
use crate::source::ast::{ExprKind, Path, Type};
use crate::source::program::{
    CrateId, CrateKind, DefId, Head, Namespace, Program, Res, Resolver, View,
};
use crate::source::token::Name;
use crate::source::workspace::{PackageId, TargetKind};
use crate::source::{lex, parse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function {
    pub def: DefId,
    /// Whose parameter names count: a trait's, where the path names the trait's method.
    pub declared_by: DefId,
    pub self_type: Option<DefId>,
}

/// The functions of the libraries and programs, by name.
pub struct Index<'p> {
    program: &'p Program,
    by_name: FxHashMap<&'p str, Vec<DefId>>,
}

impl<'p> Index<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for def in products(program).flat_map(|krate| functions_of(program, krate)) {
            by_name.entry(program[def].name().as_str()).or_default().push(def);
        }
        Self { program, by_name }
    }

    pub fn resolve(
        &self,
        call: &Written,
        package: Option<PackageId>,
    ) -> Result<Vec<Function>, Problem> {
        let problem = |(message, help)| Problem { message, at: call.at.clone(), help: Some(help) };
        self.find(&call.text, package).map_err(problem)
    }

    /// Looks in `package` first. An error is a message and a help.
    pub fn find(
        &self,
        text: &str,
        package: Option<PackageId>,
    ) -> Result<Vec<Function>, (String, String)> {
        let expr = lex::lex_text(text).and_then(|tokens| parse::expr(&tokens));
        let Ok(ExprKind::Path(path)) = expr.map(|expr| expr.kind) else {
            return Err((
                format!("`{text}` is not a path"),
                "write it like `pad`, `Reader::new` or `my_crate::Builder::build`".into(),
            ));
        };
        let all: Vec<_> = products(self.program).collect();
        let own: Vec<_> =
            all.iter().copied().filter(|&krate| self.program[krate].package == package).collect();
        let mut groups = self.groups(&path, &own);
        if groups.is_empty() {
            groups = self.groups(&path, &all);
        }
        // As in Rust, a bare name means a free function before it means a method.
        let is_free = |functions: &Vec<Function>| self.program[functions[0].def].owner.is_none();
        if path.segments.len() == 1 && groups.values().any(is_free) {
            groups.retain(|_, functions| is_free(functions));
        }
        match groups.len() {
            0 => Err(self.unknown(text, &path.last().ident.name)),
            1 => Ok(groups.into_values().flatten().collect()),
            _ => Err((
                format!("`{text}` is ambiguous"),
                format!("write {}", prose::alternatives(groups.into_keys())),
            )),
        }
    }

    /// What the path may mean in these crates, by the full path that would say so.
    fn groups(&self, path: &Path, crates: &[CrateId]) -> BTreeMap<String, Vec<Function>> {
        let program = self.program;
        let name = &path.last().ident.name;
        let qualifier = path.qualifier.as_ref().and_then(|qualifier| match &qualifier.0 {
            Type::Path(ty) => Some(&ty.segments[..]),
            _ => None,
        });
        let segments = qualifier.into_iter().flatten().chain(&path.segments);
        let written: Vec<_> = segments.map(|segment| segment.ident.name.clone()).collect();
        let mut found = Vec::new();
        for &krate in crates {
            let is_rooted =
                written.len() > 1 && (written[0] == "crate" || written[0] == program[krate].name);
            let from_root = self.by_resolution(krate, &written[usize::from(is_rooted)..]);
            if is_rooted && !from_root.is_empty() {
                found.extend(from_root);
                continue;
            }
            found.extend(from_root);
            let named = self
                .by_name
                .get(name.as_str())
                .into_iter()
                .flatten()
                .filter(|&&def| program.crate_of(def) == krate);
            let tail = &written[usize::from(written[0] == "crate")..];
            for &def in named.filter(|&&def| ends_like(&program.def_path(def), tail, is_rooted)) {
                // A trait's method stands for its implementations, which need no line of their own.
                let is_covered = written.len() == 1 && self.declaration(def).is_some();
                found.extend((!is_covered).then_some(Function {
                    def,
                    declared_by: def,
                    self_type: None,
                }));
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for function in found {
            let group = groups.entry(program.def_path(function.def).join("::")).or_default();
            let implementations = self.by_name[name.as_str()]
                .iter()
                .filter(|&&def| self.declaration(def) == Some(function.def));
            let implementations = implementations
                .filter(|_| function.self_type.is_none())
                .map(|&def| Function { def, ..function });
            for function in [function].into_iter().chain(implementations) {
                if !group.contains(&function) {
                    group.push(function);
                }
            }
        }
        groups
    }

    /// Follows re-exports and aliases from the crate's root.
    fn by_resolution(&self, krate: CrateId, written: &[Name]) -> Vec<Function> {
        let program = self.program;
        let (name, owners) = written.split_last().expect("a path has a segment");
        let named = self.by_name.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let mut resolver = Resolver::new(program, View(None));
        let mut owner = Some(Res::Module(program[krate].root));
        for segment in owners {
            let Some(Res::Module(module)) = owner else { return Vec::new() };
            owner = resolver.in_module(module, segment, Namespace::Type);
        }
        let plain = |def| Function { def, declared_by: def, self_type: None };
        let members = |owner: DefId| {
            program[owner]
                .members()
                .iter()
                .copied()
                .filter(|def| named.contains(def))
                .collect::<Vec<_>>()
        };
        match owner {
            Some(Res::Module(module)) => match resolver.in_module(module, name, Namespace::Value) {
                Some(Res::Def(def))
                    if self
                        .by_name
                        .get(program[def].name().as_str())
                        .is_some_and(|all| all.contains(&def))
                        && program[def].name() == name =>
                {
                    vec![plain(def)]
                }
                _ => Vec::new(),
            },
            Some(Res::Def(owner)) if program[owner].is_trait() => {
                members(owner).into_iter().map(plain).collect()
            }
            Some(Res::Def(ty)) => {
                let impls = program.impls_of(&Head::Def(ty), View(None));
                let own: Vec<_> = impls.iter().flat_map(|&id| members(id)).map(plain).collect();
                let traits = impls.iter().filter_map(|&id| match program[id].implemented() {
                    Some(Res::Def(of_trait)) if own.is_empty() => Some(*of_trait),
                    _ => None,
                });
                let provided: Vec<_> = traits
                    .flat_map(members)
                    .map(|def| Function { self_type: Some(ty), ..plain(def) })
                    .collect();
                [own, provided].concat()
            }
            _ => Vec::new(),
        }
    }

    /// The method of a workspace trait that `def` implements.
    fn declaration(&self, def: DefId) -> Option<DefId> {
        let program = self.program;
        let Some(Res::Def(of_trait)) = program[program[def].owner?].implemented() else {
            return None;
        };
        let declared = program[*of_trait]
            .members()
            .iter()
            .copied()
            .find(|&member| program[member].name() == program[def].name());
        declared.filter(|&declared| program.crate_of(declared) != Program::MODEL)
    }

    fn unknown(&self, text: &str, name: &str) -> (String, String) {
        let program = self.program;
        let mut names: Vec<_> = self.by_name.keys().copied().collect();
        names.sort_unstable();
        let nearest = prose::closest(name, names).map(|nearest| &self.by_name[nearest]);
        let paths: BTreeSet<_> =
            nearest.into_iter().flatten().map(|&def| program.def_path(def).join("::")).collect();
        let unreadable =
            products(program).flat_map(|krate| &program[krate].contents().unreadable).next();
        let help = match unreadable {
            Some(file) if !self.by_name.contains_key(name) => format!(
                "it may be in what cannot be read, at {}:{}: {}",
                file.at.path().file_name().unwrap_or_default().display(),
                file.at.line(),
                file.message
            ),
            _ if paths.is_empty() => {
                "name a function of this workspace; if a feature holds it, pass `--features`".into()
            }
            _ => format!("did you mean {}?", prose::alternatives(paths)),
        };
        (format!("no function is named `{text}`"), help)
    }
}

/// The libraries and programs of the workspace.
pub fn products(program: &Program) -> impl Iterator<Item = CrateId> + '_ {
    program.members.iter().copied().filter(|&krate| {
        program[krate].is_library()
            || matches!(program[krate].kind, CrateKind::Target { kind: TargetKind::Bin, .. })
    })
}

/// The functions of a crate that are not test code.
pub fn functions_of(program: &Program, krate: CrateId) -> impl Iterator<Item = DefId> + '_ {
    let defs = program[krate].contents().defs.iter().copied();
    defs.filter(|&def| program[def].function().is_some() && !program[def].presence.is_test_only())
}

/// Whether `written` ends `full`; one that starts at the crate must be all of it.
fn ends_like(full: &[Name], written: &[Name], is_rooted: bool) -> bool {
    full.ends_with(written) && (!is_rooted || full.len() <= written.len() + 1)
}
