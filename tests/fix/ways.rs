//! The ways of inserting that need no compiler to be judged, and the cases that are refused.

use expect_test::expect;

use crate::{API, MANIFEST, PAD, added_lines, cargo, fix, project, succeeds};

fn with_tests(config: &str, tests: &str) -> String {
    let manifest = format!("{MANIFEST}\n[dev-dependencies]\nrstest = \"0\"\ntest-case = \"3\"\n");
    let tests = format!("use subject::*;\n{tests}\n");
    added_lines(&project(config, &[("Cargo.toml", &manifest), ("tests/it.rs", &tests)]))
}

#[test]
fn a_test_case_with_a_result_is_no_table() {
    let tests = r#"use test_case::test_case;
#[test_case(Side::Left, 1 => 3)]
#[test_case(Side::Right, 2 => 4)]
#[test_case(Side::Right, 1 => 3)]
fn length(side: Side, gap: usize) -> usize {
    pad("ab", side, gap).len()
}"#;
    expect![[r##"
        #[test]
        fn pad_left_gap_2() {
            todo!("covaudit: got {:?}", pad("ab", Side::Left, 2));
        }
    "##]]
    .assert_eq(&with_tests(PAD, tests));
}

#[test]
fn an_async_test_keeps_its_runtime_and_its_cfg() {
    let tests = r#"async fn text() -> String { String::from("ab") }
#[cfg(not(miri))]
#[tokio::test]
async fn pads() {
    let text = text().await;
    for (side, gap, padded) in [(Side::Left, 1, "_ab"), (Side::Left, 2, "__ab"), (Side::Right, 1, "ab_")] {
        assert_eq!(pad(&text, side, gap), padded);
    }
}"#;
    expect![[r##"
        #[cfg(not(miri))]
        #[tokio::test]
        async fn pad_right_gap_2() {
            let text = text().await;
            todo!("covaudit: got {:?}", pad(&text, Side::Right, 2));
        }
    "##]]
    .assert_eq(&with_tests(PAD, tests));
}

#[test]
fn a_function_without_a_result_type_rejects_by_panicking() {
    let config = "[space.pad]\ncall = \"pad\"\nparams = { side = [\"Left\"], gap = { values = [1], invalid = [0] } }\n";
    let tests = r#"#[test] fn pads() { assert_eq!(pad("ab", Side::Left, 1), "_ab"); }"#;
    expect![[r##"
        #[test]
        #[should_panic]
        fn pad_rejects_gap_0_left() {
            let _ = pad("ab", Side::Left, 0);
        }
    "##]]
    .assert_eq(&with_tests(config, tests));
}

#[test]
fn a_case_that_would_not_be_its_row_is_refused() {
    let config = r#"[space.pad]
call = "pad"
params.side = ["Left"]
params.gap = [{ name = "few", match = "..3", example = "1" }, { name = "many", match = "_" }]
"#;
    let tests = r#"#[test] fn pads() { assert_eq!(pad("ab", Side::Left, 1), "_ab"); }"#;
    expect![[r#"
        pad: would add 0 cases
          1 not written: the class `many` has no `example` to write
            - side = Left, gap = many
          would cover 1 of 2 feasible pairs
    "#]]
    .assert_eq(&with_tests(config, tests));
    let template = format!(
        "{PAD}template = 'if std::env::args().count() > 9 {{ pad(\"\", $side, $gap); }}'\n"
    );
    expect![[r#"
        pad: would add 0 cases
          3 not written: in its new test the call is behind a condition that cannot be decided
            - side = Side::Left, gap = 2
            - side = Side::Right, gap = 1
            - side = Side::Right, gap = 2
          would cover 1 of 4 feasible pairs
    "#]]
    .assert_eq(&with_tests(&template, tests));
}

#[test]
fn a_template_must_use_just_the_parameters() {
    let lacking = with_tests(&format!("{PAD}template = 'pad(\"$gap\", $side, 1);'\n"), "");
    let unknown = with_tests(&format!("{PAD}template = 'pad(\"\", $sides, $gap);'\n"), "");
    expect![[r#"
        error: the template must use every parameter, but lacks `$gap`
          --> covaudit.toml:4
        error: `$sides` in the template is no parameter of `pad`; did you mean `$side`?
          --> covaudit.toml:4
    "#]]
    .assert_eq(&(lacking + &unknown));
}

#[test]
fn a_later_fix_extends_the_templates_table() {
    let values = format!("{PAD}template = 'assert_eq!(pad(\"\", $side, $gap).len(), $gap);'\n");
    let types = "[space.total]\ncall = \"total\"\nparams = { T = [\"u8\"], skip = [1, 2] }\n\
                 template = 'assert_eq!(total::<$T>(&[0], $skip), 0);'\n";
    let project = project(&(values + types), &[]);
    succeeds(fix(&project, &[]));
    project.write("covaudit.toml", &project.read("covaudit.toml").replace("[1, 2]", "[1, 2, 3]"));
    succeeds(fix(&project, &[]));
    assert_eq!(project.read("src/lib.rs").matches("#[test]").count(), 2);
    succeeds(project.run(&["--fail-under", "100"]));
}

#[test]
fn a_doctest_is_a_model_and_a_deprecated_variant_is_allowed() {
    let docs = "/// ```\n/// use subject::Side;\n/// # let unused = 1;\n/// let text = \"from the docs\";\n\
                /// assert_eq!(subject::pad(text, Side::Left, 1).len(), 14);\n/// ```\npub fn pad(";
    let library =
        API.replace("pub fn pad(", docs).replace("    Right,", "    #[deprecated]\n    Right,");
    let config =
        "[space.pad]\ncall = \"pad\"\nparams = { side = [\"Left\", \"Right\"], gap = [1] }\n";
    expect![[r##"
        #[cfg(test)]
        mod tests {
            use super::*;

            #[test]
            #[allow(deprecated)]
            fn pad_right_gap_1() {
                let text = "from the docs";
                todo!("covaudit: got {:?}", pad(text, Side::Right, 1));
            }
        }
    "##]]
    .assert_eq(&added_lines(&project(config, &[("src/lib.rs", &library)])));
}

#[test]
fn text_becomes_a_string_within_an_option_or_a_list() {
    let library = "pub fn tag(name: Option<String>, marks: Vec<String>) -> usize { name.iter().chain(&marks).count() }";
    let config = "[space.tag]\ncall = \"tag\"\nparams = { name = ['Some(\"a\")'], marks = ['vec![\"b\"]'] }\n";
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains(r#"tag(Some("a".to_string()), vec!["b".to_string()])"#), "{added}");
}

#[test]
fn without_any_test_cases_come_from_the_signature() {
    let spaces = include_str!("spaces.toml").split("\n\n").take(5).collect::<Vec<_>>().join("\n");
    let project =
        project(&format!("\n{spaces}").replace("\n[", "\n[space.").replace("MODULE::", ""), &[]);
    succeeds(fix(&project, &["--record"]));
    succeeds(project.run(&["--fail-under", "100"]));
    assert!(!succeeds(cargo(&project, &["test", "--lib"])).stderr.contains("warning"));
    let added = project.read("src/lib.rs").strip_prefix(API).unwrap().to_owned();
    assert!(
        added.starts_with("\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n"),
        "{added}"
    );
    assert_eq!(added.matches("mod tests").count(), 1);
}

#[test]
fn a_doctest_keeps_an_import_whose_name_means_something_else_in_the_module() {
    let library = "pub struct Mark(pub u8);
pub mod inner {
    struct Mark;
    /// ```
    /// use subject::{Mark, inner::pick};
    /// assert_eq!(pick(Mark(1).0, true), 1);
    /// ```
    pub fn pick(number: u8, keep: bool) -> u8 { number * u8::from(keep) }
}
";
    let config = "[space.pick]\ncall = \"pick\"\nstrength = 1\nparams = { keep = \"auto\" }\n";
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains("use crate::{Mark, inner::pick};"), "{added}");
}

#[test]
fn a_type_that_the_old_test_gave_the_result_is_kept() {
    let library = "pub struct Store<T>(pub Vec<T>);
pub fn store<T>(sorted: bool) -> Store<T> { Store(Vec::with_capacity(usize::from(sorted))) }
#[test]
fn stores() { let _store: Store<u8> = store(true); }
";
    let config = "[space.store]\ncall = \"store\"\nstrength = 1\nparams = { sorted = \"auto\" }\n";
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains("let _result: Store<u8> = store(false);"), "{added}");
}

#[test]
fn a_converted_string_changes_for_the_checks_too() {
    let config = "[space.pad]\ncall = \"pad\"\nstrength = 1\nparams = { text = [\"a\", \"bc\"] }\n";
    let tests = r#"#[test]
fn short() {
    let text = String::from("a");
    assert_eq!(pad(&text, Side::Left, 1).strip_suffix(&text), Some("_"));
}"#;
    let added = with_tests(config, tests);
    assert!(added.contains(r#"let text = String::from("bc");"#), "{added}");
}
