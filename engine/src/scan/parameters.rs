//! Finds each parameter of a space in its functions, and evaluates its values.

use super::binding::{Access, Binding, Prefer};
use super::domain::{Domain, Form};
use super::eval::Machine;
use super::pass::Draft;
use super::setters::Probe;
use super::target::Function;
use super::watch::{Source, Watched, WatchedFunction};
use super::{ParamSpec, Problem};
use crate::prose;

impl Machine<'_> {
    /// A parameter whose values are `"auto"` gets none, so that all it meets is outside them.
    pub fn watched(&mut self, draft: &Draft) -> Result<Watched, Vec<Problem>> {
        let functions = draft.functions.iter().map(|&(function, call)| WatchedFunction {
            function,
            call,
            sources: Vec::new(),
        });
        let package = self.program[self.program.crate_of(draft.functions[0].0.def)].package;
        let mut watched = Watched { package, functions: functions.collect(), domains: Vec::new() };
        let mut problems = Vec::new();
        for spec in &draft.params {
            // A public field may hold what its setter takes in another form, as `Some(x)` holds
            // `x`.
            let by_setter = self.parameter(draft, spec, Prefer::Setter);
            let fits = |this: &mut Self, found: &Result<(Domain, _), _>| {
                found.as_ref().is_ok_and(|(domain, _)| this.has_fitting_values(domain))
            };
            let found = match fits(self, &by_setter) {
                true => by_setter,
                false => Some(self.parameter(draft, spec, Prefer::Field))
                    .filter(|by_field| fits(self, by_field))
                    .unwrap_or(by_setter),
            };
            match found {
                Ok((domain, sources)) => {
                    watched.domains.push(domain);
                    watched
                        .functions
                        .iter_mut()
                        .zip(sources)
                        .for_each(|(function, source)| function.sources.push(source));
                }
                Err(found) => problems.extend(found),
            }
        }
        if problems.is_empty() { Ok(watched) } else { Err(problems) }
    }

    fn has_fitting_values(&mut self, domain: &Domain) -> bool {
        domain.choices.iter().all(|choice| match &choice.form {
            Form::Value(value, None) => {
                let ty = self.type_of(value);
                self.unify(&domain.accepts.ty, &ty, &mut Default::default())
            }
            _ => true,
        })
    }

    fn parameter(
        &mut self,
        draft: &Draft,
        spec: &ParamSpec,
        prefer: Prefer,
    ) -> Result<(Domain, Vec<Option<Source>>), Vec<Problem>> {
        let from = spec.from.as_ref().unwrap_or(&spec.name);
        let problem =
            |message, help| vec![Problem { message, at: from.at.clone(), help: Some(help) }];
        let mut bindings = Vec::new();
        for &(function, _) in &draft.functions {
            let mut found = self.bindings(function, &from.text, prefer);
            if found.len() > 1 {
                let paths: Vec<_> = found
                    .iter()
                    .map(|binding| {
                        format!("{}.{}", self.argument_name(function, binding), from.text)
                    })
                    .collect();
                let message = format!(
                    "more than one argument of `{}` has `{}`",
                    self.program[function.def].name(),
                    from.text
                );
                return Err(problem(
                    message,
                    format!("set `from` to {}", prose::alternatives(paths)),
                ));
            }
            bindings.push(found.pop());
        }
        let bound = draft
            .functions
            .iter()
            .zip(&bindings)
            .find_map(|(&(function, _), binding)| Some((function, binding.as_ref()?)));
        let Some((function, binding)) = bound else {
            let function = draft.functions[0].0;
            let message = format!(
                "`{}` has no argument, generic, field or setter named `{}`",
                self.program[function.def].name(),
                from.text
            );
            return Err(problem(message, self.suggest_option(function, &from.text)));
        };
        let accepts = self.type_bound(function, binding);
        let holds_types = matches!(binding, Binding::Generic(_)) && accepts.ty.is_unknown();
        let site = self.program[function.def].site;
        let mut domain = Domain { holds_types, ..Domain::empty(&spec.name.text, accepts, site) };
        let problems = self.fill_domain(
            &mut domain,
            spec.values.as_deref().unwrap_or_default(),
            &spec.invalid,
            spec.default.as_ref(),
        );
        if !problems.is_empty() {
            return Err(problems);
        }
        let sources = draft
            .functions
            .iter()
            .zip(bindings)
            .map(|(&(function, _), binding)| Some(self.source_of(&domain, function, binding?)));
        let sources = sources.collect();
        Ok((domain, sources))
    }

    fn source_of(&mut self, domain: &Domain, function: Function, binding: Binding) -> Source {
        let Binding::Option { argument, owner, access, .. } = &binding else {
            return Source { binding, option: None };
        };
        let probe = match access {
            Access::Setter(setter) => self.setter_probe(domain, *setter, *owner),
            Access::Field(name) => Probe::of_field(self.field_index(*owner, 0, name)),
        };
        Source { option: Some((self.argument_type(function, *argument), probe)), binding }
    }

    pub fn argument_name(&self, function: Function, binding: &Binding) -> String {
        let (Binding::Argument(index) | Binding::Option { argument: index, .. }) = binding else {
            return String::new();
        };
        let param = self.program[function.declared_by].params().get(*index);
        param.and_then(|param| param.name()).map_or_default(ToString::to_string)
    }

    fn suggest_option(&mut self, function: Function, wanted: &str) -> String {
        let options = self.options(function);
        let names = options.iter().map(|option| option.name.as_str());
        match prose::closest(wanted, names.clone()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if options.is_empty() => "it takes no options".into(),
            None => {
                format!("it has {}; name one, or say which with `from`", prose::code_list(names))
            }
        }
    }
}
