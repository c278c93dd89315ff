//! Cases as a Rust table with named fields, for a test to loop over.
//!
//! Without a `call` every type is known, and the table is a constant. With one, the fields are
//! generic and the table is a `let`, so that rustc infers each type from the call in the loop.

use std::collections::{BTreeMap, HashSet};

use covaudit_engine::audit::{Cases, SpaceAudit};
use covaudit_engine::space::{Param, ParamId, Row, Scalar, Value, ValueId};
use covaudit_engine::{fix, scan};
use heck::{ToSnakeCase, ToUpperCamelCase};

use super::phrase;
use super::style::visible;

const TEXT: &str = "&'static str";

pub fn render(suites: &[(&SpaceAudit, Cases)]) -> Result<String, String> {
    let mut names = Names::default();
    let tables = suites.iter().map(|(space, cases)| {
        Table::new(space, names.fresh(space.name())).render(cases, &mut names)
    });
    Ok(tables.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

struct Table<'a> {
    space: &'a SpaceAudit,
    name: String,
    /// The name of the struct.
    ty: String,
    columns: Vec<Column>,
    /// A type cannot be a field, so each choice of these has a list of its own.
    generics: Vec<ParamId>,
}

/// A parameter as a field.
struct Column {
    param: ParamId,
    field: String,
    /// `_` where rustc is to infer it.
    ty: String,
    /// For each value, its source; `None` for a class without an example.
    sources: Vec<Option<String>>,
}

impl<'a> Table<'a> {
    fn new(space: &'a SpaceAudit, name: String) -> Self {
        let scanned = |id: ParamId| space.scan.as_ref().map(|scan| &scan.params[id.0]);
        let (generics, fields): (Vec<_>, Vec<_>) = space
            .space()
            .param_ids()
            .partition(|&id| scanned(id).is_some_and(|param| param.is_generic));
        let (mut names, written) = (Names::default(), fix::sources(space));
        let column = |id: ParamId| {
            let param = space.space().param(id);
            let (ty, sources) = match scanned(id).zip(written.as_ref()) {
                Some((scanned, written)) => (stated_type(scanned), written[id.0].clone()),
                None if has_a_version(space, id) => strings(param),
                None => literals(param),
            };
            Column { param: id, field: field(names.fresh(&param.name)), ty, sources }
        };
        let columns = fields.into_iter().map(column).collect();
        Self { space, ty: name.to_upper_camel_case() + "Case", name, columns, generics }
    }

    fn render(&self, cases: &Cases, names: &mut Names) -> Result<String, String> {
        let (name, suite) = (visible(self.space.name()), phrase::suite(self.space, cases));
        let mut out = format!("// {name}: {suite}\n{}", self.definition());
        let mut ordinary = self.by_generics(&cases.suite.cases);
        if self.space.scan.is_none() {
            ordinary.entry(Vec::new()).or_default();
        }
        let rejections = self.by_generics(cases.rejections.iter().map(|(_, row)| row));
        for (lists, sort) in [(ordinary, "cases"), (rejections, "rejections")] {
            for (choice, rows) in lists {
                let labels = choice.iter().map(|&(id, value)| self.space.space().label(id, value));
                let words: Vec<&str> =
                    [self.name.as_str(), sort].into_iter().chain(labels).collect();
                out.push('\n');
                if !choice.is_empty() {
                    out += &format!("// With {}.\n", visible(&self.space.describe(choice)));
                }
                out += &self.list(&names.fresh(&words.join("_")), &rows)?;
            }
        }
        Ok(out)
    }

    fn definition(&self) -> String {
        let types: Vec<String> = match self.space.scan {
            Some(_) => (0..self.columns.len()).map(|index| format!("T{index}")).collect(),
            None => self.columns.iter().map(|column| column.ty.clone()).collect(),
        };
        let is_generic = self.space.scan.is_some() && !types.is_empty();
        let parameters = if is_generic { format!("<{}>", types.join(", ")) } else { String::new() };
        let fields = self.columns.iter().zip(&types);
        let fields: String =
            fields.map(|(column, ty)| format!("    {}: {ty},\n", column.field)).collect();
        format!("#[derive(Clone, Copy, Debug)]\nstruct {}{parameters} {{\n{fields}}}\n", self.ty)
    }

    fn by_generics<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r Row>,
    ) -> BTreeMap<Vec<(ParamId, ValueId)>, Vec<&'r Row>> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in rows {
            let choice = row.known().filter(|(param, _)| self.generics.contains(param));
            lists.entry(choice.collect()).or_default().push(row);
        }
        lists
    }

    fn list(&self, name: &str, rows: &[&Row]) -> Result<String, String> {
        let ty = &self.ty;
        let arguments: Vec<&str> = self.columns.iter().map(|column| column.ty.as_str()).collect();
        let mut out = if self.space.scan.is_none() {
            format!("const {}: &[{ty}] = &[\n", name.to_uppercase())
        } else if arguments.iter().all(|&argument| argument == "_") {
            format!("let {name} = [\n")
        } else {
            format!("let {name}: [{ty}<{}>; {}] = [\n", arguments.join(", "), rows.len())
        };
        for row in rows {
            let cells = self.columns.iter().map(|column| self.cell(column, row));
            out +=
                &format!("    {ty} {{ {} }},\n", cells.collect::<Result<Vec<_>, _>>()?.join(", "));
        }
        Ok(out + "];\n")
    }

    fn cell(&self, column: &Column, row: &Row) -> Result<String, String> {
        let value = row.get(column.param).expect("a case is complete");
        let source = column.sources[value.0].as_ref().ok_or_else(|| {
            let param = self.space.space().param(column.param);
            let (label, name) = (&param.value(value).label, &param.name);
            format!("the class `{label}` of `{name}` needs an `example` to be written as Rust")
        })?;
        Ok(format!("{}: {source}", column.field))
    }
}

/// Arrays of different lengths have one type only where a slice is asked for.
fn stated_type(param: &scan::Param) -> String {
    let slice = param.ty.as_deref().filter(|ty| ty.contains("&[") || ty.contains("&mut ["));
    slice.unwrap_or("_").to_owned()
}

/// The type and values of a parameter without a `call`. They are strings unless all are different
/// literals of one type.
fn literals(param: &Param) -> (String, Vec<Option<String>>) {
    let values = || param.values.iter().chain(&param.invalid);
    let is_wide = |value: &Value| matches!(value.scalar, Some(Scalar::Int(int)) if i64::try_from(int).is_err());
    let integer = if values().any(is_wide) { "i128" } else { "i64" };
    let (types, sources): (Vec<_>, Vec<_>) = values().map(|value| literal(value, integer)).unzip();
    let are_distinct = sources.iter().collect::<HashSet<_>>().len() == sources.len();
    if are_distinct && types.iter().all(|&ty| ty == types[0]) {
        (types[0].to_owned(), sources.into_iter().map(Some).collect())
    } else {
        strings(param)
    }
}

fn strings(param: &Param) -> (String, Vec<Option<String>>) {
    let values = param.values.iter().chain(&param.invalid);
    (TEXT.to_owned(), values.map(|value| Some(format!("{:?}", value.label))).collect())
}

/// Whether a value is in quotes and has a zero that a number would lose, as "3.10" and "007" do.
fn has_a_version(space: &SpaceAudit, param: ParamId) -> bool {
    space.config.entries(param).any(|entry| {
        let text = &entry.label.text;
        let has_spare_zero = match text.split_once('.') {
            Some((_, fraction)) => fraction.len() > 1 && fraction.ends_with('0'),
            None => text.len() > 1 && text.starts_with('0'),
        };
        let is_quoted = entry.label.at.text().starts_with(['"', '\'']);
        is_quoted && has_spare_zero && text.chars().all(|c| c.is_ascii_digit() || c == '.')
    })
}

fn literal(value: &Value, integer: &'static str) -> (&'static str, String) {
    match &value.scalar {
        Some(Scalar::Bool(flag)) => ("bool", flag.to_string()),
        Some(Scalar::Int(number)) => (integer, number.to_string()),
        Some(Scalar::Float(f64::INFINITY)) => ("f64", "f64::INFINITY".to_owned()),
        Some(Scalar::Float(f64::NEG_INFINITY)) => ("f64", "f64::NEG_INFINITY".to_owned()),
        Some(Scalar::Float(number)) => ("f64", format!("{number:?}")),
        Some(Scalar::Char(character)) => ("char", format!("{character:?}")),
        Some(Scalar::Text(text)) => (TEXT, format!("{text:?}")),
        None => (TEXT, format!("{:?}", value.label)),
    }
}

/// The identifiers that are taken.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// `name` in snake case, and unlike any before it.
    fn fresh(&mut self, name: &str) -> String {
        let is_allowed = |c: char| syn::parse_str::<syn::Ident>(&format!("x{c}")).is_ok();
        let name = name.trim_start_matches("r#").to_snake_case().replace(|c| !is_allowed(c), "");
        let base = if name.starts_with(char::is_alphabetic) { name } else { format!("p{name}") };
        let numbered = (2..).map(|number| format!("{base}_{number}"));
        let mut names = [base.clone()].into_iter().chain(numbered);
        names.find(|name| self.0.insert(name.clone())).expect("the numbers do not end")
    }
}

/// A keyword is no field name.
fn field(name: String) -> String {
    let is_keyword = name == "gen" || syn::parse_str::<syn::Ident>(&name).is_err();
    if is_keyword { name + "_" } else { name }
}
