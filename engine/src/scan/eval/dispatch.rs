//! Finds the functions and constants that a type has.

use std::sync::Arc;

use ecow::EcoVec;

use super::Machine;
use super::signatures::{Signature, Types};
use super::ty::{Number, Ty};
use super::value::Value;
use crate::source::ast::ItemKind;
use crate::source::program::{DefId, Head, Namespace, Res};
use crate::source::token::Name;

/// An item that some type has.
pub struct Member {
    def: DefId,
    /// `None` for a member of a trait that stands for an unknown implementation.
    through: Option<DefId>,
}

/// A definition, with what is known of its generics.
#[derive(Clone, Debug)]
pub struct Instance {
    pub def: DefId,
    pub signature: Arc<Signature>,
    pub args: EcoVec<Ty>,
    /// A trait's member on an unknown type, whose body may be another.
    pub is_virtual: bool,
    pub of_trait: Option<Res>,
}

impl Instance {
    pub fn types(&self) -> Types {
        Types { signature: Some(Arc::clone(&self.signature)), args: self.args.clone() }
    }

    pub fn output(&self) -> Ty {
        self.signature.output.substitute(&self.args)
    }

    pub fn param(&self, index: usize) -> Ty {
        self.signature.params.get(index).map_or_default(|ty| ty.substitute(&self.args))
    }

    pub fn self_ty(&self) -> Ty {
        self.signature.self_ty.as_ref().map_or_default(|ty| ty.substitute(&self.args))
    }
}

impl Machine<'_> {
    /// `def` as a member of `self_ty`, with the generics that its path gives.
    pub fn instance(&mut self, def: DefId, self_ty: &Ty, written: &[Ty]) -> Instance {
        let signature = self.signature(def);
        let own = |index: usize| written.get(index.checked_sub(signature.own_generics)?).cloned();
        let mut args: EcoVec<_> =
            (0..signature.generics.len()).map(|index| own(index).unwrap_or_default()).collect();
        if let Some(declared) = &signature.self_ty {
            // Unlike inferred ones, these keep the form in which they were written.
            for (declared, actual) in declared
                .args()
                .iter()
                .zip(self_ty.peeled().args())
                .filter(|_| declared.def().is_some())
            {
                if let Ty::Param(index) = declared {
                    args.make_mut()[*index] = actual.clone();
                }
            }
            self.unify(declared, self_ty, &mut args);
        }
        let of_trait =
            self.program[def].owner.and_then(|owner| match self.program[owner].is_trait() {
                true => Some(Res::Def(owner)),
                false => self.program[owner].implemented().cloned(),
            });
        Instance { def, signature, args, is_virtual: false, of_trait }
    }

    pub fn has_member(&mut self, ty: &Ty, name: &str) -> bool {
        ty.head().is_some_and(|head| !self.members_of(head, name).is_empty())
    }

    /// Every item of this name that a value of `ty` has, whatever traits are in scope.
    pub fn members(&mut self, ty: &Ty, name: &str, written: &[Ty]) -> Vec<Instance> {
        let Some(head) = ty.head() else { return Vec::new() };
        // An untyped literal may yet take any type that has the member.
        let heads = match ty.number().filter(|number| number.is_untyped()) {
            Some(untyped) => Number::ALL
                .iter()
                .filter(|number| untyped.with(**number).is_some())
                .map(|number| Head::Named(number.name().into()))
                .collect(),
            None => vec![head],
        };
        let mut found = Vec::new();
        for head in heads {
            found.extend(
                self.members_of(head, name)
                    .iter()
                    .filter_map(|member| self.fit(member, ty, written)),
            );
        }
        // An `impl` for `Box<T>` or `&T` nearly always forwards. One that does not may be the one
        // meant.
        let has_own = !found.is_empty();
        for member in self.members_of(Head::Any, name).iter() {
            let body = self.program[member.def].body();
            let is_rival = |blanket: &Instance| {
                blanket.signature.self_ty.as_ref().is_some_and(|ty| ty.peeled() != ty)
                    && body.is_some_and(|body| !body.tokens.mentions(name))
            };
            found.extend(
                self.fit(member, ty, written).filter(|blanket| !has_own || is_rival(blanket)),
            );
        }
        found
    }

    fn fit(&mut self, member: &Member, ty: &Ty, written: &[Ty]) -> Option<Instance> {
        if let Some(through) = member.through {
            let signature = self.signature(through);
            let mut args = EcoVec::from_elem(Ty::Unknown, signature.generics.len());
            if !self.unify(signature.self_ty.as_ref()?, ty, &mut args) {
                return None;
            }
        }
        Some(Instance {
            is_virtual: member.through.is_none(),
            ..self.instance(member.def, ty, written)
        })
    }

    fn members_of(&mut self, head: Head, name: &str) -> Arc<[Member]> {
        let key = (head, Name::from(name));
        if let Some(known) = self.caches.members.get(&key) {
            return Arc::clone(known);
        }
        let program = self.program;
        let mut found = Vec::new();
        for through in program.impls_of(&key.0, self.names.view) {
            let mut own = self.named_members(through, name);
            if let (true, Some(Res::Def(of_trait))) =
                (own.is_empty(), program[through].implemented())
            {
                own = self.named_members(*of_trait, name);
            }
            found.extend(own.into_iter().map(|def| Member { def, through: Some(through) }));
        }
        if let Head::Def(def) = key.0 {
            let declared = self
                .traits_from(def)
                .into_iter()
                .flat_map(|of_trait| self.named_members(of_trait, name));
            found.extend(declared.map(|def| Member { def, through: None }));
        }
        let found: Arc<[Member]> = found.into();
        self.caches.members.insert(key, Arc::clone(&found));
        found
    }

    pub(super) fn named_members(&self, owner: DefId, name: &str) -> Vec<DefId> {
        let (program, krate) = (self.program, self.program.crate_of(owner));
        let is_it = |&id: &DefId| {
            program[id].name() == name
                && self.names.view.has(krate, program[id].presence) != Some(false)
        };
        program[owner].members().iter().copied().filter(is_it).collect()
    }

    /// A trait and its supertraits; nothing for any other definition.
    fn traits_from(&mut self, def: DefId) -> Vec<DefId> {
        let (mut traits, mut pending) = (Vec::new(), vec![def]);
        while let Some(next) = pending.pop() {
            let definition = &self.program[next];
            if let (ItemKind::Trait { supertraits, .. }, false) =
                (&definition.item.kind, traits.contains(&next))
            {
                traits.push(next);
                for path in supertraits {
                    if let Some(Res::Def(above)) =
                        self.names.whole_path(definition.site.scope, path, Namespace::Type)
                    {
                        pending.push(above);
                    }
                }
            }
        }
        traits
    }

    pub(super) fn associated_constant(
        &mut self,
        ty: &Ty,
        of_trait: Option<&Res>,
        name: &Name,
    ) -> Option<Value> {
        if !name.starts_with(char::is_uppercase) {
            return None;
        }
        let mut found = self.members(ty, name, &[]);
        found.retain(|found| of_trait.is_none_or(|wanted| found.of_trait.as_ref() == Some(wanted)));
        if found.iter().any(|found| found.of_trait.is_none()) {
            found.retain(|found| found.of_trait.is_none());
        }
        match &found[..] {
            [only] if self.program[only.def].function().is_some() => None,
            [only] if !only.is_virtual => Some(self.constant(only)),
            [] => {
                let primitive = ty.number().and_then(|number| {
                    self.primitive_constant(&[number.name().into(), name.clone()])
                });
                primitive
                    .or_else(|| self.derived_constant(ty, name))
                    .or(Some(Value::unknown(Ty::Unknown)))
            }
            _ => Some(Value::unknown(Ty::Unknown)),
        }
    }
}
