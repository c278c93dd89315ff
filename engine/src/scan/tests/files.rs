use expect_test::expect;

use super::*;

const CALL: &str = r#"#[test] fn t() { crate::pad("", crate::Left, 1); }"#;

#[test]
fn a_file_reads_alike_however_it_is_saved() {
    let clean = format!(
        "{PAD}\n/// ```\n/// demo::pad(\"\", demo::Right, 2);\n/// ```\npub fn r#größe() {{}}\n{CALL}\n"
    );
    let saved = [
        format!("\u{feff}{clean}"),
        format!("#!/usr/bin/env cargo\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("    ", "\t"),
        clean.trim_end().to_owned(),
    ];
    for text in [clean].iter().chain(&saved) {
        assert_eq!(
            Fixture::new(text, "").rows(PAD_SPACE),
            "sure side=Left gap=1\nsure side=Right gap=2\n",
            "{text}"
        );
    }
}

#[test]
fn a_file_that_does_not_parse_leaves_the_others() {
    let fixture = Fixture::new(&format!("{PAD} mod broken; mod gone; mod good;"), "")
        .with("broken.rs", "fn f( {")
        .with("good.rs", CALL);
    expect![[r#"
        unreadable: this file does not parse: this `{` is never closed
        unreadable: found no file for `mod gone`
        sure side=Left gap=1
    "#]]
    .assert_eq(&fixture.rows(PAD_SPACE));
}

#[test]
fn modules_are_found_as_rustc_finds_them() {
    let library = format!(r#"{PAD} mod a; #[path = "far/x.rs"] mod b; mod c {{ mod d; }}"#);
    let fixture = Fixture::new(&library, "")
        .with("a.rs", r#"mod inner; #[path = "beside.rs"] mod e;"#)
        .with("far/x.rs", "mod y;");
    let fixture = ["a/inner/mod.rs", "beside.rs", "far/y.rs", "c/d.rs", "orphan.rs"]
        .iter()
        .fold(fixture, |fixture, path| fixture.with(path, CALL));
    assert_eq!(fixture.rows(PAD_SPACE), "sure side=Left gap=1\n".repeat(4));
}

#[test]
fn a_kept_result_follows_every_file_that_it_rests_on() {
    let config = format!("[space.it]\n{PAD_SPACE}");
    let mut scanner = Scanner::default();
    let mut fixture = Fixture::new(&format!("{PAD} mod later;"), "");
    for text in [None, Some(CALL.to_owned()), None, Some(CALL.replace("1)", "2)"))] {
        if let Some(text) = text {
            fixture = fixture.with("later.rs", &text);
        }
        assert_eq!(describe(&fixture.scan_with(&mut scanner, &config)), fixture.rows(PAD_SPACE));
    }
    assert_eq!(fixture.rows(PAD_SPACE), "sure side=Left gap=2\n");
}
