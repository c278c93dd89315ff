//! Each `NAME.rs.txt` in `idioms` and `attributes` is a module of tests, whose first line names a
//! space of `spaces.toml`. `NAME.fixed.txt` is that module after `fix --record`; `UPDATE_EXPECT=1`
//! rewrites it.

use std::fs;

use covaudit_tests::{Project, repository};
use expect_test::expect_file;

use crate::{API, MANIFEST, assert_only_inserts, cargo, fix, has, project, succeeds};

/// One crate in which each idiom has its own copy of the library, so that each has its own gaps.
fn crate_of(folder: &str) -> (Project, Vec<(String, String)>) {
    let folder = fs::read_dir(repository().join("tests/fix").join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let idiom = |path: std::path::PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".rs.txt")?.to_owned();
        Some((name, fs::read_to_string(&path).unwrap()))
    };
    let mut idioms: Vec<_> = folder.filter_map(idiom).collect();
    idioms.sort();
    let project = project("", &[]);
    let (mut config, mut modules) = (String::new(), String::new());
    for (name, source) in &mut idioms {
        let (first, tests) = source.split_once('\n').unwrap();
        let header = format!("[{}]", first.strip_prefix("// space: ").unwrap());
        let space =
            include_str!("spaces.toml").split("\n\n").find_map(|space| space.strip_prefix(&header));
        config += &format!("[space.{name}]{}\n", space.unwrap().replace("MODULE", name));
        modules += &format!("pub mod {name};\n");
        *source = format!("use subject::{name}::*;\n\n{tests}");
        project.write(&format!("src/{name}.rs"), API);
        project.write(&format!("tests/all/{name}.rs"), source);
    }
    project.write("covaudit.toml", &config);
    project.write("src/lib.rs", &modules);
    project.write("tests/all/main.rs", &modules.replace("pub ", ""));
    (project, idioms)
}

fn assert_clean(project: &Project) {
    if has("fmt") {
        succeeds(cargo(project, &["fmt", "--check"]));
    }
    let checker = if has("clippy") { "clippy" } else { "check" };
    let checked = succeeds(cargo(project, &[checker, "--tests"]));
    assert!(!checked.stderr.contains("warning"), "{}", checked.stderr);
}

/// Records, and compares each module with its `NAME.fixed.txt` in `folder`.
fn record(project: &Project, folder: &str, idioms: &[(String, String)]) {
    succeeds(fix(project, &["--record"]));
    for (name, source) in idioms {
        let fixed = project.read(&format!("tests/all/{name}.rs"));
        assert_only_inserts(source, &fixed);
        if has("fmt") {
            expect_file![format!("{folder}/{name}.fixed.txt")].assert_eq(&fixed);
        }
    }
    assert_clean(project);
    succeeds(project.run(&["--fail-under", "100"]));
    assert_eq!(succeeds(fix(project, &["--dry-run"])).stdout, "");
}

#[test]
fn rstest_and_test_case_take_the_new_rows() {
    let (project, idioms) = crate_of("attributes");
    let dependencies = "[dev-dependencies]\ntest-case = \"3\"\n\
                        rstest = { version = \"0.29\", default-features = false }\n";
    project.write("Cargo.toml", &format!("{MANIFEST}{dependencies}"));
    let lock = repository().join("tests/differential/fixture/Cargo.lock");
    fs::copy(lock, project.root().join("Cargo.lock")).unwrap();
    // What compiles only at a second attempt would be broken without `--record`.
    let plain = Project::copy_of(project.root());
    succeeds(fix(&plain, &[]));
    record(&project, "attributes", &idioms);
    succeeds(cargo(&project, &["test", "--tests"]));
    covaudit_tests::copy(&plain.root().join("tests"), &project.root().join("tests"));
    succeeds(cargo(&project, &["test", "--no-run"]));
}

#[test]
fn every_idiom_gets_clean_tests_that_pass_and_can_fail() {
    let (project, idioms) = crate_of("idioms");

    let passing = |output: &str| output.lines().filter(|line| line.ends_with("... ok")).count();

    succeeds(fix(&project, &[]));
    assert_clean(&project);
    let pending = cargo(&project, &["test", "--tests"]).stdout;
    assert!(pending.contains(r#"covaudit: got "ab_""#), "{pending}");

    record(&project, "idioms", &idioms);
    let whole = succeeds(cargo(&project, &["test", "--tests"])).stdout;

    // The fault needs Right together with 1, which no test had.
    let broken = API.replace(
        "Side::Right => format!",
        "Side::Right if gap == 1 => \"?\".to_owned(),\n Side::Right => format!",
    );
    let reached: Vec<_> = idioms.iter().filter(|(_, source)| source.contains("Right, 2")).collect();
    reached.iter().for_each(|(name, _)| project.write(&format!("src/{name}.rs"), &broken));
    let after = cargo(&project, &["test", "--tests"]).stdout;
    assert!(reached.len() >= 6);
    assert_eq!(passing(&whole) - passing(&after), reached.len(), "{after}");
}
