//! Adds a value that a test uses to its parameter's domain.

use super::list;
use super::spelling::toml_value;
use crate::audit::SpaceAudit;
use crate::space::{ParamId, Scalar, Value};
use crate::text::Edit;

/// `source` is the value as Rust. `None` if the parameter has no list, as with `"auto"`.
pub fn add_value(space: &SpaceAudit, param: ParamId, source: &str) -> Option<Vec<Edit>> {
    let values_at = space.config.params.as_ref()?[param.0].values_at.as_ref()?;
    let is_plain_text = |value: &Value| value.scalar == Some(Scalar::Text(value.label.clone()));
    let is_wordlike = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c))
    };
    // Where the list spells strings without Rust's quotes, so does the new value.
    let plain = (source.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')))
        .filter(|text| is_wordlike(text) && text.parse::<bool>().is_err())
        .filter(|_| space.space().param(param).values.iter().any(is_plain_text));
    Some(list::append(values_at, &toml_value(plain.unwrap_or(source))))
}
