//! Tells which value of a domain a piece of text means, without the crate's source.
//!
//! Scalars match by value and paths by their last segments, so `0x200` finds `512`, and
//! `Some(Linear)` finds `Some(Method::Linear)`.

use std::cell::OnceCell;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

use super::syntax::{Fault, Parser};
use crate::prose;
use crate::space::{Param, Scalar, Value, ValueId};

/// The values of one parameter, ready for look-up.
pub struct Domain<'a> {
    pub param: &'a Param,
    spellings: OnceCell<Vec<Option<Vec<Piece>>>>,
}

impl<'a> Domain<'a> {
    pub fn new(param: &'a Param) -> Self {
        Self { param, spellings: OnceCell::new() }
    }

    /// The one value, valid or invalid, that `text` means.
    pub fn resolve(&self, parser: &Parser, text: &str) -> Result<ValueId, Fault> {
        let name = &self.param.name;
        match self.find(parser, text).as_slice() {
            [value] => Ok(*value),
            [] => {
                let labels = self.param.values.iter().map(|value| value.label.clone());
                Err(Fault::whole(format!("`{text}` is not a value of `{name}`"))
                    .choices("its values are", labels))
            }
            several => {
                let labels =
                    prose::code_list(several.iter().map(|&id| &self.param.value(id).label));
                Err(Fault::whole(format!("`{text}` could be several values of `{name}`"))
                    .help(format!("write enough of it to tell {labels} apart")))
            }
        }
    }

    /// The values that `text` may mean: several if it is ambiguous.
    pub fn find(&self, parser: &Parser, text: &str) -> Vec<ValueId> {
        if let Some(value) = self.param.find(text) {
            return vec![value];
        }
        let wanted = scalar(parser, text).unwrap_or_else(|| Scalar::Text(text.to_owned()));
        if let Scalar::Text(text) = &wanted
            && let Some(value) = self.param.find(text)
        {
            return vec![value];
        }
        if let Some(index) = self.values().position(|value| value.scalar.as_ref() == Some(&wanted))
        {
            return vec![ValueId(index)];
        }
        let Some(wanted) = pieces(parser, text) else { return Vec::new() };
        let spellings = self
            .spellings
            .get_or_init(|| self.values().map(|value| pieces(parser, &value.label)).collect());
        let matching = |(index, known): (usize, &Option<Vec<Piece>>)| {
            let known = known.as_ref().filter(|known| known.len() == wanted.len())?;
            known
                .iter()
                .zip(&wanted)
                .all(|(known, wanted)| known.matches(wanted))
                .then_some(ValueId(index))
        };
        spellings.iter().enumerate().filter_map(matching).collect()
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.param.values.iter().chain(&self.param.invalid)
    }
}

/// The value of a literal, perhaps negated, or of a constant such as `usize::MAX`.
pub fn scalar(parser: &Parser, text: &str) -> Option<Scalar> {
    if let Ok(number) = text.parse() {
        return Some(Scalar::Int(number));
    }
    match pieces(parser, text)?.as_slice() {
        [Piece::Scalar(scalar)] => Some(scalar.clone()),
        [Piece::Mark('-'), Piece::Scalar(Scalar::Int(number))] => {
            number.checked_neg().map(Scalar::Int)
        }
        [Piece::Mark('-'), Piece::Scalar(Scalar::Float(number))] => Some(Scalar::Float(-number)),
        [Piece::Path(path)] => constant(path),
        _ => None,
    }
}

pub fn literal(literal: &Lit) -> Option<Scalar> {
    match literal {
        Lit::Bool(flag) => Some(Scalar::Bool(flag.value)),
        Lit::Int(number) if number.suffix().starts_with('f') => {
            number.base10_parse().ok().map(Scalar::Float)
        }
        Lit::Int(number) if is_number_suffix(number.suffix()) => {
            number.base10_parse().ok().map(Scalar::Int)
        }
        Lit::Float(number) if is_number_suffix(number.suffix()) => {
            number.base10_parse().ok().map(Scalar::Float)
        }
        Lit::Byte(byte) => Some(Scalar::Int(byte.value().into())),
        Lit::Char(character) => Some(Scalar::Char(character.value())),
        Lit::Str(text) => Some(Scalar::Text(text.value())),
        _ => None,
    }
}

/// Rust's lexer takes any suffix, but `4k` and `10ms` are text.
fn is_number_suffix(suffix: &str) -> bool {
    let width = suffix.strip_prefix(['i', 'u', 'f']);
    suffix.is_empty() || matches!(width, Some("8" | "16" | "32" | "64" | "128" | "size"))
}

/// The primitive constants. `usize` has 64 bits, whatever the host.
pub fn constant(path: &[String]) -> Option<Scalar> {
    let (owner, name) = match path {
        [word] => return word.parse().ok().map(Scalar::Bool),
        [.., owner, name] => (owner.as_str(), name.as_str()),
        [] => return None,
    };
    let (kind, width) = owner.split_at_checked(1).filter(|_| is_number_suffix(owner))?;
    let bits: u32 = width.parse().unwrap_or(64);
    match (kind, name) {
        ("i", "MAX") => Some(Scalar::Int(i128::MAX >> (128 - bits))),
        ("i", "MIN") => Some(Scalar::Int(i128::MIN >> (128 - bits))),
        ("u", "MAX") => (u128::MAX >> (128 - bits)).try_into().ok().map(Scalar::Int),
        ("u", "MIN") => Some(Scalar::Int(0)),
        ("f", "INFINITY") => Some(Scalar::Float(f64::INFINITY)),
        ("f", "NEG_INFINITY") => Some(Scalar::Float(f64::NEG_INFINITY)),
        _ => None,
    }
}

/// Whether one path is the other, shortened.
pub fn same_path(one: &[String], other: &[String]) -> bool {
    one.ends_with(other) || other.ends_with(one)
}

pub fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

#[derive(PartialEq)]
enum Piece {
    Path(Vec<String>),
    Scalar(Scalar),
    /// A literal that is no scalar, such as a byte string.
    Other(String),
    Mark(char),
}

impl Piece {
    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path(one), Self::Path(other)) => same_path(one, other),
            _ => self == other,
        }
    }
}

fn pieces(parser: &Parser, text: &str) -> Option<Vec<Piece>> {
    // The lexer drops comments, which would make `a//1` and `a//2` one value.
    let is_plain_text = !text.contains('"') && (text.contains("//") || text.contains("/*"));
    let tokens = parser.tokens(text).ok().filter(|_| !is_plain_text)?;
    let mut pieces = Vec::new();
    flatten(tokens, &mut pieces);
    Some(pieces)
}

fn flatten(tokens: TokenStream, pieces: &mut Vec<Piece>) {
    for token in tokens {
        match token {
            TokenTree::Ident(name) => match pieces.as_mut_slice() {
                [.., Piece::Path(path), Piece::Mark(':'), Piece::Mark(':')] => {
                    path.push(name.to_string());
                    pieces.truncate(pieces.len() - 2);
                }
                _ => pieces.push(Piece::Path(vec![name.to_string()])),
            },
            TokenTree::Punct(mark) => pieces.push(Piece::Mark(mark.as_char())),
            TokenTree::Literal(token) => {
                let scalar = literal(&Lit::new(token.clone()));
                pieces.push(scalar.map_or_else(|| Piece::Other(token.to_string()), Piece::Scalar));
            }
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Brace => ('{', '}'),
                    Delimiter::Bracket => ('[', ']'),
                    Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                };
                pieces.push(Piece::Mark(open));
                flatten(group.stream(), pieces);
                pieces.push(Piece::Mark(close));
            }
        }
    }
}
