//! The English of messages: counts, lists, and the word that a typo stands for.

use std::fmt::Display;

/// A list in a sentence names at most this many items.
const MAX_LISTED: usize = 12;

/// "1 pair", "2 pairs".
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let plural = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// "a", "a and b", "a, b and c"; a long list ends in "and 7 more".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items, "and")
}

fn joined(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} {conjunction} {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A [`list`] with each item in backticks.
pub fn code_list(items: impl IntoIterator<Item = impl Display>) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")))
}

/// "`a`, `b` or `c`".
pub fn alternatives(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items.into_iter().map(|item| format!("`{item}`")), "or")
}

/// The choice nearest to `word`, if it is near enough for `word` to be a typo of it.
pub fn closest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_name = word.len() <= 80 && word.starts_with(char::is_alphabetic);
    let (word, reach) = (word.to_lowercase(), word.len() / 3);
    let near =
        choices.into_iter().filter(|choice| is_name && choice.len().abs_diff(word.len()) <= reach);
    let scored = near.map(|choice| (strsim::osa_distance(&word, &choice.to_lowercase()), choice));
    scored
        .filter(|&(distance, _)| distance <= reach)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, choice)| choice)
}

/// On one line, and cut short if it is long.
pub fn abridged(text: &str) -> String {
    const WIDTH: usize = 80;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(WIDTH) {
        Some((cut, _)) => format!("{}...", &line[..cut]),
        None => line,
    }
}
