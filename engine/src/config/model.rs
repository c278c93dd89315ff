//! Builds what a [`SpaceConfig`] declares, and gives each complaint of `space` and `cover` its place.

use super::rule::Scope;
use super::spelling::scalar;
use super::syntax::Parser;
use super::{ConfigError, SpaceConfig, StrengthConfig};
use crate::cover::{Goal, GoalError, Group, Rejections, Strength};
use crate::prose;
use crate::scan::{self, Entry};
use crate::space::{
    Fault, Param, ParamId, Row, Rule, RuleId, RuleKind, Scalar, Space, SpaceError, Value,
};
use crate::text::Location;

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
            let rejections = Rejections::new(&space).map_err(|error| self.goal_error(&error))?;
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
            let kind = if rule.kind == RuleKind::Forbid { "forbid" } else { "require" };
            format!("{kind} `{}`", prose::abridged(&rule.when.text))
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
    fn entries(&self, param: ParamId) -> impl Iterator<Item = &Entry> {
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
            check_distinct(&param, &entries.iter().chain(&spec.invalid).collect::<Vec<_>>())?;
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

    fn space_error(&self, error: &SpaceError, params: &[Param]) -> ConfigError {
        let param_at = |param: &ParamId| {
            self.params.as_ref().map_or(&self.name, |params| &params[param.0].spec.name).at.clone()
        };
        let plain = |at| ConfigError::new(at, error.to_string());
        match error {
            SpaceError::NoParams | SpaceError::TooManyParams { .. } => plain(self.name.at.clone()),
            SpaceError::DuplicateParam { param } | SpaceError::NoValues { param } => {
                plain(param_at(param))
            }
            SpaceError::TooManyValues { param, .. } => {
                plain(param_at(param)).help("group them into classes")
            }
            SpaceError::DuplicateValue { param, value } => {
                let at = self
                    .entries(*param)
                    .nth(value.0)
                    .map_or_else(|| param_at(param), |entry| entry.label.at.clone());
                let param = &params[param.0];
                ConfigError::new(
                    at,
                    format!("`{}` has the value `{}` twice", param.name, param.value(*value).label),
                )
                .help("remove one")
            }
            SpaceError::NoValidRow { rules } => {
                let message = format!(
                    "the space `{}` has no valid row: all break {}",
                    self.name.text,
                    self.describe_rules(rules)
                );
                ConfigError::new(self.rule_at(rules), message).help(
                    "loosen a rule: `forbid` says what must not hold, and `require` what must",
                )
            }
            SpaceError::Fault { rule, fault, at } => {
                let values = at.values().iter().map(|&(id, value)| {
                    format!("{} = {}", params[id.0].name, params[id.0].value(value).label)
                });
                let place = if at.values().is_empty() {
                    String::new()
                } else {
                    format!(" at {}", prose::list(values))
                };
                ConfigError::new(self.rule_at(&[*rule]), format!("{error}{place}")).help(match fault {
                    Fault::DivisionByZero | Fault::Overflow => "guard it with `&&` or `if`, or forbid these values",
                    Fault::Type => "only numbers, characters and strings have an order; test a class or variant with `==` or `matches!`",
                    Fault::NotBoolean => "compare the value with something, and give a `match` an arm for every value",
                })
            }
            SpaceError::RuleTooLarge { rule } => {
                plain(self.rule_at(&[*rule])).help("split it into smaller rules")
            }
            SpaceError::TooHard { rules } => {
                plain(self.rule_at(rules)).help("simplify them, or split the space")
            }
        }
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
                let param = scope.param(&name.text, 0..0).map_err(|fault| fault.within(name))?;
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

    fn goal_error(&self, error: &GoalError) -> ConfigError {
        let strength_at = |group: &Option<usize>| {
            let strength =
                group.map_or(self.strength.as_ref(), |group| Some(&self.stronger[group].strength));
            strength.map_or(&self.name.at, |strength| &strength.at).clone()
        };
        let (at, help) = match error {
            GoalError::StrengthTooHigh { group, params, .. } => {
                (strength_at(group), format!("lower the strength to {params} or less"))
            }
            GoalError::TooLarge { group, fits: Some(fits), .. } => {
                (strength_at(group), format!("lower the strength to {fits}"))
            }
            GoalError::TooLarge { group, .. } => {
                (strength_at(group), "use fewer parameters or values".to_owned())
            }
            GoalError::TooHard { rules } => {
                (self.rule_at(rules), "simplify them, or split the space".to_owned())
            }
        };
        ConfigError::new(at, error.to_string()).help(help)
    }

    fn rule_at(&self, rules: &[RuleId]) -> Location {
        rules.last().map_or(&self.name, |rule| &self.rules[rule.0].when).at.clone()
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
fn check_distinct(param: &Param, entries: &[&Entry]) -> Result<(), ConfigError> {
    let is_string = |index: usize| entries[index].label.at.text().starts_with(['"', '\'']);
    let values: Vec<_> =
        param.values.iter().chain(&param.invalid).take(crate::space::MAX_VALUES).collect();
    for (index, value) in values.iter().enumerate().filter(|(_, value)| value.scalar.is_some()) {
        let is_same = |&other: &usize| {
            values[other].scalar == value.scalar && !(is_string(other) && is_string(index))
        };
        if let Some(other) =
            (0..index).find(is_same).filter(|&other| values[other].label != value.label)
        {
            let message = format!(
                "`{}` has one value twice, as `{}` and `{}`",
                param.name, values[other].label, value.label
            );
            return Err(
                ConfigError::new(entries[index].label.at.clone(), message).help("remove one")
            );
        }
    }
    Ok(())
}
