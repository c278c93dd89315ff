//! Tokens as one line of source.
//!
//! Neighbours in the user's text keep their spacing; the rest is spaced by kind.

use super::{is_keyword, opens_struct};
use crate::source::token::{Delimiter, FileId, Token, TokenKind};

pub fn print(tokens: &[Token]) -> String {
    let tokens = tidy(tokens);
    let (mut out, mut open_angles) = (String::new(), 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && is_spaced(&tokens[..at], token, open_angles > 0) {
            out.push(' ');
        }
        match token.text.as_str() {
            "<" if open_angles > 0
                || tokens[..at].last().is_some_and(|before| opens_generics(before)) =>
            {
                open_angles += 1;
            }
            ">" | ">>" => open_angles = open_angles.saturating_sub(token.text.len()),
            _ => {}
        }
        let was_raw = token.span.range().len() == token.text.len() + 2;
        let is_ours = token.span.range().is_empty();
        if token.kind == TokenKind::RawIdent && (was_raw || is_ours && is_keyword(&token.text)) {
            out.push_str("r#");
        }
        out.push_str(&if token.is("$crate") {
            "crate".to_owned()
        } else {
            token.text.as_str().replace("\r\n", "\n")
        });
    }
    out
}

/// Shortens `field: field`, and drops the commas that only line breaks called for.
fn tidy(tokens: &[Token]) -> Vec<&Token> {
    let (mut kept, mut in_struct): (Vec<&Token>, Vec<bool>) = Default::default();
    let mut commas = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let ends_field = token.is(",") || token.kind == TokenKind::Close(Delimiter::Brace);
        if let [.., field, colon, value] = kept[..]
            && ends_field
            && in_struct.last() == Some(&true)
            && colon.is(":")
            && field.text == value.text
        {
            kept.truncate(kept.len() - 2);
        }
        match token.kind {
            TokenKind::Open(_) => {
                in_struct.push(opens_struct(tokens[..at].last(), token));
                let follows_macro = tokens[..at].last().is_some_and(|before| before.is("!"));
                let is_call = tokens[..at]
                    .last()
                    .is_some_and(|before| before.is_name() && !before.leads_expression());
                commas.push(!follows_macro && (is_call || !token.opens(Delimiter::Paren)));
            }
            TokenKind::Close(_) => {
                in_struct.pop();
                if commas.pop() == Some(true) {
                    kept.pop_if(|last| last.is(","));
                }
            }
            _ => {}
        }
        kept.push(token);
    }
    kept
}

fn opens_generics(before: &Token) -> bool {
    before.is("::")
        || before.is_name()
            && before.text.starts_with(char::is_uppercase)
            && before.text.contains(char::is_lowercase)
}

fn is_spaced(earlier: &[&Token], token: &Token, in_generics: bool) -> bool {
    let before = earlier[earlier.len() - 1];
    let is_word = |token: &Token| {
        token.is_name() || matches!(token.kind, TokenKind::Literal | TokenKind::Lifetime)
    };
    let is_any = |token: &Token, texts: &[&str]| texts.iter().any(|text| token.is(text));
    let ends_operand = |token: &Token| {
        is_word(token) && !token.leads_expression() && !is_any(token, &["let", "else", "for", "as"])
            || matches!(token.kind, TokenKind::Close(_))
            || token.is("?")
    };
    let is_prefix = is_any(before, &["&", "&&", "*", "-", "!", "#", "$"])
        && !earlier[..earlier.len() - 1].last().is_some_and(|token| ends_operand(token));
    let touched = before.span.file == token.span.file && before.span.end == token.span.start;
    match (before.kind, token.kind) {
        _ if is_word(before) && is_word(token) => true,
        _ if touched && token.span.file != FileId::NONE => false,
        (TokenKind::Open(Delimiter::Brace), TokenKind::Close(_)) => false,
        (TokenKind::Open(delimiter), _) | (_, TokenKind::Close(delimiter)) => {
            delimiter == Delimiter::Brace
        }
        (_, TokenKind::Open(Delimiter::Brace)) => !is_prefix,
        (_, TokenKind::Open(_)) => {
            let closes_turbofish =
                is_any(before, &[">", ">>"]) && earlier.iter().any(|token| token.is("<"));
            !(ends_operand(before)
                || is_prefix
                || closes_turbofish
                || is_any(before, &["!", "<", ".."]))
        }
        _ if is_any(token, &[",", ";", ".", "?", ":"]) || is_prefix => false,
        _ if is_any(before, &[".", "::", "..", "..="]) => false,
        _ if is_any(token, &["::", "..", "..=", "!"]) => {
            !ends_operand(before) && !is_any(before, &[">", ">>"])
        }
        _ if token.is("<") && opens_generics(before) => false,
        _ => !(in_generics && (before.is("<") || is_any(token, &["<", ">", ">>"]))),
    }
}
