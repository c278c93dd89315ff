//! Turns TOML into a [`Config`], checking all that can be checked without the crate's source.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::shape::{At, Literal, Named, reword};
use super::{
    Config, ConfigError, GroupConfig, ParamConfig, RowConfig, RuleConfig, Settings, SpaceConfig,
    StrengthConfig, format, misplaced,
};
use crate::scan::{Class, Entry, ParamSpec, Written};
use crate::space::RuleKind;
use crate::text::{Location, SourceText};

/// The most commas, braces, dots and lines of a config. Parsed TOML takes up to a kilobyte for each.
const MAX_ENTRIES: usize = 1_000_000;

impl Config {
    /// Reads a `covaudit.toml`.
    pub fn parse(file: &Arc<SourceText>) -> Result<Self, ConfigError> {
        let reader = Reader { file };
        reader.config(reader.document()?)
    }

    /// Reads `[SECTION.metadata.covaudit]` from a `Cargo.toml`, if it is there.
    pub fn parse_manifest(
        file: &Arc<SourceText>,
        section: &str,
    ) -> Result<Option<Self>, ConfigError> {
        if !file.text().contains("covaudit") {
            return Ok(None);
        }
        let reader = Reader { file };
        let path = [section, "metadata", "covaudit"];
        let table =
            path.iter().try_fold(reader.document()?, |mut table, key| take(&mut table, key));
        table.map(|table| reader.config(table)).transpose()
    }
}

type Node<'a> = Spanned<DeValue<'a>>;

fn take<'a>(table: &mut Node<'a>, key: &str) -> Option<Node<'a>> {
    match table.get_mut() {
        DeValue::Table(table) => table.remove(key),
        _ => None,
    }
}

struct Reader<'a> {
    file: &'a Arc<SourceText>,
}

impl<'a> Reader<'a> {
    fn document(&self) -> Result<Node<'a>, ConfigError> {
        self.check_size()?;
        let table = DeTable::parse(self.file.text()).map_err(|error| self.syntax_error(&error))?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    fn check_size(&self) -> Result<(), ConfigError> {
        let entries = self.file.text().bytes().filter(|byte| b",{.\n".contains(byte)).count();
        if entries <= MAX_ENTRIES {
            return Ok(());
        }
        let message =
            format!("this config has about {entries} entries, and the limit is {MAX_ENTRIES}");
        Err(ConfigError::new(self.at(0..0), message).help("list fewer values or rows"))
    }

    fn config(&self, mut table: Node<'a>) -> Result<Config, ConfigError> {
        let spaces = take(&mut table, "space");
        let file: format::File = self.deserialize(table)?;
        let settings =
            Settings { fail_under: file.fail_under, lints: file.lints.unwrap_or_default() };
        let mut config = Config { file: Arc::clone(self.file), settings, spaces: Vec::new() };
        let Some(spaces) = spaces else { return Ok(config) };
        let at = self.at(spaces.span());
        let DeValue::Table(spaces) = spaces.into_inner() else {
            return Err(
                ConfigError::new(at, "`space` must be a table").help("write `[space.NAME]`")
            );
        };
        let mut spaces: Vec<_> = spaces.into_iter().collect();
        spaces.sort_by_key(|(name, _)| name.span().start);
        for (name, space) in spaces {
            let name = Written { at: self.at(name.span()), text: name.into_inner().into_owned() };
            let space = self.space(name.clone(), space);
            config.spaces.push((name, space.map(Arc::new)));
        }
        Ok(config)
    }

    fn deserialize<T: Deserialize<'a>>(&self, node: Node<'a>) -> Result<T, ConfigError> {
        T::deserialize(ValueDeserializer::from(node)).map_err(|error| self.toml_error(&error))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let at = self.at(error.span().unwrap_or_default());
        // Text copied from a page or a chat has spaces and quotes that only look plain.
        let nearby = self.file.text()[at.range.start..].chars().take(at.text().chars().count() + 1);
        let help = nearby.take_while(|&c| c != '\n').find(|c| !c.is_ascii()).map(|stray| {
            format!(
                "there is a U+{:04X} here, which TOML takes only within plain quotes",
                stray as u32
            )
        });
        ConfigError { help, is_syntax: true, ..ConfigError::new(at, error.message().trim_end()) }
    }

    fn toml_error(&self, error: &toml::de::Error) -> ConfigError {
        let (message, choices) = reword(error.message().trim_end());
        let error = ConfigError::new(self.at(error.span().unwrap_or_default()), message);
        match choices.as_deref() {
            Some(["auto"]) => {
                let help = format!("write \"auto\", or a list such as [{}]", error.at.text());
                ConfigError::new(error.at, "a parameter needs a list of values").help(help)
            }
            _ if error.message.contains("toml_private_datetime") => {
                ConfigError::new(error.at, "a TOML date is no value here").help("put it in quotes")
            }
            Some(choices) => {
                let is_in_a_space = choices.contains(&"must-include");
                let lead = if is_in_a_space {
                    "a parameter belongs in `params`; the keys of a space are"
                } else {
                    "the choices are"
                };
                error.suggest(lead, choices.iter().copied())
            }
            None => error,
        }
    }

    fn space(&self, name: Written, space: Node<'a>) -> Result<SpaceConfig, ConfigError> {
        if let Some(key) = misplaced::key_among_params(space.get_ref()) {
            let at = self.at(key);
            let message = format!("`{}` stands among the parameters", at.text());
            let help =
                format!("move it above the `params` table, under `[space.{}]`", name.at.text());
            return Err(ConfigError::new(at, message).help(help));
        }
        let space: format::Space = self.deserialize(space)?;
        let calls = match space.call {
            None => Vec::new(),
            Some(At { value: format::Calls::One(value), range }) => {
                vec![self.text(At { value, range })]
            }
            Some(At { value: format::Calls::Several(calls), range }) if calls.is_empty() => {
                let error = ConfigError::new(self.at(range), "`call` lists no function");
                return Err(error.help("name one, or leave `call` out to only generate cases"));
            }
            Some(At { value: format::Calls::Several(calls), .. }) => self.texts(calls),
        };
        let forbid =
            space.forbid.into_iter().flatten().map(|rule| self.rule(rule, RuleKind::Forbid));
        let require =
            space.require.into_iter().flatten().map(|rule| self.rule(rule, RuleKind::Require));
        let params = space.params.map(|Named(params)| {
            params
                .into_iter()
                .map(|(name, param)| self.param(name, param))
                .collect::<Result<Vec<_>, _>>()
        });
        let params = params.transpose()?;
        if params.as_ref().map_or(calls.is_empty(), Vec::is_empty) {
            let error =
                ConfigError::new(name.at, format!("the space `{}` has no parameters", name.text));
            return Err(
                error.help("list them in its `params` table, or give only a `call` to infer them")
            );
        }
        let group = |At { value: group, range }: At<format::Group>| GroupConfig {
            at: self.at(range),
            params: self.texts(group.params),
            strength: self.strength(group.strength),
        };
        Ok(SpaceConfig {
            name,
            calls,
            strength: space.strength.map(|strength| self.strength(strength)),
            fail_under: space.fail_under,
            rules: forbid.chain(require).collect(),
            stronger: space.stronger.into_iter().flatten().map(group).collect(),
            template: space.template.map(|template| self.text(template)),
            params,
            rows: self.rows(space.rows)?,
            must_include: self.rows(space.must_include)?,
        })
    }

    fn rule(&self, rule: At<format::Rule>, kind: RuleKind) -> RuleConfig {
        let (when, reason, rejected) = match rule.value {
            format::Rule::Plain(value) => (At { value, range: rule.range }, None, false),
            format::Rule::Explained(rule) => (rule.when, rule.reason, rule.rejected),
        };
        RuleConfig { kind, when: self.text(when), reason, rejected }
    }

    fn param(
        &self,
        name: At<String>,
        param: At<format::Param>,
    ) -> Result<ParamConfig, ConfigError> {
        let name = self.text(name);
        let mut spec =
            ParamSpec { name, from: None, default: None, values: None, invalid: Vec::new() };
        let values = match param.value {
            format::Param::Auto(_) => None,
            format::Param::Listed(value) => Some(At { value, range: param.range }),
            format::Param::Detailed(param) => {
                spec.from = param.from.map(|from| self.text(from));
                spec.default = param.default.map(|default| self.literal(default)).transpose()?;
                spec.invalid = self.entries(param.invalid.map_or_default(|list| list.value))?;
                param.values.and_then(|At { value, range }| match value {
                    format::Values::Auto(_) => None,
                    format::Values::Listed(value) => Some(At { value, range }),
                })
            }
        };
        let Some(values) = values else { return Ok(ParamConfig { spec, values_at: None }) };
        let values_at = self.at(values.range);
        if values.value.is_empty() {
            let error = ConfigError::new(values_at, format!("`{}` has no values", spec.name.text));
            return Err(error.help("list at least one, or remove the parameter"));
        }
        spec.values = Some(self.entries(values.value)?);
        Ok(ParamConfig { spec, values_at: Some(values_at) })
    }

    fn entries(&self, values: Vec<At<format::Value>>) -> Result<Vec<Entry>, ConfigError> {
        let entry = |At { value, range }| match value {
            format::Value::Plain(value) => {
                Ok(Entry { label: self.literal(At { value, range })?, class: None })
            }
            format::Value::Class(class) => {
                let pattern = self.literal(class.pattern)?;
                let example = class.example.map(|example| self.literal(example)).transpose()?;
                Ok(Entry { label: self.text(class.name), class: Some(Class { pattern, example }) })
            }
        };
        values.into_iter().map(entry).collect()
    }

    fn rows(&self, rows: Option<Vec<At<Named<Literal>>>>) -> Result<Vec<RowConfig>, ConfigError> {
        let row = |At { value: Named(cells), range }| {
            let cells =
                cells.into_iter().map(|(name, value)| Ok((self.text(name), self.literal(value)?)));
            Ok(RowConfig { at: self.at(range), cells: cells.collect::<Result<_, ConfigError>>()? })
        };
        rows.into_iter().flatten().map(row).collect()
    }

    /// TOML spells numbers as Rust does, but for a leading `+`, `inf` and `nan`.
    fn literal(&self, literal: At<Literal>) -> Result<Written, ConfigError> {
        let at = self.at(literal.range);
        let text = match literal.value {
            Literal::Text(text) => text,
            Literal::Bare => at.text().trim_start_matches('+').to_owned(),
        };
        let constant = match at.text().trim_start_matches('+') {
            "inf" => "INFINITY",
            "-inf" => "NEG_INFINITY",
            "nan" | "-nan" => "NAN",
            _ => return Ok(Written { text, at }),
        };
        let error = ConfigError::new(at, format!("Rust has no literal `{text}`"));
        Err(error.help(format!("write \"f64::{constant}\" or \"f32::{constant}\"")))
    }

    fn strength(&self, strength: At<usize>) -> StrengthConfig {
        StrengthConfig { value: strength.value, at: self.at(strength.range) }
    }

    fn texts(&self, texts: Vec<At<String>>) -> Vec<Written> {
        texts.into_iter().map(|text| self.text(text)).collect()
    }

    fn text(&self, text: At<String>) -> Written {
        Written { text: text.value, at: self.at(text.range) }
    }

    fn at(&self, range: Range<usize>) -> Location {
        let text = self.file.text();
        Location::new(
            self.file,
            text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end),
        )
    }
}
