//! Expands `macro_rules!`, and the few other macros that only move tokens.
//!
//! Knows tokens alone: which macro a name means is for [`Program`](super::program::Program) to say.

mod matcher;
mod paste;
mod rules;
mod transcriber;

use std::sync::OnceLock;

pub use self::paste::paste;
use self::rules::Rule;
use super::token::{Span, Tokens};

/// How many expansions may nest; rustc's default is 128.
pub const MAX_MACRO_DEPTH: usize = 256;
/// How many tokens one expansion may write.
pub const MAX_EXPANSION_TOKENS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MacroError {
    #[error("none of its rules matches")]
    NoRule,
    #[error("its rule repeats variables unevenly")]
    BadRepetition,
    #[error("its expansion passes the limit of {MAX_EXPANSION_TOKENS} tokens")]
    TooLarge,
    #[error("its expansion nests deeper than the limit of {MAX_MACRO_DEPTH}")]
    TooDeep,
}

#[derive(Debug)]
pub struct MacroRules {
    pub tokens: Tokens,
    rules: OnceLock<Vec<Rule>>,
}

impl MacroRules {
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, rules: OnceLock::new() }
    }

    /// `respan` gives the span of each token that the definition itself contributes.
    pub fn expand(
        &self,
        input: &Tokens,
        respan: impl Fn(Span) -> Span,
    ) -> Result<Tokens, MacroError> {
        for rule in self.rules.get_or_init(|| rules::parse(&self.tokens)) {
            if let Some(captures) = matcher::capture(rule, input)? {
                return transcriber::transcribe(rule, &captures, &respan);
            }
        }
        Err(MacroError::NoRule)
    }
}
