//! Reads the rows that a config lists, and the combinations that a user asks about.

use super::rule::Scope;
use super::syntax::{Fault, Parser};
use super::{ConfigError, Model, RowConfig, SpaceConfig};
use crate::prose;
use crate::space::{ParamId, Row, Space};

impl SpaceConfig {
    /// `key` is `rows` or `must-include`.
    pub(super) fn rows(
        &self,
        key: &str,
        rows: &[RowConfig],
        space: &Space,
        scope: &Scope,
    ) -> Result<Vec<Row>, ConfigError> {
        let numbered = rows.iter().zip(1..).map(|(row, number)| {
            let named = |error: ConfigError| ConfigError {
                message: format!("row {number} of `{key}`: {}", error.message),
                ..error
            };
            self.row(row, space, scope).map_err(named)
        });
        numbered.collect()
    }

    fn row(&self, written: &RowConfig, space: &Space, scope: &Scope) -> Result<Row, ConfigError> {
        let mut row = Row::unknown(space.params().len());
        for (name, value) in &written.cells {
            let param = unset_param(scope, &row, &name.text).map_err(|fault| fault.within(name))?;
            let domain = scope.domain(param);
            let values = || {
                format!(
                    "its values are {}",
                    prose::code_list(domain.param.values.iter().map(|value| &value.label))
                )
            };
            let id = domain.resolve(scope.parser, &value.text).map_err(|fault| {
                let error = fault.within(value);
                match error.help.as_ref().filter(|help| help.starts_with("did you mean")) {
                    Some(typo) => error.clone().help(format!("{}; {typo}", values())),
                    None => error,
                }
            })?;
            if domain.param.is_invalid(id) {
                let message = format!("`{}` is an invalid value of `{}`", value.text, name.text);
                return Err(ConfigError::new(value.at.clone(), message).help(values()));
            }
            row.set(param, Some(id));
        }
        match space.complete(&row, None) {
            Ok(_) => Ok(row),
            Err(exclusion) => {
                let message = format!("it breaks {}", self.describe_rules(&exclusion.rules));
                Err(ConfigError::new(written.at.clone(), message)
                    .help("change the row, or the rule"))
            }
        }
    }
}

impl Model {
    /// The partial row that has these values, each a parameter's name and a value's spelling.
    pub fn row(&self, values: &[(String, String)]) -> Result<Row, String> {
        let params = self.space.params();
        let labels = params
            .iter()
            .flat_map(|param| param.values.iter().chain(&param.invalid))
            .map(|value| &value.label);
        let longest = labels.chain(values.iter().map(|(_, value)| value)).map(String::len).max();
        Parser::run(longest.unwrap_or(0), |parser| {
            let (scope, mut row) = (Scope::new(parser, params), Row::unknown(params.len()));
            for (name, value) in values {
                let param = unset_param(&scope, &row, name)?;
                row.set(param, Some(scope.domain(param).resolve(parser, value)?));
            }
            Ok(row)
        })
        .map_err(|fault: Fault| fault.to_string())
    }
}

/// The parameter of this name, which `row` must not know yet.
fn unset_param(scope: &Scope, row: &Row, name: &str) -> Result<ParamId, Fault> {
    let param = scope.param(name)?;
    match row.get(param) {
        Some(_) => Err(Fault::whole(format!("`{name}` is given twice"))),
        None => Ok(param),
    }
}
