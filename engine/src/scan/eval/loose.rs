//! Paths in a config, which may start anywhere: `Linear`, `Method::Linear` or
//! `my_crate::Method::Linear`.

use super::value::Maker;
use super::{Hint, Machine};
use crate::source::ast::Path;
use crate::source::program::{Namespace, Res, ScopeId};
use crate::source::token::Name;

impl Machine<'_> {
    pub(super) fn lookup_loosely(
        &mut self,
        path: &Path,
        namespace: Namespace,
        hint: &Hint,
    ) -> Option<(Res, usize)> {
        let (program, count) = (self.program, path.segments.len());
        let name = |back: usize| count.checked_sub(back).map(|at| &path.segments[at].ident.name);
        if let Some(def) =
            hint.ty.def().filter(|&def| name(2).is_none_or(|owner| owner == program[def].name()))
        {
            match self.names.variant(def, name(1)?) {
                Some(variant) => return Some((variant, count)),
                None if count == 2 => return Some((Res::Def(def), 1)),
                None => {}
            }
        }
        let first = &path.segments[0].ident.name;
        let mut libraries = program.members.iter().filter(|&&krate| program[krate].is_library());
        if let Some(&krate) =
            libraries.find(|&&krate| program[krate].name == *first).filter(|_| count > 1)
        {
            let mut rooted = path.clone();
            rooted.segments[0].ident.name = "crate".into();
            if let Some(found) = self.names.path(program[krate].root, &rooted, namespace) {
                return Some(found);
            }
        }
        let here = self.cx.site.scope;
        let first_namespace = if count == 1 { namespace } else { Namespace::Type };
        let is_near = self
            .names
            .in_scope(here, first, first_namespace)
            .or_else(|| self.names.outside(here, first, first_namespace))
            .is_some();
        let scope =
            if is_near { here } else { self.home_of(first, first_namespace).unwrap_or(here) };
        self.names.path(scope, path, namespace)
    }

    /// The first module, of this crate and then of the others, in which `name` means something.
    fn home_of(&mut self, name: &Name, namespace: Namespace) -> Option<ScopeId> {
        let key = (name.clone(), namespace, self.cx.site.scope);
        if let Some(&known) = self.caches.homes.get(&key) {
            return known;
        }
        let program = self.program;
        let crates =
            [program[self.cx.site.scope].krate].into_iter().chain(program.members.iter().copied());
        let mut modules =
            crates.flat_map(|krate| program[krate].contents().modules.iter().copied());
        let home = modules.find(|&module| {
            program.declares(module, name)
                && self.names.in_module(module, name, namespace).is_some()
        });
        self.caches.homes.insert(key, home);
        home
    }

    /// Whether `written` is a function's path, perhaps with some of its modules left out.
    pub fn is_named(&self, maker: &Maker, written: &[Name]) -> bool {
        match maker {
            Maker::Path(_) => maker.is(&Maker::Path(written.into())),
            Maker::Def(def) => {
                let mut path = self.program.def_path(*def).into_iter();
                self.program[*def].name() == &written[written.len() - 1]
                    && written
                        .iter()
                        .skip(usize::from(written[0] == "crate"))
                        .all(|name| path.any(|segment| segment == *name))
            }
        }
    }
}
