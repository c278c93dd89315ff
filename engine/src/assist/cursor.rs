//! Says where a cursor stands in a config, from the tokens before it, so the text may be half typed.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use crate::config;
use crate::text::SourceText;

pub struct Cursor {
    /// The keys that lead here from the top of the config. Arrays add none.
    pub keys: Vec<String>,
    pub slot: Slot,
    /// Whether the innermost bracket is an array's.
    pub is_in_array: bool,
    /// The word or string under the cursor, quotes included; empty if there is none.
    pub token: Range<usize>,
    /// What stands between the quotes of that token, if it has any.
    pub quoted: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Key,
    Value,
}

/// What has been read so far.
#[derive(Default)]
struct Reader {
    keys: Vec<String>,
    /// How many of `keys` the last table header gave.
    header: usize,
    in_header: bool,
    in_value: bool,
    /// The brackets that are open, each with the number of keys before it.
    open: Vec<(TokenKind, usize)>,
}

impl Cursor {
    /// `None` in a comment, and in the parts of a manifest that are not covaudit's.
    pub fn at(file: &SourceText, offset: usize) -> Option<Self> {
        let source = Source::new(file.text());
        let mut reader = Reader::default();
        let (mut under, mut quoted) = (offset..offset, None);
        for token in source.lex().take_while(|token| token.span().start() <= offset) {
            let range = token.span().start()..token.span().end();
            let inside = between_quotes(&file.text()[range.clone()], token.kind(), range.start);
            let is_word = inside.is_some() || token.kind() == TokenKind::Atom;
            if is_word && offset <= range.end {
                (under, quoted) = (range, inside);
                break;
            } else if token.kind() == TokenKind::Comment && offset <= range.end {
                return None;
            } else if range.end <= offset {
                reader.take(source, token);
            }
        }
        let mut keys = reader.keys;
        if !file.path().ends_with(config::FILE_NAME) {
            let lead: Vec<_> = keys.iter().take(3).map(String::as_str).collect();
            let ["package" | "workspace", "metadata", "covaudit"] = lead[..] else { return None };
            keys.drain(..3);
        }
        let slot = if reader.in_value { Slot::Value } else { Slot::Key };
        let is_in_array = matches!(reader.open.last(), Some((TokenKind::LeftSquareBracket, _)));
        Some(Self { keys, slot, is_in_array, token: under, quoted })
    }

    pub fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }

    /// The token without its quotes.
    pub fn content(&self) -> Range<usize> {
        self.quoted.clone().unwrap_or_else(|| self.token.clone())
    }
}

impl Reader {
    fn take(&mut self, source: Source<'_>, token: Token) {
        use TokenKind::*;
        match token.kind() {
            LeftSquareBracket if !self.in_value && self.open.is_empty() => {
                self.keys.clear();
                self.in_header = true;
            }
            kind @ (LeftSquareBracket | LeftCurlyBracket) => {
                self.open.push((kind, self.keys.len()));
                self.in_value = kind == LeftSquareBracket;
            }
            RightSquareBracket | RightCurlyBracket => {
                if let Some((_, depth)) = self.open.pop() {
                    self.keys.truncate(depth);
                    self.in_value = true;
                }
            }
            Comma => {
                if let Some(&(kind, depth)) = self.open.last() {
                    self.keys.truncate(depth);
                    self.in_value = kind == LeftSquareBracket;
                }
            }
            Newline if self.open.is_empty() => {
                if std::mem::take(&mut self.in_header) {
                    self.header = self.keys.len();
                }
                self.keys.truncate(self.header);
                self.in_value = false;
            }
            Equals => self.in_value = true,
            Atom | BasicString | LiteralString if !self.in_value => {
                let mut key = String::new();
                if let Some(raw) = source.get(token) {
                    raw.decode_key(&mut key, &mut ());
                }
                self.keys.push(key);
            }
            _ => {}
        }
    }
}

/// The closing quotes may not have been typed yet.
fn between_quotes(token: &str, kind: TokenKind, start: usize) -> Option<Range<usize>> {
    let quotes = match kind {
        TokenKind::BasicString | TokenKind::LiteralString => &token[..1],
        TokenKind::MlBasicString | TokenKind::MlLiteralString => &token[..3],
        _ => return None,
    };
    let rest = &token[quotes.len()..];
    let inside = rest.strip_suffix(quotes).unwrap_or(rest.trim_end_matches('\r'));
    Some(start + quotes.len()..start + quotes.len() + inside.len())
}
