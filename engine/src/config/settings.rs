//! What a config says about passing and failing: the gate and the lint levels.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub fail_under: Option<Percent>,
    pub lints: Lints,
}

impl Settings {
    /// These settings, with `outer` filling in what they leave open.
    pub fn or(self, outer: Self) -> Self {
        let (own, other) = (self.lints, outer.lints);
        let lints = Lints {
            forbidden_row: own.forbidden_row.or(other.forbidden_row),
            out_of_domain: own.out_of_domain.or(other.out_of_domain),
            unresolved: own.unresolved.or(other.unresolved),
            pending: own.pending.or(other.pending),
            unreadable_file: own.unreadable_file.or(other.unreadable_file),
            missing: own.missing.or(other.missing),
        };
        Self { fail_under: self.fail_under.or(outer.fail_under), lints }
    }
}

/// The level of each kind of finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table such as [lints]")]
pub struct Lints {
    /// A call breaks a rule and does not expect to fail. Denied by default.
    pub forbidden_row: Option<LintLevel>,
    /// A call passes a value that its parameter does not list. Warns by default.
    pub out_of_domain: Option<LintLevel>,
    /// A value, or whether a call runs, cannot be read from the code. Warns by default.
    pub unresolved: Option<LintLevel>,
    /// A test reaches `todo!()` or `unimplemented!()`. Warns by default.
    pub pending: Option<LintLevel>,
    /// A source file cannot be read or parsed. Warns by default.
    pub unreadable_file: Option<LintLevel>,
    /// No test covers an interaction. By default a note, which only the gate makes a failure.
    pub missing: Option<LintLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LintLevel {
    Allow,
    Warn,
    Deny,
}

/// A percentage from 0 to 100, held as an integer so that the gate compares exact counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(u64);

impl Percent {
    const ONE: u64 = 1_000_000_000;

    /// The least count out of `total` that reaches this percentage.
    pub fn of(self, total: u64) -> u64 {
        (u128::from(total) * u128::from(self.0)).div_ceil(u128::from(100 * Self::ONE)) as u64
    }

    /// `part` of `total`, rounded down to a tenth, so that 100 means all.
    pub fn floor(part: u64, total: u64) -> Self {
        let tenths = (u128::from(part) * 1000).checked_div(total.into()).unwrap_or(1000);
        Self(tenths as u64 * (Self::ONE / 10))
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE as f64
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a number from 0 to 100")]
pub struct NotAPercentage;

impl TryFrom<f64> for Percent {
    type Error = NotAPercentage;

    fn try_from(number: f64) -> Result<Self, NotAPercentage> {
        let scaled = (number * Self::ONE as f64).round() as u64;
        (0.0..=100.0).contains(&number).then_some(Self(scaled)).ok_or(NotAPercentage)
    }
}

impl FromStr for Percent {
    type Err = NotAPercentage;

    fn from_str(text: &str) -> Result<Self, NotAPercentage> {
        let number = text.trim_suffix('%');
        number.parse::<f64>().map_err(|_| NotAPercentage)?.try_into()
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}%", self.to_f64()))
    }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(input).map_err(|_| NotAPercentage);
        number.and_then(Self::try_from).map_err(de::Error::custom)
    }
}

impl JsonSchema for Percent {
    fn schema_name() -> Cow<'static, str> {
        "Percent".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0, "maximum": 100 })
    }
}
