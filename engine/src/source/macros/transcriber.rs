//! Writes a rule's template with what its pattern captured.

use super::matcher::Capture;
use super::rules::{Piece, Repetition, Rule};
use super::{MAX_EXPANSION_TOKENS, MacroError};
use crate::source::token::{
    Delimiter, Fragment, Name, Span, Token, TokenKind, TokenWriter, Tokens,
};

pub(super) fn transcribe(
    rule: &Rule,
    captures: &[Capture],
    respan: &dyn Fn(Span) -> Span,
) -> Result<Tokens, MacroError> {
    let out = TokenWriter::default();
    let mut transcriber =
        Transcriber { rule, current: captures.iter().collect(), respan, out, rounds: 0 };
    transcriber.pieces(&rule.template)?;
    Ok(transcriber.out.tokens.into())
}

struct Transcriber<'a> {
    rule: &'a Rule,
    /// Each variable's capture in the current round of the enclosing repetitions.
    current: Vec<&'a Capture>,
    respan: &'a dyn Fn(Span) -> Span,
    out: TokenWriter,
    rounds: usize,
}

impl Transcriber<'_> {
    fn pieces(&mut self, pieces: &[Piece]) -> Result<(), MacroError> {
        for piece in pieces {
            if self.out.tokens.len() + self.rounds > MAX_EXPANSION_TOKENS {
                return Err(MacroError::TooLarge);
            }
            match piece {
                Piece::Token(token) => self.token(token),
                Piece::Group { open, inside, close } => {
                    self.token(open);
                    self.pieces(inside)?;
                    self.token(close);
                }
                Piece::Variable(index, name) => match self.current[*index] {
                    Capture::One(tokens) => {
                        self.captured(self.rule.fragments[*index], tokens, name)
                    }
                    Capture::Many(_) => return Err(MacroError::BadRepetition),
                },
                Piece::Repetition(repetition) => self.repetition(repetition)?,
            }
        }
        Ok(())
    }

    fn token(&mut self, token: &Token) {
        self.out.push(token.kind, token.text.clone(), (self.respan)(token.span));
    }

    fn captured(&mut self, fragment: Fragment, tokens: &Tokens, name: &Token) {
        let delimiter = Delimiter::Captured(fragment);
        let stays_bare = matches!(fragment, Fragment::Ident | Fragment::Lifetime | Fragment::Tree)
            || tokens.as_group(delimiter).is_some();
        if stays_bare {
            return self.out.tokens.extend_from_slice(tokens);
        }
        let span = (self.respan)(name.span);
        self.out.push(TokenKind::Open(delimiter), Name::new(), span);
        self.out.tokens.extend_from_slice(tokens);
        self.out.push(TokenKind::Close(delimiter), Name::new(), span);
    }

    fn repetition(&mut self, repetition: &Repetition) -> Result<(), MacroError> {
        let repeating =
            repetition.variables.iter().filter_map(|&index| match self.current[index] {
                whole @ Capture::Many(rounds) => Some((index, whole, rounds)),
                Capture::One(_) => None,
            });
        let repeating: Vec<_> = repeating.collect();
        let count = repeating.first().ok_or(MacroError::BadRepetition)?.2.len();
        for round in 0..count {
            self.rounds += 1;
            if let Some(separator) = repetition.separator.as_ref().filter(|_| round > 0) {
                self.token(separator);
            }
            for (index, _, rounds) in &repeating {
                self.current[*index] = rounds.get(round).ok_or(MacroError::BadRepetition)?;
            }
            self.pieces(&repetition.inside)?;
        }
        repeating.into_iter().for_each(|(index, whole, _)| self.current[index] = whole);
        Ok(())
    }
}
