mod fuzz;
mod mistakes;
mod rules;

use super::{Config, ConfigError, Model, Percent, continuing};
use crate::text::SourceText;

/// The first space of a config.
fn model(toml: &str) -> Result<Model, ConfigError> {
    let config = Config::parse(&SourceText::new("covaudit.toml", toml))?;
    config.spaces[0].1.clone()?.model(None, None)
}

#[test]
fn parameters_and_values_keep_their_order_and_spelling() {
    let model =
        model("[space.s.params]\nz = [0x10, +2, 1_000]\na = [1e3, 0.50]\nm = [true, 'x y']")
            .unwrap();
    let spelled: Vec<_> = (model.space.params().iter())
        .map(|param| {
            (
                param.name.as_str(),
                param.values.iter().map(|value| &*value.label).collect::<Vec<_>>(),
            )
        })
        .collect();
    assert_eq!(
        spelled,
        [("z", vec!["0x10", "2", "1_000"]), ("a", vec!["1e3", "0.50"]), ("m", vec!["true", "x y"])]
    );
}

#[test]
fn a_manifest_holds_the_same_keys() {
    let text = "[package]\nname = 'a'\n[package.metadata.covaudit]\nfail-under = 90\nspace.s.params.a = [1]";
    let file = SourceText::new("Cargo.toml", text);
    let config = Config::parse_manifest(&file, "package").unwrap().unwrap();
    assert_eq!(config.settings.fail_under, Some("90".parse().unwrap()));
    assert_eq!(config.spaces[0].0.at.line(), 5);
    assert!(Config::parse_manifest(&file, "workspace").unwrap().is_none());
}

#[test]
fn an_error_in_one_space_leaves_the_next_readable() {
    let file = SourceText::new("covaudit.toml", "space.b.prams = 1\nspace.a.params.x = [1]");
    let spaces = Config::parse(&file).unwrap().spaces;
    let read: Vec<_> =
        spaces.iter().map(|(name, space)| (name.text.as_str(), space.is_ok())).collect();
    assert_eq!(read, [("b", false), ("a", true)]);
}

#[test]
fn the_gate_compares_exact_counts() {
    let needed = |percent: &str, total| percent.parse::<Percent>().unwrap().of(total);
    assert_eq!([needed("44.4", 36), needed("44.5", 36), needed("50%", 36)], [16, 17, 18]);
    assert_eq!([needed("57", 100), needed("0", 9), needed("100", 99_999_999)], [57, 0, 99_999_999]);
    assert_eq!(Percent::floor(99_999, 100_000).to_string(), "99.9%");
    assert!(["101", "-1", "nan", ""].iter().all(|text| text.parse::<Percent>().is_err()));
}

#[test]
fn added_tables_follow_the_line_ends_of_the_file() {
    assert_eq!(continuing("\u{feff}", "[a]\nb = 1"), "[a]\nb = 1\n");
    assert_eq!(continuing("x = 1\n", "[a]\n"), "\n[a]\n");
    assert_eq!(
        continuing("x = 1\r\n# no last newline", "[a]\nb = 1\n"),
        "\r\n\r\n[a]\r\nb = 1\r\n"
    );
}
