//! Parses the Rust that a config holds, within limits.
//!
//! syn recurses without bound, and its spans fill a per-thread table that never shrinks. So all
//! parsing happens on a short-lived thread whose stack suffices for any text within the limits.

use std::ops::Range;
use std::{fmt, panic, thread};

use proc_macro2::{TokenStream, TokenTree};

use super::error::{ConfigError, place_within};
use crate::prose;
use crate::scan::Written;

/// The most bytes in one rule or value.
const MAX_BYTES: usize = 64 << 10;
/// The most tokens in one rule or value; `==` is two.
const MAX_TOKENS: usize = 10_000;
/// The most brackets around a token, and the most operators in a row.
const MAX_NESTING: usize = 64;

/// syn takes up to 58 KB for a level of recursion when it is not optimised, and within
/// [`MAX_NESTING`] a level costs two tokens. Only pages that are touched take memory.
const STACK_PER_TOKEN: usize = 32 << 10;

/// What is wrong with a text, and with which of its bytes.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub range: Range<usize>,
    pub help: Option<String>,
    /// The words that would be right at `range`, and the words that lead their list.
    pub choices: Option<(&'static str, Vec<String>)>,
}

impl Fault {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), range, help: None, choices: None }
    }

    /// About the text as a whole.
    pub fn whole(message: impl Into<String>) -> Self {
        Self::new(0..0, message)
    }

    pub fn at(self, range: Range<usize>) -> Self {
        Self { range, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn choices(self, lead: &'static str, words: impl Iterator<Item = String>) -> Self {
        Self { choices: Some((lead, words.collect())), ..self }
    }

    /// As an error in the TOML string that holds the text.
    pub fn within(self, written: &Written) -> ConfigError {
        let error = ConfigError {
            help: self.help,
            ..ConfigError::new(place_within(written, self.range), self.message)
        };
        match self.choices {
            Some((lead, words)) => error.suggest(lead, words.iter().map(String::as_str)),
            None => error,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let choices = self
            .choices
            .as_ref()
            .map(|(lead, words)| format!("{lead} {}", prose::code_list(words)));
        f.write_str(&self.message)?;
        choices.iter().chain(&self.help).try_for_each(|help| write!(f, "; {help}"))
    }
}

impl From<syn::Error> for Fault {
    fn from(error: syn::Error) -> Self {
        Self::new(error.span().byte_range(), error.to_string())
    }
}

/// Proves that the current thread may parse.
pub struct Parser(());

impl Parser {
    /// Runs `job`, which parses no text longer than `longest` bytes.
    pub fn run<T: Send>(longest: usize, job: impl FnOnce(&Self) -> T + Send) -> T {
        let stack = (8 << 20) + longest.min(MAX_TOKENS) * STACK_PER_TOKEN;
        thread::scope(|scope| {
            let thread =
                thread::Builder::new().stack_size(stack).spawn_scoped(scope, || job(&Self(())));
            thread
                .expect("a thread starts")
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    pub fn expr(&self, text: &str) -> Result<syn::Expr, Fault> {
        Ok(syn::parse2(self.tokens(text)?)?)
    }

    pub fn tokens(&self, text: &str) -> Result<TokenStream, Fault> {
        let too_large = |limit: String| {
            Fault::whole(format!("this is past the limit of {limit}"))
                .help("split it into smaller rules")
        };
        if text.len() > MAX_BYTES {
            return Err(too_large(format!("{} KiB", MAX_BYTES >> 10)));
        }
        let tokens: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
            Fault::new(
                error.span().byte_range(),
                "a bracket or quote is unmatched, or a character is not Rust",
            )
        })?;
        let (mut open, mut count, mut operators) = (vec![tokens.clone().into_iter()], 0, 0);
        while let Some(innermost) = open.last_mut() {
            let Some(token) = innermost.next() else {
                open.pop();
                continue;
            };
            count += 1;
            operators = if matches!(token, TokenTree::Punct(_)) { operators + 1 } else { 0 };
            if let TokenTree::Group(group) = token {
                open.push(group.stream().into_iter());
            }
            if count > MAX_TOKENS {
                return Err(too_large(format!("{MAX_TOKENS} tokens")));
            }
            if open.len() - 1 > MAX_NESTING || operators > MAX_NESTING {
                return Err(too_large(format!("{MAX_NESTING} levels of nesting")));
            }
        }
        Ok(tokens)
    }
}
