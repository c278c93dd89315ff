//! Adds an item to a TOML array, in the array's own style.

use toml::de::DeValue;

use super::{insert, line_end};
use crate::text::{Edit, Location};

/// `array` runs from `[` to `]`.
pub fn append(array: &Location, item: &str) -> Vec<Edit> {
    let (text, start) = (array.file.text(), array.range.start);
    let parsed = DeValue::parse(array.text()).ok();
    let items = parsed.as_ref().and_then(|parsed| parsed.get_ref().as_array());
    let Some(last) = items.and_then(|items| items.last()).map(|last| last.span()) else {
        return vec![insert(array, start + 1, item)];
    };
    let (first, end) = (start + last.start, start + last.end);
    let margin = &text[array.file.line_start(first)..first];
    if !margin.trim().is_empty() || line_end(text, end) >= array.range.end {
        return vec![insert(array, end, &format!(", {item}"))];
    }
    // The new item gets a line of its own, below any comment on the last one.
    let mut after = text[end..array.range.end].lines().map(str::trim_start);
    match after.position(|line| line.starts_with(',')) {
        Some(0) => vec![insert(array, line_end(text, end), &format!("\n{margin}{item},"))],
        Some(_) => vec![insert(array, end, &format!(", {item}"))],
        None if line_end(text, end) == end => {
            vec![insert(array, end, &format!(",\n{margin}{item}"))]
        }
        None => vec![
            insert(array, end, ","),
            insert(array, line_end(text, end), &format!("\n{margin}{item}")),
        ],
    }
}
