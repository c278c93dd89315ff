//! Tokens as plain data: one flat list in which an opening delimiter knows the length of its group.

use std::ops::{Deref, Range};
use std::sync::Arc;

use ecow::EcoString;

use super::ast::Literal;
use super::parse;

pub type Name = EcoString;

/// Names one path for as long as the [`ParseCache`](super::ParseCache) lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(pub(super) u32);

impl FileId {
    /// Text that is in no file of the user's: the model of `std`, or a value from a config.
    pub const NONE: Self = Self(0);
}

/// The macro expansion that wrote a token, which keeps its local names apart from its caller's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mark(pub(super) u32);

impl Mark {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    pub mark: Mark,
}

impl Span {
    /// From here to the end of `last`; just this span where a macro has joined two origins.
    pub fn to(self, last: Span) -> Span {
        let contiguous = self.file == last.file && self.mark == last.mark && self.start <= last.end;
        if contiguous { Span { end: last.end, ..self } } else { self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Ident,
    /// Never a keyword. Its text has no `r#`.
    RawIdent,
    Lifetime,
    Literal,
    Punct,
    /// A run of doc comments. Its text is `///` or `//!`.
    Doc,
    Open(Delimiter),
    Close(Delimiter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Paren,
    Bracket,
    Brace,
    /// The invisible group around what a macro captured.
    Captured(Fragment),
}

/// The kinds of syntax that a macro can capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fragment {
    Block,
    Expr,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tree,
    Type,
    Vis,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    pub span: Span,
    /// How many tokens the tree that starts here has: 1, or a whole group with its delimiters.
    pub len: u32,
}

impl Token {
    /// Whether this is the given keyword, plain identifier or punctuation.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Ident | TokenKind::Punct) && self.text == text
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Ident | TokenKind::RawIdent)
    }

    /// Whether this is a string literal of any kind.
    pub fn is_string(&self) -> bool {
        self.kind == TokenKind::Literal && self.text.ends_with(['"', '#'])
    }

    pub fn opens(&self, delimiter: Delimiter) -> bool {
        self.kind == TokenKind::Open(delimiter)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.kind, TokenKind::Open(_))
    }

    pub fn closes_capture(&self) -> bool {
        matches!(self.kind, TokenKind::Close(Delimiter::Captured(_)))
    }

    /// Whether this keyword can stand directly before an expression.
    pub fn leads_expression(&self) -> bool {
        self.kind == TokenKind::Ident
            && matches!(
                self.text.as_str(),
                "if" | "in" | "mut" | "move" | "match" | "while" | "break" | "return" | "yield"
            )
    }

    /// The contents of a string literal.
    pub fn string(&self) -> Option<String> {
        match parse::literal(self)? {
            Literal::Str(text) => Some(text.into()),
            _ => None,
        }
    }
}

/// A shared run of whole token trees.
#[derive(Clone, Default)]
pub struct Tokens {
    all: Arc<Vec<Token>>,
    range: Range<u32>,
}

impl Deref for Tokens {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        &self.all[self.range.start as usize..self.range.end as usize]
    }
}

impl std::fmt::Debug for Tokens {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter().map(|token| &token.text)).finish()
    }
}

impl From<Vec<Token>> for Tokens {
    fn from(mut tokens: Vec<Token>) -> Self {
        tokens.shrink_to_fit();
        Self { range: 0..tokens.len() as u32, all: Arc::new(tokens) }
    }
}

impl Tokens {
    pub fn slice(&self, range: Range<usize>) -> Tokens {
        let start = self.range.start;
        Tokens {
            all: Arc::clone(&self.all),
            range: start + range.start as u32..start + range.end as u32,
        }
    }

    /// Where this part starts within the run that it was sliced from.
    pub fn offset_in(&self, whole: &Tokens) -> usize {
        (self.range.start - whole.range.start) as usize
    }

    /// All the tokens that were lexed or written together with these.
    pub fn whole(&self) -> Tokens {
        Tokens { all: Arc::clone(&self.all), range: 0..self.all.len() as u32 }
    }

    pub fn skip(&self, count: usize) -> Tokens {
        self.slice(count.min(self.len())..self.len())
    }

    /// What the group that opens at `open` holds.
    pub fn inside(&self, open: usize) -> Tokens {
        self.slice(open + 1..open + self[open].len as usize - 1)
    }

    /// The contents, if this is exactly one group with this delimiter.
    pub fn as_group(&self, delimiter: Delimiter) -> Option<Tokens> {
        let first = self.first()?;
        (first.opens(delimiter) && first.len as usize == self.len()).then(|| self.inside(0))
    }

    /// Without the invisible groups that enclose all of it.
    pub fn uncaptured(&self) -> Tokens {
        match self.first().map(|first| first.kind) {
            Some(TokenKind::Open(captured @ Delimiter::Captured(_))) => {
                self.as_group(captured).map_or_else(|| self.clone(), |inner| inner.uncaptured())
            }
            _ => self.clone(),
        }
    }

    /// The index of each top-level tree.
    pub fn trees(&self) -> impl Iterator<Item = usize> + '_ {
        let next = |&at: &usize| Some(at + self.get(at)?.len as usize);
        std::iter::successors(Some(0), next).take_while(|&at| at < self.len())
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        self.trees().find(|&at| self[at].is(text))
    }

    /// Splits at each top-level `separator`; a last one leaves no empty part.
    pub fn split(&self, separator: &str) -> Vec<Tokens> {
        let mut parts = Vec::new();
        let mut start = 0;
        for at in self.trees().filter(|&at| self[at].is(separator)) {
            parts.push(self.slice(start..at));
            start = at + 1;
        }
        parts.extend((start < self.len()).then(|| self.skip(start)));
        parts
    }

    pub fn names(&self) -> impl Iterator<Item = &Token> {
        self.iter().filter(|token| token.is_name())
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names().any(|token| token.text == name)
    }

    pub fn span(&self) -> Span {
        match (self.first(), self.last()) {
            (Some(first), Some(last)) => first.span.to(last.span),
            _ => Span::default(),
        }
    }
}

/// Appends tokens, keeping the length of each group right.
#[derive(Default)]
pub(super) struct TokenWriter {
    pub tokens: Vec<Token>,
    open: Vec<usize>,
}

impl TokenWriter {
    /// Returns false for a closing delimiter that closes nothing of its kind.
    pub fn push(&mut self, kind: TokenKind, text: Name, span: Span) -> bool {
        match kind {
            TokenKind::Open(_) => self.open.push(self.tokens.len()),
            TokenKind::Close(delimiter) => match self.open.pop() {
                Some(at) if self.tokens[at].opens(delimiter) => {
                    self.tokens[at].len = (self.tokens.len() - at + 1) as u32;
                }
                _ => return false,
            },
            _ => {}
        }
        self.tokens.push(Token { kind, text, span, len: 1 });
        true
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn unclosed(&self) -> Option<&Token> {
        self.open.last().map(|&at| &self.tokens[at])
    }
}
