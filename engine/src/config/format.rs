//! The keys of `covaudit.toml`. Doc comments here are the descriptions in its JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;

use super::shape::{At, Literal, Named, shapes};
use super::{Lints, Percent};

/// Declares the options whose combinations a crate's tests should try.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
#[schemars(title = "covaudit.toml")]
pub struct File {
    /// The percentage of feasible interactions that each space must cover.
    pub fail_under: Option<Percent>,
    /// The level of each kind of finding.
    pub lints: Option<Lints>,
    /// The spaces, by name.
    #[expect(dead_code, reason = "each space is read by itself, so that its errors stay its own")]
    pub space: Option<Named<Space>>,
}

/// The options of one function, builder or config struct.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table such as [space.NAME]")]
pub struct Space {
    /// The function or method that takes the options, or a list of them.
    pub call: Option<At<Calls>>,
    /// How many parameters an interaction has: 2 for pairs, the default.
    #[schemars(range(min = 1))]
    pub strength: Option<At<usize>>,
    /// The percentage of feasible interactions that this space must cover.
    pub fail_under: Option<Percent>,
    /// Rust boolean expressions that no valid row satisfies.
    pub forbid: Option<Vec<At<Rule>>>,
    /// Rust boolean expressions that every valid row satisfies.
    pub require: Option<Vec<At<Rule>>>,
    /// Groups of parameters to cover at a higher strength.
    pub stronger: Option<Vec<At<Group>>>,
    /// The body of a generated test, with a `$name` for each parameter.
    pub template: Option<At<String>>,
    /// The parameters, by name. Without this table they are inferred from the code.
    pub params: Option<Named<Param>>,
    /// Tests that the scanner cannot reach. They count, and are shown as declared.
    pub rows: Option<Vec<At<Named<Literal>>>>,
    /// Cases that `generate` puts first, completing partial ones.
    pub must_include: Option<Vec<At<Named<Literal>>>>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Calls {
    One(String),
    Several(Vec<At<String>>),
}
shapes!(Calls, "a path or a list of paths", text: Calls::One, list: Calls::Several);

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Rule {
    Plain(String),
    Explained(ExplainedRule),
}
shapes!(Rule, "an expression in a string, or { when = \"…\", reason = \"…\" }",
    text: Rule::Plain, table: Rule::Explained);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainedRule {
    /// A Rust boolean expression over the parameters.
    pub when: At<String>,
    /// Why, as reports show it.
    pub reason: Option<String>,
    /// The function must refuse what this rule excludes, and a test must show it.
    #[serde(default)]
    pub rejected: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "{ params = [\"…\"], strength = 3 }")]
pub struct Group {
    /// The names of the group's parameters.
    pub params: Vec<At<String>>,
    /// How many of them an interaction has.
    #[schemars(range(min = 1))]
    pub strength: At<usize>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Param {
    Auto(Auto),
    Listed(Vec<At<Value>>),
    Detailed(DetailedParam),
}
shapes!(Param, "a list of values, \"auto\", or { values = […] }",
    text: Param::Auto, list: Param::Listed, table: Param::Detailed);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DetailedParam {
    /// The argument, generic parameter, field or setter that carries it, if its name differs.
    pub from: Option<At<String>>,
    /// Its value where a test never sets it and the source does not tell.
    pub default: Option<At<Literal>>,
    /// Its values; `"auto"` if left out.
    pub values: Option<At<Values>>,
    /// Values that the function must refuse.
    pub invalid: Option<At<Vec<At<Value>>>>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Values {
    Auto(Auto),
    Listed(Vec<At<Value>>),
}
shapes!(Values, "a list of values, or \"auto\"", text: Values::Auto, list: Values::Listed);

/// Takes the values from the type: a `bool`, an enum, or an `Option` of those.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    Auto,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Value {
    Plain(Literal),
    Class(Class),
}
shapes!(Value, "a string, a number, a boolean, or { name = \"…\", match = \"…\" }",
    text: Value::Plain, bare: Value::Plain(Literal::Bare), table: Value::Class);

/// A set of values that count as one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Class {
    /// How rules and reports call it.
    pub name: At<String>,
    /// A Rust pattern. The first class that matches wins, and `_` takes the rest.
    #[serde(rename = "match")]
    pub pattern: At<Literal>,
    /// The value that generated cases use.
    pub example: Option<At<Literal>>,
}
