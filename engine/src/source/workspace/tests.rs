use std::fs;

use tempfile::TempDir;

use super::*;

/// Writes one package for each manifest tail, under `root`, a virtual manifest.
fn write(root: &str, packages: &[(&str, &str)], files: &[&str]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    let put = |path: &str, text: &str| {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let names: Vec<_> = packages.iter().map(|(name, _)| name).collect();
    put("Cargo.toml", &format!("\u{feff}[workspace]\r\nmembers = {names:?}\r\n{root}"));
    for (name, tail) in packages {
        let head = format!("[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2021'\n");
        put(&format!("{name}/Cargo.toml"), &format!("{head}{tail}"));
        put(&format!("{name}/src/lib.rs"), "");
    }
    files.iter().for_each(|path| put(path, ""));
    dir
}

fn load(dir: &Path) -> Workspace {
    Workspace::load(dir, None, None).unwrap()
}

fn flags(line: &str) -> Selection {
    let mut selection = Selection::default();
    let mut words = line.split_whitespace().map(String::from);
    while let Some(word) = words.next() {
        match word.as_str() {
            "-p" => selection.packages.extend(words.next()),
            "--workspace" => selection.workspace = true,
            "--exclude" => selection.exclude.extend(words.next()),
            "--features" => selection.features.extend(words.next()),
            "--all-features" => selection.all_features = true,
            "--no-default-features" => selection.no_default_features = true,
            "--lib" => selection.lib = true,
            "--tests" => selection.tests = true,
            "--test" => selection.test.extend(words.next()),
            "--doc" => selection.doc = true,
            other => panic!("{other}"),
        }
    }
    selection
}

/// Each selected package with its features.
fn planned(workspace: &Workspace, line: &str) -> Result<Vec<String>, WorkspaceError> {
    let plan = workspace.plan(&flags(line))?;
    let describe = |&id: &PackageId| {
        format!("{} {}", workspace[id].name, Vec::from_iter(plan.features(id).clone()).join(","))
    };
    Ok(plan.selected.iter().map(describe).collect())
}

#[test]
fn packages_and_features_agree_with_cargo() {
    let packages = [
        (
            "app",
            "[features]
             default = ['fast']
             fast = ['base/a']
             strong = ['opt/x']
             weak = ['opt?/y']
             hidden = ['dep:renamed']
             [dependencies]
             base = { path = '../base', default-features = false }
             opt = { path = '../opt', optional = true }
             renamed = { package = 'extra', path = '../extra', optional = true, features = ['z'] }
             [dev-dependencies]
             base = { path = '../base', default-features = false, features = ['b'] }
             [target.'cfg(any())'.dependencies]
             base = { path = '../base', default-features = false, features = ['c'] }",
        ),
        ("base", "[features]\ndefault = ['d']\na = []\nb = []\nc = []\nd = []\nfast = []"),
        ("extra", "[features]\nz = []"),
        ("opt", "[features]\nx = []\ny = []"),
    ];
    for root in ["resolver = '1'", "resolver = '2'\ndefault-members = ['app', 'opt']"] {
        let dir = write(root, &packages, &[]);
        for folder in [dir.path().to_owned(), dir.path().join("app/src")] {
            let workspace = load(&folder);
            for line in [
                "",
                "--workspace",
                "--workspace --no-default-features",
                "--workspace --exclude a* --all-features",
                "--workspace --features weak,hidden",
                "--workspace --features weak --features strong",
                "--workspace --features fast --no-default-features",
                "-p base@1.2 --features base/a",
                "-p app -p opt --features opt/y",
                "--features missing",
                "-p missing",
                "--exclude app",
            ] {
                let cargo = std::process::Command::new(env!("CARGO"))
                    .args(["tree", "--offline", "--depth=0", "--prefix=none", "--format={lib} {f}"])
                    .args(line.split_whitespace())
                    .current_dir(&folder)
                    .output()
                    .unwrap();
                let stdout = String::from_utf8(cargo.stdout).unwrap();
                let lines = stdout.lines().filter(|line| !line.is_empty()).map(String::from);
                let expected = cargo.status.success().then(|| lines.collect());
                assert_eq!(planned(&workspace, line).ok(), expected, "{root}: {folder:?}: {line}");
            }
        }
    }
}

#[test]
fn build_dependencies_share_features_only_under_the_first_resolver() {
    let packages = [
        ("app", "[build-dependencies]\nbase = { path = '../base', features = ['a'] }"),
        ("base", "[features]\na = []"),
    ];
    for (root, expected) in [("resolver = '1'", "base a"), ("resolver = '2'", "base ")] {
        let dir = write(root, &packages, &["app/build.rs"]);
        assert_eq!(planned(&load(dir.path()), "").unwrap()[1], expected);
    }
}

#[test]
fn targets_run_as_under_cargo_test() {
    let manifest = "[lib]\ntest = false\ndoctest = false\n[features]\nextra = []
        [[test]]\nname = 'custom'\nharness = false
        [[test]]\nname = 'gated'\nrequired-features = ['extra']
        [[test]]\nname = 'off'\ntest = false
        [[example]]\nname = 'tested'\ntest = true";
    let tests = ["a/tests/custom.rs", "a/tests/gated.rs", "a/tests/off.rs", "a/tests/plain.rs"];
    let others = ["a/examples/tested.rs", "a/examples/shown.rs", "a/benches/timed.rs"];
    let dir = write("", &[("a", manifest)], &[&tests[..], &others].concat());
    let workspace = load(dir.path());
    let run = |line: &str| match workspace.plan(&flags(line)) {
        Err(error) => error.to_string(),
        Ok(plan) => {
            let targets = workspace.packages[0].targets.iter();
            let names = targets.filter(|t| plan.runs_tests(PackageId(0), t)).map(|t| &*t.name);
            Vec::from_iter(names.chain(plan.runs_doctests(PackageId(0)).then_some("docs")))
                .join(" ")
        }
    };
    assert_eq!(run(""), "tested plain");
    assert_eq!(run("--tests --features extra"), "tested gated plain");
    assert_eq!(run("--lib --test o*"), "a off");
    assert_eq!(run("--doc"), "docs");
    assert_eq!(run("--test gated"), "the test target `gated` requires the features: extra");
    assert_eq!(run("--test no"), "none of the selected packages has a test target named `no`");
    assert!(!dir.path().join("Cargo.lock").exists() && !dir.path().join("target").exists());
}

#[test]
fn dependencies_have_the_names_that_code_uses() {
    let app =
        "[dependencies]\nb-c = { path = '../b-c' }\nnew-name = { package = 'x', version = '1' }
        [dev-dependencies]\ntest-case = '3'\n[build-dependencies]\ncc = '1'
        [target.'cfg(any())'.dependencies]\nnever = '1'";
    let dir = write("", &[("app", app), ("b-c", "[lib]\nname = 'inner'")], &[]);
    let workspace = load(dir.path());
    let found =
        workspace.packages[0].dependencies.iter().map(|d| (&*d.crate_name, d.member, d.dev));
    assert_eq!(
        Vec::from_iter(found),
        [
            ("inner", Some(PackageId(1)), false),
            ("new_name", None, false),
            ("test_case", None, true)
        ]
    );
    assert_eq!(workspace.package_of(&workspace.root.join("b-c/src/lib.rs")), Some(PackageId(1)));
    assert_eq!(workspace.package_of(&workspace.root.join("b-cd")), None);
}

#[test]
fn a_cfg_that_a_build_script_might_set_is_unknown() {
    let packages = [("plain", ""), ("scripted", "[features]\noff = []")];
    let root = "[profile.dev.package.plain]\ndebug-assertions = false";
    let dir = write(root, &packages, &["scripted/build.rs"]);
    let workspace = Workspace::load(dir.path(), None, Some("x86_64-pc-windows-msvc")).unwrap();
    let plan = workspace.plan(&Selection::default()).unwrap();
    let both = |name, value| [0, 1].map(|id| plan.cfg(PackageId(id), name, value));
    assert_eq!(both("windows", None), [Some(true); 2]);
    assert_eq!(both("target_os", Some("linux")), [Some(false); 2]);
    assert_eq!(both("feature", Some("off")), [Some(false); 2]);
    assert_eq!(both("feature", Some("undeclared")), [Some(false), None]);
    assert_eq!(both("has_atomics", None), [Some(false), None]);
    assert_eq!(both("debug_assertions", None), [Some(false), Some(true)]);
}

#[test]
fn filters_match_any_part_of_a_name() {
    let selection = Selection {
        filter: vec!["pad".into(), "trim".into()],
        skip: vec!["slow".into()],
        ..Selection::default()
    };
    let names = ["tests::pads", "trims", "slow::pads", "wraps"];
    assert_eq!(names.map(selection.name_filter()), [true, true, false, false]);
}
