//! The forms that a recorded value takes.

use covaudit_engine::fix::{
    Dialect, Form, Observed, Placeholder, Recording, Snapshots, Unformatted, apply, expectations,
};
use covaudit_engine::text::{Location, SourceText};
use expect_test::expect;

fn recorded(snapshots: Option<Snapshots>, type_name: &str, pretty: &str) -> String {
    let todo = r#"todo!("covaudit: got {:?}", a + b)"#;
    let file = SourceText::new("t.rs", format!("fn t() {{\n    {todo};\n}}\n"));
    let placeholder = &Placeholder::at(&Location::new(&file, 13..13 + todo.len())).unwrap();
    let debug = pretty.split_whitespace().collect();
    let observed = &Observed { type_name: type_name.into(), debug, pretty: pretty.into() };
    let dialect = &Dialect { edition: 2021, no_std: false, snapshots };
    let recording = Recording { placeholder, dialect, observed, form: Form::Natural };
    apply(&expectations(&[recording], &Unformatted)).remove(0).after
}

#[test]
fn each_library_gets_its_own_form() {
    let pretty = "Word(\n    \"#a\",\n)";
    let all = [
        recorded(Some(Snapshots::Insta("insta".into())), "Word", pretty),
        recorded(Some(Snapshots::ExpectTest("expect_test".into())), "Word", pretty),
        recorded(None, "Word", pretty),
        recorded(None, "bool", "false"),
    ];
    expect![[r###"
        fn t() {
            insta::assert_debug_snapshot!(a + b, @r##"
            Word(
                "#a",
            )
            "##);
        }
        fn t() {
            expect_test::expect![[r##"
                Word(
                    "#a",
                )
            "##]].assert_debug_eq(&(a + b));
        }
        fn t() {
            assert_eq!(format!("{:?}", a + b), r##"Word("#a",)"##);
        }
        fn t() {
            assert!(!(a + b));
        }
    "###]]
    .assert_eq(&all.concat());
}
