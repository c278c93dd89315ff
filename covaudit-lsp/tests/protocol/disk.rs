//! Files, configs, manifests and folders that change, appear or go.

use std::fs;

use serde_json::{Value, json};

use crate::client::{self, Client};
use crate::fixture::*;

/// With `tell` the client reports each change; without, the server has to notice.
fn follows_the_disk(tell: bool) {
    let folder = Folder::example();
    let mut editor =
        folder.open_with(|client| client["initializationOptions"]["watchFiles"] = (!tell).into());
    let mut step = |file: &str, change: &dyn Fn(&Folder), expected: &str| {
        change(&editor.folder);
        if tell {
            editor.written(file);
        } else {
            editor.client.wait_until(|client| figures(client) == expected);
        }
        assert_eq!(editor.figures(), expected, "after {file}");
    };
    let remove = |folder: &Folder, file: &str| fs::remove_file(folder.root.join(file)).unwrap();
    step("tests/new.rs", &|folder| folder.write("tests/new.rs", NEAREST), "21/36");
    step("tests/new.rs", &|folder| folder.write("tests/new.rs", "mod part;"), "16/36");
    step("tests/part", &|folder| folder.write("tests/part/mod.rs", NEAREST), "21/36");
    step("tests/new.rs", &|folder| remove(folder, "tests/new.rs"), "16/36");
    step("tests", &|folder| fs::remove_dir_all(folder.root.join("tests")).unwrap(), "0/36");
    step("tests", &|folder| folder.write("tests/again/main.rs", NEAREST), "6/36");
    step(
        "tests/again/main.rs",
        &|folder| {
            folder.rewrite("tests/again/main.rs", |text| {
                text.replace("f32", "f64") + &text.replace("nearest", "b")
            })
        },
        "9/36",
    );
    let no_tests = |text: &str| text.replace("publish", "autotests = false\npublish");
    step("Cargo.toml", &|folder| folder.rewrite("Cargo.toml", no_tests), "0/36");
    step(CONFIG, &|folder| folder.rewrite(CONFIG, |text| text.replace(", \"f32\"", "")), "0/28");
    step(CONFIG, &|folder| remove(folder, CONFIG), "");
    step("inner", &|folder| folder.add_example("inner/"), "16/36");
    step("inner", &|folder| fs::remove_dir_all(folder.root.join("inner")).unwrap(), "");
    editor.client.wait_until(|client| client.diagnostics.is_empty());
}

#[test]
fn follows_what_the_client_reports() {
    follows_the_disk(true);
}

#[test]
fn watches_the_disk_for_a_client_that_does_not() {
    follows_the_disk(false);
}

#[test]
fn a_crate_with_no_space_hears_nothing_until_it_has_one() {
    let folder = Folder::example();
    let config = fs::read_to_string(folder.root.join(CONFIG)).unwrap();
    fs::remove_file(folder.root.join(CONFIG)).unwrap();
    let mut editor = folder.open().with_open(&[LIB, TESTS]);
    editor.append(TESTS, "fn (");
    assert_eq!(editor.ask_about_all("inlayHint", LIB), [Value::Null; 0]);
    assert_eq!(editor.ask_about_all("codeLens", LIB), [Value::Null; 0]);
    let mut unasked = editor.client.about(&editor.path(LIB), editor.find(LIB, "interpolate<T"));
    unasked["context"]["triggerKind"] = 2.into();
    assert_eq!(editor.client.request("textDocument/codeAction", unasked), json!([]));
    let is_routine = |message: &Value| {
        ["covaudit/status", "client/registerCapability"].contains(&&*string(&message["method"]))
    };
    assert!(editor.client.heard.iter().all(is_routine), "{:?}", editor.client.heard);

    editor.replace(TESTS, "fn (", "");
    let metadata = config.replace("[space", "[package.metadata.covaudit.space");
    editor.folder.rewrite("Cargo.toml", |text| format!("{text}{metadata}"));
    editor.written("Cargo.toml");
    assert_eq!(editor.figures(), "16/36");
    assert!(editor.diagnostics(false).starts_with("Cargo.toml `interpolate`"));
}

#[test]
fn a_manifest_that_cargo_refuses_is_an_error_until_it_is_mended() {
    let mut editor = Folder::example().open();
    editor.folder.rewrite("Cargo.toml", |text| text.replace("2024", "1999"));
    editor.written("Cargo.toml");
    assert_eq!(editor.diagnostics(false), "Cargo.toml `` error -\n");
    editor.folder.rewrite("Cargo.toml", |text| text.replace("1999", "2024"));
    editor.written("Cargo.toml");
    assert_eq!((editor.figures(), editor.problems()), ("16/36".into(), String::new()));
}

#[test]
fn a_broken_package_with_no_space_is_left_alone() {
    let folder = Folder::example();
    folder.write("sample/Cargo.toml", "[package]");
    folder.write("sample/src/lib.rs", "");
    assert_eq!(folder.open().with_open(&["sample/src/lib.rs"]).problems(), "");
}

#[test]
fn workspace_folders_come_and_go() {
    let (mut editor, other) = (Folder::example().open(), Folder::example());
    other.write("tests/new.rs", NEAREST);
    let mut change = |added: &[_], removed: &[_]| {
        let folders = |paths: &[_]| client::introduction(paths)["workspaceFolders"].take();
        let event = json!({ "event": { "added": folders(added), "removed": folders(removed) } });
        editor.client.notify("workspace/didChangeWorkspaceFolders", event);
        editor.client.settle();
        editor.client.diagnostics.len()
    };
    assert_eq!(change(&[&other.root], &[]), 7);
    assert_eq!(change(&[], &[&other.root]), 3);
}

fn workspace_of_two() -> Folder {
    let folder = Folder::empty();
    folder.write("Cargo.toml", "[workspace]\nmembers = [\"a\", \"a/b\"]\nresolver = \"3\"\n");
    for (member, name) in [("a/", "a"), ("a/b/", "b")] {
        folder.add_example(member);
        folder.rewrite(&format!("{member}Cargo.toml"), |text| {
            text.replace("\"interp\"", &format!("\"{name}\"")).replace("[workspace]", "")
        });
        for file in [CONFIG, TESTS] {
            folder.rewrite(&format!("{member}{file}"), |text| {
                text.replace("interp::", &format!("{name}::"))
            });
        }
    }
    folder
}

#[test]
fn nested_packages_keep_their_own_spaces() {
    let folder = workspace_of_two();
    folder.add_example("a/apart/");
    let mut editor = folder.open().with_open(&["a/b/tests/interp.rs"]);
    editor.append("a/b/tests/interp.rs", &NEAREST.replace("interp::", "b::"));
    assert_eq!(editor.figures(), "16/36 21/36 16/36");
}

#[test]
fn a_members_config_completes_its_own_functions_only() {
    let folder = workspace_of_two();
    folder
        .rewrite("a/src/lib.rs", |text| format!("{text}pub fn other(wide: bool, bold: bool) {{}}"));
    let mut editor = folder.open().with_open(&["a/covaudit.toml", "a/b/covaudit.toml"]);
    let mut offers_other =
        |config| editor.ask("completion", config, "::interpolate").to_string().contains("other");
    assert_eq!([offers_other("a/covaudit.toml"), offers_other("a/b/covaudit.toml")], [true, false]);
}

#[test]
fn a_file_opened_without_a_folder_finds_its_package() {
    let folder = Folder::example();
    let mut client = Client::start(server(), client::introduction(&[]));
    client.open(&folder.root.join(TESTS));
    client.settle();
    assert_eq!(figures(&client), "16/36");
    client.close(&folder.root.join(TESTS));
    client.settle();
    assert!(client.diagnostics.is_empty());
}

#[test]
fn a_document_keeps_the_uri_that_the_client_spelled() {
    let mut editor = Folder::example().open();
    let spelled = client::uri(&editor.path(TESTS)).replace("interp.rs", "%69nterp.rs");
    let text = editor.text(TESTS) + NEAREST;
    let document = json!({ "uri": spelled, "languageId": "rust", "version": 7, "text": text });
    editor.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    editor.client.settle();
    assert_eq!(editor.figures(), "21/36");
    let mut sent = editor.client.heard.iter().map(|message| &message["params"]);
    assert!(sent.any(|params| params["uri"] == spelled && params["version"] == 7));
}

#[cfg(unix)]
#[test]
fn a_folder_reached_through_a_link_keeps_that_path() {
    let mut folder = Folder::example();
    let link = folder.root.with_file_name("link");
    std::os::unix::fs::symlink(&folder.root, &link).unwrap();
    folder.root = link;
    let mut editor = folder.open().with_open(&[TESTS]);
    editor.append(TESTS, NEAREST);
    assert_eq!((editor.figures(), editor.diagnostics(false).lines().count()), ("21/36".into(), 5));
}

#[cfg(unix)]
#[test]
fn none_of_the_crates_code_runs_and_no_file_is_written() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::example();
    let marker = folder.root.join("ran");
    folder
        .write("build.rs", &format!("fn main() {{ std::fs::write({marker:?}, \"\").unwrap(); }}"));
    folder.write("wrapper.sh", &format!("#!/bin/sh\ntouch '{}'\nexec \"$@\"\n", marker.display()));
    fs::set_permissions(folder.root.join("wrapper.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write(".cargo/config.toml", "build.rustc-wrapper = './wrapper.sh'\n");
    let entries = |folder: &Folder| fs::read_dir(&folder.root).unwrap().count();
    let before = entries(&folder);
    let mut editor = folder.open().with_open(&[TESTS]);
    editor.take(TESTS, "linear_on_a", "Insert all");
    assert_eq!((entries(&editor.folder), marker.exists()), (before, false));
}
