//! A new test made from the target's signature, where no test shows how to call it.

use super::Ways;
use super::neighbour::{new_test, pruned};
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::fix::home::Home;
use crate::fix::insertion::Insertion;
use crate::fix::slice::ending::Ending;
use crate::fix::slice::options::{Care, Options};
use crate::fix::slice::{Anchor, Body, binding, missing};
use crate::fix::task::{Case, Slot, Target};
use crate::fix::types::Declared;
use crate::fix::vantage::Vantage;
use crate::source::ast::{ItemKind, Path, Receiver, Type, VariantStyle};
use crate::source::lex::lex_text;
use crate::source::program::{DefId, Res};
use crate::source::token::{Span, Token, Tokens};
use crate::space::Row;

/// How deeply constructors may need other constructors.
const MAX_DEPTH: usize = 5;

pub fn test(ways: &Ways, home: &Home, case: &Case) -> Result<Insertion, String> {
    let task = ways.task;
    let vantage = &Vantage::new(task.program, home.site);
    let fixed = |target: &&Target| {
        (
            target.slots.iter().filter(|slot| **slot == Slot::Fixed).count(),
            target.function.params.len(),
        )
    };
    let target = task.targets.iter().min_by_key(fixed).expect("a task has a target");
    let body = call(&Sampler { vantage, target, case })?;
    let lost = || format!("no call of `{}` can be written from its signature", target.name);
    let ending = Ending { task, vantage };
    let (body, failure) = match case.is_rejection {
        true => ending.rejection(&body, target).map(|(body, failure)| (body, Some(failure))),
        false => ending.result(&body, target).map(|(_, body)| (body, None)),
    }
    .ok_or_else(lost)?;
    let before = &Row::unknown(task.params.len());
    let body = Options { task, vantage, target, case, before, care: Care::All }.set(&body, None)?;
    let body = pruned(ways, vantage, target, &body).ok_or_else(lost)?;
    let has_tokio = target.function.is_async && vantage.krate().externs.contains_key("tokio");
    let attribute = if has_tokio { "#[tokio::test]" } else { "#[test]" };
    new_test(ways, home, vec![attribute.to_owned()], target, (body, failure), case)
        .map(Insertion::Test)
}

/// A `let` for each argument, and the call.
fn call(sampler: &Sampler) -> Result<Body, String> {
    let Sampler { vantage, target, .. } = *sampler;
    let (program, unreachable) =
        (vantage.program, || format!("the tests cannot name `{}`", target.name));
    let (mut statements, mut arguments) = (Vec::new(), Vec::new());
    for (index, param) in target.function.params.iter().enumerate() {
        let (ty, is_receiver) =
            (target.param_type(index), index == 0 && target.function.receiver.is_some());
        let is_option = target.slots.contains(&Slot::Argument(index));
        let name = match param.name().map(|name| name.trim_start_matches('_')) {
            Some("self") => crate::fix::naming::words(vantage.unaliased(ty).name())
                .rsplit('_')
                .next()
                .unwrap_or("it")
                .to_owned(),
            Some(name) if !name.is_empty() && name != target.name => name.to_owned(),
            _ => format!("argument{index}"),
        };
        let (pattern, argument, ty) = match ty.ty {
            _ if is_option => ("$", "$", ty),
            _ if is_receiver => (
                if target.function.receiver == Some(Receiver::Mutable) { "mut $" } else { "$" },
                "$",
                ty,
            ),
            Type::Ref { mutable: true, to } => ("mut $", "&mut $", ty.with(to)),
            Type::Ref { to, .. } if ty.name() != "str" && ty.name() != "Path" => {
                ("$", "&$", ty.with(to))
            }
            _ => ("$", "$", ty),
        };
        let is_carrier = target
            .slots
            .iter()
            .any(|slot| matches!(slot, Slot::Member { argument, .. } if *argument == index));
        let value = match vantage.core_def(ty).filter(|_| is_carrier) {
            _ if is_option => Some(missing()),
            Some(def) => sampler.of_def(def, MAX_DEPTH).map(|value| {
                if ty.name() == "Option" { quote("Some($)", &[&value]) } else { value }
            }),
            None => sampler.of_type(ty, MAX_DEPTH),
        };
        let value = value.ok_or_else(|| format!("no test calls `{}`, and no value can be made up for its `{name}`; write one test, or give the space a `template`", target.name))?;
        statements.push(binding(&quote(pattern, &[&word(&name)]), &value).ok_or_else(unreachable)?);
        arguments.push(quote(argument, &[&word(&name)]));
    }
    let def = &program[target.def];
    let of_trait = def.owner.and_then(|owner| match program[owner].implemented() {
        Some(Res::Def(of_trait)) => Some(*of_trait),
        _ => program[owner].is_trait().then_some(owner),
    });
    let import = of_trait.and_then(|of_trait| vantage.trait_import(of_trait));
    statements.splice(0..0, import.and_then(|import| Statement::new(import, Role::Root)));
    let callee = match def.owner.map(|owner| (owner, &program[owner].item.kind)) {
        Some(_) if !vantage.can_call(target.def) => None,
        Some(_) if target.function.receiver.is_some() => {
            Some(quote("$.$", &[&arguments.remove(0), &word(target.name)]))
        }
        Some((within, ItemKind::Impl { self_type: ty, .. })) => {
            let path =
                vantage.type_def(Declared { ty, within }).and_then(|def| vantage.spell_def(def));
            path.map(|path| quote("$::$", &[&path, &word(target.name)]))
        }
        Some(_) => None,
        None => vantage.spell_def(target.def),
    };
    // An anchor needs its ends to have places of their own.
    let call = quote("$($)", &[&callee.ok_or_else(unreachable)?, &code::separated(arguments, ",")]);
    let place = |at: usize| {
        if at == 0 || at + 1 == call.len() {
            Span {
                start: u32::MAX - 9 + 4 * at.min(1) as u32,
                end: u32::MAX - 8 + 4 * at.min(1) as u32,
                ..Span::default()
            }
        } else {
            Span::default()
        }
    };
    let call = code::join(
        call.iter().enumerate().map(|(at, token)| Token { span: place(at), ..token.clone() }),
    );
    statements.push(Statement::new(quote("$;", &[&call]), Role::Setup).ok_or_else(unreachable)?);
    Ok(Body { anchor: Anchor::of(&call), ..Body::new(statements) })
}

/// Makes up plain values of a type.
struct Sampler<'a, 'p> {
    vantage: &'a Vantage<'p>,
    target: &'a Target<'p>,
    case: &'a Case<'a>,
}

impl<'p> Sampler<'_, 'p> {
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
            (Type::Tuple(fields), _) => Some(quote(
                "($,)",
                &[&code::separated(fields.iter().map(inner).collect::<Option<Vec<_>>>()?, ",")],
            ))
            .filter(|_| !fields.is_empty()),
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
        let is_plain = |bound: &Path| {
            [
                "Clone",
                "Copy",
                "Debug",
                "Display",
                "ToString",
                "Ord",
                "PartialOrd",
                "Eq",
                "PartialEq",
                "Hash",
                "Default",
                "Send",
                "Sync",
            ]
            .contains(&bound.last().ident.name.as_str())
        };
        bounds
            .iter()
            .find_map(of_bound)
            .or_else(|| primitive("i32").filter(|_| bounds.iter().all(is_plain)))
    }

    /// By its simplest constructor, its `Default`, its first plain variant, or a literal.
    fn of_def(&self, id: DefId, depth: usize) -> Option<Tokens> {
        let (vantage, path) = (self.vantage, self.vantage.spell_def(id)?);
        let def = &vantage.program[id];
        let construct = |within: DefId| {
            let (member, function) =
                (&vantage.program[within], vantage.program[within].function()?);
            let output = Declared { ty: function.output.as_ref()?, within };
            let is_inherent =
                member.owner.is_some_and(|owner| vantage.program[owner].implemented().is_none());
            let is_usable = is_inherent
                && function.receiver.is_none()
                && !function.is_async
                && !function.is_unsafe
                && vantage.can_call(within);
            let arguments = function
                .params
                .iter()
                .map(|param| self.of_type(Declared { ty: &param.ty, within }, depth));
            vantage
                .core_def(output)
                .filter(|&made| is_usable && made == id && within != self.target.def)?;
            let call = quote(
                "$::$($)",
                &[
                    &path,
                    &word(member.name()),
                    &code::separated(arguments.collect::<Option<Vec<_>>>()?, ","),
                ],
            );
            let call = if vantage.type_def(output) == Some(id) {
                call
            } else {
                quote("$.unwrap()", &[&call])
            };
            Some(((member.name() != "new", function.params.len()), call))
        };
        // A default is the usual start for options, but as data it is mostly empty or zero.
        let is_options = self
            .target
            .slots
            .iter()
            .any(|slot| matches!(slot, Slot::Member { of_type, .. } if *of_type == id));
        let default = vantage.implements(id, "Default").then(|| {
            (
                (!is_options, if is_options { 1 } else { usize::MAX }),
                quote("$::default()", &[&path]),
            )
        });
        let made = default
            .into_iter()
            .chain(vantage.members(id).into_iter().filter_map(construct))
            .min_by_key(|(rank, _)| *rank);
        made.map(|(_, code)| code).or_else(|| {
            match def.variants().iter().find(|variant| variant.style == VariantStyle::Unit) {
                Some(variant) if def.is_enum() => {
                    Some(quote("$::$", &[&path, &word(&variant.ident.name)]))
                }
                Some(_) => Some(path.clone()),
                None => {
                    let field = |field: &'p crate::source::ast::Field| {
                        Some(quote(
                            "$: $",
                            &[
                                &lex_text(&field.name).ok()?,
                                &self.of_type(Declared { ty: &field.ty, within: id }, depth)?,
                            ],
                        ))
                    };
                    let fields = vantage
                        .fields(id)
                        .iter()
                        .map(field)
                        .collect::<Option<Vec<_>>>()
                        .filter(|_| vantage.can_write_literal(id))?;
                    Some(quote("$ { $ }", &[&path, &code::separated(fields, ",")]))
                }
            }
        })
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
        _ if matches!(
            name.strip_prefix(['i', 'u']),
            Some("8" | "16" | "32" | "64" | "128" | "size")
        ) =>
        {
            "3"
        }
        _ => return None,
    };
    Some(quote(source, &[]))
}
