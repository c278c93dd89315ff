//! Lowers paths, types and generics.

use std::sync::Arc;

use syn::punctuated::Punctuated;

use super::exact;
use super::outline::{Extent, Outline};
use crate::source::ast::{Generic, Path, Segment, Type};

impl Outline<'_> {
    pub fn path(&self, path: &syn::Path) -> Path {
        self.qualified_path(&None, path)
    }

    pub fn qualified_path(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> Path {
        let span = self.slice(self.path_at(qself, path)).uncaptured().span();
        let segments = exact(path.segments.iter().map(|segment| self.segment(segment)));
        let mut path =
            Path { qualifier: None, global: path.leading_colon.is_some(), segments, span };
        let Some(qself) = qself else { return path };
        let segments = path.segments.split_off(qself.position);
        let of_trait = (qself.position > 0).then_some(path);
        Path {
            qualifier: Some(Box::new((self.ty(&qself.ty), of_trait))),
            global: false,
            segments,
            span,
        }
    }

    pub fn path_at(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> Extent {
        let opening = qself.as_ref().map(|qself| qself.lt_token.span);
        let first = opening.or(path.leading_colon.map(|colons| colons.spans[0]));
        let segment = &path.segments[path.segments.len() - 1];
        let last = match &segment.arguments {
            syn::PathArguments::AngleBracketed(args) => args.gt_token.span,
            _ => segment.ident.span(),
        };
        self.at(first.unwrap_or(path.segments[0].ident.span())).to(self.at(last))
    }

    fn segment(&self, segment: &syn::PathSegment) -> Segment {
        let args = match &segment.arguments {
            syn::PathArguments::None => Vec::new(),
            syn::PathArguments::AngleBracketed(args) => self.generic_args(args),
            syn::PathArguments::Parenthesized(args) => {
                let inputs = args.inputs.iter().map(|input| self.ty(&input.ty)).collect();
                let output = self.output(&args.output);
                let output = output.map(|ty| Type::Binding("Output".into(), Box::new(ty)));
                std::iter::once(Type::Tuple(inputs)).chain(output).collect()
            }
        };
        Segment { ident: self.ident(&segment.ident), args }
    }

    pub fn generic_args(&self, args: &syn::AngleBracketedGenericArguments) -> Vec<Type> {
        let arg = |arg: &syn::GenericArgument| match arg {
            syn::GenericArgument::Type(ty) => Some(self.ty(ty)),
            syn::GenericArgument::Const(expr) => Some(Type::Const(Arc::new(self.expr(expr)))),
            syn::GenericArgument::AssocType(bound) => {
                Some(Type::Binding(self.ident(&bound.ident).name, Box::new(self.ty(&bound.ty))))
            }
            _ => None,
        };
        let mut lowered = Vec::with_capacity(args.args.len());
        lowered.extend(args.args.iter().filter_map(arg));
        lowered
    }

    pub fn ty(&self, ty: &syn::Type) -> Type {
        let boxed = |ty: &syn::Type| Box::new(self.ty(ty));
        match ty {
            syn::Type::Path(ty) => Type::Path(self.qualified_path(&ty.qself, &ty.path)),
            syn::Type::Reference(ty) => {
                Type::Ref { mutable: ty.mutability.is_some(), to: boxed(&ty.elem) }
            }
            syn::Type::Ptr(_) => Type::Pointer,
            syn::Type::Slice(ty) => Type::Slice(boxed(&ty.elem)),
            syn::Type::Array(ty) => Type::Array(boxed(&ty.elem), Arc::new(self.expr(&ty.len))),
            syn::Type::Tuple(ty) => Type::Tuple(exact(ty.elems.iter().map(|ty| self.ty(ty)))),
            syn::Type::Paren(ty) => self.ty(&ty.elem),
            syn::Type::ImplTrait(ty) => Type::Impl(self.bounds(&ty.bounds)),
            syn::Type::TraitObject(ty) => Type::Dyn(self.bounds(&ty.bounds)),
            syn::Type::Never(_) => Type::Never,
            _ => Type::Other,
        }
    }

    pub fn output(&self, output: &syn::ReturnType) -> Option<Type> {
        match output {
            syn::ReturnType::Default => None,
            syn::ReturnType::Type(_, ty) => Some(self.ty(ty)),
        }
    }

    pub fn bounds(&self, bounds: &Punctuated<syn::TypeParamBound, syn::Token![+]>) -> Vec<Path> {
        let path = |bound: &syn::TypeParamBound| match bound {
            syn::TypeParamBound::Trait(bound) if bound.maybe.is_none() => {
                Some(self.path(&bound.path))
            }
            _ => None,
        };
        bounds.iter().filter_map(path).collect()
    }

    pub fn generics(&self, generics: &syn::Generics) -> Vec<Generic> {
        let generic = |param: &syn::GenericParam| match param {
            syn::GenericParam::Lifetime(_) => None,
            syn::GenericParam::Type(param) => Some(Generic {
                name: self.ident(&param.ident).name,
                bounds: self.bounds(&param.bounds),
                const_type: None,
                default: param.default.as_ref().map(|(_, ty)| self.ty(ty)),
            }),
            syn::GenericParam::Const(param) => Some(Generic {
                name: self.ident(&param.ident).name,
                bounds: Vec::new(),
                const_type: Some(self.ty(&param.ty)),
                default: param.default.as_ref().map(|(_, e)| Type::Const(Arc::new(self.expr(e)))),
            }),
        };
        let mut lowered: Vec<_> = generics.params.iter().filter_map(generic).collect();
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate
                && let Type::Path(path) = self.ty(&predicate.bounded_ty)
                && let Some(ident) = path.as_ident()
                && let Some(generic) = lowered.iter_mut().find(|g| g.name == ident.name)
            {
                generic.bounds.extend(self.bounds(&predicate.bounds));
            }
        }
        lowered
    }
}
