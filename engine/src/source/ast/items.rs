//! Items, and the parts of their declarations.

use std::ops::Deref;
use std::sync::Arc;

use super::{Attr, Block, Expr, Ident, Lazy, MacroCall, Pat, Path, Type};
use crate::source::macros::MacroRules;
use crate::source::token::{Name, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Private,
    Super,
    /// `pub(crate)` or `pub(in path)`.
    Crate,
    Public,
}

/// The items of a file or of a macro's output, with the inner attributes before them.
#[derive(Debug, Default)]
pub struct Items {
    pub attrs: Vec<Attr>,
    pub items: Vec<Arc<Item>>,
}

#[derive(Debug)]
pub struct Item {
    /// Outer and inner.
    pub attrs: Vec<Attr>,
    pub vis: Visibility,
    /// For an item without a name, its keyword with an empty name.
    pub ident: Ident,
    pub generics: Vec<Generic>,
    pub kind: ItemKind,
    /// From its first attribute to its end.
    pub tokens: Tokens,
}

#[derive(Debug)]
pub enum ItemKind {
    Function(Function),
    /// A `const` or a `static`.
    Constant(Constant),
    /// A struct has one variant, named like itself.
    Struct(Variant),
    Enum(Vec<Variant>),
    /// A type alias or an associated type; a union is one of `Type::Other`.
    Alias(Type),
    Trait {
        supertraits: Vec<Path>,
        items: Vec<Arc<Item>>,
    },
    Impl {
        of_trait: Option<Path>,
        self_type: Type,
        items: Vec<Arc<Item>>,
    },
    /// `None` for a module in a file of its own.
    Module(Option<Vec<Arc<Item>>>),
    Use(Vec<Import>),
    /// `extern crate NAME as ident`.
    ExternCrate(Name),
    MacroRules(Arc<MacroRules>),
    Macro(MacroCall),
    /// An `extern` block, whose items belong to the enclosing module.
    Foreign(Vec<Arc<Item>>),
}

#[derive(Debug)]
pub struct Generic {
    pub name: Name,
    /// From the parameter list and the `where` clause.
    pub bounds: Vec<Path>,
    /// The type of a const parameter.
    pub const_type: Option<Type>,
    pub default: Option<Type>,
}

#[derive(Debug)]
pub struct Function {
    pub signature: Lazy<Signature>,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub body: Option<Lazy<Block>>,
}

/// A signature that does not parse reads as an empty one.
impl Deref for Function {
    type Target = Signature;

    fn deref(&self) -> &Signature {
        static EMPTY: Signature = Signature { receiver: None, params: Vec::new(), output: None };
        self.signature.get().unwrap_or(&EMPTY)
    }
}

#[derive(Debug, Default)]
pub struct Signature {
    pub receiver: Option<Receiver>,
    /// The receiver is the first, named `self`, of type `Self`.
    pub params: Vec<Param>,
    pub output: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
}

#[derive(Debug)]
pub struct Param {
    pub attrs: Vec<Attr>,
    pub pat: Pat,
    pub ty: Type,
    /// The tokens of the type, to write it again.
    pub type_tokens: Tokens,
}

impl Param {
    pub fn name(&self) -> Option<&Name> {
        match &self.pat {
            Pat::Bind(binding) => Some(&binding.ident.name),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Constant {
    pub ty: Type,
    /// `None` for a `static mut` too, whose value is never known.
    pub value: Option<Lazy<Expr>>,
}

#[derive(Debug)]
pub struct Variant {
    pub attrs: Vec<Attr>,
    pub ident: Ident,
    pub style: VariantStyle,
    pub fields: Vec<Field>,
    pub discriminant: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariantStyle {
    Unit,
    Tuple,
    Named,
}

#[derive(Debug)]
pub struct Field {
    pub attrs: Vec<Attr>,
    pub vis: Visibility,
    /// A tuple field's index is its name.
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Path,
    /// `None` for a glob.
    pub name: Option<Name>,
}
