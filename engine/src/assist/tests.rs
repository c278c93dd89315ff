use std::path::PathBuf;
use std::sync::Arc;

use expect_test::{Expect, expect};

use super::*;
use crate::audit::{Auditor, Options, SpaceAudit};
use crate::fix::apply;
use crate::space::ParamId;
use crate::text::{Files, SourceText};

const PARAMS: &str = r#"
[space.pad.params]
side = ["left", "far right"]
width = [1, 2]
"#;

fn path() -> PathBuf {
    std::env::temp_dir().join("covaudit.toml")
}

fn audit(config: &str) -> SpaceAudit {
    let mut files = Files::default();
    files.set(path(), config);
    let options = Options { config: Some(path()), ..Options::default() };
    let mut audit = Auditor::new(options).audit(&files).unwrap();
    assert!(audit.is_whole(), "{config}: {:?}", audit.findings);
    audit.spaces.remove(0)
}

fn applied(edits: &[Edit]) -> String {
    assert!(edits.iter().all(|edit| edit.at.range.is_empty()));
    apply(edits).remove(0).after
}

/// The text without its `¦`, and where that stood.
fn marked(text: &str) -> (Arc<SourceText>, usize) {
    (SourceText::new(path(), text.replace('¦', "")), text.find('¦').unwrap())
}

fn check_forbid(config: &str, expected: Expect) {
    let forbid_first = |config: &str| {
        let space = audit(config);
        let after = applied(&forbid(&space, &space.coverage.missing().next().unwrap()).unwrap());
        assert_eq!(audit(&after).tally().feasible, space.tally().feasible - 1);
        after
    };
    let after = forbid_first(config);
    expected.assert_eq(&after);
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    if config.contains('\n') {
        assert_eq!(forbid_first(&from_windows(config)), from_windows(&after));
    }
}

#[test]
fn a_first_rule_goes_under_the_header() {
    check_forbid(
        "[space.s] # mine\n[space.s.params]\na = [1, 2]\nb = [true, false]",
        expect![[r#"
            [space.s] # mine
            forbid = ["a == 1 && b == true"]
            [space.s.params]
            a = [1, 2]
            b = [true, false]"#]],
    );
}

#[test]
fn a_first_rule_fits_every_way_of_writing_a_table() {
    check_forbid(
        "[space.s.params]\na = [1, 2]\nb = [3, 4]",
        expect![[r#"
        [space.s]
        forbid = ["a == 1 && b == 3"]

        [space.s.params]
        a = [1, 2]
        b = [3, 4]"#]],
    );
    check_forbid(
        "[space]\ns.params = { a = [1, 2], b = [3, 4] }\n",
        expect![[r#"
        [space]
        s.params = { a = [1, 2], b = [3, 4] }
        s.forbid = ["a == 1 && b == 3"]
    "#]],
    );
    check_forbid(
        "space.s.params.a = [1, 2]\nspace.s.params.b = [3, 4]\n",
        expect![[r#"
        space.s.params.a = [1, 2]
        space.s.forbid = ["a == 1 && b == 3"]
        space.s.params.b = [3, 4]
    "#]],
    );
    check_forbid(
        "space.s = { params = { a = [1, 2], b = [3, 4] } }",
        expect![[
            r#"space.s = { params = { a = [1, 2], b = [3, 4] }, forbid = ["a == 1 && b == 3"] }"#
        ]],
    );
    check_forbid(
        "[space.s]\nparams = { a = [1, 2], b = [3, 4, 5] }\n[[space.s.forbid]]\nwhen = 'b == 5'\n",
        expect![[r#"
            [space.s]
            params = { a = [1, 2], b = [3, 4, 5] }
            [[space.s.forbid]]
            when = 'b == 5'

            [[space.s.forbid]]
            when = "a == 1 && b == 3"
        "#]],
    );
}

#[test]
fn a_rule_can_name_any_value() {
    for name in ["type", "line-ending", "größe"] {
        for value in [
            "a b", "\"q\"", "it's", "fn", "b", "-1", "1.50", "A::B", "Some(2)", "x\ny", "", "inf",
            "1e3", "true",
        ] {
            let value = spelling::toml_string(value);
            let space = audit(&format!("[space.s.params]\n'{name}' = [{value}, 'z']\nb = [1, 2]"));
            let after =
                applied(&forbid(&space, &space.coverage.missing().next().unwrap()).unwrap());
            assert_eq!(audit(&after).tally().feasible, 3, "{after}");
        }
    }
}

#[test]
fn a_rule_that_would_leave_no_row_is_refused() {
    let space = audit("[space.s.params]\na = [1]\nb = [2]");
    let Refusal(reason) = forbid(&space, &space.coverage.missing().next().unwrap()).unwrap_err();
    assert!(reason.contains("no valid row"), "{reason}");
}

#[test]
fn a_value_follows_the_style_of_its_list() {
    for (before, source, after) in [
        ("[1, 3]", "7", "[1, 3, 7]"),
        ("[ 1, ]", "-0.5", "[ 1, -0.5, ]"),
        ("[\n  1, # one\n]", "7", "[\n  1, # one\n  7,\n]"),
        ("[\n\t1 # one, or so\n]", "7", "[\n\t1, # one, or so\n\t7\n]"),
        ("[\n  1\n]", "7", "[\n  1,\n  7\n]"),
        ("[\n  1, 2,\n]", "7", "[\n  1, 2, 7,\n]"),
        ("[\n  1\n  , 2\n]", "7", "[\n  1\n  , 2, 7\n]"),
        ("[\n  1]", "Some(2)", "[\n  1, \"Some(2)\"]"),
        ("['left']", "\"right\"", "['left', \"right\"]"),
        ("['left']", "\"12\"", "['left', '\"12\"']"),
        ("[1]", "18446744073709551615", "[1, \"18446744073709551615\"]"),
    ] {
        let config = |values: &str| format!("[space.s.params]\na = {values}\n");
        let space = audit(&config(before));
        let item = domain::items(space.space().param(ParamId(0)), source, "").remove(0);
        let list = space.config.params.as_ref().unwrap()[0].values_at.as_ref().unwrap();
        assert_eq!(applied(&list::append(list, &item)), config(after));
    }
}

#[test]
fn a_comment_goes_above_the_call_and_never_into_a_string() {
    for (before, after) in [
        ("{\r\n\tlet y = ¦f(x);\r\n}", Some("{\r\n\t// c\r\n\tlet y = f(x);\r\n}")),
        (
            "/// ```\n///   ¦f(x);\n/// ```\nfn g() {}",
            Some("/// ```\n///   # // c\n///   f(x);\n/// ```\nfn g() {}"),
        ),
        ("{ assert_eq!(\"a\n  b\", ¦f(x)); }", None),
        ("{ assert_eq!(\"a\n/// b\", ¦f(x)); }", None),
    ] {
        let (file, offset) = marked(before);
        let edit = annotate(&Location::new(&file, offset..offset + 4), "// c");
        assert_eq!(edit.map(|edit| applied(&[edit])).as_deref(), after);
    }
}

/// Each offer, as the line that taking it would give.
fn check_completion(line: &str, expected: Expect) {
    let (file, offset) = marked(&format!("[space.pad]\n{line}\n{PARAMS}"));
    let taken =
        complete(&file, offset, &[&audit(PARAMS)], |_| Vec::new()).into_iter().map(|offer| {
            let mut text = file.text().to_owned();
            text.replace_range(offer.replaces, &offer.text);
            text.lines().nth(line.lines().count()).unwrap().to_owned() + "\n"
        });
    expected.assert_eq(&taken.collect::<String>());
}

#[test]
fn a_rule_completes_parameters_and_then_their_values() {
    check_completion(
        r#"forbid = ["width == 1 && s¦"]"#,
        expect![[r#"
        forbid = ["width == 1 && side"]
        forbid = ["width == 1 && width"]
    "#]],
    );
    check_completion(
        r#"forbid = ["width == 1 && side != ¦"]"#,
        expect![[r#"
        forbid = ["width == 1 && side != \"left\""]
        forbid = ["width == 1 && side != \"far right\""]
    "#]],
    );
    check_completion(
        "require = [\n{ when = 'matches!(width, 1 | ¦",
        expect![[r#"
        { when = 'matches!(width, 1 | 1
        { when = 'matches!(width, 1 | 2
    "#]],
    );
}

#[test]
fn a_row_completes_names_and_values() {
    check_completion(
        "rows = [{ side = \"left\", ¦ }]",
        expect![[r#"
        rows = [{ side = "left", side }]
        rows = [{ side = "left", width }]
    "#]],
    );
    check_completion(
        "rows = [{ width = 1 }, { side = ¦",
        expect![[r#"
        rows = [{ width = 1 }, { side = "left"
        rows = [{ width = 1 }, { side = "far right"
    "#]],
    );
    check_completion(
        "must-include = [{ side = \"f¦ }]",
        expect![[r#"
        must-include = [{ side = "left }]
        must-include = [{ side = "far right }]
    "#]],
    );
    check_completion(
        "stronger = [{ params = [\"side\", \"¦\"] }]",
        expect![[r#"
        stronger = [{ params = ["side", "side"] }]
        stronger = [{ params = ["side", "width"] }]
    "#]],
    );
    check_completion(
        "template = \"check($¦);\"",
        expect![[r#"
        template = "check($side);"
        template = "check($width);"
    "#]],
    );
}

#[test]
fn keys_and_fixed_words_come_from_the_schema() {
    check_completion(
        "forbid = [{ wh¦ }]",
        expect![[r#"
        forbid = [{ reason }]
        forbid = [{ rejected }]
        forbid = [{ when }]
    "#]],
    );
    check_completion(
        "[lints]\npending = ¦",
        expect![[r#"
        pending = "allow"
        pending = "warn"
        pending = "deny"
    "#]],
    );
    check_completion("# forbid = [\"¦", expect![]);
}

#[test]
fn a_manifest_completes_only_within_its_covaudit_table() {
    let offers = |text: &str| {
        complete(&SourceText::new("Cargo.toml", text), text.len(), &[], |_| Vec::new()).len()
    };
    assert_eq!(offers("[package]\n"), 0);
    assert_eq!(offers("[package.metadata.covaudit]\n"), 3);
}

#[test]
fn no_place_in_a_broken_config_upsets_a_look_up() {
    let text = format!(
        "\u{feff}[space.pad]\r\nforbid = ['''é == \"🦀'', {{ when = \"\\\n]]}} = .{PARAMS}x = \"\"\""
    );
    let space = audit(PARAMS);
    let boundaries = || (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
    for end in boundaries() {
        let file = SourceText::new(path(), &text[..end]);
        for offset in boundaries().take_while(|&offset| offset <= end) {
            definition(&file, offset, &[&space]);
            for offer in complete(&file, offset, &[&space], |_| Vec::new()) {
                assert!(file.text().get(offer.replaces.clone()).is_some());
                assert!(offer.replaces.start <= offset && offset <= offer.replaces.end);
            }
        }
    }
}

#[test]
fn a_use_leads_to_its_entry() {
    for (line, entry) in [
        ("forbid = [\"wi¦dth == 2 && side == left\"]", "width"),
        ("forbid = [\"width == 2 && side == le¦ft\"]", "\"left\""),
        ("rows = [{ si¦de = \"far right\", width = 1 }]", "side"),
        ("rows = [{ side = \"far¦ right\", width = 1 }]", "\"far right\""),
    ] {
        let (file, offset) = marked(&format!("[space.pad]\n{line}\n{PARAMS}"));
        let found = definition(&file, offset, &[&audit(file.text())]);
        assert_eq!((found[0].text(), found[0].line() > 2), (entry, true));
    }
}

#[test]
fn rust_is_half_typed_only_if_it_parsed_before() {
    let check = |before: &str, after: &str| {
        is_half_typed(&SourceText::new("a.rs", before), &SourceText::new("a.rs", after), 2021)
    };
    assert!(check("fn a() { f(1); }", "fn a() { f(1; }"));
    assert!(check("fn a() { f(1); }", "fn a() { let x = ; f(1); }"));
    assert!(check("fn a() {}\nfn b() {}", "fn a() { 1; }\nfn b() { x. }"));
    assert!(check("fn a() { assert!(f(A::B)); }", "fn a() { assert!(f(A::)); }"));
    assert!(!check("fn a() { vec![1]; }", "fn a() { vec![1; 2]; }"));
    assert!(!check("fn a() { f(1); }", "fn a() { f(2); }"));
    assert!(!check("fn a() { f(1; }", "fn a() { f(2; }"));
}
