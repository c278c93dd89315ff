//! Runs the examples of the guides and of the page on `fix`.
//!
//! A `toml` or `rust` block whose first line is a comment with a path is written to that file. Any
//! other `rust` block must be found in the crate by then. A `console` block is replayed, and
//! `UPDATE_EXPECT=1` rewrites its output.

use std::fs;

use covaudit_tests::{Project, Run, covaudit, repository};
use expect_test::expect_file;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{MANIFEST, cargo, has, isolated, succeeds};

fn check(page: &str, project: Project) {
    let path = repository().join("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (mut actual, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else { continue };
        let body = text[range.clone()].split_once('\n').unwrap().1.trim_end_matches('`');
        let file = body
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("// ")));
        match (&*language, file) {
            ("console", _) => {
                let steps: Vec<_> = body
                    .lines()
                    .filter_map(|line| line.strip_prefix("$ "))
                    .map(|line| replay(&project, line))
                    .collect();
                actual +=
                    &format!("{}```console\n{}```", &text[copied..range.start], steps.join("\n"));
                copied = range.end;
            }
            (_, Some(file)) => project.write(file, body),
            ("rust", None) if has("fmt") => {
                let files = ["src/lib.rs", "tests/interp.rs", "tests/it.rs"]
                    .map(|file| fs::read_to_string(project.root().join(file)));
                let words = |text: &str| text.split_whitespace().collect::<String>();
                let all: String = files.into_iter().flatten().collect();
                assert!(words(&all).contains(&words(body)), "{body}\nis not in\n{all}");
            }
            _ => {}
        }
    }
    expect_file![path].assert_eq(&(actual + &text[copied..]));
}

fn replay(project: &Project, line: &str) -> String {
    let words = shell_words::split(line).unwrap();
    let output = match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["cargo", "covaudit", args @ ..] => {
            let run = Run::of(isolated(covaudit(project.root()).args(args), project));
            run.stderr + &run.stdout
        }
        ["cargo", args @ ..] => {
            succeeds(cargo(project, args));
            String::new()
        }
        _ => panic!("a guide cannot run `{line}`"),
    };
    format!("$ {line}\n{output}")
}

fn empty_crate() -> Project {
    Project::with(&[("Cargo.toml", &MANIFEST.replace("subject", "demo"))])
}

#[test]
fn fix() {
    check("fix.md", Project::copy_of("examples/interp"));
}

#[test]
fn extending_a_suite() {
    check("extending-a-suite.md", Project::copy_of("examples/interp"));
}

#[test]
fn many_options() {
    check("many-options.md", empty_crate());
}

#[test]
fn values_and_oracles() {
    check("values-and-oracles.md", empty_crate());
}

#[test]
fn rejections() {
    check("rejections.md", empty_crate());
}
