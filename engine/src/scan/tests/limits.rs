use super::*;

/// The test gives its first row, says what stopped it, and credits nothing else.
fn check_limit(items: &str, body: &str, message: &str) {
    let tests = format!(
        r#"{items} #[test] fn first() {{ pad("", Left, 1); }} #[test] fn t() {{ {body} }}"#
    );
    let rows = Fixture::new(PAD, &tests).rows(PAD_SPACE);
    assert!(rows.contains(message), "{rows:.500}");
    assert!(
        rows.lines().filter(|row| row.starts_with("sure")).all(|row| row == "sure side=Left gap=1"),
        "{rows:.500}"
    );
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in
        [("(", ")"), ("&", ""), ("|a, b| ", ""), ("return ", ""), ("1 + ", ""), ("f::<A, ", ">")]
    {
        let body =
            format!(r#"{}x{}; pad("", Right, 2);"#, open.repeat(20_000), close.repeat(20_000));
        check_limit("", &body, "nests deeper than the limit of 1000");
    }
}

#[test]
fn runaway_macros_stop() {
    let call = r#"pad("", Right, 2)"#;
    let endless = "macro_rules! m { ($($t:tt)*) => { m!{$($t)*} } }";
    let doubling = "macro_rules! m { ($($t:tt)*) => { m!{$($t)* $($t)*} } }";
    check_limit(&format!("{endless} m!{{ {call} }}"), "", "nests deeper than the limit of 256");
    check_limit(endless, &format!("m!({call});"), "nests deeper than the limit of 256");
    check_limit(&format!("{doubling} m!{{ {call} }}"), "", "passes the limit");
}

#[test]
fn endless_code_stops() {
    check_limit(
        r#"fn again() { pad("", Left, 1); again() }"#,
        "again();",
        "calls nest deeper than the limit of 200",
    );
    check_limit("", r#"loop { pad("", Left, 1); } pad("", Right, 2);"#, "does not seem to end");
}

#[test]
fn a_long_loop_leaves_its_variables_unknown() {
    let tests = r#"#[test] fn t() { let mut gap = 1; for i in 0..u64::MAX { if i == 1 << 40 { gap = 2 } } pad("", Left, gap); }"#;
    assert_eq!(Fixture::new(PAD, tests).rows(PAD_SPACE), "sure side=Left gap=?\n");
}

#[test]
fn long_loops_that_are_met_again_and_again_leave_steps_for_the_rest() {
    let tests = r#"
        fn sweep(visit: &dyn Fn(i32)) {
            for a in 0..200 { for b in 0..200 { for c in 0..200 { visit(a + b + c) } } }
        }
        #[test] fn t() {
            let round = || sweep(&|n| assert!(n >= 0));
            let five = || { round(); round(); round(); round(); round(); };
            let many = || { five(); five(); five(); five(); five(); five(); };
            many(); many(); many(); many(); many();
            pad("", Left, 1);
        }"#;
    assert_eq!(Fixture::new(PAD, tests).rows(PAD_SPACE), "sure side=Left gap=1\n");
}

#[test]
fn files_that_include_themselves_are_reported() {
    let fixture =
        Fixture::new(&format!(r#"{PAD} #[path = "lib.rs"] mod again; include!("part.rs");"#), "")
            .with("part.rs", r#"include!("part.rs");"#);
    let expected = "unreadable: `mod again` includes itself through `lib.rs`\nunreadable: `part.rs` includes itself\n";
    assert_eq!(fixture.rows(PAD_SPACE), expected);
}
