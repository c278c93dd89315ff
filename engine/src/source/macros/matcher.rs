//! Matches a macro's input against one rule.
//!
//! rustc refuses input that a rule could read in two ways, so for code that compiles a greedy
//! match that gives repetitions back one by one finds the same captures.

use super::rules::{Piece, Repetition, Rule};
use super::{MAX_EXPANSION_TOKENS, MacroError};
use crate::source::parse::fragment_len;
use crate::source::token::{Delimiter, Fragment, Token, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub(super) enum Capture {
    One(Tokens),
    Many(Vec<Capture>),
}

pub(super) fn capture(rule: &Rule, input: &Tokens) -> Result<Option<Vec<Capture>>, MacroError> {
    let captures = vec![Capture::Many(Vec::new()); rule.fragments.len()];
    let mut matcher = Matcher { rule, captures, fuel: MAX_EXPANSION_TOKENS };
    let matched = matcher.sequence(&rule.pattern, input.clone(), Extent::Whole).is_some();
    match matcher.fuel {
        0 => Err(MacroError::TooLarge),
        _ => Ok(matched.then_some(matcher.captures)),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Whole,
    Prefix,
}

struct Matcher<'r> {
    rule: &'r Rule,
    captures: Vec<Capture>,
    fuel: usize,
}

impl Matcher<'_> {
    /// Returns what is left of `input`.
    fn sequence(
        &mut self,
        mut pieces: &[Piece],
        mut input: Tokens,
        extent: Extent,
    ) -> Option<Tokens> {
        while let [piece, rest @ ..] = pieces {
            self.fuel = self.fuel.checked_sub(1)?;
            pieces = rest;
            let taken = match piece {
                Piece::Token(pound) if pound.is("#") && is_doc(input.first()) => {
                    pieces = self.doc_comment(rest, &input)?;
                    1
                }
                Piece::Token(expected) => input.first().filter(|t| same(t, expected)).map(|_| 1)?,
                Piece::Group { open, inside, .. } => {
                    let group = input.first().filter(|token| token.kind == open.kind)?;
                    self.sequence(inside, input.inside(0), Extent::Whole)?;
                    group.len as usize
                }
                Piece::Variable(index, _) => {
                    let mut fragment = self.rule.fragments[*index];
                    // Before edition 2021, `pat` stopped at `|`.
                    if fragment == Fragment::Pat
                        && matches!(rest, [Piece::Token(t), ..] if t.is("|"))
                    {
                        fragment = Fragment::PatParam;
                    }
                    let len = fragment_len(fragment, &input)?;
                    self.captures[*index] = Capture::One(input.slice(0..len));
                    len
                }
                Piece::Repetition(repetition) => {
                    return self.repetition(repetition, rest, input, extent);
                }
            };
            input = input.skip(taken);
        }
        (extent == Extent::Prefix || input.is_empty()).then_some(input)
    }

    /// A doc comment stands for `#[doc = ".."]`: the variable within the brackets takes it whole.
    fn doc_comment<'p>(&mut self, after_pound: &'p [Piece], input: &Tokens) -> Option<&'p [Piece]> {
        let (inside, rest) = match after_pound {
            [Piece::Token(bang), Piece::Group { inside, .. }, rest @ ..]
                if input[0].text == "//!" =>
            {
                bang.is("!").then_some((inside, rest))?
            }
            [Piece::Group { open, inside, .. }, rest @ ..] if input[0].text == "///" => {
                open.opens(Delimiter::Bracket).then_some((inside, rest))?
            }
            _ => return None,
        };
        let mut comment = Some(Capture::One(input.slice(0..1)));
        for piece in inside {
            match piece {
                Piece::Token(token) if token.is("doc") || token.is("=") => {}
                Piece::Variable(index, _) => self.captures[*index] = comment.take()?,
                Piece::Repetition(repetition) => {
                    for &index in &repetition.variables {
                        self.captures[index] = Capture::Many(comment.take().into_iter().collect());
                    }
                }
                _ => return None,
            }
        }
        Some(rest)
    }

    fn repetition(
        &mut self,
        repetition: &Repetition,
        after: &[Piece],
        input: Tokens,
        extent: Extent,
    ) -> Option<Tokens> {
        let mut columns = vec![Vec::new(); repetition.variables.len()];
        let mut left_after_round = vec![input];
        while left_after_round.len() <= repetition.max {
            let mut rest = left_after_round[left_after_round.len() - 1].clone();
            let available = rest.len();
            if let Some(separator) =
                repetition.separator.as_ref().filter(|_| left_after_round.len() > 1)
            {
                if !rest.first().is_some_and(|token| same(token, separator)) {
                    break;
                }
                rest = rest.skip(1);
            }
            match self.sequence(&repetition.inside, rest, Extent::Prefix) {
                Some(left) if left.len() < available => left_after_round.push(left),
                _ => break,
            }
            for (column, &index) in columns.iter_mut().zip(&repetition.variables) {
                column
                    .push(std::mem::replace(&mut self.captures[index], Capture::Many(Vec::new())));
            }
        }
        let mut attempts = left_after_round.into_iter().enumerate().skip(repetition.min).rev();
        let (rounds, left) = attempts
            .find_map(|(rounds, rest)| Some((rounds, self.sequence(after, rest, extent)?)))?;
        for (mut column, &index) in columns.into_iter().zip(&repetition.variables) {
            column.truncate(rounds);
            self.captures[index] = Capture::Many(column);
        }
        Some(left)
    }
}

fn is_doc(token: Option<&Token>) -> bool {
    token.is_some_and(|token| token.kind == TokenKind::Doc)
}

fn same(found: &Token, expected: &Token) -> bool {
    found.text == expected.text
        && (found.kind == expected.kind || found.is_name() && expected.is_name())
}
