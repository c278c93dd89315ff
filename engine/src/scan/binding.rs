//! Finds where a call holds a parameter: an argument, a generic, or a field or setter of an
//! argument.

use super::eval::ty::Ty;
use super::eval::{Instance, Machine};
use super::target::Function;
use crate::source::ast::{Path, Receiver, Type};
use crate::source::program::{DefId, Head};
use crate::source::token::Name;

#[derive(Clone, Debug)]
pub enum Binding {
    /// By its index; a receiver is the first.
    Argument(usize),
    /// A type or const parameter of the function or of its `impl`.
    Generic(Name),
    /// An option of the struct that `fields` lead to from an argument.
    Option { argument: usize, fields: Vec<Name>, owner: DefId, access: Access },
}

#[derive(Clone, Debug)]
pub enum Access {
    Field(Name),
    Setter(DefId),
}

/// The type of a parameter's values.
#[derive(Clone, Debug, Default)]
pub struct Accepts {
    pub ty: Ty,
    /// Whether anything that converts into `ty` is taken too.
    pub converts: bool,
}

/// Which to take where a struct has both.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefer {
    Setter,
    Field,
}

impl Machine<'_> {
    /// Every place that `from` can mean. Arguments and generics come before what is inside them.
    pub fn bindings(&mut self, function: Function, from: &str, prefer: Prefer) -> Vec<Binding> {
        let params = self.program[function.declared_by].params();
        let argument_named = |name: &str| {
            let exact = params.iter().position(|param| param.name().is_some_and(|own| own == name));
            exact.or_else(|| {
                params.iter().position(|param| {
                    param.name().is_some_and(|own| own.strip_prefix('_') == Some(name))
                })
            })
        };
        let parts: Vec<_> =
            from.split('.').map(|part| part.trim().trim_start_matches("r#")).collect();
        let (name, before) = parts.split_last().expect("a split has a part");
        let starts: Vec<_> = match before.split_first() {
            None if argument_named(name).is_some() => {
                return argument_named(name).map(Binding::Argument).into_iter().collect();
            }
            None if self.signature(function.def).generics.iter().any(|generic| generic == name) => {
                return vec![Binding::Generic((*name).into())];
            }
            Some((first, fields)) if argument_named(first).is_some() => {
                argument_named(first).map(|at| (at, fields)).into_iter().collect()
            }
            _ => (0..params.len()).map(|argument| (argument, before)).collect(),
        };
        let within = |(argument, fields): (usize, &[&str])| {
            let mut ty = self.argument_type(function, argument).ty;
            for field in fields {
                let def = ty.def()?;
                ty = self.field_type(&ty, def, 0, self.field_index(def, 0, field)?);
            }
            let (owner, fields) = (ty.def()?, fields.iter().map(|&field| field.into()).collect());
            Some(Binding::Option {
                argument,
                fields,
                owner,
                access: self.access(&ty, name, prefer)?,
            })
        };
        starts.into_iter().filter_map(within).collect()
    }

    fn access(&mut self, ty: &Ty, name: &str, prefer: Prefer) -> Option<Access> {
        let def = ty.def()?;
        let field = (!self.program[def].is_enum())
            .then(|| self.field_index(def, 0, name))
            .flatten()
            .map(|_| Access::Field(name.into()));
        let names = [name.to_owned(), format!("with_{name}"), format!("set_{name}")];
        let setter = names.iter().find_map(|name| {
            self.members(ty, name, &[]).into_iter().find(|found| self.is_setter(found))
        });
        let setter = setter.map(|setter| Access::Setter(setter.def));
        if prefer == Prefer::Setter { setter.or(field) } else { field.or(setter) }
    }

    /// Whether a method changes its receiver, or returns a changed one.
    pub fn is_setter(&self, method: &Instance) -> bool {
        let (output, own) = (method.output(), method.self_ty().head());
        let is_wrapped = output.is("Result") || self.is_wrapper_type(&output);
        let result = if is_wrapped { output.arg(0) } else { output };
        let is_unit = result.is(Head::TUPLE) && result.args().is_empty();
        match self.program[method.def].receiver() {
            Some(Receiver::Mutable) => {
                is_unit || result.head() == own || method.signature.params.len() == 2
            }
            Some(_) => result.head() == own || result.is_unknown() && method.of_trait.is_some(),
            None => false,
        }
    }

    pub fn argument_type(&mut self, function: Function, index: usize) -> Accepts {
        match function.self_type.filter(|_| index == 0) {
            Some(def) => Accepts { ty: Ty::Def(def, Default::default()), converts: false },
            None => self.accepts(function.def, index),
        }
    }

    /// Sees through `impl Into<T>` and its kind.
    pub fn accepts(&mut self, def: DefId, index: usize) -> Accepts {
        let (program, signature) = (self.program, self.signature(def));
        let Some(param) = program[def].params().get(index) else {
            return Accepts::default();
        };
        let mut written = &param.ty;
        while let Type::Ref { to, .. } = written {
            written = to;
        }
        let bounds: &[Path] = match (written, signature.params[index].peeled()) {
            (Type::Impl(bounds), _) => bounds,
            (_, Ty::Param(at)) => program
                .generic(def, &signature.generics[*at])
                .map_or(&[], |generic| &generic.bounds),
            _ => &[],
        };
        let conversion = bounds
            .iter()
            .map(Path::last)
            .find(|bound| matches!(bound.ident.name.as_str(), "Into" | "AsRef" | "Borrow"));
        match conversion.and_then(|bound| bound.args.first()) {
            Some(target) => Accepts {
                ty: self.lower_in(def, &signature, target).substitute(&[]),
                converts: true,
            },
            None => Accepts { ty: signature.params[index].substitute(&[]), converts: false },
        }
    }

    pub fn type_bound(&mut self, function: Function, binding: &Binding) -> Accepts {
        let plain = |ty| Accepts { ty, converts: false };
        match binding {
            Binding::Argument(index) => self.argument_type(function, *index),
            Binding::Generic(name) => {
                let constant = self.const_value(function.def, name, &Ty::Unknown);
                plain(constant.map_or_default(|value| self.type_of(&value)))
            }
            Binding::Option { owner, access: Access::Field(name), .. } => {
                let index = self.field_index(*owner, 0, name);
                plain(index.map_or_default(|index| self.field_type(&Ty::Unknown, *owner, 0, index)))
            }
            Binding::Option { access: Access::Setter(setter), .. } => {
                match &self.signature(*setter).params[1..] {
                    [] => plain(Ty::bool()),
                    [_] => self.accepts(*setter, 1),
                    several => {
                        plain(Ty::named(Head::TUPLE, several.iter().map(|ty| ty.substitute(&[]))))
                    }
                }
            }
        }
    }
}
