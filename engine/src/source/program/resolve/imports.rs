//! What a scope gives for a name, through its own items, its imports and its globs.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Namespace, Res, Resolver};
use crate::source::ast::{ItemKind, Path, VariantStyle};
use crate::source::program::{Entry, MacroId, Meaning, ScopeId, View, read};
use crate::source::token::Name;

/// How many imports one lookup may follow; unresolvable globs could otherwise try every order.
const MAX_IMPORT_STEPS: usize = 5_000;

/// How many imports may lead to one another.
const MAX_IMPORT_CHAIN: usize = 200;

impl Resolver<'_> {
    /// The entries for a name, or with `None` the globs, that this view may have.
    pub(super) fn entries(&self, scope: ScopeId, name: Option<&str>) -> Vec<Entry> {
        let (krate, names) = (self.program[scope].krate, read(&self.program[scope].names));
        let entries = name.map_or(Some(&names.globs), |name| names.by_name.get(name));
        let present = |entry: &&Entry| self.view.has(krate, entry.presence) != Some(false);
        entries.into_iter().flatten().filter(present).cloned().collect()
    }

    /// What `scope` gives for `name` to a chain of `importers`, each of which must see it.
    pub(super) fn exported(
        &mut self,
        scope: ScopeId,
        name: &Name,
        namespace: Namespace,
        importers: &[ScopeId],
        seen: &mut FxHashSet<ScopeId>,
    ) -> Option<Res> {
        let program = self.program;
        let is_visible = |entry: &Entry| {
            importers.iter().all(|&from| program.is_visible(entry.vis, scope, from))
        };
        let is_sure =
            |view: View, entry: &Entry| view.has(program[scope].krate, entry.presence).is_some();
        if !seen.insert(scope) {
            return None;
        }
        let mut found = Candidates::default();
        let mut is_shadowed = false;
        for entry in self.entries(scope, Some(name)) {
            if let Some(res) = self.meaning(scope, &entry, namespace) {
                is_shadowed |= is_sure(self.view, &entry);
                found.add(is_visible(&entry).then_some(res));
            }
        }
        if is_shadowed {
            return found.0;
        }
        let importers = [importers[0], scope];
        for glob in self.entries(scope, None).iter().filter(|glob| is_visible(glob)) {
            found.add(match self.meaning(scope, glob, Namespace::Type) {
                Some(Res::Module(module)) => {
                    self.exported(module, name, namespace, &importers, seen)
                }
                Some(Res::Def(def)) if namespace != Namespace::Macro => self.variant(def, name),
                _ => None,
            });
        }
        found.0
    }

    pub(super) fn meaning(
        &mut self,
        scope: ScopeId,
        entry: &Entry,
        namespace: Namespace,
    ) -> Option<Res> {
        let (item, index) = match &entry.meaning {
            Meaning::Known(res) => return self.is_in(res, namespace).then(|| res.clone()),
            Meaning::Import(item, index) => (item, *index),
        };
        let key = (scope, Arc::as_ptr(item) as usize, index, namespace);
        if let Some(known) = self.imports.get(&key) {
            return known.clone();
        }
        self.steps = if self.following.is_empty() { 0 } else { self.steps + 1 };
        let ItemKind::Use(imports) = &item.kind else { return None };
        if self.following.len() >= MAX_IMPORT_CHAIN {
            return Some(Res::Ambiguous);
        }
        if self.following.contains(&key) || self.steps > MAX_IMPORT_STEPS {
            return None;
        }
        self.following.push(key);
        let found = self.import(scope, &imports[index].path, namespace, entry.macros);
        self.following.pop();
        // A miss within a cycle may only be the cycle's doing.
        if self.following.is_empty() || !matches!(found, None | Some(Res::External(_))) {
            self.imports.insert(key, found.clone());
        }
        found
    }

    fn import(
        &mut self,
        scope: ScopeId,
        path: &Path,
        last: Namespace,
        macros: Option<MacroId>,
    ) -> Option<Res> {
        let program = self.program;
        let krate = program[scope].krate;
        let Some(first) = path.segments.first().map(|segment| &segment.ident) else {
            return Some(Res::Module(program[krate].root));
        };
        let namespace = if path.segments.len() == 1 { last } else { Namespace::Type };
        let is_declared = |this: &Self| {
            this.lexical(scope).any(|s| !this.entries(s, Some(&first.name)).is_empty())
        };
        let start = match self.keyword(scope, first) {
            Some(module) => module,
            None if namespace == Namespace::Macro
                && self.textual_macro(macros, &first.name).is_some() =>
            {
                self.textual_macro(macros, &first.name)?
            }
            None if path.global || program[krate].edition < 2018 => {
                self.global(scope, &first.name, namespace)
            }
            // rustc refuses an import that a glob and a dependency could both start.
            None => (!is_declared(self))
                .then(|| self.dependency(krate, &first.name))
                .flatten()
                .or_else(|| self.in_scope(scope, &first.name, namespace))
                .or_else(|| self.outside(scope, &first.name, namespace))
                .or_else(|| {
                    (namespace == Namespace::Type)
                        .then(|| Res::External([first.name.clone()].into()))
                })?,
        };
        let (res, used) = self.descend(start, path, last)?;
        (used == path.segments.len() && self.is_in(&res, last)).then_some(res)
    }

    fn is_in(&self, res: &Res, namespace: Namespace) -> bool {
        match res {
            Res::Module(_) => namespace == Namespace::Type,
            Res::Macro(_) => namespace == Namespace::Macro,
            Res::Variant(..) => namespace != Namespace::Macro,
            Res::External(path) if path.len() == 1 => namespace == Namespace::Type,
            Res::External(_) | Res::Ambiguous => true,
            Res::Def(def) => match &self.program[*def].item.kind {
                ItemKind::Function(_) | ItemKind::Constant(_) => namespace == Namespace::Value,
                ItemKind::Struct(only) if only.style != VariantStyle::Named => {
                    namespace != Namespace::Macro
                }
                _ => namespace == Namespace::Type,
            },
        }
    }
}

/// What several entries for one name come to.
#[derive(Default)]
struct Candidates(Option<Res>);

impl Candidates {
    /// An external name may be in another namespace, so one of the workspace wins over it.
    fn add(&mut self, candidate: Option<Res>) {
        self.0 = match (self.0.take(), candidate) {
            (None, only) | (only, None) => only,
            (Some(ours), Some(Res::External(_))) | (Some(Res::External(_)), Some(ours)) => {
                Some(ours)
            }
            (Some(first), Some(second)) => {
                Some(if first == second { first } else { Res::Ambiguous })
            }
        };
    }
}
