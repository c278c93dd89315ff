//! Tests as data. A folder in `tests/cases` with a `transcript.txt` is a test, and so is each page
//! of the manual with `console` blocks. `UPDATE_EXPECT=1` rewrites what they expect.
//!
//! In a transcript each line that starts with `$ ` is a command, and its output follows: stdout,
//! stderr with `! ` before each line, and `? STATUS` unless that is 0. The commands are
//! `cargo covaudit`, `cd DIR`, `cat FILE`, `cp FILE FILE`, `use FOLDER-OF-THIS-REPOSITORY`, which
//! copies it in, and `# a comment`. They run in a scratch copy of the folder.

use std::fs;
use std::path::{Path, PathBuf};

use covaudit_tests::{Project, Run, copy, covaudit, repository};
use expect_test::expect_file;

#[test]
fn every_case_prints_what_its_transcript_shows() {
    let folders = fs::read_dir(repository().join("tests/cases")).unwrap();
    let folders: Vec<PathBuf> = folders.map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    let check = |folder: &Path| {
        let path = folder.join("transcript.txt");
        let actual = replay(&Project::copy_of(folder), &fs::read_to_string(&path).unwrap(), "! ");
        expect_file![path].assert_eq(&actual);
    };
    let failed: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> =
            folders.iter().map(|folder| (folder, scope.spawn(|| check(folder)))).collect();
        runs.into_iter().filter_map(|(folder, run)| run.join().is_err().then_some(folder)).collect()
    });
    assert!(failed.is_empty(), "these transcripts differ: {failed:#?}");
}

/// Runs the commands of `transcript`, and returns it with their real output.
pub fn replay(project: &Project, transcript: &str, stderr_mark: &str) -> String {
    let mut dir = project.root().to_owned();
    let mut steps = Vec::new();
    for line in transcript.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let words = shell_words::split(line).unwrap();
        let mut output = String::new();
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            [] => {}
            ["cd", folder] => dir = dir.join(folder),
            ["cat", file] => output = fs::read_to_string(dir.join(file)).unwrap(),
            ["cp", from, to] => drop(fs::copy(dir.join(from), dir.join(to)).unwrap()),
            ["use", folder] => copy(&repository().join(folder), &dir),
            ["cargo", "covaudit", args @ ..] => {
                let run = Run::of(covaudit(&dir).args(args));
                output = run.stdout;
                output.extend(
                    run.stderr
                        .lines()
                        .map(|line| format!("{stderr_mark}{line}").trim_end().to_owned() + "\n"),
                );
                output.extend(
                    (run.status != 0 && !stderr_mark.is_empty())
                        .then(|| format!("? {}\n", run.status)),
                );
            }
            _ => panic!("a transcript cannot run `{line}`"),
        }
        let gap = if output.is_empty() { "" } else { "\n" };
        steps.push(format!("$ {line}\n{output}{gap}"));
    }
    let root = project.root().canonicalize().unwrap();
    let version = Run::of(std::process::Command::new("rustc").arg("-vV")).stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    steps
        .concat()
        .replace(root.to_str().unwrap(), "[ROOT]")
        .replace(host, "[HOST]")
        .trim_end()
        .to_owned()
        + "\n"
}
