//! Small crates in memory, each with the rows that it must give. What real runs can confirm is in
//! the differential test; here is what they cannot: statuses, reasons, classes and messages.

mod comments;
mod configs;
mod files;
mod fuzz;
mod limits;
mod methods;
mod options;
mod statuses;
mod values;

use std::sync::LazyLock;

use expect_test::Expect;

use super::*;
use crate::config::Config;
use crate::source::workspace::{Selection, Workspace};
use crate::text::{Files, SourceText};

pub const PAD: &str = "
    #[derive(Clone, Copy, PartialEq)] pub enum Side { Left, Right }
    pub use Side::*;
    pub fn pad(text: &str, side: Side, gap: u32) -> Result<String, String> { unknown::work() }
";
const PAD_SPACE: &str = "call = 'pad'\nparams = { side = ['Left', 'Right'], gap = [1, 2, 3] }";

/// A package `demo` whose files are all supplied through the overlay.
pub struct Fixture {
    pub workspace: Workspace,
    pub files: Files,
}

impl Fixture {
    pub fn new(library: &str, tests: &str) -> Self {
        static WORKSPACE: LazyLock<Workspace> = LazyLock::new(|| {
            let dir = tempfile::tempdir().unwrap();
            let manifest = "[package]\nname = 'demo'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[[test]]\nname = 'it'\npath = 'it.rs'\n[dependencies]\nderive_builder = '0.20'\n[workspace]";
            for (name, text) in [("Cargo.toml", manifest), ("lib.rs", ""), ("it.rs", "")] {
                std::fs::write(dir.path().join(name), text).unwrap();
            }
            Workspace::load(dir.path(), None, None).unwrap()
        });
        Self { workspace: WORKSPACE.clone(), files: Files::default() }
            .with("lib.rs", library)
            .with("it.rs", &format!("use demo::*; {tests}"))
    }

    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.files.set(self.workspace.root.join(path), text);
        self
    }

    pub fn scan_with(&self, scanner: &mut Scanner, config: &str) -> Scan {
        let config = Config::parse(&SourceText::new("covaudit.toml", config)).unwrap();
        let subjects: Vec<_> = config
            .spaces
            .iter()
            .map(|(_, space)| space.as_ref().unwrap().subject(Some("demo")).unwrap())
            .collect();
        scanner.scan(&self.files, &self.workspace, &Selection::default(), &subjects)
    }

    /// One line for each call and problem of the space with these keys.
    fn rows(&self, space: &str) -> String {
        describe(&self.scan_with(&mut Scanner::default(), &format!("[space.it]\n{space}")))
    }
}

pub fn describe(scan: &Scan) -> String {
    let problem = |kind: &str, problem: &Problem| {
        let help =
            problem.help.as_ref().filter(|_| kind == "error").map(|help| format!(" ({help})"));
        format!("{kind}: {}{}\n", problem.message, help.unwrap_or_default())
    };
    let mut lines: String =
        scan.unreadable.iter().map(|file| problem("unreadable", file)).collect();
    for subject in &scan.subjects {
        match subject {
            Ok(scan) => {
                lines.extend(scan.calls.iter().map(|call| describe_call(scan, call)));
                lines.extend(scan.unread.iter().map(|unread| problem("unread", unread)));
                lines.extend(scan.bad_comments.iter().map(|comment| problem("error", comment)));
            }
            Err(problems) => lines.extend(problems.iter().map(|error| problem("error", error))),
        }
    }
    lines
}

fn describe_call(scan: &SubjectScan, call: &Call) -> String {
    let cells = scan.params.iter().zip(&call.cells).map(|(param, cell)| {
        let value = match &cell.value {
            CellValue::Valid(index) => param.values[*index].entry.label.text.clone(),
            CellValue::Invalid(index) => {
                format!("invalid {}", param.invalid[*index].entry.label.text)
            }
            CellValue::Outside(text) => format!("!{text}"),
            CellValue::Unknown => "?".into(),
        };
        format!(" {}={value}{}", param.name, if cell.declared { " (declared)" } else { "" })
    });
    let (reach, reason) = match &call.reach {
        Reach::Sure => ("sure", String::new()),
        Reach::Declared => ("declared", String::new()),
        Reach::Uncertain(doubt) => ("uncertain", format!(": {}", doubt.reason)),
        Reach::Pending(_) => ("pending", String::new()),
        Reach::Ignored => ("ignored", String::new()),
    };
    let expects = if call.expects == Expects::Nothing {
        String::new()
    } else {
        format!(" expects {:?}", call.expects)
    };
    format!("{reach}{}{expects}{reason}\n", cells.collect::<String>())
}

fn check(library: &str, space: &str, tests: &str, expected: Expect) {
    expected.assert_eq(&Fixture::new(library, tests).rows(space));
}

fn check_rows(tests: &str, expected: Expect) {
    check(PAD, PAD_SPACE, tests, expected);
}
