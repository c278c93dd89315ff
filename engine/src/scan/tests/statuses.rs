use expect_test::expect;

use super::*;

#[test]
fn a_table_keeps_its_columns_together() {
    check_rows(
        r#"#[test] fn t() { for (side, gap) in [(Left, 1), (Right, 2)] { pad("x", side, gap); } }"#,
        expect![[r#"
            sure side=Left gap=1
            sure side=Right gap=2
        "#]],
    );
}

#[test]
fn unknown_and_outside_values_leave_the_rest() {
    check_rows(
        r#"#[test] fn t() { pad("", Left, other::gap()); pad("", Right, 0x10); }"#,
        expect![[r#"
            sure side=Left gap=?
            sure side=Right gap=!16
        "#]],
    );
}

#[test]
fn each_doubt_has_its_reason() {
    check_rows(
        r#"#[test] fn a() { if other::coin() { pad("", Left, 1); } }
           #[test] fn b() { for _ in other::items() { pad("", Left, 2); } }
           #[test] fn c() { if other::coin() { return; } pad("", Left, 3); }
           #[test] fn d() { other::retry(|| pad("", Right, 1)); }
           #[test] fn e() { other::skip_offline!(); pad("", Right, 2); }
           #[test] #[other::only_if(env = "CI")] fn f() { pad("", Right, 3); }"#,
        expect![[r#"
            uncertain side=Left gap=1: is behind a condition that cannot be decided
            uncertain side=Left gap=2: is in a loop that may not run
            uncertain side=Left gap=3: comes after an early exit that may be taken
            uncertain side=Right gap=1: is in code that is handed to a function that cannot be read
            uncertain side=Right gap=2: is in, or after, a macro that cannot be expanded
            uncertain side=Right gap=3: is in a test with an attribute that may keep it from running
        "#]],
    );
}

#[test]
fn a_branch_whose_alternative_fails_the_test_is_sure() {
    check_rows(
        r#"#[test] fn a() { match other::load() { Ok(_) => drop(pad("", Left, 1)), Err(e) => panic!("{e}") } }
           #[test] fn b() -> Result<(), E> { helper()?; Ok(()) }
           fn helper() -> Result<(), E> { other::load()?; pad("", Left, 2)?; Ok(()) }
           #[test] fn c() { let _ = helper(); }"#,
        expect![[r#"
            sure side=Left gap=1
            sure side=Left gap=2
            uncertain side=Left gap=2: comes after an early exit that may be taken
        "#]],
    );
}

#[test]
fn a_todo_makes_its_whole_test_pending() {
    check_rows(
        r#"#[test] fn a() { pad("", Left, 1); todo!("{:?}", pad("", Left, 2)); pad("", Left, 3); }
           #[test] fn b() { match Right { Left => todo!(), side => pad("", side, 1) }; }
           #[test] #[ignore] fn c() { pad("", Right, 2); }"#,
        expect![[r#"
            pending side=Left gap=1
            pending side=Left gap=2
            pending side=Left gap=3
            sure side=Right gap=1
            ignored side=Right gap=2
        "#]],
    );
}

#[test]
fn failure_is_expected_in_every_usual_form() {
    check_rows(
        r#"#[test] fn t() {
               assert!(pad("", Left, 1).is_err());
               pad("", Left, 2).unwrap_err();
               let result = pad("", Left, 3); assert!(matches!(result, Err(_)));
               assert_eq!(pad("", Right, 1), Err("no".into()));
               match pad("", Right, 2) { Ok(_) => panic!(), Err(_) => {} }
               let Err(_) = pad("", Right, 3) else { panic!() };
               assert!(!pad("", Left, 4).is_ok());
               pad("", Left, 5).err().unwrap();
               assert_eq!(pad("", Left, 6).map_err(|e| e.len()).is_ok(), false);
           }"#,
        expect![[r#"
            sure side=Left gap=1 expects Error
            sure side=Left gap=2 expects Error
            sure side=Left gap=3 expects Error
            sure side=Right gap=1 expects Error
            sure side=Right gap=2 expects Error
            sure side=Right gap=3 expects Error
            sure side=Left gap=!4 expects Error
            sure side=Left gap=!5 expects Error
            sure side=Left gap=!6 expects Error
        "#]],
    );
}

#[test]
fn failure_is_not_expected_where_it_is_only_allowed() {
    check_rows(
        r#"#[test] fn t() {
               let _ = pad("", Left, 1).is_err();
               assert!(pad("", Left, 2).is_err() || other::coin());
               assert_ne!(pad("", Left, 3), Err("no".into()));
               let result = pad("", Right, 1); if other::coin() { assert!(result.is_err()); }
               assert!(other::check(pad("", Right, 2).unwrap()).is_err());
               assert!(!matches!(pad("", Right, 3), Ok(text) if text.is_empty()));
           }"#,
        expect![[r#"
            sure side=Left gap=1
            sure side=Left gap=2
            sure side=Left gap=3
            sure side=Right gap=1
            sure side=Right gap=2
            sure side=Right gap=3
        "#]],
    );
}

#[test]
fn should_panic_blames_only_a_lone_call() {
    check_rows(
        r#"#[test] #[should_panic] fn a() { pad("", Left, 1); }
           #[test] #[should_panic] fn b() { pad("", Left, 2); pad("", Left, 3); }"#,
        expect![[r#"
            sure side=Left gap=1 expects Panic
            sure side=Left gap=2 expects PanicSomewhere
            sure side=Left gap=3 expects PanicSomewhere
        "#]],
    );
}

#[test]
fn a_receiver_of_unknown_type_is_uncertain() {
    check(
        r#"pub struct Grid; impl Grid { pub fn split(&self, even: bool) {} }"#,
        r#"call = 'Grid::split'
           params.even = 'auto'"#,
        r#"#[test] fn t() { other::make().split(true); "a b".split(' '); other::text().split(","); }"#,
        expect![[r#"
            uncertain even=true: is on a receiver of unknown type
        "#]],
    );
}

#[test]
fn an_unexpanded_macro_does_not_vanish() {
    check_rows(
        r#"other::cases! { left: pad("", Left, 1) }
           #[test] fn t() { other::each!(gap in 1..3 => pad("", Left, gap)); }"#,
        expect![[r#"
            uncertain side=? gap=?: is in, or after, a macro that cannot be expanded
            unread: `cases!` cannot be expanded: it is defined outside the workspace
        "#]],
    );
}

#[test]
fn drawn_values_are_unknown() {
    check_rows(
        r#"proptest::proptest! { #[test] fn a(gap in 0..9u32, text: String) { prop_assert!(pad(&text, Left, gap).is_ok()); } }
           #[quickcheck] fn b(gap: u32) -> bool { pad("", Right, gap).is_ok() }"#,
        expect![[r#"
            sure side=Left gap=?
            sure side=Right gap=?
        "#]],
    );
}

#[test]
fn a_foreign_macro_without_input_may_skip_the_test() {
    check_rows(
        r#"#[test] fn a() { let db = other::database!(); pad("", Left, 1); }
           #[test] fn b() { let _ = (line!(), other::hashmap! {}, other::dec!(1.5)); pad("", Left, 2); }
           #[test] fn c() { insta::allow_duplicates! { pad("", Left, 3); } }"#,
        expect![[r#"
            uncertain side=Left gap=1: is in, or after, a macro that cannot be expanded
            sure side=Left gap=2
            sure side=Left gap=3
        "#]],
    );
}
