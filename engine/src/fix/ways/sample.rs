//! Makes up plain values of a type.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::fix::code::{self, quote, word};
use crate::fix::task::{Case, Slot, Target};
use crate::fix::types::{Declared, is_integer};
use crate::fix::vantage::Vantage;
use crate::source::ast::{Field, Path, Type, VariantStyle};
use crate::source::lex::lex_text;
use crate::source::program::DefId;
use crate::source::token::Tokens;

/// How deeply constructors may need other constructors.
const MAX_DEPTH: usize = 5;

/// The traits that a whole number surely has.
const PLAIN: &str =
    "Clone Copy Debug Display ToString Ord PartialOrd Eq PartialEq Hash Default Send Sync";

pub struct Sampler<'a, 'p> {
    pub vantage: &'a Vantage<'p>,
    pub target: &'a Target<'p>,
    pub case: &'a Case<'a>,
    /// By type and depth: constructors that take one another's types would else be tried in every
    /// order.
    made: RefCell<FxHashMap<(DefId, usize), Option<Tokens>>>,
}

impl<'a, 'p> Sampler<'a, 'p> {
    pub fn new(vantage: &'a Vantage<'p>, target: &'a Target<'p>, case: &'a Case<'a>) -> Self {
        Self { vantage, target, case, made: RefCell::default() }
    }

    /// A value for the target's argument at `index`, which is of type `ty` or a borrow of it.
    pub fn argument(&self, index: usize, ty: Declared<'p>) -> Option<Tokens> {
        let carries =
            |slot: &Slot| matches!(slot, Slot::Member { argument, .. } if *argument == index);
        match self.vantage.core_def(ty).filter(|_| self.target.slots.iter().any(carries)) {
            Some(def) if ty.name() == "Option" => {
                Some(quote("Some($)", &[&self.of_def(def, MAX_DEPTH)?]))
            }
            Some(def) => self.of_def(def, MAX_DEPTH),
            None => self.of_type(ty, MAX_DEPTH),
        }
    }

    fn of_type(&self, of: Declared<'p>, depth: usize) -> Option<Tokens> {
        let (of, depth) = (self.vantage.unaliased(of), depth.checked_sub(1)?);
        let inner = |ty| self.of_type(of.with(ty), depth);
        let option = self
            .target
            .slots
            .iter()
            .position(|slot| matches!(slot, Slot::Generic(name) if name == of.name()));
        match (of.ty, option) {
            (Type::Ref { .. }, _) if of.name() == "str" => primitive("str"),
            (Type::Ref { .. }, _) if of.name() == "Path" => {
                Some(quote(r#"std::path::Path::new("a/b.txt")"#, &[]))
            }
            (Type::Ref { mutable, to }, _) => {
                Some(quote(if *mutable { "&mut $" } else { "&$" }, &[&inner(to)?]))
            }
            (Type::Slice(element), _) => {
                Some(quote("[$]", &[&self.several(of.with(element), depth)?]))
            }
            (Type::Array(element, length), _) => {
                Some(quote("[$; $]", &[&inner(element)?, &code::written(&length.tokens)]))
            }
            (Type::Tuple(fields), _) if !fields.is_empty() => {
                let fields: Vec<_> = fields.iter().map(inner).collect::<Option<_>>()?;
                let comma = quote(if fields.len() == 1 { "," } else { "" }, &[]);
                Some(quote("($$)", &[&code::separated(fields, ","), &comma]))
            }
            (_, Some(param)) => primitive(&self.case.values[param].label),
            _ if let Some(bounds) = self.vantage.bounds(of) => self.of_bounds(of, bounds, depth),
            (Type::Dyn(bounds), _) => self.of_bounds(of, bounds, depth),
            _ if let Some(def) = self.vantage.type_def(of) => self.of_def(def, depth),
            _ => match of.name() {
                "Option" => Some(quote("None", &[])),
                "Vec" => Some(quote("vec![$]", &[&self.several(of.argument()?, depth)?])),
                "Box" => Some(quote("Box::new($)", &[&self.of_type(of.argument()?, depth)?])),
                name => primitive(name),
            },
        }
    }

    /// The elements of a list: numbers rise, as sorted input is what most functions accept.
    fn several(&self, of: Declared<'p>, depth: usize) -> Option<Tokens> {
        let one = self.of_type(of, depth)?;
        Some(match code::print(&one).as_str() {
            "3" => quote("1, 2, 3, 5, 8", &[]),
            "2.5" => quote("1.0, 2.0, 3.0, 5.0, 8.0", &[]),
            _ => quote("$, $", &[&one, &one]),
        })
    }

    fn of_bounds(&self, of: Declared<'p>, bounds: &'p [Path], depth: usize) -> Option<Tokens> {
        let of_bound =
            |bound: &'p Path| match (bound.last().ident.name.as_str(), bound.last().args.first()) {
                ("AsRef" | "Into" | "Borrow", Some(ty))
                    if matches!(of.with(ty).name(), "str" | "String" | "Path" | "PathBuf" | "") =>
                {
                    primitive("str")
                }
                ("Into" | "Borrow", Some(ty)) => self.of_type(of.with(ty), depth),
                ("IntoIterator", Some(Type::Binding(_, item))) => {
                    Some(quote("[$]", &[&self.several(of.with(item), depth)?]))
                }
                ("Write", _)
                    if bound.segments.iter().any(|segment| segment.ident.name == "fmt") =>
                {
                    Some(quote("String::new()", &[]))
                }
                ("Write", _) => Some(quote("Vec::<u8>::new()", &[])),
                ("Read" | "BufRead", _) => Some(quote(r#""two words".as_bytes()"#, &[])),
                _ => None,
            };
        let is_plain = |bound: &Path| PLAIN.split(' ').any(|name| bound.last().ident.name == name);
        bounds
            .iter()
            .find_map(of_bound)
            .or_else(|| primitive("i32").filter(|_| bounds.iter().all(is_plain)))
    }

    fn of_def(&self, id: DefId, depth: usize) -> Option<Tokens> {
        if let Some(made) = self.made.borrow().get(&(id, depth)) {
            return made.clone();
        }
        let made = self.make(id, depth);
        self.made.borrow_mut().insert((id, depth), made.clone());
        made
    }

    /// By `new`, its `Default` or its simplest other constructor, or else as a literal.
    fn make(&self, id: DefId, depth: usize) -> Option<Tokens> {
        let (vantage, path) = (self.vantage, self.vantage.spell_def(id)?);
        let members = vantage.members(id);
        let constructed = members.iter().filter_map(|&member| {
            let call = self.constructor(id, member, depth)?;
            let def = &vantage.program[member];
            Some(((def.name() != "new", def.function()?.params.len()), call))
        });
        // A default is the usual start for options, but as data it is mostly empty or zero.
        let rank = if self.holds_options(id) { (false, 1) } else { (true, usize::MAX) };
        let default = vantage.implements(id, "Default").then(|| (rank, quote("default()", &[])));
        match default.into_iter().chain(constructed).min_by_key(|(rank, _)| *rank) {
            Some((_, call)) => Some(quote("$::$", &[&path, &call])),
            None => self.literal(id, &path, depth),
        }
    }

    fn holds_options(&self, id: DefId) -> bool {
        self.target.slots.iter().any(|slot| match slot {
            Slot::Member { argument, of_type, .. } => {
                *of_type == id
                    || self.vantage.core_def(self.target.param_type(*argument)) == Some(id)
            }
            _ => false,
        })
    }

    /// `member(..)`, if that is an inherent function which gives a value of its type.
    fn constructor(&self, of_type: DefId, member: DefId, depth: usize) -> Option<Tokens> {
        let (vantage, def) = (self.vantage, &self.vantage.program[member]);
        let function = def.function()?;
        let declared = |ty| Declared { ty, within: member };
        let output = declared(function.output.as_ref()?);
        let is_usable = vantage.program[def.owner?].implemented().is_none()
            && function.receiver.is_none()
            && !(function.is_async || function.is_unsafe)
            && member != self.target.def
            && vantage.can_call(member);
        let pattern = match vantage.unaliased(output).name() {
            _ if !is_usable || vantage.core_def(output) != Some(of_type) => return None,
            _ if vantage.type_def(output).is_some() => "$($)",
            "Result" | "Option" => "$($).unwrap()",
            _ => return None,
        };
        let arguments =
            function.params.iter().map(|param| self.of_type(declared(&param.ty), depth));
        let arguments = code::separated(arguments.collect::<Option<Vec<_>>>()?, ",");
        Some(quote(pattern, &[&word(def.name()), &arguments]))
    }

    /// The first plain variant, or all fields written out.
    fn literal(&self, id: DefId, path: &Tokens, depth: usize) -> Option<Tokens> {
        let def = &self.vantage.program[id];
        match def.variants().iter().find(|variant| variant.style == VariantStyle::Unit) {
            Some(unit) if def.is_enum() => Some(quote("$::$", &[path, &word(&unit.ident.name)])),
            Some(_) => Some(path.clone()),
            None if self.vantage.can_write_literal(id) => {
                let entry = |field: &'p Field| {
                    let value = self.of_type(Declared { ty: &field.ty, within: id }, depth)?;
                    Some(quote("$: $", &[&lex_text(&field.name).ok()?, &value]))
                };
                let entries: Vec<_> =
                    self.vantage.fields(id).iter().map(entry).collect::<Option<_>>()?;
                Some(quote("$ { $ }", &[path, &code::separated(entries, ",")]))
            }
            None => None,
        }
    }
}

fn primitive(name: &str) -> Option<Tokens> {
    let source = match name {
        "bool" => "true",
        "char" => "'a'",
        "str" | "&str" => r#""two words""#,
        "String" => r#"String::from("two words")"#,
        "PathBuf" => r#"std::path::PathBuf::from("a/b.txt")"#,
        "Duration" => "std::time::Duration::from_millis(3)",
        "f32" | "f64" => "2.5",
        _ if is_integer(name) => "3",
        _ => return None,
    };
    Some(quote(source, &[]))
}
