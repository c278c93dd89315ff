//! The terminal's colours, and how users' text is kept from acting on it.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use covaudit_engine::audit::Level;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::BrightRed.on_default().bold();
pub const NOTE: Style = AnsiColor::BrightCyan.on_default().bold();

pub fn of_level(level: Level) -> Style {
    match level {
        Level::Note => NOTE,
        Level::Warning => WARN,
        Level::Error => BAD,
    }
}

/// The [`visible`] text in a style.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", visible(text))
}

/// On one line, with Rust's escapes for control characters and for marks that reorder text.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
