//! Reads `covaudit.toml` and package metadata, and turns what they declare into spaces.
//!
//! Invariant: every error points at the text that causes it, and an error in one space leaves the
//! others readable.

mod complaints;
mod error;
mod format;
mod misplaced;
mod model;
mod read;
mod rows;
mod rule;
mod settings;
mod shape;
mod spelling;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use error::ConfigError;
pub use model::Model;
pub use settings::{LintLevel, Lints, NotAPercentage, Percent, Settings};

use crate::scan::{ParamSpec, Subject, Written};
use crate::space::RuleKind;
use crate::text::{Location, SourceText};

/// The name of the config beside a `Cargo.toml`.
pub const FILE_NAME: &str = "covaudit.toml";

/// One `covaudit.toml`, or the metadata table of one manifest.
#[derive(Clone, Debug)]
pub struct Config {
    pub file: Arc<SourceText>,
    pub settings: Settings,
    /// By name, in the order of the file.
    pub spaces: Vec<(Written, Result<Arc<SpaceConfig>, ConfigError>)>,
}

/// One `[space.NAME]`, as written.
#[derive(Clone, Debug, PartialEq)]
pub struct SpaceConfig {
    pub name: Written,
    /// Empty in a space that is only generated from, or measured with declared rows.
    pub calls: Vec<Written>,
    pub strength: Option<StrengthConfig>,
    pub fail_under: Option<Percent>,
    /// `forbid` before `require`; reports number them from 1.
    pub rules: Vec<RuleConfig>,
    pub stronger: Vec<GroupConfig>,
    pub template: Option<Written>,
    /// `None` infers them all.
    pub params: Option<Vec<ParamConfig>>,
    pub rows: Vec<RowConfig>,
    pub must_include: Vec<RowConfig>,
}

impl SpaceConfig {
    /// What the scanner should look for, if the space has a `call`.
    pub fn subject(&self, package: Option<&str>) -> Option<Subject> {
        (!self.calls.is_empty()).then(|| Subject {
            package: package.map(str::to_owned),
            calls: self.calls.clone(),
            params: self
                .params
                .as_ref()
                .map(|params| params.iter().map(|param| param.spec.clone()).collect()),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct StrengthConfig {
    pub value: usize,
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RuleConfig {
    pub kind: RuleKind,
    pub when: Written,
    pub reason: Option<String>,
    pub rejected: bool,
}

/// One entry of `stronger`.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupConfig {
    pub at: Location,
    pub params: Vec<Written>,
    pub strength: StrengthConfig,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParamConfig {
    pub spec: ParamSpec,
    /// The list of values, from `[` to `]`; `None` for `"auto"`.
    pub values_at: Option<Location>,
}

/// One entry of `rows` or `must-include`.
#[derive(Clone, Debug, PartialEq)]
pub struct RowConfig {
    pub at: Location,
    /// Parameters and their values.
    pub cells: Vec<(Written, Written)>,
}

/// `tables` as they should follow the config `old`: after a blank line, and with its line ends.
pub fn continuing(old: &str, tables: &str) -> String {
    let gap = match old.trim_start_matches('\u{feff}') {
        "" => "",
        old if old.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let text = format!("{gap}{}\n", tables.trim());
    if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

/// The JSON Schema of `covaudit.toml`.
pub fn schema() -> serde_json::Value {
    let mut settings = schemars::generate::SchemaSettings::draft07();
    // TOML has no null: an optional key is one that may be left out.
    settings.transforms.push(Box::new(schemars::transform::RecursiveTransform(drop_null)));
    settings.into_generator().into_root_schema_for::<format::File>().to_value()
}

fn drop_null(schema: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(serde_json::Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}
