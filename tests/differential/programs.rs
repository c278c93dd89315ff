//! Makes random test functions from a seed.
//!
//! Invariant: every program compiles and ends. The variables in [`VARIABLES`] are always in scope
//! and mutable, so that any statement can stand anywhere.

use fastrand::Rng;

pub const PRELUDE: &str = "\
#![allow(warnings, unconditional_panic, arithmetic_overflow)]
use probe::prelude::*;
macro_rules! shadowed { ($value:expr) => {{ let a: u32 = 39; let b = a; $value }}; }
macro_rules! each { ($name:ident in $($value:expr),* => $body:block) => { $({ let mut $name: u32 = $value; $body })* }; }
";

const VARIABLES: &str = "let (mut a, mut b, mut s, mut o) = (1u32, 2u32, Left, Options::WIDE);";
/// The variables that are not `Copy`, which a `move` closure or a helper declares for itself.
const OWNED: &str = "let (mut w, mut v) = (Writer::new(), vec![3u32, 4]);";

pub struct Program {
    pub name: String,
    pub source: String,
}

/// An even seed uses only what the scanner should read in full; an odd one adds unknown values and
/// code, and is named `hard_`.
pub fn generate(seed: u64) -> Program {
    let mut maker =
        Maker { rng: Rng::with_seed(seed), hard: seed % 2 == 1, names: 0, labels: vec![] };
    let depth = maker.rng.u32(1..=3);
    let name = format!("{}seed_{seed}", if maker.hard { "hard_" } else { "" });
    let body = maker.statements(depth);
    // The last calls show whether the scanner has kept track of every variable.
    let end = "pad(s, a, true); pad(s, b, false); render(&o); w.finish(); for n in v { pad(Center, n, true); }";
    let source = format!("#[test]\nfn {name}() {{\n{VARIABLES} {OWNED}\n{body}\n{end}\n}}\n");
    Program { name, source }
}

struct Maker {
    rng: Rng,
    hard: bool,
    names: u32,
    /// The loops around the current statement, within its function or closure.
    labels: Vec<String>,
}

/// In a template, `#n` is a number, `#s` a side, `#c` a condition, `#i` an iterator of numbers and
/// `#k` a small literal. `#b` is statements; `#l` is statements in the loop labelled `'#f`; `#d` is
/// statements in a closure or function, `#e` an early exit and `#o` is [`OWNED`]. `#x` (a variable
/// that holds a number) and `#f` (a fresh
/// name) keep their meaning throughout one template.
struct Templates {
    leaves: &'static [&'static str],
    nested: &'static [&'static str],
    hard: &'static [&'static str],
}

const NUMBERS: Templates = Templates {
    leaves: &["#k", "#k", "a", "b", "o.gap", "17u32", "probe::DEFAULT_GAP"],
    nested: &[
        "((#n + #n) % 40)",
        "(#n * #n % 37)",
        "u32::saturating_sub(#n, #n)",
        "(if #c { #n } else { #n })",
        "(match #s { Left => #n, Right => #n, _ => #n })",
        "({ let mut #x: u32 = #n; #n })",
        "({ #x = #n; #n })",
        "[#n, #n][(#n % 2) as usize]",
        "(#s as u32)",
        "shadowed!(#n)",
        "pad(#s, #n, #c)",
        "(|mut #x: u32| #n)(#k)",
        "('#f: { if #c { break '#f #n; } #n })",
    ],
    hard: &["number(#k)", "number(#k)", "hidden(#n)", "perhaps(#k, #n).unwrap_or_else(|| #n)"],
};

const SIDES: Templates = Templates {
    leaves: &["Left", "Right", "Side::Center", "s", "s", "o.side"],
    nested: &["#s.flip()", "(if #c { #s } else { #s })", "Side::ALL[(#n % 3) as usize]"],
    hard: &["(if coin(#k) { #s } else { #s })"],
};

const CONDITIONS: Templates = Templates {
    leaves: &["true", "false", "o.fill", "(a < b)", "(s == Left)"],
    nested: &[
        "(#n < #n)",
        "(#n == #n)",
        "(#s != #s)",
        "(#c && #c)",
        "(#c || #c)",
        "(!#c)",
        "matches!(#n, 1 | 3..=5)",
    ],
    hard: &["coin(#k)", "coin(#k)", "(coin(#k) && #c)", "(#c || coin(#k))"],
};

const ITERATORS: Templates = Templates {
    leaves: &["(#k..#k)", "(0..=#k)", "[#k, a, b].into_iter()", "v.clone().into_iter()"],
    nested: &[
        "#i.map(move |mut #x: u32| #n)",
        "#i.filter(move |&(mut #x)| #c)",
        "#i.take(#k as usize)",
        "#i.skip(1)",
        "#i.chain(#i)",
        "#i.step_by(2)",
        "#i.zip(#i).map(|(x, y)| (x + y) % 40)",
        "#i.enumerate().map(|(i, _)| i as u32 % 40)",
        "#i.collect::<Vec<u32>>().into_iter().rev()",
    ],
    hard: &[
        "(0..number(#k))",
        "perhaps(#k, #n).into_iter()",
        "#i.take_while(move |&(mut #x)| #c)",
        "#i.skip_while(move |&(mut #x)| #c)",
        "#i.flat_map(|n| 0..n % 3)",
        "#i.peekable()",
        "hidden(#i)",
    ],
};

const STATEMENTS: Templates = Templates {
    leaves: &[
        "pad(#s, #n, #c);",
        "pad(#s, #n, #c);",
        "render(&o);",
        "render(&Options { gap: #n, ..o });",
        "w.finish();",
        "Builder::new().with_gap(#n).side(#s).build();",
        "#x = #n;",
        "let mut #x: u32 = #n;",
        "s = #s;",
        "let mut s = #s;",
        "(a, b) = (b, #n);",
        "o.gap = #n;",
        "o.fill = #c;",
        "let mut o = Options { side: #s, ..o };",
        "w.set_gap(#n);",
        "w.set_side(#s).set_fill(#c);",
        "let mut w = w.clone();",
        "w.reset();",
        "if v.len() < 6 { v.push(#n); }",
        "for n in &mut v { *n = #n; }",
        "#x = v.len() as u32;",
        "{ let n = #n; let r = if #c { &mut a } else { &mut b }; *r = n; }",
        "{ let n = #n; let Options { gap, .. } = &mut o; *gap = n; }",
        "{ fn #f(r: &mut u32, n: u32) { *r = n; } let n = #n; #f(&mut #x, n); }",
        "let _ = #i;",
        "#x = #i.sum::<u32>() % 40;",
        "if #c { #e; }",
    ],
    nested: &[
        "{ #b }",
        "if #c { #b }",
        "if #c { #b } else { #b }",
        "match #n { 0 | 1 => { #b } 2..=4 => { #b } mut #x => { #b } }",
        "if let Some(mut #x) = #c.then_some(#n) { #b }",
        "'#f: for mut #x in #i { #l }",
        "'#f: for (mut s, mut #x) in [(#s, #n), (#s, #n)] { #l }",
        "{ let mut #f = 0; '#f: while #f < 3 && #c { #f += 1; #l } }",
        "{ let mut #f = 0; '#f: loop { #f += 1; if #f > 2 { break; } #l } }",
        "#i.for_each(|mut #x| { #d });",
        "{ let mut #f = |mut #x: u32| { #d }; #f(#k); #f(#k); }",
        "{ let mut #f = || { #d }; }",
        "{ let mut #f = move || { #o #d }; #b #f(); if #c { #f(); } }",
        "{ fn #f(mut a: u32, mut b: u32, mut s: Side, mut o: Options) { #o #d } #f(#n, #n, #s, o); }",
        "{ fn #f(mut run: impl FnMut()) { run(); run(); } #f(|| { #d }); }",
        "{ macro_rules! #f { () => {{ #b }}; } #b #f!(); }",
        "each!(#x in #n, #n => { #b });",
    ],
    hard: &[
        "std::mem::swap(&mut a, &mut b);",
        "{ let n = #n; *hidden(&mut #x) = n; }",
        "hidden(&mut w).set_gap(#n);",
        "v.retain(|&(mut #x)| #c);",
        "if #c { v.reverse(); v.dedup(); }",
        "if coin(#k) { #e; }",
        "let Some(mut #x) = perhaps(#k, #n) else { #e };",
        "#i.any(|mut #x| #c);",
        "#x = #i.last().unwrap_or(0);",
        "{ let mut #f = #i; #f.next(); if #c { #f.next(); } '#f: for mut #x in #f { #l } }",
        "let _: Option<Vec<u32>> = #i.map(|mut #x| #c.then_some(#n)).collect();",
        "hidden(|| { #d })();",
        "perhaps(#k, #n).map(|mut #x: u32| { #d });",
        "(|| -> Option<()> { perhaps(#k, ())?; #x = #n; None })();",
        "std::thread::scope(|scope| { scope.spawn(|| { #d }); });",
        "std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| { #d assert!(#c); #d }));",
    ],
};

impl Maker {
    fn statements(&mut self, depth: u32) -> String {
        let count = self.rng.usize(1..=3);
        Vec::from_iter((0..count).map(|_| self.one_of(&STATEMENTS, depth))).join("\n")
    }

    fn one_of(&mut self, templates: &Templates, depth: u32) -> String {
        let group = match self.rng.u8(..6) {
            _ if depth == 0 => templates.leaves,
            0 | 1 if self.hard => templates.hard,
            2 | 3 => templates.leaves,
            _ => templates.nested,
        };
        let template = group[self.rng.usize(..group.len())];
        self.names += 1;
        let fresh = format!("n{}", self.names);
        let variable = if self.rng.bool() { "a" } else { "b" };
        let mut parts = template.split('#');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (hole, rest) = part.split_at(1);
            text += &match hole {
                "x" => variable.to_owned(),
                _ => self.fill(hole, &fresh, depth.saturating_sub(1)),
            };
            text += rest;
        }
        text
    }

    fn fill(&mut self, hole: &str, fresh: &str, depth: u32) -> String {
        match hole {
            "f" => fresh.to_owned(),
            "o" => OWNED.to_owned(),
            "k" => format!("{}u32", self.rng.u8(..4)),
            "n" => self.one_of(&NUMBERS, depth),
            "s" => self.one_of(&SIDES, depth),
            "c" => self.one_of(&CONDITIONS, depth),
            "i" => self.one_of(&ITERATORS, depth),
            "b" => self.statements(depth),
            "l" => self.within([self.labels.clone(), vec![fresh.to_owned()]].concat(), depth),
            "d" => self.within(Vec::new(), depth),
            "e" => match self.labels.get(self.rng.usize(..=self.labels.len())) {
                Some(label) if self.rng.bool() => format!("break '{label}"),
                Some(label) => format!("continue '{label}"),
                None => "return".to_owned(),
            },
            _ => unreachable!("no hole is named {hole}"),
        }
    }

    fn within(&mut self, labels: Vec<String>, depth: u32) -> String {
        let outer = std::mem::replace(&mut self.labels, labels);
        let body = self.statements(depth);
        self.labels = outer;
        body
    }
}
