//! Lowers patterns.

use super::outline::Outline;
use crate::source::ast::{Binding, ExprKind, Ident, Pat};

impl Outline<'_> {
    pub fn pat(&self, pat: &syn::Pat) -> Pat {
        let boxed = |pat: &syn::Pat| Box::new(self.pat(pat));
        match pat {
            syn::Pat::Wild(_) => Pat::Wild,
            syn::Pat::Rest(_) => Pat::Rest,
            syn::Pat::Paren(pat) => self.pat(&pat.pat),
            syn::Pat::Ident(pat) => Pat::Bind(Binding {
                ident: self.ident(&pat.ident),
                mutable: pat.mutability.is_some(),
                by_ref: pat.by_ref.is_some(),
                inner: pat.subpat.as_ref().map(|(_, inner)| boxed(inner)),
            }),
            syn::Pat::Lit(pat) => Pat::Value(Box::new(self.literal(&pat.lit))),
            syn::Pat::Path(pat) => {
                let path = self.qualified_path(&pat.qself, &pat.path);
                Pat::Value(Box::new(
                    self.node(self.path_at(&pat.qself, &pat.path), ExprKind::Path(path)),
                ))
            }
            syn::Pat::Range(pat) => Pat::Range {
                start: self.optional(&pat.start),
                end: self.optional(&pat.end),
                inclusive: matches!(pat.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Reference(pat) => Pat::Ref(boxed(&pat.pat)),
            syn::Pat::Tuple(pat) => Pat::Tuple(self.pats(&pat.elems)),
            syn::Pat::Slice(pat) => Pat::Slice(self.pats(&pat.elems)),
            syn::Pat::Or(pat) => Pat::Or(self.pats(&pat.cases)),
            syn::Pat::TupleStruct(pat) => {
                Pat::TupleStruct(self.qualified_path(&pat.qself, &pat.path), self.pats(&pat.elems))
            }
            syn::Pat::Struct(pat) => {
                let fields =
                    pat.fields.iter().map(|f| (self.member(&f.member).name, self.pat(&f.pat)));
                Pat::Struct(self.qualified_path(&pat.qself, &pat.path), fields.collect())
            }
            syn::Pat::Type(pat) => Pat::Typed(boxed(&pat.pat), Box::new(self.ty(&pat.ty))),
            syn::Pat::Macro(pat) => {
                let call = self.macro_call(&pat.mac);
                let names = call.tokens.names();
                Pat::Other(names.map(|t| Ident { name: t.text.clone(), span: t.span }).collect())
            }
            _ => Pat::Other(Vec::new()),
        }
    }

    pub fn pats<'a>(&self, pats: impl IntoIterator<Item = &'a syn::Pat>) -> Vec<Pat> {
        pats.into_iter().map(|pat| self.pat(pat)).collect()
    }
}
