//! Sets the options that reach a call in a builder or a config struct.
//!
//! The old test's setters for these options are taken out, and the needed ones put in, in the
//! order of the space. All else that it sets stays.

use super::options::{Care, set_value};
use super::{Body, Changes, Spot, flow, trace};
use crate::fix::code::{self, quote, word};
use crate::fix::task::{Target, converted, setter};
use crate::fix::types::Declared;
use crate::fix::vantage::Vantage;
use crate::source::ast::{ExprKind, Receiver};
use crate::source::program::DefId;
use crate::source::token::{Name, Tokens};

/// One option, and the value that it is to have.
pub struct Wish<'a> {
    pub name: &'a Name,
    pub value: Result<Tokens, String>,
    pub ty: Option<Declared<'a>>,
    /// Its setter takes several types.
    pub is_generic: bool,
    /// It had this value in the old test.
    pub is_same: bool,
    pub is_default: bool,
}

pub struct Carrier<'a, 'p> {
    pub body: &'a Body,
    pub vantage: &'a Vantage<'p>,
    pub of_type: DefId,
    pub target: &'a Target<'p>,
    pub argument: usize,
    pub care: Care,
}

/// How the old test makes the value.
struct Making<'b> {
    /// The last expression that builds on it, to which setters can be chained.
    built: Spot<'b>,
    /// The expression that it starts as.
    root: Spot<'b>,
    /// The use of the variable that holds it last.
    variable: Option<Spot<'b>>,
    /// For each wish, whether what set it was taken out.
    unset: Vec<bool>,
}

impl<'a> Carrier<'a, '_> {
    pub fn set(
        &self,
        spot: Spot<'a>,
        wishes: &[Wish],
        changes: &mut Changes,
    ) -> Result<(), String> {
        let mut wishes: Vec<_> = wishes.iter().map(|wish| (wish, wish.value.clone())).collect();
        let making = self.take_apart(spot, &mut wishes, changes);
        let literal = matches!(making.root.expr.kind, ExprKind::Struct { .. });
        let (mut fields, mut links) = (Vec::new(), Vec::new());
        for ((wish, value), &is_unset) in wishes.iter().zip(&making.unset) {
            let is_needed =
                self.care == Care::All || if is_unset { !wish.is_default } else { !wish.is_same };
            let field =
                self.vantage.fields(self.of_type).iter().find(|field| field.name == *wish.name);
            let field = field.filter(|field| self.vantage.can_set(self.of_type, field));
            let setter = setter(self.vantage, self.of_type, wish.name)
                .filter(|&def| self.vantage.can_call(def));
            match (field, setter) {
                (Some(field), setter) if literal || setter.is_none() => {
                    let ty = Declared { ty: &field.ty, within: self.of_type };
                    let is_written = is_needed || has_field(making.root, wish.name);
                    let value = is_written.then(|| value.clone()).transpose()?;
                    fields.extend(value.map(|value| (*wish, converted(value, ty))));
                }
                (_, Some(setter)) if is_needed => {
                    links.extend(self.link(setter, wish, value.clone()?))
                }
                (_, None)
                    if !self.set_in_constructor(making.root, wish, changes)? && !wish.is_same =>
                {
                    return Err(format!(
                        "tests cannot set `{}`: it has no setter or field in their reach",
                        wish.name
                    ));
                }
                _ => {}
            }
        }
        if !(fields.is_empty() && links.is_empty()) {
            self.ensure_type(&making, changes)?;
        }
        let statements = self.set_fields(&making, &fields, changes)?;
        self.add(spot, &making, &links, statements, changes);
        Ok(())
    }

    /// Walks from the call back to where the value starts, taking out what sets a wished option.
    fn take_apart(
        &self,
        mut spot: Spot<'a>,
        wishes: &mut [(&Wish, Result<Tokens, String>)],
        changes: &mut Changes,
    ) -> Making<'a> {
        let (mut built, mut variable, mut unset) = (None, None, vec![false; wishes.len()]);
        loop {
            if let Some(name) = spot.variable() {
                variable = variable.or(Some(spot));
                self.drop_changes(name, spot, wishes, &mut unset, changes);
            }
            spot = match (trace::source(self.body, spot), &spot.expr.kind) {
                (Some(source), _) => source,
                (_, ExprKind::Call { args, .. })
                    if args.len() == 1 && spot.callee() == Some("Some") =>
                {
                    spot.with(&args[0])
                }
                (_, ExprKind::MethodCall { receiver, method, args })
                    if self.vantage.member(self.of_type, &method.ident.name).is_some() =>
                {
                    built = built.or(Some(spot));
                    if let Some(index) =
                        wishes.iter().position(|(wish, _)| sets(&method.ident.name, wish.name))
                    {
                        changes.edit(
                            spot.index,
                            receiver.span.end as usize..spot.range().end,
                            Tokens::default(),
                        );
                        unset[index] = true;
                        let (wish, value) = &mut wishes[index];
                        // Later checks may read the variable too.
                        let argument = args
                            .first()
                            .map(|arg| spot.with(arg))
                            .filter(|arg| arg.variable().is_some());
                        if let (Some(argument), Ok(new)) = (argument, &value) {
                            set_value(self.body, argument, new.clone(), wish.ty, changes);
                        }
                    }
                    spot.with(receiver)
                }
                _ => return Making { built: built.unwrap_or(spot), root: spot, variable, unset },
            };
        }
    }

    /// Drops the statements that set wished options on a variable, or lend it to code that might.
    fn drop_changes(
        &self,
        name: &Name,
        used: Spot,
        wishes: &[(&Wish, Result<Tokens, String>)],
        unset: &mut [bool],
        changes: &mut Changes,
    ) {
        let Some(binder) = self.body.binder(name, used.index) else { return };
        for index in
            (binder + 1..used.index).filter(|&index| flow::changed(self.body, index).contains(name))
        {
            let (statement, tokens) =
                (&self.body.statements[index], &self.body.statements[index].tokens);
            let is_lent = statement
                .reads()
                .iter()
                .any(|&(at, read)| read == name && at > 0 && tokens[at - 1].is("mut"));
            let is_set = |wish: &Wish| {
                tokens.windows(2).any(|pair| pair[0].is(".") && sets(&pair[1].text, wish.name))
            };
            if statement.effect().is_some()
                && (is_lent || wishes.iter().any(|(wish, _)| is_set(wish)))
            {
                changes.remove(index);
                unset.fill(true);
            }
        }
    }

    /// `.setter(value)`, with the way in which it takes and gives the value.
    fn link(&self, setter: DefId, wish: &Wish, value: Tokens) -> Option<(Tokens, Passing)> {
        let function = self.vantage.program[setter].function()?;
        let name = word(self.vantage.program[setter].name());
        let output = function.output.as_ref().map(|ty| Declared { ty, within: setter });
        let passing = match output.map(|ty| (self.vantage.type_def(ty) == Some(self.of_type), ty)) {
            Some((true, ty)) if ty.is_reference() => Passing::Borrowed,
            Some((true, _)) => Passing::Owned,
            Some((false, ty))
                if ty.name() == "Result" && function.receiver == Some(Receiver::Value) =>
            {
                Passing::Owned
            }
            _ => Passing::InPlace,
        };
        let link = match wish.ty.filter(|_| function.params.len() > 1) {
            None if value[0].is("true") => quote(".$()", &[&name]),
            None => return None,
            // A setter that takes `T` for a field of `Option<T>` can only leave it unset.
            Some(ty) if value[0].is("None") && ty.name() != "Option" && !wish.is_generic => {
                return None;
            }
            Some(_) if function.params.len() > 2 => quote(".$$", &[&name, &value]),
            Some(ty) => quote(".$($)", &[&name, &converted(value, ty)]),
        };
        let can_fail = output.is_some_and(|ty| ty.name() == "Result");
        Some((if can_fail { quote("$.unwrap()", &[&link]) } else { link }, passing))
    }

    /// Sets an option that only the constructor takes.
    fn set_in_constructor(
        &self,
        root: Spot,
        wish: &Wish,
        changes: &mut Changes,
    ) -> Result<bool, String> {
        let ExprKind::Call { callee, .. } = &root.expr.kind else { return Ok(false) };
        let ExprKind::Path(path) = &callee.kind else { return Ok(false) };
        let function =
            self.vantage.definition(path).and_then(|def| self.vantage.program[def].function());
        let position = function
            .and_then(|it| it.params.iter().position(|param| param.name() == Some(wish.name)));
        let Some(&argument) = position.and_then(|at| root.arguments().get(at).copied()).as_ref()
        else {
            return Ok(false);
        };
        set_value(self.body, argument, wish.value.clone()?, wish.ty, changes);
        Ok(true)
    }

    /// Converts a value that only turns into the carrier at the call, as `10` into `Options`.
    fn ensure_type(&self, making: &Making, changes: &mut Changes) -> Result<(), String> {
        let (root, name) = (making.root.code(), self.vantage.program[self.of_type].name());
        let declared = self.target.param_type(self.argument);
        let is_evident = root.mentions(name) || !std::ptr::eq(making.root.expr, making.built.expr);
        if root.mentions(super::MISSING) || root[0].is("None") {
            return Err(format!("no test shows how to make a `{name}`"));
        } else if !is_evident && self.vantage.bounds(declared).is_some() {
            let path = self
                .vantage
                .spell_def(self.of_type)
                .ok_or_else(|| format!("the tests cannot name `{name}`"))?;
            changes.replace(making.root, &quote("$::from($)", &[&path, &root]));
        }
        Ok(())
    }

    /// Returns the assignments, as `.field = value`, that no struct literal could take.
    fn set_fields(
        &self,
        making: &Making,
        fields: &[(&Wish, Tokens)],
        changes: &mut Changes,
    ) -> Result<Vec<Tokens>, String> {
        let entry = |(wish, value): &(&Wish, Tokens)| quote("$: $", &[&word(wish.name), value]);
        let count = self.vantage.fields(self.of_type).len();
        let (path, entries, base) = match &making.root.expr.kind {
            _ if fields.is_empty() => return Ok(Vec::new()),
            ExprKind::Struct { path, fields: written, base } => {
                let code = |span| making.root.statement.code(span);
                let has_default_base =
                    base.as_ref().is_some_and(|base| code(base.span).mentions("default"));
                let entries = self.vantage.fields(self.of_type).iter().filter_map(|field| {
                    let old = written.iter().find(|old| old.ident.name == field.name);
                    let Some(new) = fields.iter().find(|(wish, _)| *wish.name == field.name) else {
                        return old.map(|old| {
                            quote("$: $", &[&word(&field.name), &code(old.value.span)])
                        });
                    };
                    if let Some(old) = old
                        .map(|old| making.root.with(&old.value))
                        .filter(|old| old.variable().is_some())
                    {
                        set_value(self.body, old, new.1.clone(), None, changes);
                    }
                    (!(has_default_base && new.0.is_default && self.care == Care::Needed))
                        .then(|| entry(new))
                });
                (
                    code(path.span),
                    entries.collect::<Vec<_>>(),
                    base.as_ref().map(|base| code(base.span)),
                )
            }
            _ if self.vantage.can_write_literal(self.of_type)
                && std::ptr::eq(making.root.expr, making.built.expr) =>
            {
                let path = self
                    .vantage
                    .spell_def(self.of_type)
                    .ok_or("the tests cannot name the options' type")?;
                (path, fields.iter().map(entry).collect(), Some(making.root.code()))
            }
            _ => {
                return Ok(fields
                    .iter()
                    .map(|(wish, value)| quote(".$ = $", &[&word(wish.name), value]))
                    .collect());
            }
        };
        let literal = match base.filter(|_| entries.len() < count) {
            Some(base) if entries.is_empty() => base,
            base => quote(
                "$ { $ }",
                &[
                    &path,
                    &code::separated(
                        entries.into_iter().chain(base.map(|base| quote("..$", &[&base]))),
                        ",",
                    ),
                ],
            ),
        };
        changes.replace(making.root, &literal);
        Ok(Vec::new())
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
        let chain = |passing| {
            code::join(
                links.iter().filter(|link| link.1 == passing).flat_map(|link| link.0.to_vec()),
            )
        };
        let (mut appended, borrowed) = (chain(Passing::Owned), chain(Passing::Borrowed));
        statements.extend(
            links.iter().filter(|link| link.1 == Passing::InPlace).map(|link| link.0.clone()),
        );
        let lends = self.argument == 0
            && self.target.function.receiver.is_some_and(|receiver| receiver != Receiver::Value);
        if making.variable.is_none() && statements.is_empty() && lends {
            appended = quote("$$", &[&appended, &borrowed]);
        } else if !borrowed.is_empty() {
            statements.insert(0, borrowed);
        }
        let end = making.built.range().end;
        changes.edit(making.built.index, end..end, appended);
        if statements.is_empty() {
            return;
        }
        let name = match making.variable.and_then(|used| {
            Some((used.variable()?, self.body.binder(used.variable()?, used.index)?))
        }) {
            Some((name, binder)) => {
                let binder = (binder, &self.body.statements[binder]);
                let is_owned = binder
                    .1
                    .expr()
                    .is_some_and(|value| !matches!(value.kind, ExprKind::Ref { .. }));
                if let Some(binding) =
                    binder.1.simple_binding().filter(|binding| !binding.mutable && is_owned)
                {
                    let at = binding.ident.span.start as usize;
                    changes.edit(binder.0, at..at, quote("mut", &[]));
                }
                word(name)
            }
            None => {
                let is_free = |name: &&str| {
                    !self.body.statements.iter().any(|statement| statement.tokens.mentions(name))
                };
                let name = word(
                    ["options", "builder", "case_options"]
                        .into_iter()
                        .find(is_free)
                        .unwrap_or("new_options"),
                );
                changes.hoist(making.built, &name);
                name
            }
        };
        statements
            .iter()
            .for_each(|statement| changes.insert(spot.index, quote("$$;", &[&name, statement])));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// Gives a new value.
    Owned,
    /// Changes the value and lends it on.
    Borrowed,
    InPlace,
}

fn sets(method: &str, option: &str) -> bool {
    ["", "with_", "set_"].iter().any(|prefix| method.strip_prefix(prefix) == Some(option))
}

fn has_field(literal: Spot, name: &Name) -> bool {
    matches!(&literal.expr.kind, ExprKind::Struct { fields, .. } if fields.iter().any(|field| field.ident.name == *name))
}

/// The value that the body last gives to a setter or field of this name, up to the call.
pub fn last_given<'b>(body: &'b Body, name: &Name) -> Option<Spot<'b>> {
    let given = |spot: Spot<'b>| match &spot.expr.kind {
        ExprKind::MethodCall { method, args, .. } if sets(&method.ident.name, name) => {
            Some(spot.with(args.first()?))
        }
        ExprKind::Struct { fields, .. } => {
            Some(spot.with(&fields.iter().find(|field| field.ident.name == *name)?.value))
        }
        ExprKind::Assign(None, place, value) if matches!(&place.kind, ExprKind::Field(_, field) if field == name) => {
            Some(spot.with(value))
        }
        _ => None,
    };
    (0..=body.site()?.index).rev().find_map(|index| body.spots_in(index).find_map(given))
}
