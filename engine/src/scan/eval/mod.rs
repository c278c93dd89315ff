//! A partial evaluator for Rust: it runs what it can know, and says "unknown" for the rest.
//!
//! Invariant: a known value is the one that the program has at that point in every run in which
//! the test passes, and code that is reached without a [`Doubt`] is reached in every such run.
//! A path that panics is therefore dropped. Where a branch cannot be decided both sides run, and
//! their writes only widen what is known: see [`store`].

mod aggregates;
mod assertions;
mod blocks;
mod branches;
mod budget;
pub mod calls;
mod closures;
mod conversions;
mod derives;
mod dispatch;
mod doubt;
mod expressions;
mod foreign;
mod frame;
mod functions;
mod intrinsics;
mod loops;
mod loose;
mod macros;
mod methods;
mod mutation;
mod names;
mod numbers;
mod operands;
mod operators;
mod patterns;
mod primitives;
mod relevance;
mod selection;
pub mod signatures;
mod static_types;
mod std_macros;
pub mod store;
pub mod ty;
mod typing;
pub mod value;
mod variables;
mod wrappers;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::budget::MAX_DEPTH;
pub use self::budget::MAX_TEST_STEPS;
pub use self::dispatch::Instance;
pub use self::doubt::{Doubt, Why};
pub use self::frame::{Author, Context, Flow, Hint, Jump, Step};
pub use self::loops::MAX_LOOP_STEPS;
use self::signatures::Signature;
use self::ty::{Number, Ty};
use self::value::Value;
use super::record::Recording;
use super::setters::FieldPath;
use super::watch::Watch;
use crate::source::ast::{Attr, Expr, Lazy};
use crate::source::program::{
    DefId, Head, LocalItems, Namespace, Presence, Program, Res, Resolver, ScopeId, Site, Sources,
    View,
};
use crate::source::token::{Name, Span, Tokens};

pub struct Machine<'p> {
    pub program: &'p Program,
    pub watch: &'p Watch,
    pub names: Resolver<'p>,
    pub cx: Context,
    pub run: Run,
    sources: Sources<'p>,
    std: StdTypes,
    pub caches: Caches,
}

/// The state of one test.
#[derive(Default)]
pub struct Run {
    pub recording: Recording,
    pub doubt: Option<Doubt>,
    /// The calls and invocations that lead to the current code.
    pub via: Vec<Step>,
    /// The first `todo!` that surely runs.
    pub unfinished: Option<Span>,
    /// Where evaluation fell short, and why.
    pub shortfalls: Vec<(Span, String)>,
    /// Whether an `if` without `else` is skipped when it cannot be decided.
    pub skips_guesses: bool,
    /// The number types that test code has met, of which an untyped literal may have taken one.
    pub numbers_met: Vec<Number>,
    /// The functions, constants and macros that the test has defined for itself.
    pub local_names: Vec<Name>,
    /// Whether code that could only add uncertain calls was left out.
    pub has_cut_short: bool,
    pub steps: usize,
    steps_in_doubt: usize,
    /// The functions that have run out of their budget.
    hopeless: Vec<DefId>,
    /// What each loop has taken, over the times that it called no target.
    barren_steps: FxHashMap<Span, usize>,
    deadline: usize,
    is_off_budget: bool,
    depth: usize,
    slots: Vec<Value>,
    /// Slots below this index are written only perhaps.
    weak_below: usize,
    lowest_changed: usize,
    /// Slots that a raw pointer may change at any time.
    exposed: Vec<usize>,
    /// Jumps that may have been taken, and whose targets are not yet reached.
    pending: Vec<(Jump, Span)>,
    /// The functions being run, each with `weak_below` at its start.
    stack: Vec<(DefId, usize)>,
    escaping: usize,
    macro_depth: usize,
}

/// Results that depend on the view alone. Syntax is keyed by its address, which holds because
/// every tree outlives the machine.
#[derive(Default)]
pub struct Caches {
    signatures: FxHashMap<DefId, Arc<Signature>>,
    fields: FxHashMap<(DefId, usize), Arc<[Ty]>>,
    members: FxHashMap<(Head, Name), Arc<[dispatch::Member]>>,
    /// A module in which the first name of a config's path means something.
    homes: FxHashMap<(Name, Namespace, ScopeId), Option<ScopeId>>,
    bearings: FxHashMap<DefId, relevance::Bearing>,
    changed_fields: FxHashMap<(DefId, Option<DefId>), Option<Vec<Name>>>,
    hiding_traits: FxHashMap<Name, bool>,
    /// What each method may write to its receiver, whatever its arguments.
    pub writes: FxHashMap<(DefId, DefId), Vec<FieldPath>>,
    constants: FxHashMap<DefId, Value>,
    expansions: FxHashMap<(usize, Site), Arc<macros::Expansion>>,
    attribute_values: FxHashMap<usize, Arc<Lazy<Expr>>>,
    local_items: FxHashMap<(usize, Site), Arc<LocalItems>>,
}

/// The types of the model that the evaluator builds itself.
#[derive(Clone, Copy)]
struct StdTypes {
    option: DefId,
    result: DefId,
    range: DefId,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, sources: Sources<'p>, watch: &'p Watch, view: View) -> Self {
        let mut names = Resolver::new(program, view);
        let root = program[Program::MODEL].root;
        let mut model = |name: &str| match names.in_module(root, &name.into(), Namespace::Type) {
            Some(Res::Def(def)) => def,
            _ => unreachable!("the model defines {name}"),
        };
        let std =
            StdTypes { option: model("Option"), result: model("Result"), range: model("Range") };
        let cx =
            Context::new(Site { scope: root, macros: None }, Author::Library, Presence::ALWAYS);
        let mut machine = Self {
            program,
            watch,
            names,
            cx,
            run: Run::default(),
            sources,
            std,
            caches: Caches::default(),
        };
        machine.restart();
        machine
    }

    /// A new machine for another build of the same program.
    pub fn sibling(&self, view: View) -> Self {
        Self::new(self.program, self.sources, self.watch, view)
    }

    /// Starts afresh, and returns what the last run left.
    pub fn restart(&mut self) -> Run {
        std::mem::replace(&mut self.run, Run { deadline: MAX_TEST_STEPS, ..Run::default() })
    }

    pub fn is_option(&self, def: DefId) -> bool {
        def == self.std.option
    }

    /// Whether the code that runs has something with these attributes.
    pub fn is_present(&self, attrs: &[Attr], site: Site) -> Option<bool> {
        let krate = self.program[site.scope].krate;
        if attrs.is_empty() {
            Some(true)
        } else {
            self.names.view.has(krate, self.program.presence(krate, attrs))
        }
    }

    fn in_model(&self) -> bool {
        self.program[self.cx.site.scope].krate == Program::MODEL
    }

    /// Runs `work` in another frame.
    pub fn in_context<T>(&mut self, cx: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx, cx);
        let result = work(self);
        self.cx = outer;
        result
    }

    pub fn step(&self, tokens: &Tokens, span: Span) -> Step {
        let Context { site, within, statement, .. } = self.cx;
        Step { tokens: tokens.clone(), span, site, within, statement }
    }

    pub fn statement_span(&self) -> Span {
        self.cx.statement
    }

    /// From here on, a write to an existing variable can only make it less known.
    pub fn protect_variables(&mut self) {
        self.run.weak_below = self.run.slots.len();
    }

    /// Runs `work` as the call or invocation `expr`, if test code wrote that.
    fn at_step<T>(&mut self, expr: &Expr, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.in_model() || !self.cx.author.is_test() {
            return work(self);
        }
        self.run.via.push(self.step(&expr.tokens, span));
        let result = work(self);
        self.run.via.pop();
        result
    }
}
