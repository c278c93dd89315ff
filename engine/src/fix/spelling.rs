//! The values and names of a config, as code for one place.

use super::code::{self, quote};
use super::task::{Task, Value};
use super::types::Declared;
use super::vantage::{Vantage, path_heads};
use crate::audit::SpaceAudit;
use crate::source::ast::Type;
use crate::source::lex::lex_text;
use crate::source::program::{CrateId, DefId, Res};
use crate::source::token::{Name, Tokens};
use crate::source::{on_deep_stacks, parse};

/// For each parameter, each valid and then each invalid value as the argument that its place takes,
/// with paths as the config spells them. A class without an example has none, nor has a space
/// without a `call`.
pub fn sources(space: &SpaceAudit) -> Option<Vec<Vec<Option<String>>>> {
    on_deep_stacks(|| {
        let task = Task::new(space)?;
        let vantage = task.vantage();
        let of_param = |param: usize| {
            let ty = task.option_type(&vantage, param);
            let source = |value: &Value| {
                let code = lex_text(value.source()?).ok()?;
                Some(code::print(&ty.into_iter().fold(code, converted)))
            };
            task.params[param].values().iter().map(source).collect()
        };
        Some((0..task.params.len()).map(of_param).collect())
    })
}

impl<'p> Task<'p> {
    /// A value as code for a place of the given type, with its names spelled for `vantage`.
    pub fn spell(
        &self,
        vantage: &Vantage<'p>,
        value: &Value,
        ty: Option<Declared<'p>>,
    ) -> Result<Tokens, String> {
        let source = value
            .source()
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
            let is_last = !code.get(at + 1).is_some_and(|next| next.is("::"));
            let is_prelude = vantage.lookup(name).is_none() && vantage.is_global(name);
            let meaning = match expected {
                Some(def)
                    if is_last
                        && !is_prelude
                        && let Some(index) = self.variant(def, name) =>
                {
                    Some(Res::Variant(def, index))
                }
                Some(def) if self.program[def].name() == name => Some(Res::Def(def)),
                _ if vantage.knows(name) => None,
                _ => self.find(vantage, name),
            };
            if let Some(res) = meaning {
                let path = vantage.spell(&res, name);
                let path = path.ok_or_else(|| format!("the tests cannot name `{name}`"))?;
                edits.push((at..at + 1, path));
            }
        }
        Ok(code::splice(code, edits))
    }

    fn variant(&self, of_type: DefId, name: &Name) -> Option<usize> {
        let def = Some(&self.program[of_type]).filter(|def| def.is_enum())?;
        def.variants().iter().position(|variant| variant.ident.name == *name)
    }

    /// What a name in the config means: what it does beside the target, or else anywhere in reach.
    pub fn find(&self, vantage: &Vantage<'p>, name: &Name) -> Option<Res> {
        let (program, target) = (self.program, self.targets[0].def);
        let (own, tests) = (program.crate_of(target), program[vantage.site.scope].krate);
        (vantage.lookup_in(program[target].site.scope, name))
            .or_else(|| vantage.lookup_in(program[own].root, name))
            .or_else(|| (program[own].name == *name).then_some(Res::Module(program[own].root)))
            .or_else(|| self.anywhere(own, name).or_else(|| self.anywhere(tests, name)))
    }

    fn anywhere(&self, krate: CrateId, name: &Name) -> Option<Res> {
        let program = self.program;
        let search = || {
            let mut defs = program[krate].contents().defs.iter().copied();
            defs.find(|&def| program[def].name() == name && program[def].owner.is_none())
        };
        self.sought.borrow_mut().entry((krate, name.clone())).or_insert_with(search).map(Res::Def)
    }
}

/// Turns a value into the `String` or reference that its place needs.
pub fn converted(value: Tokens, ty: Declared) -> Tokens {
    let is_string = code::is_string(&value);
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
