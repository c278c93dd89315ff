//! A copy of the example crate under a running server, addressed by file names and bits of text.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::client::{self, Client};

pub const CONFIG: &str = "covaudit.toml";
pub const LIB: &str = "src/lib.rs";
pub const TESTS: &str = "tests/interp.rs";

/// A test that covers five more pairs.
pub const NEAREST: &str = "
#[test]
fn nearest() {
    let xs = interp::uniform_grid::<f32>(8);
    let y = interp::interpolate::<f32>(&xs, &xs, 2.0, interp::Method::Nearest, interp::Boundary::Error);
    assert_eq!(y, Ok(2.0));
}
";

pub fn server() -> Command {
    Command::new(env!("CARGO_BIN_EXE_covaudit-lsp"))
}

/// A scratch folder whose path needs escaping in a URI.
pub struct Folder {
    _scratch: TempDir,
    pub root: PathBuf,
}

impl Folder {
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().join("my crâte #1");
        std::fs::create_dir(&root).unwrap();
        Self { _scratch: scratch, root }
    }

    pub fn example() -> Self {
        let folder = Self::empty();
        folder.add_example("");
        folder
    }

    pub fn add_example(&self, within: &str) {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/interp");
        for file in ["Cargo.toml", CONFIG, LIB, TESTS] {
            self.write(
                &format!("{within}{file}"),
                &std::fs::read_to_string(example.join(file)).unwrap(),
            );
        }
    }

    pub fn write(&self, file: &str, text: &str) {
        let path = self.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn rewrite(&self, file: &str, change: impl Fn(&str) -> String) {
        self.write(file, &change(&std::fs::read_to_string(self.root.join(file)).unwrap()));
    }

    pub fn open(self) -> Editor {
        self.open_with(|_| {})
    }

    pub fn open_with(self, adjust: impl FnOnce(&mut Value)) -> Editor {
        let mut introduction = client::introduction(&[&self.root]);
        adjust(&mut introduction);
        let mut client = Client::start(server(), introduction);
        client.settle();
        Editor { client, folder: self }
    }
}

pub struct Editor {
    pub client: Client,
    pub folder: Folder,
}

impl Editor {
    /// The example, with its three files open.
    pub fn example() -> Self {
        Folder::example().open().with_open(&[CONFIG, LIB, TESTS])
    }

    pub fn with_open(mut self, files: &[&str]) -> Self {
        files.iter().for_each(|file| self.client.open(&self.folder.root.join(file)));
        self.client.settle();
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.root.join(file)
    }

    pub fn text(&self, file: &str) -> String {
        self.client.text(&self.path(file))
    }

    pub fn find(&self, file: &str, text: &str) -> Range<usize> {
        let start = self.text(file).find(text).unwrap_or_else(|| panic!("{file} lacks {text}"));
        start..start + text.len()
    }

    pub fn replace(&mut self, file: &str, old: &str, new: &str) {
        self.client.edit(&self.path(file), self.find(file, old), new);
        self.client.settle();
    }

    pub fn append(&mut self, file: &str, text: &str) {
        let end = self.text(file).len();
        self.client.edit(&self.path(file), end..end, text);
        self.client.settle();
    }

    pub fn written(&mut self, file: &str) {
        self.client.written(&self.path(file));
        self.client.settle();
    }

    /// Asks with the cursor just within `text`.
    pub fn ask(&mut self, method: &str, file: &str, text: &str) -> Value {
        let offset = self.find(file, text).start + 1;
        let params = self.client.about(&self.path(file), offset..offset);
        self.client.request(&format!("textDocument/{method}"), params)
    }

    pub fn ask_about_all(&mut self, method: &str, file: &str) -> Vec<Value> {
        let params = self.client.about(&self.path(file), 0..self.text(file).len());
        items(self.client.request(&format!("textDocument/{method}"), params))
    }

    pub fn titles(&mut self, file: &str, text: &str) -> String {
        lines(
            items(self.ask("codeAction", file, text)).iter().map(|action| string(&action["title"])),
        )
    }

    pub fn action(&mut self, file: &str, text: &str, title: &str) -> Value {
        let actions = items(self.ask("codeAction", file, text));
        let found = actions.iter().find(|action| string(&action["title"]).starts_with(title));
        found.unwrap_or_else(|| panic!("no `{title}` among {actions:#?}")).clone()
    }

    pub fn take(&mut self, file: &str, text: &str, title: &str) {
        let action = self.action(file, text, title);
        let action = self.client.request("codeAction/resolve", action);
        assert!(action["edit"].is_object(), "{}", self.next_message());
        self.client.apply(&action["edit"]);
        self.client.settle();
    }

    /// The last thing that the server showed the user; waits if there is none yet.
    pub fn next_message(&mut self) -> String {
        let is_shown = |message: &Value| message["method"] == "window/showMessage";
        self.client.wait_until(|client| client.heard.iter().any(is_shown));
        string(
            &self.client.heard.iter().rfind(|message| is_shown(message)).unwrap()["params"]["message"],
        )
    }

    pub fn figures(&self) -> String {
        figures(&self.client)
    }

    /// "file `marked text` severity code", and with `messages` what each says.
    pub fn diagnostics(&self, messages: bool) -> String {
        let all = self
            .client
            .diagnostics
            .iter()
            .flat_map(|(path, list)| list.iter().map(move |one| (path, one)));
        lines(all.map(|(path, one)| {
            let file =
                path.strip_prefix(&self.folder.root).unwrap().to_string_lossy().replace('\\', "/");
            let marked = &self.client.text(path)[self.client.bytes(path, &one["range"])];
            let severity =
                ["error", "warning", "info"][one["severity"].as_u64().unwrap() as usize - 1];
            let said = string(&one["message"]);
            let said = said.lines().filter(|_| messages).map(|line| format!("\n    {line}"));
            format!(
                "{file} `{marked}` {severity} {}{}",
                one["code"].as_str().unwrap_or("-"),
                said.collect::<String>()
            )
        }))
    }

    /// The diagnostics that are not about gaps.
    pub fn problems(&self) -> String {
        lines(
            self.diagnostics(false)
                .lines()
                .filter(|line| !line.ends_with(" missing"))
                .map(str::to_owned),
        )
    }
}

/// "16/36" for each space.
pub fn figures(client: &Client) -> String {
    let spaces = client.status["spaces"].as_array().into_iter().flatten();
    spaces
        .map(|space| format!("{}/{}", space["covered"], space["feasible"]))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn items(list: Value) -> Vec<Value> {
    serde_json::from_value(list).unwrap()
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

pub fn lines(items: impl Iterator<Item = String>) -> String {
    items.map(|line| line + "\n").collect()
}
