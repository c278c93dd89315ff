//! Follows offsets from the version of a file that was audited to the one being typed.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// Past this the diff gets coarser, which moves marks to the edge of a change and harms no edit.
const PATIENCE: Duration = Duration::from_millis(20);

/// The byte ranges that differ, as (old, new), in order.
pub struct Shift(Vec<(Range<usize>, Range<usize>)>);

impl Shift {
    pub fn between(old: &str, new: &str) -> Self {
        let [old_lines, new_lines] =
            [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let deadline = Some(Instant::now() + PATIENCE);
        let steps = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old_lines,
            &new_lines,
            deadline,
        );
        let bytes = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
        let (mut was, mut is) = (0..0, 0..0);
        let mut changes = Vec::new();
        for step in steps {
            was = was.end..was.end + bytes(&old_lines[step.old_range()]);
            is = is.end..is.end + bytes(&new_lines[step.new_range()]);
            if step.tag() != DiffTag::Equal {
                let (head, tail) = shared_ends(&old[was.clone()], &new[is.clone()]);
                changes.push((was.start + head..was.end - tail, is.start + head..is.end - tail));
            }
        }
        Self(changes)
    }

    /// Text typed at either end of `range` stays outside it. An end that was replaced goes to the
    /// same end of its replacement.
    pub fn follow(&self, range: Range<usize>) -> Range<usize> {
        let start = match self.0.iter().rfind(|(old, _)| old.start <= range.start) {
            Some((old, new)) if range.start < old.end => new.start,
            Some((old, new)) => new.end + (range.start - old.end),
            None => range.start,
        };
        let end = match self.0.iter().rfind(|(old, _)| old.start < range.end) {
            Some((old, new)) => new.end + range.end.saturating_sub(old.end),
            None => range.end,
        };
        start..end.max(start)
    }
}

/// The lengths of the common prefix and of the common suffix of what is left.
fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let head = shared(old.chars().zip(new.chars()));
    (head, shared(old[head..].chars().rev().zip(new[head..].chars().rev())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn followed<'a>(old: &str, word: &str, new: &'a str) -> &'a str {
        let start = old.find(word).unwrap();
        &new[Shift::between(old, new).follow(start..start + word.len())]
    }

    #[test]
    fn a_word_between_two_changes_is_followed() {
        assert_eq!(followed("a\nword\nb\n", "word", "a (\n\nword\nb é\n"), "word");
    }

    #[test]
    fn typing_beside_a_word_stays_outside_it() {
        assert_eq!(followed("f(word)", "word", "f(\"word)"), "word");
        assert_eq!(followed("f(word)", "word", "f(word, )"), "word");
    }

    #[test]
    fn typing_inside_a_word_stretches_it() {
        assert_eq!(followed("f(word)", "word", "f(wo🦀rd)"), "wo🦀rd");
        assert_eq!(followed("f(word)", "word", "f()"), "");
    }
}
