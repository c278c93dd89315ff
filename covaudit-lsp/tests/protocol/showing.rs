//! Diagnostics, hints, lenses, hovers and look-ups on text that stands still.

use expect_test::expect;
use serde_json::json;

use crate::client;
use crate::fixture::*;

#[test]
fn gaps_show_at_the_space_the_target_and_the_tests() {
    let editor = Folder::example().open();
    assert_eq!(editor.figures(), "16/36");
    expect![[r#"
        covaudit.toml `interpolate` info missing
            `interpolate` covers 16 of 36 feasible pairs (44.4%); missing: `method = Method::Nearest, boundary = Boundary::Error`, `method = Method::Nearest, boundary = Boundary::Clamp`, `method = Method::Nearest, grid = uniform` and 17 more
        src/lib.rs `interpolate` info missing
            `interpolate` covers 16 of 36 pairs; missing: Nearest × Error, Nearest × Clamp, Nearest × uniform and 17 more
        tests/interp.rs `linear_on_a_uniform_grid` info missing
            `interpolate` covers 16 of 36 pairs; missing, nearest first: Nearest × Error, Linear × Extrapolate, Linear × f32 and 17 more
        tests/interp.rs `cubic_extends_a_parabola` info missing
            `interpolate` covers 16 of 36 pairs; missing, nearest first: Nearest × uniform, Linear × Extrapolate, Cubic × Error and 17 more
        tests/interp.rs `clamping_holds_the_last_sample` info missing
            `interpolate` covers 16 of 36 pairs; missing, nearest first: Nearest × Clamp, Linear × Extrapolate, Linear × f32 and 17 more
    "#]].assert_eq(&editor.diagnostics(true));
}

#[test]
fn gaps_are_warnings_once_the_gate_would_fail() {
    let mut editor = Editor::example();
    editor.replace(CONFIG, "[space.interpolate]", "fail-under = 44\n[space.interpolate]");
    assert_eq!(editor.diagnostics(false).matches("info missing").count(), 5);
    editor.replace(CONFIG, "44", "45");
    assert_eq!(editor.diagnostics(false).matches("warning missing").count(), 5);
    assert_eq!(editor.client.status["spaces"][0]["gateFails"], true);
}

#[test]
fn many_gaps_and_many_tests_make_few_diagnostics() {
    let folder = Folder::example();
    let values: Vec<_> = (0..40).map(|value| format!("{value}.0")).chain(["2.5".into()]).collect();
    folder.rewrite(CONFIG, |text| format!("{text}x = [{}]\n", values.join(", ")));
    for file in 0..20 {
        let tests = (0..10).map(|test| NEAREST.replace("fn nearest", &format!("fn nearest{test}")));
        folder.write(&format!("tests/more{file}.rs"), &tests.collect::<String>());
    }
    let mut editor = folder.open();
    assert_eq!(editor.diagnostics(false).lines().count(), 11);
    expect![[r#"
        **interpolate** covers 37 of 446 pairs

        | parameters        | covered | missing |
        | :---------------- | :-----: | :-----: |
        | method × x        |    4    |   119   |
        | boundary × x      |    4    |   119   |
        | grid × x          |    4    |   78    |
        | T × x             |    4    |   78    |
        | method × boundary |    4    |    4    |
        | boundary × grid   |    3    |    3    |
        | method × T        |    3    |    3    |
        | method × grid     |    4    |    2    |
        | boundary × T      |    4    |    2    |
        | grid × T          |    3    |    1    |

        `cargo covaudit report` shows every pair.
    "#]]
    .assert_eq(
        string(&editor.ask("hover", CONFIG, "interpolate]")["contents"]["value"])
            .split("\n- ")
            .next()
            .unwrap(),
    );
}

#[test]
fn a_loop_piles_few_diagnostics_on_its_call() {
    let mut editor = Editor::example();
    editor.append(CONFIG, "x = [2.5, 9.0]\n");
    let call = "interpolate(&xs, &xs, n as f64 + 0.5, Method::Cubic, Boundary::Clamp)";
    let body = format!("let xs = uniform_grid::<f64>(8); for n in 100..400 {{ {call}; }}");
    editor.append(TESTS, &format!("#[test]\nfn many() {{ {body} }}"));
    assert_eq!(editor.problems().matches("`n as f64 + 0.5`").count(), 3);
    let last = "`102.5` is not a value of `x` (and 297 more like it here)";
    assert!(editor.diagnostics(true).contains(last), "{}", editor.diagnostics(true));
}

/// Calls with one problem each, after text that UTF-8 and UTF-16 count differently.
const TROUBLE: &str = "
#[test]
fn trouble() {
    let xs = uniform_grid::<f64>(8);
    let _ = (\"é🦀\", interpolate(&xs, &xs, 1.0, Method::Nearest, Boundary::Extrapolate));
    let _ = (\"é🦀\", interpolate(&xs, &xs, 1.0, unknown::method(), Boundary::Clamp));
    let _ = (\"é🦀\", interpolate(&[0.0_f64], &xs, 1.0, Method::Cubic, Boundary::Clamp));
}

#[test]
fn unfinished() {
    let xs = uniform_grid::<f64>(8);
    let _ = (\"é🦀\", interpolate(&xs, &xs, 1.0, Method::Cubic, Boundary::Clamp), todo!());
}
";

#[test]
fn problems_sit_at_their_spans_in_any_encoding_and_line_ending() {
    let expected = expect![[r#"
        tests/interp.rs `interpolate(&xs, &xs, 1.0, Method::Nearest, Boundary::Extrapolate)` error forbidden-row
        tests/interp.rs `unknown::method()` warning unresolved
        tests/interp.rs `&[0.0_f64]` warning out-of-domain
        tests/interp.rs `todo!()` warning pending
    "#]];
    for encoding in ["utf-16", "utf-8"] {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let folder = Folder::example();
            folder.rewrite(TESTS, |text| format!("{mark}{text}{TROUBLE}").replace('\n', line_end));
            folder.rewrite(CONFIG, |text| format!("{mark}{text}").replace('\n', line_end));
            let editor = folder.open_with(|client| {
                client["capabilities"]["general"] = json!({ "positionEncodings": [encoding] });
            });
            expected.assert_eq(&editor.problems());
            let closed = editor.diagnostics(true);
            assert!(closed.starts_with("covaudit.toml `interpolate` "), "{closed}");
            let mut editor = editor.with_open(&[TESTS, CONFIG]);
            assert_eq!(editor.diagnostics(true), closed);
            editor.replace(TESTS, "Method::Nearest", "Method::Cubic");
            assert!(!editor.problems().contains("forbidden-row"));
        }
    }
}

#[test]
fn hints_end_the_lines_of_the_target_the_space_and_each_test() {
    let mut editor = Editor::example();
    editor.append(TESTS, &(NEAREST.to_owned() + &NEAREST.replace("fn nearest", "fn twin")));
    let mut shown = String::new();
    for file in [CONFIG, LIB, TESTS] {
        for hint in editor.ask_about_all("inlayHint", file) {
            let range = json!({ "start": { "line": hint["position"]["line"], "character": 0 }, "end": hint["position"] });
            let line = &editor.text(file)[editor.client.bytes(&editor.path(file), &range)];
            shown += &format!("{line} «{}»\n", string(&hint["label"]));
        }
    }
    expect![[r#"
        [space.interpolate] «21/36 pairs, missing Nearest × Clamp, …»
        pub fn interpolate<T: Real>( «21/36 pairs, missing Nearest × Clamp, …»
        fn linear_on_a_uniform_grid() { «alone covers 3 pairs»
        fn cubic_extends_a_parabola() { «alone covers 5 pairs»
        fn clamping_holds_the_last_sample() { «alone covers 5 pairs»
        fn nearest() { «no pair of its own»
        fn twin() { «no pair of its own»
    "#]]
    .assert_eq(&shown);
}

#[test]
fn the_client_is_told_when_hints_change_and_only_then() {
    let mut editor = Editor::example();
    let refreshes = |client: &client::Client| {
        client
            .heard
            .iter()
            .filter(|message| message["method"] == "workspace/inlayHint/refresh")
            .count()
    };
    editor.client.wait_until(|client| refreshes(client) >= 2);
    let before = refreshes(&editor.client);
    (0..20).for_each(|_| editor.append(TESTS, "// nothing\n"));
    assert!(refreshes(&editor.client) <= before + 2);
    editor.client.heard.clear();
    editor.append(TESTS, NEAREST);
    editor.client.wait_until(|client| refreshes(client) == 1);
}

#[test]
fn the_hover_has_the_pair_table_and_the_tests() {
    let mut editor = Editor::example();
    let root = client::uri(&editor.folder.root);
    let mut hover = |file, text| {
        string(&editor.ask("hover", file, text)["contents"]["value"]).replace(&root, "")
    };
    expect![[r#"
        **interpolate** covers 16 of 36 pairs

        |             |              | *method*  |         |        | *boundary*  |        |              | *grid*   |            |
        | :---------- | :----------- | :-------: | :-----: | :----: | :---------: | :----: | :----------: | :------: | :--------: |
        |             |              | Nearest   | Linear  | Cubic  |   Error     | Clamp  | Extrapolate  | uniform  | irregular  |
        | *boundary*  | Error        |     ✗     |    1    |   ✗    |             |        |              |          |            |
        |             | Clamp        |     ✗     |    1    |   ✗    |             |        |              |          |            |
        |             | Extrapolate  |     –     |    ✗    |   1    |             |        |              |          |            |
        | *grid*      | uniform      |     ✗     |    1    |   1    |      1      |   ✗    |      1       |          |            |
        |             | irregular    |     ✗     |    1    |   ✗    |      ✗      |   1    |      ✗       |          |            |
        | *T*         | f64          |     ✗     |    2    |   1    |      1      |   1    |      1       |    2     |     1      |
        |             | f32          |     ✗     |    ✗    |   ✗    |      ✗      |   ✗    |      ✗       |    ✗     |     ✗      |

        A number counts tests; ✗ is missing, – is excluded.

        - [cubic\_extends\_a\_parabola](</tests/interp.rs#L16>): Cubic × Extrapolate × uniform × f64
        - [clamping\_holds\_the\_last\_sample](</tests/interp.rs#L24>): Linear × Clamp × irregular × f64
        - [linear\_on\_a\_uniform\_grid](</tests/interp.rs#L8>): Linear × Error × uniform × f64"#]].assert_eq(&hover(LIB, "interpolate<T"));
    expect![
        "Only this test covers Linear × Error, Linear × uniform, Error × uniform and Error × f64."
    ]
    .assert_eq(hover(TESTS, "linear_on_a").lines().last().unwrap());
    assert!(editor.ask("hover", TESTS, "squares").is_null());
}

#[test]
fn the_users_text_stays_text_in_a_hover() {
    let folder = Folder::empty();
    folder.write(CONFIG, "[space.\"a*b\".params]\nx = ['<b>|', '[l](u)']\ny = ['`', \"1\\n2\"]\n");
    let hover = folder.open().with_open(&[CONFIG]).ask("hover", CONFIG, "a*b");
    expect![[r#"
        **a\*b** covers 0 of 4 pairs

        |      |      |   *x*    |           |
        | :--- | :--- | :------: | :-------: |
        |      |      | \<b\>\|  | \[l\](u)  |
        | *y*  | \`   |    ✗     |     ✗     |
        |      | 1 2  |    ✗     |     ✗     |

        A number counts tests; ✗ is missing, – is excluded.

        No test covers any of it yet."#]]
    .assert_eq(&string(&hover["contents"]["value"]));
}

#[test]
fn a_half_typed_rule_completes_the_variants_of_an_auto_parameter() {
    let mut editor = Editor::example();
    editor.replace(CONFIG, "forbid = [", "forbid = [\n  \"boundary == C");
    let offers = items(editor.ask("completion", CONFIG, "C\n"));
    expect![[r#"
        Error
        Clamp
        Extrapolate
    "#]]
    .assert_eq(&lines(offers.iter().map(|offer| string(&offer["textEdit"]["newText"]))));
    let replaced = editor.client.bytes(&editor.path(CONFIG), &offers[0]["textEdit"]["range"]);
    assert_eq!(&editor.text(CONFIG)[replaced], "C");
}

#[test]
fn functions_options_and_variants_complete_from_the_code() {
    let mut editor = Editor::example();
    editor.replace(CONFIG, "method = \"auto\"\nboundary = \"auto\"", "me\nboundary = [\"B\"]");
    editor.replace(
        CONFIG,
        "[space.interpolate]",
        "[space.other]\ncall = \"in\"\n[space.interpolate]",
    );
    let mut labels = |text| {
        lines(items(editor.ask("completion", CONFIG, text)).iter().map(|it| string(&it["label"])))
    };
    assert_eq!(labels("in\"\n"), "interpolate\n");
    assert_eq!(labels("B\"]"), "Boundary::Error\nBoundary::Clamp\nBoundary::Extrapolate\n");
    assert!(labels("me\n").contains("method\n"));
    editor.replace(LIB, "    Clamp,", "    Clamp, Wrap,");
    assert!(editor.ask("completion", CONFIG, "B\"]").to_string().contains("Boundary::Wrap"));
}

#[test]
fn names_in_the_config_lead_to_their_definitions() {
    let mut editor = Editor::example();
    let found = ["interp::interpolate", "boundary ==", "Nearest", "method = "].map(|text| {
        let place = &editor.ask("definition", CONFIG, text)[0];
        let target = editor.client.text(&client::path(&place["uri"]));
        let line = target.lines().nth(place["range"]["start"]["line"].as_u64().unwrap() as usize);
        format!("{text} -> {}", line.unwrap().trim())
    });
    expect![[r#"
        interp::interpolate -> pub fn interpolate<T: Real>(
        boundary == -> boundary = "auto"
        Nearest -> Nearest,
        method =  -> pub fn interpolate<T: Real>(
    "#]]
    .assert_eq(&lines(found.into_iter()));
}

#[test]
fn features_choose_the_tests() {
    let figures = |features: &[&str]| {
        let folder = Folder::example();
        folder.rewrite("Cargo.toml", |text| format!("{text}[features]\nmore = []\n"));
        folder.rewrite(TESTS, |text| format!("{text}#[cfg(feature = \"more\")]{NEAREST}"));
        folder
            .open_with(|client| client["initializationOptions"]["features"] = json!(features))
            .figures()
    };
    assert_eq!([figures(&[]), figures(&["more"])], ["16/36", "21/36"]);
}
