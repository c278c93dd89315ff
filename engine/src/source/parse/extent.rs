//! Finds where a piece of syntax ends in a run of tokens.

use syn::parse::ParseStream;

use super::outline::Detail;
use super::run;
use crate::source::token::{Delimiter, Fragment, Token, TokenKind, Tokens};

/// How many separators are tried as the end of one piece; each is inside `<>` or `||` of it.
const MAX_INNER_SEPARATORS: usize = 32;

/// Splits at the commas between expressions, but not at those of `f::<A, B>()` or `|a, b|`.
pub fn arguments(tokens: &Tokens) -> Vec<Tokens> {
    let mut parts = Vec::new();
    let mut rest = tokens.clone();
    while !rest.is_empty() {
        let mut end = rest.find(",").unwrap_or(rest.len());
        let part = rest.slice(0..end);
        if end < rest.len() && part.trees().any(|at| may_hide_comma(&part[at])) {
            end = fragment_len(Fragment::Expr, &rest)
                .filter(|&len| rest.get(len).is_none_or(|next| next.is(",")))
                .unwrap_or(end);
        }
        parts.push(rest.slice(0..end));
        rest = rest.skip(end + 1);
    }
    parts
}

fn may_hide_comma(token: &Token) -> bool {
    token.is("<") || token.is("<<") || token.is("|")
}

/// How many tokens a macro's `$x:fragment` takes from the start of `tokens`.
pub fn fragment_len(fragment: Fragment, tokens: &Tokens) -> Option<usize> {
    let Some(first) = tokens.first() else {
        return (fragment == Fragment::Vis).then_some(0);
    };
    let tree = first.len as usize;
    let captured = |kind| first.opens(Delimiter::Captured(kind));
    match fragment {
        Fragment::Tree => Some(tree),
        Fragment::Ident => (first.is_name() && !first.is("_")).then_some(1),
        Fragment::Lifetime => (first.kind == TokenKind::Lifetime).then_some(1),
        Fragment::Block => (first.opens(Delimiter::Brace) || captured(fragment)).then_some(tree),
        Fragment::Literal if captured(Fragment::Literal) || captured(Fragment::Expr) => {
            (fragment_len(fragment, &tokens.inside(0))? == tree - 2).then_some(tree)
        }
        Fragment::Literal if first.is("-") => Some(1 + fragment_len(fragment, &tokens.skip(1))?),
        Fragment::Literal => {
            (first.kind == TokenKind::Literal || first.is("true") || first.is("false")).then_some(1)
        }
        Fragment::Vis if first.is("pub") => {
            let scope = tokens.get(1).filter(|next| next.opens(Delimiter::Paren));
            let restricts =
                |_: &&Token| ["crate", "self", "super", "in"].iter().any(|w| tokens[2].is(w));
            Some(1 + scope.filter(restricts).map_or(0, |scope| scope.len as usize))
        }
        Fragment::Vis => Some(if captured(fragment) { tree } else { 0 }),
        Fragment::Item | Fragment::Meta | Fragment::Stmt if captured(fragment) => Some(tree),
        Fragment::Meta => meta_len(tokens),
        Fragment::Expr if first.is("let") || first.is("_") => None,
        _ => parsed_len(fragment, tokens),
    }
}

fn meta_len(tokens: &Tokens) -> Option<usize> {
    let path = tokens.iter().take_while(|token| token.is_name() || token.is("::")).count();
    match tokens.get(path) {
        _ if path == 0 => None,
        Some(group) if group.is_open() => Some(path + group.len as usize),
        Some(equals) if equals.is("=") => {
            Some(path + 1 + fragment_len(Fragment::Expr, &tokens.skip(path + 1))?)
        }
        _ => Some(path),
    }
}

/// Parses windows that grow from one separator to the next, so that the cost follows the piece
/// and not the rest of the input.
fn parsed_len(fragment: Fragment, tokens: &Tokens) -> Option<usize> {
    let window_end = |at: usize| {
        let token = &tokens[at];
        match fragment {
            Fragment::Item if token.is(";") || token.opens(Delimiter::Brace) => {
                Some(at + token.len as usize)
            }
            Fragment::Item => None,
            _ => (token.is(",") || token.is(";") || token.is("=>")).then_some(at),
        }
    };
    let ends = tokens.trees().filter_map(window_end).chain([tokens.len()]);
    ends.take(MAX_INNER_SEPARATORS).take_while(|&end| end > 0).find_map(|end| {
        let window = tokens.slice(0..end);
        if fragment == Fragment::Expr && is_plain_expression(&window) {
            return Some(end);
        }
        let parser = |input: ParseStream| {
            skip(fragment, input)?;
            let next = (!input.is_empty()).then(|| input.span());
            input.parse::<proc_macro2::TokenStream>()?;
            Ok(next)
        };
        let taken = run(&window, Detail::Surface, parser, |outline, next| {
            next.map_or(end, |next| outline.index(next))
        });
        // `syn` does not see where a capture opens.
        let len = taken.ok()?;
        let opening = window[..len]
            .iter()
            .rev()
            .take_while(|token| matches!(token.kind, TokenKind::Open(Delimiter::Captured(_))));
        Some(len - opening.count())
            .filter(|&len| window.trees().chain([end]).any(|boundary| boundary == len))
    })
}

/// A literal, a path, a call or a group: most of what tests hand to macros.
fn is_plain_expression(window: &Tokens) -> bool {
    let path = window.iter().enumerate().take_while(|(at, token)| {
        if at % 2 == 0 { token.is_name() && !token.leads_expression() } else { token.is("::") }
    });
    let path = path.count();
    match window.get(path) {
        None => path % 2 == 1,
        Some(last) if path + last.len as usize != window.len() => false,
        Some(last) if path == 0 => last.kind == TokenKind::Literal || last.is_open(),
        Some(last) => path % 2 == 1 && last.opens(Delimiter::Paren),
    }
}

fn skip(fragment: Fragment, input: ParseStream) -> syn::Result<()> {
    match fragment {
        Fragment::Item => input.parse::<syn::Item>().map(drop),
        Fragment::Pat => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        Fragment::PatParam => syn::Pat::parse_single(input).map(drop),
        Fragment::Path => input.parse::<syn::Path>().map(drop),
        Fragment::Type => input.parse::<syn::Type>().map(drop),
        Fragment::Stmt if input.peek(syn::Token![let]) => skip_let(input),
        Fragment::Stmt if input.fork().parse::<syn::Item>().is_ok() => skip(Fragment::Item, input),
        _ => input.parse::<syn::Expr>().map(drop),
    }
}

/// `syn` wants the semicolon, which the fragment does not have.
fn skip_let(input: ParseStream) -> syn::Result<()> {
    input.parse::<syn::Token![let]>()?;
    skip(Fragment::PatParam, input)?;
    if input.parse::<Option<syn::Token![:]>>()?.is_some() {
        skip(Fragment::Type, input)?;
    }
    if input.parse::<Option<syn::Token![=]>>()?.is_some() {
        skip(Fragment::Expr, input)?;
    }
    if input.parse::<Option<syn::Token![else]>>()?.is_some() {
        input.parse::<syn::Block>()?;
    }
    Ok(())
}
