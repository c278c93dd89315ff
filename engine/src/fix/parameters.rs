//! Gives the parameters of an rstest or test-case function the values of one of its cases.

use super::code::{self, Statement, quote, word};
use super::slice::descend::{self, Access, likeliest};
use super::slice::{TableRow, missing, typed_binding};
use super::vantage::Vantage;
use crate::source::ast::{Attr, Function, Param, Pat};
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

/// One attribute that lists a case.
struct Listed<'a> {
    attr: &'a Attr,
    /// One of [`LISTS`].
    kind: &'static str,
    input: Tokens,
}

/// `hints` are the spellings of the values that the wanted case has.
pub fn bind(
    function: &Function,
    attrs: &[Attr],
    vantage: &Vantage,
    hints: &[String],
) -> Option<Parameters> {
    let cases: Vec<Listed> = attrs.iter().filter_map(Listed::new).collect();
    let inputs: Vec<Tokens> = cases.iter().map(|case| case.input.clone()).collect();
    let case = likeliest(&inputs, hints).and_then(|best| cases.get(inputs.element_offset(best)?));
    let is_rstest = case.is_none_or(|case| case.kind == "case");
    let mut columns = case.map_or_default(|case| case.columns(hints)).into_iter();

    let mut bindings = Vec::new();
    for param in &function.params {
        let attr = |name: &str| param.attrs.iter().find(|attr| attr.name() == name);
        let value = match attr("values").and_then(Attr::args) {
            Some(values) => likeliest(&parse::arguments(&code::written(&values)), hints).cloned(),
            None if !is_rstest || attr("case").is_some() => columns.next(),
            None => fixture(param, vantage),
        };
        let (mut value, ty) = (value.unwrap_or_else(missing), code::written(&param.type_tokens));
        // rstest parses a string for a parameter of another type.
        if is_rstest && code::is_string(&value) && ty.len() == 1 {
            let parsed = if ty[0].is("String") { "$.to_string()" } else { "$.parse().unwrap()" };
            value = quote(parsed, &[&value]);
        }
        match &param.pat {
            Pat::Bind(variable) if !is_generic(&ty) => {
                bindings.push(typed_binding(variable, &ty, &value)?);
            }
            pat => bindings.extend(descend::bind(pat, &value, Access::Value)?),
        }
    }
    let row = case.zip(cases.last()).filter(|(case, _)| case.kind != "test_matrix");
    let row = row.map(|(case, last)| TableRow {
        row: case.attr.span,
        last: last.attr.span,
        holder: None,
    });
    let is_compared = case.is_some_and(|case| case.input.find("=>").is_some());
    Some(Parameters { bindings, row, is_compared })
}

impl<'a> Listed<'a> {
    /// The attribute that lists the case may stand within a wrapping one.
    fn new(attr: &'a Attr) -> Option<Self> {
        let tokens = code::written(&attr.tokens);
        let kind_at = |at: usize| Some((at, *LISTS.iter().find(|kind| tokens[at].is(kind))?));
        // The crate of `test_case::test_matrix` has the name of another kind.
        let is_crate = |at: usize| {
            tokens[at].is("test_case") && tokens.get(at + 1).is_some_and(|it| it.is("::"))
        };
        let (at, kind) = (0..tokens.len()).filter(|&at| !is_crate(at)).find_map(kind_at)?;
        let open = at + tokens[at..].iter().position(|token| token.opens(Delimiter::Paren))?;
        (!matches!(attr.name(), "doc" | "cfg")).then(|| Self {
            attr,
            kind,
            input: tokens.inside(open),
        })
    }

    /// One value for each parameter that it gives.
    fn columns(&self, hints: &[String]) -> Vec<Tokens> {
        let input = &self.input;
        let end = input.trees().find(|&at| input[at].is("=>") || input[at].is(";"));
        let columns = parse::arguments(&input.slice(0..end.unwrap_or(input.len())));
        match self.kind {
            "test_matrix" => columns.iter().map(|column| one_of(column, hints)).collect(),
            _ => columns,
        }
    }
}

/// The call of the fixture that a parameter names, if that takes nothing.
fn fixture(param: &Param, vantage: &Vantage) -> Option<Tokens> {
    let name = param.name().filter(|_| param.attrs.is_empty())?;
    let Res::Def(def) = vantage.lookup(name)? else { return None };
    vantage.program[def].function()?.params.is_empty().then(|| quote("$()", &[&word(name)]))
}

/// Whether a type holds `impl`, or a name of one capital letter.
fn is_generic(ty: &Tokens) -> bool {
    ty.iter()
        .any(|it| it.is("impl") || it.text.len() == 1 && it.text.starts_with(char::is_uppercase))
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
