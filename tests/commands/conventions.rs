//! What every command-line program owes its user.

use std::process::Stdio;

use covaudit_tests::{Project, Run, covaudit, repository};
use expect_test::expect_file;

const CONFIG: &str = "fail-under = 50\n[space.s]\nforbid = ['a == 1 && b == x']\nrows = [{ a = 2, b = 'x' }]\n\n\
                      [space.s.params]\na = [1, 2]\nb = ['x', 'é']\n";

fn project() -> Project {
    Project::with(&[("c.toml", CONFIG)])
}

#[test]
fn colour_follows_the_flag_then_the_environment() {
    let project = project();
    let is_coloured = |args: &[&str], variables: &[(&str, &str)]| {
        let run = Run::of(
            covaudit(project.root())
                .args(["--config", "c.toml"])
                .args(args)
                .envs(variables.iter().copied()),
        );
        assert_eq!(run.status, 1, "{run:?}");
        run.stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[], &[]));
    assert!(is_coloured(
        &["--color", "always"],
        &[("NO_COLOR", "1"), ("CARGO_TERM_COLOR", "never")]
    ));
    assert!(is_coloured(&[], &[("CARGO_TERM_COLOR", "always")]));
    assert!(is_coloured(&[], &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[], &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!is_coloured(&["--color", "always", "--format", "markdown"], &[]));
}

#[test]
fn a_closed_pipe_keeps_the_exit_status_and_says_nothing() {
    let project = project();
    for (args, status) in [
        (["check", "--format=human"], 1),
        (["check", "--format=json"], 1),
        (["report", "--color=always"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(
            covaudit(project.root())
                .args(args)
                .args(["--config", "c.toml"])
                .stdout(Stdio::from(writer)),
        );
        assert_eq!((run.status, run.stderr.as_str()), (status, ""));
    }
}

#[test]
fn spaces_without_a_call_need_no_cargo() {
    let project = project();
    let run = Run::of(
        covaudit(project.root())
            .args(["generate", "--config", "c.toml"])
            .env("PATH", "")
            .env("CARGO", "absent"),
    );
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let outputs = |config: &str| {
        let project = Project::with(&[
            ("c.toml", config),
            ("typo.toml", &config.replace("b == x", "c == x")),
        ]);
        (project.json(&["--config", "c.toml"]), project.run(&["--config", "typo.toml"]).stderr)
    };
    for config in
        [format!("\u{feff}{CONFIG}"), CONFIG.replace('\n', "\r\n"), CONFIG.trim_end().to_owned()]
    {
        assert_eq!(outputs(&config), outputs(CONFIG), "{config:?}");
    }
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project().run(&["completions", shell]).stdout;
        assert!(script.contains("cargo-covaudit") && script.contains("from-scratch"), "{shell}");
    }
}

#[test]
fn the_schema_in_the_manual_is_current() {
    expect_file![repository().join("docs/covaudit.schema.json")]
        .assert_eq(&project().run(&["schema"]).stdout);
}

#[cfg(unix)]
#[test]
fn a_baseline_can_be_saved_to_a_pipe() {
    let run = project().run(&["--config", "c.toml", "--save-baseline", "/dev/stdout"]);
    assert!(run.status == 1 && run.stdout.contains(r#"{"a":"1","b":"é"}"#), "{run:?}");
}

#[test]
fn annotations_name_a_config_by_its_plain_path() {
    let project = Project::with(&[("c.toml", CONFIG), ("inner/empty", ""), (".git/HEAD", "")]);
    let inner = project.root().join("inner");
    let run = Run::of(covaudit(&inner).args(["--config", "../c.toml", "--format", "github"]));
    assert!(run.stdout.starts_with("::error file=c.toml,"), "{run:?}");
}
