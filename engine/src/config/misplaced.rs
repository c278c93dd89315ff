//! Finds a key of a space that was written below `[space.NAME.params]`.
//!
//! TOML gives a key to the last header above it, so a `forbid` added at the end of a file would
//! quietly become a parameter. Any of these names can still be one, as `{ values = […] }`.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

/// The place of the first such key.
pub fn key_among_params(space: &DeValue) -> Option<Range<usize>> {
    let params = space.get("params")?.get_ref().as_table()?;
    let is_of_the_space = |key: &str, value: &DeValue| match (key, value) {
        ("strength" | "fail-under", DeValue::Integer(_) | DeValue::Float(_)) => true,
        ("call" | "template", DeValue::String(text)) => text != "auto",
        ("forbid" | "require", DeValue::Array(list)) => {
            list.iter().any(|item| is_no_class(item.get_ref()) || is_rule(item.get_ref(), params))
        }
        ("rows" | "must-include" | "stronger", DeValue::Array(list)) => {
            list.iter().any(|item| is_no_class(item.get_ref()))
        }
        _ => false,
    };
    let keys = params.iter().filter(|(key, value)| is_of_the_space(key.get_ref(), value.get_ref()));
    keys.map(|(key, _)| key.span()).min_by_key(|place| place.start)
}

/// A table that is not a class, the only table that a list of values holds.
fn is_no_class(item: &DeValue) -> bool {
    item.is_table() && item.get("match").is_none()
}

/// A string that applies an operator or a method to one of `params`.
fn is_rule(item: &DeValue, params: &DeTable) -> bool {
    let Some(text) = item.as_str() else { return false };
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    text.contains(['=', '<', '>', '!', '&', '|', '('])
        && words
            .any(|word| params.contains_key(word) || params.contains_key(&*word.replace('_', "-")))
}
