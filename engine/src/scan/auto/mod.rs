//! Fills in what a config leaves to the code: `"auto"` values, and the parameters of a space that
//! lists none. Where types do not tell, a first pass over the tests shows the values in use.

mod examples;
mod plausible;
mod values;

use rustc_hash::FxHashSet;

pub use self::plausible::Role;
use self::values::Observed;
use super::binding::Binding;
use super::domain::Reading;
use super::eval::{Machine, Why};
use super::pass::{Draft, Pass, Setting};
use super::watch::{Watch, Watched};
use super::{ParamSpec, Problem, Subject, Written};

/// An inferred space keeps at most this many parameters.
const MAX_INFERRED_PARAMS: usize = 10;

/// Who chose a draft's parameters: inferred ones are dropped if they turn out to be data.
#[derive(Clone, Copy, PartialEq)]
pub enum Chosen {
    ByConfig,
    ByInference,
}

/// A draft in which every parameter has its values.
pub struct Surveyed {
    pub draft: Draft,
    /// For each parameter, whether its type alone gives its values.
    pub is_closed: Vec<bool>,
    /// For each function, how many tests call it.
    pub tests: Vec<usize>,
    /// How many parameters the tests set in more than one way.
    pub varied: usize,
}

type Outcome<T> = Result<T, Vec<Problem>>;

pub fn complete(
    setting: Setting,
    subjects: &[&Subject],
    mut drafts: Vec<Outcome<Draft>>,
) -> Vec<Outcome<Draft>> {
    let nothing = Watch::default();
    let mut machine = setting.machine(&nothing);
    let mut open = Vec::new();
    for (index, (draft, subject)) in drafts.iter_mut().zip(subjects).enumerate() {
        let Ok(draft) = draft else { continue };
        let chosen = if subject.params.is_some() { Chosen::ByConfig } else { Chosen::ByInference };
        if chosen == Chosen::ByInference {
            draft.params = machine.plausible_params(draft, &subject.calls[0].at);
        }
        if chosen == Chosen::ByInference || draft.params.iter().any(|param| param.values.is_none())
        {
            open.push((index, (draft.clone(), chosen)));
        }
    }
    let (indices, open): (Vec<_>, Vec<_>) = open.into_iter().unzip();
    for (index, surveyed) in indices.into_iter().zip(survey(setting, open)) {
        let call = &subjects[index].calls[0];
        let nothing_found = || Problem {
            message: format!("found no options of `{}`", call.text),
            at: call.at.clone(),
            help: Some("list its parameters and their values under `params`".into()),
        };
        drafts[index] = surveyed.and_then(|surveyed| {
            Some(surveyed.draft)
                .filter(|draft| !draft.params.is_empty())
                .ok_or_else(|| vec![nothing_found()])
        });
    }
    drafts
}

pub fn survey(setting: Setting, drafts: Vec<(Draft, Chosen)>) -> Vec<Outcome<Surveyed>> {
    let nothing = Watch::default();
    let mut machine = setting.machine(&nothing);
    let mut spaces = Vec::new();
    let mut needs_tests = false;
    let mut watch = |(draft, chosen): &(Draft, Chosen)| {
        let watched = machine.watched(draft)?;
        let mut open =
            draft.params.iter().zip(&watched.domains).filter(|(param, _)| param.values.is_none());
        needs_tests |= *chosen == Chosen::ByInference
            || open.any(|(_, domain)| !machine.is_closed(&domain.accepts.ty));
        spaces.push(watched);
        Ok(spaces.len() - 1)
    };
    let indices: Vec<Outcome<usize>> = drafts.iter().map(&mut watch).collect();
    let pass = match needs_tests {
        true => setting.run(spaces),
        false => Pass { watch: Watch::idle(spaces), tests: Vec::new(), shortfalls: Vec::new() },
    };
    let usage = usage(&pass);
    let surveyed = drafts.into_iter().zip(indices).map(|((draft, chosen), index)| {
        let index = index?;
        machine.fill_in(draft, chosen, &pass.watch.spaces[index], &usage[index])
    });
    surveyed.collect()
}

/// What the tests do with one space.
struct Usage {
    observed: Vec<Observed>,
    tests: Vec<usize>,
}

fn usage(pass: &Pass) -> Vec<Usage> {
    let unused = |space: &Watched| Usage {
        observed: vec![Observed::default(); space.domains.len()],
        tests: vec![0; space.functions.len()],
    };
    let mut usage: Vec<_> = pass.watch.spaces.iter().map(unused).collect();
    // The values of a test that is meant to panic are no values to combine.
    for (_, ran) in pass.tests.iter().filter(|(test, _)| !test.is_ignored && !test.should_panic) {
        let mut called = FxHashSet::default();
        for call in ran.calls.iter().filter(|call| {
            !call.expects_failure && call.doubt.is_none_or(|doubt| doubt.why != Why::Receiver)
        }) {
            let usage = &mut usage[call.target.space];
            usage.tests[call.target.function] += usize::from(called.insert(call.target));
            for (observed, reading) in usage.observed.iter_mut().zip(&call.readings) {
                match reading {
                    Reading::Outside(value) if !value.is_unknown() => {
                        observed.values.push(value.clone())
                    }
                    Reading::Type(ty) => observed.types.push(ty.clone()),
                    _ => {}
                }
            }
        }
    }
    usage
}

impl Machine<'_> {
    fn fill_in(
        &mut self,
        draft: Draft,
        chosen: Chosen,
        watched: &Watched,
        usage: &Usage,
    ) -> Outcome<Surveyed> {
        let mut kept = Vec::new();
        let mut problems = Vec::new();
        for (index, mut param) in draft.params.into_iter().enumerate() {
            let (domain, observed) = (&watched.domains[index], &usage.observed[index]);
            let bound = watched.functions.iter().find_map(|watched| {
                Some((watched.function.def, &watched.sources[index].as_ref()?.binding))
            });
            let (function, binding) = bound.expect("a parameter has a binding");
            let is_closed = self.is_closed(&domain.accepts.ty);
            let tally = observed.tally(self.program);
            if param.values.is_none() {
                let shapes = match binding {
                    // Other type parameters say what the data is.
                    Binding::Generic(_)
                        if chosen == Chosen::ByInference
                            && observed.types.iter().any(|ty| ty.number().is_none()) =>
                    {
                        continue;
                    }
                    Binding::Generic(name) if domain.holds_types => {
                        self.type_shapes(function, name, observed)
                    }
                    _ => self.shapes(&domain.accepts.ty, &tally, chosen),
                };
                let is_invalid =
                    |label: &str| param.invalid.iter().any(|entry| entry.label.text == label);
                let entries: Vec<_> = shapes
                    .iter()
                    .filter(|shape| !is_invalid(shape.label()))
                    .map(|shape| shape.entry(&param.name.at))
                    .collect();
                match chosen {
                    Chosen::ByInference
                        if entries.len() < 2
                            || !domain.holds_types
                                && !self.is_option_in_use(&domain.accepts.ty, &tally) =>
                    {
                        continue;
                    }
                    Chosen::ByConfig if entries.is_empty() => problems.push(no_values(&param)),
                    _ => param.values = Some(entries),
                }
            }
            kept.push((param, is_closed, tally.len() > 1));
        }
        if chosen == Chosen::ByInference && kept.len() > MAX_INFERRED_PARAMS {
            let mut order: Vec<_> = (0..kept.len()).collect();
            order.sort_by_key(|&at| (!kept[at].2, !kept[at].1));
            let dropped: FxHashSet<_> = order[MAX_INFERRED_PARAMS..].iter().copied().collect();
            kept = kept
                .into_iter()
                .enumerate()
                .filter(|(at, _)| !dropped.contains(at))
                .map(|(_, kept)| kept)
                .collect();
        }
        let varied = kept.iter().filter(|(.., is_varied)| *is_varied).count();
        let (params, is_closed) =
            kept.into_iter().map(|(param, is_closed, _)| (param, is_closed)).unzip();
        let surveyed = Surveyed {
            draft: Draft { params, ..draft },
            is_closed,
            tests: usage.tests.clone(),
            varied,
        };
        if problems.is_empty() { Ok(surveyed) } else { Err(problems) }
    }
}

fn no_values(param: &ParamSpec) -> Problem {
    let Written { text, at } = &param.name;
    Problem {
        message: format!("neither its type nor the tests give values for `{text}`"),
        at: at.clone(),
        help: Some("list them in place of \"auto\"".into()),
    }
}
