//! Rust code as tokens that can be cut and joined.
//!
//! Invariant: a token keeps the span of the place where the user wrote it through every move, so
//! the same token can be recognised in a caller and in its inlined callee.

mod parsed;
mod print;
mod statement;
mod walk;

use std::ops::Range;

pub use parsed::forget_trees;
pub use print::print;
pub use statement::{Role, Statement, expression};
pub use walk::{bindings, children, is_operand, visit};

use crate::source::ast::Function;
use crate::source::lex::lex_text;
use crate::source::token::{Delimiter, Fragment, Span, Token, TokenKind, Tokens};

/// Makes a list of tokens whose delimiters are balanced.
pub fn join(tokens: impl IntoIterator<Item = Token>) -> Tokens {
    let mut tokens: Vec<Token> = tokens.into_iter().collect();
    let mut open = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at].kind {
            TokenKind::Open(_) => open.push(at),
            TokenKind::Close(_) => {
                let start = open.pop().expect("only whole groups are joined");
                tokens[start].len = (at - start + 1) as u32;
            }
            _ => {}
        }
    }
    tokens.into()
}

/// The tokens of `pattern`, with `parts` in place of each `$` in turn.
pub fn quote(pattern: &str, parts: &[&Tokens]) -> Tokens {
    let mut parts = parts.iter();
    let pattern = lex_text(pattern).expect("our own patterns are whole tokens");
    join(pattern.iter().flat_map(|token| match token.is("$") {
        true => parts.next().expect("a part for each `$`").to_vec(),
        false => vec![Token { span: Span::default(), ..token.clone() }],
    }))
}

pub fn word(name: &str) -> Tokens {
    let kind = if is_keyword(name) { TokenKind::RawIdent } else { TokenKind::Ident };
    vec![Token { kind, text: name.into(), span: Span::default(), len: 1 }].into()
}

fn is_keyword(name: &str) -> bool {
    // The parser is slow, and every keyword is one short word.
    name.len() <= "continue".len()
        && name.bytes().all(|byte| byte.is_ascii_lowercase())
        && !matches!(name, "self" | "crate" | "super")
        && syn::parse_str::<syn::Ident>(name).is_err()
}

pub fn separated(parts: impl IntoIterator<Item = Tokens>, separator: &str) -> Tokens {
    let separator = quote(separator, &[]);
    let all = parts.into_iter().flat_map(|part| [separator.to_vec(), part.to_vec()]).skip(1);
    join(all.flatten())
}

/// Replaces ranges of whole trees. An edit within an earlier one's range is dropped.
pub fn splice(tokens: &Tokens, mut edits: Vec<(Range<usize>, Tokens)>) -> Tokens {
    edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
    let (mut out, mut copied) = (Vec::new(), 0);
    for (range, new) in edits {
        if range.start >= copied {
            out.extend(tokens[copied..range.start].iter().chain(new.iter()).cloned());
            copied = range.end;
        }
    }
    join(out.into_iter().chain(tokens[copied..].iter().cloned()))
}

/// The code as a person would have typed it: without the invisible groups of macros, without doc
/// comments, and with `field: field` spelled out so that either half can change alone.
pub fn written(tokens: &Tokens) -> Tokens {
    let mut out: Vec<Token> = Vec::new();
    for at in tokens.trees() {
        let token = &tokens[at];
        let next = tokens.get(at + token.len as usize);
        match token.kind {
            TokenKind::Doc => {}
            TokenKind::Open(Delimiter::Captured(fragment)) => {
                let inside = written(&tokens.inside(at));
                let pattern = match fragment {
                    Fragment::Expr if !stands_alone(out.last(), next) && has_operator(&inside) => {
                        "($)"
                    }
                    Fragment::Type
                        if next.is_some_and(|next| next.is("::")) && has_operator(&inside) =>
                    {
                        "<$>"
                    }
                    Fragment::Stmt if next.is_some_and(|next| !next.is(";")) => "$;",
                    _ => "$",
                };
                out.extend_from_slice(&quote(pattern, &[&inside]));
            }
            TokenKind::Open(_) => {
                let mut inside = written(&tokens.inside(at));
                if opens_struct(out.last(), token) && !next.is_some_and(|next| next.is("else")) {
                    inside = spell_out_fields(&inside);
                }
                let close = &tokens[at + token.len as usize - 1];
                out.extend([token].into_iter().chain(inside.iter()).chain([close]).cloned());
            }
            _ => out.push(token.clone()),
        }
    }
    join(out)
}

fn opens_struct(before: Option<&Token>, token: &Token) -> bool {
    token.opens(Delimiter::Brace)
        && before.is_some_and(|name| name.is_name() && name.text.starts_with(char::is_uppercase))
}

fn spell_out_fields(fields: &Tokens) -> Tokens {
    let is_comma =
        |at: Option<usize>| at.and_then(|at| fields.get(at)).is_none_or(|token| token.is(","));
    let shorthands = fields.trees().filter(|&at| {
        is_variable(fields, at) && is_comma(at.checked_sub(1)) && is_comma(Some(at + 1))
    });
    let label = |at: usize| (at..at, quote("$:", &[&word(&fields[at].text)]));
    splice(fields, shorthands.map(label).collect())
}

/// Whether an expression between these two tokens needs no parentheses, whatever it is.
pub fn stands_alone(before: Option<&Token>, after: Option<&Token>) -> bool {
    let opens =
        |token: &Token| token.is_open() || [",", ";", "=", "=>", ":"].iter().any(|t| token.is(t));
    let closes =
        |token: &Token| matches!(token.kind, TokenKind::Close(_)) || token.is(",") || token.is(";");
    before.is_none_or(opens) && after.is_none_or(closes)
}

fn has_operator(code: &Tokens) -> bool {
    code.trees().any(|at| match code[at].kind {
        TokenKind::Punct => at == 0 || ![".", "::", "!", "?"].contains(&code[at].text.as_str()),
        _ => code[at].is("as") || code[at].leads_expression(),
    })
}

/// `code`, fit to replace `range` of `tokens`.
pub fn fitted(code: &Tokens, tokens: &Tokens, range: &Range<usize>) -> Tokens {
    let (before, after) = (tokens[..range.start].last(), tokens.get(range.end));
    if stands_alone(before, after) { code.clone() } else { operand(code) }
}

/// `code`, fit to stand beside any operator.
pub fn operand(code: &Tokens) -> Tokens {
    if expression(code).is_some_and(|expr| is_operand(&expr)) {
        code.clone()
    } else {
        quote("($)", &[code])
    }
}

/// The inside of a function's body.
pub fn body_of(function: &Function) -> Option<Tokens> {
    Some(function.body.as_ref()?.tokens.uncaptured().inside(0))
}

/// Whether `code` is just one literal.
pub fn is_literal(code: &[Token]) -> bool {
    matches!(code, [only] if only.kind == TokenKind::Literal)
}

pub fn is_string(code: &[Token]) -> bool {
    is_literal(code) && code[0].text.ends_with(['"', '#'])
}

/// Whether the token at `at` may name a local variable.
fn is_variable(tokens: &[Token], at: usize) -> bool {
    let (token, before, after) = (&tokens[at], tokens[..at].last(), tokens.get(at + 1));
    token.is_name()
        && !token.text.starts_with(char::is_uppercase)
        && !token.is("true")
        && !token.is("false")
        && !before.is_some_and(|before| before.is(".") || before.is("::"))
        && !after.is_some_and(|after| after.is("::") || after.is("!") || after.is(":"))
}

/// Each use of a name that may be a local variable, with the index of the token that holds it.
/// That token is a string literal where a format string captures the variable.
pub fn variables(tokens: &[Token]) -> impl Iterator<Item = (usize, &str)> {
    let has_macro = tokens.iter().any(|token| token.is("!"));
    tokens.iter().enumerate().flat_map(move |(at, token)| {
        let text = token.text.as_str();
        let is_format =
            has_macro && token.kind == TokenKind::Literal && !text.starts_with(['b', '\'']);
        let captures = is_format
            .then(|| text.split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next()));
        let named = is_variable(tokens, at).then_some(text);
        named.into_iter().chain(captures.into_iter().flatten()).map(move |name| (at, name))
    })
}

pub fn uses(tokens: &[Token], name: &str) -> bool {
    variables(tokens).any(|(_, used)| used == name)
}
