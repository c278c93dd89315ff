//! Starting, ending, and messages that make no sense.

use serde_json::{Value, json};

use crate::client::{self, Client};
use crate::fixture::*;

fn start() -> Client {
    Client::start(server(), client::introduction(&[]))
}

#[test]
fn exits_when_told() {
    let mut client = start();
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.end(Some("exit")).code(), Some(0));
    assert_eq!(start().end(Some("exit")).code(), Some(1));
}

#[test]
fn exits_when_the_editor_has_gone() {
    assert!(Editor::example().client.end(None).success());
}

#[test]
fn nonsense_is_refused_or_ignored() {
    let mut editor = Editor::example();
    let far = json!({ "line": 9999, "character": 9999 });
    for uri in [
        "untitled:1".to_owned(),
        client::uri(&editor.path("absent.rs")),
        client::uri(&editor.path(CONFIG)),
    ] {
        let change =
            json!({ "range": { "start": far, "end": { "line": 0, "character": 0 } }, "text": "" });
        let document = json!({ "uri": uri, "version": 2 });
        editor.client.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
        let range = json!({ "start": far, "end": far });
        let params = json!({ "textDocument": document, "position": far, "range": range, "context": { "diagnostics": [], "triggerKind": 1 } });
        for method in ["hover", "completion", "definition", "inlayHint", "codeLens", "codeAction"] {
            editor.client.request(&format!("textDocument/{method}"), params.clone());
        }
    }
    for (method, params) in [
        (
            "workspace/executeCommand",
            json!({ "command": "covaudit-lsp.insertCases", "arguments": [1] }),
        ),
        ("workspace/executeCommand", json!({ "command": "other" })),
        ("codeAction/resolve", json!({ "title": "", "data": 1 })),
    ] {
        assert_eq!(editor.client.try_request(method, params).unwrap_err()["code"], -32602);
    }
    editor.append(TESTS, NEAREST);
    assert_eq!(editor.figures(), "21/36");
}

#[test]
fn the_manual_quotes_the_set_up_files() {
    let manual = include_str!("../../../docs/editors.md");
    assert!(manual.contains(include_str!("../../../editors/neovim/covaudit.lua")));
    assert!(manual.contains(include_str!("../../../editors/helix/languages.toml")));
}
