//! One space as `fix` needs it: its targets, where each option enters them, and its values as code.

use super::code::{self, quote};
use super::types::Declared;
use super::vantage::{Vantage, path_heads};
use crate::audit::SpaceAudit;
use crate::scan::{self, Access, Binding, DomainValue};
use crate::source::ast::{Attr, Function, Type};
use crate::source::lex::lex_text;
use crate::source::parse;
use crate::source::program::{DefId, Program, Res};
use crate::source::token::{Name, TokenKind, Tokens};
use crate::space::Row;

pub struct Task<'p> {
    pub program: &'p Program,
    pub space: &'p SpaceAudit,
    pub params: Vec<Param>,
    pub targets: Vec<Target<'p>>,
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
    pub is_deprecated: bool,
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
    /// A field or setter of the argument's type.
    Member {
        argument: usize,
        of_type: DefId,
        name: Name,
    },
    /// This target settles the option itself, or it lies deeper within an argument than we write.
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
        let vantage = Vantage::new(program, program[targets.first()?.def].site);
        let mut params: Vec<Param> = params.collect();
        for (index, param) in params.iter_mut().enumerate() {
            let of_type = targets
                .iter()
                .find_map(|target| vantage.core_def(target.option_type(&vantage, index)?));
            let variants = of_type.iter().flat_map(|&def| program[def].variants());
            for variant in variants.filter(|variant| is_deprecated(&variant.attrs)) {
                let is_named = |value: &&mut Value| {
                    value
                        .label
                        .split(|c: char| !c.is_alphanumeric())
                        .any(|word| variant.ident.name == word)
                };
                param
                    .values
                    .iter_mut()
                    .filter(is_named)
                    .for_each(|value| value.is_deprecated = true);
            }
        }
        Some(Self { program, space, params, targets })
    }

    pub fn case<'t>(&'t self, row: &'t Row) -> Case<'t> {
        let values =
            row.known().map(|(param, value)| &self.params[param.0].values[value.0]).collect();
        Case {
            row,
            values,
            is_rejection: self.space.space().judge(row) != crate::space::Verdict::Valid,
        }
    }

    pub fn target_named(&self, name: &str) -> Option<&Target<'p>> {
        self.targets.iter().find(|target| target.name == name)
    }

    /// Whether a parameter's values are types.
    pub fn is_type_parameter(&self, param: usize) -> bool {
        self.targets.iter().any(|target| {
            let def = &self.program[target.def];
            let mut generics = def
                .item
                .generics
                .iter()
                .chain(def.owner.iter().flat_map(|&owner| &self.program[owner].item.generics));
            generics.any(|generic| {
                generic.const_type.is_none()
                    && target.slots[param] == Slot::Generic(generic.name.clone())
            })
        })
    }

    /// A value as code for a place of the given type, with its names spelled for `vantage`.
    pub fn spell(
        &self,
        vantage: &Vantage<'p>,
        value: &Value,
        ty: Option<Declared<'p>>,
    ) -> Result<Tokens, String> {
        let source = (value.source.as_deref())
            .ok_or_else(|| format!("the class `{}` has no `example` to write", value.label))?;
        let code = lex_text(source);
        let code = code.map_err(|error| format!("`{source}` is not Rust: {}", error.message))?;
        self.qualify(vantage, &code, ty.and_then(|ty| vantage.core_def(ty)))
    }

    /// Gives a path to each name from the config that would not resolve at `vantage`.
    fn qualify(
        &self,
        vantage: &Vantage<'p>,
        code: &Tokens,
        expected: Option<DefId>,
    ) -> Result<Tokens, String> {
        let mut edits = Vec::new();
        for at in path_heads(code) {
            let name = &code[at].text;
            let of_type = expected.and_then(|def| {
                let variants =
                    self.program[def].variants().iter().filter(|_| self.program[def].is_enum());
                let is_last = !code.get(at + 1).is_some_and(|next| next.is("::"));
                let variant = variants
                    .map(|variant| &variant.ident.name)
                    .position(|it| it == name && is_last);
                let variant =
                    variant.filter(|_| !vantage.is_global(name) || vantage.lookup(name).is_some());
                variant
                    .map(|index| Res::Variant(def, index))
                    .or((self.program[def].name() == name).then_some(Res::Def(def)))
            });
            let is_known = vantage.lookup(name).is_some() || vantage.is_global(name);
            if let Some(res) =
                of_type.or_else(|| (!is_known).then(|| self.find(vantage, name)).flatten())
            {
                let path = vantage
                    .spell(&res, name)
                    .ok_or_else(|| format!("the tests cannot name `{name}`"))?;
                edits.push((at..at + 1, path));
            }
        }
        Ok(code::splice(code, edits))
    }

    /// What a name in the config means: what it does beside the target, or else anywhere in reach.
    pub fn find(&self, vantage: &Vantage<'p>, name: &Name) -> Option<Res> {
        let (program, target) = (self.program, self.targets[0].def);
        let krate = &program[program.crate_of(target)];
        let anywhere = || {
            let defs =
                [krate, vantage.krate()].into_iter().flat_map(|krate| &krate.contents().defs);
            let mut named =
                defs.filter(|&&def| program[def].name() == name && program[def].owner.is_none());
            named.next().map(|&def| Res::Def(def))
        };
        (vantage.lookup_in(program[target].site.scope, name))
            .or_else(|| vantage.lookup_in(krate.root, name))
            .or_else(|| (krate.name == *name).then_some(Res::Module(krate.root)))
            .or_else(anywhere)
    }
}

pub fn is_deprecated(attrs: &[Attr]) -> bool {
    attrs.iter().any(|attr| attr.name() == "deprecated")
}

/// Turns a value into the `String` or reference that its place needs.
pub fn converted(value: Tokens, ty: Declared) -> Tokens {
    let is_string = matches!(&value[..], [only] if only.kind == TokenKind::Literal && only.text.ends_with(['"', '#']));
    let within = |open: usize| {
        let is_whole = value.get(open)?.is_open() && value.trees().last() == Some(open);
        let (inside, element) = (is_whole.then(|| value.inside(open))?, ty.argument()?);
        let parts = parse::arguments(&inside).into_iter().map(|part| converted(part, element));
        Some(code::splice(&value, vec![(open + 1..value.len() - 1, code::separated(parts, ","))]))
    };
    match ty.ty {
        Type::Path(_) if ty.name() == "Option" && value.mentions("Some") => {
            within(1).unwrap_or(value)
        }
        Type::Path(_) if ty.name() == "Vec" && value.mentions("vec") => within(2).unwrap_or(value),
        Type::Path(_) if is_string && matches!(ty.name(), "PathBuf" | "OsString" | "Cow") => {
            quote("$.into()", &[&value])
        }
        Type::Path(_) if is_string && ty.name() == "String" => quote("$.to_string()", &[&value]),
        Type::Ref { .. } if is_string || value.first().is_none_or(|first| first.is("&")) => value,
        Type::Ref { mutable: true, .. } => quote("&mut $", &[&value]),
        Type::Ref { .. } if ty.name() != "str" || value.len() > 1 => quote("&$", &[&value]),
        _ => value,
    }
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
        Self { label, is_class: class.is_some(), is_invalid, is_deprecated: false, source }
    }

    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

impl<'p> Target<'p> {
    pub fn param_type(&self, argument: usize) -> Declared<'p> {
        Declared { ty: &self.function.params[argument].ty, within: self.def }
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
            Slot::Member { of_type, name, .. } => match setter(vantage, *of_type, name) {
                Some(within) => Some(Declared {
                    ty: &vantage.program[within].function()?.params.get(1)?.ty,
                    within,
                }),
                None => Some(Declared {
                    ty: &vantage.fields(*of_type).iter().find(|field| field.name == *name)?.ty,
                    within: *of_type,
                }),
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
            Some(Binding::Option { argument, fields, owner, access }) if fields.is_empty() => {
                let name = match access {
                    Access::Field(name) => name,
                    Access::Setter(setter) => program[*setter].name(),
                };
                let is_setter = matches!(access, Access::Setter(_));
                let bare =
                    name.strip_prefix("with_").or(name.strip_prefix("set_")).filter(|_| is_setter);
                Self::Member {
                    argument: *argument,
                    of_type: *owner,
                    name: bare.unwrap_or(name).into(),
                }
            }
            _ => Self::Fixed,
        }
    }
}

/// The method `x`, `with_x` or `set_x` that sets an option. One with an argument comes first.
pub fn setter(vantage: &Vantage, of_type: DefId, option: &str) -> Option<DefId> {
    let setters = vantage.members(of_type).into_iter().filter_map(|def| {
        let (name, function) = (vantage.program[def].name(), vantage.program[def].function()?);
        let is_named =
            ["", "with_", "set_"].iter().any(|prefix| name.strip_prefix(prefix) == Some(option));
        let output = function.output.as_ref().map(|ty| Declared { ty, within: def });
        let is_getter = function.params.len() == 1
            && output.is_some_and(|ty| vantage.type_def(ty) != Some(of_type));
        (is_named && function.receiver.is_some() && !is_getter).then_some((def, function))
    });
    setters.min_by_key(|(_, function)| function.params.len() == 1).map(|(def, _)| def)
}
