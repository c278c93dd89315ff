use expect_test::expect;

use super::*;

const TWO_BUILDERS: &str = "
    pub mod ast { pub struct Builder { pub a: bool } impl Builder { pub fn build(&self) {} } }
    pub mod hir { pub struct Builder { pub a: bool } impl Builder { pub fn build(&self) {} } }
    pub use ast::Builder as Parser;
    pub fn merge(left: ast::Builder, right: ast::Builder) {}
";

#[test]
fn an_ambiguous_path_lists_its_candidates() {
    check(
        TWO_BUILDERS,
        r#"call = 'Builder::build'"#,
        r#""#,
        expect![[r#"
            error: `Builder::build` is ambiguous (write `demo::ast::Builder::build` or `demo::hir::Builder::build`)
        "#]],
    );
}

#[test]
fn a_path_may_go_through_a_reexport() {
    check(
        TWO_BUILDERS,
        r#"call = 'demo::Parser::build'
           params.a = 'auto'"#,
        r#"#[test] fn t() { ast::Builder { a: true }.build(); hir::Builder { a: false }.build(); }"#,
        expect![[r#"
            sure a=true
        "#]],
    );
}

#[test]
fn an_unknown_path_suggests_the_nearest() {
    check(
        PAD,
        r#"call = 'padd'"#,
        r#""#,
        expect![[r#"
            error: no function is named `padd` (did you mean `demo::pad`?)
        "#]],
    );
}

#[test]
fn a_field_of_two_arguments_needs_from() {
    check(
        TWO_BUILDERS,
        r#"call = 'merge'
           params.a = 'auto'"#,
        r#""#,
        expect![[r#"
            error: more than one argument of `merge` has `a` (set `from` to `left.a` or `right.a`)
        "#]],
    );
}

#[test]
fn from_names_the_argument() {
    check(
        TWO_BUILDERS,
        r#"call = 'merge'
           params.a = { from = 'right.a', values = 'auto' }"#,
        r#"#[test] fn t() { merge(Parser { a: false }, Parser { a: true }); }"#,
        expect![[r#"
            sure a=true
        "#]],
    );
}

#[test]
fn wrong_names_and_values_are_errors() {
    check(
        PAD,
        r#"call = 'pad'
           params = { gaps = [1], side = ['Side::Lefft'], gap = [16, '0x10'] }"#,
        r#""#,
        expect![[r#"
            error: `pad` has no argument, generic, field or setter named `gaps` (did you mean `gap`?)
            error: cannot tell what `Side::Lefft` is (did you mean `Side::Left`?)
            error: `0x10` is the same value as `16` (remove one of them)
        "#]],
    );
}

#[test]
fn a_trait_method_stands_for_all_its_implementations() {
    check(
        r#"pub trait Draw { fn draw(&self, bold: bool); }
           pub struct A; impl Draw for A { fn draw(&self, _b: bool) {} }"#,
        r#"call = 'Draw::draw'
           params.bold = 'auto'"#,
        r#"#[test] fn t() { A.draw(true); let any: Box<dyn Draw> = other::make(); any.draw(false); }"#,
        expect![[r#"
            sure bold=true
            sure bold=false
        "#]],
    );
}

#[test]
fn the_example_of_an_inferred_class_compiles() {
    let fixture = Fixture::new(
        "pub enum Kind { Plain, Named(String), Inner(Box<Kind>), Bytes(&'static [u8]), Sized(Size), Own(Secret) }
         pub struct Size { cells: u8 }
         impl Size { pub fn new(cells: u8) -> Self { Self { cells } } }
         pub struct Secret(u8);
         pub const SECRET: Secret = Secret(1);
         pub fn draw(kind: Kind) {}",
        r#"#[test] fn t() {
               draw(Kind::Named("a".to_string()));
               draw(Kind::Inner(Box::new(Kind::Plain)));
               draw(Kind::Bytes(b"ab"));
               draw(Kind::Sized(Size::new(2)));
               draw(Kind::Own(SECRET));
           }"#,
    );
    let scan = fixture
        .scan_with(&mut Scanner::default(), "[space.it]\ncall = 'draw'\nparams.kind = 'auto'");
    let values = &scan.subjects[0].as_ref().unwrap().params[0].values;
    let sources =
        values.iter().map(|value| format!("{}\n", value.source.as_deref().unwrap_or("-")));
    expect![[r#"
        Kind::Plain
        Kind::Named("a".into())
        Kind::Inner((Kind::Plain).into())
        Kind::Bytes(&[97, 98])
        Kind::Sized(Size::new(2))
        -
    "#]]
    .assert_eq(&String::from_iter(sources));
}
