use expect_test::expect;

use super::*;

#[test]
fn comments_settle_values_and_reach() {
    check_rows(
        r#"#[test] fn t() {
               pad("", Left, other::gap()); // covaudit: gap = 2
               if other::coin() {
                   // covaudit: runs, side = Side::Right
                   // The comment may stand a little higher.
                   let padded =
                       pad("", other::side(), 1);
               }
               pad("", Right, 3); // covaudit: ignore
               pad("", Left, other::gap());
           }"#,
        expect![[r#"
            sure side=Left gap=2 (declared)
            declared side=Right (declared) gap=1
            ignored side=Right gap=3
            sure side=Left gap=?
        "#]],
    );
}

#[test]
fn a_comment_on_a_helper_call_speaks_for_that_call_alone() {
    check_rows(
        r#"fn check(gap: u32) { pad("", Left, gap); }
           #[test] fn t() {
               check(other::gap()); // covaudit: gap = 0x3
               check(other::gap());
           }"#,
        expect![[r#"
            sure side=Left gap=3 (declared)
            sure side=Left gap=?
        "#]],
    );
}

#[test]
fn wrong_comments_are_errors() {
    check_rows(
        r#"#[test] fn t() {
               pad("", Left, 1); // covaudit: gap = 2
               pad("", Left, other::gap()); // covaudit: gap = 7
               pad("", Left, 2); // covaudit: width = 2
               pad("", Left, 3); // covaudit: run
               pad("// covaudit: ignore", Right, 1);
           }"#,
        expect![[r#"
            sure side=Left gap=1
            sure side=Left gap=?
            sure side=Left gap=2
            sure side=Left gap=3
            sure side=Right gap=1
            error: this comment says `gap = 2`, but the code passes `1` (correct the comment or remove it)
            error: `7` is not a value of `gap` (its values are `1`, `2` and `3`)
            error: this call has no parameter `width` (its parameters are `side` and `gap`)
            error: `run` is not something that a `covaudit:` comment can say (write `runs`, `ignore` or `parameter = value`, with commas between them)
        "#]],
    );
}

#[test]
fn ignore_silences_an_unexpanded_macro() {
    check_rows(
        r#"#[test] fn t() {}
           // covaudit: ignore
           other::cases! { left: pad("", Left, 1) }"#,
        expect![""],
    );
}

#[test]
fn a_borrowed_value_in_a_comment_is_its_target() {
    check_rows(
        r#"#[test] fn t() { pad("", other::side(), 1); } // covaudit: side = &mut Right"#,
        expect![[r#"
            sure side=Right (declared) gap=1
        "#]],
    );
}
