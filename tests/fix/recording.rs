//! `fix --record`: what it freezes, and what it leaves and reports.

use covaudit_tests::Project;

use crate::{MANIFEST, PAD, cargo, fix, project, succeeds};

#[test]
fn the_example_goes_from_16_to_36_pairs_with_five_cases() {
    let project = Project::copy_of("examples/interp");
    let covered = || project.json(&[])["spaces"][0]["covered"].clone();
    assert_eq!(covered(), 16);
    assert!(succeeds(fix(&project, &["--record"])).stdout.contains("review them"));
    assert_eq!(covered(), 36);
    assert!(succeeds(cargo(&project, &["test", "--tests"])).stdout.contains("8 passed"));
}

#[test]
fn cases_that_panic_hang_or_vary_stay_pending() {
    let library = r#"
pub fn run(mode: u8, wide: bool, loud: bool) -> String {
    match (mode, wide, loud) {
        (1, true, _) => panic!("too wide"),
        (2, true, true) => loop { std::thread::park() },
        (2, true, false) => std::process::id().to_string(),
        (2, false, true) => env!("CARGO_MANIFEST_DIR").to_owned(),
        _ => format!("{mode}"),
    }
}
#[test]
fn runs() {
    assert_eq!(run(1, false, false), "1");
}
"#;
    let config = "[space.run]\ncall = \"run\"\nstrength = 3\nparams = { mode = [0, 1, 2], wide = \"auto\", loud = \"auto\" }\n";
    let project = project(config, &[("src/lib.rs", library)]);
    let run = fix(&project, &["--record", "--timeout", "5"]);
    assert_eq!(run.status, 1, "{run:?}");
    for part in [
        "6 recorded",
        "2 still pending: panicked at src/lib.rs:4:25:\n      too wide",
        "ran past the limit of 5 s",
        "two runs gave different results",
        "holds the path",
        "- mode = 1, wide = true (2 of 4)",
    ] {
        assert!(run.stdout.contains(part), "{part} is not in\n{}", run.stdout);
    }
    assert_eq!(project.read("src/lib.rs").matches("todo!").count(), 5);
    assert_eq!(succeeds(fix(&project, &["--dry-run"])).stdout, "");
}

#[test]
fn a_case_that_does_not_compile_is_not_written() {
    let config = "[space.total]\ncall = \"total\"\nparams = { T = [\"u8\", \"f32\", \"i64\"], skip = [0] }\n";
    let library = "pub fn total<T: Ord + Default>(skip: usize) -> Vec<T> { (0..=skip).map(|_| T::default()).collect() }\n";
    let tests = "#[test]\nfn adds() {\n    assert_eq!(subject::total::<u8>(0), [0]);\n}\n";
    let project = project(config, &[("src/lib.rs", library), ("tests/it.rs", tests)]);
    let run = fix(&project, &["--record"]);
    assert_eq!(run.status, 1, "{run:?}");
    assert!(
        run.stdout.contains("does not compile") && run.stdout.contains("error[E0277]"),
        "{}",
        run.stdout
    );
    assert!(project.read("tests/it.rs").contains("total::<i64>(0), [0]"));
    assert!(!project.read("tests/it.rs").contains("f32") && project.read("src/lib.rs") == library);
}

#[test]
fn an_old_no_std_crate_beside_its_dependency_is_recorded() {
    let manifest =
        MANIFEST.replace("2024", "2015") + "[dependencies]\nbeside = { path = \"../beside\" }\n";
    let library = "#![no_std]\r\n#![deny(warnings)]\r\nextern crate beside;\r\n\
                   pub fn pick(first: bool, second: bool) -> beside::Pair { beside::Pair(first, second) }\r\n\
                   #[test]\r\nfn picks() {\r\n    assert_eq!(pick(true, true), beside::Pair(true, true));\r\n}\r\n";
    let project = project(
        "[space.pick]\ncall = \"pick\"\n",
        &[
            ("Cargo.toml", &manifest),
            ("src/lib.rs", library),
            ("../beside/Cargo.toml", &MANIFEST.replace("subject", "beside")),
            (
                "../beside/src/lib.rs",
                "#![no_std] #[derive(Debug, PartialEq)] pub struct Pair(pub bool, pub bool);",
            ),
        ],
    );
    succeeds(fix(&project, &["--record"]));
    assert!(!project.root().join("Cargo.lock").exists());
    assert!(!project.read("src/lib.rs").replace("\r\n", "").contains('\n'));
    assert!(succeeds(cargo(&project, &["test", "--lib"])).stdout.contains("4 passed"));
}

#[test]
fn tests_that_do_not_compile_stop_it() {
    let tests = "use subject::*;\n#[test]\nfn pads() {\n    assert_eq!(pad(\"a\", Side::Left, 1), \"_a\");\n}\nconst N: u8 = \"\";\n";
    let project = project(PAD, &[("tests/it.rs", tests)]);
    let run = fix(&project, &["--record"]);
    assert!(run.status == 2 && run.stderr.contains("error[E0308]"), "{run:?}");
    assert_eq!(project.read("tests/it.rs"), tests);
}
