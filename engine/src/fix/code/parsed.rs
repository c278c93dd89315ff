//! Parses each distinct statement once.
//!
//! The cases of a space rewrite the same few tests, and parsing is most of that work. A tree's spans
//! count tokens, so it serves every statement that is spelled alike, wherever that came from.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::ast::Stmt;
use crate::source::parse;
use crate::source::token::{Name, Span, Token, TokenKind, Tokens};

#[derive(PartialEq, Eq)]
struct Spelling(Vec<(TokenKind, Name)>);

impl Hash for Spelling {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|(_, text)| text.hash(state));
    }
}

thread_local! {
    static KNOWN: RefCell<FxHashMap<Spelling, Option<Vec<Arc<Stmt>>>>> = RefCell::default();
}

/// Frees the trees that this thread has kept.
pub fn forget_trees() {
    KNOWN.take();
}

/// The statements in `tokens`, with spans that count those.
pub fn statements(tokens: &Tokens) -> Option<Vec<Arc<Stmt>>> {
    let spelling = Spelling(tokens.iter().map(|token| (token.kind, token.text.clone())).collect());
    let parse = || {
        Some(parse::statements(&numbered(tokens)).ok()?.stmts.into_iter().map(Arc::new).collect())
    };
    KNOWN.with_borrow_mut(|known| known.entry(spelling).or_insert_with(parse).clone())
}

pub fn numbered(tokens: &Tokens) -> Tokens {
    let number = |(at, token): (usize, &Token)| Token {
        span: Span { start: at as u32, end: at as u32 + 1, ..Span::default() },
        ..token.clone()
    };
    tokens.iter().enumerate().map(number).collect::<Vec<_>>().into()
}
