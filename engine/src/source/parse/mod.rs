//! Tokens into the syntax tree, through `syn`.
//!
//! Invariant: nothing of `syn` or `proc_macro2` outlives a call into this module, so that their
//! per-thread source map can be emptied after each.

mod exprs;
mod extent;
mod items;
mod literals;
mod nesting;
mod outline;
mod patterns;
mod plain;
mod signatures;
mod statements;
mod types;

use syn::parse::{ParseStream, Parser};

pub use self::extent::{arguments, fragment_len};
pub use self::literals::literal;
pub use self::nesting::MAX_NESTING;
use self::outline::{Detail, Outline};
use super::ast::{Block, Expr, Items, Pat, Signature, Type};
use super::threads;
use super::token::{Span, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span }
    }

    pub fn too_deep(span: Span) -> Self {
        Self::new(format!("this nests deeper than the limit of {MAX_NESTING}"), span)
    }
}

fn run<S, T>(
    tokens: &Tokens,
    detail: Detail,
    parser: impl FnOnce(ParseStream) -> syn::Result<S>,
    lower: impl FnOnce(&Outline, &S) -> T,
) -> Result<T, SyntaxError> {
    let outline = Outline::new(tokens, detail)?;
    let result = match parser.parse_str(&outline.text) {
        Ok(parsed) => Ok(lower(&outline, &parsed)),
        Err(error) => Err(SyntaxError::new(error.to_string(), outline.span(error.span()))),
    };
    // The source map is not ours to empty on a caller's thread.
    if threads::is_ours() {
        proc_macro2::extra::invalidate_current_thread_spans();
    }
    result
}

/// The items of a module or of an item macro's output.
pub fn items(tokens: &Tokens) -> Result<Items, SyntaxError> {
    run(
        tokens,
        Detail::Code,
        |input| input.parse::<syn::File>(),
        |outline, file| Items {
            attrs: outline.attrs(&file.attrs),
            items: outline.items(&file.items),
        },
    )
}

/// The items that a macro writes into an `impl` or a trait.
pub fn members(tokens: &Tokens) -> Result<Items, SyntaxError> {
    let parser = |input: ParseStream| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
    };
    run(tokens, Detail::Code, parser, |outline, members: &Vec<syn::ImplItem>| Items {
        attrs: Vec::new(),
        items: members.iter().filter_map(|member| outline.impl_item(member)).collect(),
    })
}

/// A block with its braces.
pub fn block(tokens: &Tokens) -> Result<Block, SyntaxError> {
    let tokens = tokens.uncaptured();
    Ok(Block { stmts: statements(&tokens.inside(0))?.stmts, tokens })
}

/// The inside of a block.
pub fn statements(tokens: &Tokens) -> Result<Block, SyntaxError> {
    let parser = |input: ParseStream| {
        input.call(syn::Attribute::parse_inner)?;
        syn::Block::parse_within(input)
    };
    run(tokens, Detail::Code, parser, |outline, stmts| outline.statements(stmts, tokens.clone()))
}

pub fn expr(tokens: &Tokens) -> Result<Expr, SyntaxError> {
    match plain::expr(tokens) {
        Some(expr) => Ok(expr),
        None => run(tokens, Detail::Code, |input| input.parse(), |outline, e| outline.expr(e)),
    }
}

/// From a function's `fn` to the end of what it returns.
pub fn signature(tokens: &Tokens) -> Result<Signature, SyntaxError> {
    // Spares `syn` the signature of nearly every test.
    if matches!(&tokens[..], [_, _, open, _] if open.is_open()) {
        return Ok(Signature::default());
    }
    run(tokens, Detail::Everything, |input| input.parse(), |outline, sig| outline.signature(sig))
}

pub fn pattern(tokens: &Tokens) -> Result<Pat, SyntaxError> {
    let parser = syn::Pat::parse_multi_with_leading_vert;
    run(tokens, Detail::Code, parser, |outline, pat| outline.pat(pat))
}

pub fn ty(tokens: &Tokens) -> Result<Type, SyntaxError> {
    run(tokens, Detail::Code, |input| input.parse(), |outline, ty| outline.ty(ty))
}

/// `collect` leaves room for four, which doubles a tree whose lists mostly hold one or two.
fn exact<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::with_capacity(items.len());
    list.extend(items);
    list
}
