//! Cases as a Rust table with named fields, for a test to loop over.
//!
//! Without a `call` every type is known, and the table is a constant. With one, the fields are
//! generic and the table is a `let`, so that rustc infers each type from the call in the loop.

use std::collections::BTreeMap;

use covaudit_engine::audit::{Cases, SpaceAudit};
use covaudit_engine::scan::DomainValue;
use covaudit_engine::space::{Param, ParamId, Row, Scalar};

use super::phrase;
use super::style::visible;

/// A parameter as a field.
struct Column {
    param: ParamId,
    field: String,
    ty: String,
    /// For each value, its source.
    sources: Vec<Result<String, String>>,
}

pub fn render(suites: &[(&SpaceAudit, Cases)]) -> Result<String, String> {
    let mut taken = Vec::new();
    let tables =
        suites.iter().map(|(space, cases)| tables(space, cases, &fresh(space.name(), &mut taken)));
    Ok(tables.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn tables(space: &SpaceAudit, cases: &Cases, name: &str) -> Result<String, String> {
    let scanned = space.scan.as_ref().map(|scan| &scan.params);
    let (generics, fields): (Vec<_>, Vec<_>) = space
        .space()
        .param_ids()
        .partition(|param| scanned.is_some_and(|all| all[param.0].is_generic));
    let mut taken = Vec::new();
    let columns = fields.into_iter().enumerate().map(|(index, id)| {
        let param = space.space().param(id);
        let (ty, sources) = match scanned {
            Some(all) => (
                format!("T{index}"),
                all[id.0]
                    .values
                    .iter()
                    .chain(&all[id.0].invalid)
                    .map(|value| source(param, value))
                    .collect(),
            ),
            None => plain(param),
        };
        Column { param: id, field: field(&fresh(&param.name, &mut taken)), ty, sources }
    });
    let columns: Vec<Column> = columns.collect();
    let capitalised = name.split('_').flat_map(|word| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
    });
    let ty = capitalised.collect::<String>() + "Case";
    let arguments = columns
        .iter()
        .filter(|_| scanned.is_some())
        .map(|column| column.ty.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    let arguments = if arguments.is_empty() { arguments } else { format!("<{arguments}>") };
    let mut out = format!(
        "// {}: {}\n#[derive(Clone, Copy, Debug)]\nstruct {ty}{arguments} {{\n",
        visible(space.name()),
        phrase::suite(space, cases)
    );
    out.extend(columns.iter().map(|column| format!("    {}: {},\n", column.field, column.ty)));
    out += "}\n";
    let rejections: Vec<Row> = cases.rejections.iter().map(|(_, row)| row.clone()).collect();
    for (rows, sort) in [(&cases.suite.cases, "cases"), (&rejections, "rejections")] {
        // A type cannot be a field, so each choice of generic arguments has its own table.
        let mut groups: BTreeMap<Vec<_>, Vec<&Row>> = BTreeMap::new();
        rows.iter().for_each(|row| {
            groups
                .entry(row.known().filter(|(param, _)| generics.contains(param)).collect())
                .or_default()
                .push(row)
        });
        if scanned.is_none() && sort == "cases" {
            groups.entry(Vec::new()).or_default();
        }
        for (choice, rows) in groups {
            let labels: String = choice
                .iter()
                .map(|&(param, value)| format!("_{}", space.space().label(param, value)))
                .collect();
            let table = fresh(&format!("{name}_{sort}{labels}"), &mut taken);
            out.push('\n');
            out.extend(
                (!choice.is_empty())
                    .then(|| format!("// With {}.\n", visible(&space.describe(choice)))),
            );
            out += &if scanned.is_some() {
                format!("let {table} = [\n")
            } else {
                format!("const {}: &[{ty}] = &[\n", table.to_uppercase())
            };
            for row in rows {
                let cell = |column: &Column| {
                    let value = row.get(column.param).expect("a case is complete");
                    Ok(format!("{}: {}", column.field, column.sources[value.0].clone()?))
                };
                out += &format!(
                    "    {ty} {{ {} }},\n",
                    columns.iter().map(cell).collect::<Result<Vec<_>, String>>()?.join(", ")
                );
            }
            out += "];\n";
        }
    }
    Ok(out)
}

fn source(param: &Param, value: &DomainValue) -> Result<String, String> {
    let (label, name) = (&value.entry.label.text, &param.name);
    value.source.clone().ok_or_else(|| {
        format!("the class `{label}` of `{name}` needs an `example` to be written as Rust")
    })
}

/// The type and literals of a parameter without a `call`. Values of mixed types are strings.
fn plain(param: &Param) -> (String, Vec<Result<String, String>>) {
    let values = || param.values.iter().chain(&param.invalid);
    let fits_i64 = values().all(|value| !matches!(value.scalar, Some(Scalar::Int(number)) if i64::try_from(number).is_err()));
    let typed: Vec<_> = values()
        .map(|value| match &value.scalar {
            Some(Scalar::Bool(flag)) => ("bool", flag.to_string()),
            Some(Scalar::Int(number)) => {
                (if fits_i64 { "i64" } else { "i128" }, number.to_string())
            }
            Some(Scalar::Float(number)) if number.is_finite() => ("f64", format!("{number:?}")),
            Some(Scalar::Float(number)) => (
                "f64",
                if *number > 0.0 { "f64::INFINITY" } else { "f64::NEG_INFINITY" }.to_owned(),
            ),
            Some(Scalar::Char(character)) => ("char", format!("{character:?}")),
            Some(Scalar::Text(text)) => (TEXT, format!("{text:?}")),
            None => (TEXT, format!("{:?}", value.label)),
        })
        .collect();
    let is_alike =
        |index: usize| typed[index].0 == typed[0].0 && !typed[..index].contains(&typed[index]);
    if (0..typed.len()).all(is_alike) {
        (typed[0].0.to_owned(), typed.into_iter().map(|(_, source)| Ok(source)).collect())
    } else {
        (TEXT.to_owned(), values().map(|value| Ok(format!("{:?}", value.label))).collect())
    }
}

const TEXT: &str = "&'static str";

/// `name` in snake case, and unlike any of `taken`.
fn fresh(name: &str, taken: &mut Vec<String>) -> String {
    let name = name.trim_start_matches("r#").to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let base = match words.join("_") {
        base if base.starts_with(char::is_alphabetic) => base,
        base => format!("p{base}"),
    };
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    let name = [base.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(name))
        .expect("the numbers do not end");
    taken.push(name.clone());
    name
}

/// A keyword is no field name.
fn field(name: &str) -> String {
    if name == "gen" || syn::parse_str::<syn::Ident>(name).is_err() {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}
