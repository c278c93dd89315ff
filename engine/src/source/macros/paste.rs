//! `paste!`: joins the pieces within `[< >]` into one identifier.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::source::token::{Delimiter, Mark, Span, TokenKind, TokenWriter, Tokens};

/// `mark` is that of the invocation, which the new names share.
pub fn paste(input: &Tokens, mark: Mark) -> Tokens {
    let mut out = TokenWriter::default();
    let mut at = 0;
    while let Some(token) = input.get(at) {
        match token.opens(Delimiter::Bracket).then(|| joined(&input.inside(at))).flatten() {
            Some(name) => {
                let span = token.span.to(input[at + token.len as usize - 1].span);
                out.push(TokenKind::Ident, name.into(), Span { mark, ..span });
                at += token.len as usize;
            }
            None => {
                out.push(token.kind, token.text.clone(), token.span);
                at += 1;
            }
        }
    }
    out.tokens.into()
}

fn joined(inside: &Tokens) -> Option<String> {
    let [open, pieces @ .., close] = &inside[..] else { return None };
    if !open.is("<") || !close.is(">") {
        return None;
    }
    let mut parts: Vec<String> = Vec::new();
    let mut pieces = pieces.iter().filter(|token| !token.text.is_empty());
    while let Some(piece) = pieces.next() {
        if !piece.is(":") {
            parts.push(piece.text.trim_matches(['"', '\'']).replace('-', "_"));
            continue;
        }
        let last = parts.last_mut()?;
        *last = match pieces.next()?.text.as_str() {
            "lower" => last.to_lowercase(),
            "upper" => last.to_uppercase(),
            "snake" => last.to_snake_case(),
            "camel" => last.to_upper_camel_case(),
            _ => return None,
        };
    }
    Some(parts.concat()).filter(|name| !name.is_empty())
}
