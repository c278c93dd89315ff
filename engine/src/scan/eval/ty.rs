//! Types, as far as they pick methods and fill type parameters.

use ecow::EcoVec;

pub use super::numbers::Number;
use crate::source::program::{DefId, Head};
use crate::source::token::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    #[default]
    Unknown,
    /// Unknown, but most likely from outside the workspace. This only silences a doubt.
    Foreign,
    /// A struct or an enum, or for a trait "some type that implements it".
    Def(DefId, EcoVec<Ty>),
    Named(Name, EcoVec<Ty>),
    Number(Number),
    /// The value of a const parameter.
    Const(i128),
    /// A generic parameter of a signature, by its index.
    Param(usize),
}

impl Ty {
    pub const MUTABLE_REF: &str = "&mut";
    pub const RAW_POINTER: &str = "{pointer}";
    /// An `Option` or a `Result`, by what it holds.
    pub const WRAPPED: &str = "{wrapped}";
    /// Any iterator, by its item.
    pub const ITERATOR: &str = "{iterator}";

    pub fn named(name: &str, args: impl IntoIterator<Item = Ty>) -> Self {
        Self::Named(name.into(), args.into_iter().collect())
    }

    pub fn bool() -> Self {
        Self::named("bool", [])
    }

    pub fn text() -> Self {
        Self::named(Head::TEXT, [])
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Foreign)
    }

    /// Whether every part of it is known.
    pub fn is_settled(&self) -> bool {
        match self {
            Self::Unknown | Self::Foreign | Self::Param(_) => false,
            Self::Number(number) => !number.is_untyped(),
            _ => self.args().iter().all(Self::is_settled),
        }
    }

    pub fn args(&self) -> &[Ty] {
        match self {
            Self::Def(_, args) | Self::Named(_, args) => args,
            _ => &[],
        }
    }

    /// An argument of the type behind any references.
    pub fn arg(&self, index: usize) -> Ty {
        self.peeled().args().get(index).cloned().unwrap_or_default()
    }

    /// Without the references and smart pointers around it, which values do not record.
    pub fn peeled(&self) -> &Ty {
        match self {
            Self::Named(name, args) if name == Self::MUTABLE_REF || Head::is_pointer(name) => {
                args.first().map_or(&Self::Unknown, Self::peeled)
            }
            _ => self,
        }
    }

    /// Whether it is behind its references a [`Ty::Named`] of this family.
    pub fn is(&self, family: &str) -> bool {
        matches!(self.peeled(), Self::Named(name, _) if Head::family(name) == family)
    }

    /// The name of a type from outside the workspace that is no number.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name, _) => Some(name),
            _ => None,
        }
    }

    /// Whether it is one of `std`'s types that hold text of the operating system.
    pub fn is_path(&self) -> bool {
        matches!(self.peeled().name(), Some("Path" | "PathBuf" | "OsStr" | "OsString"))
    }

    pub fn def(&self) -> Option<DefId> {
        match self.peeled() {
            Self::Def(def, _) => Some(*def),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<Number> {
        match self.peeled() {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn head(&self) -> Option<Head> {
        match self.peeled() {
            Self::Def(def, _) => Some(Head::Def(*def)),
            Self::Named(name, _) if name == Self::WRAPPED || name == Self::ITERATOR => None,
            Self::Named(name, _) => Some(Head::Named(Head::family(name).into())),
            Self::Number(number) => Some(Head::Named(number.name().into())),
            _ => None,
        }
    }

    pub fn substitute(&self, params: &[Ty]) -> Ty {
        self.map_args(&|ty| match ty {
            Self::Param(index) => Some(params.get(*index).cloned().unwrap_or_default()),
            _ => None,
        })
    }

    /// Replaces the outermost parts for which `replace` has something.
    pub fn map_args(&self, replace: &dyn Fn(&Ty) -> Option<Ty>) -> Ty {
        let args = || self.args().iter().map(|arg| arg.map_args(replace)).collect();
        replace(self).unwrap_or_else(|| match self {
            Self::Def(def, inner) if !inner.is_empty() => Self::Def(*def, args()),
            Self::Named(name, inner) if !inner.is_empty() => Self::Named(name.clone(), args()),
            _ => self.clone(),
        })
    }

    /// As a value would tell it: without references, and with one name for a family.
    pub fn erased(&self) -> Ty {
        self.map_args(&|ty| match ty.peeled() {
            Self::Named(name, args) => {
                Some(Self::named(Head::family(name), args.iter().map(Self::erased)))
            }
            Self::Def(def, args) => Some(Self::Def(*def, args.iter().map(Self::erased).collect())),
            other => Some(other.clone()),
        })
    }

    /// What two accounts of one type say together.
    pub fn refine(&self, other: &Ty) -> Ty {
        let args = |mine: &[Ty], theirs: &[Ty]| {
            let refined = mine
                .iter()
                .enumerate()
                .map(|(at, ty)| theirs.get(at).map_or(ty.clone(), |t| ty.refine(t)));
            refined.collect()
        };
        match (self, other) {
            (_, Self::Unknown) => self.clone(),
            (Self::Unknown | Self::Foreign, _) => other.clone(),
            (Self::Named(name, _), _) if name == Self::WRAPPED && other.head().is_some() => {
                other.clone()
            }
            (Self::Number(a), Self::Number(b)) => Self::Number(a.with(*b).unwrap_or(*a)),
            (Self::Def(a, mine), Self::Def(b, theirs)) if a == b => {
                Self::Def(*a, args(mine, theirs))
            }
            (Self::Named(a, mine), Self::Named(b, theirs))
                if Head::family(a) == Head::family(b) =>
            {
                Self::Named(a.clone(), args(mine, theirs))
            }
            _ => self.clone(),
        }
    }

    /// What is known of a value that has one of two types, as the elements of `[&dyn Trait]` may.
    pub fn either(&self, other: &Ty) -> Ty {
        let args = |mine: &[Ty], theirs: &[Ty]| {
            mine.iter().zip(theirs).map(|(a, b)| a.either(b)).collect()
        };
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Number(a), Self::Number(b)) => a.with(*b).map_or(Self::Unknown, Self::Number),
            (Self::Number(_), unknown) | (unknown, Self::Number(_)) if unknown.is_unknown() => {
                self.refine(other)
            }
            (Self::Def(a, mine), Self::Def(b, theirs)) if a == b => {
                Self::Def(*a, args(mine, theirs))
            }
            (Self::Named(a, mine), Self::Named(b, theirs)) if a == b => {
                Self::Named(a.clone(), args(mine, theirs))
            }
            _ if self.head().is_some() && self.head() == other.head() => self.refine(other),
            _ => Self::Unknown,
        }
    }

    pub fn collect_defs(&self, out: &mut Vec<DefId>) {
        if let Self::Def(def, _) = self {
            out.push(*def);
        }
        self.args().iter().for_each(|arg| arg.collect_defs(out));
    }

    /// Whether it is too large to keep: a type that is inferred in a loop can double each round.
    pub fn is_unwieldy(&self) -> bool {
        self.size() > 40
    }

    pub fn size(&self) -> usize {
        1 + self.args().iter().map(Self::size).sum::<usize>()
    }
}
