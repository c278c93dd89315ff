//! Runs the examples of the manual, in a copy of the example crate for each page.
//!
//! A `console` block is a transcript without marks for stderr and the exit status. A `toml` block is
//! a config that must audit; if its first line is `# NAME.toml`, later commands find it by that name.

use covaudit_tests::{Project, repository};
use expect_test::expect_file;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::transcript::replay;

fn check(page: &str) {
    let path = repository().join(page);
    let (text, project) =
        (std::fs::read_to_string(&path).unwrap(), Project::copy_of("examples/interp"));
    let mut actual = text.clone();
    for (event, range) in Parser::new(&text).into_offset_iter() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else { continue };
        let block = &text[range];
        let body = block.split_once('\n').unwrap().1.trim_end().trim_end_matches('`');
        match &*language {
            "console" => {
                actual = actual.replacen(
                    block,
                    &format!("```console\n{}```", replay(&project, body, "")),
                    1,
                )
            }
            "toml" => {
                let name =
                    body.lines().next().unwrap().strip_prefix("# ").unwrap_or("example.toml");
                project.write(name, body);
                let run = project.run(&["--config", name]);
                assert_eq!(run.status, 0, "{body}\n{}{}", run.stdout, run.stderr);
            }
            _ => {}
        }
    }
    expect_file![path].assert_eq(&actual);
}

#[test]
fn config() {
    check("docs/config.md");
}

#[test]
fn commands() {
    check("docs/commands.md");
}

#[test]
fn ci() {
    check("docs/ci.md");
}

#[test]
fn the_readme_is_true() {
    check("README.md");
}
