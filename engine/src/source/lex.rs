//! Text into tokens.
//!
//! `proc_macro2` could do this, but its tokens cannot leave their thread and it drops comments.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::parse::{MAX_NESTING, SyntaxError};
use super::token::{Delimiter, FileId, Mark, Name, Span, TokenKind, TokenWriter, Tokens};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n\x0B\x0C]+")]
enum Lexeme {
    #[token("//", line_comment)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    #[regex(r"[a-zA-Z_\x{80}-\x{10FFFF}][a-zA-Z0-9_\x{80}-\x{10FFFF}]*")]
    Word,
    #[regex(r"r#[a-zA-Z_\x{80}-\x{10FFFF}][a-zA-Z0-9_\x{80}-\x{10FFFF}]*")]
    RawWord,
    #[regex(r"'(r#)?[a-zA-Z_\x{80}-\x{10FFFF}][a-zA-Z0-9_\x{80}-\x{10FFFF}]*")]
    Lifetime,
    #[regex(r"b?'([^'\\]|\\[^ux]|\\x[0-9a-fA-F]+|\\u\{[0-9a-fA-F_]+\})'")]
    #[regex(r#"[bc]?"([^"\\]|\\(.|\n))*""#)]
    #[regex(r##"[bc]?r#*""##, raw_string)]
    #[regex(r"[0-9][0-9a-zA-Z_]*", number)]
    Literal,
    #[regex(r"[-+*/%^!&|=<>@.,;:#$?~]|[-+*/%^!&|=<>]=|&&|\|\||<<=?|>>=?|\.\.[.=]?|::|->|=>")]
    Punct,
    #[token("(", |_| Delimiter::Paren)]
    #[token("[", |_| Delimiter::Bracket)]
    #[token("{", |_| Delimiter::Brace)]
    Open(Delimiter),
    #[token(")", |_| Delimiter::Paren)]
    #[token("]", |_| Delimiter::Bracket)]
    #[token("}", |_| Delimiter::Brace)]
    Close(Delimiter),
}

fn line_comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Lexeme>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        match rest.get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return false,
        }
    }
    lexer.bump(at);
    true
}

fn raw_string(lexer: &mut Lexer<Lexeme>) -> bool {
    let end = format!("\"{}", "#".repeat(lexer.slice().matches('#').count()));
    lexer.remainder().find(&end).map(|at| lexer.bump(at + end.len())).is_some()
}

/// Takes the fraction and the exponent, which need to look ahead: `1..2` and `1.max(2)` have none.
fn number(lexer: &mut Lexer<Lexeme>) {
    let word = |text: &str| {
        text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
    };
    if !lexer.slice().bytes().all(|b| b.is_ascii_digit() || b"_eE".contains(&b)) {
        return;
    }
    if let Some(fraction) = lexer.remainder().strip_prefix('.')
        && !fraction.starts_with(|c: char| c == '.' || c == '_' || c.is_alphabetic())
    {
        lexer.bump(1 + word(fraction));
    }
    if lexer.slice().ends_with(['e', 'E'])
        && let Some(exponent) = lexer.remainder().strip_prefix(['+', '-'])
    {
        lexer.bump(1 + word(exponent));
    }
}

#[derive(Debug, Default)]
pub struct Lexed {
    pub tokens: Tokens,
    /// What follows `covaudit:` in each line comment that starts so.
    pub directives: Vec<Range<usize>>,
}

/// Lexes a whole file, after its byte order mark and shebang.
pub fn lex_file(text: &str, file: FileId, edition: u16) -> Result<Lexed, SyntaxError> {
    let mut code = text.trim_prefix('\u{feff}');
    if code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
        code = &code[code.find('\n').unwrap_or(code.len())..];
    }
    let skipped = text.len() - code.len();
    lex(code, file, edition, |offset| offset + skipped)
}

/// Lexes text that is in no file.
pub fn lex_text(text: &str) -> Result<Tokens, SyntaxError> {
    Ok(lex(text, FileId::NONE, 2021, |offset| offset)?.tokens)
}

/// The tokens and comments of text that need not be Rust, each with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    Lexeme::lexer(text).spanned().map(|(_, range)| (range.start, &text[range]))
}

/// Lexes `code`, whose offsets `place` maps into `file`.
pub fn lex(
    code: &str,
    file: FileId,
    edition: u16,
    place: impl Fn(usize) -> usize,
) -> Result<Lexed, SyntaxError> {
    let mut out = TokenWriter::default();
    out.tokens.reserve(code.len() / 4);
    let mut directives = Vec::new();
    let mut lexer = Lexeme::lexer(code);
    while let Some(lexeme) = lexer.next() {
        let (range, mut text) = (lexer.span(), lexer.slice());
        let (start, end) = (place(range.start) as u32, place(range.end) as u32);
        let span = Span { file, start, end, mark: Mark::NONE };
        let kind = match lexeme {
            Ok(Lexeme::LineComment | Lexeme::BlockComment) => {
                let body = text[2..].trim_start();
                if let Some(directive) = body.strip_prefix("covaudit:")
                    && lexeme == Ok(Lexeme::LineComment)
                {
                    let start = range.end - directive.len();
                    directives.push(place(start)..place(start + directive.trim_end().len()));
                }
                let Some(style) = doc_style(text) else { continue };
                match out.tokens.last_mut() {
                    Some(last) if last.kind == TokenKind::Doc && last.text == style => {
                        last.span.end = end;
                        continue;
                    }
                    _ => text = style,
                }
                TokenKind::Doc
            }
            Ok(Lexeme::Word) if is_reserved_later(text, lexer.remainder(), edition) => {
                TokenKind::RawIdent
            }
            Ok(Lexeme::Word) => TokenKind::Ident,
            Ok(Lexeme::RawWord) => {
                text = &text[2..];
                TokenKind::RawIdent
            }
            Ok(Lexeme::Lifetime) => TokenKind::Lifetime,
            Ok(Lexeme::Literal) => TokenKind::Literal,
            Ok(Lexeme::Punct) => TokenKind::Punct,
            Ok(Lexeme::Open(_)) if out.depth() >= MAX_NESTING => {
                return Err(SyntaxError::too_deep(span));
            }
            Ok(Lexeme::Open(delimiter)) => TokenKind::Open(delimiter),
            Ok(Lexeme::Close(delimiter)) => TokenKind::Close(delimiter),
            Err(()) => {
                let first = text.chars().next().unwrap_or_default();
                let span = Span { end: start + first.len_utf8() as u32, ..span };
                return Err(SyntaxError::new("this does not start a whole token", span));
            }
        };
        if !out.push(kind, Name::from(text), span) {
            return Err(SyntaxError::new(
                format!("this `{text}` closes nothing of its kind"),
                span,
            ));
        }
    }
    match out.unclosed() {
        Some(open) => {
            Err(SyntaxError::new(format!("this `{}` is never closed", open.text), open.span))
        }
        None => Ok(Lexed { tokens: out.tokens.into(), directives }),
    }
}

fn doc_style(comment: &str) -> Option<&'static str> {
    match comment.as_bytes() {
        [_, _, b'!', ..] => Some("//!"),
        [_, b'/', b'/', b'/', ..] | [_, b'*', b'*', b'*' | b'/', ..] => None,
        [_, b'/', b'/', ..] | [_, b'*', b'*', ..] => Some("///"),
        _ => None,
    }
}

/// Whether a word that later editions reserve is a plain name here.
fn is_reserved_later(word: &str, rest: &str, edition: u16) -> bool {
    match word {
        "async" | "await" | "try" => edition < 2018,
        "dyn" => {
            let starts_bound = |c: char| c.is_alphabetic() || c == '\'' || c == '$';
            edition < 2018
                && !rest.trim_start().starts_with(starts_bound)
                && !rest.starts_with(" (")
        }
        "gen" => true,
        _ => false,
    }
}
