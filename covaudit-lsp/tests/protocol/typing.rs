//! Unsaved text, whole and half typed.

use expect_test::expect;

use crate::fixture::*;

#[test]
fn unsaved_text_counts_until_it_is_closed() {
    let mut editor = Editor::example();
    editor.append(TESTS, NEAREST);
    assert_eq!(editor.figures(), "21/36");
    editor.client.close(&editor.path(TESTS));
    editor.client.settle();
    assert_eq!(editor.figures(), "16/36");
}

#[test]
fn a_module_reached_through_a_parent_folder_is_followed() {
    let folder = Folder::example();
    folder.write("tests/more.rs", "#[path = \"../shared/cases.rs\"]\nmod cases;\n");
    folder.write("shared/cases.rs", "");
    let mut editor = folder.open().with_open(&["shared/cases.rs"]);
    editor.append("shared/cases.rs", NEAREST);
    assert_eq!(editor.figures(), "21/36");
    assert_eq!(editor.ask_about_all("inlayHint", "shared/cases.rs").len(), 1);
}

#[test]
fn a_new_variant_is_a_new_gap() {
    let mut editor = Editor::example();
    editor.replace(LIB, "pub enum Method {", "pub enum Method {\n    Spline,");
    assert_eq!(editor.figures(), "16/43");
}

#[test]
fn findings_that_go_are_cleared() {
    let mut editor = Editor::example();
    editor.replace(CONFIG, &editor.text(CONFIG), "");
    assert_eq!((editor.diagnostics(false), editor.figures()), (String::new(), String::new()));
}

#[test]
fn half_typed_rust_keeps_the_last_result_in_its_place() {
    let mut editor = Editor::example();
    let before = editor.diagnostics(true);
    for (old, new) in [
        ("fn squares", "fn 🦀(\n\nfn squares"),
        ("let ys", "let x = ;\n    let ys"),
        ("Method::Cubic", "Method::"),
        ("Method::Cubic", "\"Method::Cubic"),
        ("assert_eq!(y, Ok(81.0));", "assert_eq!(y., Ok(81.0));"),
    ] {
        editor.replace(TESTS, old, new);
        assert_eq!(
            (editor.diagnostics(true), editor.figures()),
            (before.clone(), "16/36".into()),
            "{new}"
        );
        assert_eq!(editor.titles(TESTS, "linear_on_a"), "");
        let bytes = editor.find(TESTS, if new == "Method::" { "Method::," } else { new });
        editor.client.edit(&editor.path(TESTS), bytes.start..bytes.start + new.len(), old);
    }
}

#[test]
fn other_files_are_still_followed_while_one_is_half_typed() {
    let mut editor = Editor::example();
    editor.append(LIB, "fn (");
    editor.folder.write(LIB, &editor.text(LIB));
    editor.written(LIB);
    editor.append(TESTS, NEAREST);
    assert_eq!((editor.figures(), editor.problems()), ("21/36".into(), String::new()));
}

#[test]
fn a_half_typed_config_keeps_the_last_result_beside_its_error() {
    let mut editor = Editor::example();
    let mut problems = String::new();
    for (old, new) in [
        ("forbid = [", "forbid = [ {"),
        ("== Nearest", "== Nea"),
        ("call =", "cal ="),
        ("interp::interpolate", "interp::inter"),
    ] {
        editor.replace(CONFIG, old, new);
        problems += editor.problems().lines().next().unwrap();
        problems += "\n";
        assert_eq!(editor.figures(), "16/36");
        assert_eq!(editor.diagnostics(false).matches(" missing").count(), 5);
        assert_eq!(editor.titles(TESTS, "linear_on_a"), "");
        editor.replace(CONFIG, new, old);
        assert_eq!(editor.problems(), "");
    }
    expect![[r#"
        covaudit.toml `` error toml-syntax
        covaudit.toml `Nea` error config
        covaudit.toml `cal` error config
        covaudit.toml `"interp::inter"` error config
    "#]]
    .assert_eq(&problems);
}

#[test]
fn a_broken_config_that_is_closed_keeps_nothing() {
    let mut editor = Editor::example();
    editor.append(CONFIG, "[");
    editor.folder.write(CONFIG, &editor.text(CONFIG));
    editor.client.close(&editor.path(CONFIG));
    editor.client.settle();
    assert_eq!(editor.figures(), "");
    assert_eq!(editor.diagnostics(false).lines().count(), 1);
}

#[test]
fn a_burst_of_keystrokes_is_applied_in_order() {
    let mut editor = Editor::example();
    let path = editor.path(TESTS);
    for character in ["a", "b", "é"].map(|name| NEAREST.replace("nearest", name)).concat().chars()
    {
        let end = editor.text(TESTS).len();
        editor.client.edit(&path, end..end, &character.to_string());
    }
    editor.client.settle();
    assert_eq!(editor.figures(), "21/36");
    assert_eq!(editor.ask_about_all("inlayHint", TESTS).len(), 6);
}

#[test]
fn text_past_the_limits_leaves_the_server_standing() {
    let mut editor = Editor::example();
    let deep = format!("fn deep() {{ {}1{} }}", "(".repeat(5_000), ")".repeat(5_000));
    editor.append(TESTS, &deep);
    editor.replace(TESTS, &deep, NEAREST);
    assert_eq!(editor.figures(), "21/36");
}
