//! Decides how a new test ends: in the old test's checks, if they hold for any options, or else in
//! a placeholder for the value that the old test compared.

use std::collections::BTreeSet;
use std::ops::Range;

use super::flow::{self, Taint};
use super::{Body, Spot, inline};
use crate::fix::code::{self, Role, Statement, quote};
use crate::fix::placeholder;
use crate::fix::task::{Target, Task};
use crate::fix::vantage::Vantage;
use crate::source::ast::{BinaryOp, ExprKind, Type, UnaryOp};
use crate::source::token::{TokenKind, Tokens};

/// How many checking helpers may call each other.
const MAX_CHECKERS: usize = 4;

/// Names that mark a value as different in every run.
const VOLATILE: &[&str] = &[
    "tmp",
    "temp",
    "tempdir",
    "tempfile",
    "TempDir",
    "temp_dir",
    "NamedTempFile",
    "now",
    "thread_rng",
    "rng",
    "random",
];

/// How a test ends, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// In checks of a property.
    Checks,
    /// In a value that the old test compared.
    Value,
    /// In a length or a truth value.
    Summary,
    /// In the call's result, which the old test did not compare.
    Result,
    /// In a value that may well differ from run to run.
    Volatile,
    /// In a placeholder without a value.
    Blind,
}

/// Why the assertions in some statements can be taken to hold for other options too.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    None,
    /// They are a helper's, or hold for several rows. Those with an expected value still do not.
    Shared,
    /// They hold for every row of a table that has no column for an expected value.
    Table,
}

pub struct Ending<'a, 'p> {
    pub task: &'a Task<'p>,
    pub vantage: &'a Vantage<'p>,
}

/// What the statements after a call do with its result.
#[derive(Default)]
pub struct Findings {
    /// The statements that check a property.
    pub checks: Vec<usize>,
    /// One of them says more than that a flag is set.
    pub is_strong: bool,
    /// An assertion holds an expected value.
    pub is_valued: bool,
    /// The best value to show: a body that ends in the placeholder.
    value: Option<(Quality, Body)>,
}

impl<'p> Ending<'_, 'p> {
    /// The body with its roots marked, if the old test checks anything.
    pub fn learnt(&self, body: &Body, trust: Trust) -> Option<(Quality, Body)> {
        let site = body.site()?;
        let found = self.read(body, site.index..body.statements.len(), trust)?;
        if found.is_valued || !(found.is_strong || trust != Trust::None && !found.checks.is_empty())
        {
            return found.value;
        }
        Some((Quality::Checks, rooted(body, &found.checks)?))
    }

    /// Ends in the call, which is a helper that checks.
    pub fn checked(&self, body: &Body) -> Option<Body> {
        rooted(body, &[])
    }

    /// Reads the statements in `range`, of which the first holds the call or follows it.
    pub fn read(&self, body: &Body, range: Range<usize>, trust: Trust) -> Option<Findings> {
        self.read_within(body, range, trust, MAX_CHECKERS)
    }

    fn read_within(
        &self,
        body: &Body,
        range: Range<usize>,
        trust: Trust,
        depth: usize,
    ) -> Option<Findings> {
        let site = body.site()?;
        let (mut found, mut taint) = (Findings::default(), Taint::default());
        (site.index..range.start).for_each(|index| taint.step(body, site, index));
        for index in range.start.max(site.index)..range.end {
            let reading =
                Reading { body, site, taint: &taint, trust, inputs: flow::sources(body, site) };
            let is_conditional =
                body.statements[index].syntax.attrs.iter().any(|attr| attr.name() == "cfg");
            if let Some(top) =
                body.top(index).filter(|&top| taint.reaches(site, top) && !is_conditional)
            {
                let here = self.statement(&reading, top, &found.checks, depth);
                found.checks.extend((!here.checks.is_empty() && !here.is_valued).then_some(index));
                found.is_strong |= here.is_strong && !here.is_valued;
                found.is_valued |= here.is_valued;
                if here
                    .value
                    .as_ref()
                    .is_some_and(|new| found.value.as_ref().is_none_or(|old| new.0 < old.0))
                {
                    found.value = here.value;
                }
                let calls_again = index > site.index
                    && self.task.targets.iter().any(|it| calls(top.statement, it.name));
                let moves_on = here.is_valued
                    && (index == site.index || !flow::changed(body, index).is_empty());
                if calls_again || moves_on {
                    break;
                }
            }
            taint.step(body, site, index);
        }
        Some(found)
    }

    fn statement(&self, reading: &Reading, top: Spot, checks: &[usize], depth: usize) -> Findings {
        let Reading { body, site, trust, .. } = *reading;
        let is_effect = top.statement.effect().is_some();
        let is_checker =
            is_effect && depth > 0 && !std::ptr::eq(top.expr, site.expr) && !is_standard(top);
        let inlined = is_checker.then(|| inline::inline(body, top, self.vantage)).flatten();
        let inlined = inlined.filter(|_| !self.is_library_call(top));
        if let Some((inner, range)) = inlined {
            let trust = if trust == Trust::Table { trust } else { Trust::Shared };
            let mut found = self.read_within(&inner, range, trust, depth - 1).unwrap_or_default();
            found.value.take_if(|(_, body)| body.is_private);
            return found;
        }
        let mut found = Findings::default();
        for assertion in body.spots_in(top.index).filter(|&spot| is_assertion(spot)) {
            let is_top = is_effect && std::ptr::eq(assertion.expr, top.expr);
            let is_predicate = assertion.callee() == Some("assert")
                && !assertion
                    .arguments()
                    .first()
                    .is_some_and(|it| matches!(it.expr.kind, ExprKind::Binary(..)));
            found.checks.push(top.index);
            found.is_strong |= !is_predicate;
            found.is_valued |= trust == Trust::None || reading.has_expected_value(assertion);
            found.value = found.value.or_else(|| {
                let (quality, observed) = reading.observed(assertion, self).filter(|_| is_top)?;
                Some((quality, showing(body, checks, top.index, &observed.code())?))
            });
        }
        found
    }

    fn is_library_call(&self, call: Spot) -> bool {
        let ExprKind::Call { callee, .. } = &call.expr.kind else { return false };
        let ExprKind::Path(path) = &callee.kind else { return false };
        let home = self.task.program.crate_of(self.task.targets[0].def);
        self.vantage.definition(path).is_some_and(|def| {
            !self.vantage.is_test_code(def) && self.task.program.crate_of(def) == home
        })
    }

    /// Ends in the result of the target's own call, or else in what the call changes.
    pub fn result(&self, body: &Body, target: &Target<'p>) -> Option<(Quality, Body)> {
        let site = body.site().filter(|site| !matches!(site.expr.kind, ExprKind::For { .. }))?;
        let call =
            if target.function.is_async { quote("$.await", &[&site.code()]) } else { site.code() };
        let call = if target.function.is_unsafe { quote("unsafe { $ }", &[&call]) } else { call };
        let changed = site.arguments().into_iter().enumerate().find_map(|(index, argument)| {
            let ty = target.function.params.get(index).map(|_| target.param_type(index))?;
            let is_lent = matches!(ty.ty, Type::Ref { mutable: true, .. })
                || index == 0
                    && target.function.receiver == Some(crate::source::ast::Receiver::Mutable);
            let held = if let ExprKind::Ref { to, .. } = &argument.expr.kind {
                argument.with(to)
            } else {
                argument
            };
            (is_lent && self.vantage.is_printable(ty) && held.variable().is_some())
                .then(|| held.code())
        });
        let printable = target.output().filter(|&ty| self.vantage.is_printable(ty));
        let (quality, ending) = match (printable, changed) {
            (Some(_), Some(changed)) => (
                Quality::Result,
                vec![quote("let result = $;", &[&call]), shown(&quote("(result, $)", &[&changed]))],
            ),
            (Some(_), None) => (Quality::Result, vec![shown(&call)]),
            (None, changed) => {
                let call = quote(
                    if target.output().is_some() { "let _result = $;" } else { "$;" },
                    &[&call],
                );
                let blind = (Quality::Blind, vec![call.clone(), quote(placeholder::BLIND, &[])]);
                changed.map_or(blind, |changed| (Quality::Result, vec![call, shown(&changed)]))
            }
        };
        Some((quality, ended(body, site.index, ending)?))
    }

    /// Ends in the assertion that the call fails. Without one, the test must expect a panic.
    pub fn rejection(&self, body: &Body, target: &Target<'p>) -> Option<(Body, Failure)> {
        let site = body.site().filter(|site| !matches!(site.expr.kind, ExprKind::For { .. }))?;
        let call =
            if target.function.is_async { quote("$.await", &[&site.code()]) } else { site.code() };
        let call = if target.function.is_unsafe { quote("unsafe { $ }", &[&call]) } else { call };
        let (ending, failure) = match target.output().map(|ty| self.vantage.unaliased(ty).name()) {
            Some("Result") => ("assert!($.is_err());", Failure::Asserted),
            Some("Option") => ("assert!($.is_none());", Failure::Asserted),
            Some(_) => ("let _ = $;", Failure::Panic),
            None => ("$;", Failure::Panic),
        };
        Some((ended(body, site.index, vec![quote(ending, &[&call])])?, failure))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Asserted,
    Panic,
}

/// One statement's view of the call.
struct Reading<'a> {
    body: &'a Body,
    site: Spot<'a>,
    taint: &'a Taint,
    trust: Trust,
    /// The statements that the call's arguments come from.
    inputs: BTreeSet<usize>,
}

impl<'a> Reading<'a> {
    fn is_result(&self, spot: Spot) -> bool {
        let inner = spot.statement.inner_names();
        self.taint.reaches(self.site, spot)
            || code::variables(&spot.code()).any(|(_, name)| inner.iter().any(|it| it == name))
    }

    /// Whether it comes from a parameter or a column that the call does not see.
    fn is_given(&self, spot: Spot) -> bool {
        let is_given = |index: &usize| {
            let (statement, top) = (&self.body.statements[*index], self.body.top(*index));
            let is_passed_on = top.is_some_and(|top| {
                top.contains(self.site) || !flow::sources(self.body, top).is_empty()
            });
            statement.role == Role::Binding && !self.inputs.contains(index) && !is_passed_on
        };
        flow::sources(self.body, spot).iter().any(is_given)
    }

    /// Whether it owes nothing to the call or its inputs.
    fn is_constant(&self, spot: Spot) -> bool {
        let call = self.site.code();
        let shares_argument = spot.code().iter().any(|token| {
            token.kind == TokenKind::Literal && call.iter().any(|it| it.span == token.span)
        });
        !self.is_result(spot)
            && !shares_argument
            && flow::sources(self.body, spot).is_disjoint(&self.inputs)
    }

    fn has_expected_value(&self, assertion: Spot) -> bool {
        let arguments = assertion.arguments();
        let compared = &arguments[..arguments.len().min(if is_plain(assertion) { 1 } else { 2 })];
        if compared.iter().any(|&spot| self.is_given(spot)) {
            return true;
        } else if self.trust == Trust::Table {
            return false;
        } else if !is_plain(assertion) {
            return compared.len() < 2 || compared.iter().any(|&spot| self.is_constant(spot));
        }
        let within = self
            .body
            .spots_in(assertion.index)
            .filter(|&spot| compared.iter().any(|it| it.contains(spot)));
        within.filter(|spot| !self.site.contains(*spot)).any(|spot| match &spot.expr.kind {
            ExprKind::Binary(BinaryOp::Eq, a, b) => {
                self.is_constant(spot.with(a)) || self.is_constant(spot.with(b))
            }
            ExprKind::Binary(BinaryOp::Sub, a, b) => {
                self.is_result(spot.with(a)) && self.is_constant(spot.with(b))
            }
            ExprKind::Unary(UnaryOp::Not, _) => {
                !spot.code().mentions("is_empty") && !spot.code().mentions("is_nan")
            }
            ExprKind::Literal(_) => spot.code()[0].text.contains(['"', '\'']),
            _ => matches!(spot.callee(), Some("matches" | "is_err" | "is_none")),
        })
    }

    /// The value that an assertion is about.
    fn observed(&self, assertion: Spot<'a>, ending: &Ending) -> Option<(Quality, Spot<'a>)> {
        let choose = |spots: &[Spot<'a>]| {
            let mut reached =
                spots.iter().copied().filter(|&spot| self.taint.reaches(self.site, spot));
            reached.clone().find(|spot| spot.contains(self.site)).or_else(|| reached.next())
        };
        let arguments = assertion.arguments();
        let compared = &arguments[..arguments.len().min(if is_plain(assertion) { 1 } else { 2 })];
        let (mut spot, mut is_flag) = (choose(compared)?, is_plain(assertion));
        let prints = |spot: Spot| {
            let whole = super::trace::aliases(self.body, spot)
                .last()
                .is_some_and(|it| std::ptr::eq(it.expr, self.site.expr));
            let output =
                self.site.callee().and_then(|name| ending.task.target_named(name)?.output());
            whole && output.is_some_and(|ty| ending.vantage.is_printable(ty))
        };
        while !std::ptr::eq(spot.expr, self.site.expr) {
            let parts: Vec<Spot> =
                code::children(spot.expr).into_iter().map(|part| spot.with(part)).collect();
            let Some(part) = choose(&parts) else { break };
            let is_sum = |part: Spot| matches!(part.expr.bare().kind, ExprKind::Binary(..));
            match (&spot.expr.kind, spot.callee()) {
                (
                    ExprKind::Paren(_) | ExprKind::Ref { .. } | ExprKind::Unary(UnaryOp::Not, _),
                    _,
                ) => {}
                (ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..), _) => {}
                (ExprKind::Binary(op, ..), _)
                    if is_plain(assertion)
                        && (*op != BinaryOp::Eq
                            || prints(part)
                            || parts
                                .iter()
                                .any(|it| matches!(it.expr.kind, ExprKind::Literal(_)))) =>
                {
                    is_flag = false
                }
                (_, Some("abs")) if is_sum(part) => {}
                (_, Some("unwrap_err" | "expect_err")) => {}
                (
                    _,
                    Some(
                        "is_err" | "is_ok" | "is_some" | "is_none" | "is_empty" | "len" | "matches",
                    ),
                ) if prints(part) => is_flag = false,
                _ => break,
            }
            spot = part;
        }
        let is_volatile = |spot: Spot| {
            flow::sources(self.body, spot).iter().any(|&index| {
                VOLATILE.iter().any(|name| self.body.statements[index].tokens.mentions(name))
            })
        };
        let quality = match spot.callee() {
            _ if compared.iter().any(|&other| !other.contains(spot) && is_volatile(other)) => {
                Quality::Volatile
            }
            Some("len" | "count") => Quality::Summary,
            _ if is_flag => Quality::Summary,
            _ => Quality::Value,
        };
        Some((quality, spot))
    }
}

pub fn is_assertion(spot: Spot) -> bool {
    let name = spot.callee().unwrap_or_default();
    let is_macro = matches!(spot.expr.kind, ExprKind::Macro(_));
    name.trim_start_matches("debug_").trim_start_matches("prop_").starts_with("assert")
        && (is_macro || name == "assert_debug_eq")
}

/// `assert!`, which takes a condition.
fn is_plain(assertion: Spot) -> bool {
    matches!(assertion.callee(), Some("assert" | "debug_assert" | "prop_assert"))
}

/// Whether it is one of the assertions that everyone knows, even if the crate has its own of that name.
fn is_standard(spot: Spot) -> bool {
    matches!(spot.callee(), Some("assert" | "assert_eq" | "assert_ne"))
}

/// Whether a statement calls a function or method of this name.
pub fn calls(statement: &Statement, name: &str) -> bool {
    statement
        .tokens
        .windows(2)
        .any(|pair| pair[0].is(name) && (pair[1].text == "(" || pair[1].is("::")))
}

fn shown(value: &Tokens) -> Tokens {
    quote(&format!("{}${}", placeholder::opening(), placeholder::CLOSING), &[value])
}

/// The body up to the last of `roots`, with those and the call marked.
fn rooted(body: &Body, roots: &[usize]) -> Option<Body> {
    let (mut rooted, site) = (body.clone(), body.site()?.index);
    rooted.statements.truncate(roots.iter().fold(site, |last, &root| last.max(root)) + 1);
    roots.iter().chain([&site]).for_each(|&root| rooted.statements[root].role = Role::Root);
    Some(rooted)
}

/// The body with `ending` in place of the statement `from` and all after it.
fn ended(body: &Body, from: usize, ending: Vec<Tokens>) -> Option<Body> {
    let mut ended = body.clone();
    let conditions = body.statements[from].syntax.attrs.iter().filter(|attr| attr.name() == "cfg");
    ended.conditions.extend(conditions.map(|attr| body.statements[from].code(attr.span)));
    ended.statements.truncate(from);
    ended.statements.extend(
        ending
            .into_iter()
            .map(|code| Statement::new(code, Role::Root))
            .collect::<Option<Vec<_>>>()?,
    );
    Some(ended)
}

/// The body with a placeholder for `value` in place of the statement `at`, after the `checks`.
fn showing(body: &Body, checks: &[usize], at: usize, value: &Tokens) -> Option<Body> {
    let roots: Vec<usize> = checks.iter().copied().chain([at]).collect();
    rooted(&ended(body, at, vec![shown(value)])?, &roots)
}
