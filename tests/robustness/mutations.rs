//! Seeded fuzzing of what we parse and evaluate: rules, values, comments, macros and tests.
//!
//! Whatever the text, an audit ends without a panic and points only at real places.
//! `FUZZ_SEEDS=1000..100000` tries other mutations.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use covaudit_engine::audit::{Auditor, Options};
use covaudit_engine::source::workspace::Selection;
use covaudit_engine::text::Files;
use fastrand::Rng;

const RULES: [&str; 5] = [
    "side == Left && !fill || gap / 2 > 1",
    "if gap % 3 == 0 { fill } else if side != Side::Right { gap - 1 < 2 } else { false }",
    "matches!(gap, 1..=3 | 5) && matches!(side, Left | Center)",
    "[1, 2].contains(&gap) && (gap * gap + 1) as f64 >= -2.5",
    "(1..3).contains(&gap) == (gap << 2 & 4 != 0)",
];
const VALUES: [&str; 5] = [
    "probe::DEFAULT_GAP * 2 - 0x1_u32",
    "Options::compact().gap",
    "Some(b'\\x1f')",
    "[1, 2][1] as u32",
    "r#\"é\"#",
];
const PATTERNS: [&str; 4] = ["1..=3 | 7", "Some(n @ 2..)", "number(..)", "Options { gap: 1, .. }"];
const COMMENTS: [&str; 4] =
    ["gap = 2, side = Side::Left", "runs, fill = true", "ignore", "gap = \"a, b\""];
/// Words that a mutation may bring in, beside those of the text itself.
const WORDS: &str = "0 -1 255 18446744073709551615 340282366920938463463374607431768211455 1e999 0.0 \
    u8 i128 usize é 🦀 r# r#fn ' \" \\ '' 'a '\\u{110000}' b\"\\xff\" /* // /// # ! ? $ $crate $() $($)* \
    * + - / % << >> .. ..= :: < > & &mut | || , ; => = . _ @ () [] {} ( ) [ ] { } \
    self Self super crate as if else loop break continue return match move async await impl dyn \
    tt expr ident ty pat vis literal meta item";

/// Changes a few tokens, mostly for others of their kind, so that much of the result still parses.
fn mutate(text: &str, rng: &mut Rng) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let characters = Vec::from_iter(text.chars());
    let chunks = characters.chunk_by(|&a, &b| is_word(a) && is_word(b) || a == ' ' && b == ' ');
    let mut tokens = Vec::from_iter(chunks.map(String::from_iter));
    let words = Vec::from_iter(WORDS.split_whitespace());
    for _ in 0..rng.usize(1..=3) {
        let names = Vec::from_iter((0..tokens.len()).filter(|&at| tokens[at].starts_with(is_word)));
        let anywhere = rng.usize(..tokens.len());
        let [name, other] = [(); 2].map(|()| rng.choice(&names).copied().unwrap_or(anywhere));
        let word = words[rng.usize(..words.len())];
        match rng.u8(..8) {
            0..3 => tokens[name] = tokens[other].clone(),
            3 | 4 => tokens[name] = word.to_owned(),
            5 => tokens[anywhere] = word.to_owned(),
            6 => tokens[anywhere] += word,
            _ => tokens[anywhere..].iter_mut().take(rng.usize(1..5)).for_each(String::clear),
        }
    }
    tokens.concat()
}

fn one_of(texts: &[&str], rng: &mut Rng) -> String {
    mutate(texts[rng.usize(..texts.len())], rng)
}

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("differential/fixture")
}

fn config(keys: &str, gap: &str) -> String {
    format!(
        "[space.pad]\ncall = 'probe::pad'\n{keys}\n[space.pad.params]\nside = 'auto'\nfill = 'auto'\ngap = [{gap}]
        [space.build]\ncall = 'probe::Builder::build'\nparams = {{ side = 'auto', gap = [0, 1, 2] }}"
    )
}

fn plain_config() -> String {
    config("", "1, 2, 3, 5")
}

fn test_file(comment: &str) -> String {
    format!(
        "use probe::prelude::*;\n#[test] fn t() {{\n{comment}\npad(Left, number(0), true); pad(Right, 2, false); }}"
    )
}

/// Audits the config and test file that `make` gives for each seed, in place of the fixture's own.
fn fuzz(make: impl Fn(&mut Rng) -> (String, String)) {
    let selection = Selection { test: vec!["traps".into()], ..Selection::default() };
    let options = Options { dir: fixture(), selection, ..Options::default() };
    let mut auditor = Auditor::new(options);
    let mut files = Files::default();
    let mut whole = 0;
    for seed in covaudit_tests::seeds("FUZZ_SEEDS", 0..300) {
        let (config, source) = make(&mut Rng::with_seed(seed));
        files.set(fixture().join("covaudit.toml"), config.as_str());
        files.set(fixture().join("written/tests/traps/main.rs"), source.as_str());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let audit = auditor.audit(&files).unwrap();
            for at in audit.findings.iter().map(|finding| &finding.at) {
                assert!(at.file.text().get(at.range.clone()).is_some(), "{at:?} is no place");
            }
            usize::from(audit.is_whole())
        }));
        whole += outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{config}\n{source}"));
    }
    assert!(whole > 0, "every input was refused, so little was tried");
}

fn quoted(text: String) -> String {
    serde_json::Value::from(text).to_string()
}

#[test]
fn mutated_rules() {
    fuzz(|rng| {
        let keys = format!("forbid = [{}]", quoted(one_of(&RULES, rng)));
        (config(&keys, "1, 2, 3, 5"), test_file(""))
    });
}

#[test]
fn mutated_values() {
    fuzz(|rng| {
        let value = match rng.bool() {
            true => quoted(one_of(&VALUES, rng)),
            false => format!("{{ name = 'some', match = {} }}", quoted(one_of(&PATTERNS, rng))),
        };
        (config("", &format!("{value}, 39")), test_file(""))
    });
}

#[test]
fn mutated_comments() {
    fuzz(|rng| (plain_config(), test_file(&format!("// covaudit: {}", one_of(&COMMENTS, rng)))));
}

/// One test of one of the fixture's files, with that file's other items, one of them mutated.
fn fuzz_sources(is_wanted: impl Fn(&Path) -> bool) {
    let folders = ["idioms", "traps"].map(|name| fixture().join("written/tests").join(name));
    let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| is_wanted(path) && !path.ends_with("main.rs"));
    paths.sort();
    let texts = Vec::from_iter(paths.iter().map(|path| fs::read_to_string(path).unwrap()));
    fuzz(|rng| {
        let pieces = texts[rng.usize(..texts.len())].split("\n\n").map(String::from);
        let (tests, mut items): (Vec<_>, Vec<_>) = pieces.partition(|text| text.starts_with("#["));
        items.extend(rng.choice(tests));
        let changed = if rng.bool() { items.len() - 1 } else { rng.usize(..items.len()) };
        items[changed] = mutate(&items[changed], rng);
        (plain_config(), items.join("\n"))
    });
}

#[test]
fn mutated_macros() {
    fuzz_sources(|path| path.ends_with("macros.rs"));
}

#[test]
fn mutated_tests() {
    fuzz_sources(|path| !path.ends_with("macros.rs"));
}
