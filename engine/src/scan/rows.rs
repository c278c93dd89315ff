//! Turns what the evaluator saw into calls with places, after the comments have had their say.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::binding::{Access, Binding};
use super::comments::{Comments, Directive};
use super::domain::{Choice, Domain, Form, Reading};
use super::eval::value::{Data, Value};
use super::eval::{Machine, Step, Why};
use super::harness::{Body, Ran, TestCase};
use super::pass::{Pass, Setting};
use super::record::Seen;
use super::watch::Watched;
use super::{
    Call, Cell, CellValue, DomainValue, Doubt, Expects, Param, Problem, Reach, SubjectScan, Target,
    Test, Written, show,
};
use crate::source::parse;
use crate::source::program::{DefId, Program};
use crate::source::token::{Delimiter, Span};
use crate::space::Scalar;
use crate::text::Location;
use crate::prose;

/// One result for each space of the pass.
pub fn assemble(setting: Setting, program: &Arc<Program>, pass: &Pass) -> Vec<SubjectScan> {
    let scans = pass.watch.spaces.iter().map(|space| described(setting, program, space)).collect();
    let mut rows =
        Rows { machine: setting.machine(&pass.watch), comments: Comments::new(program), scans };
    for (test, ran) in &pass.tests {
        rows.add_test(setting, test, ran);
    }
    rows.add_unexpanded();
    for (at, reason) in &pass.shortfalls {
        rows.add_unread(*at, reason.clone(), None);
    }
    rows.scans
}

fn described(setting: Setting, program: &Arc<Program>, space: &Watched) -> SubjectScan {
    let functions = space.functions.iter().map(|watched| Target {
        def: watched.function.def,
        call: watched.call,
        self_type: watched.function.self_type,
        bindings: watched
            .sources
            .iter()
            .map(|source| Some(source.as_ref()?.binding.clone()))
            .collect(),
    });
    let functions: Vec<_> = functions.collect();
    let name_of = |def: DefId| program.locate_name(def);
    let param = |(index, domain): (usize, &Domain)| {
        let bound = functions
            .iter()
            .find_map(|function| Some((function.def, function.bindings[index].as_ref()?)));
        let of_kind = |is_valid: bool| {
            let choices = domain
                .choices
                .iter()
                .filter(|choice| matches!(choice.cell, CellValue::Valid(_)) == is_valid);
            choices.map(|choice| domain_value(program, choice)).collect()
        };
        Param {
            name: domain.name.clone(),
            values: of_kind(true),
            invalid: of_kind(false),
            is_generic: matches!(bound, Some((_, Binding::Generic(_)))),
            ty: show::ty(program, &domain.accepts.ty).filter(|_| !domain.accepts.converts),
            defined_at: bound.and_then(|(function, binding)| match binding {
                Binding::Option { access: Access::Setter(setter), .. } => name_of(*setter),
                Binding::Option { owner, .. } => name_of(*owner),
                _ => name_of(function),
            }),
        }
    };
    let mut targets: Vec<_> = space
        .functions
        .iter()
        .filter_map(|watched| name_of(watched.function.declared_by))
        .collect();
    targets.dedup();
    SubjectScan {
        package: space.package.map(|id| setting.workspace[id].name.clone()).unwrap_or_default(),
        targets,
        params: space.domains.iter().enumerate().map(param).collect(),
        calls: Vec::new(),
        unread: Vec::new(),
        bad_comments: Vec::new(),
        program: Arc::clone(program),
        functions,
    }
}

fn domain_value(program: &Program, choice: &Choice) -> DomainValue {
    let (entry, label) = (choice.entry.clone(), &choice.entry.label.text);
    let Form::Value(value, _) = &choice.form else {
        let source = entry
            .class
            .as_ref()
            .map_or(Some(label.clone()), |class| Some(class.example.as_ref()?.text.clone()));
        return DomainValue { entry, scalar: None, source, defined_at: None };
    };
    let scalar = match &value.data {
        Data::Bool(truth) => Some(Scalar::Bool(*truth)),
        Data::Int(int, _) => Some(Scalar::Int(*int)),
        // Rules compare with decimal literals, which an `f32` only comes near.
        Data::Float(float, _) => {
            Some(Scalar::Float(show::value(program, value).parse().unwrap_or(*float)))
        }
        Data::Char(char) => Some(Scalar::Char(*char)),
        Data::Text(text) => Some(Scalar::Text(text.to_string())),
        _ => None,
    };
    let is_plain = |value: &Value| {
        value.as_text().is_some_and(|text| text == label)
            || matches!(value.data, Data::Char(char) if char.to_string() == *label)
    };
    let source = Some(if is_plain(value) { show::value(program, value) } else { label.clone() });
    let defined_at = value
        .as_variant()
        .and_then(|(def, index)| program.locate(program[def].variants()[index].ident.span));
    DomainValue { entry, scalar, source, defined_at }
}

struct Rows<'p> {
    machine: Machine<'p>,
    comments: Comments<'p>,
    scans: Vec<SubjectScan>,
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
        let package = program[case.krate]
            .package
            .map(|id| setting.workspace[id].name.clone())
            .unwrap_or_default();
        let test = Arc::new(Test { name: case.name.clone(), package, kind: case.kind, at, def });
        let mut known = FxHashSet::default();
        for seen in &ran.calls {
            let values = self.values(seen);
            let spans: Vec<_> =
                seen.steps.iter().map(|step| (step.span.file, step.span.start)).collect();
            // The rounds past a loop's limit say nothing new where they repeat a sure row.
            let is_repeat = seen.doubt.is_some_and(|doubt| doubt.why == Why::LongLoop)
                && known.contains(&(
                    seen.target.space,
                    spans.clone(),
                    values.clone(),
                    false,
                    seen.expects_failure,
                ));
            if !is_repeat
                && known.insert((
                    seen.target.space,
                    spans,
                    values.clone(),
                    seen.doubt.is_some(),
                    seen.expects_failure,
                ))
            {
                let call = self.call(&test, case, ran, seen, values);
                self.scans[seen.target.space].calls.push(call);
            }
        }
        for (at, reason) in ran.shortfalls.iter().filter(|_| !case.is_ignored) {
            let spaces: FxHashSet<_> = ran.calls.iter().map(|seen| seen.target.space).collect();
            self.add_unread(*at, reason.clone(), Some(&spaces).filter(|spaces| !spaces.is_empty()));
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
        let sources = &self.machine.watch.function(seen.target).sources;
        let arity = program[self.scans[seen.target.space].functions[seen.target.function].def]
            .params().len();
        let arguments = argument_spans(last, arity);
        let cell = |(value, source): (CellValue, &Option<super::watch::Source>)| {
            let span = match source.as_ref().map(|source| &source.binding) {
                Some(Binding::Argument(index) | Binding::Option { argument: index, .. }) => {
                    arguments[*index]
                }
                _ => None,
            };
            Cell { value, at: locate(span.unwrap_or(last.span)), declared: false }
        };
        let is_alone = || {
            ran.calls.iter().filter(|other| other.target.space == seen.target.space).take(2).count() == 1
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
            if let Err(problem) = self.apply(directive, seen, ran, &mut call) {
                let problems = &mut self.scans[seen.target.space].bad_comments;
                problems.extend((!problems.contains(&problem)).then_some(problem));
            }
        }
        if case.is_ignored || directives.contains(&Directive::Ignore) {
            call.reach = Reach::Ignored;
        } else if let Some(todo) = ran.unfinished {
            call.reach = Reach::Pending(locate(todo));
        }
        call
    }

    fn apply(
        &mut self,
        directive: &Directive,
        seen: &Seen,
        ran: &Ran,
        call: &mut Call,
    ) -> Result<(), Problem> {
        let (name, value) = match directive {
            Directive::Malformed(problem) => return Err(problem.clone()),
            Directive::Value { name, value } => (name, value),
            Directive::Runs(_) if call.reach != Reach::Sure => {
                call.reach = Reach::Declared;
                return Ok(());
            }
            Directive::Runs(_) | Directive::Ignore => return Ok(()),
        };
        let spaces = &self.machine.watch.spaces;
        let domains = &spaces[seen.target.space].domains;
        let Some(index) = domains.iter().position(|domain| domain.name == name.text) else {
            // The same line may hold a call of another space.
            let is_foreign = ran.calls.iter().any(|other| {
                spaces[other.target.space].domains.iter().any(|domain| domain.name == name.text)
            });
            let names = prose::code_list(domains.iter().map(|domain| &domain.name));
let help = Some(format!("its parameters are {names}"));
            let message = format!("this call has no parameter `{}`", name.text);
            return if is_foreign {
                Ok(())
            } else {
                Err(Problem { message, at: name.at.clone(), help })
            };
        };
        let (domain, cell) = (&domains[index], &mut call.cells[index]);
        let said = self.declared_value(domain, value)?;
        match &cell.value {
            CellValue::Unknown => (cell.value, cell.declared) = (said, true),
            known if *known == said => {}
            known => {
                let actual = match known {
                    CellValue::Outside(text) => text,
                    _ => domain
                        .choices
                        .iter()
                        .find(|choice| choice.cell == *known)
                        .map_or(&name.text, |choice| &choice.entry.label.text),
                };
                let message = format!(
                    "this comment says `{} = {}`, but the code passes `{actual}`",
                    name.text, value.text
                );
                return Err(Problem {
                    message,
                    at: value.at.clone(),
                    help: Some("correct the comment or remove it".into()),
                });
            }
        }
        Ok(())
    }

    fn declared_value(&mut self, domain: &Domain, value: &Written) -> Result<CellValue, Problem> {
        let by_last_segment = domain
            .choices
            .iter()
            .position(|choice| choice.entry.label.text.rsplit("::").next() == Some(&value.text));
        match (self.machine.written_reading(domain, value), by_last_segment) {
            (Ok(Reading::Choice(index)), _) | (_, Some(index)) => {
                Ok(domain.choices[index].cell.clone())
            }
            _ => {
                let labels = prose::code_list(domain.choices.iter().map(|choice| &choice.entry.label.text));
                let message = format!("`{}` is not a value of `{}`", value.text, domain.name);
                Err(Problem {
                    message,
                    at: value.at.clone(),
                    help: Some(format!("its values are {labels}")),
                })
            }
        }
    }

    /// Item macros that were not expanded, and that may hold tests of a target.
    fn add_unexpanded(&mut self) {
        let (program, watch) = (self.machine.program, self.machine.watch);
        for unexpanded in
            program.members.iter().flat_map(|&krate| &program[krate].contents().unexpanded)
        {
            let may_test = unexpanded.presence.is_test_only() || unexpanded.input.mentions("test");
            let is_hot = watch.is_hot(&unexpanded.name) || watch.is_mentioned_in(&unexpanded.input);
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
                self.add_unread(
                    unexpanded.at,
                    reason,
                    Some(&spaces).filter(|spaces| !spaces.is_empty()),
                );
            }
        }
    }

    /// For the given spaces, or all.
    fn add_unread(&mut self, span: Span, message: String, spaces: Option<&FxHashSet<usize>>) {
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
        for (index, scan) in self.scans.iter_mut().enumerate() {
            if spaces.is_none_or(|spaces| spaces.contains(&index))
                && !scan.unread.contains(&problem)
            {
                scan.unread.push(problem.clone());
            }
        }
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
    let written = group.map(|at| parse::arguments(&tokens.inside(at))).unwrap_or_default();
    let skipped = arity.checked_sub(written.len()).filter(|&skipped| skipped <= 1);
    (0..arity)
        .map(|index| Some(written.get(index.checked_sub(skipped?)?)?.uncaptured().span()))
        .collect()
}

impl From<&crate::source::program::Unreadable> for Problem {
    fn from(file: &crate::source::program::Unreadable) -> Self {
        Self { message: file.message.clone(), at: Location::clone(&file.at), help: None }
    }
}
