//! Writes out the helper, closure or macro that an expression calls.

use std::ops::Range;
use std::sync::Arc;

use super::descend::{Access, bind};
use super::{Body, Changes, MISSING, Spot, binding, generics, missing, trace, typed_binding};
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::fix::vantage::{Vantage, path_heads};
use crate::source::ast::{ExprKind, Item, ItemKind, MacroCall, Pat, Receiver};
use crate::source::parse;
use crate::source::program::DefId;
use crate::source::token::{Delimiter, Name, Token, Tokens};

/// Code of more tokens than this is not written out.
const MAX_TOKENS: usize = 20_000;

/// The body with the call at `spot` written out, and the indices of the statements that replace it.
pub fn inline(body: &Body, spot: Spot, vantage: &Vantage) -> Option<(Body, Range<usize>)> {
    match &spot.expr.kind {
        ExprKind::Macro(call) => body.unfold(spot, expansion(body, spot, call, vantage)?),
        ExprKind::MethodCall { method, .. } => {
            function(body, spot, vantage.test_method(&method.ident.name)?, vantage)
        }
        ExprKind::Call { callee, .. } => {
            let chain = trace::aliases(body, spot.with(callee));
            let origin = *chain.last()?;
            match &origin.expr.kind {
                ExprKind::Closure(_) => closure(body, spot, origin),
                ExprKind::Path(path) => match local_item(body, &path.last().ident.name) {
                    Some(item) => body.unfold(
                        spot,
                        apart(body, spot, written_out(&item, spot, &body_of(&item)?)?)?,
                    ),
                    None => function(body, spot, vantage.definition(path)?, vantage),
                },
                _ => None,
            }
        }
        _ => None,
    }
}

/// An item that the body itself declares, with its true spans.
fn local_item(body: &Body, name: &str) -> Option<Arc<Item>> {
    let declares =
        |statement: &&Statement| statement.item().is_some_and(|item| item.ident.name == name);
    parse::items(&body.statements.iter().rfind(declares)?.tokens).ok()?.items.pop()
}

fn expansion(
    body: &Body,
    spot: Spot,
    call: &MacroCall,
    vantage: &Vantage,
) -> Option<Vec<Statement>> {
    let code = spot.code();
    let input = code.inside(code.trees().last()?);
    let output = match local_item(body, call.name()).as_deref() {
        Some(Item { kind: ItemKind::MacroRules(rules), .. }) => {
            rules.expand(&input, |span| span).ok()?
        }
        _ => vantage.expand(call, &input)?,
    };
    let mut output = code::written(&output);
    while let Some(inside) = output.as_group(Delimiter::Brace) {
        output = inside;
    }
    let passed = |token: &Token| input.iter().any(|given| given.span == token.span);
    let statements = Statement::all(&output).filter(|_| output.len() < MAX_TOKENS)?;
    // Hygiene keeps the macro's own variables apart from all of the caller's.
    let own = statements
        .iter()
        .flat_map(|it| it.bindings().into_iter().map(|b| &it.tokens[b.ident.span.start as usize]));
    let clashing: Vec<Name> = own
        .filter(|token| {
            !passed(token)
                && (input.mentions(&token.text) || is_live_after(body, spot, &token.text))
        })
        .map(|token| token.text.clone())
        .collect();
    renamed(body, statements, &clashing, |token| !passed(token))
}

fn body_of(item: &Item) -> Option<Tokens> {
    let ItemKind::Function(function) = &item.kind else { return None };
    Some(code::written(&code::body_of(function).filter(|inside| inside.len() < MAX_TOKENS)?))
}

fn function(body: &Body, spot: Spot, id: DefId, vantage: &Vantage) -> Option<(Body, Range<usize>)> {
    let (program, def) = (vantage.program, &vantage.program[id]);
    let own = written_out(&def.item, spot, &body_of(&def.item)?)?;
    let locals: Vec<Name> = own.iter().flat_map(Statement::local_names).collect();
    let arguments = spot.code();
    let imported = own.iter().map(|statement| {
        // The caller's arguments are already spelled for this place.
        let passed = statement
            .expr()
            .filter(|_| statement.role == Role::Binding)
            .map(|value| value.span.range());
        let passed = passed.filter(|range| {
            arguments.iter().any(|token| token.span == statement.tokens[range.end - 1].span)
        });
        let Some(range) = passed else {
            return Statement::all(&vantage.import(&statement.tokens, def.site.scope, &locals)?);
        };
        let pattern =
            vantage.import(&statement.tokens.slice(1..range.start - 1), def.site.scope, &locals)?;
        Some(vec![binding(&pattern, &statement.tokens.slice(range))?])
    });
    let imported = imported.collect::<Option<Vec<_>>>().map(|all| all.concat());
    let is_near = program.ancestors(vantage.site.scope).any(|scope| scope == def.site.scope);
    let is_private =
        imported.is_none() || def.owner.is_some() && (!is_near || def.item.tokens.mentions("Self"));
    let (mut body, range) = body.unfold(spot, apart(body, spot, imported.unwrap_or(own))?)?;
    body.is_private |= is_private;
    body.is_imported |= !is_near;
    Some((body, range))
}

/// A `let` for each parameter, and then the function's statements.
fn written_out(item: &Item, spot: Spot, inside: &Tokens) -> Option<Vec<Statement>> {
    let ItemKind::Function(function) = &item.kind else { return None };
    let arguments = spot.arguments();
    if arguments.len() != function.params.len() {
        return None;
    }
    let given = generics::turbofish(spot);
    let instantiate = |code: &Tokens| {
        let edits = path_heads(code).filter_map(|at| {
            if code[at].is("self") && !code.get(at + 1).is_some_and(|next| next.is("::")) {
                return Some((
                    at..at + 1,
                    vec![Token { text: "this".into(), ..code[at].clone() }].into(),
                ));
            }
            let index = item.generics.iter().position(|generic| generic.name == code[at].text)?;
            let known = given.get(index).filter(|ty| !ty[0].is("_"));
            Some((at..at + 1, known.cloned().unwrap_or_else(missing)))
        });
        code::splice(code, edits.collect())
    };
    let mut statements = Vec::new();
    for (index, (param, argument)) in function.params.iter().zip(arguments).enumerate() {
        let ty = instantiate(&code::written(&param.type_tokens));
        let is_nameable = !ty.is_empty()
            && !ty
                .iter()
                .any(|token| token.is("impl") || token.is(MISSING) || token.text.starts_with('\''));
        match &param.pat {
            _ if index == 0 && function.receiver.is_some() => {
                let borrow = match function.receiver {
                    _ if !matches!(spot.expr.kind, ExprKind::MethodCall { .. }) => "$",
                    Some(Receiver::Value) => "$",
                    Some(Receiver::Mutable) => "&mut $",
                    _ => "&$",
                };
                statements.push(binding(&word("this"), &quote(borrow, &[&argument.code()]))?);
            }
            Pat::Bind(variable) if is_nameable => {
                statements.push(typed_binding(variable, &ty, &argument.code())?);
            }
            pat => statements.extend(bind(pat, &argument.code(), Access::Value)?),
        }
    }
    statements.extend(Statement::all(&instantiate(inside))?);
    Some(statements)
}

fn closure(body: &Body, spot: Spot, origin: Spot) -> Option<(Body, Range<usize>)> {
    let ExprKind::Closure(closure) = &origin.expr.kind else { return None };
    let mut statements = Vec::new();
    for (pat, argument) in closure.params.iter().zip(spot.arguments()) {
        statements.extend(bind(pat, &argument.code(), Access::Value)?);
    }
    let code = origin.with(&closure.body).code();
    statements.extend(Statement::all(&code.as_group(Delimiter::Brace).unwrap_or(code))?);
    let (body, range) = body.unfold(spot, apart(body, spot, statements)?)?;
    // Its tokens must stand only once, or anchors would find the wrong ones.
    let mut changes = Changes::default();
    if origin.index < spot.index {
        changes.replace(origin, &missing());
    }
    Some((changes.apply(&body)?, range))
}

/// Renames the callee's variables that would hide one that the caller still needs.
fn apart(body: &Body, spot: Spot, statements: Vec<Statement>) -> Option<Vec<Statement>> {
    let arguments = spot.code();
    let passed = |token: &Token| {
        !token.span.range().is_empty() && arguments.iter().any(|given| given.span == token.span)
    };
    let mut clashing = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        for name in statement.bindings().iter().map(|binding| &binding.ident.name) {
            let hides_argument = statements[index + 1..].iter().any(|later| {
                later.reads().iter().any(|&(at, used)| used == name && passed(&later.tokens[at]))
            });
            if hides_argument || is_live_after(body, spot, name) {
                clashing.push(name.clone());
            }
        }
    }
    renamed(body, statements, &clashing, |token| !passed(token))
}

fn is_live_after(body: &Body, spot: Spot, name: &str) -> bool {
    let beside = spot
        .statement
        .reads()
        .iter()
        .any(|&(at, used)| used == name && !spot.range().contains(&at));
    let later = body.statements[spot.index..].iter().skip(1);
    let is_read = || {
        later
            .take_while(|it| !it.binds(name) || it.reads().iter().any(|&(_, used)| used == name))
            .any(|it| code::uses(&it.tokens, name))
    };
    body.binder(name, spot.index).is_some() && (beside || !spot.statement.binds(name) && is_read())
}

fn renamed(
    body: &Body,
    statements: Vec<Statement>,
    names: &[Name],
    is_own: impl Fn(&Token) -> bool,
) -> Option<Vec<Statement>> {
    let is_free = |name: &String| {
        !body.statements.iter().chain(&statements).any(|it| it.tokens.mentions(name))
    };
    let rename = |statement: &Statement| {
        let bound =
            statement.bindings().into_iter().map(|binding| binding.ident.span.start as usize);
        let tokens = &statement.tokens;
        let places = bound.chain(statement.reads().into_iter().map(|(at, _)| at));
        let edits = places
            .filter(|&at| names.contains(&tokens[at].text) && is_own(&tokens[at]))
            .filter_map(|at| {
                let text = (2..)
                    .map(|number| format!("{}{number}", tokens[at].text))
                    .find(is_free)?
                    .into();
                Some((at..at + 1, vec![Token { text, ..tokens[at].clone() }].into()))
            });
        statement.edited(edits.collect())
    };
    statements.iter().map(rename).collect()
}
