//! Picks among the functions of one name as rustc would: by visibility, receiver and argument
//! types.

use ecow::EcoVec;

use super::ty::Ty;
use super::{Author, Hint, Instance, Machine};
use crate::source::ast::Receiver;
use crate::source::program::{DefId, Res};
use crate::source::token::Name;

impl Machine<'_> {
    /// The functions that a call with `arity` arguments, the receiver among them, may mean here.
    pub(super) fn callable(
        &mut self,
        ty: &Ty,
        of_trait: Option<&Res>,
        name: &str,
        written: &[Ty],
        arity: usize,
    ) -> Vec<Instance> {
        let mut found = self.reachable(ty, of_trait, name, written, arity);
        self.prefer_inherent(&mut found, |this, of_trait| this.is_bound_here(of_trait));
        found
    }

    /// The methods that `receiver.name(..)` may mean, where rustc gives the receiver the type
    /// `declared`.
    pub(super) fn methods(
        &mut self,
        ty: &Ty,
        declared: impl FnOnce(&mut Self) -> Ty,
        name: &str,
        written: &[Ty],
        arguments: usize,
    ) -> Vec<Instance> {
        let mut found = self.reachable(ty, None, name, written, arguments + 1);
        found.retain(|found| self.receiver_of(found).is_some());
        // An `impl Into<A>` is not what `.into()` means where a `B` is wanted.
        if name == "into" && found.iter().all(|found| found.of_trait.is_some()) {
            found.clear();
        }
        if found.len() < 2 {
            return found;
        }
        let declared = declared(self);
        let is_concrete = declared.def().is_some() && declared.def() == ty.def();
        if self.is_trait_type(&declared) && found.iter().any(|found| found.of_trait.is_some()) {
            found.retain(|found| found.of_trait.is_some());
        }
        // An `impl` for `&T` comes before the type's own method only if that takes `&mut self`.
        let is_for_pointers = |found: &Instance| {
            found
                .signature
                .self_ty
                .as_ref()
                .is_some_and(|ty| matches!(ty.peeled(), Ty::Param(_)) && ty.peeled() != ty)
        };
        let comes_first = |found: &Instance| {
            !is_for_pointers(found) && self.receiver_of(found) != Some(Receiver::Mutable)
        };
        if is_concrete && declared.peeled() == &declared && found.iter().any(comes_first) {
            found.retain(|found| !is_for_pointers(found));
        }
        self.prefer_inherent(&mut found, |this, of_trait| {
            this.is_bound_here(of_trait) || !is_concrete && this.is_hidden_behind(of_trait)
        });
        found
    }

    fn reachable(
        &mut self,
        ty: &Ty,
        of_trait: Option<&Res>,
        name: &str,
        written: &[Ty],
        arity: usize,
    ) -> Vec<Instance> {
        let program = self.program;
        let mut found = self.members(ty, name, written);
        found.retain(|instance| {
            let definition = &program[instance.def];
            let is_reachable = match (of_trait, &instance.of_trait) {
                (Some(wanted), found) => {
                    found.as_ref().is_some_and(|found| same_trait(wanted, found))
                }
                (None, None) => self.is_model(instance.def) || self.sees_private(instance.def),
                (None, Some(Res::Def(of_trait))) => {
                    self.is_model(*of_trait) || instance.is_virtual || self.sees_trait(*of_trait)
                }
                (None, Some(_)) => true,
            };
            is_reachable
                && definition.function().is_some_and(|function| function.params.len() == arity)
        });
        found
    }

    /// An inherent method wins over a trait's only if it takes `self` in the same way, and only
    /// where the type cannot be hidden behind that trait.
    fn prefer_inherent(
        &mut self,
        found: &mut Vec<Instance>,
        may_hide: impl Fn(&mut Self, &Name) -> bool,
    ) {
        let program = self.program;
        let Some(inherent) = found.iter().find(|found| found.of_trait.is_none()) else { return };
        let inherent = program[inherent.def].receiver();
        found.retain(|found| {
            let name = match &found.of_trait {
                Some(Res::Def(def)) => program[*def].name(),
                Some(Res::External(path)) => &path[path.len() - 1],
                other => return other.is_none(),
            };
            let receivers = inherent.zip(program[found.def].receiver());
            receivers.is_some_and(|(inherent, own)| inherent != own || may_hide(self, name))
        });
    }

    fn sees_private(&self, def: DefId) -> bool {
        let definition = &self.program[def];
        let is_ours = self.cx.author != Author::Config && !self.in_model();
        !is_ours
            || self.program.is_visible(
                definition.item.vis,
                definition.site.scope,
                self.cx.site.scope,
            )
    }

    /// Generic code also sees the traits that its bounds name.
    fn sees_trait(&mut self, of_trait: DefId) -> bool {
        let program = self.program;
        let mut around =
            self.cx.within.into_iter().flat_map(|def| [Some(def), program[def].owner]).flatten();
        let is_bound = |def: DefId| {
            let item = &program[def].item;
            let is_generic = !item.generics.is_empty()
                || program[def].is_trait()
                || program[def].implemented().is_some();
            let mut params = program[def].params().iter();
            is_generic
                || params.any(|param| {
                    param.type_tokens.mentions("impl") || param.type_tokens.mentions("dyn")
                })
        };
        self.cx.author == Author::Config
            || self.names.sees_trait(self.cx.site.scope, of_trait)
            || around.any(is_bound)
    }

    /// Narrows several candidates by the types of the arguments and of the result.
    pub(super) fn choose(
        &mut self,
        mut candidates: Vec<Instance>,
        args: &[Ty],
        hint: &Hint,
    ) -> Vec<Instance> {
        let fits = |instance: &Instance, args: &[Ty]| {
            let mut generics = instance.args.clone();
            instance
                .signature
                .params
                .iter()
                .zip(args)
                .all(|(declared, actual)| self.unify(declared, actual, &mut generics))
        };
        // The receiver has had its say in finding the candidates.
        let skipped =
            usize::from(candidates.first().is_some_and(|first| self.receiver_of(first).is_some()));
        let fallback = |(index, ty): (usize, &Ty)| {
            ty.number()
                .filter(|_| index >= skipped)
                .map_or(ty.clone(), |number| Ty::Number(number.or_fallback()))
        };
        let fallbacks: Vec<_> = args.iter().enumerate().map(fallback).collect();
        let is_specific = |instance: &Instance| {
            let mut params = instance.signature.params.iter().zip(args).skip(skipped);
            params.all(|(declared, actual)| declared.head().is_some() && actual.head().is_some())
        };
        let filters: [&dyn Fn(&Instance) -> bool; 4] = [
            &|instance| fits(instance, args),
            &|instance| self.unify(&instance.output(), &hint.ty, &mut EcoVec::new()),
            &|instance| fits(instance, &fallbacks),
            &is_specific,
        ];
        for filter in filters {
            if candidates.len() > 1 && candidates.iter().any(filter) {
                candidates.retain(filter);
            }
        }
        candidates
    }

    pub(super) fn receiver_of(&self, instance: &Instance) -> Option<Receiver> {
        self.program[instance.def].receiver()
    }
}

fn same_trait(a: &Res, b: &Res) -> bool {
    match (a, b) {
        (Res::External(a), Res::External(b)) => a.last() == b.last(),
        _ => a == b,
    }
}
