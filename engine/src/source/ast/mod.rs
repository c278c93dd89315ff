//! The syntax tree: plain data that can be shared between threads and kept between audits.
//!
//! Bodies, signatures, initialisers and macro arguments stay tokens until someone asks for them.

mod code;
mod items;

use std::sync::{Arc, OnceLock};

pub use self::code::*;
pub use self::items::*;
use super::parse::{self, SyntaxError};
use super::token::{Delimiter, Name, Span, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The `T` and `Trait` of `<T as Trait>::`.
    pub qualifier: Option<Box<(Type, Option<Path>)>>,
    /// Starts with `::`.
    pub global: bool,
    pub segments: Vec<Segment>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub ident: Ident,
    pub args: Vec<Type>,
}

impl Path {
    /// The name, if that is all there is.
    pub fn as_ident(&self) -> Option<&Ident> {
        match &self.segments[..] {
            [only] if self.qualifier.is_none() && !self.global => Some(&only.ident),
            _ => None,
        }
    }

    /// A path of one segment.
    pub fn of(ident: Ident) -> Self {
        let span = ident.span;
        Self { segments: vec![Segment { ident, args: Vec::new() }], span, ..Self::default() }
    }

    pub fn last(&self) -> &Segment {
        self.segments.last().expect("a path has a segment")
    }
}

#[derive(Clone, Debug)]
pub enum Type {
    Path(Path),

    Ref {
        mutable: bool,
        to: Box<Type>,
    },
    /// A raw pointer.
    Pointer,
    Slice(Box<Type>),
    Array(Box<Type>, Arc<Expr>),
    Tuple(Vec<Type>),
    /// `impl Trait`, by its bounds.
    Impl(Vec<Path>),
    /// `dyn Trait`, by its bounds.
    Dyn(Vec<Path>),
    /// A const argument.
    Const(Arc<Expr>),
    /// `Item = T` among a trait's arguments; `Fn() -> T` gives `Output = T`.
    Binding(Name, Box<Type>),
    Never,
    /// `_`, a function pointer or a macro.
    Other,
}

/// An attribute or a run of doc comments.
#[derive(Clone, Debug)]
pub struct Attr {
    /// What is between the brackets, or the one `Doc` token.
    pub tokens: Tokens,
    pub span: Span,
}

impl Attr {
    pub fn new(tokens: &Tokens, span: Span) -> Self {
        Self { tokens: tokens.uncaptured(), span }
    }

    pub fn is_doc_comment(&self) -> bool {
        self.tokens.first().is_some_and(|token| token.kind == TokenKind::Doc)
    }

    /// The segments of its path.
    pub fn path(&self) -> impl Iterator<Item = &str> {
        let in_path = self.tokens.iter().take_while(|token| token.is_name() || token.is("::"));
        in_path.filter(|token| token.is_name()).map(|token| token.text.as_str())
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        self.path().last().unwrap_or_default()
    }

    /// Whether it turns a function into one or more tests.
    pub fn makes_test(&self) -> bool {
        matches!(
            self.name(),
            "test" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest" | "gtest"
        )
    }

    /// What is in its parentheses.
    pub fn args(&self) -> Option<Tokens> {
        let open = self.tokens.iter().position(|token| !token.is_name() && !token.is("::"))?;
        self.tokens[open].opens(Delimiter::Paren).then(|| self.tokens.inside(open))
    }

    /// What follows its `=`.
    pub fn value(&self) -> Option<Tokens> {
        Some(self.tokens.skip(self.tokens.find("=")? + 1).uncaptured())
    }
}

/// Tokens that are parsed on first use.
#[derive(Debug)]
pub struct Lazy<T> {
    /// A body's tokens include its braces.
    pub tokens: Tokens,
    parsed: OnceLock<Result<T, SyntaxError>>,
}

impl<T> Lazy<T> {
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, parsed: OnceLock::new() }
    }
}

impl Lazy<Block> {
    pub fn get(&self) -> Result<&Block, &SyntaxError> {
        self.parsed.get_or_init(|| parse::block(&self.tokens)).as_ref()
    }
}

impl Lazy<Signature> {
    pub fn get(&self) -> Result<&Signature, &SyntaxError> {
        self.parsed.get_or_init(|| parse::signature(&self.tokens)).as_ref()
    }
}

impl Lazy<Expr> {
    pub fn get(&self) -> Result<&Expr, &SyntaxError> {
        self.parsed.get_or_init(|| parse::expr(&self.tokens)).as_ref()
    }
}

#[derive(Debug)]
pub struct MacroCall {
    pub path: Path,
    /// Without the delimiters.
    pub tokens: Tokens,
    pub span: Span,
    args: OnceLock<Vec<Lazy<Expr>>>,
}

impl MacroCall {
    pub fn new(path: Path, tokens: Tokens, span: Span) -> Self {
        Self { path, tokens, span, args: OnceLock::new() }
    }

    pub fn name(&self) -> &Name {
        &self.path.last().ident.name
    }

    /// Its input as comma-separated expressions, each of which may fail to be one.
    pub fn args(&self) -> &[Lazy<Expr>] {
        self.args
            .get_or_init(|| parse::arguments(&self.tokens).into_iter().map(Lazy::new).collect())
    }
}
