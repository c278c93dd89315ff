//! Users' text stays text: each format is read back by a parser of its own.

use covaudit_tests::{Project, Run, covaudit};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

pub const AWKWARD: [&str; 9] = [
    "</script><b>&amp;",
    "\"quoted\" 'too'",
    "a|b \\| c",
    "100%0A",
    "::error::x",
    "two\nlines\r\n::warning::y",
    "`tick` ``s",
    "[link](x) *bold* @name {0}",
    "\u{1b}[31m\u{202e}",
];

/// One space, named awkwardly too, whose first gaps hold each awkward value in turn.
fn projects() -> impl Iterator<Item = (Project, &'static str)> {
    AWKWARD.into_iter().map(|text| {
        let quoted = json!(text);
        let config = format!(
            "[space.{quoted}]\nfail-under = 100\nforbid = [{{ when = 'n == 1 && v == plain', reason = {quoted} }}]\n\
             params = {{ v = [{quoted}, 'plain'], n = [1, 2] }}"
        );
        (Project::with(&[("a, b%.toml", &config)]), text)
    })
}

fn print(project: &Project, command: &str, format: &str) -> String {
    let run = project.run(&[command, "--config", "a, b%.toml", "--format", format]);
    assert_eq!(run.status, i32::from(command == "check"), "{run:?}");
    run.stdout
}

/// As a format of lines shows it.
fn on_one_line(text: &str) -> String {
    text.replace('\n', "\\n")
        .replace('\r', "\\r")
        .replace('\u{1b}', "\\u{1b}")
        .replace('\u{202e}', "\\u{202e}")
}

#[test]
fn json_and_the_job_matrix_hold_the_text_itself() {
    for (project, text) in projects() {
        let check: Value = serde_json::from_str(&print(&project, "check", "json")).unwrap();
        assert_eq!(check["spaces"][0]["missing"][0], json!({ "v": text, "n": "1" }));
        let matrix = print(&project, "generate", "matrix");
        assert_eq!(matrix.lines().count(), 1);
        let matrix: Value = serde_json::from_str(&matrix).unwrap();
        assert!(matrix["include"].as_array().unwrap().contains(&json!({ "v": text, "n": "2" })));
    }
}

#[test]
fn the_terminal_gets_no_control_character() {
    for ((project, text), command) in
        projects().zip(["check", "report", "generate"].into_iter().cycle())
    {
        let output = print(&project, command, "human");
        assert!(output.contains(&on_one_line(text)), "{output}");
        assert!(!output.contains(['\r', '\u{1b}', '\u{202e}']));
    }
}

#[test]
fn markdown_has_no_markup_but_its_own() {
    for (project, text) in projects() {
        for command in ["check", "generate", "report"] {
            let output = print(&project, command, "markdown");
            let mut codes = Vec::new();
            for event in Parser::new_ext(&output, Options::ENABLE_TABLES) {
                match event {
                    Event::Code(code) => codes.push(code.to_string()),
                    Event::Html(_)
                    | Event::InlineHtml(_)
                    | Event::Start(Tag::Link { .. } | Tag::Emphasis) => panic!("{output}"),
                    _ => {}
                }
            }
            let value = on_one_line(text);
            assert!(
                codes.contains(&value) || codes.contains(&format!("v = {value}, n = 1")),
                "{codes:?}\n{output}"
            );
        }
    }
}

#[test]
fn github_gets_one_command_for_each_finding_and_a_summary() {
    for (project, text) in projects() {
        project.write("summary.md", "earlier\n");
        let mut command = covaudit(project.root());
        let run = Run::of(
            command
                .args(["--config", "a, b%.toml", "--format", "github"])
                .env("GITHUB_STEP_SUMMARY", "summary.md"),
        );
        let [line] = run.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{run:?}") };
        let (properties, message) =
            line.strip_prefix("::error ").unwrap().split_once("::").unwrap();
        assert!(properties.starts_with("file=a%2C b%25.toml,line=1,col=8,"), "{properties}");
        assert!(
            message
                .replace("%0A", "\n")
                .replace("%0D", "\r")
                .replace("%25", "%")
                .contains(&format!("v = {text}, n = 1"))
        );
        assert_eq!(
            project.read("summary.md"),
            format!("earlier\n{}", print(&project, "check", "markdown"))
        );
    }
}

#[test]
fn junit_is_well_formed() {
    for (project, text) in projects() {
        let output = print(&project, "check", "junit");
        let xml = roxmltree::Document::parse(&output).unwrap();
        let attribute = |tag: &str, name: &str| {
            xml.descendants().find(|node| node.has_tag_name(tag)).unwrap().attribute(name).unwrap()
        };
        assert_eq!(attribute("testcase", "name"), on_one_line(text));
        assert_eq!(
            [attribute("testsuite", "tests"), attribute("testsuite", "failures")],
            ["1", "1"]
        );
        assert!(
            attribute("failure", "message").contains(&format!("v = {}, n = 1", on_one_line(text)))
        );
    }
}

#[test]
fn sarif_escapes_paths_links_and_placeholders() {
    for (project, text) in projects() {
        let sarif: Value = serde_json::from_str(&print(&project, "check", "sarif")).unwrap();
        let result = &sarif["runs"][0]["results"][0];
        assert_eq!(
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "a%2C%20b%25.toml"
        );
        let escaped =
            if text.starts_with("[link]") { "\\[link\\](x) *bold* @name {{0}}" } else { text };
        assert!(result["message"]["text"].as_str().unwrap().contains(escaped), "{result}");
    }
}

#[test]
fn html_holds_the_text_only_as_data() {
    for (project, text) in projects() {
        let page = print(&project, "report", "html");
        let data = page.split_once("id=\"data\">").unwrap().1.split_once('<').unwrap();
        assert!(data.1.starts_with("/script>\n<script>"));
        assert_eq!(
            serde_json::from_str::<Value>(data.0).unwrap()[0]["params"][0]["labels"][0],
            text
        );
    }
}
