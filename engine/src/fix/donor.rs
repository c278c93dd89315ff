//! An existing call, studied as the model for new ones.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{self, Role, Statement, quote};
use super::home::{self, Home};
use super::slice::descend::descend;
use super::slice::ending::{self, Ending, Quality};
use super::slice::inline::inline;
use super::slice::options::{self, Origins};
use super::slice::reading::Trust;
use super::slice::{Anchor, Body, Spot, missing};
use super::task::{Target, Task};
use super::vantage::Vantage;
use super::{attributes, doc_example, parameters};
use crate::audit::Status;
use crate::scan::{Call, Expects, Step};
use crate::source::ast::ExprKind;
use crate::source::program::{DefId, Site};
use crate::source::token::{Name, Token};
use crate::space::Row;
use crate::text::Location;

/// The calls of a space that can be learnt from, each studied when it is first asked for.
pub struct Donors<'t, 'p> {
    task: &'t Task<'p>,
    pub all: Vec<Candidate<'t, 'p>>,
    /// The targets, and the helpers and macros that lead to them.
    pub callers: Vec<Name>,
}

pub struct Candidate<'t, 'p> {
    pub call: &'p Call,
    pub row: &'p Row,
    /// `None` for a doctest.
    pub test: Option<DefId>,
    /// Its test takes the same way to the call with other options too.
    pub is_varied: bool,
    /// Some test reaches this very call with other options.
    pub is_shared: bool,
    studied: OnceCell<Option<Donor<'t, 'p>>>,
}

pub struct Donor<'t, 'p> {
    pub vantage: Vantage<'p>,
    pub target: &'t Target<'p>,
    pub home: Home,
    /// Those of its test's attributes that a new test needs too.
    pub attributes: Vec<String>,
    /// The test with all that leads to the call written out.
    pub flat: Body,
    pub origins: Origins,
    /// The ways to end it, from the one that keeps most helpers to the one that keeps none.
    pub levels: Vec<Level>,
}

pub struct Level {
    pub quality: Quality,
    pub body: Body,
    /// Its site is a helper, not the target.
    pub is_helper: bool,
}

impl<'t, 'p> Donors<'t, 'p> {
    pub fn new(task: &'t Task<'p>) -> Self {
        let rows = task
            .space
            .rows
            .iter()
            .filter(|row| !matches!(row.status, Status::Ignored | Status::Uncertain));
        let calls: Vec<_> =
            rows.filter_map(|row| Some((task.space.call(row)?, &row.values))).collect();
        let way = |call: &'p Call| {
            (
                call.test.def,
                call.via.iter().chain([&call.at]).map(Location::key).collect::<Vec<_>>(),
            )
        };
        let (mut by_way, mut by_place) = (
            FxHashMap::<_, FxHashSet<&Row>>::default(),
            FxHashMap::<_, FxHashSet<&Row>>::default(),
        );
        for &(call, row) in &calls {
            by_way.entry(way(call)).or_default().insert(row);
            by_place.entry(call.at.key()).or_default().insert(row);
        }
        let candidate = |&(call, row): &(&'p Call, &'p Row)| {
            let (is_varied, is_shared) =
                (by_way[&way(call)].len() > 1, by_place[&call.at.key()].len() > 1);
            Candidate {
                call,
                row,
                test: call.test.def,
                is_varied,
                is_shared,
                studied: OnceCell::new(),
            }
        };
        let first_word = |at: &'p Location| {
            at.text()
                .split(['(', '!', '<'])
                .next()?
                .rsplit(['.', ':'])
                .find(|word| !word.is_empty())
        };
        let helpers = calls.iter().flat_map(|(call, _)| &call.via).filter_map(first_word);
        let callers: BTreeSet<&str> =
            helpers.chain(task.targets.iter().map(|target| target.name.as_str())).collect();
        Self {
            task,
            all: calls.iter().map(candidate).collect(),
            callers: callers.into_iter().map(Name::from).collect(),
        }
    }

    /// The tests that make the calls, in their order.
    pub fn tests(&self) -> impl DoubleEndedIterator<Item = DefId> {
        self.all.chunk_by(|a, b| a.test == b.test).filter_map(|same| same[0].test)
    }

    pub fn study(&self, index: usize) -> Option<&Donor<'t, 'p>> {
        self.all[index].studied.get_or_init(|| self.study_anew(&self.all[index])).as_ref()
    }

    fn study_anew(&self, candidate: &Candidate<'t, 'p>) -> Option<Donor<'t, 'p>> {
        let (task, program) = (self.task, self.task.program);
        let (home, call) = (self.home_of(candidate)?, candidate.call);
        let vantage = Vantage::new(program, home.site);
        let labels =
            candidate.row.known().map(|(param, value)| task.space.space().label(param, value));
        let hints: Vec<String> =
            labels.map(|label| label.rsplit("::").next().unwrap_or(label).to_owned()).collect();

        let mut body = match candidate.test {
            Some(test) => self.body_of(test, &vantage, &hints)?,
            None => {
                let (code, library) =
                    (call.steps[0].tokens.whole(), program.crate_of(task.targets[0].def));
                Body::new(doc_example::statements(&code, &program[library], &vantage)?)
            }
        };
        let mut helpers: Vec<Body> = Vec::new();
        let (steps, mut target) = (&call.steps, None);
        for (index, step) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            let is_iterated = is_last && task.targets[call.function].name == "into_iter";
            let Some(spot) = locate(&body, step, is_iterated) else { continue };
            let named = spot.callee().and_then(|name| task.target_named(name));
            let called = Some(&task.targets[call.function])
                .filter(|it| spot.callee() == Some(it.name) || is_last);
            target = called.or(named).filter(|_| !matches!(spot.expr.kind, ExprKind::Macro(_)));
            let holds_next = steps
                .get(index + 1)
                .and_then(|next| locate(&body, next, false))
                .is_some_and(|next| spot.contains(next));
            if target.is_none() && holds_next && matches!(spot.expr.kind, ExprKind::Macro(_)) {
                continue;
            }
            body.anchor = Anchor::of(&spot.code());
            body = descend(body, &vantage, &hints)?;
            if target.is_some() {
                break;
            } else if let Some((inner, _)) = inline(&body, body.site()?, &vantage) {
                helpers.push(std::mem::replace(&mut body, inner));
            }
        }
        let target = target?;
        let levels =
            levels(&Ending { task, vantage: &vantage }, candidate, &helpers, &body, target);
        Some(Donor {
            origins: options::origins(&body, target, task)?,
            attributes: candidate.test.map_or(vec![attributes::TEST.to_owned()], |test| {
                attributes::inherited(program, test)
            }),
            home,
            flat: body,
            vantage,
            target,
            levels,
        })
    }

    /// After the last test of the target in the same module and file. A doctest has no such place.
    fn home_of(&self, candidate: &Candidate) -> Option<Home> {
        let program = self.task.program;
        let Some(test) = candidate.test else {
            return self.task.homes().first().cloned();
        };
        let module = |test: DefId| home::written_module(program, program[test].site.scope);
        let source = home::source_of(program, test)?;

        let scope = module(test);
        let last = self
            .tests()
            .filter(|&other| module(other) == scope)
            .filter_map(|other| home::source_of(program, other))
            .filter(|other| other.path() == source.path())
            .max_by_key(|other| other.range.end)?;
        Some(Home::after(program, Site { scope, ..program[test].site }, &last))
    }

    fn body_of(&self, test: DefId, vantage: &Vantage, hints: &[String]) -> Option<Body> {
        let def = &self.task.program[test];
        let function = def.function()?;
        let parameters = parameters::bind(function, def.attrs(), vantage, hints)?;
        let inside = code::written(&code::body_of(function)?);
        let mut statements = Statement::all(&inside)?;
        if def.site.scope != vantage.site.scope {
            let bound = statements.iter().chain(&parameters.bindings).flat_map(Statement::bindings);
            let locals: Vec<Name> = bound.map(|binding| binding.ident.name.clone()).collect();
            statements = Statement::all(&vantage.import(&inside, def.site.scope, &locals)?)?;
        }
        if let Some(tail) = statements.pop_if(|last| parameters.is_compared && last.is_tail()) {
            statements.push(Statement::new(
                quote("assert_eq!($, $);", &[&tail.tokens, &missing()]),
                Role::Setup,
            )?);
        }
        Some(Body {
            rows: parameters.row.into_iter().collect(),
            ..Body::new([parameters.bindings, statements].concat())
        })
    }
}

/// The call or the loop that a step of the scanner's was.
fn locate<'b>(body: &'b Body, step: &Step, is_iterated: bool) -> Option<Spot<'b>> {
    // Our own expansions leave no marks.
    let last = step.tokens.iter().rfind(|token| !token.text.is_empty())?.span;
    let ends = |token: &Token| (token.span.file, token.span.end) == (last.file, last.end);
    let holders =
        (0..body.statements.len()).filter(|&index| body.statements[index].tokens.iter().any(ends));
    let spots: Vec<Spot> = holders
        .flat_map(|index| body.spots_in(index))
        .filter(|spot| spot.callee().is_some())
        .collect();
    let is_loop_over = |spot: &&Spot| {
        matches!(spot.expr.kind, ExprKind::For { .. })
            && spot.arguments()[0].code().last().is_some_and(ends)
    };
    let call = spots.iter().find(|spot| spot.code().last().is_some_and(ends));
    let is_implicit = is_iterated && call.is_none_or(|call| call.callee() != Some("into_iter"));
    spots.iter().find(is_loop_over).filter(|_| is_implicit).or(call).copied()
}

fn levels<'p>(
    ending: &Ending<'_, 'p>,
    candidate: &Candidate,
    helpers: &[Body],
    flat: &Body,
    target: &Target<'p>,
) -> Vec<Level> {
    let succeeds = candidate.call.expects == Expects::Nothing;
    let trust = if candidate.is_varied && succeeds { Trust::Shared } else { Trust::None };
    let keeping = |body: &Body| {
        let site = body.site()?;
        let is_whole = site.is_statement();
        let after = body.statements.len() - site.index - usize::from(is_whole);
        let inside = ending.read(
            flat,
            site.index..flat.statements.len().checked_sub(after)?,
            Trust::Shared,
        )?;
        let is_check = inside.is_strong || candidate.is_shared && !inside.checks.is_empty();
        let checked = || Some((Quality::Checks, ending::rooted(body, &[]).filter(|_| is_check)?));
        let (quality, body) =
            ending.learnt(body, trust).or_else(checked).filter(|_| !inside.is_valued)?;
        Some(Level { quality, body, is_helper: true })
    };
    let own = [ending.learnt(flat, trust), ending.result(flat, target)].into_iter().flatten();
    let own = own.map(|(quality, body)| Level { quality, body, is_helper: false });
    let all = helpers.iter().filter_map(keeping).chain(own);
    all.filter(|level| !level.body.is_private && (succeeds || level.quality != Quality::Checks))
        .collect()
}
