//! What `generate --format rust` prints is compiled and run.

use std::process::Command;

use covaudit_tests::{Project, Run};
use serde_json::json;

use crate::formats::AWKWARD;

/// Compiles `source` without a warning, and returns what it prints.
fn output_of(project: &Project, source: &str) -> String {
    project.write("table.rs", source);
    let mut rustc = Command::new("rustc");
    let rustc = Run::of(
        rustc.args(["--edition=2024", "-Dwarnings", "table.rs"]).current_dir(project.root()),
    );
    assert_eq!(rustc.status, 0, "{source}\n{}", rustc.stderr);
    let run = Run::of(&mut Command::new(project.root().join("table")));
    assert_eq!(run.status, 0, "{run:?}");
    run.stdout
}

#[test]
fn without_a_call_it_is_a_constant_that_holds_the_text() {
    let config = format!(
        "[space.'2 odd']\nstrength = 1\n[space.'2 odd'.params]\ntype = {}\nflag = [true]\nratio = [1e3, 'f64::INFINITY']\n\
         a-b = [0x10, 'u64::MAX']\na_b = {{ values = [1, 'mixed'], invalid = [0] }}\nletter = [\"'x'\"]",
        json!(AWKWARD.map(|text| format!("<{text}>")))
    );
    let project = Project::with(&[("c.toml", &config)]);
    let table = project.run(&["generate", "--config", "c.toml", "--format", "rust"]).stdout;
    let main = "fn main() { for case in P2_ODD_CASES { print!(\"{}\\0\", case.type_); \
                let _: (bool, f64, i128, &str, char) = (case.flag, case.ratio, case.a_b, case.a_b_2, case.letter); } \
                assert!(P2_ODD_REJECTIONS.iter().all(|case| case.a_b_2 == \"0\")); }";
    let printed = output_of(&project, &(table + main));
    let (mut values, mut expected): (Vec<_>, _) =
        (printed.split_terminator('\0').collect(), AWKWARD.map(|text| format!("<{text}>")));
    values.sort_unstable();
    expected.sort_unstable();
    assert_eq!(values, expected);
}

#[test]
fn a_version_in_quotes_keeps_its_zero() {
    let config = "[space.s]\nstrength = 1\n[space.s.params]\nversion = ['3.10']\nid = ['007']\nratio = [0.50]\nscale = ['1.0']";
    let table = Project::with(&[("c.toml", config)])
        .run(&["generate", "--config", "c.toml", "--format", "rust"]);
    let case = r#"SCase { version: "3.10", id: "007", ratio: 0.5, scale: 1.0 }"#;
    assert!(table.stdout.contains(case), "{table:?}");
}

const LIBRARY: &str = r#"
#[derive(Clone, Copy, Debug)]
pub enum Mode { Fast, Custom(u8) }

pub fn pack<T: Default>(mode: Mode, data: &[u8], name: &str, owner: String, limit: Option<usize>, größe: f32) {
    let _ = (if let Mode::Custom(level) = mode { level } else { 0 }, data, name, owner, limit, größe, T::default());
}
"#;

const CONFIG: &str = r#"
[space.pack]
call = "pack"

[space.pack.params]
T = ["u8", "Vec<u8>"]
mode = ["Mode::Fast", "Mode::Custom(1)"]
data = ["&[1]", "[1, 2]", 'b"abc"']
name = ["a b", { name = "other", match = "_", example = '"z"' }]
owner = ["me", '"you".to_owned()']
limit = { values = ["None", "Some(3)"], invalid = ["Some(0)"] }
"größe" = [0.5, 2.0]
"#;

#[test]
fn with_a_call_it_compiles_in_a_test_and_closes_the_gaps() {
    let manifest = "[package]\nname = 'demo'\nedition = '2024'\n[workspace]";
    let project = Project::with(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", LIBRARY),
        ("covaudit.toml", CONFIG),
    ]);
    let table = project.run(&["generate", "--format", "rust"]).stdout;
    let each = |list: &str, ty: &str| {
        format!(
            "for case in {list} {{ pack::<{ty}>(case.mode, case.data, case.name, case.owner, case.limit, case.größe); }}\n"
        )
    };
    let cases = each("pack_cases_u8", "u8") + &each("pack_cases_vec_u8", "Vec<u8>");
    let rejections = each("pack_rejections_u8", "u8") + &each("pack_rejections_vec_u8", "Vec<u8>");
    output_of(&project, &format!("{LIBRARY}\nfn main() {{\n{table}{cases}{rejections}}}"));
    project.write("src/lib.rs", &format!("{LIBRARY}\n#[test]\nfn table() {{\n{table}{cases}}}"));
    assert_eq!(project.json(&[])["spaces"][0]["missing"], json!([]));
}
