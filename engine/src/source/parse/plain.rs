//! Lowers the literals, paths and lists of them that tables and most arguments are. `syn` takes ten
//! times as long over these, and gives the same tree.

use super::{exact, literal};
use crate::source::ast::{Expr, ExprKind, Ident, Path, Segment};
use crate::source::token::{Delimiter, Token, Tokens};

/// A failed try is repeated for each group within, so this bounds the waste too.
const MAX_DEPTH: usize = 6;

pub(super) fn expr(tokens: &Tokens) -> Option<Expr> {
    within(tokens.clone(), MAX_DEPTH)
}

/// What stands between commas.
pub(super) fn list(tokens: &Tokens) -> Option<Vec<Expr>> {
    list_within(tokens, MAX_DEPTH)
}

fn list_within(tokens: &Tokens, depth: usize) -> Option<Vec<Expr>> {
    let parts = tokens.split(",");
    let mut exprs = Vec::with_capacity(parts.len());
    for part in parts {
        exprs.push(within(part, depth.checked_sub(1)?)?);
    }
    Some(exprs)
}

fn within(tokens: Tokens, depth: usize) -> Option<Expr> {
    let (first, span) = (tokens.first()?, tokens.span());
    let path_len = path_len(&tokens);
    let kind = if let Some(literal) = literal(first).filter(|_| tokens.len() == 1) {
        ExprKind::Literal(literal)
    } else if path_len == tokens.len() {
        let segment = |token: &Token| Segment {
            ident: Ident { name: token.text.clone(), span: token.span },
            args: Vec::new(),
        };
        let segments = exact(tokens.iter().step_by(2).map(segment));
        ExprKind::Path(Path { segments, span, ..Path::default() })
    } else if path_len > 0 {
        let args = list_within(&tokens.skip(path_len).as_group(Delimiter::Paren)?, depth)?;
        ExprKind::Call { callee: Box::new(within(tokens.slice(0..path_len), depth)?), args }
    } else if first.is("&") {
        let to = Box::new(within(tokens.skip(1), depth.checked_sub(1)?)?);
        ExprKind::Ref { mutable: false, to }
    } else if let Some(items) = tokens.as_group(Delimiter::Bracket) {
        ExprKind::Array(list_within(&items, depth)?)
    } else {
        let parts = list_within(&tokens.as_group(Delimiter::Paren)?, depth)?;
        // One part may be a tuple, or only parentheses.
        ExprKind::Tuple(Some(parts).filter(|parts| parts.len() != 1)?)
    };
    Some(Expr { kind, span, tokens })
}

/// How many tokens at the start are names with `::` between them.
fn path_len(tokens: &[Token]) -> usize {
    let is_segment = |token: &Token| {
        token.is_name()
            && !token.leads_expression()
            && !["continue", "_", "true", "false"].iter().any(|word| token.is(word))
    };
    let fits = |(at, token): &(usize, &Token)| {
        if at % 2 == 0 { is_segment(token) } else { token.is("::") }
    };
    Some(tokens.iter().enumerate().take_while(fits).count()).filter(|len| len % 2 == 1).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lex::lex_text;
    use crate::source::parse::{Detail, run};

    #[test]
    fn the_tree_is_that_of_syn() {
        for text in [
            "1",
            "a",
            "r#fn",
            "a::B",
            "&\"x\"",
            "()",
            "(true, 'c',)",
            "&[(1.5, A::B), (2.0, C)]",
            "a::f(Some(1), [], &x)",
        ] {
            let tokens = lex_text(text).unwrap();
            let by_syn = run(
                &tokens,
                Detail::Everything,
                |input| input.parse(),
                |outline, e| outline.expr(e),
            );
            assert_eq!(format!("{:?}", expr(&tokens).unwrap()), format!("{:?}", by_syn.unwrap()));
        }
    }

    #[test]
    fn anything_else_is_left_to_syn() {
        for text in [
            "(1)",
            "(1,)",
            "[1; 2]",
            "[1,,2]",
            "&mut x",
            "a::<B>",
            "a::",
            "return(1)",
            "f(a)(b)",
            "a b",
            "_",
        ] {
            assert!(expr(&lex_text(text).unwrap()).is_none(), "{text}");
        }
    }
}
