//! One space as `fix` needs it: its targets, where each option enters them, and its values.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::home::Home;
use super::setter::{self, Setter};
use super::types::{Declared, generics_at};
use super::vantage::Vantage;
use crate::audit::SpaceAudit;
use crate::scan::{self, Access, Binding, DomainValue, Subject};
use crate::source::ast::{Attr, Function};
use crate::source::program::{CrateId, DefId, Program};
use crate::source::token::Name;
use crate::space::{Row, Verdict};

pub struct Task<'p> {
    pub program: &'p Program,
    pub space: &'p SpaceAudit,
    pub subject: &'p Subject,
    pub params: Vec<Param>,
    pub targets: Vec<Target<'p>>,
    homes: OnceCell<Vec<Home>>,
    /// For each name that was sought, its first definition anywhere in a crate.
    pub sought: RefCell<FxHashMap<(CrateId, Name), Option<DefId>>>,
}

pub struct Param {
    pub name: String,
    /// Valid ones, then invalid ones.
    values: Vec<Value>,
    default: Option<String>,
}

pub struct Value {
    pub label: String,
    pub is_class: bool,
    pub is_invalid: bool,
    /// `None` for a class without an example.
    source: Option<String>,
}

/// A row to write a test for.
pub struct Case<'t> {
    pub row: &'t Row,
    pub values: Vec<&'t Value>,
    pub is_rejection: bool,
}

pub struct Target<'p> {
    pub def: DefId,
    pub name: &'p Name,
    pub function: &'p Function,
    /// One for each parameter of the space.
    pub slots: Vec<Slot>,
}

/// Where an option enters a call. The receiver is argument 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Argument(usize),
    Generic(Name),
    /// A field or setter of the argument, or of the struct that the fields in `path` lead to.
    Member {
        argument: usize,
        path: Vec<Name>,
        of_type: DefId,
        name: Name,
    },
    /// This target settles the option itself.
    Fixed,
}

impl<'p> Task<'p> {
    pub fn new(space: &'p SpaceAudit) -> Option<Self> {
        let (scan, subject) = (space.scan.as_ref()?, space.subject.as_ref()?);
        let program: &Program = &scan.program;
        let spec = |name: &str| subject.params.iter().flatten().find(|spec| spec.name.text == name);
        let params = scan.params.iter().map(|param| {
            let valid = param.values.iter().map(|value| Value::new(value, false));
            let values =
                valid.chain(param.invalid.iter().map(|value| Value::new(value, true))).collect();
            let default =
                spec(&param.name).and_then(|spec| Some(spec.default.as_ref()?.text.clone()));
            Param { name: param.name.clone(), values, default }
        });
        let target = |found: &scan::Target| {
            let slots =
                found.bindings.iter().map(|binding| Slot::new(program, binding.as_ref())).collect();
            Some(Target {
                def: found.def,
                name: program[found.def].name(),
                function: program[found.def].function()?,
                slots,
            })
        };
        let targets: Vec<_> = scan.functions.iter().map(target).collect::<Option<_>>()?;
        let (homes, sought) = Default::default();
        Some(Self { program, space, subject, params: params.collect(), targets, homes, sought })
            .filter(|task| !task.targets.is_empty())
    }

    pub fn case<'t>(&'t self, row: &'t Row) -> Case<'t> {
        let values =
            row.known().map(|(param, value)| &self.params[param.0].values[value.0]).collect();
        Case { row, values, is_rejection: self.space.space().judge(row) != Verdict::Valid }
    }

    pub fn target_named(&self, name: &str) -> Option<&Target<'p>> {
        self.targets.iter().find(|target| target.name == name)
    }

    /// Whether a parameter's values are types.
    pub fn is_type_parameter(&self, param: usize) -> bool {
        self.targets.iter().any(|target| {
            generics_at(self.program, target.def).any(|generic| {
                generic.const_type.is_none()
                    && target.slots[param] == Slot::Generic(generic.name.clone())
            })
        })
    }

    /// The places for a new test that has no neighbour, the best first.
    pub fn homes(&self) -> &[Home] {
        self.homes.get_or_init(|| Home::candidates(self.program, self.targets[0].def))
    }

    /// The declared type of an option, at the first target that takes it.
    pub fn option_type(&self, vantage: &Vantage<'p>, param: usize) -> Option<Declared<'p>> {
        self.targets.iter().find_map(|target| target.option_type(vantage, param))
    }

    /// From the first target's own module.
    pub fn vantage(&self) -> Vantage<'p> {
        Vantage::new(self.program, self.program[self.targets[0].def].site)
    }

    /// Whether a case names something that is deprecated.
    pub fn needs_deprecated(&self, case: &Case) -> bool {
        let vantage = self.vantage();
        case.values.iter().enumerate().any(|(param, value)| {
            let of_type = self.option_type(&vantage, param).and_then(|ty| vantage.core_def(ty));
            let variants = of_type.iter().flat_map(|&def| self.program[def].variants());
            let words = || value.label.split(|c: char| !c.is_alphanumeric());
            variants
                .filter(|variant| is_deprecated(&variant.attrs))
                .any(|variant| words().any(|word| variant.ident.name == word))
        })
    }
}

pub fn is_deprecated(attrs: &[Attr]) -> bool {
    attrs.iter().any(|attr| attr.name() == "deprecated")
}

impl Param {
    pub fn is_default(&self, value: &Value) -> bool {
        self.default.as_ref() == Some(&value.label)
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

impl Value {
    fn new(value: &DomainValue, is_invalid: bool) -> Self {
        let (label, class) = (value.entry.label.text.clone(), value.entry.class.as_ref());
        let source = value.source.clone().or_else(|| {
            let first = class?.pattern.text.split("..").next().unwrap_or_default().trim();
            (first.parse::<f64>().is_ok() || syn::parse_str::<syn::Lit>(first).is_ok())
                .then(|| first.to_owned())
        });
        Self { label, is_class: class.is_some(), is_invalid, source }
    }

    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

impl<'p> Target<'p> {
    pub fn param_type(&self, argument: usize) -> Declared<'p> {
        Declared { ty: &self.function.params[argument].ty, within: self.def }
    }

    /// A function in an `extern` block is unsafe unless it says otherwise.
    pub fn is_unsafe(&self, program: &Program) -> bool {
        let def = &program[self.def];
        let is_foreign = self.function.body.is_none() && def.owner.is_none();
        self.function.is_unsafe || is_foreign && !def.item.tokens.mentions("safe")
    }

    pub fn has_members(&self) -> bool {
        self.slots.iter().any(|slot| matches!(slot, Slot::Member { .. }))
    }

    pub fn output(&self) -> Option<Declared<'p>> {
        Some(Declared { ty: self.function.output.as_ref()?, within: self.def })
    }

    /// The declared type of an option, as far as it says how to write a value.
    pub fn option_type(&self, vantage: &Vantage<'p>, param: usize) -> Option<Declared<'p>> {
        match &self.slots[param] {
            Slot::Argument(argument) => Some(self.param_type(*argument)),
            Slot::Member { of_type, name, .. } => match Setter::find(vantage, *of_type, name) {
                Some(setter) => setter.takes(),
                None => Some(Declared { ty: &vantage.field(*of_type, name)?.ty, within: *of_type }),
            },
            Slot::Generic(_) | Slot::Fixed => None,
        }
    }
}

impl Slot {
    fn new(program: &Program, binding: Option<&Binding>) -> Self {
        match binding {
            Some(Binding::Argument(argument)) => Self::Argument(*argument),
            Some(Binding::Generic(name)) => Self::Generic(name.clone()),
            Some(Binding::Option { argument, fields, owner, access }) => {
                let name = match access {
                    Access::Field(name) => name.clone(),
                    Access::Setter(def) => setter::option_of(program[*def].name()).into(),
                };
                Self::Member { argument: *argument, path: fields.clone(), of_type: *owner, name }
            }
            None => Self::Fixed,
        }
    }
}
