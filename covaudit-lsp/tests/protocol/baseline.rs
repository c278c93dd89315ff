//! With a baseline, the server's gate is that of `cargo covaudit --baseline`.

use covaudit_engine::audit::{Auditor, Baseline, Options};
use covaudit_engine::text::Files;
use expect_test::expect;

use crate::fixture::*;

const BASELINE: &str = "ci/gaps.json";

/// What `--save-baseline` does.
fn save(folder: &Folder) {
    let options = Options { dir: folder.root.clone(), ..Options::default() };
    let audit = Auditor::new(options).audit(&Files::default()).unwrap();
    folder.write(BASELINE, &Baseline::default().updated(&audit, false).unwrap().to_json());
}

fn gate_fails(editor: &Editor) -> bool {
    editor.client.status["spaces"][0]["gateFails"].as_bool().unwrap()
}

#[test]
fn new_gaps_are_warnings_until_the_baseline_is_saved_again() {
    let folder = Folder::example();
    save(&folder);
    let mut editor = folder
        .open_with(|client| client["initializationOptions"]["baseline"] = BASELINE.into())
        .with_open(&[TESTS]);
    assert_eq!((editor.problems(), gate_fails(&editor)), (String::new(), false));

    editor.replace(TESTS, "fn cubic", "#[ignore] fn cubic");
    assert!(gate_fails(&editor));
    expect![[r#"
        covaudit.toml `interpolate` info missing
            `interpolate` covers 11 of 36 feasible pairs (30.5%); missing: `method = Method::Nearest, boundary = Boundary::Error`, `method = Method::Nearest, boundary = Boundary::Clamp`, `method = Method::Nearest, grid = uniform` and 22 more
        covaudit.toml `interpolate` warning new-gap
            `interpolate` has 5 new gaps, beyond its baseline; missing: `method = Method::Cubic, boundary = Boundary::Extrapolate`, `method = Method::Cubic, grid = uniform`, `method = Method::Cubic, T = f64` and 2 more
        src/lib.rs `interpolate` warning new-gap
            `interpolate` has 5 new gaps, beyond its baseline; missing: Cubic × Extrapolate, Cubic × uniform, Cubic × f64 and 2 more
        tests/interp.rs `linear_on_a_uniform_grid` warning new-gap
            `interpolate` has 5 new gaps, beyond its baseline; missing, nearest first: Cubic × uniform, Extrapolate × uniform, Cubic × f64 and 2 more
        tests/interp.rs `clamping_holds_the_last_sample` warning new-gap
            `interpolate` has 5 new gaps, beyond its baseline; missing, nearest first: Cubic × f64, Extrapolate × f64, Cubic × uniform and 2 more
    "#]].assert_eq(&editor.diagnostics(true));
    assert!(editor.titles(TESTS, "linear_on_a").contains("Insert a case for Cubic × uniform"));

    editor.folder.write(TESTS, &editor.text(TESTS));
    save(&editor.folder);
    editor.written(BASELINE);
    assert_eq!((editor.problems(), gate_fails(&editor)), (String::new(), false));
}

#[test]
fn a_baseline_may_be_absent_broken_or_of_another_build() {
    let folder = Folder::example();
    let mut editor = folder.open_with(|client| {
        client["initializationOptions"]["baseline"] = BASELINE.into();
        client["initializationOptions"]["watchFiles"] = true.into();
    });
    assert_eq!(editor.problems(), "");
    let mut wait_for = |change: &dyn Fn(&Folder), text: &str| {
        change(&editor.folder);
        editor.client.wait_until(|client| format!("{:?}", client.diagnostics).contains(text));
        assert_eq!(editor.problems(), "ci/gaps.json `` warning -\n");
        assert_eq!(editor.figures(), "16/36");
    };
    wait_for(&|folder| folder.write(BASELINE, "{}"), "it is not a baseline");
    let for_another_target = |folder: &Folder| {
        save(folder);
        folder.rewrite(BASELINE, |text| text.replace("\"target\": \"", "\"target\": \"other-"));
    };
    wait_for(&for_another_target, "the baseline was saved for `other-");
}
