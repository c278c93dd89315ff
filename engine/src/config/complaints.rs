//! Gives each complaint of `space` and `cover` its place in the config, and its mend.

use super::{ConfigError, SpaceConfig};
use crate::cover::GoalError;
use crate::prose;
use crate::space::{Fault, Param, ParamId, RuleId, SpaceError};
use crate::text::Location;

impl SpaceConfig {
    pub(super) fn space_error(&self, error: &SpaceError, params: &[Param]) -> ConfigError {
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

    pub(super) fn goal_error(&self, error: &GoalError) -> ConfigError {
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
