//! Finds the code blocks in an item's docs that rustdoc treats as tests.
//!
//! Invariant: a block is [`Mode::Runs`] only if rustdoc would run it on every platform.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// One line of an item's docs after its `///`, or of an included Markdown file.
#[derive(Clone, Copy, Debug)]
pub struct DocLine<'a> {
    pub text: &'a str,
    /// Where `text` starts in its file.
    pub offset: usize,
}

/// One block of Rust. Its ranges are offsets in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Doctest {
    /// Its opening line: the fence, or the first line of an indented block.
    pub fence: Range<usize>,
    /// The code of each line, without the mark that hides it.
    pub lines: Vec<Range<usize>>,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Runs,
    ShouldPanic,
    /// `ignore`, on every platform or on some.
    Ignored,
    /// `no_run` and `compile_fail`; also `test_harness`, whose `main` is never called.
    NotRun,
}

/// The doctests in the docs of one item.
pub fn doctests(lines: &[DocLine]) -> Vec<Doctest> {
    let marks = ["```", "~~~", "    ", "\t"];
    if !lines.iter().any(|line| marks.iter().any(|mark| line.text.contains(mark))) {
        return Vec::new();
    }
    let markdown = Markdown::unindent(lines);
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    let mut found = Vec::new();
    let mut open: Option<Doctest> = None;
    for (event, range) in Parser::new_ext(&markdown.text, options).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                let mode = match kind {
                    CodeBlockKind::Indented => Some(Mode::Runs),
                    CodeBlockKind::Fenced(info) => mode(&info),
                };
                let fence = markdown.lines(range).next().map(|(_, place)| place);
                open = mode.zip(fence).map(|(mode, fence)| Doctest { fence, lines: vec![], mode });
            }
            (Event::Text(_), Some(doctest)) => {
                let code = |(text, place): (&str, Range<usize>)| {
                    place.start + hiding_mark_len(text)..place.end
                };
                doctest.lines.extend(markdown.lines(range).map(code));
            }
            (Event::End(TagEnd::CodeBlock), _) => found.extend(open.take()),
            _ => {}
        }
    }
    found
}

/// The docs as rustdoc parses them, with the way back to the file.
struct Markdown {
    text: String,
    /// Where each line starts, in `text` and in the file.
    starts: Vec<(usize, usize)>,
}

impl Markdown {
    fn unindent(lines: &[DocLine]) -> Markdown {
        let indent_of = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
        let filled = lines.iter().filter(|line| !line.text.trim().is_empty());
        let shared = filled.map(|line| indent_of(line.text)).min().unwrap_or(0);
        let mut markdown = Markdown { text: String::new(), starts: Vec::new() };
        for line in lines {
            let cut = shared.min(indent_of(line.text));
            markdown.starts.push((markdown.text.len(), line.offset + cut));
            markdown.text.push_str(line.text[cut..].trim_end_matches(['\r', '\n']));
            markdown.text.push('\n');
        }
        markdown
    }

    /// Each line of a range of the text, with its place in the file.
    fn lines(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
        let mut next = range.start;
        self.text[range].lines().map(move |text| {
            let line = self.starts.partition_point(|&(start, _)| start <= next) - 1;
            let start = self.starts[line].1 + (next - self.starts[line].0);
            next += text.len() + 1;
            (text, start..start + text.len())
        })
    }
}

/// How much of a line's start is not code: `# ` hides a line, and `##` stands for `#`.
fn hiding_mark_len(line: &str) -> usize {
    let code = line.trim();
    let marked = code == "#" || code.starts_with("# ") || code.starts_with("##");
    if marked { line.len() - line.trim_start().len() + 1 } else { 0 }
}

/// What a fence's words ask for; `None` if they make it something other than Rust.
fn mode(info: &str) -> Option<Mode> {
    // Comments in parentheses and attributes in braces say nothing about the test.
    let outside = info.split(['(', ')', '{', '}']).step_by(2);
    let words = outside.flat_map(|part| part.split([',', ' ', '\t'])).filter(|w| !w.is_empty());
    let (mut rust, mut foreign) = (false, false);
    let mut asked = Vec::new();
    for word in words {
        match word.strip_prefix("ignore-").map_or(word, |_| "ignore") {
            "custom" => return None,
            "rust" => rust = true,
            // These vouch for Rust only if no other language came first.
            word @ ("should_panic" | "no_run" | "ignore") => {
                rust = !foreign;
                asked.push(word);
            }
            word @ ("compile_fail" | "test_harness" | "standalone_crate") => {
                rust |= !foreign;
                asked.push(word);
            }
            word if word.starts_with("edition") => {}
            _ => foreign = true,
        }
    }
    let any = |words: &[&str]| asked.iter().any(|word| words.contains(word));
    (rust || !foreign).then(|| {
        // `--include-ignored` runs an ignored block, unless it is also one that never runs.
        if any(&["no_run", "compile_fail", "test_harness"]) {
            Mode::NotRun
        } else if any(&["ignore"]) {
            Mode::Ignored
        } else if any(&["should_panic"]) {
            Mode::ShouldPanic
        } else {
            Mode::Runs
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each doctest of a file of `///` lines, as `Mode fence: line|line`.
    fn found(docs: &str) -> Vec<String> {
        let file: String = docs.split('\n').map(|line| format!("///{line}\n")).collect();
        let lines: Vec<_> = (file.split_terminator('\n').map(|line| &line[3..]))
            .map(|text| DocLine { text, offset: file.substr_range(text).unwrap().start })
            .collect();
        let describe = |test: Doctest| {
            let code: Vec<_> = test.lines.into_iter().map(|line| &file[line]).collect();
            format!("{:?} {}: {}", test.mode, &file[test.fence], code.join("|"))
        };
        doctests(&lines).into_iter().map(describe).collect()
    }

    #[test]
    fn hidden_lines_are_code() {
        assert_eq!(
            found(" é\r\n ```\r\n # use a::b;\r\n #\r\n\r\n #[a]\r\n   ##[b]\r\n ```"),
            ["Runs ```:  use a::b;|||#[a]|#[b]"]
        );
    }

    #[test]
    fn indentation_is_relative_to_the_least_indented_line() {
        assert_eq!(found("     prose\n\n     more prose"), [""; 0]);
        assert_eq!(found(" prose\n     continued"), [""; 0]);
        assert_eq!(found(" prose\n\n     a();\n\n     b();"), ["Runs a();: a();||b();"]);
    }

    #[test]
    fn fences_nest_in_lists_quotes_and_longer_fences() {
        assert_eq!(found(" - item\n\n   ~~~\n   a();\n   b();\n   ~~~"), ["Runs ~~~: a();|b();"]);
        assert_eq!(found(" > ```\n > a();\n > ```"), ["Runs ```: a();"]);
        assert_eq!(found(" ````text\n ```\n a();\n ```\n ````"), [""; 0]);
        assert_eq!(found(" <!--\n ```\n a();\n ```\n -->"), [""; 0]);
        assert_eq!(found(" ```\n unclosed();"), ["Runs ```: unclosed();"]);
    }

    #[test]
    fn a_fence_says_whether_its_block_runs() {
        for (info, expected) in [
            ("rust,edition2018", Some(Mode::Runs)),
            ("{.class} standalone_crate", Some(Mode::Runs)),
            ("text,rust", Some(Mode::Runs)),
            ("should_panic,sh", Some(Mode::ShouldPanic)),
            ("ignore (needs a network)", Some(Mode::Ignored)),
            ("ignore-windows", Some(Mode::Ignored)),
            ("ignore,no_run", Some(Mode::NotRun)),
            ("compile_fail,E0277", Some(Mode::NotRun)),
            ("sh,should_panic", None),
            ("no-run", None),
            ("Rust", None),
            ("rust,custom", None),
        ] {
            assert_eq!(mode(info), expected, "{info}");
        }
    }
}
