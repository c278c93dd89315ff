//! Types into the last test of a package's largest file of tests.

use std::path::{Path, PathBuf};

use super::client::Client;
use crate::workspaces::rust_files;

pub struct Typist {
    pub file: PathBuf,
    cursor: usize,
    typed: usize,
}

impl Typist {
    pub fn new(client: &mut Client, package: &Path) -> Self {
        let with_tests = rust_files(package).filter(|(_, text)| text.contains("#[test]"));
        let (file, text) = with_tests.max_by_key(|(_, text)| text.len()).expect("it has a test");
        let test = text.rfind("#[test]").unwrap();
        let body = test + text[test..].find('{').unwrap() + 1;
        client.open(&file);
        client.edit(&file, body..body, "let _ = 1;");
        client.settle();
        Self { file, cursor: body + "let _ = 1".len(), typed: 0 }
    }

    /// Types `text`, or takes back what was typed last, and waits for the diagnostics.
    pub fn press(&mut self, client: &mut Client, text: &str) {
        let text = if self.typed == 0 { text } else { "" };
        client.heard.clear();
        client.edit(&self.file, self.cursor..self.cursor + self.typed, text);
        self.typed = text.len();
        client.settle();
    }
}
