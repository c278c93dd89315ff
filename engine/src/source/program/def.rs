//! One definition: an item, where it stands, and the builds that have it.

use std::sync::{Arc, OnceLock};

use super::{DefId, Presence, Res, Site};
use crate::source::ast::{
    Attr, Block, Function, Item, ItemKind, Lazy, Param, Receiver, Type, Variant,
};
use crate::source::token::{Name, Span};

pub struct Def {
    pub item: Arc<Item>,
    pub site: Site,
    /// The `impl` or trait that it is a member of.
    pub owner: Option<DefId>,
    pub presence: Presence,
    /// The outermost macro invocation that wrote it.
    pub written_by: Option<Span>,
    /// Its attributes, where `cfg_attr` changes them.
    pub(super) expanded_attrs: Option<Vec<Attr>>,
    pub(super) members: OnceLock<Vec<DefId>>,
    pub(super) implemented: OnceLock<Option<Res>>,
}

impl Def {
    pub fn name(&self) -> &Name {
        &self.item.ident.name
    }

    pub fn attrs(&self) -> &[Attr] {
        self.expanded_attrs.as_ref().unwrap_or(&self.item.attrs)
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.item.kind {
            ItemKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// A function's parameters, its receiver first.
    pub fn params(&self) -> &[Param] {
        self.function().map_or(&[], |function| &function.params)
    }

    pub fn receiver(&self) -> Option<Receiver> {
        self.function()?.receiver
    }

    pub fn body(&self) -> Option<&Lazy<Block>> {
        self.function()?.body.as_ref()
    }

    pub fn is_function_or_constant(&self) -> bool {
        matches!(self.item.kind, ItemKind::Function(_) | ItemKind::Constant(_))
    }

    /// An enum's variants, or a struct's one.
    pub fn variants(&self) -> &[Variant] {
        match &self.item.kind {
            ItemKind::Struct(only) => std::slice::from_ref(only),
            ItemKind::Enum(variants) => variants,
            _ => &[],
        }
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.item.kind, ItemKind::Enum(_))
    }

    pub fn is_trait(&self) -> bool {
        matches!(self.item.kind, ItemKind::Trait { .. })
    }

    /// The items of an `impl` or a trait.
    pub fn members(&self) -> &[DefId] {
        self.members.get().map_or(&[], Vec::as_slice)
    }

    /// What the paths of its members call it: the name of a trait, or of the type of an `impl`.
    pub fn owner_name(&self) -> Name {
        let ItemKind::Impl { self_type, .. } = &self.item.kind else { return self.name().clone() };
        let mut ty = self_type;
        while let Type::Ref { to, .. } = ty {
            ty = to;
        }
        match ty {
            Type::Path(path) => path.last().ident.name.clone(),
            Type::Dyn(bounds) if !bounds.is_empty() => bounds[0].last().ident.name.clone(),
            _ => "_".into(),
        }
    }

    /// The trait of an `impl`.
    pub fn implemented(&self) -> Option<&Res> {
        self.implemented.get()?.as_ref()
    }

    pub fn derives(&self, name: &str) -> bool {
        let derives = self.attrs().iter().filter(|attr| attr.name() == "derive");
        derives.filter_map(Attr::args).any(|list| list.mentions(name))
    }
}
