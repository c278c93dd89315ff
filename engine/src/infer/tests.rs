use expect_test::{Expect, expect};

use super::*;
use crate::scan::tests::{Fixture, describe};

/// Also checks that the proposed config scans without an error or a value outside its domain.
fn check(library: &str, tests: &str, wanted: Wanted, expected: Expect) {
    let fixture = Fixture::new(library, tests);
    let mut scanner = Scanner::default();
    let proposals =
        scanner.propose(&fixture.files, &fixture.workspace, &Selection::default(), wanted);
    let text = match proposals {
        Ok(proposals) => proposals.iter().map(Proposal::to_toml).collect::<Vec<_>>().join("\n"),
        Err(message) => return expected.assert_eq(&message),
    };
    expected.assert_eq(&text);
    let rows = describe(&fixture.scan_with(&mut scanner, &text));
    assert!(!rows.contains("error") && !rows.contains("=!"), "{rows}");
}

const READER: &str = "
    pub enum Trim { Never, Always }
    pub struct ReaderBuilder { trim: Trim, strict: Option<bool>, depth: u32, name: String }
    impl ReaderBuilder {
        pub fn new(name: &str) -> Self { Self { trim: Trim::Never, strict: None, depth: 8, name: name.into() } }
        pub fn trim(&mut self, trim: Trim) -> &mut Self { self.trim = trim; self }
        pub fn strict(&mut self, yes: bool) -> &mut Self { self.strict = Some(yes); self }
        pub fn depth(&mut self, depth: u32) -> &mut Self { self.depth = depth; self }
        pub fn lenient(&mut self) -> &mut Self { self.strict(false).trim(Trim::Always) }
        pub fn is_strict(&self) -> bool { self.strict.unwrap_or(true) }
        pub fn build(&self) {}
    }
    pub struct Point { pub x: i32, pub y: i32 }
    pub fn distance(a: Point, b: Point) -> i32 { 0 }
    pub fn shout(text: &str, loud: bool) {}
";

#[test]
fn a_builder_gets_its_finishing_method_and_its_defaults() {
    let tests = r#"#[test] fn t() {
        for name in ["a", "b", "c"] { ReaderBuilder::new(name).build(); }
        for depth in [0, 3] { ReaderBuilder::new("a").depth(depth).lenient().build(); }
    }"#;
    check(
        READER,
        tests,
        Wanted::All,
        expect![[r#"
        # The options of `ReaderBuilder` in lib.rs.
        [space.reader_builder]
        call = "ReaderBuilder::build"

        [space.reader_builder.params]
        trim = "auto"
        strict = { default = true, values = "auto" }
        depth = [0, 8, { name = "other", match = "_", example = "3" }]
    "#]],
    );
}

#[test]
fn a_config_struct_gets_every_function_that_takes_it() {
    let library = "
        #[derive(Default)] pub struct Options { pub title: bool, pub ascii: bool }
        pub fn dump(data: &[u8], options: Options) {}
        pub fn write(out: &mut String, options: &Options) {}
        fn row(options: &Options) {}";
    check(
        library,
        "",
        Wanted::All,
        expect![[r#"
        # The options of `Options` in lib.rs.
        [space.demo_options]
        call = ["dump", "write"]

        [space.demo_options.params]
        title = "auto"
        ascii = "auto"
    "#]],
    );
}

#[test]
fn a_named_function_needs_only_one_option() {
    check(
        READER,
        "",
        Wanted::Path("shout"),
        expect![[r#"
        # The options of `shout` in lib.rs.
        [space.shout]
        call = "shout"

        [space.shout.params]
        loud = "auto"
    "#]],
    );
    check(
        READER,
        "",
        Wanted::Path("distance"),
        expect![
            "found no options of `distance`: it takes no `bool`, enum or `Option`, and its tests vary nothing else"
        ],
    );
}

#[test]
fn a_flag_that_only_sets_other_flags_is_no_option() {
    let library = "
        #[derive(Default)] pub struct Options { crc: bool, adler: bool, text: bool }
        impl Options {
            pub fn set_checksums(&mut self, on: bool) { self.crc = on; self.adler = on; }
            pub fn set_crc(&mut self, on: bool) { self.crc = on; }
            pub fn set_adler(&mut self, on: bool) { self.adler = on; }
        }
        pub fn decode(options: Options) {}";
    check(
        library,
        "",
        Wanted::All,
        expect![[r#"
        # The options of `Options` in lib.rs.
        [space.demo_options]
        call = "decode"

        [space.demo_options.params]
        crc = "auto"
        adler = "auto"
    "#]],
    );
}
