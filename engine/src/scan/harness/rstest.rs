//! The cases of `rstest`: `#[case]`, `#[values]`, their older list form, and `rstest_reuse`
//! templates.

use super::{Argument, TestCase, Why, product, slug, words};
use crate::source::ast::{Attr, Param};
use crate::source::parse;
use crate::source::program::{DefId, Program};
use crate::source::token::{Delimiter, Name, Tokens};

/// How one parameter gets its values.
enum Feed {
    Case,
    Values(Vec<Tokens>),
    Other(Argument),
}

pub fn cases(program: &Program, mut test: TestCase, def: DefId, attrs: &[Attr]) -> Vec<TestCase> {
    let apply = attrs.iter().find(|attr| attr.name() == "apply");
    let template = apply.and_then(|attr| template(program, def, attr));
    if let (Some(apply), None) = (apply, template) {
        test.doubt_by(Why::Attribute, apply.span);
        return vec![test];
    }
    let inherited = template.into_iter().flat_map(|template| program[template].attrs());
    let inherited = inherited.filter(|attr| !matches!(attr.name(), "template" | "export"));
    let mut attrs: Vec<_> = inherited.chain(attrs).cloned().collect();
    let listed = attrs
        .iter()
        .filter(|attr| attr.name() == "rstest")
        .filter_map(Attr::args)
        .flat_map(|args| args.split(","));
    let (listed_cases, listed): (Vec<_>, Vec<_>) = listed
        .partition(|item| item.first().is_some_and(|first| first.is("case")) && item.len() > 1);
    attrs.splice(0..0, listed_cases.iter().map(|case| Attr::new(case, case.span())));

    let params = |def: DefId| program[def].params();
    let feeds: Vec<_> = params(def)
        .iter()
        .map(|param| feed(program, def, param, template.map_or(&[], params), &listed))
        .collect();
    let is_case = |attr: &Attr| attr.path().next() == Some("case");
    // The attributes before a case are its own, and those after the last are everyone's.
    let groups: Vec<_> = attrs.split_inclusive(is_case).collect();
    let (cases, shared): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|group| group.last().is_some_and(is_case));
    shared.into_iter().for_each(|attrs| test.apply(attrs));
    let width = cases.len().to_string().len();
    let mut tests: Vec<_> = (cases.iter().zip(1..))
        .map(|(group, number): (_, usize)| {
            let attr = &group[group.len() - 1];
            let description = attr.path().nth(1).map_or_default(|name| format!("_{name}"));
            let values = parse::arguments(&attr.args().unwrap_or_default());
            let mut case =
                test.case(&format!("case_{number:0width$}{description}"), attr.span, Vec::new());
            case.apply(&group[..group.len() - 1]);
            (case, values)
        })
        .collect();
    if tests.is_empty() {
        tests.push((test, Vec::new()));
    }
    let order = case_order(params(def), &feeds, &listed);
    tests
        .into_iter()
        .flat_map(|(test, values)| with_values(&test, params(def), &feeds, &order, &values))
        .collect()
}

/// For each parameter that a case feeds, the index of its value; the list form names its own order.
fn case_order(params: &[Param], feeds: &[Feed], listed: &[Tokens]) -> Vec<usize> {
    let names: Vec<_> =
        listed.iter().filter(|item| item.len() == 1).map(|item| &item[0].text).collect();
    let mut next = names.len()..;
    let position = |(param, feed): (&Param, &Feed)| match feed {
        Feed::Case => names
            .iter()
            .position(|name| Some(*name) == param.name())
            .or_else(|| next.next())
            .unwrap_or_default(),
        _ => 0,
    };
    params.iter().zip(feeds).map(position).collect()
}

fn with_values(
    test: &TestCase,
    params: &[Param],
    feeds: &[Feed],
    order: &[usize],
    case: &[Tokens],
) -> Vec<TestCase> {
    let column = |((param, feed), &at): ((&Param, &Feed), &usize)| match feed {
        Feed::Case => {
            vec![(None, case.get(at).cloned().map_or(Argument::Unknown, Argument::written))]
        }
        Feed::Other(argument) => vec![(None, argument.clone())],
        Feed::Values(values) => {
            let (name, width) =
                (param.name().map_or("", Name::as_str), values.len().to_string().len());
            let named = |(value, number): (&Tokens, usize)| {
                (
                    Some(format!("{name}_{number:0width$}_{}", slug(words(value)))),
                    Argument::written(value.clone()),
                )
            };
            values.iter().zip(1..).map(named).collect()
        }
    };
    let columns: Vec<_> = params.iter().zip(feeds).zip(order).map(column).collect();
    let case = |row: Vec<(Option<String>, Argument)>| {
        let (names, args): (Vec<_>, _) = row.into_iter().unzip();
        let mut case =
            test.case(&names.into_iter().flatten().collect::<Vec<_>>().join("::"), test.at, args);
        case.name.truncate(case.name.trim_end_matches(':').len());
        case
    };
    product(&columns).into_iter().map(case).collect()
}

fn feed(
    program: &Program,
    def: DefId,
    param: &Param,
    template: &[Param],
    listed: &[Tokens],
) -> Feed {
    let inherited = template.iter().filter(|other| {
        param.attrs.is_empty() && other.name().is_some() && other.name() == param.name()
    });
    let attrs: Vec<_> =
        param.attrs.iter().chain(inherited.flat_map(|other| &other.attrs)).cloned().collect();
    let attrs = program.apply_cfg_attrs(program.crate_of(def), &attrs).unwrap_or(attrs);
    let by_attr = attrs.iter().find_map(|attr| match attr.name() {
        "case" => Some(Feed::Case),
        "values" => Some(Feed::Values(parse::arguments(&attr.args()?))),
        "files" | "ignore" | "context" => Some(Feed::Other(Argument::Unknown)),
        _ => None,
    });
    let by_list = listed
        .iter()
        .find(|item| item.first().map(|first| &first.text) == param.name())
        .map(|item| match item.find("=>") {
            Some(arrow) => Feed::Values(
                item.skip(arrow + 1)
                    .as_group(Delimiter::Bracket)
                    .map_or_default(|list| parse::arguments(&list)),
            ),
            None if item.len() == 1 => Feed::Case,
            None => Feed::Other(Argument::Unknown),
        });
    by_attr.or(by_list).unwrap_or(Feed::Other(Argument::Fixture))
}

/// The `#[template]` of that name: the one in the test's own module, or the only one.
fn template(program: &Program, test: DefId, apply: &Attr) -> Option<DefId> {
    let args = apply.args()?;
    let name = &args.names().last()?.text;
    let is_it = |&def: &DefId| {
        program[def].name() == name
            && program[def].attrs().iter().any(|attr| attr.name() == "template")
    };
    let crates = [program.crate_of(test)]
        .into_iter()
        .chain(program[program.crate_of(test)].externs.values().flatten().copied());
    let found: Vec<_> =
        crates.flat_map(|krate| &program[krate].contents().defs).copied().filter(is_it).collect();
    let is_near =
        |def: &DefId| args.len() == 1 && program[*def].site.scope == program[test].site.scope;
    found.iter().copied().find(is_near).or(found.first().copied().filter(|_| found.len() == 1))
}
