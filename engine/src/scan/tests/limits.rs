use super::*;

/// The test gives its first row, says what stopped it, and credits nothing else.
fn check_limit(items: &str, body: &str, message: &str) {
    let tests = format!(
        r#"{items} #[test] fn first() {{ pad("", Left, 1); }} #[test] fn t() {{ {body} }}"#
    );
    let rows = Fixture::new(PAD, &tests).rows(PAD_SPACE);
    assert!(rows.contains(message), "{rows:.500}");
    assert!(
        rows.lines().filter(|row| row.starts_with("sure")).all(|row| row == "sure side=Left gap=1"),
        "{rows:.500}"
    );
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in
        [("(", ")"), ("&", ""), ("|a, b| ", ""), ("return ", ""), ("1 + ", ""), ("f::<A, ", ">")]
    {
        let body =
            format!(r#"{}x{}; pad("", Right, 2);"#, open.repeat(20_000), close.repeat(20_000));
        check_limit("", &body, "nests deeper than the limit of 1000");
    }
}

#[test]
fn runaway_macros_stop() {
    let call = r#"pad("", Right, 2)"#;
    let endless = "macro_rules! m { ($($t:tt)*) => { m!{$($t)*} } }";
    let doubling = "macro_rules! m { ($($t:tt)*) => { m!{$($t)* $($t)*} } }";
    check_limit(&format!("{endless} m!{{ {call} }}"), "", "nests deeper than the limit of 256");
    check_limit(endless, &format!("m!({call});"), "nests deeper than the limit of 256");
    check_limit(&format!("{doubling} m!{{ {call} }}"), "", "passes the limit");
}

#[test]
fn endless_code_stops() {
    check_limit(
        r#"fn again() { pad("", Left, 1); again() }"#,
        "again();",
        "calls nest deeper than the limit of 200",
    );
    check_limit("", r#"loop { pad("", Left, 1); } pad("", Right, 2);"#, "does not seem to end");
}

#[test]
fn a_long_loop_leaves_its_variables_unknown() {
    let tests = r#"#[test] fn t() { let mut gap = 1; for i in 0..u64::MAX { if i == 1 << 40 { gap = 2 } } pad("", Left, gap); }"#;
    assert_eq!(Fixture::new(PAD, tests).rows(PAD_SPACE), "sure side=Left gap=?\n");
}

#[test]
fn files_that_include_themselves_are_reported() {
    let fixture =
        Fixture::new(&format!(r#"{PAD} #[path = "lib.rs"] mod again; include!("part.rs");"#), "")
            .with("part.rs", r#"include!("part.rs");"#);
    let expected = "unreadable: `mod again` includes itself through `lib.rs`\nunreadable: `part.rs` includes itself\n";
    assert_eq!(fixture.rows(PAD_SPACE), expected);
}

/// Mutates macros, comments and code at random. `SCAN_FUZZ_ROUNDS` raises the number of tries.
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
    let rounds = std::env::var("SCAN_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut with_rows = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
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
    assert!(with_rows > rounds / 4, "only {with_rows} inputs got as far as a row");
}
