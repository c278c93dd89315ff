//! Code actions and commands: each is applied, and must have the effect that its title promises.

use expect_test::expect;
use serde_json::json;

use crate::fixture::*;

const A_TEST: &str = "linear_on_a_uniform_grid";

/// The example with a template, under which inserted cases count at once.
fn with_template() -> Folder {
    let folder = Folder::example();
    let template = "template = \"let xs = $grid; assert!(interpolate::<$T>(&xs, &xs, 1.0, $method, $boundary).is_ok());\"";
    folder.rewrite(CONFIG, |text| text.replace("forbid", &format!("{template}\nforbid")));
    folder
}

fn is_kept_within(old: &str, new: &str) -> bool {
    let mut rest = new.chars();
    old.chars().all(|kept| rest.any(|character| character == kept))
}

#[test]
fn a_test_offers_the_gaps_nearest_to_it() {
    let mut editor = Editor::example();
    expect![[r#"
        Insert all missing cases of `interpolate`
        Insert a case for Nearest × Error
        Insert a case for Linear × Extrapolate
        Insert a case for Linear × f32
        Forbid Nearest × Error in `interpolate`
        Forbid Linear × Extrapolate in `interpolate`
        Forbid Linear × f32 in `interpolate`
    "#]]
    .assert_eq(&editor.titles(TESTS, A_TEST));
    assert_eq!(editor.titles(TESTS, "2.5, Method"), editor.titles(TESTS, A_TEST));
    assert_eq!(editor.titles(TESTS, "xs.iter()"), "");
}

#[test]
fn inserting_all_cases_adds_pending_tests_once() {
    let mut editor = Editor::example();
    let before = editor.text(TESTS);
    editor.take(LIB, "interpolate<T", "Insert all");
    assert!(is_kept_within(&before, &editor.text(TESTS)));
    assert_eq!(editor.problems().matches("warning pending").count(), 5);
    assert_eq!(editor.figures(), "16/36");

    let again = editor.action(LIB, "interpolate<T", "Insert all");
    assert!(editor.client.request("codeAction/resolve", again)["edit"].is_null());
    expect![
        "covaudit: `interpolate` needs no new case for this; fill in or record the pending ones"
    ]
    .assert_eq(&editor.next_message());
}

#[test]
fn inserting_one_case_closes_that_gap() {
    let mut editor = with_template().open().with_open(&[TESTS]);
    let title = string(&editor.action(TESTS, A_TEST, "Insert a case")["title"]);
    editor.take(TESTS, A_TEST, &title);
    assert!(!editor.titles(TESTS, A_TEST).contains(&title));
    assert_eq!(editor.figures(), "22/36", "all six of its pairs are new");
}

#[test]
fn the_lens_closes_every_gap_in_a_crlf_file_that_is_not_open() {
    let folder = with_template();
    folder.rewrite(TESTS, |text| format!("\u{feff}// 🦀\n{text}").replace('\n', "\r\n"));
    let mut editor = folder.open().with_open(&[LIB]);
    let lens = editor.ask_about_all("codeLens", LIB).remove(0);
    expect!["interpolate: 16 of 36 pairs – insert the missing cases"]
        .assert_eq(&string(&lens["command"]["title"]));
    editor.client.request("workspace/executeCommand", lens["command"].clone());
    editor.client.wait_until(|client| figures(client) == "36/36");
    assert_eq!(editor.diagnostics(false), "");
    assert!(!editor.text(TESTS).replace("\r\n", "").contains('\n'));
}

#[test]
fn a_crate_without_tests_gets_its_first() {
    let folder = with_template();
    std::fs::remove_dir_all(folder.root.join("tests")).unwrap();
    let mut editor = folder.open().with_open(&[CONFIG]);
    editor.take(CONFIG, "interpolate]", "Insert all");
    assert_eq!(editor.figures(), "36/36");
}

#[test]
fn a_client_that_cannot_resolve_gets_a_command() {
    let without_resolve =
        |client: &mut serde_json::Value| client["capabilities"]["textDocument"] = json!({});
    let mut editor = Folder::example().open_with(without_resolve).with_open(&[TESTS]);
    let action = editor.action(TESTS, A_TEST, "Forbid");
    editor.client.request("workspace/executeCommand", action["command"].clone());
    editor.client.wait_until(|client| figures(client) == "16/35");
}

#[test]
fn an_action_chosen_after_more_typing_fits_the_new_text() {
    let mut editor = with_template().open().with_open(&[TESTS]);
    let action = editor.action(TESTS, A_TEST, "Insert all");
    editor.client.edit(&editor.path(TESTS), 0..0, "// 🦀\n\n");
    let edit = editor.client.request("codeAction/resolve", action)["edit"].take();
    editor.client.apply(&edit);
    editor.client.settle();
    assert_eq!(editor.figures(), "36/36");
}

#[test]
fn no_edit_is_made_for_text_that_has_moved_on() {
    let mut editor = Folder::example().open().with_open(&[LIB, TESTS]);
    editor.append(TESTS, "fn (");
    editor.folder.rewrite(CONFIG, |text| format!("# unreported\n{text}"));
    for title in ["Insert all", "Forbid"] {
        editor.client.heard.clear();
        let action = editor.action(LIB, "interpolate<T", title);
        assert!(editor.client.request("codeAction/resolve", action)["edit"].is_null());
        assert!(editor.next_message().contains("has changed since"));
    }
}

#[test]
fn forbidding_a_pair_adds_its_rule() {
    let mut editor = Editor::example();
    editor.take(TESTS, A_TEST, "Forbid");
    assert_eq!(editor.figures(), "16/35");
    expect![[r#"
        [space.interpolate]
        call = "interp::interpolate"
        forbid = [
          { when = "method == Nearest && boundary == Extrapolate", reason = "a step has no slope to extend" },
          "method == Nearest && boundary == Error",
        ]"#]].assert_eq(editor.text(CONFIG).split("\n\n").next().unwrap());
}

#[test]
fn a_value_that_a_test_uses_joins_its_domain() {
    let mut editor = Editor::example();
    editor.replace(
        CONFIG,
        "method = \"auto\"",
        "method = [\"Method::Nearest\", \"Method::Linear\"]",
    );
    assert_eq!(editor.problems(), "tests/interp.rs `Method::Cubic` warning out-of-domain\n");
    editor.take(TESTS, "Method::Cubic", "Add");
    assert_eq!((editor.figures(), editor.problems()), ("16/36".into(), String::new()));
}

/// A crate with one test, of `f(ARGUMENT, true)`, whose space lists only `Kind::Plain`.
fn passing(argument: &str) -> Editor {
    let folder = Folder::example();
    let kind = "pub enum Kind { Plain, Custom(fn()), Boxed(Box<Kind>), Bytes(Vec<u8>) }";
    folder.write(LIB, &format!("{kind}\npub fn f(kind: Kind, on: bool) {{}}"));
    let body = format!("let inner = Kind::Plain;\nf({argument}, true);");
    folder.write(TESTS, &format!("use interp::*;\n#[test]\nfn t() {{\n{body}\n}}"));
    let params = "[space.f.params]\non = 'auto'\nkind = ['Kind::Plain']";
    folder.write(CONFIG, &format!("[space.f]\ncall = 'f'\n{params}"));
    folder.open().with_open(&[CONFIG, TESTS])
}

#[test]
fn a_value_joins_its_domain_in_a_spelling_that_works() {
    for (argument, title, item) in [
        (
            "Kind::Custom(|| ())",
            "Add a class for `Kind::Custom(_)`",
            r#"{ name = "custom", match = "Kind::Custom(_)" }"#,
        ),
        ("Kind::Boxed(Box::new(Kind::Plain))", "Add `", r#""Kind::Boxed(Box::new(Kind::Plain))""#),
        ("Kind::Boxed(inner.into())", "Add `", r#""Kind::Boxed(Kind::Plain)""#),
    ] {
        let mut editor = passing(argument);
        editor.take(TESTS, argument, title);
        assert_eq!((editor.figures(), editor.problems()), ("1/4".into(), String::new()));
        assert!(editor.text(CONFIG).ends_with(&format!(", {item}]")), "{}", editor.text(CONFIG));
    }
}

#[test]
fn what_is_no_rust_is_not_offered_as_a_value() {
    let mut editor = passing("Kind::Bytes(vec![1; 100])");
    assert!(editor.problems().contains("out-of-domain"));
    assert!(!editor.titles(TESTS, "Kind::Bytes").contains("Add"));
    for (argument, is_offered) in [("Kind::Custom(|| ())", false), ("Kind::Bytes(vec![1])", true)] {
        let offers = passing(argument).ask("completion", CONFIG, "Plain']");
        assert_eq!(offers.to_string().contains("a test uses it"), is_offered, "{offers}");
    }
}

#[test]
fn a_value_that_would_break_the_config_is_refused() {
    let mut editor = Editor::example();
    editor.append(CONFIG, "x = [2.5, 9.0]\n");
    editor.replace(CONFIG, "forbid = [", "forbid = [ '10 / (x as i32) == 7',");
    editor.replace(TESTS, "2.5, Method", "0.5, Method");
    let action = editor.action(TESTS, "0.5, Method", "Add `0.5`");
    assert!(editor.client.request("codeAction/resolve", action)["edit"].is_null());
    expect!["covaudit: `0.5` cannot be added: rule 1 divides by zero at x = 0.5"]
        .assert_eq(&editor.next_message());
}

#[test]
fn an_annotation_settles_an_unresolved_call() {
    for (old, new, title) in [
        ("Method::Cubic", "other::method()", "Annotate with `// covaudit: method = Method::Cubic`"),
        (
            "let y = interpolate(&xs, &ys, 9.0, Method::Cubic, Boundary::Extrapolate);",
            "if other::ready() {\n        interpolate(&xs, &ys, 9.0, Method::Cubic, Boundary::Extrapolate);\n    }\n    let y = Ok(81.0);",
            "Annotate with `// covaudit: runs`",
        ),
    ] {
        let mut editor = Editor::example();
        editor.replace(TESTS, old, new);
        assert!(editor.problems().contains("unresolved") && editor.figures() != "16/36");
        editor.take(TESTS, "9.0", title);
        assert_eq!((editor.figures(), editor.problems()), ("16/36".into(), String::new()));
    }
}

#[test]
fn a_typo_in_the_config_is_mended() {
    let mut editor = Editor::example();
    editor.replace(CONFIG, "== Nearest", "== Method::Neerest");
    editor.take(CONFIG, "Neerest", "Change to");
    assert_eq!(editor.problems(), "");
}

#[test]
fn declaring_a_space_creates_the_config() {
    let folder = Folder::example();
    std::fs::remove_file(folder.root.join(CONFIG)).unwrap();
    let mut editor = folder.open().with_open(&[LIB]);
    assert_eq!(editor.titles(LIB, "uniform_grid<T"), "");
    editor.take(LIB, "interpolate<T", "Declare a space for `interpolate`");
    assert_eq!(editor.client.status["spaces"][0]["name"], "interpolate");
    assert_eq!(editor.problems(), "");
    assert!(!editor.titles(LIB, "interpolate<T").contains("Declare"));
}
