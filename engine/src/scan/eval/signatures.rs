//! Turns written types into [`Ty`], and keeps those of signatures and fields.

use std::sync::Arc;

use ecow::EcoVec;

use super::ty::{Number, Ty};
use super::value::{Data, Value};
use super::{Author, Context, Hint, Machine};
use crate::source::ast::{Expr, Generic, ItemKind, Path, Segment, Type};
use crate::source::program::{DefId, Head, Namespace, Res};
use crate::source::token::Name;

/// Aliases can double a type at each step.
const MAX_TYPE_SIZE: usize = 200;

/// `Self` and the generic parameters in scope.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub signature: Option<Arc<Signature>>,
    /// One for each of the signature's `generics`.
    pub args: EcoVec<Ty>,
}

/// The types of a definition, in terms of [`Ty::Param`].
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// `Self` of a trait, then those of the `impl` or trait, then its own.
    pub generics: Vec<Name>,
    /// Where its own generics start.
    pub own_generics: usize,
    pub owner: Option<DefId>,
    pub self_ty: Option<Ty>,
    pub params: Vec<Ty>,
    /// What a function returns, or a constant holds.
    pub output: Ty,
}

impl Types {
    pub fn get(&self, name: &str) -> Option<Ty> {
        let signature = self.signature.as_ref()?;
        match name {
            "Self" => Some(signature.self_ty.as_ref()?.substitute(&self.args)),
            _ => self
                .args
                .get(signature.generics.iter().rposition(|generic| generic == name)?)
                .cloned(),
        }
    }
}

impl Machine<'_> {
    pub fn signature(&mut self, def: DefId) -> Arc<Signature> {
        if let Some(known) = self.caches.signatures.get(&def) {
            return Arc::clone(known);
        }
        let (program, item) = (self.program, &self.program[def].item);
        let owner = program[def].owner;
        let names =
            |def: DefId| program[def].item.generics.iter().map(|generic| generic.name.clone());
        let in_trait = owner.is_some_and(|owner| program[owner].is_trait());
        let mut generics: Vec<_> = in_trait.then(|| "Self".into()).into_iter().collect();
        generics.extend(owner.into_iter().flat_map(names));
        let own_generics = generics.len();
        generics.extend(names(def));
        let mut signature = Signature { generics, own_generics, owner, ..Signature::default() };
        // Stands in while a type that names itself is lowered.
        self.caches.signatures.insert(def, Arc::new(signature.clone()));
        signature.self_ty = match (&item.kind, owner.map(|owner| &program[owner].item.kind)) {
            (_, Some(ItemKind::Impl { self_type, .. })) | (ItemKind::Impl { self_type, .. }, _) => {
                Some(self.lower_in(def, &signature, self_type))
            }
            (ItemKind::Struct(_) | ItemKind::Enum(_), _) => {
                Some(Ty::Def(def, (0..item.generics.len()).map(Ty::Param).collect()))
            }
            _ => in_trait.then_some(Ty::Param(0)),
        };
        match &item.kind {
            ItemKind::Function(function) => {
                let params = function
                    .params
                    .iter()
                    .map(|param| self.lower_in(def, &signature, &param.ty))
                    .collect();
                let output = function.output.as_ref().map(|ty| self.lower_in(def, &signature, ty));
                (signature.params, signature.output) =
                    (params, output.unwrap_or_else(|| Ty::named(Head::TUPLE, [])));
            }
            ItemKind::Constant(constant) => {
                signature.output = self.lower_in(def, &signature, &constant.ty)
            }
            ItemKind::Alias(Type::Other) => signature.output = Ty::Def(def, EcoVec::new()),
            ItemKind::Alias(ty) => signature.output = self.lower_in(def, &signature, ty),
            _ => {}
        }
        let signature = Arc::new(signature);
        self.caches.signatures.insert(def, Arc::clone(&signature));
        signature
    }

    /// Lowers a type that stands in `def`, whose generics stay parameters.
    pub fn lower_in(&mut self, def: DefId, signature: &Signature, ty: &Type) -> Ty {
        let mut cx =
            Context::new(self.program[def].site, Author::Library, self.program[def].presence);
        let args = (0..signature.generics.len()).map(Ty::Param).collect();
        cx.types = Types { signature: Some(Arc::new(signature.clone())), args };
        // The result is kept, so it must not depend on the state of the caller's budget.
        self.off_budget(|this| this.in_context(cx, |this| this.lower(ty)))
    }

    /// The type of a field of a value of type `whole`.
    pub fn field_type(&mut self, whole: &Ty, def: DefId, variant: usize, field: usize) -> Ty {
        let types = self.field_types(def, variant);
        types.get(field).map_or_default(|ty| ty.substitute(whole.peeled().args()))
    }

    pub fn field_types(&mut self, def: DefId, variant: usize) -> Arc<[Ty]> {
        if let Some(known) = self.caches.fields.get(&(def, variant)) {
            return Arc::clone(known);
        }
        let signature = self.signature(def);
        let fields = self.program[def]
            .variants()
            .get(variant)
            .into_iter()
            .flat_map(|variant| &variant.fields);
        let types: Arc<[Ty]> =
            fields.map(|field| self.lower_in(def, &signature, &field.ty)).collect();
        self.caches.fields.insert((def, variant), Arc::clone(&types));
        types
    }

    /// Of the fields with this name, the one that this build has.
    pub fn field_index(&self, def: DefId, variant: usize, name: &str) -> Option<usize> {
        let definition = &self.program[def];
        let fields = &definition.variants().get(variant)?.fields;
        fields.iter().position(|field| {
            field.name == name && self.is_present(&field.attrs, definition.site) != Some(false)
        })
    }

    pub(super) fn type_args(&mut self, segment: &Segment) -> EcoVec<Ty> {
        let args = segment.args.iter().filter(|arg| !matches!(arg, Type::Binding(..)));
        args.map(|arg| self.lower(arg)).collect()
    }

    pub fn lower(&mut self, ty: &Type) -> Ty {
        let lowered = match ty {
            Type::Path(path) => self.lower_path(path, path.segments.len()),
            Type::Ref { mutable, to } => {
                Ty::named(if *mutable { Ty::MUTABLE_REF } else { "&" }, [self.lower(to)])
            }
            Type::Pointer => Ty::named(Ty::RAW_POINTER, []),
            Type::Slice(element) => Ty::named("[_]", [self.lower(element)]),
            Type::Array(element, count) => {
                Ty::named("[_; _]", [self.lower(element), self.const_argument(count)])
            }
            Type::Tuple(parts) => Ty::named(Head::TUPLE, parts.iter().map(|part| self.lower(part))),
            Type::Impl(bounds) | Type::Dyn(bounds) => self.lower_bounds(bounds),
            Type::Const(expr) => self.const_argument(expr),
            Type::Binding(..) | Type::Never | Type::Other => Ty::Unknown,
        };
        self.meet(&lowered);
        lowered
    }

    fn const_argument(&mut self, expr: &Expr) -> Ty {
        if let [name] = &expr.tokens[..]
            && let Some(parameter) = self.cx.types.get(&name.text)
        {
            return parameter;
        }
        self.eval(expr, Hint::NONE).map_or_default(|value| as_const(&value))
    }

    fn lower_bounds(&mut self, bounds: &[Path]) -> Ty {
        for bound in bounds {
            let item = bound.last().args.iter().find_map(|arg| match arg {
                Type::Binding(name, ty) if name == "Item" => Some(ty),
                _ => None,
            });
            match (item, self.lookup(bound, Namespace::Type, Hint::NONE)) {
                (Some(item), _) => return Ty::named(Ty::ITERATOR, [self.lower(item)]),
                (_, Some((Res::Def(def), _))) if !self.is_model(def) => {
                    return Ty::Def(def, EcoVec::new());
                }
                _ => {}
            }
        }
        Ty::Unknown
    }

    /// The type that the first `count` segments name.
    pub(super) fn lower_path(&mut self, path: &Path, count: usize) -> Ty {
        let segments = &path.segments[..count];
        let start = match &path.qualifier {
            Some(qualifier) => Some((self.lower(&qualifier.0), 0)),
            None => self.cx.types.get(&segments[0].ident.name).map(|ty| (ty, 1)),
        };
        let Some((ty, used)) = start.or_else(|| self.lower_named(path, count)) else {
            return Ty::Unknown;
        };
        let is_self = used == 1 && segments[0].ident.name == "Self";
        let ty = segments[used..]
            .iter()
            .fold(ty, |ty, segment| self.associated_type(&ty, &segment.ident.name, is_self));
        if ty.size() > MAX_TYPE_SIZE { Ty::Unknown } else { ty }
    }

    fn lower_named(&mut self, path: &Path, count: usize) -> Option<(Ty, usize)> {
        let prefix = (count < path.segments.len())
            .then(|| Path { segments: path.segments[..count].to_vec(), ..path.clone() });
        let prefix = prefix.as_ref().unwrap_or(path);
        let (res, used) = self.lookup(prefix, Namespace::Type, Hint::NONE)?;
        let segment = &path.segments[used - 1];
        let written = self.type_args(segment);
        let name = match res {
            Res::Def(def) => {
                // In an expression, generics that are left out are inferred, not defaulted.
                let args = self.with_defaults(def, written, count == path.segments.len());
                let is_alias = matches!(self.program[def].item.kind, ItemKind::Alias(_));
                return Some((
                    if is_alias {
                        self.signature(def).output.substitute(&args)
                    } else {
                        Ty::Def(def, args)
                    },
                    used,
                ));
            }
            Res::External(full) => full[full.len() - 1].clone(),
            // `use std::f64;` leaves the name to both a module and a type.
            Res::Module(_) => segment.ident.name.clone(),
            _ => return None,
        };
        if let Some(number) = Number::named(&name) {
            return Some((Ty::Number(number), used));
        }
        // A constant among generic arguments reads like a type.
        if let Some((Res::Def(def), _)) =
            self.lookup(prefix, Namespace::Value, Hint::NONE).filter(|_| count == 1)
            && matches!(self.program[def].item.kind, ItemKind::Constant(_))
        {
            return Some((as_const(&self.path_value(prefix, Hint::NONE)), used));
        }
        Some((Ty::Named(name, written), used))
    }

    fn with_defaults(
        &mut self,
        def: DefId,
        mut args: EcoVec<Ty>,
        use_defaults: bool,
    ) -> EcoVec<Ty> {
        let generics = &self.program[def].item.generics;
        for Generic { default, .. } in generics.iter().skip(args.len()) {
            let default = default.as_ref().filter(|_| use_defaults).map(|default| {
                let signature = self.signature(def);
                self.lower_in(def, &signature, default).substitute(&args)
            });
            args.push(default.unwrap_or_default());
        }
        args
    }

    fn associated_type(&mut self, ty: &Ty, name: &Name, is_self: bool) -> Ty {
        let owner = self
            .cx
            .types
            .signature
            .as_ref()
            .and_then(|signature| signature.owner)
            .filter(|_| is_self);
        let mut siblings = owner.into_iter().flat_map(|owner| self.program[owner].members());
        if let Some(&alias) = siblings.find(|&&member| self.program[member].name() == name) {
            return self.signature(alias).output.substitute(&self.cx.types.args);
        }
        match &self.members(ty, name, &[])[..] {
            [only] => only.output(),
            _ => Ty::Unknown,
        }
    }

    /// The value of a const generic parameter in scope.
    pub(super) fn const_parameter(&mut self, name: &str) -> Option<Value> {
        let argument = self.cx.types.get(name).filter(|_| name != "Self")?;
        let within = self.cx.within?;
        self.const_value(within, name, &argument)
    }

    /// `argument` as a value of the const parameter `name` of `def`, if that is one.
    pub fn const_value(&mut self, def: DefId, name: &str, argument: &Ty) -> Option<Value> {
        let written = self.program.generic(def, name)?.const_type.as_ref()?;
        let signature = self.signature(def);
        let ty = self.lower_in(def, &signature, written);
        Some(match (argument, &ty) {
            (Ty::Const(value), Ty::Number(number)) => Value::int(Some(*value), *number),
            (Ty::Const(value), _) if ty.is("bool") => Some(*value != 0).into(),
            (Ty::Const(value), _) => u32::try_from(*value)
                .ok()
                .and_then(char::from_u32)
                .map_or(Data::Unknown(ty), Data::Char)
                .into(),
            _ => Value::unknown(ty),
        })
    }
}

fn as_const(value: &Value) -> Ty {
    match value.data {
        Data::Int(value, _) => Ty::Const(value),
        Data::Bool(truth) => Ty::Const(truth.into()),
        Data::Char(char) => Ty::Const(u32::from(char).into()),
        _ => Ty::Unknown,
    }
}
