//! `generate` and `report`, by their figures: which cases come out is the generator's own affair.

use covaudit_tests::Project;
use expect_test::expect;
use serde_json::{Value, json};

fn smooth(keys: &str) -> Project {
    let config = format!(
        "[space.smooth]\nforbid = ['window == 1 && kernel != Box', 'boundary == Reflect && n <= window / 2']\n{keys}\n\
         [space.smooth.params]\nwindow = [1, 3, 5]\nboundary = ['Clamp', 'Reflect', 'Periodic']\n\
         kernel = ['Box', 'Triangle', 'Gaussian']\nn = [1, 4, 100]"
    );
    Project::with(&[("c.toml", &config)])
}

fn space(project: &Project, args: &[&str]) -> Value {
    project.json(&[args, &["--config", "c.toml"]].concat())["spaces"][0].take()
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

/// As the value of `rows`.
fn declared(rows: &Value) -> String {
    rows.to_string().replace("\":", "\" = ")
}

#[test]
fn the_cases_complete_the_space_once_they_are_rows() {
    let stronger = "stronger = [{ params = ['window', 'boundary', 'n'], strength = 3 }]";
    for (keys, strength, fewest) in [("", "2", 11), ("", "3", 31), (stronger, "2", 25)] {
        let cases = &space(&smooth(keys), &["generate", "--strength", strength])["cases"];
        assert_eq!(count(cases), fewest);
        let done = smooth(&format!("{keys}\nrows = {}", declared(cases)));
        assert_eq!(space(&done, &["check", "--strength", strength])["missing"], json!([]));
        assert_eq!(space(&done, &["generate", "--strength", strength])["cases"], json!([]));
    }
}

#[test]
fn existing_rows_keep_their_order_and_must_include_comes_first() {
    let rows = json!([
        { "window": "5", "boundary": "Clamp", "kernel": "Box", "n": "4" },
        { "window": "1", "boundary": "Reflect", "kernel": "Box", "n": "1" },
    ]);
    let project = smooth(&format!(
        "rows = {}\nmust-include = [{{ kernel = 'Gaussian', n = 100 }}]",
        declared(&rows)
    ));
    let suite = space(&project, &["generate"]);
    assert_eq!(suite["existing"], rows);
    assert_eq!([&suite["cases"][0]["kernel"], &suite["cases"][0]["n"]], ["Gaussian", "100"]);
    assert_eq!(space(&project, &["check"])["covered"], 12, "must-include earns nothing");
    assert_eq!(space(&project, &["generate", "--from-scratch"])["existing"], json!([]));
    assert_eq!(count(&space(&project, &["generate", "--exhaustive"])["cases"]), 55);
    assert_eq!(
        count(&space(&project, &["generate", "--exhaustive", "--from-scratch"])["cases"]),
        57
    );
}

#[test]
fn the_seed_decides_the_suite() {
    let params: String = (0..12).map(|param| format!("p{param} = [1, 2, 3]\n")).collect();
    let project = Project::with(&[(
        "c.toml",
        &format!("[space.s]\nforbid = ['p0 + p1 == p2']\n[space.s.params]\n{params}"),
    )]);
    let cases =
        |seed| space(&project, &["generate", "--effort", "quick", "--seed", seed])["cases"].take();
    assert_eq!(cases("1"), cases("1"));
    assert_ne!(cases("1"), cases("2"));
}

#[test]
fn the_limit_caps_lists_and_never_counts() {
    let limited = space(&smooth(""), &["check", "--limit", "1"]);
    assert_eq!([count(&limited["missing"]), count(&limited["excluded"])], [1, 1]);
    assert_eq!(
        [&limited["feasible"], &limited["missing_count"], &limited["excluded_count"]],
        [52, 52, 2]
    );
}

#[test]
fn the_report_compares_goals_and_tests() {
    let keys = "require = ['n > 0', 'window > 1 || kernel != Gaussian']\n\
                stronger = [{ params = ['window', 'boundary', 'n'], strength = 3 }]\n\
                rows = [{ window = 3, boundary = 'Clamp', kernel = 'Box', n = 1 }, { window = 3, boundary = 'Clamp', kernel = 'Box', n = 4 }]";
    let analysis = &space(&smooth(keys), &["report"])["analysis"];
    let column = |list: &str, key: &str| {
        analysis[list].as_array().unwrap().iter().map(|entry| entry[key].clone()).collect::<Value>()
    };
    assert_eq!(column("sizes", "from_scratch"), json!([11, 31, 25]));
    assert_eq!(column("sizes", "covered"), json!([9, 7, 11]));
    assert_eq!(analysis["next_strength"], json!({ "strength": 3, "feasible": 92, "covered": 7 }));
    assert_eq!(analysis["valid_rows"], json!({ "count": 57, "exact": true }));
    assert_eq!(
        analysis["idle_rules"],
        json!([{ "rule": 3, "redundant": false }, { "rule": 4, "redundant": true }])
    );
    assert_eq!(column("tests", "alone_count"), json!([4, 4]));
    assert_eq!(analysis["prefix_curve"].as_array().unwrap()[..2], [7, 11]);
}

#[test]
fn an_exhaustive_suite_is_not_called_minimal_for_pairs() {
    let project = smooth("rows = [{ window = 3, boundary = 'Clamp', kernel = 'Box', n = 1 }]");
    let output = project.run(&["generate", "--exhaustive", "--config", "c.toml"]).stdout;
    assert_eq!(output.lines().next(), Some("smooth: 56 of 57 valid rows to add"));
}

#[test]
fn a_matrix_that_github_would_refuse_is_warned_of() {
    let warning = |keys: &str, values: usize| {
        let config = format!("[space.s]\n{keys}\nparams.n = {:?}", Vec::from_iter(0..values));
        Project::with(&[("c.toml", &config)])
            .run(&["generate", "--config", "c.toml", "--format", "matrix"])
            .stderr
    };
    assert_eq!(warning("", 256), "");
    assert!(warning("", 257).contains("has 257 jobs"));
    assert!(warning("rows = [{ n = 0 }]", 1).contains("is empty"));
}

#[test]
fn the_report_lists_the_tests_that_matter_first() {
    let project = Project::with(&[(
        "c.toml",
        "[space.s]\nparams.n = [1, 2]\nrows = [{ n = 1 }, { n = 1 }, { n = 1 }, { n = 2 }]",
    )]);
    let report = project.run(&["report", "--config", "c.toml", "--limit", "1"]).stdout;
    expect![[r#"
        What each test alone covers
          test            at        alone
          declared row 4  c.toml:3      1  n = 2
          declared row 1  c.toml:3      0
          and 2 more tests with 0; `--limit` lists them
    "#]]
    .assert_eq(report.rsplit_once("\n\n").unwrap().1);
}

#[test]
fn the_report_leaves_out_a_strength_that_rules_make_too_dear() {
    let params: String =
        (0..30).map(|id| format!("p{id} = {:?}\n", Vec::from_iter(0..10))).collect();
    let rules = Vec::from_iter((1..30).map(|id| format!("p0 == 0 && p{id} == 0")));
    let config = format!("[space.s]\nstrength = 1\nforbid = {rules:?}\n[space.s.params]\n{params}");
    let report = space(
        &Project::with(&[("c.toml", &config)]),
        &["report", "--effort", "quick", "--limit", "0"],
    );
    let strengths =
        report["analysis"]["sizes"].as_array().unwrap().iter().map(|size| &size["strength"]);
    assert_eq!(Vec::from_iter(strengths), [1, 2]);
}
