//! Cases that fail a check which they came with.

use covaudit_tests::Project;
use expect_test::expect;

use crate::{API, PAD, added_lines, cargo, fix, project, succeeds};

/// `pad` with a fault that needs `Right` together with 1.
fn broken() -> String {
    let arm = "Side::Right => format!";
    API.replace(arm, &format!("Side::Right if gap == 1 => String::new(),\n        {arm}"))
}

fn covered(project: &Project) -> serde_json::Value {
    project.json(&[])["spaces"][0]["covered"].clone()
}

/// Records against the fault and then against the mended library. Returns `tests/it.rs` in between.
fn held_back(config: &str, tests: &str) -> String {
    let tests = format!("use subject::*;\n\n{tests}\n");
    let project = project(config, &[("src/lib.rs", &broken()), ("tests/it.rs", &tests)]);
    let run = fix(&project, &["--record"]);
    assert_eq!(run.status, 1, "{run:?}");
    for part in ["1 still pending: panicked at", "- side = Side::Right, gap = 1", "covers 3 of 4"] {
        assert!(run.stdout.contains(part), "{part} is not in\n{}", run.stdout);
    }
    assert_eq!(covered(&project), 3);
    assert!(cargo(&project, &["test", "--test", "it"]).stdout.contains("1 failed"));
    let held = project.read("tests/it.rs");
    assert_eq!(fix(&project, &["--record"]).status, 1);
    assert_eq!(project.read("tests/it.rs"), held);

    project.write("src/lib.rs", API);
    succeeds(fix(&project, &["--record"]));
    let kept = held.split_inclusive('\n').filter(|line| !line.contains("todo!"));
    assert_eq!(project.read("tests/it.rs"), kept.collect::<String>());
    assert_eq!(covered(&project), 4);
    succeeds(cargo(&project, &["test", "--test", "it"]));
    held
}

#[test]
fn a_failing_row_of_a_template_is_pending_until_it_passes() {
    let config = format!("{PAD}template = 'assert_eq!(length($side, $gap), 2 + $gap);'\n");
    let helper =
        "fn length(side: Side, gap: usize) -> usize {\n    pad(\"ab\", side, gap).len()\n}";
    expect![[r#"
        use subject::*;

        fn length(side: Side, gap: usize) -> usize {
            pad("ab", side, gap).len()
        }

        #[test]
        fn pad_cases() {
            for (side, gap) in [(Side::Left, 1), (Side::Left, 2), (Side::Right, 2)] {
                println!("{side:?}, {gap:?}");
                assert_eq!(length(side, gap), 2 + gap);
            }
        }

        #[test]
        fn pad_right_gap_1() {
            let (side, gap) = (Side::Right, 1);
            assert_eq!(length(side, gap), 2 + gap);
            todo!("covaudit: this case failed; delete this line once it passes");
        }
    "#]]
    .assert_eq(&held_back(&config, helper));
}

#[test]
fn a_failing_row_stays_out_of_the_users_table() {
    let tests = r#"#[test]
fn grows() {
    for (side, gap) in [(Side::Left, 1), (Side::Right, 2)] {
        assert_eq!(pad("ab", side, gap).len(), 2 + gap);
    }
}"#;
    expect![[r#"
        use subject::*;

        #[test]
        fn grows() {
            for (side, gap) in [(Side::Left, 1), (Side::Right, 2), (Side::Left, 2)] {
                assert_eq!(pad("ab", side, gap).len(), 2 + gap);
            }
        }

        #[test]
        fn pad_right_gap_1() {
            let gap = 1;
            assert_eq!(pad("ab", Side::Right, gap).len(), 2 + gap);
            todo!("covaudit: this case failed; delete this line once it passes");
        }
    "#]]
    .assert_eq(&held_back(PAD, tests));
}

#[test]
fn a_case_that_fails_a_reused_helper_is_pending_until_it_passes() {
    let tests = r#"fn grows(text: &str, side: Side, gap: usize) {
    assert_eq!(pad(text, side, gap).len(), text.len() + gap);
}

#[test]
fn left() {
    grows("ab", Side::Left, 1);
}"#;
    assert!(held_back(PAD, tests).contains("grows(\"ab\", Side::Right, 1);\n    todo!("));
}

#[test]
fn a_bad_value_that_is_accepted_covers_no_rejection() {
    let space = |call: &str| {
        format!(
            "[space.{call}]\ncall = \"{call}\"\n\
             params = {{ side = [\"Left\"], gap = {{ values = [1], invalid = [0] }} }}\n"
        )
    };
    let project = project(&(space("pad") + &space("try_pad")), &[]);
    let run = fix(&project, &["--record"]);
    assert!(run.status == 1 && run.stdout.contains("did not panic"), "{run:?}");
    assert_eq!(project.run(&[]).stdout.matches("rejections covers 0 of 1").count(), 2);
    // Under `#[should_panic]`, the `todo!` would pass for the missing panic.
    assert!(cargo(&project, &["test", "--lib"]).stdout.contains("2 passed; 2 failed"));
    assert_eq!(added_lines(&project), "");
}

#[test]
fn cases_that_count_unrun_are_said_to() {
    let config = format!("{PAD}template = 'assert_eq!(pad(\"\", $side, $gap).len(), $gap);'\n");
    expect![[r#"
        pad: added 4 cases
          4 in src/lib.rs, from the template
          covers 4 of 4 feasible pairs, if its new cases pass

        Cases that came with a check count now, but have not been run: run `cargo test`.
    "#]]
    .assert_eq(&succeeds(fix(&project(&config, &[]), &[])).stdout);
}
