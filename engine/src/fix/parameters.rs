//! Gives the parameters of an rstest or test-case function the values of one of its cases.

use super::code::{self, Statement, quote, word};
use super::slice::descend::{self, Access, likeliest};
use super::slice::{TableRow, binding, missing};
use super::vantage::Vantage;
use crate::source::ast::{Attr, Function, Pat};
use crate::source::parse;
use crate::source::program::Res;
use crate::source::token::{Delimiter, Tokens};

/// The attributes that list cases.
pub const LISTS: &[&str] = &["case", "test_case", "test_matrix"];

pub struct Parameters {
    pub bindings: Vec<Statement>,
    pub row: Option<TableRow>,
    /// The attribute compares what the function returns.
    pub is_compared: bool,
}

pub fn bind(
    function: &Function,
    attrs: &[Attr],
    vantage: &Vantage,
    hints: &[String],
) -> Option<Parameters> {
    let cases: Vec<(&Attr, &str, Tokens)> = attrs.iter().filter_map(listed).collect();
    let inputs: Vec<Tokens> = cases.iter().map(|(.., input)| input.clone()).collect();
    let chosen = likeliest(&inputs, hints)
        .and_then(|best| inputs.iter().position(|input| std::ptr::eq(input, best)));
    let case = chosen.map(|index| &cases[index]);
    let mut columns = case
        .map(|(_, kind, input)| {
            let end = input
                .trees()
                .find(|&at| input[at].is("=>") || input[at].is(";"))
                .unwrap_or(input.len());
            let columns = parse::arguments(&input.slice(0..end)).into_iter();
            columns
                .map(|column| if *kind == "test_matrix" { one_of(&column, hints) } else { column })
                .collect::<Vec<_>>()
        })
        .unwrap_or_default()
        .into_iter();

    let mut bindings = Vec::new();
    for param in &function.params {
        let attr = |name: &str| param.attrs.iter().find(|attr| attr.name() == name);
        let is_fixture = |name| matches!(vantage.lookup(name), Some(Res::Def(def)) if vantage.program[def].function().is_some_and(|it| it.params.is_empty()));
        let value = match (attr("values").and_then(Attr::args), case) {
            (Some(values), _) => {
                likeliest(&parse::arguments(&code::written(&values)), hints).cloned()
            }
            (None, Some((_, kind, _))) if *kind != "case" || attr("case").is_some() => {
                columns.next()
            }
            _ => param
                .name()
                .filter(|name| param.attrs.is_empty() && is_fixture(name))
                .map(|name| quote("$()", &[&word(name)])),
        };
        let (value, ty) = (value.unwrap_or_else(missing), code::written(&param.type_tokens));
        // rstest parses a string for a parameter of another type.
        let is_parsed = case.is_none_or(|case| case.1 == "case")
            && value.len() == 1
            && value[0].string().is_some()
            && ty.len() == 1;
        let value = if is_parsed { quote("$.parse().unwrap()", &[&value]) } else { value };
        match &param.pat {
            Pat::Bind(variable)
                if !ty.mentions("impl")
                    && !ty.iter().any(|token| {
                        token.text.len() == 1 && token.text.starts_with(char::is_uppercase)
                    }) =>
            {
                let pattern = quote(
                    if variable.mutable { "mut $: $" } else { "$: $" },
                    &[&word(&variable.ident.name), &ty],
                );
                bindings.push(binding(&pattern, &value)?);
            }
            pat => bindings.extend(descend::bind(pat, &value, Access::Value)?),
        }
    }
    let row = case.zip(cases.last()).filter(|(case, _)| case.1 != "test_matrix");
    let row =
        row.map(|(case, last)| TableRow { row: case.0.span, last: last.0.span, holder: None });
    Some(Parameters {
        bindings,
        row,
        is_compared: case.is_some_and(|(.., input)| input.find("=>").is_some()),
    })
}

/// The kind and the input of an attribute that lists a case, perhaps within a wrapping one.
fn listed(attr: &Attr) -> Option<(&Attr, &'static str, Tokens)> {
    let tokens = code::written(&attr.tokens);
    let (at, kind) = tokens
        .iter()
        .enumerate()
        .find_map(|(at, token)| Some((at, LISTS.iter().find(|kind| token.is(kind))?)))?;
    let open = at + tokens[at..].iter().position(|token| token.opens(Delimiter::Paren))?;
    (attr.name() != "doc" && attr.name() != "cfg").then(|| (attr, *kind, tokens.inside(open)))
}

/// One value of a matrix's list or range.
fn one_of(column: &Tokens, hints: &[String]) -> Tokens {
    let list = column.as_group(Delimiter::Bracket).or_else(|| column.as_group(Delimiter::Paren));
    match (list, column.find("..").or_else(|| column.find("..="))) {
        (Some(list), _) => {
            likeliest(&parse::arguments(&list), hints).cloned().unwrap_or_else(missing)
        }
        (None, Some(dots)) => column.slice(0..dots),
        (None, None) => column.clone(),
    }
}
