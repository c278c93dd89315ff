//! Lists everything that a function's caller can set: what `from` may name.

use super::binding::{Accepts, Access, Binding, Prefer};
use super::eval::Machine;
use super::eval::ty::Ty;
use super::target::Function;
use crate::source::ast::{Attr, Visibility};
use crate::source::program::{DefId, Head};

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Unique among those of its function.
    pub name: String,
    pub from: String,
    pub binding: Binding,
    pub accepts: Accepts,
}

impl Machine<'_> {
    pub fn options(&mut self, function: Function) -> Vec<Candidate> {
        let params = self.program[function.declared_by].params();
        let mut paths: Vec<(Option<&str>, String)> = Vec::new();
        for (index, param) in params.iter().enumerate() {
            let Some(argument) = param.name() else { continue };
            let ty = self.argument_type(function, index).ty;
            let inner = ty.def().map_or_default(|def| self.options_of(def));
            if inner.is_empty() && argument != "self"
                || ty.def().is_some_and(|def| self.program[def].is_enum())
            {
                paths.push((None, argument.to_string()));
            }
            paths.extend(inner.into_iter().map(|name| (Some(argument.as_str()), name)));
        }
        paths.extend(
            self.signature(function.def)
                .generics
                .iter()
                .filter(|name| *name != "Self")
                .map(|name| (None, name.to_string())),
        );
        let candidate = |(argument, name): &(Option<&str>, String)| {
            let is_shared = paths.iter().filter(|(_, other)| other == name).count() > 1;
            let (name, from) = match argument.filter(|_| is_shared) {
                Some(argument) => (format!("{argument}_{name}"), format!("{argument}.{name}")),
                None if name == "self" => ("receiver".into(), name.clone()),
                None => (name.trim_start_matches('_').into(), name.clone()),
            };
            let binding = self.bindings(function, &from, Prefer::Setter).pop()?;
            Some(Candidate { name, from, accepts: self.type_bound(function, &binding), binding })
        };
        paths.iter().filter_map(candidate).collect()
    }

    /// The names of a struct's setters and open fields, in source order.
    pub fn options_of(&mut self, def: DefId) -> Vec<String> {
        let (program, definition) = (self.program, &self.program[def]);
        let [only] = definition.variants() else { return Vec::new() };
        if definition.is_enum() || self.is_model(def) || definition.derives("BitFlags") {
            return Vec::new();
        }
        let is_open = |vis| {
            vis == Visibility::Public
                || vis != Visibility::Private && vis == definition.item.vis
                || definition.item.vis == Visibility::Private
        };
        let fields = only.fields.iter().filter(|field| {
            is_open(field.vis)
                && !field.name.starts_with(|c: char| c.is_ascii_digit() || c == '_')
                && !is_hidden(&field.attrs)
        });
        let mut names: Vec<_> = fields
            .filter(|field| self.is_present(&field.attrs, definition.site) == Some(true))
            .map(|field| field.name.to_string())
            .collect();
        let mut impls = program.impls_of(&Head::Def(def), self.names.view);
        impls.retain(|&id| program[id].implemented().is_none());
        impls.sort_by_cached_key(|&id| {
            program.locate_name(id).map(|at| (at.path().to_owned(), at.range.start))
        });
        for &method in impls.iter().flat_map(|&id| program[id].members()) {
            let member = &program[method];
            let name = option_name(member.name());
            let is_usable = member.presence.normal == Some(true)
                && is_open(member.item.vis)
                && !is_hidden(member.attrs());
            if is_usable
                && member.function().is_some_and(|function| function.params.len() <= 2)
                && !names.iter().any(|known| known == name)
            {
                let instance = self.instance(method, &Ty::Unknown, &[]);
                names.extend(self.is_setter(&instance).then(|| name.to_owned()));
            }
        }
        names
    }
}

impl Candidate {
    pub fn setter(&self) -> Option<DefId> {
        match self.binding {
            Binding::Option { access: Access::Setter(setter), .. } => Some(setter),
            _ => None,
        }
    }
}

/// The option that a setter is named for.
pub fn option_name(setter: &str) -> &str {
    setter.strip_prefix("with_").or(setter.strip_prefix("set_")).unwrap_or(setter)
}

/// Whether its authors ask that it not be used.
pub fn is_hidden(attrs: &[Attr]) -> bool {
    attrs.iter().any(|attr| {
        attr.name() == "deprecated"
            || attr.name() == "doc" && attr.args().is_some_and(|args| args.mentions("hidden"))
    })
}
