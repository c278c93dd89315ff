//! What declarations tell about types: their definitions, their members, and whether they print.

use std::rc::Rc;

use super::vantage::Vantage;
use crate::source::ast::{Field, Generic, ItemKind, Path, Type};
use crate::source::program::{DefId, Head, Namespace, Program, Res};

/// How many aliases and type arguments are looked through.
const MAX_DEPTH: usize = 12;

/// Types from outside the workspace that are `Debug` whenever their arguments are.
const PRINTABLE: &str = "bool char str String f32 f64 Option Result Error Vec VecDeque Box Rc Arc \
    Cow BTreeMap BTreeSet HashMap HashSet Path PathBuf OsString Duration Ordering Range \
    RangeInclusive";

pub fn is_integer(name: &str) -> bool {
    matches!(name.strip_prefix(['i', 'u']), Some("8" | "16" | "32" | "64" | "128" | "size"))
}

/// The generic parameters of a function, and then those of its `impl` or trait.
pub fn generics_at(program: &Program, def: DefId) -> impl Iterator<Item = &Generic> {
    [def].into_iter().chain(program[def].owner).flat_map(|def| &program[def].item.generics)
}

/// A type, with the definition in whose signature it stands.
#[derive(Clone, Copy)]
pub struct Declared<'p> {
    pub ty: &'p Type,
    pub within: DefId,
}

impl<'p> Declared<'p> {
    pub fn with(self, ty: &'p Type) -> Self {
        Self { ty, ..self }
    }

    /// The last name in its path, behind any references.
    pub fn name(self) -> &'p str {
        match self.ty {
            Type::Ref { to, .. } => self.with(to).name(),
            Type::Path(path) => &path.last().ident.name,
            _ => "",
        }
    }

    pub fn argument(self) -> Option<Self> {
        let Type::Path(path) = self.ty else { return None };
        Some(self.with(path.last().args.first()?))
    }

    pub fn is_reference(self) -> bool {
        matches!(self.ty, Type::Ref { .. })
    }
}

impl<'p> Vantage<'p> {
    /// The bounds of `impl Trait` or of a type parameter.
    pub fn bounds(&self, of: Declared<'p>) -> Option<&'p [Path]> {
        match of.ty {
            Type::Impl(bounds) => Some(bounds),
            Type::Path(path) => {
                let name = &path.as_ident()?.name;
                Some(&generics_at(self.program, of.within).find(|it| it.name == *name)?.bounds)
            }
            _ => None,
        }
    }

    /// `Self` and aliases of the workspace, replaced by what they stand for.
    pub fn unaliased(&self, of: Declared<'p>) -> Declared<'p> {
        let step = |of: &Declared<'p>| {
            let Type::Path(path) = of.ty else { return None };
            let owner = self.program[of.within].owner;
            let within = match &path.segments[..] {
                [only] if only.ident.name == "Self" => owner?,
                [first, member] if first.ident.name == "Self" => *self.program[owner?]
                    .members()
                    .iter()
                    .find(|&&def| *self.program[def].name() == member.ident.name)?,
                _ => self.named(*of)?,
            };
            match &self.program[within].item.kind {
                ItemKind::Impl { self_type: ty, .. } | ItemKind::Alias(ty) => {
                    Some(Declared { ty, within })
                }
                _ => None,
            }
        };
        std::iter::successors(Some(of), step).take(MAX_DEPTH).last().unwrap_or(of)
    }

    fn named(&self, of: Declared<'p>) -> Option<DefId> {
        let Type::Path(path) = of.ty else { return None };
        match self.resolve_in(self.program[of.within].site.scope, path, Namespace::Type)? {
            Res::Def(def)
                if self.program.crate_of(def) != Program::MODEL && self.bounds(of).is_none() =>
            {
                Some(def)
            }
            _ => None,
        }
    }

    /// The struct or enum of the workspace that a type is or refers to.
    pub fn type_def(&self, of: Declared<'p>) -> Option<DefId> {
        match of.ty {
            Type::Ref { to, .. } => self.type_def(of.with(to)),
            _ => self
                .named(self.unaliased(of))
                .filter(|&def| !self.program[def].variants().is_empty()),
        }
    }

    /// Like [`type_def`](Self::type_def), but also through `Option<T>`, `impl Into<T>` and their kind.
    pub fn core_def(&self, of: Declared<'p>) -> Option<DefId> {
        let inward = |of: &Declared<'p>| match (of.ty, self.bounds(*of)) {
            (Type::Ref { to, .. }, _) => Some(of.with(to)),
            (_, Some(bounds)) => {
                Some(of.with(bounds.iter().find_map(|bound| bound.last().args.first())?))
            }
            _ => self.unaliased(*of).argument(),
        };
        std::iter::successors(Some(of), inward).take(MAX_DEPTH).find_map(|of| self.type_def(of))
    }

    /// The functions and constants of a type, inherent ones first, in source order.
    pub fn members(&self, of_type: DefId) -> Rc<[DefId]> {
        let mut known = self.members.borrow_mut();
        Rc::clone(known.entry(of_type).or_insert_with(|| self.list_members(of_type)))
    }

    fn list_members(&self, of_type: DefId) -> Rc<[DefId]> {
        let mut impls = self.program.impls_of(&Head::Def(of_type), self.view());
        impls.sort_by_cached_key(|&def| {
            let at = self.program.locate(self.program[def].item.ident.span);
            (
                self.program[def].implemented().is_some(),
                at.map(|at| (at.path().to_owned(), at.range.start)),
            )
        });
        impls.iter().flat_map(|&def| self.program[def].members()).copied().collect()
    }

    pub fn member(&self, of_type: DefId, name: &str) -> Option<DefId> {
        self.members(of_type).iter().copied().find(|&def| self.program[def].name() == name)
    }

    pub fn can_call(&self, member: DefId) -> bool {
        let def = &self.program[member];
        let of_trait = def.owner.is_some_and(|owner| {
            self.program[owner].is_trait() || self.program[owner].implemented().is_some()
        });
        of_trait || self.can_see(def.item.vis, def.site.scope)
    }

    pub fn fields(&self, of_struct: DefId) -> &'p [Field] {
        let def = &self.program[of_struct];
        def.variants().first().filter(|_| !def.is_enum()).map_or(&[], |only| &only.fields)
    }

    pub fn field(&self, of_struct: DefId, name: &str) -> Option<&'p Field> {
        self.fields(of_struct).iter().find(|field| field.name == name)
    }

    /// The type of a field, if code here may assign to it.
    pub fn settable(&self, of_struct: DefId, name: &str) -> Option<Declared<'p>> {
        let field = self.field(of_struct, name).filter(|field| self.can_set(of_struct, field))?;
        Some(Declared { ty: &field.ty, within: of_struct })
    }

    fn can_set(&self, of_struct: DefId, field: &Field) -> bool {
        self.can_see(field.vis, self.program[of_struct].site.scope)
    }

    /// Whether code here may write `Struct { field, ..base }`.
    pub fn can_write_literal(&self, of_struct: DefId) -> bool {
        let is_sealed = self.is_foreign(of_struct)
            && self.program[of_struct].attrs().iter().any(|attr| attr.name() == "non_exhaustive");
        let fields = self.fields(of_struct);
        !is_sealed
            && !fields.is_empty()
            && !self.implements(of_struct, "Drop")
            && fields.iter().all(|field| self.can_set(of_struct, field))
    }

    pub fn implements(&self, of_type: DefId, of_trait: &str) -> bool {
        let names_trait = |def: DefId| {
            matches!(&self.program[def].item.kind,
            ItemKind::Impl { of_trait: Some(path), .. } if path.last().ident.name == of_trait)
        };
        self.program[of_type].derives(of_trait)
            || self.program.impls_of(&Head::Def(of_type), self.view()).into_iter().any(names_trait)
    }

    /// Whether a value of the type surely has `Debug` text. Type parameters are taken to.
    pub fn is_printable(&self, of: Declared<'p>) -> bool {
        self.is_printable_within(of, MAX_DEPTH)
    }

    fn is_printable_within(&self, of: Declared<'p>, depth: usize) -> bool {
        let all = |of: Declared<'p>, types: &'p [Type]| {
            depth > 0 && types.iter().all(|ty| self.is_printable_within(of.with(ty), depth - 1))
        };
        let real = self.unaliased(of);
        match real.ty {
            Type::Ref { to: inner, .. } | Type::Slice(inner) | Type::Array(inner, _) => {
                all(real, std::slice::from_ref(inner))
            }
            Type::Tuple(fields) => all(real, fields),
            Type::Const(_) => true,
            Type::Impl(bounds) | Type::Dyn(bounds) => bounds
                .iter()
                .any(|bound| ["Debug", "Error"].contains(&bound.last().ident.name.as_str())),
            Type::Path(_) if self.bounds(real).is_some() => true,
            Type::Path(path) => {
                let itself = match (self.type_def(real), real.name()) {
                    (Some(def), _) => self.implements(def, "Debug"),
                    (None, name) => is_integer(name) || PRINTABLE.split(' ').any(|it| it == name),
                };
                let of_alias =
                    if let Type::Path(written) = of.ty { &written.last().args[..] } else { &[] };
                itself
                    && all(real, &path.last().args)
                    && (std::ptr::eq(of.ty, real.ty) || all(of, of_alias))
            }
            _ => false,
        }
    }
}
