//! What each mistake is told, where, and with what mend.

use expect_test::expect;

use super::model;
use crate::prose;

fn report(configs: &[String]) -> String {
    let one = |toml: &String| {
        let error = model(toml).err().unwrap_or_else(|| panic!("no error in {toml}"));
        let mend = error.mend.map_or_default(|edit| format!(" => {}", edit.text));
        let at = prose::abridged(error.at.text());
        let advice = format!("    {}{mend}", error.help.unwrap_or_default());
        format!("{at:.30}: {}\n{}\n", error.message, advice.trim_end())
    };
    configs.iter().map(one).collect()
}

/// Each as keys of a space that has `side` and `n`.
fn in_a_space(keys: &[&str]) -> Vec<String> {
    let params = "params = { side = ['Side::Left', 'Side::Right'], n = { values = [0, 1], invalid = [-1] } }";
    keys.iter().map(|keys| format!("[space.s]\n{keys}\n{params}")).collect()
}

#[test]
fn keys_and_values() {
    let configs = [
        "fail_under = 90",
        "fail-under = 120",
        "[lints]\npending = 'error'",
        "[space.s]\nstrenght = 2",
        "[space.s]\nstrength = 'two'",
        "[space]\ncall = 'f'",
        "[space.s]",
        "[space.s]\ncall = []",
        "[space.s]\nforbid = 'a == 1'",
        "[space.s]\nforbid = [{ reason = 'why' }]",
        "[space.s.params]\na = 'Left'",
        "[space.s.params]\na = 'auto'",
        "[space.s.params]\na = []",
        "[space.s.params]\na = [[1]]",
        "[space.s.params]\na = [1979-05-27]",
        "[space.s.params]\na = { vaules = [1] }",
        "[space.s.params]\na = [{ name = 'x' }]",
        "[space.s.params]\na = [inf]",
        "[space.s.params]\na = [1, 2, 1]",
        "[space.s.params]\na = [512, '0x200']",
        "[space.s.params]\na = { values = [1], invalid = [1] }",
        "[space.s.params]\na = [1\nb = [2]",
    ];
    expect![[r#"
        fail_under: unknown key `fail_under`
            did you mean `fail-under`? => fail-under
        120: expected a number from 0 to 100

        'error': unknown word `error`
            the choices are `allow`, `warn` and `deny`
        strenght: unknown key `strenght`
            did you mean `strength`? => strength
        'two': found string "two", expected a whole number

        'f': found string "f", expected a table such as [space.NAME]

        s: the space `s` has no parameters
            list them in its `params` table, or give only a `call` to infer them
        []: `call` lists no function
            name one, or leave `call` out to only generate cases
        'a == 1': found string "a == 1", expected a list

        { reason = 'why' }: missing key `when`

        'Left': a parameter needs a list of values
            write "auto", or a list such as ['Left']
        a: the values of `a` cannot be inferred without a `call`
            list them, or name the function in `call`
        []: `a` has no values
            list at least one, or remove the parameter
        [1]: found list, expected a string, a number, a boolean, or { name = "…", match = "…" }

        1979-05-27: a TOML date is no value here
            put it in quotes
        vaules: unknown key `vaules`
            did you mean `values`? => values
        { name = 'x' }: missing key `match`

        inf: Rust has no literal `inf`
            write "f64::INFINITY" or "f32::INFINITY"
        1: `a` has the value `1` twice
            remove one
        '0x200': `a` has one value twice, as `512` and `0x200`
            remove one
        1: `a` has the value `1` twice
            remove one
        : missing comma between array elements, expected `,`

    "#]]
    .assert_eq(&report(&configs.map(String::from)));
}

#[test]
fn rules() {
    let configs = in_a_space(&[
        "forbid = ['sied == Left']",
        "forbid = ['side == Lefft']",
        "forbid = ['side == 3']",
        "forbid = [\"side == \\u004cefft\"]",
        "forbid = ['''\nn == 0 &&\n  colour == Red''']",
        "forbid = ['side = Left']",
        "forbid = ['side == Left and n == 1']",
        "forbid = ['(n == 1']",
        "forbid = ['']",
        "forbid = ['n']",
        "forbid = ['side > 1']",
        "forbid = ['4 / n == 1']",
        "forbid = ['n.is_odd()']",
        "forbid = ['f(n)']",
        "forbid = ['matches!(side, Some(_))']",
        "require = ['if n == 1 { side == Left }']",
        "require = ['match n { 0 => true }']",
        "forbid = ['n == 0', 'side == Left']\nrequire = ['n < 1']",
    ]);
    expect![[r#"
        sied: `sied` is not a parameter
            did you mean `side`? => side
        Lefft: `Lefft` is not a value of `side`
            did you mean `Left`? => Left
        3: `3` is not a value of `side`
            its values are `Side::Left` and `Side::Right`
        "side == \u004cefft": `Lefft` is not a value of `side`
            its values are `Side::Left` and `Side::Right`
        colour: `colour` is not a parameter
            the parameters are `side` and `n`
        =: a rule cannot assign
            compare with `==`
        and: cannot read this rule: unexpected token
            a rule is a Rust expression of comparisons, `&&`, `||`, `!`, arithmetic, `if`/`else`, `match`, `matches!` and `[..].contains(&x)`
        '(n == 1': cannot read this rule: a bracket or quote is unmatched, or a character is not Rust
            a rule is a Rust expression of comparisons, `&&`, `||`, `!`, arithmetic, `if`/`else`, `match`, `matches!` and `[..].contains(&x)`
        '': cannot read this rule: unexpected end of input, expected an expression
            a rule is a Rust expression of comparisons, `&&`, `||`, `!`, arithmetic, `if`/`else`, `match`, `matches!` and `[..].contains(&x)`
        'n': rule 1 has a condition that is neither true nor false
            compare the value with something, and give a `match` an arm for every value
        'side > 1': rule 1 applies an operator to a value of the wrong type
            only numbers, characters and strings have an order; test a class or variant with `==` or `matches!`
        '4 / n == 1': rule 1 divides by zero at n = 0
            guard it with `&&` or `if`, or forbid these values
        is_odd: a rule cannot call `is_odd`
            it can call `contains`, `abs`, `pow`, `min`, `max`, `len`, `is_empty`, `starts_with`, `ends_with`, `is_some`, `is_none` and `unwrap`
        f(n): a rule cannot use this
            a rule is a Rust expression of comparisons, `&&`, `||`, `!`, arithmetic, `if`/`else`, `match`, `matches!` and `[..].contains(&x)`
        Some(_): no value of `side` fits this pattern
            its values are `Side::Left` and `Side::Right`
        if: this `if` has no `else`
            add `else { true }` to a `require` rule, or `else { false }` to a `forbid` rule
        'match n { 0 => true }': rule 1 has a condition that is neither true nor false at n = 1
            compare the value with something, and give a `match` an arm for every value
        'n < 1': the space `s` has no valid row: all break rules 1 and 3 together
            loosen a rule: `forbid` says what must not hold, and `require` what must
    "#]].assert_eq(&report(&configs));
}

#[test]
fn rows_and_strengths() {
    let configs = in_a_space(&[
        "rows = [{ n = 0 }, { n = 7 }]",
        "rows = [{ side = 'Side::Rihgt' }]",
        "rows = [{ m = 0 }]",
        "must-include = [{ n = -1 }]",
        "forbid = [{ when = 'n == 1 && side == Left', reason = 'why' }]\nrows = [{ side = 'Left', n = 1 }]",
        "strength = 0",
        "strength = 3",
        "stronger = [{ params = ['n', 'sides'], strength = 2 }]",
        "stronger = [{ params = ['n', 'n'], strength = 2 }]",
        "stronger = [{ params = ['n'], strength = 2 }]",
    ]);
    expect![[r#"
        7: row 2 of `rows`: `7` is not a value of `n`
            its values are `0` and `1`
        'Side::Rihgt': row 1 of `rows`: `Side::Rihgt` is not a value of `side`
            its values are `Side::Left` and `Side::Right`; did you mean `Side::Right`? => 'Side::Right'
        m: row 1 of `rows`: `m` is not a parameter
            the parameters are `side` and `n`
        -1: row 1 of `must-include`: `-1` is an invalid value of `n`
            its values are `0` and `1`
        { side = 'Left', n = 1 }: row 1 of `rows`: it breaks rule 1 (why)
            change the row, or the rule
        0: a strength is at least 1
            2 covers pairs, and 3 triples
        3: strength 3 needs 3 parameters, but there are only 2
            lower the strength to 2 or less
        'sides': `sides` is not a parameter
            did you mean `side`? => 'side'
        'n': the group lists `n` twice
            remove one
        2: strength 2 needs 2 parameters, but there are only 1
            lower the strength to 1 or less
    "#]].assert_eq(&report(&configs));
}

#[test]
fn text_that_toml_or_rust_reads_otherwise_than_meant() {
    let configs = [
        "[space.s.params]\na = [1, 2]\nforbid = ['a == 1']",
        "[space.s.params]\na = [1, 2]\nrequire = [{ when = 'a' }]",
        "[space.s.params]\na = [1, 2]\nstrength = 1",
        "[space.s.params]\na = [1, 2]\nrows = [{ a = 1 }]",
        "[space.s]\na = [1, 2]",
        "[space.s]\nforbid = ['os == ubuntu-22.04']\nparams.os = ['ubuntu-22.04', 'mac']",
        "[space.s]\nforbid = ['!dry-run']\nparams.dry-run = [true, false]",
        "[space.s]\nrows = [{ a-b = 1, a_b = 2 }]\nparams.a-b = [1, 2]",
        "[space.s]\ncall =\u{a0}'f'",
        "[space.s]\ncall = “f”",
    ];
    expect![[r#"
        forbid: `forbid` stands among the parameters
            move it above the `params` table, under `[space.s]`
        require: `require` stands among the parameters
            move it above the `params` table, under `[space.s]`
        strength: `strength` stands among the parameters
            move it above the `params` table, under `[space.s]`
        rows: `rows` stands among the parameters
            move it above the `params` table, under `[space.s]`
        a: unknown key `a`
            a parameter belongs in `params`; the keys of a space are `call`, `strength`, `fail-under`, `forbid`, `require`, `stronger`, `template`, `params`, `rows` and `must-include`
        ubuntu-22.04: `ubuntu-22.04` reads as a subtraction
            write "ubuntu-22.04", in quotes, for the value
        dry-run: `dry-run` reads as a subtraction
            write `dry_run` for the parameter
        a_b: row 1 of `rows`: `a_b` is given twice

        : missing opening quote, expected `'`
            there is a U+00A0 here, which TOML takes only within plain quotes
        “f”: string values must be quoted, expected literal string
            there is a U+201C here, which TOML takes only within plain quotes
    "#]].assert_eq(&report(&configs.map(String::from)));
}

#[test]
fn a_parameter_may_have_the_name_of_a_key() {
    let params = "a = [1]\nrows = [1, 2]\nstrength = [3]\nrequire = ['a', 'Some(b)']\nforbid = { values = ['a == 1'] }";
    assert_eq!(model(&format!("[space.s.params]\n{params}")).unwrap().space.params().len(), 5);
}

#[test]
fn what_would_fill_the_memory_is_refused() {
    let refusing: String =
        (0..800).map(|param| format!("p{param} = {{ values = [1], invalid = [0] }}\n")).collect();
    let configs =
        [format!("a = [{}]", "1,".repeat(1_000_001)), format!("[space.s.params]\n{refusing}")];
    expect![[r#"
        : this config has about 1000001 entries, and the limit is 1000000
            list fewer values or rows
        s: the space has 800 `invalid` lists and `rejected` rules, and the limit for its size is 625
            split the space
    "#]]
    .assert_eq(&report(&configs));
}

/// The text that makes syn recurse deepest, at and past the limits.
#[test]
fn nesting_is_refused_and_never_overflows_the_stack() {
    let shapes = [
        "(",
        "[",
        "!",
        "-",
        "&",
        "||",
        "|a| ",
        "A<",
        "a::<",
        "<A as ",
        "a = ",
        "..",
        "return ",
        "if ",
        "match ",
        "&a as &dyn A<",
        "n + ",
        "a.b().",
    ];
    for (shape, times) in shapes
        .into_iter()
        .flat_map(|shape| [64, 1200, 2499, 4999, 9999, 100_000].map(|times| (shape, times)))
    {
        let closing = match shape {
            "(" => ")",
            "[" => "]",
            _ => "",
        };
        for (before, after) in [("", ""), ("n as ", ""), ("matches!(n, ", ")")] {
            let rule =
                format!("{before}{}nothing{}{after}", shape.repeat(times), closing.repeat(times));
            assert!(
                model(&in_a_space(&[&format!("forbid = ['{rule}']")])[0]).is_err(),
                "{shape} {times}"
            );
        }
    }
    let rules = [
        format!("{}n{}", "(".repeat(65), ")".repeat(65)),
        "n + ".repeat(600) + "n > 0",
        "n + ".repeat(6000),
        "n".repeat(70_000),
        format!("{}n{}", "[1, 2].contains(&".repeat(40), ")".repeat(40)),
    ];
    let keys = rules.map(|rule| format!("forbid = ['{rule}']"));
    expect![[r#"
        '(((((((((((((((((((((((((((((: cannot read this rule: this is past the limit of 64 levels of nesting
            split it into smaller rules
        'n + n + n + n + n + n + n + n: this rule is past the limit of 500 levels
            split it into smaller rules
        'n + n + n + n + n + n + n + n: cannot read this rule: this is past the limit of 10000 tokens
            split it into smaller rules
        'nnnnnnnnnnnnnnnnnnnnnnnnnnnnn: cannot read this rule: this is past the limit of 64 KiB
            split it into smaller rules
        '[1, 2].contains(&[1, 2].conta: this rule expands past the limit of 200000 terms
            split it into smaller rules
    "#]].assert_eq(&report(&in_a_space(&keys.each_ref().map(String::as_str))));
}
