//! Picks among the functions of one name as rustc would: by visibility, receiver and argument
//! types.

use ecow::EcoVec;

use super::ty::Ty;
use super::{Author, Hint, Instance, Machine};
use crate::source::ast::Receiver;
use crate::source::program::{DefId, Res};
use crate::source::token::Token;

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
        // An inherent method wins over a trait's only if it takes `self` in the same way,
        // and only where the type is not hidden behind that trait.
        let receiver = |instance: &Instance| program[instance.def].receiver();
        if let Some(inherent) =
            found.iter().find(|instance| instance.of_trait.is_none()).map(receiver)
        {
            found.retain(|instance| {
                instance.of_trait.is_none()
                    || inherent.is_some()
                        && receiver(instance).is_some()
                        && (receiver(instance) != inherent || self.may_be_known_only_as(instance))
            });
        }
        found
    }

    /// Whether the current function may hold a value as `impl Trait`, `dyn Trait` or `T: Trait`.
    fn may_be_known_only_as(&self, method: &Instance) -> bool {
        let program = self.program;
        let name = match &method.of_trait {
            Some(Res::Def(def)) => program[*def].name(),
            Some(Res::External(path)) => &path[path.len() - 1],
            _ => return false,
        };
        self.cx.within.is_some_and(|within| {
            let owner = program[within].owner.map(|owner| &program[owner]);
            let mut bounds = owner
                .iter()
                .flat_map(|owner| &owner.item.generics)
                .flat_map(|generic| &generic.bounds);
            let is_bound = |pair: &[Token]| {
                pair[1].text == *name
                    && ["impl", "dyn", ":", "+", "::"].iter().any(|before| pair[0].is(before))
            };
            owner.is_some_and(|owner| owner.is_trait())
                || bounds.any(|bound| bound.last().ident.name == *name)
                || program[within].item.tokens.windows(2).any(is_bound)
        })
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
