//! Spells parameters and values as a rule reads them, and text as TOML does.

use proc_macro2::{Ident, Span, TokenTree};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::space::{Param, Scalar, ValueId};

/// A variant's last segment, if that tells it from the parameter's other values; else its label.
pub fn short_label(param: &Param, id: ValueId) -> &str {
    let value = param.value(id);
    let is_path = value.scalar.is_none() && value.label.split("::").all(is_word);
    let Some((_, last)) = value.label.rsplit_once("::").filter(|_| is_path) else {
        return &value.label;
    };
    let labels = param.values.iter().chain(&param.invalid).map(|other| &other.label);
    let alike = labels.filter(|label| label.rsplit("::").next() == Some(last));
    if alike.count() == 1 { last } else { &value.label }
}

pub fn name_in_rule(param: &Param) -> String {
    let name = param.name.replace('-', "_");
    if is_word(&name) && !is_name(&name) { format!("r#{name}") } else { name }
}

/// Any label may stand in a string, so that is the spelling for whatever is not plainly Rust.
pub fn value_in_rule(params: &[Param], param: &Param, id: ValueId) -> String {
    let label = short_label(param, id);
    let is_path = |text: &str| text.split("::").all(is_name);
    let is_number = |text: &str| text.parse::<f64>().is_ok() && !text.starts_with('+');
    let is_simple = |text: &str| is_path(text) || is_number(text) || text.parse::<bool>().is_ok();
    let is_plain = match (&param.value(id).scalar, label.split_once('(')) {
        (Some(Scalar::Text(text)), _) => format!("{text:?}") == label,
        (Some(Scalar::Char(character)), _) => format!("{character:?}") == label,
        (_, Some((path, rest))) => is_path(path) && rest.strip_suffix(')').is_some_and(is_simple),
        (_, None) => is_simple(label) && params.iter().all(|other| other.name != label),
    };
    if is_plain { label.to_owned() } else { format!("{:?}", param.value(id).label) }
}

/// A label as a TOML value: bare if it reads back as the same text.
pub fn toml_value(label: &str) -> String {
    let is_bare = label.parse::<bool>().is_ok()
        || label.parse::<i64>().is_ok_and(|number| number.to_string() == label)
        || label.parse::<f64>().is_ok_and(|n| n.is_finite() && format!("{n:?}") == label);
    if is_bare { label.to_owned() } else { toml_string(label) }
}

/// On one line.
pub fn toml_string(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    let plain = builder.as_basic_pretty().or_else(|| builder.as_literal());
    plain.unwrap_or_else(|| builder.as_basic()).to_toml_value()
}

pub fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_word_char)
}

/// A word that is no keyword.
fn is_name(text: &str) -> bool {
    let is_free = || {
        let word = TokenTree::from(Ident::new(text, Span::call_site()));
        syn::parse2::<Ident>(word.into()).is_ok()
    };
    is_word(text) && (!text.is_ascii() || is_free())
}
