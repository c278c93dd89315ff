//! Turns what the evaluator saw into calls with places, after the comments have had their say.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::Binding;
use super::comments::{Comments, Directive};
use super::description::described;
use super::domain::{Domain, Reading};
use super::eval::{Machine, Step, Why};
use super::harness::{Body, Ran, TestCase};
use super::pass::{Pass, Setting, share_of};
use super::record::Seen;
use super::watch::{Source, WatchedFunction};
use super::{Call, Cell, CellValue, Doubt, Expects, Problem, Reach, SubjectScan, Test, show};
use crate::source::parse;
use crate::source::program::{Program, Unreadable};
use crate::source::token::{Delimiter, Span};
use crate::text::Location;

/// One result for each space of the pass.
pub fn assemble(setting: Setting, program: &Arc<Program>, pass: &Pass) -> Vec<SubjectScan> {
    let new_rows = || Rows {
        machine: setting.machine(&pass.watch),
        comments: Comments::new(program),
        found: Vec::new(),
    };
    let of_tests = pass.tests.par_chunks(share_of(pass.tests.len())).map(|tests| {
        let mut rows = new_rows();
        tests.iter().for_each(|(test, ran)| rows.add_test(setting, test, ran));
        rows.found
    });
    let of_tests: Vec<_> = of_tests.collect();
    let mut rest = new_rows();
    rest.add_unexpanded();
    for (at, reason) in &pass.shortfalls {
        rest.add_unread(*at, reason.clone(), &FxHashSet::default());
    }
    let mut scans: Vec<_> =
        pass.watch.spaces.iter().map(|space| described(setting, program, space)).collect();
    let mut calls = vec![Vec::new(); scans.len()];
    for (space, found) in of_tests.into_iter().flatten().chain(rest.found) {
        match found {
            Found::Call(call) => calls[space].push(call),
            Found::Unread(problem) => scans[space].unread.push(problem),
            Found::BadComment(problem) => scans[space].bad_comments.push(problem),
        }
    }
    for (scan, calls) in scans.iter_mut().zip(calls) {
        scan.calls = calls.into();
        drop_repeats(&mut scan.unread);
        drop_repeats(&mut scan.bad_comments);
    }
    scans
}

fn drop_repeats(problems: &mut Vec<Problem>) {
    let mut known = FxHashSet::default();
    problems.retain(|Problem { message, at, help }| {
        known.insert((message.clone(), help.clone(), at.path().to_owned(), at.range.clone()))
    });
}

struct Rows<'p> {
    machine: Machine<'p>,
    comments: Comments<'p>,
    /// Each with the index of its space.
    found: Vec<(usize, Found)>,
}

enum Found {
    Call(Call),
    Unread(Problem),
    BadComment(Problem),
}

impl Rows<'_> {
    fn add_test(&mut self, setting: Setting, case: &TestCase, ran: &Ran) {
        let program = setting.program;
        let Some(at) = program.locate(case.at) else { return };
        let def = match &case.body {
            Body::Function { def, .. } => Some(*def),
            Body::Doc(doctest) => {
                self.comments.add_doctest(&doctest.directives);
                None
            }
        };
        let package =
            program[case.krate].package.map_or_default(|id| setting.workspace[id].name.clone());
        let test = Arc::new(Test { name: case.name.clone(), package, kind: case.kind, at, def });
        let mut known = FxHashMap::<_, (bool, bool)>::default();
        for seen in &ran.calls {
            let values = self.values(seen);
            let spans: Vec<_> =
                seen.steps.iter().map(|step| (step.span.file, step.span.start)).collect();
            let row = (seen.target.space, spans, values.clone(), seen.expects_failure);
            let (sure, unsure) = known.entry(row).or_default();
            let is_repeat = match seen.doubt {
                None => std::mem::replace(sure, true),
                // The rounds past a loop's limit say nothing new where they repeat a sure row.
                Some(doubt) if doubt.why == Why::LongLoop && *sure => true,
                Some(_) => std::mem::replace(unsure, true),
            };
            if !is_repeat {
                let call = self.call(&test, case, ran, seen, values);
                self.found.push((seen.target.space, Found::Call(call)));
            }
        }
        if !case.is_ignored && !ran.shortfalls.is_empty() {
            let spaces = ran.calls.iter().map(|seen| seen.target.space).collect();
            for (at, reason) in &ran.shortfalls {
                self.add_unread(*at, reason.clone(), &spaces);
            }
        }
    }

    fn values(&self, seen: &Seen) -> Vec<CellValue> {
        let domains = &self.machine.watch.spaces[seen.target.space].domains;
        seen.readings
            .iter()
            .zip(domains)
            .map(|(reading, domain)| cell_value(self.machine.program, domain, reading))
            .collect()
    }

    fn call(
        &mut self,
        test: &Arc<Test>,
        case: &TestCase,
        ran: &Ran,
        seen: &Seen,
        values: Vec<CellValue>,
    ) -> Call {
        let program = self.machine.program;
        let locate = |span: Span| program.locate(span).unwrap_or_else(|| test.at.clone());
        let (last, via) = seen.steps.split_last().expect("a call has its own step");
        let WatchedFunction { function, sources, .. } = self.machine.watch.function(seen.target);
        let arity = program[function.def].params().len();
        let arguments = argument_spans(last, arity);
        let cell = |(value, source): (CellValue, &Option<Source>)| {
            let span = match source.as_ref().map(|source| &source.binding) {
                Some(Binding::Argument(index) | Binding::Option { argument: index, .. }) => {
                    arguments[*index]
                }
                _ => None,
            };
            Cell { value, at: locate(span.unwrap_or(last.span)), declared: false }
        };
        let is_alone = || {
            ran.calls.iter().filter(|other| other.target.space == seen.target.space).take(2).count()
                == 1
        };
        let mut call = Call {
            test: Arc::clone(test),
            at: locate(last.span),
            via: via.iter().map(|step| locate(step.span)).collect(),
            reach: seen.doubt.map_or(Reach::Sure, |doubt| {
                Reach::Uncertain(Doubt { reason: doubt.why.reason(), at: locate(doubt.at) })
            }),
            expects: match (case.should_panic, seen.expects_failure) {
                (true, _) if is_alone() => Expects::Panic,
                (true, _) => Expects::PanicSomewhere,
                (false, true) => Expects::Error,
                (false, false) => Expects::Nothing,
            },
            cells: values.into_iter().zip(sources).map(cell).collect(),
            function: seen.target.function,
            steps: seen.steps.clone(),
        };
        let mut directives = self.comments.on(&seen.steps);
        directives.extend(
            self.comments.at(case.at).into_iter().filter(|_| case.at.mark == Default::default()),
        );
        for directive in &directives {
            if let Err(problem) = self.machine.apply_directive(directive, seen, ran, &mut call) {
                self.found.push((seen.target.space, Found::BadComment(problem)));
            }
        }
        if case.is_ignored || directives.contains(&Directive::Ignore) {
            call.reach = Reach::Ignored;
        } else if let Some(todo) = ran.unfinished {
            call.reach = Reach::Pending(locate(todo));
        }
        call
    }

    /// Item macros that were not expanded, and that may hold tests of a target.
    fn add_unexpanded(&mut self) {
        let (program, watch) = (self.machine.program, self.machine.watch);
        for unexpanded in
            program.members.iter().flat_map(|&krate| &program[krate].contents().unexpanded)
        {
            // An assertion among items is checked by the compiler, and runs nothing.
            let may_test = unexpanded.presence.is_test_only()
                && !unexpanded.name.contains("assert")
                || unexpanded.input.mentions("test");
            let is_hot = watch.heat.is_hot(&unexpanded.name)
                || watch.heat.is_mentioned_in(&unexpanded.input);
            if unexpanded.presence.test != Some(false) && may_test && is_hot {
                let named = unexpanded
                    .input
                    .names()
                    .filter_map(|token| watch.by_name.get(&token.text))
                    .flatten();
                let spaces: FxHashSet<_> = named.map(|target| target.space).collect();
                let error =
                    unexpanded.error.as_deref().unwrap_or("it is defined outside the workspace");
                let reason = format!("`{}!` cannot be expanded: {error}", unexpanded.name);
                self.add_unread(unexpanded.at, reason, &spaces);
            }
        }
    }

    /// For the given spaces; if there is none, for all.
    fn add_unread(&mut self, span: Span, message: String, spaces: &FxHashSet<usize>) {
        let Some(at) = self
            .machine
            .program
            .locate(span)
            .filter(|_| !self.comments.at(span).contains(&Directive::Ignore))
        else {
            return;
        };
        let help =
            "declare its cases under `rows` in the config, and put `// covaudit: ignore` above it";
        let problem = Problem { message, at, help: Some(help.into()) };
        let concerned = (0..self.machine.watch.spaces.len())
            .filter(|space| spaces.is_empty() || spaces.contains(space));
        self.found.extend(concerned.map(|space| (space, Found::Unread(problem.clone()))));
    }
}

fn cell_value(program: &Program, domain: &Domain, reading: &Reading) -> CellValue {
    match reading {
        Reading::Choice(index) => domain.choices[*index].cell.clone(),
        Reading::Outside(value) if !value.is_unknown() => {
            CellValue::Outside(show::value(program, value))
        }
        Reading::Type(ty) => show::ty(program, ty).map_or(CellValue::Unknown, CellValue::Outside),
        Reading::Outside(_) | Reading::Unknown => CellValue::Unknown,
    }
}

/// Where each of a function's arguments is written; a receiver has no place of its own.
fn argument_spans(call: &Step, arity: usize) -> Vec<Option<Span>> {
    let tokens = call.tokens.uncaptured();
    let group = tokens.trees().last().filter(|&at| at > 0 && tokens[at].opens(Delimiter::Paren));
    let written = group.map_or_default(|at| parse::arguments(&tokens.inside(at)));
    let skipped = arity.checked_sub(written.len()).filter(|&skipped| skipped <= 1);
    (0..arity)
        .map(|index| Some(written.get(index.checked_sub(skipped?)?)?.uncaptured().span()))
        .collect()
}

impl From<&Unreadable> for Problem {
    fn from(file: &Unreadable) -> Self {
        Self { message: file.message.clone(), at: Location::clone(&file.at), help: None }
    }
}
