//! Options and places that are hard to get at.

use expect_test::expect;

use crate::{MANIFEST, PAD, added_lines, cargo, fix, project, succeeds};

const NESTED: &str = r#"#[derive(Debug, Default)]
pub struct Pen {
    pub wide: bool,
}

#[derive(Debug, Default)]
pub struct Paper {
    lined: bool,
}

impl Paper {
    pub fn with_lined(self, lined: bool) -> Self {
        Self { lined }
    }
}

#[derive(Debug, Default)]
pub struct Desk {
    pub lit: bool,
    pub left: Pen,
    pub right: Pen,
    pub paper: Paper,
}

pub fn write(desk: &Desk) -> [bool; 4] {
    [desk.lit, desk.left.wide, desk.right.wide, desk.paper.lined]
}
"#;

#[test]
fn options_within_fields_are_set() {
    let config = r#"[space.write]
call = "write"
params.lit = "auto"
params.left = { from = "desk.left.wide", values = "auto" }
params.right = { from = "desk.right.wide", values = "auto" }
params.lined = { from = "desk.paper.lined", values = "auto" }
"#;
    let set_ups = [
        "let desk = Desk { left: Pen { wide: true }, ..Desk::default() };",
        "let mut desk = Desk::default();\n    desk.left.wide = true;",
    ];
    let tests = set_ups.map(|set_up| {
        format!(
            "use subject::*;\n\n#[test]\nfn writes() {{\n    {set_up}\n    \
             assert_eq!(write(&desk), [false, true, false, false]);\n}}\n"
        )
    });
    let mut firsts = String::new();
    for tests in [&tests[0], &tests[1], ""] {
        let project = project(config, &[("src/lib.rs", NESTED), ("tests/it.rs", tests)]);
        firsts += added_lines(&project).split_inclusive("}\n\n").next().unwrap();
        succeeds(fix(&project, &["--record"]));
        succeeds(project.run(&["--fail-under", "100"]));
        assert!(!succeeds(cargo(&project, &["test", "--tests"])).stderr.contains("warning"));
    }
    expect![[r##"
        #[test]
        fn write_lit_left_right_lined() {
            let mut desk = Desk { lit: true, left: Pen { wide: true }, ..Desk::default() };
            desk.right.wide = true;
            desk.paper = desk.paper.with_lined(true);
            todo!("covaudit: got {:?}", write(&desk));
        }

        #[test]
        fn write_lit_left_right_lined() {
            let mut desk = Desk { lit: true, ..Desk::default() };
            desk.left.wide = true;
            desk.right.wide = true;
            desk.paper = desk.paper.with_lined(true);
            todo!("covaudit: got {:?}", write(&desk));
        }

        #[cfg(test)]
        mod tests {
            use super::*;

            #[test]
            fn write_lit_left_no_right_no_lined() {
                let mut desk = Desk { lit: true, ..Desk::default() };
                desk.left.wide = true;
                desk.right.wide = false;
                desk.paper = desk.paper.with_lined(false);
                todo!("covaudit: got {:?}", write(&desk));
            }

    "##]]
    .assert_eq(&firsts);
}

#[test]
fn a_file_is_made_where_no_test_would_run() {
    let project = project(PAD, &[("Cargo.toml", &format!("{MANIFEST}[lib]\ntest = false\n"))]);
    let patch = succeeds(fix(&project, &["--dry-run"])).stdout;
    assert!(patch.starts_with("--- /dev/null\n+++ b/tests/combinations.rs\n"), "{patch}");
    assert!(!project.root().join("tests").exists());
    succeeds(fix(&project, &["--record"]));
    assert!(project.read("tests/combinations.rs").starts_with("#[test]\n"));
    succeeds(project.run(&["--fail-under", "100"]));
    assert!(succeeds(cargo(&project, &["test", "--tests"])).stdout.contains("4 passed"));
}

#[test]
fn no_file_is_made_that_cargo_would_not_find() {
    let manifest = MANIFEST.replace("\n[workspace]", "autotests = false\n[workspace]");
    let project = project(PAD, &[("Cargo.toml", &format!("{manifest}[lib]\ntest = false\n"))]);
    let run = fix(&project, &[]);
    assert!(run.status == 1 && run.stdout.contains("have no place for it"), "{run:?}");
    assert!(!project.root().join("tests").exists());
}

#[test]
fn a_setter_may_share_its_name_with_a_printing_macro() {
    let library = "#[derive(Default)] pub struct Build { debug: bool, info: bool }
impl Build {
    pub fn debug(&mut self, debug: bool) -> &mut Self { self.debug = debug; self }
    pub fn info(&mut self, info: bool) -> &mut Self { self.info = info; self }
    pub fn flags(&self) -> u8 { u8::from(self.debug) + u8::from(self.info) }
}";
    let config = "[space.flags]\ncall = \"flags\"\nparams = { debug = [true], info = [true] }\n";
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains("build.debug(true).info(true);"), "{added}");
}

#[test]
fn inputs_are_not_made_up_for_an_unsafe_function() {
    let library =
        "unsafe extern \"C\" { pub fn map(size: usize, shared: bool, fixed: bool) -> i32; }";
    let config = "[space.map]\ncall = \"map\"\nparams = { shared = [true], fixed = [true] }\n";
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains("1 not written: `map` is unsafe"), "{added}");
}

#[test]
fn a_name_says_whose_value_it_holds() {
    let library =
        "pub fn cut(head: u8, tail: u8, no_dots: bool) -> u8 { head + tail + u8::from(no_dots) }";
    let config = r#"[space.cut]
call = "cut"
params.head = [{ name = "long", match = "9.." }]
params.tail = [{ name = "long", match = "9.." }]
params.no_dots = [false]
"#;
    let added = added_lines(&project(config, &[("src/lib.rs", library)]));
    assert!(added.contains("fn cut_head_long_tail_long_dots()"), "{added}");
}

#[test]
fn an_input_is_made_up_where_many_constructors_take_their_own_type() {
    let joins = String::from_iter((0..200).map(|n| {
        format!("pub fn join{n}(a: Tree, b: Tree, c: Tree) -> Tree {{ Tree(a.0 + b.0 + c.0) }}\n")
    }));
    let library = format!(
        "pub struct Tree(u8);\nimpl Tree {{\n{joins}pub fn leaf() -> Tree {{ Tree(1) }}\n}}\n\
         pub fn size(tree: Tree, deep: bool) -> u8 {{ tree.0 + u8::from(deep) }}\n"
    );
    let config = "[space.size]\ncall = 'size'\nstrength = 1\nparams.deep = 'auto'";
    let added = added_lines(&project(config, &[("src/lib.rs", &library)]));
    assert_eq!(added.matches("size(Tree::leaf(), ").count(), 2, "{added}");
}
