//! Seeded fuzzing of comments, macros and whole files. `FUZZ_SEEDS=A..B` picks other seeds.

use std::ops::Range;

use fastrand::Rng;

use super::*;
use crate::scan::comments::{self, Directive};
use crate::source::lex::lex_text;
use crate::source::macros::MacroRules;
use crate::source::on_deep_stacks;
use crate::source::token::Tokens;
use crate::text::Location;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("FUZZ_SEEDS") else { return 0..usual };
    let (first, end) = range.split_once("..").expect("FUZZ_SEEDS is like 0..1000");
    first.parse().unwrap()..end.parse().unwrap()
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

#[test]
fn comments_give_back_the_values_that_they_were_written_with() {
    const VALUES: &[&str] = &[
        "1",
        "-2.5",
        "Side::Left",
        "Some((1, 2))",
        "[1, 2]",
        "S { a: 1, b: 2 }",
        "a == b",
        "é",
        r#""a, b""#,
        r#""a\", b""#,
        r#""http://x""#,
        "','",
        r"'\''",
        r#"'"'"#,
        r#"r"\""#,
        r##"r#"a", b"#"##,
        "f::<A, B>()",
        "Map<K, Vec<V>>",
        "&'static str",
        "1 << 2",
        "1 < 2",
        "')'",
    ];
    for seed in seeds(3_000) {
        let mut random = Rng::with_seed(seed);
        let values: Vec<_> = (0..random.usize(1..5)).map(|_| pick(&mut random, VALUES)).collect();
        let mut blank = || pick(&mut random, &["", " ", "\t "]);
        let parts =
            values.iter().map(|value| format!("{}x{}={}{value}", blank(), blank(), blank()));
        let text = Vec::from_iter(parts).join(",") + pick(&mut random, &["", ",", " // it's, why"]);
        let read = |directive: &Directive| match directive {
            Directive::Value { value, .. } => value.at.text().to_owned(),
            other => format!("{other:?}"),
        };
        assert_eq!(Vec::from_iter(comment(&text).iter().map(read)), values, "seed {seed}: {text}");

        let mut chars: Vec<_> = text.chars().collect();
        for _ in 0..random.usize(1..6) {
            let (at, other) = (random.usize(..chars.len()), chars[random.usize(..chars.len())]);
            chars[at] = if random.bool() { other } else { random.char(' '..'\u{ff}') };
        }
        for directive in comment(&String::from_iter(chars)) {
            if let Directive::Value { name, value } = directive {
                assert_eq!([name.at.text(), value.at.text()], [&name.text, &value.text]);
            }
        }
    }
}

fn comment(text: &str) -> Vec<Directive> {
    comments::parse(&Location::new(&SourceText::new("", text), 0..text.len()))
}

/// A random pattern, and the template that writes its input again.
enum Piece {
    Word(&'static str),
    Variable(usize, &'static str, &'static [&'static str]),
    Group(Vec<Piece>),
    Repetition(Vec<Piece>, &'static str, &'static str),
}

const FRAGMENTS: &[(&str, &[&str])] = &[
    (
        "expr",
        &[
            "1",
            "a + b * c",
            "f::<A, B>(1)",
            "|a, b| a",
            "if a { 1 } else { 2 }",
            "-x.y[0]?",
            "S { a, ..b }",
            "a < b",
            "m!(, ;)",
            "&mut x",
            "1..=2",
            "x as Vec<u8>",
            "return",
            "{ a; b }",
        ],
    ),
    (
        "ty",
        &[
            "u8",
            "Map<K, Vec<V>>",
            "&'a mut [T; 2]",
            "fn(A, B) -> C",
            "<A as B>::C",
            "dyn A + B",
            "()",
            "!",
            "impl Fn(A) -> B",
        ],
    ),
    (
        "pat",
        &["_", "A | B", "Some(x @ 1..=2)", "[a, .., b]", "S { a, .. }", "&mut x", "-1", "ref x"],
    ),
    ("path", &["a", "::a::b", "a::B<C, D>"]),
    ("ident", &["a", "r#fn", "self", "é"]),
    ("literal", &["1", "-2.5", "true", "'c'", "r#\"a\"#", "b\"a\""]),
    ("lifetime", &["'a", "'static"]),
    ("block", &["{}", "{ a; b }"]),
    (
        "item",
        &[
            "fn f() {}",
            "pub struct S<A, B>(A, B);",
            "#[a] const C: S = S { a: 1 };",
            "use a::{b, c};",
            "impl<A> B for A where A: C, {}",
            "m! {}",
        ],
    ),
    ("stmt", &["let x: Map<A, B> = 1", "a = b", "fn f() {}"]),
    ("meta", &["a", "a::b(c, d)", "a = \"b\""]),
    ("tt", &["a", "::", "(a, b)", "'a", "1"]),
];

/// Each variable is followed by `=>`, which may follow any fragment.
fn pieces(random: &mut Rng, depth: usize, variables: &mut usize) -> Vec<Piece> {
    let (fragment, inputs) = FRAGMENTS[random.usize(..FRAGMENTS.len())];
    *variables += 1;
    let mut pieces =
        vec![Piece::Word("@"), Piece::Variable(*variables, fragment, inputs), Piece::Word("=>")];
    for _ in 0..random.usize(..=depth) {
        let inside = self::pieces(random, depth - 1, variables);
        let (separator, count) = [("", "*"), (",", "*"), (";", "+"), ("", "?")][random.usize(..4)];
        let mut group = vec![Piece::Repetition(inside, separator, count)];
        group.extend(random.bool().then_some(Piece::Word("end")));
        pieces.push(Piece::Group(group));
    }
    pieces
}

fn written(pieces: &[Piece], variable: &dyn Fn(usize, &str) -> String) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Word(word) => word.to_string(),
        Piece::Variable(index, fragment, _) => variable(*index, fragment),
        Piece::Group(inside) => format!("[{}]", written(inside, variable)),
        Piece::Repetition(inside, separator, count) => {
            format!("$({}){separator}{count}", written(inside, variable))
        }
    };
    Vec::from_iter(pieces.iter().map(piece)).join(" ")
}

fn input(pieces: &[Piece], random: &mut Rng) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Word(word) => word.to_string(),
        Piece::Variable(_, _, inputs) => pick(random, inputs).to_owned(),
        Piece::Group(inside) => format!("[{}]", input(inside, random)),
        Piece::Repetition(inside, separator, count) => {
            let rounds =
                random.usize(usize::from(*count == "+")..if *count == "?" { 2 } else { 4 });
            Vec::from_iter((0..rounds).map(|_| input(inside, random)))
                .join(&format!(" {separator} "))
        }
    };
    Vec::from_iter(pieces.iter().map(piece)).join(" ")
}

#[test]
fn a_macro_matches_what_its_pattern_describes_and_survives_the_rest() {
    let expand = |rules: &str, input: &str| {
        let (rules, input) = (lex_text(rules).ok()?, lex_text(input).ok()?);
        MacroRules::new(rules).expand(&input, |span| span).ok()
    };
    let texts = |tokens: &Tokens| {
        Vec::from_iter(
            tokens.iter().map(|token| token.text.clone()).filter(|text| !text.is_empty()),
        )
    };
    on_deep_stacks(|| {
        for seed in seeds(1_000) {
            let mut random = Rng::with_seed(seed);
            let pieces = pieces(&mut random, 2, &mut 0);
            let pattern = written(&pieces, &|index, fragment| format!("$v{index}:{fragment}"));
            let rules = format!(
                "({pattern}) => {{ {} }}",
                written(&pieces, &|index, _| format!("$v{index}"))
            );
            let input = input(&pieces, &mut random);
            let output = expand(&rules, &input).map(|output| texts(&output));
            assert_eq!(
                output,
                Some(texts(&lex_text(&input).unwrap())),
                "seed {seed}: {rules} on {input}"
            );

            let mut mangle = |text: &str| {
                let mut words: Vec<_> = text.split(' ').collect();
                let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
                if random.bool() {
                    words[at] = words[other]
                } else {
                    words.swap(at, other)
                }
                words.join(" ")
            };
            for (rules, input) in [(mangle(&rules), input.clone()), (rules, mangle(&input))] {
                let survived = std::panic::catch_unwind(|| expand(&rules, &input)).is_ok();
                assert!(survived, "seed {seed}: {rules} on {input}");
            }
        }
    });
}

/// Mutates macros, comments and code at random.
#[test]
fn mangled_source_never_panics() {
    const SEED: &str = r##"
        macro_rules! m { ( $( $n:ident : $( $e:expr ) , * ; ) + ) => { $( #[test] fn $n ( ) { $( pad ( "" , Left , $e ) ; ) * } ) + } ;
            ( @ $t:ty , $p:pat , $( $r:tt ) * ) => { let $p : $t = m ! ( $( $r ) * ) ; } ; ( $l:literal $( $v:vis $i:item ) ? ) => { $l } ;
            ( $( # [ $a:meta ] ) * $b:block $s:stmt ; $q:path ) => { paste ! { $( # [ $a ] ) * fn [< a $q : snake >] ( ) $b } } }
        m ! { a : 1 , 2 + 3 , | x , y | 1 , - 1 as u32 ; b : ; } m ! { # [ test ] { pad ( "" , Left , 1 ) ; } let x = 1 ; c }
        #[rstest] #[case ( 1 , [ 2 ] )] #[test_case ( 1 , 2 => panics ; "x" )] fn t ( #[case] a : u32 , #[values ( 1 , 2 )] b : u32 ) {
            m ! ( @ Vec < u8 > , [ x , .. ] , 1 ) ; 'l : for ( i , g ) in [ 1 , 2 ] . iter ( ) . enumerate ( ) . rev ( ) {
            // covaudit: runs , gap = 2 , side = Side::Left , x = f( "a,b" , ',' ) \n
            match & mut ( i , * g ) { ( 0 ..= 3 , g ) | ( _ , g ) if a << b > 0 => { pad ( r#"é"# , Left , * g ) ? ; } _ => break 'l } } }"##;
    let words: Vec<_> = SEED.split_whitespace().collect();
    let seeds = seeds(300);
    let mut with_rows = 0;
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        let mut mangled = words.clone();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..mangled.len()), words[random.usize(..words.len())]);
            // Most changes keep the brackets whole, or the lexer would refuse them all.
            if random.u8(..) > 8
                && [mangled[at], other]
                    .iter()
                    .any(|word| word.contains(['(', ')', '[', ']', '{', '}']))
            {
                continue;
            }
            match random.u8(..3) {
                0 => mangled[at] = other,
                1 => mangled.insert(at, other),
                _ => drop(mangled.remove(at)),
            }
        }
        let source = mangled.join(" ").replace("\\n", "\n");
        let rows = std::panic::catch_unwind(|| Fixture::new(PAD, &source).rows(PAD_SPACE));
        with_rows +=
            u64::from(rows.unwrap_or_else(|_| panic!("seed {seed}: {source}")).contains("sure"));
    }
    assert!(
        with_rows > (seeds.end - seeds.start) / 4,
        "only {with_rows} inputs got as far as a row"
    );
}
