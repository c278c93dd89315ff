//! Gives a call's type and const parameters their values.

use std::ops::Range;

use super::{Body, Changes, Spot, flow, trace};
use crate::fix::code::{self, quote, word};
use crate::fix::task::Target;
use crate::source::ast::{ExprKind, Generic, Ident, ItemKind, Type};
use crate::source::program::Program;
use crate::source::token::{Name, Token, TokenKind, Tokens};

/// The arguments in the `::<..>` after the callee's name.
pub fn turbofish(call: Spot) -> Vec<Tokens> {
    let arguments =
        name_of(call, 0).and_then(|name| List::after(call, name)).map(|list| list.arguments);
    arguments.into_iter().flatten().map(|range| call.statement.tokens.slice(range)).collect()
}

/// The callee's name, or with `back` 1 the name of the type before it.
fn name_of(call: Spot<'_>, back: usize) -> Option<&Ident> {
    match &call.expr.kind {
        ExprKind::MethodCall { method, .. } if back == 0 => Some(&method.ident),
        ExprKind::Call { callee, .. } => match &callee.kind {
            ExprKind::Path(path) => Some(&path.segments.iter().nth_back(back)?.ident),
            _ => None,
        },
        ExprKind::Struct { path, .. } if back == 1 => Some(&path.last().ident),
        _ => None,
    }
}

/// The `::<..>` after a name; empty if there is none.
struct List {
    range: Range<usize>,
    /// Lifetimes are left out.
    arguments: Vec<Range<usize>>,
}

impl List {
    fn after(call: Spot, name: &Ident) -> Option<Self> {
        let (tokens, start) = (&call.statement.tokens, name.span.end as usize);
        let mut list = Self { range: start..start, arguments: Vec::new() };
        if !(tokens.get(start)?.is("::") && tokens.get(start + 1)?.is("<")) {
            return Some(list);
        }
        let (mut depth, mut first, mut at) = (1_usize, start + 2, start + 2);
        while depth > 0 {
            let token = tokens.get(at)?;
            match token.text.as_str() {
                "<" | "<<" => depth += token.text.len(),
                // The last argument would end within this token.
                ">>" if depth <= 2 => return None,
                ">" | ">>" => depth -= token.text.len(),
                _ => {}
            }
            if depth == 0 || depth == 1 && token.is(",") {
                list.arguments.extend(
                    (first < at && tokens[first].kind != TokenKind::Lifetime).then_some(first..at),
                );
                first = at + 1;
            }
            at += token.len as usize;
        }
        list.range.end = at;
        Some(list)
    }
}

/// The place in a body where some of a target's generic parameters are, or can be, given.
pub struct Holder<'b> {
    index: usize,
    list: List,
    /// The parameter that each argument stands for.
    names: Vec<Option<&'b Name>>,
}

/// Those of the function itself, and of its type.
pub fn holders<'b>(
    body: &'b Body,
    site: Spot<'b>,
    target: &Target,
    program: &'b Program,
) -> Vec<Holder<'b>> {
    let def = &program[target.def];
    let holder = |call: Spot<'b>, back, names| {
        Some(Holder { index: call.index, list: List::after(call, name_of(call, back)?)?, names })
    };
    let own = holder(
        site,
        0,
        def.item.generics.iter().map(|generic: &Generic| Some(&generic.name)).collect(),
    );
    let of_type = def.owner.and_then(|owner| {
        let ItemKind::Impl { self_type: Type::Path(path), .. } = &program[owner].item.kind else {
            return None;
        };
        let name = |ty: &'b Type| {
            if let Type::Path(path) = ty { path.as_ident().map(|it| &it.name) } else { None }
        };
        let mut call = site;
        while let ExprKind::MethodCall { receiver, .. } | ExprKind::Try(receiver) = &call.expr.kind
        {
            call = *trace::aliases(body, call.with(receiver)).last()?;
        }
        name_of(call, 1).filter(|ident| ident.name == path.last().ident.name)?;
        holder(call, 1, path.last().args.iter().map(name).collect())
    });
    own.into_iter().chain(of_type).collect()
}

impl Holder<'_> {
    fn holds(&self, name: &Name) -> bool {
        self.names.contains(&Some(name))
    }

    /// The argument that is written for `name`.
    pub fn written(&self, body: &Body, name: &Name) -> Option<Tokens> {
        let range = self.list.arguments.get(self.names.iter().position(|it| *it == Some(name))?)?;
        Some(body.statements[self.index].tokens.slice(range.clone()))
    }

    pub fn set(&self, body: &Body, values: &[(&Name, Tokens)], changes: &mut Changes) {
        let argument = |(position, name): (usize, &Option<&Name>)| {
            let new = values
                .iter()
                .find(|(wanted, _)| Some(*wanted) == *name)
                .map(|(_, value)| value.clone());
            let old = self
                .list
                .arguments
                .get(position)
                .map(|range| body.statements[self.index].tokens.slice(range.clone()));
            new.or(old).unwrap_or_else(|| word("_"))
        };
        if values.iter().any(|(name, _)| self.holds(name)) {
            let arguments = code::separated(self.names.iter().enumerate().map(argument), ",");
            changes.edit(self.index, self.list.range.clone(), quote("::<$>", &[&arguments]));
        }
    }
}

/// Replaces the type `old` wherever it goes with the parameter `name`: in the arguments whose types
/// depend on it, in what they are made from, and in all that follows the call.
pub fn retype(
    body: &Body,
    site: Spot,
    target: &Target,
    name: &Name,
    (old, new): (&str, &Tokens),
    changes: &mut Changes,
) {
    let depends = |index: usize| {
        let param =
            target.function.params.get(index).filter(|_| site.callee() == Some(target.name));
        param.is_none_or(|param| {
            param.type_tokens.mentions(name) || index == 0 && target.function.receiver.is_some()
        })
    };
    let (typed, others): (Vec<_>, Vec<_>) =
        site.arguments().into_iter().enumerate().partition(|(index, _)| depends(*index));
    let before = typed.iter().flat_map(|(_, argument)| flow::sources(body, *argument));
    for index in before.chain(site.index..body.statements.len()) {
        for (at, token) in body.statements[index].tokens.iter().enumerate() {
            let is_apart = index == site.index
                && others.iter().any(|(_, argument)| argument.range().contains(&at));
            let digits = token
                .text
                .strip_suffix(old)
                .filter(|_| token.text.starts_with(|c: char| c.is_ascii_digit()));
            match digits {
                _ if is_apart => {}
                Some(digits) => {
                    let text = format!("{digits}{}", code::print(new)).into();
                    changes.edit(index, at..at + 1, vec![Token { text, ..token.clone() }].into());
                }
                None if token.is(old) => changes.edit(index, at..at + 1, new.clone()),
                None => {}
            }
        }
    }
}
