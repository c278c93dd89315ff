//! The methods that set an option, and how each passes on the value that it changes.

use super::code::{quote, word};
use super::spelling::converted;
use super::types::Declared;
use super::vantage::Vantage;
use crate::source::ast::{Function, Receiver};
use crate::source::program::DefId;
use crate::source::token::Tokens;

const PREFIXES: [&str; 2] = ["with_", "set_"];

#[derive(Clone, Copy)]
pub struct Setter<'p> {
    pub def: DefId,
    function: &'p Function,
    of_type: DefId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    /// Gives a new value.
    Owned,
    /// Changes the value and lends it on.
    Borrowed,
    InPlace,
}

/// The option that a setter of this name sets.
pub fn option_of(method: &str) -> &str {
    PREFIXES.iter().find_map(|prefix| method.strip_prefix(prefix)).unwrap_or(method)
}

pub fn sets(method: &str, option: &str) -> bool {
    method == option || option_of(method) == option
}

impl<'p> Setter<'p> {
    /// The method `x`, `with_x` or `set_x`. One with an argument comes first.
    pub fn find(vantage: &Vantage<'p>, of_type: DefId, option: &str) -> Option<Self> {
        let members = vantage.members(of_type);
        let named = members.iter().filter(|&&def| sets(vantage.program[def].name(), option));
        let setters = named.filter_map(|&def| {
            let function = vantage.program[def].function().filter(|it| it.receiver.is_some())?;
            let setter = Self { def, function, of_type };
            let gives_other = |ty| vantage.type_def(ty) != Some(of_type);
            let is_getter = setter.takes().is_none() && setter.gives().is_some_and(gives_other);
            (!is_getter).then_some(setter)
        });
        setters.min_by_key(|setter| setter.takes().is_none())
    }

    pub fn takes(self) -> Option<Declared<'p>> {
        Some(Declared { ty: &self.function.params.get(1)?.ty, within: self.def })
    }

    fn gives(self) -> Option<Declared<'p>> {
        Some(Declared { ty: self.function.output.as_ref()?, within: self.def })
    }

    fn can_fail(self) -> bool {
        self.gives().is_some_and(|ty| ty.name() == "Result")
    }

    pub fn passing(self, vantage: &Vantage<'p>) -> Passing {
        match self.gives().filter(|&ty| vantage.type_def(ty) == Some(self.of_type)) {
            Some(own) if own.is_reference() => Passing::Borrowed,
            Some(_) => Passing::Owned,
            None if self.can_fail() && self.function.receiver == Some(Receiver::Value) => {
                Passing::Owned
            }
            None => Passing::InPlace,
        }
    }

    /// `.setter(value)`, or `None` for a value that it can give only by not being called.
    pub fn call(self, vantage: &Vantage<'p>, value: Tokens) -> Option<Tokens> {
        let name = word(vantage.program[self.def].name());
        let takes_none = |ty: Declared<'p>| ty.name() == "Option" || vantage.bounds(ty).is_some();
        let call = match self.takes() {
            None if value[0].is("true") => quote(".$()", &[&name]),
            None => return None,
            Some(ty) if value[0].is("None") && !takes_none(ty) => return None,
            // The value is the tuple of its arguments.
            Some(_) if self.function.params.len() > 2 => quote(".$$", &[&name, &value]),
            Some(ty) => quote(".$($)", &[&name, &converted(value, ty)]),
        };
        Some(if self.can_fail() { quote("$.unwrap()", &[&call]) } else { call })
    }
}
