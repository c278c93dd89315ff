//! Reads the rules of a `macro_rules!` definition.

use crate::source::token::{Delimiter, Fragment, Name, Token, Tokens};

#[derive(Debug)]
pub(super) struct Rule {
    pub pattern: Vec<Piece>,
    pub template: Vec<Piece>,
    /// What each variable captures, by its index.
    pub fragments: Vec<Fragment>,
}

#[derive(Debug)]
pub(super) enum Piece {
    Token(Token),
    Group {
        open: Token,
        inside: Vec<Piece>,
        close: Token,
    },
    /// The index of a variable, and its `$name` as one token.
    Variable(usize, Token),
    Repetition(Repetition),
}

#[derive(Debug)]
pub(super) struct Repetition {
    pub inside: Vec<Piece>,
    pub separator: Option<Token>,
    pub min: usize,
    pub max: usize,
    /// Every variable within, at any depth.
    pub variables: Vec<usize>,
}

/// Skips what is not a rule, which rustc would have refused.
pub(super) fn parse(tokens: &Tokens) -> Vec<Rule> {
    let rule = |rule: Tokens| {
        let [pattern, arrow, template] = rule.trees().collect::<Vec<_>>()[..] else { return None };
        if !rule[pattern].is_open() || !rule[arrow].is("=>") || !rule[template].is_open() {
            return None;
        }
        let mut reader = Reader { variables: Vec::new(), declares: true };
        let pattern = reader.pieces(&rule.inside(pattern));
        reader.declares = false;
        let template = reader.pieces(&rule.inside(template));
        let fragments = reader.variables.into_iter().map(|(_, fragment)| fragment).collect();
        Some(Rule { pattern, template, fragments })
    };
    tokens.split(";").into_iter().filter_map(rule).collect()
}

struct Reader {
    variables: Vec<(Name, Fragment)>,
    /// Reading the pattern, where variables are declared.
    declares: bool,
}

impl Reader {
    fn pieces(&mut self, tokens: &Tokens) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let after_dollar =
                token.is("$").then(|| self.after_dollar(token, &tokens.skip(at + 1)));
            let (piece, len) = match after_dollar.flatten() {
                Some((piece, len)) => (piece, 1 + len),
                None if token.is_open() => {
                    let close = tokens[at + token.len as usize - 1].clone();
                    let inside = self.pieces(&tokens.inside(at));
                    (Piece::Group { open: token.clone(), inside, close }, token.len as usize)
                }
                None => (Piece::Token(token.clone()), 1),
            };
            pieces.push(piece);
            at += len;
        }
        pieces
    }

    /// `None` leaves the `$` as it is, for a macro that this one defines.
    fn after_dollar(&mut self, dollar: &Token, rest: &Tokens) -> Option<(Piece, usize)> {
        let next = rest.first()?;
        let whole = Token { span: dollar.span.to(next.span), ..next.clone() };
        if next.is("crate") {
            return Some((Piece::Token(Token { text: "$crate".into(), ..whole }), 1));
        } else if next.opens(Delimiter::Paren) {
            return self.repetition(rest);
        } else if !next.is_name() {
            return None;
        } else if !self.declares {
            let index = self.variables.iter().position(|(name, _)| *name == next.text)?;
            return Some((Piece::Variable(index, whole), 1));
        }
        let fragment =
            rest.get(2).filter(|_| rest[1].is(":")).and_then(|kind| fragment(&kind.text))?;
        self.variables.push((next.text.clone(), fragment));
        Some((Piece::Variable(self.variables.len() - 1, whole), 3))
    }

    fn repetition(&mut self, rest: &Tokens) -> Option<(Piece, usize)> {
        let bounds = |token: &Token| match token.text.as_str() {
            "*" => Some((0, usize::MAX)),
            "+" => Some((1, usize::MAX)),
            "?" => Some((0, 1)),
            _ => None,
        };
        let group = rest[0].len as usize;
        let first = rest.get(group).filter(|token| !token.is_open())?;
        let (separator, (min, max)) = match bounds(first) {
            Some(bounds) => (None, bounds),
            None => (Some(first.clone()), bounds(rest.get(group + 1)?)?),
        };
        let len = group + 1 + usize::from(separator.is_some());
        let inside = self.pieces(&rest.inside(0));
        let mut variables = Vec::new();
        collect_variables(&inside, &mut variables);
        variables.sort_unstable();
        variables.dedup();
        Some((Piece::Repetition(Repetition { inside, separator, min, max, variables }), len))
    }
}

fn collect_variables(pieces: &[Piece], out: &mut Vec<usize>) {
    for piece in pieces {
        match piece {
            Piece::Token(_) => {}
            Piece::Group { inside, .. } => collect_variables(inside, out),
            Piece::Variable(index, _) => out.push(*index),
            Piece::Repetition(repetition) => out.extend(&repetition.variables),
        }
    }
}

fn fragment(name: &str) -> Option<Fragment> {
    Some(match name {
        "block" => Fragment::Block,
        "expr" | "expr_2021" => Fragment::Expr,
        "ident" => Fragment::Ident,
        "item" => Fragment::Item,
        "lifetime" => Fragment::Lifetime,
        "literal" => Fragment::Literal,
        "meta" => Fragment::Meta,
        "pat" => Fragment::Pat,
        "pat_param" => Fragment::PatParam,
        "path" => Fragment::Path,
        "stmt" => Fragment::Stmt,
        "tt" => Fragment::Tree,
        "ty" => Fragment::Type,
        "vis" => Fragment::Vis,
        _ => return None,
    })
}
