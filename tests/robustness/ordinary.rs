//! Files as people save them give the same result as clean ones, or a message that names the cause.

use std::path::Path;

use serde_json::Value;

use crate::{audit, put, run};

/// A crate that is valid in every edition. Its first lines are spare, and its last lines matter.
const CLEAN: [(&str, &str); 6] = [
    ("Cargo.toml", "[workspace]\n[package]\nname = \"sample\"\nedition = \"2021\"\n"),
    (
        "covaudit.toml",
        r#"[space.pad]
call = "pad"
forbid = ["""
    side == Right
    && gap == 5"""]

[space.pad.params]
side = "auto"
gap = [1, 2, 3, 4, 5]
text = ["a", "b\nc"]
"#,
    ),
    (
        "src/lib.rs",
        r#"// spare
#[derive(Clone, Copy)]
pub enum Side { Left, Right }

/// ```
/// # extern crate sample;
/// sample::pad("a", sample::Side::Left, 1);
/// ```
pub fn pad(text: &str, side: Side, gap: u8) {}

#[cfg(test)]
mod unit;
"#,
    ),
    (
        "src/unit.rs",
        r#"// spare
use super::{pad, Side};

#[test]
fn text_over_two_lines() {
    let width = 2;
    pad("b
c", Side::Right, width);
    pad(r"b
c", Side::Left, width);
    pad("\
        a", Side::Right, 1);
}
"#,
    ),
    (
        "tests/outer.rs",
        r#"// spare
extern crate sample;
use sample::*;

macro_rules! both {
    ($gap:expr) => {
        pad("a", Side::Left, $gap);
        pad("a", Side::Right, $gap);
    };
}

#[test]
fn settled() {
    // covaudit: gap = 4
    pad("a", Side::Left, std::hint::black_box(std::env::args().take(0).count() as u8 + 4));
}
include!("parts/included.rs");
"#,
    ),
    ("tests/parts/included.rs", "#[test]\nfn included() { both!(3); } // last\n"),
];

fn write(root: &Path, change: impl Fn(&str, &str) -> String) {
    CLEAN.iter().for_each(|(path, text)| put(root, path, change(path, text)));
}

fn write_clean(root: &Path) {
    write(root, |_, text| text.to_owned());
}

fn result_with(change: impl Fn(&str, &str) -> String) -> Value {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), change);
    audit(dir.path())
}

fn clean_result() -> Value {
    result_with(|_, text| text.to_owned())
}

/// The rules are left out, since a report quotes them as they are written.
#[track_caller]
fn same_as_clean(change: impl Fn(&str, &str) -> String) {
    let (changed, clean) = (result_with(change), clean_result());
    for key in ["rows", "missing", "excluded", "covered", "feasible"] {
        assert_eq!(changed[key].to_string(), clean[key].to_string(), "{key}");
    }
}

#[test]
fn the_clean_crate_gives_all_its_rows() {
    let space = clean_result();
    let mut statuses =
        Vec::from_iter(space["rows"].as_array().unwrap().iter().map(|r| &r["status"]));
    statuses.sort_by_key(|status| status.as_str());
    assert_eq!(statuses, [&["counted"; 6][..], &["declared"]].concat());
}

#[test]
fn a_byte_order_mark() {
    same_as_clean(|_, text| format!("\u{feff}{text}"));
}

#[test]
fn windows_line_ends() {
    same_as_clean(|_, text| text.replace('\n', "\r\n"));
}

#[test]
fn mixed_line_ends() {
    same_as_clean(|_, text| text.replacen('\n', "\r\n", 7));
}

#[test]
fn tabs() {
    same_as_clean(|_, text| text.replace("    ", "\t").replace(" = ", "\t=\t"));
}

#[test]
fn trailing_blanks() {
    same_as_clean(|_, text| text.replace(";\n", "; \t\n").replace("4\n", "4  \n") + "\n \n");
}

#[test]
fn no_last_newline() {
    same_as_clean(|_, text| text.trim_end().to_owned());
}

#[test]
fn a_shebang() {
    same_as_clean(|_, text| text.replace("// spare", "#!/usr/bin/env -S cargo -Zscript \"'"));
    same_as_clean(|_, text| text.replace("// spare", "\u{feff}#!/usr/bin/env cargo"));
    same_as_clean(|_, text| text.replace("// spare", "#! [allow(unused)]"));
}

#[test]
fn non_ascii_text_and_names() {
    same_as_clean(|_, text| {
        text.replace("spare", "予備 🦀\u{2028}\u{c}")
            .replace("width", "größe")
            .replace("both", "両方")
    });
}

#[test]
fn raw_identifiers() {
    same_as_clean(|path, text| match path.ends_with(".rs") {
        true => {
            (text.replace("width", "r#type").replace("pad(", "r#pad(").replace("both", "r#both"))
                .replace("side:", "r#side:")
                .replace("Left", "r#Left")
                .replace("mod unit", "mod r#unit")
        }
        false => text.to_owned(),
    });
}

#[test]
fn every_edition() {
    for edition in ["2015", "2018", "2024"] {
        same_as_clean(|_, text| text.replace("2021", edition));
    }
    same_as_clean(|_, text| text.replace("2021", "2018").replace("width", "gen"));
}

#[test]
fn syntax_that_only_2015_allows() {
    let old = "trait Old { fn f(u8, &str, Vec<u8>); } type Run = Box<Fn() + Send>; fn dyn() {}";
    same_as_clean(|_, text| {
        (text.replace("2021", "2015").replace("// spare", old).replace("width", "async"))
            .replace("both", "try")
            .replace("use super::{pad, Side}", "use {pad, Side}")
    });
}

#[test]
fn a_path_with_spaces_and_marks() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("my crate (é) [1] #2 %20");
    write_clean(&root);
    assert_eq!(audit(&root), clean_result());
    assert_eq!(audit(&root.join("tests/parts")), clean_result());
}

#[cfg(unix)]
#[test]
fn symbolic_links() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("real");
    write_clean(&root);
    for path in ["tests", "src/unit.rs", "covaudit.toml"] {
        let elsewhere = dir.path().join(path.replace('/', "-"));
        std::fs::rename(root.join(path), &elsewhere).unwrap();
        std::os::unix::fs::symlink(elsewhere, root.join(path)).unwrap();
    }
    std::os::unix::fs::symlink(&root, root.join("src/loop")).unwrap();
    std::os::unix::fs::symlink(&root, dir.path().join("link")).unwrap();
    assert_eq!(audit(&dir.path().join("link")), clean_result());
    for manifest in ["link/Cargo.toml", "real/src/../Cargo.toml"] {
        let (_, output) = run(dir.path(), &["--manifest-path", manifest, "--format=json"]);
        let report: Value = serde_json::from_str(&output).unwrap();
        assert_eq!(report["spaces"][0]["covered"], clean_result()["covered"]);
    }
}

#[test]
fn another_encoding_is_named() {
    for (path, text) in [CLEAN[1], CLEAN[3]] {
        let utf_16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin_1 = [text.as_bytes(), b"\xe9"].concat();
        for bytes in [utf_16, latin_1] {
            let dir = tempfile::tempdir().unwrap();
            write_clean(dir.path());
            put(dir.path(), path, bytes);
            let (status, output) = run(dir.path(), &["check"]);
            // rustc refuses such a source too, but the rest of the crate can still be audited.
            assert_eq!(status, Some(if path.ends_with(".rs") { 0 } else { 2 }), "{output}");
            assert!(output.contains(path) && output.contains("UTF-8"), "{output}");
        }
    }
}

#[test]
fn a_module_in_two_files_is_named_and_earns_nothing() {
    let dir = tempfile::tempdir().unwrap();
    write_clean(dir.path());
    put(dir.path(), "src/unit/mod.rs", "");
    let (_, output) = run(dir.path(), &["check"]);
    assert!(output.contains("unit.rs") && output.contains("mod.rs"), "{output}");
    assert_eq!(audit(dir.path())["rows"].as_array().unwrap().len(), 4);
}

#[test]
fn a_file_that_is_missing_or_does_not_parse_is_a_warning() {
    for broken in [None, Some("#[test] fn t() { super::pad(\"a\", ")] {
        let dir = tempfile::tempdir().unwrap();
        write_clean(dir.path());
        match broken {
            Some(text) => put(dir.path(), "src/unit.rs", text),
            None => std::fs::remove_file(dir.path().join("src/unit.rs")).unwrap(),
        }
        let (_, output) = run(dir.path(), &["check"]);
        assert!(output.contains("warning") && output.contains("unit"), "{output}");
        assert_eq!(audit(dir.path())["rows"].as_array().unwrap().len(), 4);
    }
}
