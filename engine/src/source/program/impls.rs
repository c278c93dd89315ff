//! Finds the `impl` blocks of a type.

use super::{
    CrateId, CrateKind, DefId, Namespace, Program, Res, Resolver, ScopeId, View, read, write,
};
use crate::source::ast::{Generic, ItemKind, Type};
use crate::source::token::Name;

/// The outermost part of a type, with references and smart pointers seen through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// A struct, an enum, or the `dyn` form of a trait.
    Def(DefId),
    /// A primitive or external type, by the last segment of its path.
    Named(Name),
    /// A type parameter: the `impl` may be for any type.
    Any,
}

impl Head {
    /// `str` and `String`.
    pub const TEXT: &str = "{text}";
    /// Arrays, slices and `Vec`.
    pub const LIST: &str = "{list}";
    pub const TUPLE: &str = "{tuple}";

    /// Whether an external type behaves as its first argument does.
    pub fn is_pointer(name: &str) -> bool {
        matches!(name, "&" | "Box" | "Rc" | "Arc" | "Cow" | "Pin" | "Lazy" | "LazyLock")
    }

    /// The name that all forms of a kind of value share.
    pub fn family(name: &str) -> &str {
        match name {
            "str" | "String" => Self::TEXT,
            "Vec" | "[_]" | "[_; _]" => Self::LIST,
            _ => name,
        }
    }
}

impl Program {
    /// The `impl` blocks for `head` that `view` may have.
    pub fn impls_of(&self, head: &Head, view: View) -> Vec<DefId> {
        let is_there = |&id: &DefId| {
            let krate = self.crate_of(id);
            let is_linked = self[krate].is_library() || self[krate].kind == CrateKind::Model;
            let is_own_program = view.0.is_none() && !self[id].presence.is_test_only();
            (is_linked || is_own_program || view.0 == Some(krate))
                && view.has(krate, self[id].presence) != Some(false)
        };
        read(&self.impls).get(head).into_iter().flatten().copied().filter(is_there).collect()
    }

    /// Within a `block`, only the `impl`s of its own types and traits are kept: any other would
    /// change what other tests see, depending on which ran first.
    pub(super) fn index_impls(&self, krate: CrateId, defs: &[DefId], block: Option<ScopeId>) {
        let mut resolvers = [None, Some(krate)].map(|view| Resolver::new(self, View(view)));
        let is_local =
            |def: DefId| self.ancestors(self[def].site.scope).any(|scope| Some(scope) == block);
        let mut found = Vec::new();
        for &id in defs {
            let def = &self[id];
            let ItemKind::Impl { of_trait, self_type, .. } = &def.item.kind else { continue };
            let resolver = &mut resolvers[usize::from(def.presence.is_test_only())];
            let implemented = def.implemented.get_or_init(|| {
                let path = of_trait.as_ref()?;
                let unresolved = || Res::External([path.last().ident.name.clone()].into());
                Some(
                    resolver
                        .whole_path(def.site.scope, path, Namespace::Type)
                        .unwrap_or_else(unresolved),
                )
            });
            let Some(head) = head(resolver, def.site.scope, &def.item.generics, self_type, 0)
            else {
                continue;
            };
            let is_private = matches!(head, Head::Def(def) if is_local(def))
                || matches!(implemented, Some(Res::Def(def)) if is_local(*def));
            if block.is_none() || is_private || self[krate].kind == CrateKind::Doctest {
                found.push((head, id));
            }
        }
        let mut impls = write(&self.impls);
        found.into_iter().for_each(|(head, id)| impls.entry(head).or_default().push(id));
    }
}

fn head(
    resolver: &mut Resolver,
    scope: ScopeId,
    generics: &[Generic],
    ty: &Type,
    depth: usize,
) -> Option<Head> {
    const MAX_ALIASES: usize = 16;
    let path = match ty {
        Type::Ref { to, .. } => return head(resolver, scope, generics, to, depth),
        Type::Slice(_) | Type::Array(..) => return Some(Head::Named(Head::LIST.into())),
        Type::Tuple(_) => return Some(Head::Named(Head::TUPLE.into())),
        Type::Dyn(bounds) => bounds.first()?,
        Type::Path(path) if depth < MAX_ALIASES => path,
        _ => return None,
    };
    if path
        .as_ident()
        .is_some_and(|ident| generics.iter().any(|generic| generic.name == ident.name))
    {
        return Some(Head::Any);
    }
    let name = match resolver.whole_path(scope, path, Namespace::Type)? {
        Res::Def(id) => {
            let def = &resolver.program[id];
            return match &def.item.kind {
                ItemKind::Alias(Type::Other) => Some(Head::Def(id)),
                ItemKind::Alias(ty) => {
                    head(resolver, def.site.scope, &def.item.generics, ty, depth + 1)
                }
                _ => Some(Head::Def(id)),
            };
        }
        Res::External(path) => path[path.len() - 1].clone(),
        // `use std::str;` and the like leave the primitive's name to a module.
        Res::Module(_) => path.last().ident.name.clone(),
        _ => return None,
    };
    match path.last().args.first() {
        Some(inner) if Head::is_pointer(&name) => head(resolver, scope, generics, inner, depth),
        _ => Some(Head::Named(Head::family(&name).into())),
    }
}
