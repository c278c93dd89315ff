//! Each rule is checked against the same expression as rustc compiles it.

use super::model;
use crate::space::Row;

/// The valid rows under one `require` rule, each as its labels.
fn allowed(params: &str, rule: &str) -> Vec<String> {
    let toml = format!("[space.s]\nrequire = ['''{rule} ''']\n[space.s.params]\n{params}");
    let space = model(&toml).unwrap_or_else(|error| panic!("{rule}: {error}")).space;
    let spell = |row: Row| {
        row.known().map(|(param, value)| space.label(param, value)).collect::<Vec<_>>().join(" ")
    };
    space.valid_rows(10_000).unwrap().into_iter().map(spell).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Left,
    Right,
}

#[test]
#[allow(clippy::all, clippy::pedantic, reason = "the expressions are there to be odd")]
fn rules_mean_what_they_mean_in_rust() {
    use Side::*;
    const PARAMS: &str = "n = [-3, 0, 1, 4]\nflag = [false, true]\nside = ['Side::Left', 'Side::Right']\n\
                          limit = ['None', 'Some(0)', 'Some(7)']\nname = ['', 'ab', 'b-c']\nx = [0.5, 2.0]";
    macro_rules! check {
        (|$n:ident, $flag:ident, $side:ident, $limit:ident, $name:ident, $x:ident| $($rule:expr,)*) => {$(
            let mut expected = Vec::new();
            for $n in [-3_i64, 0, 1, 4] {
                for ($flag, $side) in [(false, Left), (false, Right), (true, Left), (true, Right)] {
                    for $limit in [None, Some(0_i64), Some(7)] {
                        for ($name, $x) in ["", "ab", "b-c"].into_iter().flat_map(|name| [(name, 0.5_f64), (name, 2.0)]) {
                            let row = format!("{} {} Side::{:?} {:?} {} {:?}", $n, $flag, $side, $limit, $name, $x);
                            expected.extend(($rule).then_some(row));
                        }
                    }
                }
            }
            assert_eq!(allowed(PARAMS, stringify!($rule)), expected, "{}", stringify!($rule));
        )*};
    }
    check!(
        |n, flag, side, limit, name, x| flag,
        !flag || side == Left && n != 0,
        Side::Right != side && -3 == n,
        n == 0x4 || n == 99 || n < i64::MIN,
        n / 2 * 2 == n && n % 3 >= 0,
        n != 0 && 12 / n > 3,
        n.abs().pow(2).min(10).max(1) - 1 > 0,
        (n & 1 | 2) ^ 3 == 0 || n << 2 >> 1 == 8,
        flag as i64 + n == 1,
        n as f64 * x > 1.5 && -x < -1.0,
        flag == (n > 0),
        flag == matches!(side, Left),
        (n, side) == (1, Right),
        if n < 0 {
            flag
        } else if n == 0 {
            side == Left
        } else {
            true
        },
        [0, 4].contains(&n) && [Left].contains(&side),
        (0..4).contains(&n) && !(..=0).contains(&(n - 1)) || (4..).contains(&n),
        matches!(n, -3 | 1..=3),
        matches!((side, flag, n), (Left, _, 1..) | (Right, true, ..) if x > 1.0),
        match side {
            Left if flag => n > 0,
            Left => false,
            _ => limit.is_none(),
        },
        matches!(limit, Some(_)) && limit != Some(0),
        matches!(limit, None | Some(1..=7)),
        if let Some(0) = limit { flag } else { !flag },
        limit.is_some() && limit.unwrap() > n,
        name == "b-c" || name.is_empty(),
        name.len() == 2 || name.starts_with('b') && name.ends_with("c") && name.contains("-"),
    );
}

#[test]
fn a_value_may_be_shortened_or_quoted() {
    let params = "v = ['Some(a::Mode::Fast)', 'Some(Mode::Slow)', 'Vec<u8>', 'Point { x: 1 }', 'usize::MAX', 3]";
    assert_eq!(allowed(params, "v == Some(Fast)"), ["Some(a::Mode::Fast)"]);
    assert_eq!(
        allowed(params, "matches!(v, Some(b::Mode::Slow) | Point { x: 0..5 })"),
        ["Some(Mode::Slow)", "Point { x: 1 }"]
    );
    assert_eq!(allowed(params, "v == \"Vec<u8>\""), ["Vec<u8>"]);
    assert_eq!(allowed(params, "v == 18446744073709551615"), ["usize::MAX"]);
}

#[test]
fn plain_text_is_the_string_itself() {
    assert_eq!(allowed("v = ['3.1', '3.10']", "v == 3.10"), ["3.10"]);
    assert_eq!(allowed("v = ['4k', '4', '4//8']", "v == 4"), ["4"]);
    assert_eq!(allowed("line-ending = ['lf', 'crlf']", "line_ending != lf"), ["crlf"]);
    assert_eq!(allowed("type = ['a', 'b']", "r#type == a"), ["a"]);
}

#[test]
fn a_class_is_its_name() {
    let params = "n = [{ name = 'one', match = '1' }, { name = 'many', match = '2..' }]";
    assert_eq!(allowed(params, "n != one"), ["many"]);
}

#[test]
fn a_value_wins_over_a_parameter_that_could_never_equal() {
    assert_eq!(
        allowed("mode = ['fast', 'debug']\ndebug = [true]", "mode == debug"),
        ["debug true"]
    );
}

#[test]
fn long_chains_are_within_the_limits() {
    let any = (0..1500).map(|n| format!("n == {}", n + 2)).collect::<Vec<_>>().join(" || ");
    assert_eq!(allowed("n = [1, 2]", &any), ["2"]);
    let branches: String =
        (0..400).map(|n| format!("if n == {n} {{ {} }} else ", n == 2)).collect();
    assert_eq!(allowed("n = [1, 2]", &(branches + "{ true }")), ["2"]);
}
