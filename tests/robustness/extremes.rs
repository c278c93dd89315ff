//! Crates that each hold one extreme input. The benchmark times them too.

use std::fs;
use std::path::Path;

pub struct Extreme {
    pub name: &'static str,
    /// `tests/extreme.rs`, which stands beside a plain test with one row.
    source: String,
    /// Keys of the space.
    keys: String,
    /// Lines of its parameters.
    params: String,
}

impl Extreme {
    pub fn write(&self, root: &Path) {
        let Extreme { source, keys, params, .. } = self;
        let config = format!("[space.pad]\ncall = 'pad'\n{keys}\n[space.pad.params]\n{params}");
        for (path, text) in [
            ("Cargo.toml", "[workspace]\n[package]\nname = 'sample'\nedition = '2024'"),
            ("covaudit.toml", &config),
            ("src/lib.rs", "pub fn pad(gap: u64, fill: bool) {}"),
            ("tests/plain.rs", "#[test] fn plain() { sample::pad(0, false); }"),
            ("tests/extreme.rs", &format!("use sample::pad;\n{source}")),
        ] {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
    }
}

const PARAMS: &str = "gap = [0, 1, 2]\nfill = [false, true]";

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.to_owned(), close.repeat(depth)].concat()
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn items(name: &'static str, source: impl Into<String>) -> Extreme {
    Extreme { name, source: source.into(), keys: String::new(), params: PARAMS.into() }
}

fn body(name: &'static str, body: impl AsRef<str>) -> Extreme {
    items(name, format!("#[test] fn extreme() {{ {} }}", body.as_ref()))
}

/// Source nested to a given depth, which calls `pad(1, true)` once.
pub fn nested_sources(depth: usize) -> Vec<Extreme> {
    let gap =
        |name, open, close| body(name, format!("pad({}, true);", nest(open, "1", close, depth)));
    let before = |name, statement: String| body(name, statement + "; pad(1, true);");
    vec![
        gap("parentheses", "(", ")"),
        gap("blocks", "{ ", " }"),
        gap("references", "*&", ""),
        gap("sums", "0 + ", ""),
        gap("casts", "", " as u64"),
        gap("method calls", "", ".clone()"),
        before("else if", nest("if false {} else ", "{}", "", depth)),
        gap("called closures", "(|| ", ")()"),
        gap("macro calls", "dbg!(", ")"),
        before("closures", format!("let _ = {}", nest("|| ", "pad", "", depth))),
        before("generics", format!("let _: {} = None", nest("Option<", "u8", ">", depth))),
        before("function types", format!("let _: {}", nest("fn() -> ", "u8", "", depth))),
        before("patterns", format!("let {}", nest("&", "_", "", depth))),
        before("assignments", format!("let mut x; {}", nest("x = ", "()", "", depth))),
        before("imports", format!("use {}", nest("{", "std::fmt", "}", depth))),
        before("cfg", format!("#[cfg({})] let _ = 0", nest("all(", "test", ")", depth))),
        items("modules", nest("mod m { ", "#[test] fn t() { sample::pad(1, true); }", " }", depth)),
    ]
}

/// Source whose evaluation would never end, or would fill the memory.
pub fn runaway_sources() -> Vec<Extreme> {
    let chain = |name, first: &str, link: fn(usize, usize) -> String, last: &str| {
        body(name, format!("{first} {} {last}", numbered(20_000, |n| link(n + 1, n))))
    };
    let doubling = numbered(60, |n| format!("fn f{}() {{ f{n}(); f{n}(); }}", n + 1));
    let doubling_macros =
        numbered(60, |n| format!("macro_rules! m{} {{ () => {{ m{n}!(); m{n}!(); }} }}", n + 1));
    vec![
        body("endless loop", "loop { pad(1, true); }"),
        body("endless range", "for n in 0.. { pad(n, true); }"),
        body("huge loops", "for a in 0..99999 { for b in 0..99999 { pad(a ^ b, true); } }"),
        body("endless filter", "for n in (0..).filter(|_| false) { pad(n, true); }"),
        body("endless collect", "for n in (0..u64::MAX).collect::<Vec<_>>() { pad(n, true); }"),
        body("huge array", "for n in [1; 1 << 40] { pad(n, true); }"),
        body(
            "huge arrays",
            "for n in vec![[[1; 9999]; 9999]; 9999] { for n in n { for n in n { pad(n, true); } } }",
        ),
        body(
            "huge product",
            format!("for n in itertools::iproduct!({}) {{ pad(n.0, true); }}", "0..99, ".repeat(9)),
        ),
        body(
            "growing text",
            "let mut s = String::from(\"x\"); while !s.is_empty() { s = s.clone() + &s; } pad(1, true);",
        ),
        body(
            "growing list",
            "let mut v = vec![1]; while !v.is_empty() { v.extend(v.clone()); } pad(1, true);",
        ),
        body(
            "deepening value",
            "enum L { End, Link(Box<L>) } let mut l = L::End; loop { l = L::Link(Box::new(l)); pad(1, true); }",
        ),
        body("endless recursion", "fn f(n: u64) { f(n + 1); pad(n, true); } f(0);"),
        body(
            "unknown recursion",
            "fn f() { if std::env::args().len() > 1 { f(); f(); } pad(1, true); } f();",
        ),
        body("doubling helpers", format!("fn f0() {{ pad(1, true); }} {doubling} f60();")),
        body("endless macro", "macro_rules! m { () => { m!(); pad(1, true); } } m!();"),
        body(
            "growing macro",
            "macro_rules! m { ($($t:tt)*) => { m!($($t)* $($t)*) } } m!(pad(1, true));",
        ),
        body(
            "deepening macro",
            "macro_rules! m { ($e:expr) => { m!((((($e, $e))))) } } m!(pad(1, true));",
        ),
        items(
            "doubling item macros",
            format!(
                "macro_rules! m0 {{ () => {{ mod a {{ #[test] fn t() {{ sample::pad(1, true); }} }} }} }} {doubling_macros} m60!();"
            ),
        ),
        items(
            "huge attribute matrix",
            format!(
                "#[rstest::rstest] fn t({}) {{ pad(n0, true); }}",
                numbered(30, |n| format!("#[values(0, 1, 2)] n{n}: u64, "))
            ),
        ),
        items(
            "module cycle",
            "#[path = \"extreme.rs\"] mod a; #[path = \"../tests/extreme.rs\"] mod b;",
        ),
        items("include cycle", "include!(\"extreme.rs\"); include!(\"../tests/extreme.rs\");"),
        body("constant cycle", "const A: u64 = B; const B: u64 = A; pad(A, true);"),
        chain(
            "chain of constants",
            "const C0: u64 = 1;",
            |a, b| format!("const C{a}: u64 = C{b};"),
            "pad(C20000, true);",
        ),
        chain(
            "chain of imports",
            "use sample::pad as p0;",
            |a, b| format!("use p{b} as p{a};"),
            "p20000(1, true);",
        ),
        chain(
            "chain of closures",
            "let f0 = || pad(1, true);",
            |a, b| format!("let f{a} = || f{b}();"),
            "f20000();",
        ),
    ]
}

/// Source that is odd or large, but within every limit. Each calls `pad(1, true)` once.
pub fn large_sources() -> Vec<Extreme> {
    let globs = numbered(200, |n| format!("mod m{n} {{ pub use super::*; }} pub use m{n}::*;"));
    vec![
        items("glob cycles", format!("{globs} #[test] fn t() {{ m7::pad(1, true); }}")),
        body("long function", numbered(20_000, |n| format!("let n{n} = {n};")) + "pad(n1, true);"),
        body("long table", format!("pad([{}][1], true);", numbered(100_000, |n| format!("{n},")))),
        body("long text", format!("let _ = {:?}; pad(1, true);", "(".repeat(5_000_000))),
        body(
            "many unknown branches",
            format!(
                "let mut n = 0; {} pad(1, true);",
                "if std::env::args().len() > n { n += 1; }".repeat(2000)
            ),
        ),
        items(
            "many items",
            numbered(50_000, |n| format!("fn f{n}() {{}}\n")) + "#[test] fn t() { pad(1, true); }",
        ),
    ]
}

/// Configs that must be refused.
pub fn configs() -> Vec<Extreme> {
    const DEPTH: usize = 100_000;
    let config = |name, keys: String, params: String| Extreme { keys, params, ..items(name, "") };
    let rule = |name, rule: String| config(name, format!("forbid = ['{rule}']"), PARAMS.into());
    let value = |name, value: String| {
        config(name, String::new(), format!("gap = [0, {value}]\nfill = 'auto'"))
    };
    let wide = |name, count, size: usize, strength| {
        let values = Vec::from_iter(0..size);
        let params = numbered(count, |n| format!("p{n} = {values:?}\n"));
        config(
            name,
            String::new(),
            format!("{PARAMS}\n[space.wide]\nstrength = {strength}\n[space.wide.params]\n{params}"),
        )
    };
    vec![
        rule("rule in parentheses", nest("(", "gap == 1", ")", DEPTH)),
        rule("negated rule", nest("!", "fill", "", DEPTH)),
        rule("rule of sums", nest("1 + ", "gap == 0", "", DEPTH)),
        rule("rule of else if", nest("if fill { true } else ", "{ false }", "", DEPTH)),
        value("nested value", format!("'{}'", nest("Some(", "1", ")", DEPTH))),
        value("value with generics", format!("'f::{}()'", nest("<A", "", ">", DEPTH))),
        value("value with closures", format!("'{}'", nest("|| ", "1", "", DEPTH))),
        value(
            "nested pattern",
            format!("{{ name = 'a', match = '{}' }}", nest("&", "1", "", DEPTH)),
        ),
        value("nested TOML", nest("[", "1", "]", DEPTH)),
        wide("high strength", 200, 2, 100),
        wide("many parameters", 20_000, 3, 3),
        wide("many values", 4, 50_000, 2),
    ]
}
