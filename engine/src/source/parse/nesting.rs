//! Bounds how deep a tree can be before `syn` builds it, since too deep a one aborts the process.

use crate::source::token::{Delimiter, Token, TokenKind};

/// Brackets, plus the operators and keywords of each unfinished expression or type.
pub const MAX_NESTING: usize = 1000;

/// The tree that is being read within one group.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    outer: usize,
    run: usize,
    open_angles: usize,
    in_closure_params: bool,
}

impl Nesting {
    pub fn enter(self) -> Self {
        Self { outer: self.outer + self.run + 1, ..Self::default() }
    }

    /// Counts `token`; false once the limit is passed.
    pub fn step(&mut self, previous: Option<&Token>, token: &Token) -> bool {
        let after_block = previous.is_some_and(|p| p.kind == TokenKind::Close(Delimiter::Brace));
        let continues = token.is("else") || token.is("as");
        if after_block && !continues && (token.is_name() || token.is("#")) {
            self.restart();
        }
        match (token.kind, token.text.as_str()) {
            (TokenKind::Punct, ";" | "=>") => self.restart(),
            (TokenKind::Punct, ",") if self.open_angles == 0 && !self.in_closure_params => {
                self.restart();
            }
            (TokenKind::Punct, "," | "::" | "#") => {}
            (TokenKind::Punct, text) => {
                self.run += 1;
                match text {
                    "<" | "<<" if !previous.is_some_and(|p| p.kind == TokenKind::Literal) => {
                        self.open_angles += text.len();
                    }
                    ">" | ">>" => self.open_angles = self.open_angles.saturating_sub(text.len()),
                    "|" => {
                        let starts_expression = previous.is_none_or(|previous| {
                            previous.kind == TokenKind::Punct || previous.leads_expression()
                        });
                        self.in_closure_params = starts_expression && !self.in_closure_params;
                    }
                    _ => {}
                }
            }
            // Two captures in a row are two items or statements.
            (TokenKind::Open(Delimiter::Captured(_)), _)
                if previous.is_some_and(Token::closes_capture) =>
            {
                self.restart();
            }
            (TokenKind::Open(_), _) if !previous.is_some_and(|p| p.is("#")) => self.run += 1,
            _ if continues || token.leads_expression() => self.run += 1,
            _ => {}
        }
        self.outer + self.run <= MAX_NESTING
    }

    fn restart(&mut self) {
        *self = Self { outer: self.outer, ..Self::default() };
    }
}
