//! What a path means where it stands: a variable, a constant, a variant or a function.

use ecow::EcoVec;

use super::calls::Callee;
use super::ty::Ty;
use super::value::{Code, Data, Shape, Value};
use super::{Author, Hint, Machine};
use crate::source::ast::{ItemKind, Path, VariantStyle};
use crate::source::program::{DefId, Namespace, Res};
use crate::source::token::Name;

/// What a path names before any arguments are known.
pub enum Named {
    Def(DefId),
    Variant(DefId, usize, EcoVec<Ty>),
    /// A constant or function of a type, or of a trait if that is given.
    Member {
        ty: Ty,
        of_trait: Option<Res>,
    },
    Foreign(EcoVec<Name>),
    Unknown,
}

impl Machine<'_> {
    pub fn path_value(&mut self, path: &Path, hint: &Hint) -> Value {
        if let Some(variable) = self.variable_at(path) {
            let value = self.read(&variable.place);
            return self.with_own_state(value);
        }
        if let Some(value) = path.as_ident().and_then(|ident| self.const_parameter(&ident.name)) {
            return value;
        }
        let name = &path.last().ident.name;
        let type_args = self.type_args(path.last());
        let function = |callee| Code::Function(callee).into();
        match self.named(path, Namespace::Value, hint) {
            Named::Def(def) if matches!(self.program[def].item.kind, ItemKind::Constant(_)) => {
                let instance = self.instance(def, &Ty::Unknown, &[]);
                self.constant(&instance)
            }
            Named::Def(def) => function(Callee::Def(self.instance(def, &Ty::Unknown, &type_args))),
            Named::Variant(def, index, args)
                if self.program[def].variants()[index].style == VariantStyle::Unit =>
            {
                self.construct(def, index, args, EcoVec::new(), hint)
            }
            Named::Variant(def, index, args) => function(Callee::Variant(def, index, args)),
            Named::Member { ty, of_trait } => {
                match self.associated_constant(&ty, of_trait.as_ref(), name) {
                    Some(value) => value,
                    None => {
                        function(Callee::Member { ty, of_trait, name: name.clone(), type_args })
                    }
                }
            }
            Named::Foreign(path) => match self.primitive_constant(&path) {
                Some(value) => value,
                None if name.starts_with(char::is_uppercase) => {
                    Data::Compound(Shape::Symbol(path), EcoVec::new()).into()
                }
                None => function(Callee::Foreign(path, type_args)),
            },
            Named::Unknown if name.starts_with(char::is_uppercase) => {
                Value::unknown(hint.ty.clone())
            }
            Named::Unknown => function(Callee::Unresolved(name.clone())),
        }
    }

    /// Resolves a path that is not a variable.
    pub fn named(&mut self, path: &Path, namespace: Namespace, hint: &Hint) -> Named {
        let count = path.segments.len();
        if let Some(qualifier) = &path.qualifier {
            let ty = self.lower(&qualifier.0);
            let of_trait = qualifier
                .1
                .as_ref()
                .and_then(|path| self.lookup(path, Namespace::Type, hint))
                .map(|found| found.0);
            return if count == 1 { self.member(ty, of_trait, path) } else { Named::Unknown };
        }
        let first = &path.segments[0].ident.name;
        if let Some(ty) = self.cx.types.get(first).filter(|_| !path.global) {
            return match (count, ty.peeled()) {
                (1, Ty::Def(def, args)) if self.program[*def].variants().len() == 1 => {
                    Named::Variant(*def, 0, args.clone())
                }
                (1, _) => Named::Unknown,
                _ => {
                    let ty = self.lower_path(path, count - 1);
                    self.member(ty, None, path)
                }
            };
        }
        let Some((res, used)) = self.lookup(path, namespace, hint) else { return Named::Unknown };
        match res {
            Res::Def(def) if used < count && self.program[def].is_trait() => {
                self.member(Ty::Unknown, Some(res), path)
            }
            Res::Def(_) if used < count => {
                let ty = self.lower_path(path, count - 1);
                self.member(ty, None, path)
            }
            Res::Def(def) => match self.program[def].item.kind {
                ItemKind::Function(_) | ItemKind::Constant(_) => Named::Def(def),
                _ => match self.lower_path(path, count) {
                    Ty::Def(def, args) if self.program[def].variants().len() == 1 => {
                        Named::Variant(def, 0, args)
                    }
                    _ => Named::Unknown,
                },
            },
            Res::Variant(def, index) => {
                let written =
                    path.segments.iter().rev().take(2).find(|segment| !segment.args.is_empty());
                Named::Variant(
                    def,
                    index,
                    written.map_or_default(|segment| self.type_args(segment)),
                )
            }
            Res::External(full) => {
                let owner =
                    full.len().checked_sub(2).map(|at| full[at].as_str()).filter(|_| count > 1);
                match owner {
                    Some(owner) if is_std_trait(owner) => Named::Member {
                        ty: Ty::Unknown,
                        of_trait: Some(Res::External(full[..full.len() - 1].into())),
                    },
                    Some(_) if !full[full.len() - 1].starts_with(char::is_uppercase) => {
                        let ty = self.lower_path(path, count - 1);
                        let is_type = ty.name().is_some_and(|name| {
                            name.starts_with(char::is_uppercase)
                                || matches!(name, "str" | "char" | "bool")
                        });
                        if is_type || ty.number().is_some() {
                            Named::Member { ty, of_trait: None }
                        } else {
                            Named::Foreign(full)
                        }
                    }
                    _ => Named::Foreign(full),
                }
            }
            Res::Module(_) | Res::Macro(_) | Res::Ambiguous => Named::Unknown,
        }
    }

    fn member(&mut self, ty: Ty, of_trait: Option<Res>, path: &Path) -> Named {
        let name = &path.last().ident.name;
        match ty.def().and_then(|def| self.names.variant(def, name)) {
            Some(Res::Variant(def, index)) => Named::Variant(def, index, ty.peeled().args().into()),
            _ => Named::Member { ty, of_trait },
        }
    }

    /// Resolves the part of a path that needs no types.
    pub(super) fn lookup(
        &mut self,
        path: &Path,
        namespace: Namespace,
        hint: &Hint,
    ) -> Option<(Res, usize)> {
        match self.cx.author {
            Author::Config if !self.in_model() => self.lookup_loosely(path, namespace, hint),
            _ => self.names.path(self.cx.site.scope, path, namespace),
        }
    }
}

fn is_std_trait(name: &str) -> bool {
    matches!(
        name,
        "Default"
            | "From"
            | "Into"
            | "Clone"
            | "ToString"
            | "ToOwned"
            | "IntoIterator"
            | "AsRef"
            | "FromStr"
            | "TryFrom"
    )
}
