//! Finds the tests that `cargo test` would run, and runs each in the evaluator.

mod doctests;
mod rstest;
mod run;
mod sharing;
mod test_case;

use std::sync::Arc;

pub use self::run::Ran;
pub use self::sharing::SharedRuns;
use super::TestKind;
use super::eval::{Doubt, Why};
use super::watch::Watch;
use crate::source::ast::{Attr, Expr, Lazy};
use crate::source::program::{CrateId, CrateKind, DefId, DoctestCrate, Program, Sources};
use crate::source::token::{Span, Tokens};
use crate::source::workspace::{Selection, TargetKind};

/// How many tests one function's attributes may make.
const MAX_CASES: usize = 20_000;

#[derive(Clone)]
pub struct TestCase {
    pub name: String,
    pub krate: CrateId,
    pub kind: TestKind,
    pub at: Span,
    pub body: Body,
    pub should_panic: bool,
    pub is_ignored: bool,
    /// Why it may not run at all.
    pub doubt: Option<Doubt>,
}

#[derive(Clone)]
pub enum Body {
    Function { def: DefId, args: Vec<Argument>, result: Expected },
    Doc(Arc<DoctestCrate>),
}

/// Where a test function's parameter gets its value.
#[derive(Clone)]
pub enum Argument {
    Written(Arc<Lazy<Expr>>),
    Int(i128),
    /// From the rstest fixture that its name or attributes give.
    Fixture,
    Unknown,
}

/// What the harness does with a test function's result.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Success,
    Failure,
    Anything,
}

impl Argument {
    fn written(tokens: Tokens) -> Self {
        Self::Written(Arc::new(Lazy::new(tokens)))
    }
}

impl TestCase {
    /// Applies the attributes that decide whether and how a test runs.
    fn apply(&mut self, attrs: &[Attr]) {
        for attr in attrs {
            match attr.name() {
                "ignore" => self.is_ignored = true,
                "should_panic" => self.should_panic = true,
                "cfg_attr"
                    if ["ignore", "should_panic"].iter().any(|name| attr.tokens.mentions(name)) =>
                {
                    self.doubt_by(Why::Cfg, attr.span)
                }
                _ if is_harmless(attr) => {}
                _ => self.doubt_by(Why::Attribute, attr.span),
            }
        }
    }

    fn doubt_by(&mut self, why: Why, at: Span) {
        self.doubt.get_or_insert(Doubt { why, at });
    }

    /// This test as one case of its function.
    fn case(&self, name: &str, at: Span, args: Vec<Argument>) -> Self {
        let mut case = Self { name: format!("{}::{name}", self.name), at, ..self.clone() };
        if let Body::Function { args: own, .. } = &mut case.body {
            *own = args;
        }
        case
    }
}

/// Whether an attribute is known to leave a test running as it is written.
fn is_harmless(attr: &Attr) -> bool {
    const OF_HARNESSES: &[&str] =
        &["case", "apply", "awt", "timeout", "trace", "notrace", "test_attr", "wasm_bindgen_test"];
    const LINTS: &[&str] = &["allow", "warn", "deny", "forbid", "expect", "must_use", "deprecated"];
    const OF_RUSTC: &[&str] =
        &["doc", "cfg", "cfg_attr", "inline", "cold", "track_caller", "coverage"];
    const WRAPPERS: &[&str] =
        &["serial", "parallel", "file_serial", "traced_test", "instrument", "named"];
    attr.is_doc_comment()
        || attr.makes_test()
        || [OF_HARNESSES, LINTS, OF_RUSTC, WRAPPERS].iter().any(|set| set.contains(&attr.name()))
        || matches!(attr.path().next(), Some("rustfmt" | "clippy"))
}

/// The tests that may reach a target, in the order of their crates and definitions, and the
/// places where tests could not be listed.
pub fn discover(
    program: &Program,
    sources: Sources,
    watch: &Watch,
    selection: &Selection,
) -> (Vec<TestCase>, Vec<(Span, String)>) {
    let (mut tests, mut shortfalls) = (Vec::new(), Vec::new());
    for &krate in &program.members {
        let CrateKind::Target { kind, runs_tests } = program[krate].kind else { continue };
        let kind = if kind == TargetKind::Test { TestKind::Integration } else { TestKind::Unit };
        let defs = program[krate].contents().defs.iter().filter(|_| runs_tests);
        for &def in
            defs.filter(|&&def| !program[def].attrs().is_empty() && program[def].owner.is_none())
        {
            let cases = cases_of(program, watch, def, kind);
            if cases.len() > MAX_CASES {
                shortfalls.push((
                    program[def].item.ident.span,
                    format!("this test has more cases than the limit of {MAX_CASES}"),
                ));
            }
            tests.extend(cases.into_iter().take(MAX_CASES));
        }
        tests.extend(doctests::of_crate(program, sources, watch, krate));
    }
    let runs = selection.name_filter();
    tests.retain(|test| runs(&test.name));
    tests.iter_mut().for_each(|test| test.is_ignored &= !selection.include_ignored);
    (tests, shortfalls)
}

fn cases_of(program: &Program, watch: &Watch, def: DefId, kind: TestKind) -> Vec<TestCase> {
    let definition = &program[def];
    let Some(function) = definition.function().filter(|_| definition.presence.test != Some(false))
    else {
        return Vec::new();
    };
    let attrs = unwrapped(definition.attrs());
    let has = |names: &[&str]| attrs.iter().find(|attr| names.contains(&attr.name()));
    // An attribute that is unknown, or behind an undecided `cfg_attr`, may make a test.
    let may_test = |attr: &&Attr| {
        attr.name().contains("test") && !is_harmless(attr)
            || attr.name() == "cfg_attr" && attr.tokens.mentions("test")
    };
    let is_marked = attrs.iter().any(|attr| attr.makes_test() || attr.name() == "apply");
    let is_hot = || {
        (watch.heat.is_hot(definition.name()) || !definition.presence.is_test_only())
            && watch.heat.is_mentioned_in(&definition.item.tokens)
    };
    let maybe = attrs.iter().find(may_test).filter(|_| !is_marked);
    if !is_marked && maybe.is_none() || has(&["template", "fixture"]).is_some() || !is_hot() {
        return Vec::new();
    }
    let mut test = TestCase {
        name: program.def_path(def)[1..].join("::"),
        krate: program.crate_of(def),
        kind,
        at: definition.written_by.unwrap_or(definition.item.ident.span),
        body: Body::Function {
            def,
            args: vec![Argument::Unknown; function.params.len()],
            result: Expected::Success,
        },
        should_panic: false,
        is_ignored: false,
        doubt: None,
    };
    if let Some(attr) = maybe {
        test.doubt_by(Why::Attribute, attr.span);
    } else if definition.presence.test.is_none() {
        test.doubt_by(Why::Cfg, test.at);
    }
    if has(&["rstest", "apply"]).is_some() {
        return rstest::cases(program, test, def, &attrs);
    }
    test.apply(&attrs);
    if has(&["test_case", "test_matrix"]).is_some() {
        test_case::cases(&test, &attrs)
    } else {
        vec![test]
    }
}

/// `#[test_log::test(test_case(..))]` is the attribute within it.
fn unwrapped(attrs: &[Attr]) -> Vec<Attr> {
    let unwrap = |attr: &Attr| {
        let inner =
            attr.args().filter(|_| attr.name() == "test").map(|args| Attr::new(&args, attr.span));
        inner
            .filter(|inner| matches!(inner.name(), "rstest" | "test_case" | "test_matrix"))
            .unwrap_or_else(|| attr.clone())
    };
    attrs.iter().map(unwrap).collect()
}

/// Every way to take one from each column, up to just past the limit.
fn product<T: Clone>(columns: &[Vec<T>]) -> Vec<Vec<T>> {
    columns.iter().fold(vec![Vec::new()], |rows, column| {
        let longer = rows.iter().flat_map(|row| {
            column.iter().map(move |next| [&row[..], std::slice::from_ref(next)].concat())
        });
        longer.take(MAX_CASES + 1).collect()
    })
}

/// Words as a part of a test's name.
fn slug<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let parts = words
        .flat_map(|word| word.split(|c: char| !c.is_alphanumeric()))
        .filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_")
}

fn words(tokens: &Tokens) -> impl Iterator<Item = &str> {
    tokens.iter().map(|token| token.text.as_str())
}
