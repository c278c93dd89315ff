//! The cases of the `test-case` crate: `#[test_case(..)]` and `#[test_matrix(..)]`.

use super::{Argument, Body, Expected, MAX_CASES, TestCase, product, slug, words};
use crate::source::ast::{Attr, Expr, ExprKind, Literal, UnaryOp};
use crate::source::parse;
use crate::source::token::{Delimiter, Tokens};

pub fn cases(test: &TestCase, attrs: &[Attr]) -> Vec<TestCase> {
    let mut cases = Vec::new();
    for attr in attrs.iter().filter(|attr| matches!(attr.name(), "test_case" | "test_matrix")) {
        let parts = attr.args().unwrap_or_default().split(";");
        let description = parts.get(1).map(|text| slug(words(text)));
        let halves = parts.first().map_or_default(|first| first.split("=>"));
        let inputs = halves.first().map_or_default(parse::arguments);
        let column = |input: &Tokens| match attr.name() {
            "test_matrix" => column(input),
            _ => vec![(slug(words(input)), Argument::written(input.clone()))],
        };
        for row in product(&inputs.iter().map(column).collect::<Vec<_>>()) {
            let (names, args): (Vec<_>, _) = row.into_iter().unzip();
            let own = names.join("_")
                + "_expects"
                + &halves.get(1).map_or_default(|expected| format!("_{}", slug(words(expected))));
            let name = match &description {
                Some(description) if attr.name() == "test_case" => description.clone(),
                Some(description) => format!("{}_{description}", names.join("_")),
                None => own,
            };
            let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let mut case = test.case(&format!("{prefix}{}", name.to_lowercase()), attr.span, args);
            halves.get(1).into_iter().for_each(|expected| expect(&mut case, expected));
            cases.push(case);
        }
    }
    cases
}

/// Reads what follows `=>`.
fn expect(case: &mut TestCase, expected: &Tokens) {
    let mut words = words(expected).skip_while(|word| *word == "matches");
    let result = match words.next() {
        Some("ignore" | "inconclusive") => {
            case.is_ignored = true;
            Expected::Anything
        }
        Some("panics") => {
            case.should_panic = true;
            Expected::Anything
        }
        Some("Err" | "None") => Expected::Failure,
        Some("Ok" | "Some") => Expected::Success,
        _ => Expected::Anything,
    };
    if let Body::Function { result: own, .. } = &mut case.body {
        *own = result;
    }
}

/// The values of one argument of `test_matrix`: a list, a tuple, a range of literals, or one value.
fn column(input: &Tokens) -> Vec<(String, Argument)> {
    let input = input.uncaptured();
    let int = |bound: &Option<Box<Expr>>| match &bound.as_ref()?.kind {
        ExprKind::Literal(Literal::Int(value, _)) => i128::try_from(*value).ok(),
        ExprKind::Unary(UnaryOp::Neg, _) => {
            words(&bound.as_ref()?.tokens).collect::<String>().parse().ok()
        }
        _ => None,
    };
    let listed = input.as_group(Delimiter::Bracket).or_else(|| input.as_group(Delimiter::Paren));
    let values = match parse::expr(&input).map(|expr| expr.kind) {
        Ok(ExprKind::Array(_) | ExprKind::Tuple(_)) => {
            parse::arguments(&listed.unwrap_or_default())
        }
        Ok(ExprKind::Range { start, end, inclusive }) => {
            let range = int(&start)
                .zip(int(&end))
                .into_iter()
                .flat_map(|(start, end)| start..end + i128::from(inclusive));
            return range
                .take(MAX_CASES + 1)
                .map(|value| (value.to_string(), Argument::Int(value)))
                .collect();
        }
        _ => vec![input],
    };
    values.into_iter().map(|value| (slug(words(&value)), Argument::written(value))).collect()
}
