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
pub mod calls;
mod closures;
mod conversions;
mod derives;
mod dispatch;
mod foreign;
mod functions;
mod intrinsics;
mod loops;
mod loose;
mod macros;
mod mutation;
mod names;
mod operands;
mod operators;
mod patterns;
mod primitives;
mod relevance;
pub mod signatures;
mod std_macros;
pub mod store;
pub mod ty;
mod typing;
pub mod value;
mod wrappers;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::branches::{Doubt, Why};
pub use self::dispatch::Instance;
pub use self::loops::MAX_LOOP_STEPS;
use self::names::Locals;
use self::signatures::{Signature, Types};
use self::ty::{Number, Ty};
use self::value::{Data, Value};
use super::record::Recording;
use super::watch::Watch;
use crate::source::ast::{Attr, Expr, ExprKind, Lazy, Literal};
use crate::source::program::{
    DefId, Head, LocalItems, Namespace, Presence, Program, Res, Resolver, ScopeId, Site, Sources,
    View,
};
use crate::source::token::{Name, Span, Tokens};
use crate::source::workspace::PackageId;

/// How many expressions one test may evaluate.
pub const MAX_TEST_STEPS: usize = 3_000_000;
/// How many of those may go to code that runs only perhaps, before its calls are no longer followed.
const MAX_STEPS_IN_DOUBT: usize = 10_000;
/// How deep expressions may nest, across calls and macros.
const MAX_DEPTH: usize = 2_500;

pub struct Machine<'p> {
    pub program: &'p Program,
    pub watch: &'p Watch,
    pub names: Resolver<'p>,
    pub cx: Context,
    pub run: Run,
    sources: Sources<'p>,
    std: StdTypes,
    caches: Caches,
}

/// What a frame of code can see and must do.
#[derive(Clone, Debug)]
pub struct Context {
    pub site: Site,
    pub types: Types,
    pub author: Author,
    /// The function that the code stands in.
    pub within: Option<DefId>,
    locals: Locals,
    /// For a `move` closure, the `mut` variables that it owns.
    state: ecow::EcoVec<names::Variable>,
    presence: Presence,
    /// What the caller expects back.
    output: Hint,
    /// The innermost statement.
    statement: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    Test,
    /// A dev-dependency, which is test code for every target but its own.
    Helper(PackageId),
    Library,
    /// A value in a config, whose paths may start anywhere.
    Config,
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

/// One call or macro invocation.
#[derive(Clone, Debug)]
pub struct Step {
    /// The whole expression.
    pub tokens: Tokens,
    /// From the name that is called to the end.
    pub span: Span,
    pub site: Site,
    /// The function that it stands in.
    pub within: Option<DefId>,
    /// The innermost statement around it.
    pub statement: Span,
}

/// Results that depend on the view alone. Syntax is keyed by its address, which holds because
/// every tree outlives the machine.
#[derive(Default)]
struct Caches {
    signatures: FxHashMap<DefId, Arc<Signature>>,
    fields: FxHashMap<(DefId, usize), Arc<[Ty]>>,
    members: FxHashMap<(Head, Name), Arc<[dispatch::Member]>>,
    /// A module in which the first name of a config's path means something.
    homes: FxHashMap<(Name, Namespace, ScopeId), Option<ScopeId>>,
    bearings: FxHashMap<DefId, relevance::Bearing>,
    changed_fields: FxHashMap<(DefId, Option<DefId>), Option<Vec<Name>>>,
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

/// What the code around an expression says of it.
#[derive(Clone, Debug, Default)]
pub struct Hint {
    pub ty: Ty,
    /// An `Err` or a `None` here would fail the test.
    pub succeeds: bool,
    /// Only its effects matter.
    pub is_unused: bool,
}

impl Hint {
    pub const NONE: &Hint = &Hint { ty: Ty::Unknown, succeeds: false, is_unused: false };
    pub const UNUSED: &Hint = &Hint { ty: Ty::Unknown, succeeds: false, is_unused: true };
    pub const SUCCEEDS: &Hint = &Hint { ty: Ty::Unknown, succeeds: true, is_unused: false };

    pub fn of(ty: Ty) -> Self {
        Self { ty, succeeds: false, is_unused: false }
    }

    /// For the operand of `?` or `unwrap`, whose payload is of type `ty`.
    pub fn wrapping(ty: &Ty, succeeds: bool) -> Self {
        Self { ty: Ty::named(Ty::WRAPPED, [ty.clone()]), succeeds, is_unused: false }
    }
}

#[derive(Clone, Debug)]
pub enum Jump {
    Return(Value),
    /// A label is known by the place that it is declared with.
    Break(Option<store::Place>, Value),
    Continue(Option<store::Place>),
    /// The process ends without failing.
    Exit,
    Panic,
    /// The budget is spent.
    GiveUp,
}

pub type Flow<T = Value> = Result<T, Jump>;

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

    pub fn eval(&mut self, expr: &Expr, hint: &Hint) -> Flow {
        self.spend(1)?;
        if self.run.depth >= MAX_DEPTH {
            return Err(Jump::GiveUp);
        }
        if hint.is_unused
            && !matches!(expr.kind, ExprKind::Macro(_) | ExprKind::Block(..))
            && self.is_inert(&expr.tokens)
        {
            return Ok(Value::unknown(Ty::Unknown));
        }
        self.run.depth += 1;
        let flow = self.eval_kind(expr, hint);
        self.run.depth -= 1;
        flow
    }

    fn eval_kind(&mut self, expr: &Expr, hint: &Hint) -> Flow {
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(self.literal(literal, hint)),
            ExprKind::Paren(inner) | ExprKind::Attributed(_, inner) => self.eval(inner, hint),
            ExprKind::Path(path) => Ok(self.path_value(path, hint)),
            ExprKind::Field(..) | ExprKind::Index(..) => self.operand_value(expr, hint),
            ExprKind::Tuple(parts) => self.tuple(parts, hint),
            ExprKind::Array(items) => self.array(items.iter(), hint),
            ExprKind::Repeat { element, count } => self.repeat(element, count, hint),
            ExprKind::Struct { path, fields, base } => {
                self.struct_literal(path, fields, base.as_deref(), hint)
            }
            ExprKind::Range { start, end, inclusive } => {
                self.range(start.as_deref(), end.as_deref(), *inclusive)
            }
            ExprKind::Call { callee, args } => self.call_expr(expr, callee, args, hint),
            ExprKind::MethodCall { receiver, method, args } => {
                self.method_expr(expr, receiver, method, args, hint)
            }
            ExprKind::Macro(call) => {
                self.scoped(|this| this.invoke(expr, call, macros::Position::Value, hint))
            }
            ExprKind::Ref { mutable, to } => self.borrow(to, *mutable, hint),
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand, hint),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, hint),
            ExprKind::Assign(op, target, value) => self.assignment(expr, *op, target, value),
            ExprKind::Cast(operand, ty) => self.cast(operand, ty),
            ExprKind::Try(operand) => self.question_mark(expr, operand, hint),
            ExprKind::Await(future) => {
                let future = self.eval(future, hint)?;
                self.at_step(expr, expr.span, |this| this.await_value(future, hint))
            }
            ExprKind::Closure(closure) => Ok(self.closure(closure)),
            ExprKind::Async(block) => {
                Ok(value::Code::Future(self.closure(block), Vec::new()).into())
            }
            ExprKind::Block(None, block) => self.block(block, hint),
            ExprKind::Block(Some(label), block) => self.labelled_block(label, block, hint),
            ExprKind::If { condition, then, otherwise } => {
                self.if_expr(condition, then, otherwise.as_deref(), hint)
            }
            ExprKind::Let(pat, scrutinee) => self.let_condition(pat, scrutinee),
            ExprKind::Match(scrutinee, arms) => self.match_expr(scrutinee, arms, hint),
            ExprKind::Loop { label, condition, body } => {
                self.while_loop(expr, label, condition.as_deref(), body)
            }
            ExprKind::For { label, pat, over, body } => self.for_loop(expr, label, pat, over, body),
            ExprKind::Break(label, value) => Err(Jump::Break(
                self.label(label),
                self.eval_or_unit(value.as_deref(), Hint::NONE)?,
            )),
            ExprKind::Continue(label) => Err(Jump::Continue(self.label(label))),
            ExprKind::Return(value) => {
                let value = self.eval_or_unit(value.as_deref(), &self.cx.output.clone())?;
                Err(self.returning(value))
            }
            ExprKind::Underscore => Ok(Value::unknown(Ty::Unknown)),
            ExprKind::Other => {
                Ok(self.unreadable(&expr.tokens, expr.span, "is in unstable syntax"))
            }
        }
    }

    /// Evaluates an expression that stands in an attribute.
    pub fn eval_tokens(&mut self, tokens: &Tokens, hint: &Hint) -> Flow {
        let parsed = self.caches.attribute_values.entry(tokens.as_ptr() as usize);
        match Arc::clone(parsed.or_insert_with(|| Arc::new(Lazy::new(tokens.clone())))).get() {
            Ok(expr) => self.eval(expr, hint),
            Err(_) => Ok(Value::unknown(hint.ty.clone())),
        }
    }

    fn eval_or_unit(&mut self, expr: Option<&Expr>, hint: &Hint) -> Flow {
        expr.map_or(Ok(Value::unit()), |expr| self.eval(expr, hint))
    }

    fn literal(&mut self, literal: &Literal, hint: &Hint) -> Value {
        let mut typed = |suffix: &str, untyped: Number| match Number::named(suffix) {
            Some(number) => {
                self.meet(&Ty::Number(number));
                number
            }
            None => hint.ty.number().and_then(|number| untyped.with(number)).unwrap_or(untyped),
        };
        match literal {
            Literal::Bool(truth) => Some(*truth).into(),
            // Unchecked, because the digits of `-128i8` are out of range by themselves.
            Literal::Int(value, suffix) => {
                let number = typed(suffix, Number::AnyInt);
                i128::try_from(*value)
                    .map_or(Data::Unknown(Ty::Number(number)), |v| Data::Int(v, number))
                    .into()
            }
            Literal::Float(value, suffix) => Value::float(*value, typed(suffix, Number::AnyFloat)),
            Literal::Char(char) => Data::Char(*char).into(),
            Literal::Str(text) => Value::text(text.clone()),
            Literal::Bytes(bytes) => self.bytes(bytes),
            Literal::Other => Value::unknown(Ty::Foreign),
        }
    }

    /// Runs `work` at no cost to the current budget, as what is kept or only tried must.
    pub fn off_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        const STEPS: usize = 200_000;
        let (steps, deadline, checkpoint) = (self.run.steps, self.run.deadline, self.checkpoint());
        self.run.deadline = if self.run.is_off_budget { deadline } else { steps + STEPS };
        let was_off_budget = std::mem::replace(&mut self.run.is_off_budget, true);
        let result = work(self);
        self.abandon(checkpoint);
        (self.run.deadline, self.run.is_off_budget) = (deadline, was_off_budget);
        if !was_off_budget {
            self.run.steps = steps;
        }
        result
    }

    /// Runs `work` with at most `steps`; `None` if those were not enough.
    fn within_budget(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> Flow,
    ) -> Option<Flow> {
        let (deadline, checkpoint) = (self.run.deadline, self.checkpoint());
        self.run.deadline = deadline.min(self.run.steps.saturating_add(steps));
        let flow = work(self);
        self.run.deadline = deadline;
        if matches!(flow, Err(Jump::GiveUp)) {
            self.abandon(checkpoint);
            return None;
        }
        Some(flow)
    }

    /// Whether to leave out code that could add only uncertain calls.
    fn is_tired_of_doubt(&mut self) -> bool {
        let is_tired = self.run.doubt.is_some()
            && !self.run.is_off_budget
            && self.run.steps_in_doubt > MAX_STEPS_IN_DOUBT;
        self.run.has_cut_short |= is_tired;
        is_tired
    }

    fn spend(&mut self, steps: usize) -> Flow<()> {
        self.run.steps += steps;
        self.run.steps_in_doubt +=
            if self.run.doubt.is_some() && !self.run.is_off_budget { steps } else { 0 };
        if self.run.steps > self.run.deadline { Err(Jump::GiveUp) } else { Ok(()) }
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

impl Context {
    pub fn new(site: Site, author: Author, presence: Presence) -> Self {
        Self {
            site,
            types: Types::default(),
            author,
            within: None,
            locals: Locals::default(),
            state: ecow::EcoVec::new(),
            presence,
            output: Hint::default(),
            statement: Span::default(),
        }
    }

    #[must_use]
    pub fn returning(self, output: Hint) -> Self {
        Self { output, ..self }
    }
}

impl Author {
    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::Helper(_))
    }
}
