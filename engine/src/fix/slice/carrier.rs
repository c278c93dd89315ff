//! Sets the options that reach a call in a builder or a config struct.
//!
//! The old test's setters for these options are taken out, and the needed ones put in, in the
//! order of the space. All else that it sets stays.

use super::making::Making;
use super::options::Care;
use super::trace::set_value;
use super::{Body, Changes, MISSING, Spot};
use crate::fix::code::{self, quote, word};
use crate::fix::setter::{Passing, Setter};
use crate::fix::spelling::converted;
use crate::fix::types::Declared;
use crate::fix::vantage::Vantage;
use crate::source::ast::{ExprKind, FieldValue};
use crate::source::program::DefId;
use crate::source::token::{Name, Tokens};

/// One option, and the value that it is to have.
pub struct Wish<'a> {
    pub name: &'a Name,
    /// The error matters only if the value must be written.
    pub value: Result<Tokens, String>,
    pub ty: Option<Declared<'a>>,
    /// It had this value in the old test.
    pub is_same: bool,
    pub is_default: bool,
}

/// How a call takes the value that carries its options.
#[derive(Clone, Copy, PartialEq)]
pub enum Taken {
    /// As a receiver that it only borrows, so any chain of setters can lead to the call.
    Borrowed,
    /// As anything that converts into it.
    Converted,
    AsItIs,
}

pub struct Carrier<'a, 'p> {
    pub body: &'a Body,
    pub vantage: &'a Vantage<'p>,
    pub of_type: DefId,
    pub taken: Taken,
    pub care: Care,
}

/// A field, with its new value.
type Entry<'w> = (&'w Wish<'w>, Tokens);

impl<'a, 'p> Carrier<'a, 'p> {
    /// `spot` is where the call takes the value.
    pub fn set(
        &self,
        spot: Spot<'a>,
        wishes: &[Wish],
        changes: &mut Changes,
    ) -> Result<(), String> {
        let making = self.take_apart(spot, wishes, changes);
        let written = written_fields(making.root);
        let (mut fields, mut links) = (Vec::new(), Vec::new());
        for (wish, &is_unset) in wishes.iter().zip(&making.unset) {
            let is_needed =
                self.care == Care::All || if is_unset { !wish.is_default } else { !wish.is_same };
            match (self.vantage.settable(self.of_type, wish.name), self.setter(wish)) {
                (Some(ty), setter) if written.is_some() || setter.is_none() => {
                    if is_needed
                        || written.into_iter().flatten().any(|it| it.ident.name == *wish.name)
                    {
                        fields.push((wish, converted(wish.value.clone()?, ty)));
                    }
                }
                (_, Some(setter)) if is_needed => {
                    let call = setter.call(self.vantage, wish.value.clone()?);
                    links.extend(call.map(|call| (call, setter.passing(self.vantage))));
                }
                (_, Some(_)) => {}
                (_, None) => self.set_in_constructor(making.root, wish, changes)?,
            }
        }
        if !(fields.is_empty() && links.is_empty()) {
            self.ensure_type(&making, changes)?;
        }
        let assignments = self.set_fields(&making, &fields, changes)?;
        self.add(spot, &making, &links, assignments, changes);
        Ok(())
    }

    pub(super) fn setter(&self, wish: &Wish) -> Option<Setter<'p>> {
        Setter::find(self.vantage, self.of_type, wish.name)
            .filter(|it| self.vantage.can_call(it.def))
    }

    /// Sets an option that only the constructor takes.
    fn set_in_constructor(
        &self,
        root: Spot,
        wish: &Wish,
        changes: &mut Changes,
    ) -> Result<(), String> {
        let argument = || {
            let function =
                self.vantage.program[self.vantage.definition(root.called_path()?)?].function()?;
            let position = function.params.iter().position(|it| it.name() == Some(wish.name))?;
            root.arguments().get(position).copied()
        };
        match argument() {
            Some(argument) => set_value(self.body, argument, wish.value.clone()?, wish.ty, changes),
            None if wish.is_same => {}
            None => return Err(out_of_reach(wish.name)),
        }
        Ok(())
    }

    /// Converts a value that only turns into the carrier at the call, as `10` into `Options`.
    pub(super) fn ensure_type(&self, making: &Making, changes: &mut Changes) -> Result<(), String> {
        let (root, name) = (making.root.code(), self.vantage.program[self.of_type].name());
        if root.mentions(MISSING) || root[0].is("None") {
            return Err(format!("no test shows how to make a `{name}`"));
        }
        if self.taken == Taken::Converted && !root.mentions(name) && making.is_bare() {
            changes.replace(making.root, &quote("$::from($)", &[&self.type_path()?, &root]));
        }
        Ok(())
    }

    fn type_path(&self) -> Result<Tokens, String> {
        let name = self.vantage.program[self.of_type].name();
        self.vantage
            .spell_def(self.of_type)
            .ok_or_else(|| format!("the tests cannot name `{name}`"))
    }

    /// Returns the assignments, as `.field = value`, that no struct literal could take.
    fn set_fields(
        &self,
        making: &Making,
        fields: &[Entry],
        changes: &mut Changes,
    ) -> Result<Vec<Tokens>, String> {
        let root = making.root;
        let (path, mut entries, base) = match &root.expr.kind {
            _ if fields.is_empty() => return Ok(Vec::new()),
            ExprKind::Struct { path, base, .. } => {
                let base = base.as_ref().map(|base| root.with(base).code());
                let entries = self.merged_entries(root, base.as_ref(), fields, changes);
                (root.statement.code(path.span), entries, base)
            }
            _ if self.vantage.can_write_literal(self.of_type) && making.is_bare() => {
                let entries = fields.iter().map(|(wish, value)| entry(wish.name, value));
                (self.type_path()?, entries.collect(), Some(root.code()))
            }
            _ => {
                let assignment =
                    |(wish, value): &Entry| quote(".$ = $", &[&word(wish.name), value]);
                return Ok(fields.iter().map(assignment).collect());
            }
        };
        let literal = match base.filter(|_| entries.len() < self.vantage.fields(self.of_type).len())
        {
            Some(base) if entries.is_empty() => base,
            base => {
                entries.extend(base.map(|base| quote("..$", &[&base])));
                quote("$ { $ }", &[&path, &code::separated(entries, ",")])
            }
        };
        changes.replace(root, &literal);
        Ok(Vec::new())
    }

    /// The entries of a struct literal with the new `fields` among them, in the struct's order.
    fn merged_entries(
        &self,
        literal: Spot,
        base: Option<&Tokens>,
        fields: &[Entry],
        changes: &mut Changes,
    ) -> Vec<Tokens> {
        let omits_defaults =
            self.care == Care::Needed && base.is_some_and(|it| it.mentions("default"));
        let mut entries = Vec::new();
        for field in self.vantage.fields(self.of_type) {
            let old = literal.field(&field.name);
            let Some((wish, value)) = fields.iter().find(|(wish, _)| *wish.name == field.name)
            else {
                entries.extend(old.map(|old| entry(&field.name, &old.code())));
                continue;
            };
            // Later checks may read the variable too.
            if let Some(variable) = old.filter(|old| old.variable().is_some()) {
                set_value(self.body, variable, value.clone(), None, changes);
            }
            if !(omits_defaults && wish.is_default) {
                entries.push(entry(wish.name, value));
            }
        }
        entries
    }

    /// Chains what can be chained, and makes statements of the rest.
    fn add(
        &self,
        spot: Spot,
        making: &Making,
        links: &[(Tokens, Passing)],
        mut statements: Vec<Tokens>,
        changes: &mut Changes,
    ) {
        let calls =
            |passing| links.iter().filter(move |link| link.1 == passing).map(|link| &link.0);
        let chain = |passing| code::join(calls(passing).flat_map(|call| call.to_vec()));
        let (mut appended, borrowed) = (chain(Passing::Owned), chain(Passing::Borrowed));
        statements.extend(calls(Passing::InPlace).cloned());
        if making.variable.is_none() && statements.is_empty() && self.taken == Taken::Borrowed {
            appended = quote("$$", &[&appended, &borrowed]);
        } else if !borrowed.is_empty() {
            statements.insert(0, borrowed);
        }
        let end = making.built.range().end;
        changes.edit(making.built.index, end..end, appended);
        if !statements.is_empty() {
            let name = making.mutable_variable(self.body, changes);
            for statement in &statements {
                changes.insert(spot.index, quote("$$;", &[&name, statement]));
            }
        }
    }
}

pub fn out_of_reach(option: &str) -> String {
    format!("tests cannot set `{option}`: it has no setter or field in their reach")
}

fn entry(field: &str, value: &Tokens) -> Tokens {
    quote("$: $", &[&word(field), value])
}

fn written_fields(spot: Spot<'_>) -> Option<&[FieldValue]> {
    match &spot.expr.kind {
        ExprKind::Struct { fields, .. } => Some(fields),
        _ => None,
    }
}
