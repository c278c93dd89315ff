//! Builds the space, goal and rows that a [`SpaceConfig`] declares.

use rustc_hash::FxHashMap;

use super::rule::Scope;
use super::spelling::scalar;
use super::syntax::Parser;
use super::{ConfigError, SpaceConfig, StrengthConfig};
use crate::cover::{Goal, Group, Rejections, Strength};
use crate::prose;
use crate::scan::{self, Entry};
use crate::space::{MAX_VALUES, Param, ParamId, Row, Rule, RuleId, Scalar, Space, Value};

/// The most values and rules in all the copies of a space that its rejections need.
const MAX_COPIED: usize = 1_000_000;

/// A space with its feasibility settled. It holds no places, so it outlives edits to other files.
#[derive(Clone, Debug)]
pub struct Model {
    pub space: Space,
    pub goal: Goal,
    pub rejections: Rejections,
    /// One for each of the config's `rows`.
    pub declared: Vec<Row>,
    pub must_include: Vec<Row>,
}

impl Model {
    /// Whether it was built from just these parameters.
    pub fn has_params(&self, scanned: &[scan::Param]) -> bool {
        scanned.iter().map(scanned_param).eq(self.space.params().iter().cloned())
    }
}

impl SpaceConfig {
    /// `scanned` are the parameters as the scanner resolved them, in a space with a `call`.
    /// `strength` overrides the config's.
    pub fn model(
        &self,
        scanned: Option<&[scan::Param]>,
        strength: Option<Strength>,
    ) -> Result<Model, ConfigError> {
        let scanned: Option<Vec<Param>> =
            scanned.map(|params| params.iter().map(scanned_param).collect());
        Parser::run(self.longest_text(scanned.as_deref().unwrap_or_default()), |parser| {
            let params = scanned.map_or_else(|| self.plain_params(parser), Ok)?;
            let space = self.space(parser, params)?;
            let scope = Scope::new(parser, space.params());
            let declared = self.rows("rows", &self.rows, &space, &scope)?;
            let must_include = self.rows("must-include", &self.must_include, &space, &scope)?;
            let goal = self.goal(&space, &scope, strength)?;
            let rejections = self.rejections(&space)?;
            Ok(Model { space: space.clone(), goal, rejections, declared, must_include })
        })
    }

    /// The same rules over wider domains: for each parameter, `extra` values as Rust source, which
    /// follow its valid ones. `None` if the rules cannot judge them.
    pub fn widened(&self, space: &Space, extra: &[Vec<&str>]) -> Option<Space> {
        let longest = extra
            .iter()
            .flatten()
            .map(|text| text.len())
            .fold(self.longest_text(space.params()), usize::max);
        Parser::run(longest, |parser| {
            let widen = |(param, extra): (&Param, &Vec<&str>)| {
                let extra = extra
                    .iter()
                    .map(|&text| Value { label: text.to_owned(), scalar: scalar(parser, text) });
                Param {
                    values: param.values.iter().cloned().chain(extra).collect(),
                    ..param.clone()
                }
            };
            self.space(parser, space.params().iter().zip(extra).map(widen).collect()).ok()
        })
    }

    /// "rule 2 (its reason)", or "rules 1 and 2 together".
    pub fn describe_rules(&self, rules: &[RuleId]) -> String {
        let [only] = rules else {
            return format!(
                "rules {} together",
                prose::list(rules.iter().map(|rule| rule.number()))
            );
        };
        let rule = &self.rules[only.0];
        let why = rule.reason.clone().unwrap_or_else(|| {
            format!("{} `{}`", rule.kind.name(), prose::abridged(&rule.when.text))
        });
        format!("rule {} ({why})", only.number())
    }

    fn longest_text(&self, params: &[Param]) -> usize {
        let rules = self.rules.iter().map(|rule| &rule.when.text);
        let labels = params.iter().flat_map(|param| &param.values).map(|value| &value.label);
        let entries = (0..self.params.as_ref().map_or(0, Vec::len))
            .flat_map(|param| self.entries(ParamId(param)));
        rules
            .chain(labels)
            .chain(entries.map(|entry| &entry.label.text))
            .map(String::len)
            .max()
            .unwrap_or(0)
    }

    /// Valid values, then invalid ones; none for `"auto"`.
    pub fn entries(&self, param: ParamId) -> impl Iterator<Item = &Entry> {
        let spec = self.params.as_ref().map(|params| &params[param.0].spec);
        spec.into_iter().flat_map(|spec| {
            spec.values.iter().flat_map(|values| values.iter().chain(&spec.invalid))
        })
    }

    /// Without a `call` no source gives text a meaning, so what is no literal is a string.
    fn plain_params(&self, parser: &Parser) -> Result<Vec<Param>, ConfigError> {
        let value = |entry: &Entry| {
            let label = entry.label.text.clone();
            let own = || scalar(parser, &label).unwrap_or_else(|| Scalar::Text(label.clone()));
            Value { scalar: entry.class.is_none().then(own), label }
        };
        let mut params = Vec::new();
        for spec in self.params.iter().flatten().map(|param| &param.spec) {
            let Some(entries) = &spec.values else {
                let message = format!(
                    "the values of `{}` cannot be inferred without a `call`",
                    spec.name.text
                );
                return Err(ConfigError::new(spec.name.at.clone(), message)
                    .help("list them, or name the function in `call`"));
            };
            let values = entries.iter().map(value).collect();
            let param = Param {
                name: spec.name.text.clone(),
                values,
                invalid: spec.invalid.iter().map(value).collect(),
            };
            check_distinct(&param, entries.iter().chain(&spec.invalid))?;
            params.push(param);
        }
        Ok(params)
    }

    fn space(&self, parser: &Parser, params: Vec<Param>) -> Result<Space, ConfigError> {
        let scope = Scope::new(parser, &params);
        let rules = self.rules.iter().map(|rule| {
            let expr = scope.rule(&rule.when.text).map_err(|fault| fault.within(&rule.when))?;
            Ok(Rule { kind: rule.kind, expr, reason: rule.reason.clone(), rejected: rule.rejected })
        });
        let rules = rules.collect::<Result<_, ConfigError>>()?;
        Space::new(params.clone(), rules).map_err(|error| self.space_error(&error, &params))
    }

    fn rejections(&self, space: &Space) -> Result<Rejections, ConfigError> {
        let copies = space.params().iter().filter(|param| !param.invalid.is_empty()).count()
            + self.rules.iter().filter(|rule| rule.rejected).count();
        let values = space.params().iter().map(|param| param.values.len() + param.invalid.len());
        let most = MAX_COPIED / (values.sum::<usize>() + self.rules.len());
        if copies > most {
            let message = format!(
                "the space has {copies} `invalid` lists and `rejected` rules, and the limit for its size is {most}"
            );
            return Err(ConfigError::new(self.name.at.clone(), message).help("split the space"));
        }
        Rejections::new(space).map_err(|error| self.goal_error(&error))
    }

    fn goal(
        &self,
        space: &Space,
        scope: &Scope,
        strength: Option<Strength>,
    ) -> Result<Goal, ConfigError> {
        let checked = |strength: &StrengthConfig| {
            let zero = || {
                ConfigError::new(strength.at.clone(), "a strength is at least 1")
                    .help("2 covers pairs, and 3 triples")
            };
            Strength::new(strength.value).ok_or_else(zero)
        };
        let own = self.strength.as_ref().map(checked).transpose()?;
        let default = if space.params().len() == 1 { Strength::VALUES } else { Strength::PAIRS };
        let mut groups = Vec::new();
        for group in &self.stronger {
            let mut params = Vec::new();
            for name in &group.params {
                let param = scope.param(&name.text).map_err(|fault| fault.within(name))?;
                if params.contains(&param) {
                    return Err(ConfigError::new(
                        name.at.clone(),
                        format!("the group lists `{}` twice", name.text),
                    )
                    .help("remove one"));
                }
                params.push(param);
            }
            groups.push(Group { params, strength: checked(&group.strength)? });
        }
        Goal::new(space, strength.or(own).unwrap_or(default), &groups).map_err(|error| {
            let error = self.goal_error(&error);
            let is_overridden =
                strength.is_some() && self.strength.as_ref().is_some_and(|own| own.at == error.at);
            if is_overridden { ConfigError { at: self.name.at.clone(), ..error } } else { error }
        })
    }
}

fn scanned_param(param: &scan::Param) -> Param {
    let value = |value: &scan::DomainValue| Value {
        label: value.entry.label.text.clone(),
        scalar: value.scalar.clone(),
    };
    let (values, invalid) =
        (param.values.iter().map(value).collect(), param.invalid.iter().map(value).collect());
    Param { name: param.name.clone(), values, invalid }
}

/// Finds one value under two spellings. Two strings are told apart by their text, as "3.1" and
/// "3.10" must be.
fn check_distinct<'a>(
    param: &Param,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<(), ConfigError> {
    let mut seen: FxHashMap<String, Vec<&Entry>> = FxHashMap::default();
    for (value, entry) in param.values.iter().chain(&param.invalid).zip(entries).take(MAX_VALUES) {
        let Some(scalar) = &value.scalar else { continue };
        let alike = seen.entry(format!("{scalar:?}")).or_default();
        let twin = alike.iter().find(|other| !(is_string(other) && is_string(entry)));
        if let Some(twin) = twin.filter(|twin| twin.label.text != value.label) {
            let message = format!(
                "`{}` has one value twice, as `{}` and `{}`",
                param.name, twin.label.text, value.label
            );
            return Err(ConfigError::new(entry.label.at.clone(), message).help("remove one"));
        }
        alike.push(entry);
    }
    Ok(())
}

fn is_string(entry: &Entry) -> bool {
    entry.label.at.text().starts_with(['"', '\''])
}
