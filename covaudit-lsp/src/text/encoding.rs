//! Converts between byte offsets and LSP positions. What lies outside the text is clamped.

use ropey::{Rope, RopeSlice};
use tower_lsp::lsp_types::Position;

/// The unit in which a position counts along its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn offset(self, text: &Rope, position: Position) -> usize {
        let Some(line) = text.get_line(position.line as usize) else {
            return text.len_bytes();
        };
        let line = without_break(line);
        let units = position.character as usize;
        let chars = match self {
            Self::Utf8 => line.byte_to_char(units.min(line.len_bytes())),
            Self::Utf16 => line.utf16_cu_to_char(units.min(line.len_utf16_cu())),
        };
        text.line_to_byte(position.line as usize) + line.char_to_byte(chars)
    }

    pub fn position(self, text: &Rope, offset: usize) -> Position {
        let end = text.byte_to_char(offset.min(text.len_bytes()));
        let line = text.char_to_line(end);
        let before = without_break(text.slice(text.line_to_char(line)..end));
        let units = match self {
            Self::Utf8 => before.len_bytes(),
            Self::Utf16 => before.len_utf16_cu(),
        };
        Position::new(line as u32, units as u32)
    }
}

fn without_break(line: RopeSlice<'_>) -> RopeSlice<'_> {
    let backwards = line.chars_at(line.len_chars()).reversed();
    line.slice(..line.len_chars() - backwards.take_while(|c| matches!(c, '\r' | '\n')).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_in_the_agreed_unit() {
        let text = Rope::from("a\r\né🦀x\n");
        for (encoding, units) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            assert_eq!(encoding.position(&text, 9), Position::new(1, units));
            assert_eq!(encoding.offset(&text, Position::new(1, units)), 9);
        }
    }

    #[test]
    fn breaks_lines_only_where_lsp_does() {
        let text = Rope::from("a\u{b}\u{c}\u{85}\u{2028}\u{2029}b\rc\r\nd\ne");
        assert_eq!(Encoding::Utf16.position(&text, text.len_bytes()), Position::new(3, 1));
    }

    #[test]
    fn clamps_to_the_line_the_text_and_the_character() {
        let text = Rope::from("🦀\r\nb");
        assert_eq!(Encoding::Utf16.offset(&text, Position::new(0, 99)), 4);
        assert_eq!(Encoding::Utf16.offset(&text, Position::new(9, 0)), 7);
        assert_eq!(Encoding::Utf16.offset(&text, Position::new(0, 1)), 0);
        assert_eq!(Encoding::Utf8.offset(&text, Position::new(0, 2)), 0);
        assert_eq!(Encoding::Utf8.position(&text, 5), Position::new(0, 4));
    }
}
