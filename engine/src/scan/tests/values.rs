use expect_test::expect;

use super::*;

#[test]
fn values_match_by_value_not_by_spelling() {
    check(
        r#"pub enum Mode { Fast, Exact } pub const BLOCK: usize = 512;
           pub fn run(mode: Mode, size: usize, ratio: f32, name: &str, fill: char) {}"#,
        r#"call = 'run'
           [space.it.params]
           mode = ['demo::Mode::Fast', 'Exact']
           size = ['0x200', 'usize::MAX', 'SMALL']
           ratio = [0.1, 1]
           name = ['plain text', '"quoted"']
           fill = ['#', "' '"]"#,
        r#"use Mode::Fast as Quick; const SMALL: usize = 2 * 4;
           #[test] fn t() {
               run(Quick, BLOCK, 0.1, "plain text", '#');
               run(Mode::Exact, !0, 1.0, &"quoted".to_string(), '\u{20}');
               run(Mode::Exact, 8, 1e-1, "other", 'x');
           }"#,
        expect![[r#"
            sure mode=demo::Mode::Fast size=0x200 ratio=0.1 name=plain text fill=#
            sure mode=Exact size=usize::MAX ratio=!1.0 name="quoted" fill=' '
            sure mode=Exact size=SMALL ratio=0.1 name=!"other" fill=!'x'
        "#]],
    );
}

#[test]
fn classes_match_patterns_and_calls() {
    check(
        r#"pub fn uniform(n: usize) -> Vec<f64> { other::grid(n) }
           pub fn run(xs: &[f64], len: i32) {}"#,
        r#"call = 'run'
           [space.it.params]
           len = { invalid = [0], values = [{ name = 'one', match = '1' }, { name = 'many', match = '..100' }, { name = 'huge', match = '_' }] }
           grid = { from = 'xs', values = [{ name = 'uniform', match = 'uniform(..)' }, { name = 'other', match = '_' }] }"#,
        r#"fn eight() -> Vec<f64> { uniform(8) }
           #[test] fn t() {
               run(&uniform(4), 1);
               run(&eight().clone(), 2);
               run(&[0.0, 3.0], 100);
               let mut changed = uniform(4); changed[1] = 9.0; run(&changed, 0);
               run(&other::grid(4), other::len());
           }"#,
        expect![[r#"
            sure len=one grid=uniform
            sure len=many grid=uniform
            sure len=huge grid=other
            sure len=invalid 0 grid=?
            sure len=? grid=?
        "#]],
    );
}

#[test]
fn foreign_values_match_by_path_and_call() {
    check(
        r#"use std::time::Duration; pub fn wait(level: log::Level, limit: Option<Duration>) {}"#,
        r#"call = 'wait'
           params = { level = ['Level::Info', 'log::Level::Warn'], limit = ['None', 'Some(Duration::from_secs(1))'] }"#,
        r#"use log::Level; use std::time::Duration;
           #[test] fn t() {
               wait(Level::Warn, Some(Duration::from_secs(1)));
               wait(log::Level::Error, Some(Duration::from_secs(other::count())));
           }"#,
        expect![[r#"
            sure level=log::Level::Warn limit=Some(Duration::from_secs(1))
            sure level=!Level::Error limit=?
        "#]],
    );
}

#[test]
fn a_type_comes_from_whatever_settles_it() {
    check(
        r#"pub fn mean<T: Copy>(xs: &[T]) -> T { xs[0] }"#,
        r#"call = 'mean'
           params.T = ['f64', 'f32']"#,
        r#"#[test] fn written() { mean::<f32>(&[1.0]); }
           #[test] fn by_argument() { let xs: Vec<f32> = other::load(); mean(&xs); }
           #[test] fn by_result() { let y: f32 = mean(&[1.0]); }
           #[test] fn by_fallback() { assert_eq!(mean(&[1.0]), 1.0); }
           #[test] fn by_later_use() { let y = mean(&[1.0]); assert_eq!(y, 1f32); }
           #[test] fn by_foreign_code() { let y = mean(&[1.0]); other::show(y); }
           #[test] fn outside() { mean(&[1u8]); }"#,
        expect![[r#"
            sure T=f32
            sure T=f32
            sure T=f32
            sure T=f64
            sure T=?
            sure T=?
            sure T=!u8
        "#]],
    );
}

#[test]
fn auto_follows_types_and_groups_numbers() {
    check(
        r#"pub enum Mode { Fast, #[doc(hidden)] Secret, #[deprecated] Old, #[cfg(any())] Gone, Level(u8) }
           pub fn run(mode: Mode, strict: Option<bool>, depth: i32) {}"#,
        r#"call = 'run'
           params = { mode = 'auto', strict = 'auto', depth = 'auto' }"#,
        r#"#[test] fn t() {
               for depth in [-4, 0, 7, 8, 9] { run(Mode::Level(3), Some(true), depth); }
               run(Mode::Old, None, 0);
           }"#,
        expect![[r#"
            sure mode=Level strict=Some(true) depth=negative
            sure mode=Level strict=Some(true) depth=0
            sure mode=Level strict=Some(true) depth=other
            sure mode=!Mode::Old strict=None depth=0
        "#]],
    );
}

#[test]
fn a_space_without_params_leaves_out_the_data() {
    check(
        PAD,
        r#"call = 'pad'"#,
        r#"#[test] fn t() { pad("a", Left, 0); pad("b", Right, 5); }"#,
        expect![[r#"
            sure side=Side::Left gap=0
            sure side=Side::Right gap=other
        "#]],
    );
}
