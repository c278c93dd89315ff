//! A proposed space, and its text in a config.

use std::fmt::Write;

use heck::ToSnakeCase;
use rustc_hash::FxHashSet;

use super::groups::Group;
use crate::scan::auto::Surveyed;
use crate::scan::eval::Machine;
use crate::scan::pass::Setting;
use crate::scan::target::{Function, Index};
use crate::scan::{Entry, ParamSpec};

/// Of the functions that no test calls, a space lists at most this many.
const MAX_UNTESTED_CALLS: usize = 3;
const MAX_LINE: usize = 100;

#[derive(Clone, Debug)]
pub struct Proposal {
    /// Unique within its package.
    pub name: String,
    pub package: String,
    /// Paths that identify its functions.
    pub calls: Vec<String>,
    pub params: Vec<ProposedParam>,
    /// How many tests call it.
    pub tests: usize,
    /// What it is and where, for a comment.
    summary: String,
    /// The module or type that tells it from another of the same name.
    qualifier: String,
}

#[derive(Clone, Debug)]
pub struct ProposedParam {
    pub spec: ParamSpec,
    /// Whether `"auto"` gives just these values, and will follow the type.
    pub is_auto: bool,
}

pub(super) fn new(
    setting: Setting,
    machine: &mut Machine,
    index: &Index,
    group: &Group,
    surveyed: &Surveyed,
) -> Option<Proposal> {
    let program = machine.program;
    let functions = surveyed
        .draft
        .functions
        .iter()
        .map(|&(function, _)| function)
        .zip(surveyed.tests.iter().copied());
    let (tested, untested): (Vec<_>, Vec<_>) = functions.partition(|&(_, tests)| tests > 0);
    let spare =
        if group.is_entry_point { MAX_UNTESTED_CALLS.saturating_sub(tested.len()) } else { 0 };
    let listed: Vec<_> = tested
        .into_iter()
        .chain(untested.into_iter().take(spare))
        .map(|(function, _)| function)
        .collect();
    let first = listed.first()?.def;
    let package = program[program.crate_of(first)].package?;
    let path_of = |function: &Function| {
        let full = program.def_path(function.declared_by);
        let shortest = if program[function.def].owner.is_some() { 2 } else { 1 };
        let mut paths =
            (shortest..=full.len()).map(|length| full[full.len() - length..].join("::"));
        paths.find(|path| {
            index
                .find(path, Some(package))
                .is_ok_and(|found| found.iter().any(|found| found.def == function.def))
        })
    };
    let mut known = FxHashSet::default();
    let calls: Vec<_> =
        listed.iter().filter_map(path_of).filter(|path| known.insert(path.clone())).collect();
    let subject = group.carrier.unwrap_or(first);
    let path = program.def_path(subject);
    let at = program.locate_name(subject)?;
    let file = at.path_from(&setting.workspace[package].root);
    let (own, qualifier) =
        (path[path.len() - 1].to_snake_case(), path[path.len().saturating_sub(2)].to_snake_case());
    let qualifier = if qualifier == own { path[0].to_string() } else { qualifier };
    let is_vague = program[subject].owner.is_some() && (own.starts_with("new") || own.len() <= 5)
        || matches!(own.as_str(), "options" | "config" | "builder");
    let params = surveyed
        .draft
        .params
        .iter()
        .zip(&surveyed.is_closed)
        .map(|(spec, &is_auto)| ProposedParam { spec: spec.clone(), is_auto });
    (!calls.is_empty()).then(|| Proposal {
        name: if is_vague { format!("{qualifier}_{own}") } else { own },
        package: setting.workspace[package].name.clone(),
        calls,
        params: params.collect(),
        tests: surveyed.tests.iter().sum(),
        summary: format!("The options of `{}` in {}.", path[path.len() - 1], file.escape_debug()),
        qualifier,
    })
}

pub(super) fn make_names_distinct(proposals: &mut [Proposal]) {
    let mut taken = FxHashSet::default();
    for proposal in proposals {
        let qualified = format!("{}_{}", proposal.qualifier, proposal.name);
        let numbered = (2..).map(|number: usize| format!("{qualified}_{number}"));
        let mut names = [proposal.name.clone(), qualified.clone()].into_iter().chain(numbered);
        proposal.name = names
            .find(|name| taken.insert((proposal.package.clone(), name.clone())))
            .expect("there are numbers enough");
    }
}

impl Proposal {
    /// Its tables for `covaudit.toml`.
    pub fn to_toml(&self) -> String {
        let (name, calls) =
            (key(&self.name), self.calls.iter().map(|call| quoted(call)).collect::<Vec<_>>());
        let call =
            if let [only] = &calls[..] { only.clone() } else { list("call = ".len(), &calls) };
        let mut text =
            format!("# {}\n[space.{name}]\ncall = {call}\n\n[space.{name}.params]\n", self.summary);
        for ProposedParam { spec, is_auto } in &self.params {
            let name = key(&spec.name.text);
            let keys = [
                ("from", spec.from.as_ref().map(|from| quoted(&from.text))),
                ("default", spec.default.as_ref().map(|default| value(&default.text))),
            ];
            let keys: String = keys
                .iter()
                .filter_map(|(key, value)| Some(format!("{key} = {}, ", value.as_ref()?)))
                .collect();
            let entries: Vec<_> = spec.values.iter().flatten().map(entry).collect();
            let values = if *is_auto {
                quoted("auto")
            } else {
                list(name.len() + keys.len() + 16, &entries)
            };
            let line =
                if keys.is_empty() { values } else { format!("{{ {keys}values = {values} }}") };
            writeln!(text, "{name} = {line}").expect("a string takes any text");
        }
        text
    }
}

fn entry(entry: &Entry) -> String {
    let Some(class) = &entry.class else { return value(&entry.label.text) };
    let example = class
        .example
        .as_ref()
        .map_or_default(|example| format!(", example = {}", quoted(&example.text)));
    format!(
        "{{ name = {}, match = {}{example} }}",
        quoted(&entry.label.text),
        quoted(&class.pattern.text)
    )
}

/// TOML has booleans and integers of its own; anything else is Rust in a string.
fn value(source: &str) -> String {
    if source.parse::<i64>().is_ok() || source.parse::<bool>().is_ok() {
        source.into()
    } else {
        quoted(source)
    }
}

fn list(indent: usize, items: &[String]) -> String {
    match format!("[{}]", items.join(", ")) {
        line if indent + line.len() <= MAX_LINE => line,
        _ => format!("[\n  {},\n]", items.join(",\n  ")),
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn key(name: &str) -> String {
    if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        name.into()
    } else {
        quoted(name)
    }
}
