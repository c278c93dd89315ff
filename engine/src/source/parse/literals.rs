//! The values of literal tokens.

use syn::parse::Parser;

use crate::source::ast::Literal;
use crate::source::token::{Name, Token, TokenKind};

/// The value of a literal token.
pub fn literal(token: &Token) -> Option<Literal> {
    let text = token.text.as_str();
    if token.is("true") || token.is("false") {
        return Some(Literal::Bool(text == "true"));
    } else if token.kind != TokenKind::Literal {
        return None;
    } else if let Ok(number) = text.parse() {
        return Some(Literal::Int(number, Name::new()));
    } else if text.starts_with('"') && !text.contains(['\\', '\r']) {
        return Some(Literal::Str(text[1..text.len() - 1].into()));
    }
    // rustc turns CRLF into LF before it lexes.
    let parser = |input: syn::parse::ParseStream| input.parse::<syn::Lit>();
    let value = match parser.parse_str(&text.replace("\r\n", "\n")) {
        Ok(syn::Lit::Str(lit)) => Some(Literal::Str(lit.value().into())),
        Ok(syn::Lit::ByteStr(lit)) => Some(Literal::Bytes(lit.value().into())),
        Ok(syn::Lit::Byte(lit)) => Some(Literal::Int(lit.value().into(), "u8".into())),
        Ok(syn::Lit::Char(lit)) => Some(Literal::Char(lit.value())),
        Ok(syn::Lit::Int(lit)) if lit.suffix().starts_with('f') => {
            lit.base10_parse().ok().map(|value| Literal::Float(value, lit.suffix().into()))
        }
        Ok(syn::Lit::Int(lit)) => {
            lit.base10_parse().ok().map(|value| Literal::Int(value, lit.suffix().into()))
        }
        Ok(syn::Lit::Float(lit)) => {
            lit.base10_parse().ok().map(|value| Literal::Float(value, lit.suffix().into()))
        }
        _ => None,
    };
    Some(value.unwrap_or(Literal::Other))
}
