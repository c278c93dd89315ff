//! Lowers items.

use std::sync::Arc;

use super::exact;
use super::outline::{Extent, Outline, output_len};
use crate::source::ast::{
    Attr, Constant, Field, Function, Generic, Ident, Import, Item, ItemKind, Lazy, Path, Segment,
    Type, Variant, VariantStyle, Visibility,
};
use crate::source::macros::MacroRules;
use crate::source::token::{Name, Tokens};

/// What every item starts with.
struct Head<'a> {
    attrs: &'a [syn::Attribute],
    vis: &'a syn::Visibility,
    keyword: proc_macro2::Span,
    ident: Option<&'a syn::Ident>,
    generics: Vec<Generic>,
}

const INHERITED: &syn::Visibility = &syn::Visibility::Inherited;

impl Outline<'_> {
    pub fn items(&self, items: &[syn::Item]) -> Vec<Arc<Item>> {
        items.iter().filter_map(|item| self.item(item)).collect()
    }

    pub fn item(&self, item: &syn::Item) -> Option<Arc<Item>> {
        use syn::Item as I;
        let unnamed =
            |attrs, vis, keyword| Head { attrs, vis, keyword, ident: None, generics: Vec::new() };
        let named = |attrs, vis, keyword, ident, generics: Option<&syn::Generics>| Head {
            ident: Some(ident),
            generics: generics.map_or_default(|generics| self.generics(generics)),
            ..unnamed(attrs, vis, keyword)
        };
        let (head, last, kind) = match item {
            I::Fn(i) => return Some(self.function(&i.attrs, &i.vis, &i.sig, Some(&i.block))),
            I::Macro(i) => {
                return Some(self.macro_item(&i.attrs, i.ident.as_ref(), &i.mac, i.semi_token));
            }
            I::Const(i) => {
                let head = named(&i.attrs, &i.vis, i.const_token.span, &i.ident, None);
                (head, i.semi_token.span, self.constant(&i.ty, Some(i.eq_token), i.semi_token))
            }
            I::Static(i) => {
                let head = named(&i.attrs, &i.vis, i.static_token.span, &i.ident, None);
                let fixed = matches!(i.mutability, syn::StaticMutability::None);
                (
                    head,
                    i.semi_token.span,
                    self.constant(&i.ty, fixed.then_some(i.eq_token), i.semi_token),
                )
            }
            I::Struct(i) => {
                let head =
                    named(&i.attrs, &i.vis, i.struct_token.span, &i.ident, Some(&i.generics));
                let last = match &i.fields {
                    syn::Fields::Named(fields) => fields.brace_token.span.close(),
                    _ => i.semi_token?.span,
                };
                (head, last, ItemKind::Struct(self.variant(&[], &i.ident, &i.fields)))
            }
            I::Enum(i) => {
                let variant = |v: &syn::Variant| Variant {
                    discriminant: v.discriminant.as_ref().map(|(_, value)| self.expr(value)),
                    ..self.variant(&v.attrs, &v.ident, &v.fields)
                };
                let head = named(&i.attrs, &i.vis, i.enum_token.span, &i.ident, Some(&i.generics));
                (
                    head,
                    i.brace_token.span.close(),
                    ItemKind::Enum(i.variants.iter().map(variant).collect()),
                )
            }
            I::Union(i) => {
                let head = named(&i.attrs, &i.vis, i.union_token.span, &i.ident, Some(&i.generics));
                (head, i.fields.brace_token.span.close(), ItemKind::Alias(Type::Other))
            }
            I::Type(i) => {
                let head = named(&i.attrs, &i.vis, i.type_token.span, &i.ident, Some(&i.generics));
                (head, i.semi_token.span, ItemKind::Alias(self.ty(&i.ty)))
            }
            I::Trait(i) => {
                let head = named(&i.attrs, &i.vis, i.trait_token.span, &i.ident, Some(&i.generics));
                let items = i.items.iter().filter_map(|item| self.trait_item(item)).collect();
                let supertraits = self.bounds(&i.supertraits);
                (head, i.brace_token.span.close(), ItemKind::Trait { supertraits, items })
            }
            I::Impl(i) => {
                let generics = self.generics(&i.generics);
                let kind = ItemKind::Impl {
                    of_trait: i.trait_.as_ref().map(|(path, _)| self.path(path)),
                    self_type: self.ty(&i.self_ty),
                    items: i.items.iter().filter_map(|item| self.impl_item(item)).collect(),
                };
                let head = Head { generics, ..unnamed(&i.attrs, INHERITED, i.impl_token.span) };
                (head, i.brace_token.span.close(), kind)
            }
            I::Mod(i) => {
                let head = named(&i.attrs, &i.vis, i.mod_token.span, &i.ident, None);
                match &i.content {
                    Some((braces, items)) => {
                        (head, braces.span.close(), ItemKind::Module(Some(self.items(items))))
                    }
                    None => (head, i.semi?.span, ItemKind::Module(None)),
                }
            }
            I::Use(i) => {
                let mut imports = Vec::new();
                let root = Path { global: i.leading_colon.is_some(), ..Path::default() };
                self.imports(&i.tree, root, &mut imports);
                (
                    unnamed(&i.attrs, &i.vis, i.use_token.span),
                    i.semi_token.span,
                    ItemKind::Use(imports),
                )
            }
            I::ExternCrate(i) => {
                let alias = i.rename.as_ref().map_or(&i.ident, |(_, alias)| alias);
                let head = named(&i.attrs, &i.vis, i.extern_token.span, alias, None);
                (head, i.semi_token.span, ItemKind::ExternCrate(self.ident(&i.ident).name))
            }
            I::ForeignMod(i) => {
                let function = |item: &syn::ForeignItem| match item {
                    syn::ForeignItem::Fn(f) => Some(self.function(&f.attrs, &f.vis, &f.sig, None)),
                    _ => None,
                };
                let kind = ItemKind::Foreign(i.items.iter().filter_map(function).collect());
                (
                    unnamed(&i.attrs, INHERITED, i.abi.extern_token.span),
                    i.brace_token.span.close(),
                    kind,
                )
            }
            _ => return None,
        };
        Some(self.finish(head, self.at(last), kind))
    }

    pub fn impl_item(&self, item: &syn::ImplItem) -> Option<Arc<Item>> {
        let (attrs, vis, ident, semicolon, kind) = match item {
            syn::ImplItem::Fn(i) => {
                return Some(self.function(&i.attrs, &i.vis, &i.sig, Some(&i.block)));
            }
            syn::ImplItem::Macro(i) => {
                return Some(self.macro_item(&i.attrs, None, &i.mac, i.semi_token));
            }
            syn::ImplItem::Const(i) => {
                let kind = self.constant(&i.ty, Some(i.eq_token), i.semi_token);
                (&i.attrs, &i.vis, &i.ident, i.semi_token, kind)
            }
            syn::ImplItem::Type(i) => {
                (&i.attrs, &i.vis, &i.ident, i.semi_token, ItemKind::Alias(self.ty(&i.ty)))
            }
            _ => return None,
        };
        let head =
            Head { attrs, vis, keyword: ident.span(), ident: Some(ident), generics: Vec::new() };
        Some(self.finish(head, self.at(semicolon.span), kind))
    }

    fn trait_item(&self, item: &syn::TraitItem) -> Option<Arc<Item>> {
        match item {
            syn::TraitItem::Fn(i) => {
                Some(self.function(&i.attrs, INHERITED, &i.sig, i.default.as_ref()))
            }
            syn::TraitItem::Macro(i) => Some(self.macro_item(&i.attrs, None, &i.mac, i.semi_token)),
            syn::TraitItem::Const(i) => {
                let (keyword, ident) = (i.const_token.span, Some(&i.ident));
                let head =
                    Head { attrs: &i.attrs, vis: INHERITED, keyword, ident, generics: Vec::new() };
                let kind =
                    self.constant(&i.ty, i.default.as_ref().map(|(eq, _)| *eq), i.semi_token);
                Some(self.finish(head, self.at(i.semi_token.span), kind))
            }
            _ => None,
        }
    }

    fn finish(&self, head: Head, last: Extent, kind: ItemKind) -> Arc<Item> {
        let mut attrs = self.attrs(head.attrs);
        if let ItemKind::Function(Function { body: Some(body), .. }) = &kind {
            attrs.extend(inner_attrs(&body.tokens.uncaptured().inside(0)));
        }
        let keyword = self.span(head.keyword);
        let (vis, first) = self.visibility(head.vis);
        let outer = head.attrs.first().filter(|attr| matches!(attr.style, syn::AttrStyle::Outer));
        let first = outer.map(|attr| attr.pound_token.span).or(first).unwrap_or(head.keyword);
        let tokens = self.slice(self.at(first).to(last));
        let ident =
            head.ident.map_or(Ident { name: Name::new(), span: keyword }, |i| self.ident(i));
        Arc::new(Item { attrs, vis, ident, generics: head.generics, kind, tokens })
    }

    fn visibility(&self, vis: &syn::Visibility) -> (Visibility, Option<proc_macro2::Span>) {
        let (vis, keyword) = match vis {
            syn::Visibility::Inherited => return (Visibility::Private, None),
            syn::Visibility::Public(keyword) => (Visibility::Public, keyword),
            syn::Visibility::Restricted(r) if r.path.is_ident("self") => {
                (Visibility::Private, &r.pub_token)
            }
            syn::Visibility::Restricted(r) if r.path.is_ident("super") => {
                (Visibility::Super, &r.pub_token)
            }
            syn::Visibility::Restricted(r) => (Visibility::Crate, &r.pub_token),
        };
        (vis, Some(keyword.span))
    }

    fn function(
        &self,
        attrs: &[syn::Attribute],
        vis: &syn::Visibility,
        sig: &syn::Signature,
        body: Option<&syn::Block>,
    ) -> Arc<Item> {
        let params = self.group_at(&sig.paren_token.span);
        let end = params.last + 1 + output_len(&self.tokens[params.last + 1..]);
        let signature = Lazy::new(self.tokens.slice(self.index(sig.fn_token.span)..end));
        let body = body.map(|body| self.group(body.brace_token.span.open()));
        let last = body.as_ref().map_or(params, |body| self.of(body));
        let function = Function {
            signature,
            is_async: sig.asyncness.is_some(),
            is_unsafe: matches!(sig.safety, syn::Safety::Unsafe(_)),
            body: body.map(Lazy::new),
        };
        let qualifier = sig.constness.map(|t| t.span).or(sig.asyncness.map(|t| t.span));
        let keyword = qualifier.unwrap_or(sig.fn_token.span);
        let generics = self.generics(&sig.generics);
        let head = Head { attrs, vis, keyword, ident: Some(&sig.ident), generics };
        self.finish(head, last, ItemKind::Function(function))
    }

    fn constant(
        &self,
        ty: &syn::Type,
        eq: Option<syn::Token![=]>,
        end: syn::Token![;],
    ) -> ItemKind {
        let value = eq.map(|eq| self.tokens.slice(self.index(eq.span) + 1..self.index(end.span)));
        ItemKind::Constant(Constant { ty: self.ty(ty), value: value.map(Lazy::new) })
    }

    fn variant(
        &self,
        attrs: &[syn::Attribute],
        ident: &syn::Ident,
        fields: &syn::Fields,
    ) -> Variant {
        let style = match fields {
            syn::Fields::Named(_) => VariantStyle::Named,
            syn::Fields::Unnamed(_) => VariantStyle::Tuple,
            syn::Fields::Unit => VariantStyle::Unit,
        };
        let field = |(index, field): (usize, &syn::Field)| Field {
            attrs: self.attrs(&field.attrs),
            vis: self.visibility(&field.vis).0,
            name: field.ident.as_ref().map_or(index.to_string().into(), |i| self.ident(i).name),
            ty: self.ty(&field.ty),
        };
        let fields = exact(fields.iter().enumerate().map(field));
        Variant {
            attrs: self.attrs(attrs),
            ident: self.ident(ident),
            style,
            fields,
            discriminant: None,
        }
    }

    fn macro_item(
        &self,
        attrs: &[syn::Attribute],
        defines: Option<&syn::Ident>,
        mac: &syn::Macro,
        semicolon: Option<syn::Token![;]>,
    ) -> Arc<Item> {
        let call = self.macro_call(mac);
        let last = semicolon.map_or(self.group_at(mac.delimiter.span()), |last| self.at(last.span));
        let kind = match defines {
            Some(_) => ItemKind::MacroRules(Arc::new(MacroRules::new(call.tokens))),
            None => ItemKind::Macro(call),
        };
        let keyword = mac.path.segments[0].ident.span();
        self.finish(
            Head { attrs, vis: INHERITED, keyword, ident: defines, generics: Vec::new() },
            last,
            kind,
        )
    }

    fn imports(&self, tree: &syn::UseTree, mut path: Path, out: &mut Vec<Import>) {
        let mut push = |ident: &syn::Ident| {
            let ident = self.ident(ident);
            if ident.name != "self" || path.segments.is_empty() {
                path.span = ident.span;
                path.segments.push(Segment { ident, args: Vec::new() });
            }
        };
        match tree {
            syn::UseTree::Path(tree) => {
                push(&tree.ident);
                self.imports(&tree.tree, path, out);
            }
            syn::UseTree::Name(tree) => {
                push(&tree.ident);
                out.push(Import { name: Some(path.last().ident.name.clone()), path });
            }
            syn::UseTree::Rename(tree) => {
                push(&tree.ident);
                out.push(Import { name: Some(self.ident(&tree.rename).name), path });
            }
            syn::UseTree::Glob(_) => out.push(Import { name: None, path }),
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.imports(tree, path.clone(), out));
            }
        }
    }
}

/// `syn` does not see those of a body, which is left out.
fn inner_attrs(body: &Tokens) -> Vec<Attr> {
    let mut attrs = Vec::new();
    let mut rest = body.clone();
    while let [pound, bang, group, ..] = &rest[..]
        && pound.is("#")
        && bang.is("!")
        && group.is_open()
    {
        let len = 2 + group.len as usize;
        attrs.push(Attr::new(&rest.inside(2), rest.slice(0..len).span()));
        rest = rest.skip(len);
    }
    attrs
}
