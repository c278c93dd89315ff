//! New code follows its file, however that was saved.

use std::process::Command;

use covaudit_tests::Run;

use crate::{PAD, assert_only_inserts, fix, project, succeeds};

const TESTS: &str = r#"use subject::*;

mod inner {
    use super::*;

    #[test]
    fn pads() {
        let text = "é";
        assert_eq!(pad(text, Side::Left, 1), "_é");
    } // The only one.
}
"#;

fn fixed(tests: &str) -> String {
    let project = project(PAD, &[("tests/it.rs", tests)]);
    succeeds(fix(&project, &[]));
    assert_only_inserts(tests, &project.read("tests/it.rs"));
    project.read("tests/it.rs")
}

#[test]
fn odd_files_get_the_same_tests_in_their_own_manner() {
    let plain = fixed(TESTS);
    assert!(plain.contains("    } // The only one.\n\n    #[test]\n"), "{plain}");
    let manners: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("#!/usr/bin/env run\n{text}"),
        |text| text.replace("    ", "\t"),
        |text| text.replace("    ", "  "),
        |text| text.trim_end().to_owned(),
    ];
    for manner in manners {
        assert_eq!(fixed(&manner(TESTS)), manner(&plain));
    }
}

#[test]
fn a_dry_run_writes_nothing_and_prints_a_patch() {
    let tests = TESTS.trim_end().replace('\n', "\r\n");
    let project = project(PAD, &[("tests/it.rs", &tests)]);
    project.write("fix.patch", &succeeds(fix(&project, &["--dry-run"])).stdout);
    assert_eq!(project.read("tests/it.rs"), tests);
    if Command::new("git").arg("--version").output().is_ok() {
        let mut git = Command::new("git");
        succeeds(Run::of(
            git.args(["-c", "core.autocrlf=false", "apply", "fix.patch"])
                .current_dir(project.root()),
        ));
        assert_eq!(project.read("tests/it.rs"), fixed(&tests));
    }
}
