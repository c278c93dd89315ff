//! The type that rustc gives an expression. Values do not record references or trait objects, and
//! these decide between two methods of one name.

use super::Machine;
use super::ty::Ty;
use super::value::{Made, Maker, Value};
use crate::source::ast::{Expr, ExprKind};
use crate::source::program::DefId;
use crate::source::token::{Name, Token};

impl Machine<'_> {
    /// The type of `expr`, whose value is `value`, as far as declarations spell it out.
    pub(super) fn static_type(&mut self, expr: &Expr, value: &Value) -> Ty {
        match &expr.bare().kind {
            ExprKind::Path(path) => match self.variable_at(path) {
                Some(variable) => variable.declared,
                None if value.as_variant().is_some() && value.parts().is_empty() => {
                    self.type_of_variant_named(&path.last().ident.name, value)
                }
                None => Ty::Unknown,
            },
            ExprKind::Struct { .. } => self.type_of(value),
            ExprKind::Ref { to, .. } => Ty::named("&", [self.static_type(to, value)]),
            ExprKind::Try(wrapped) => self.static_payload(wrapped, value),
            ExprKind::MethodCall { receiver, method, .. } => match method.ident.name.as_str() {
                "unwrap" | "expect" => self.static_payload(receiver, value),
                name => self.declared_output(name, value),
            },
            ExprKind::Call { callee, .. } => match &callee.kind {
                ExprKind::Path(path) if self.variable_at(path).is_none() => {
                    let name = &path.last().ident.name;
                    self.declared_output(name, value)
                        .refine(&self.type_of_variant_named(name, value))
                }
                _ => Ty::Unknown,
            },
            _ => Ty::Unknown,
        }
    }

    fn static_payload(&mut self, wrapped: &Expr, payload: &Value) -> Ty {
        let ty = self.static_type(wrapped, payload);
        if self.is_wrapper_type(&ty) && ty.peeled() == &ty { ty.arg(0) } else { Ty::Unknown }
    }

    fn type_of_variant_named(&mut self, name: &str, value: &Value) -> Ty {
        match value.as_variant() {
            Some((def, index)) if self.program[def].variants()[index].ident.name == name => {
                Ty::Def(def, Default::default())
            }
            _ => Ty::Unknown,
        }
    }

    /// What the function `name` is declared to return, if that is what made `value`.
    fn declared_output(&mut self, name: &str, value: &Value) -> Ty {
        match value.last_call() {
            Some(Made::Call(Maker::Def(def), _)) if self.program[*def].name() == name => {
                let signature = self.signature(*def);
                // A provided method that returns `Self` returns the type that it ran on.
                let is_self = signature.self_ty.as_ref() == Some(&signature.output);
                let is_own = is_self && self.type_of(value).def().is_some();
                if is_own { self.type_of(value) } else { signature.output.substitute(&[]) }
            }
            Some(Made::Call(Maker::Path(path), _)) if name == "default" && path[0] != name => {
                self.type_of(value)
            }
            _ => Ty::Unknown,
        }
    }

    /// Whether the current function may hold a value as `impl Trait`, `dyn Trait` or `T: Trait`.
    pub(super) fn is_bound_here(&self, of_trait: &Name) -> bool {
        let program = self.program;
        let is_bound = |pair: &[Token]| {
            pair[1].text == *of_trait
                && ["impl", "dyn", ":", "+", "::"].iter().any(|before| pair[0].is(before))
        };
        self.cx.within.is_some_and(|within| {
            let owner = program[within].owner.map(|owner| &program[owner]);
            let generics = owner.iter().flat_map(|owner| &owner.item.generics);
            let mut bounds = generics.flat_map(|generic| &generic.bounds);
            owner.is_some_and(|owner| owner.is_trait())
                || bounds.any(|bound| bound.last().ident.name == *of_trait)
                || program[within].item.tokens.windows(2).any(is_bound)
        })
    }

    /// Whether any declaration may hand out a value whose type is hidden behind a trait.
    pub(super) fn is_hidden_behind(&mut self, of_trait: &Name) -> bool {
        let program = self.program;
        let hides = |def: DefId| {
            let item = &program[def].item;
            let body = program[def].body().map_or(0, |body| body.tokens.len());
            let declaration = &item.tokens[..item.tokens.len().saturating_sub(body)];
            let hidden =
                declaration.iter().skip_while(|token| !token.is("dyn") && !token.is("impl"));
            program[def].members().is_empty()
                && !item.ident.name.is_empty()
                && hidden.into_iter().any(|token| token.text == *of_trait)
        };
        *self.caches.hiding_traits.entry(of_trait.clone()).or_insert_with(|| {
            let crates = program.members.iter();
            crates.flat_map(|&krate| &program[krate].contents().defs).any(|&def| hides(def))
        })
    }
}
