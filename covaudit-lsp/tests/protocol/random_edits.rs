//! After any run of edits, the server shows what a fresh audit of the same text shows.

use covaudit_engine::audit::{Auditor, Options};
use covaudit_engine::text::Files;
use fastrand::Rng;
use serde_json::json;

use crate::fixture::*;

const FILES: [&str; 3] = [CONFIG, LIB, TESTS];

/// Either side may become the other, and the file still parses.
const SWAPS: [(&str, &str, &str); 12] = [
    (TESTS, "Method::Linear", "Method::Nearest"),
    (TESTS, "Method::Cubic", "/* 🦀 */ other::method()"),
    (TESTS, "Boundary::Error", "Boundary::Extrapolate"),
    (TESTS, "= uniform_grid(8)", "= irregular_grid(8)"),
    (TESTS, "#[test]\nfn", "#[test] #[ignore] fn"),
    (TESTS, "assert_eq!(y, ", "todo!(); assert_ne!(y, "),
    (TESTS, "\n#[test]", "\n// é\u{2028}🦀\r\n\n#[test]"),
    (LIB, "Method {\n", "Method { Spline,\n"),
    (LIB, "    Clamp,", "    #[doc(hidden)] Clamp,"),
    (CONFIG, "\"f64\", \"f32\"]", "\"f32\"]  "),
    (CONFIG, "== Nearest", "== Linear"),
    (CONFIG, "]\ncall", "]\nfail-under = 40\nstrength = 3\ncall"),
];

const JUNK: [&str; 9] = ["(", "}", "\"", "é🦀", "\n", "let ", "::", "/*", "= ["];

fn edit_at_random(editor: &mut Editor, random: &mut Rng) {
    let file = FILES[random.usize(..FILES.len())];
    let (path, text) = (editor.path(file), editor.text(file));
    match random.u8(..10) {
        0..=4 => {
            let (file, one, other) = SWAPS[random.usize(..SWAPS.len())];
            let (old, new) = if random.bool() { (one, other) } else { (other, one) };
            let found: Vec<_> = editor.text(file).match_indices(old).map(|(at, _)| at).collect();
            if let Some(at) = random.choice(found) {
                editor.client.edit(&editor.path(file), at..at + old.len(), new);
            }
        }
        5..=7 => {
            let places = text.char_indices().filter(|&(at, _)| !text[..at].ends_with('\r'));
            let places: Vec<_> = places.map(|(at, _)| at).collect();
            let first = random.usize(..places.len());
            let (start, end) =
                (places[first], places[(first + random.usize(..30)).min(places.len() - 1)]);
            let junk = JUNK[random.usize(..JUNK.len())];
            editor.client.edit(&path, start..end, junk);
            if random.bool() {
                editor.client.settle();
                editor.ask_about_all("codeAction", file);
                editor.diagnostics(false);
            }
            editor.client.edit(&path, start..start + junk.len(), &text[start..end]);
        }
        8 => {
            editor.client.close(&path);
            editor.client.open(&path);
        }
        _ => {
            editor.folder.write(file, &text);
            editor.client.written(&path);
        }
    }
}

#[test]
fn diagnostics_equal_those_of_a_fresh_audit() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let encoding = ["utf-8", "utf-16"][seed as usize % 2];
        let introduce = |client: &mut serde_json::Value| {
            client["capabilities"]["general"] = json!({ "positionEncodings": [encoding] });
        };
        let mut editor = Folder::example().open_with(introduce).with_open(&FILES);
        for round in 0..6 {
            (0..25).for_each(|_| edit_at_random(&mut editor, &mut random));
            editor.client.settle();

            let copy = Folder::example();
            FILES.iter().for_each(|file| copy.write(file, &editor.text(file)));
            let options = Options { dir: copy.root.clone(), ..Options::default() };
            let audit = Auditor::new(options).audit(&Files::default()).unwrap();
            let shown = editor.diagnostics(true);
            for finding in &audit.findings {
                let (marked, code) = (finding.at.text(), finding.code.name());
                let is_shown = ["error", "warning", "info"].iter().any(|level| {
                    shown.contains(&format!("`{marked}` {level} {code}\n    {}", finding.message))
                });
                assert!(is_shown, "seed {seed}, round {round}: {finding:?} is not in\n{shown}");
                seen.insert(code);
            }
            assert_eq!(shown, copy.open().diagnostics(true), "seed {seed}, round {round}");
        }
    }
    assert!(seen.len() >= 4, "the edits raised only {seen:?}");
}
