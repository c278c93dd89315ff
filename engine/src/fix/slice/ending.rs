//! Decides how a new test ends: in the old test's checks, if they hold for any options, or else in
//! a placeholder for the value that the old test compared.

use std::ops::Range;

use super::flow::{self, Taint};
use super::reading::{Reading, Trust, calls, is_assertion, is_standard};
use super::{Body, Spot, inline};
use crate::fix::code::{Role, Statement, quote, word};
use crate::fix::placeholder::{self, Awaited};
use crate::fix::task::{Target, Task};
use crate::fix::vantage::Vantage;
use crate::source::ast::{ExprKind, Receiver, Type};
use crate::source::token::Tokens;

/// How many checking helpers may call each other.
const MAX_CHECKERS: usize = 4;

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

impl Findings {
    /// Takes in what the statement at `index` does.
    fn add(&mut self, index: usize, here: Self) {
        if here.is_valued {
            self.is_valued = true;
        } else {
            self.checks.extend((!here.checks.is_empty()).then_some(index));
            self.is_strong |= here.is_strong;
        }
        let values = self.value.take().into_iter().chain(here.value);
        self.value = values.min_by_key(|(quality, _)| *quality);
    }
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
        let inputs = &flow::sources(body, site);
        for index in range.start.max(site.index)..range.end {
            let is_conditional = body.statements[index].conditions().next().is_some();
            let top = body.top(index).filter(|&top| taint.reaches(site, top) && !is_conditional);
            if let Some(top) = top {
                let reading = Reading { body, site, taint: &taint, trust, inputs };
                let here = self.statement(&reading, top, &found.checks, depth);
                let calls_again = index > site.index
                    && self.task.targets.iter().any(|it| calls(top.statement, it.name));
                let moves_on = here.is_valued
                    && (index == site.index || !flow::changed(body, index).is_empty());
                found.add(index, here);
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
        let is_checker = is_effect && depth > 0 && !top.is(site) && !is_standard(top);
        let inlined = is_checker.then(|| inline::inline(body, top, self.vantage)).flatten();
        let inlined = inlined.filter(|_| !self.is_library_call(top));
        if let Some((inner, range)) = inlined {
            let trust = if trust == Trust::Table { trust } else { Trust::Shared };
            let mut found = self.read_within(&inner, range, trust, depth - 1).unwrap_or_default();
            found.value.take_if(|(_, body)| body.is_private);
            return found;
        }
        let assertions: Vec<_> =
            body.spots_in(top.index).filter(|&spot| is_assertion(spot)).collect();
        let is_given = assertions.iter().any(|it| !it.is_statement()) && reading.is_given(top);
        let mut found = Findings::default();
        for assertion in assertions {
            let is_top = assertion.is_statement();
            let is_predicate = assertion.callee() == Some("assert")
                && !assertion
                    .arguments()
                    .first()
                    .is_some_and(|it| matches!(it.expr.kind, ExprKind::Binary(..)));
            found.checks.push(top.index);
            found.is_strong |= !is_predicate;
            found.is_valued |= trust == Trust::None || reading.has_expected_value(assertion);
            // A `match` or a loop around it may hand it the expected value under another name.
            found.is_valued |= !is_top && is_given;
            found.value = found.value.or_else(|| {
                let (quality, observed) = reading.observed(assertion, self).filter(|_| is_top)?;
                Some((quality, showing(body, checks, top.index, &observed.code())?))
            });
        }
        found
    }

    fn is_library_call(&self, call: Spot) -> bool {
        let home = self.task.program.crate_of(self.task.targets[0].def);
        call.called_path().and_then(|path| self.vantage.definition(path)).is_some_and(|def| {
            !self.vantage.is_test_code(def) && self.task.program.crate_of(def) == home
        })
    }

    /// Ends in the result of the target's own call, or else in what the call changes.
    pub fn result(&self, body: &Body, target: &Target<'p>) -> Option<(Quality, Body)> {
        let (site, call) = self.whole_call(body, target)?;
        let prints = target.output().is_some_and(|ty| self.vantage.is_printable(ty));
        let run = || match target.output() {
            Some(_) => bound(site, if prints { "result" } else { "_result" }, &call),
            None => quote("$;", &[&call]),
        };
        let then_show =
            |value: Tokens| (Quality::Result, vec![run(), placeholder::showing(&value)]);
        let (quality, ending) = match self.changed_by(site, target) {
            Some(changed) if prints => then_show(quote("(result, $)", &[&changed])),
            Some(changed) => then_show(changed),
            None if prints && written_type(site).is_some() => then_show(word("result")),
            None if prints => (Quality::Result, vec![placeholder::showing(&call)]),
            None => (Quality::Blind, vec![run(), quote(&Awaited::Check.statement(), &[])]),
        };
        Some((quality, ended(body, site.index, ending)?))
    }

    /// Ends in the assertion that the call fails. Without one, the test must expect a panic.
    pub fn rejection(&self, body: &Body, target: &Target<'p>) -> Option<Body> {
        let (site, call) = self.whole_call(body, target)?;
        let asserted = |pattern: &str| match written_type(site) {
            Some(_) => vec![bound(site, "result", &call), quote(pattern, &[&word("result")])],
            None => vec![quote(pattern, &[&call])],
        };
        let (ending, must_panic) = match target.output().map(|ty| self.vantage.unaliased(ty).name())
        {
            Some("Result") => (asserted("assert!($.is_err());"), false),
            Some("Option") => (asserted("assert!($.is_none());"), false),
            Some(_) => (vec![bound(site, "_", &call)], true),
            None => (vec![quote("$;", &[&call])], true),
        };
        Some(Body { must_panic, ..ended(body, site.index, ending)? })
    }

    /// The site, and the expression for its result.
    fn whole_call<'b>(&self, body: &'b Body, target: &Target) -> Option<(Spot<'b>, Tokens)> {
        let site = body.site().filter(|site| !matches!(site.expr.kind, ExprKind::For { .. }))?;
        let call = quote(if target.function.is_async { "$.await" } else { "$" }, &[&site.code()]);
        let is_unsafe = target.is_unsafe(self.task.program);
        Some((site, if is_unsafe { quote("unsafe { $ }", &[&call]) } else { call }))
    }

    /// The first variable that can be printed and that the call borrows mutably.
    fn changed_by(&self, site: Spot, target: &Target<'p>) -> Option<Tokens> {
        let arguments = site.arguments().into_iter().take(target.function.params.len());
        arguments.enumerate().find_map(|(index, argument)| {
            let ty = target.param_type(index);
            let is_lent = matches!(ty.ty, Type::Ref { mutable: true, .. })
                || index == 0 && target.function.receiver == Some(Receiver::Mutable);
            let held = match &argument.expr.kind {
                ExprKind::Ref { to, .. } => argument.with(to),
                _ => argument,
            };
            (is_lent && self.vantage.is_printable(ty) && held.variable().is_some())
                .then(|| held.code())
        })
    }
}

/// The type that the old test's `let` gives the call's result, from which others may be inferred.
fn written_type(site: Spot) -> Option<Tokens> {
    let (statement, tokens) = (site.statement, &site.statement.tokens);
    let is_value =
        statement.is_typed() && statement.expr().is_some_and(|it| site.with(it).is(site));
    Some(tokens.slice(tokens.find(":").filter(|_| is_value)? + 1..site.range().start - 1))
}

/// `let name = call;`, with the type that the old test wrote.
fn bound(site: Spot, name: &str, call: &Tokens) -> Tokens {
    match written_type(site) {
        Some(ty) => quote("let $: $ = $;", &[&word(name), &ty, call]),
        None => quote("let $ = $;", &[&word(name), call]),
    }
}

/// The body up to the last of `roots`, with those and the call marked.
pub fn rooted(body: &Body, roots: &[usize]) -> Option<Body> {
    let (mut rooted, site) = (body.clone(), body.site()?.index);
    rooted.statements.truncate(roots.iter().fold(site, |last, &root| last.max(root)) + 1);
    roots.iter().chain([&site]).for_each(|&root| rooted.statements[root].role = Role::Root);
    Some(rooted)
}

/// The body with `ending` in place of the statement `from` and all after it.
fn ended(body: &Body, from: usize, ending: Vec<Tokens>) -> Option<Body> {
    let mut ended = body.clone();
    ended.conditions.extend(body.statements[from].conditions());
    ended.statements.truncate(from);
    for code in ending {
        ended.statements.push(Statement::new(code, Role::Root)?);
    }
    Some(ended)
}

/// The body with a placeholder for `value` in place of the statement `at`, after the `checks`.
fn showing(body: &Body, checks: &[usize], at: usize, value: &Tokens) -> Option<Body> {
    let roots: Vec<usize> = checks.iter().copied().chain([at]).collect();
    rooted(&ended(body, at, vec![placeholder::showing(value)])?, &roots)
}
