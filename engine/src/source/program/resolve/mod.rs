//! Resolves paths as rustc does, as far as modules, imports and enums decide. What depends on a
//! type, such as `Type::function`, is left to the caller.

mod imports;

use ecow::EcoVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CrateId, DefId, MacroId, Meaning, Program, ScopeId, View, read};
use crate::source::ast::{Ident, Path};
use crate::source::token::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Res {
    Module(ScopeId),
    Def(DefId),
    Variant(DefId, usize),
    Macro(MacroId),
    /// A path outside the workspace, from its crate's name if that is known.
    External(EcoVec<Name>),
    /// One of several things, by a `cfg` that cannot be decided; or past a limit, anything.
    Ambiguous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
    Macro,
}

/// An import, by its scope, its item's address and its index.
type ImportKey = (ScopeId, usize, usize, Namespace);

/// Resolves names in one [`View`], and remembers the answers.
pub struct Resolver<'p> {
    pub program: &'p Program,
    pub view: View,
    in_scopes: FxHashMap<(ScopeId, Name, Namespace), Option<Res>>,
    in_modules: FxHashMap<(ScopeId, Name, Namespace), Option<Res>>,
    imports: FxHashMap<ImportKey, Option<Res>>,
    following: Vec<ImportKey>,
    steps: usize,
}

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program, view: View) -> Self {
        let (in_scopes, in_modules, imports, following) = Default::default();
        Self { program, view, in_scopes, in_modules, imports, following, steps: 0 }
    }

    /// Resolves as many segments as name modules and their contents, and says how many those are.
    pub fn path(
        &mut self,
        scope: ScopeId,
        path: &Path,
        namespace: Namespace,
    ) -> Option<(Res, usize)> {
        let first = &path.segments.first()?.ident;
        let namespace_of = |index: usize| {
            if index + 1 == path.segments.len() { namespace } else { Namespace::Type }
        };
        let start = match self.keyword(scope, first) {
            Some(module) => module,
            None if path.global => self.global(scope, &first.name, namespace_of(0)),
            None => self
                .in_scope(scope, &first.name, namespace_of(0))
                .or_else(|| self.outside(scope, &first.name, namespace_of(0)))
                .unwrap_or_else(|| Res::External([first.name.clone()].into())),
        };
        self.descend(start, path, namespace)
    }

    /// Resolves a path that must not depend on a type.
    pub fn whole_path(&mut self, scope: ScopeId, path: &Path, namespace: Namespace) -> Option<Res> {
        let (res, used) = self.path(scope, path, namespace)?;
        (used == path.segments.len() && path.qualifier.is_none()).then_some(res)
    }

    /// A name as code in `scope` sees it, the preludes apart.
    pub fn in_scope(&mut self, scope: ScopeId, name: &Name, namespace: Namespace) -> Option<Res> {
        let key = (scope, name.clone(), namespace);
        if let Some(known) = self.in_scopes.get(&key) {
            return known.clone();
        }
        let found = self.lexical(scope).find_map(|scope| self.in_module(scope, name, namespace));
        if self.following.is_empty() {
            self.in_scopes.insert(key, found.clone());
        }
        found
    }

    /// A name that one scope defines or imports, whatever its visibility.
    pub fn in_module(&mut self, scope: ScopeId, name: &Name, namespace: Namespace) -> Option<Res> {
        let key = (scope, name.clone(), namespace);
        if let Some(known) = self.in_modules.get(&key) {
            return known.clone();
        }
        let found = self.exported(scope, name, namespace, &[scope], &mut FxHashSet::default());
        if self.following.is_empty() {
            self.in_modules.insert(key, found.clone());
        }
        found
    }

    /// A name of `module` that code in `from` may use.
    pub fn visible_in(
        &mut self,
        module: ScopeId,
        name: &Name,
        namespace: Namespace,
        from: ScopeId,
    ) -> Option<Res> {
        self.exported(module, name, namespace, &[from], &mut FxHashSet::default())
    }

    /// A name in the prelude or among the crate's dependencies.
    pub fn outside(&mut self, scope: ScopeId, name: &Name, namespace: Namespace) -> Option<Res> {
        let program = self.program;
        let krate = program[scope].krate;
        let dependency = (namespace == Namespace::Type).then(|| self.dependency(krate, name));
        dependency.flatten().or_else(|| {
            let Res::Module(prelude) =
                self.in_module(program[Program::MODEL].root, &"prelude".into(), Namespace::Type)?
            else {
                return None;
            };
            self.in_module(prelude, name, namespace)
        })
    }

    /// Whether code in `scope` can call the methods of a trait.
    pub fn sees_trait(&mut self, scope: ScopeId, of_trait: DefId) -> bool {
        let (name, wanted) = (self.program[of_trait].name(), Res::Def(of_trait));
        self.lexical(scope).any(|scope| {
            self.in_module(scope, name, Namespace::Type).as_ref() == Some(&wanted)
                || self.imports_unnamed(scope, &wanted, &mut FxHashSet::default())
        })
    }

    fn imports_unnamed(
        &mut self,
        scope: ScopeId,
        wanted: &Res,
        seen: &mut FxHashSet<ScopeId>,
    ) -> bool {
        let unnamed = self.entries(scope, Some("_"));
        seen.insert(scope)
            && (unnamed
                .iter()
                .any(|entry| self.meaning(scope, entry, Namespace::Type).as_ref() == Some(wanted))
                || self.entries(scope, None).iter().any(|glob| {
                    matches!(self.meaning(scope, glob, Namespace::Type),
                        Some(Res::Module(inner)) if self.imports_unnamed(inner, wanted, seen))
                }))
    }

    /// The blocks around `scope`, and then their module.
    fn lexical(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + use<'p> {
        let program = self.program;
        std::iter::successors(Some(scope), move |&scope| {
            program[scope].parent.filter(|_| program[scope].name.is_none())
        })
    }

    fn keyword(&self, scope: ScopeId, ident: &Ident) -> Option<Res> {
        let program = self.program;
        Some(Res::Module(match ident.name.as_str() {
            "crate" => program[program[scope].krate].root,
            "self" => program.module_of(scope),
            "super" => program.module_of(program[program.module_of(scope)].parent?),
            "$crate" => {
                let origins =
                    std::iter::successors(program.mark_origin(ident.span.mark), |&(earlier, _)| {
                        program.mark_origin(earlier)
                    });
                program[program[origins.last()?.1].krate].root
            }
            _ => return None,
        }))
    }

    fn global(&mut self, scope: ScopeId, name: &Name, namespace: Namespace) -> Res {
        let krate = self.program[scope].krate;
        let in_root = (self.program[krate].edition < 2018)
            .then(|| self.in_module(self.program[krate].root, name, namespace));
        let found = in_root.flatten().or_else(|| self.dependency(krate, name));
        found.unwrap_or_else(|| Res::External([name.clone()].into()))
    }

    /// A dependency, under its own name or one that an `extern crate` in the root gives it.
    fn dependency(&mut self, krate: CrateId, name: &Name) -> Option<Res> {
        let program = self.program;
        program.extern_crate(krate, name).or_else(|| {
            let entries = self.entries(program[krate].root, Some(name));
            entries.into_iter().find_map(|entry| match entry.meaning {
                Meaning::Known(Res::Module(root)) if program[root].parent.is_none() => {
                    Some(Res::Module(root))
                }
                Meaning::Known(Res::Module(std)) if program[std].krate != krate => {
                    Some(Res::Module(std))
                }
                Meaning::Known(external @ Res::External(_)) => Some(external),
                _ => None,
            })
        })
    }

    fn descend(&mut self, mut res: Res, path: &Path, last: Namespace) -> Option<(Res, usize)> {
        let program = self.program;
        for (index, segment) in path.segments.iter().enumerate().skip(1) {
            let name = &segment.ident.name;
            let namespace = if index + 1 == path.segments.len() { last } else { Namespace::Type };
            res = match res {
                Res::Module(module) if name == "super" => self.keyword(module, &segment.ident)?,
                Res::Module(module) => match self.in_module(module, name, namespace) {
                    None if program[module].krate == Program::MODEL => {
                        let inside = program.module_path(module).into_iter().skip(1);
                        Res::External(inside.chain([name.clone()]).collect())
                    }
                    found => found?,
                },
                Res::External(mut path) => {
                    path.push(name.clone());
                    Res::External(path)
                }
                Res::Def(def) => match self.variant(def, name) {
                    Some(variant) => variant,
                    None => return Some((res, index)),
                },
                Res::Ambiguous => Res::Ambiguous,
                Res::Variant(..) | Res::Macro(_) => return None,
            };
        }
        Some((res, path.segments.len()))
    }

    /// A variant of `def`, if that is an enum.
    pub fn variant(&self, def: DefId, name: &str) -> Option<Res> {
        let (program, krate) = (self.program, self.program.crate_of(def));
        let variants = program[def].variants().iter().filter(|_| program[def].is_enum());
        let mut named = variants.enumerate().filter(|(_, variant)| variant.ident.name == name);
        let (index, _) = named.find(|(_, v)| {
            self.view.has(krate, program.presence(krate, &v.attrs)) != Some(false)
        })?;
        Some(Res::Variant(def, index))
    }
}

impl Program {
    /// What `extern crate name` means in `krate`.
    pub(super) fn extern_crate(&self, krate: CrateId, name: &Name) -> Option<Res> {
        let is_std = matches!(name.as_str(), "std" | "core" | "alloc");
        match self[krate].externs.get(name) {
            Some(Some(member)) => return Some(Res::Module(self[*member].root)),
            None if !is_std => return None,
            _ => {}
        }
        let model = read(&self[self[Self::MODEL].root].names);
        let entries = model.by_name.get(if is_std { "std" } else { name.as_str() });
        let modelled = entries.into_iter().flatten().find_map(|entry| match entry.meaning {
            Meaning::Known(Res::Module(module)) => Some(Res::Module(module)),
            _ => None,
        });
        Some(modelled.unwrap_or_else(|| Res::External([name.clone()].into())))
    }
}
