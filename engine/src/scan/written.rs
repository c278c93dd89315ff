//! Evaluates what a config or a comment writes: values, types and the patterns of classes.

use super::domain::{Choice, Domain, Form, Reading, is_identifiable, same_as_written};
use super::eval::value::{Data, Shape, Value};
use super::eval::{Hint, Machine};
use super::{CellValue, Entry, Problem, Written};
use crate::prose;
use crate::source::ast::{ExprKind, Pat};
use crate::source::program::View;
use crate::source::{lex, parse};

impl Machine<'_> {
    /// Adds the entries to `domain`, which has none yet.
    pub fn fill_domain(
        &mut self,
        domain: &mut Domain,
        values: &[Entry],
        invalid: &[Entry],
        default: Option<&Written>,
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        let invalid =
            invalid.iter().enumerate().map(|(index, entry)| (CellValue::Invalid(index), entry));
        for (cell, entry) in invalid
            .chain(values.iter().enumerate().map(|(index, entry)| (CellValue::Valid(index), entry)))
        {
            let form = match &entry.class {
                Some(class) => class_pattern(&class.pattern).map(Form::Class),
                None => self.written_form(domain, &entry.label),
            };
            let is_repeat = |earlier: &&Choice| match (&earlier.form, &form) {
                (Form::Value(a, _), Ok(Form::Value(b, _))) => same_as_written(a, b) == Some(true),
                (Form::Type(a), Ok(Form::Type(b))) => a == b,
                _ => false,
            };
            if let Some(earlier) = domain.choices.iter().find(is_repeat) {
                let message = format!(
                    "`{}` is the same value as `{}`",
                    entry.label.text, earlier.entry.label.text
                );
                problems.push(Problem {
                    message,
                    at: entry.label.at.clone(),
                    help: Some("remove one of them".into()),
                });
            }
            match form {
                Ok(form) => domain.choices.push(Choice { cell, entry: entry.clone(), form }),
                Err(problem) => problems.push(problem),
            }
        }
        match default.map(|written| self.written_reading(domain, written)).transpose() {
            Ok(default) => domain.default = default,
            Err(problem) => problems.push(problem),
        }
        problems
    }

    /// What a value in a config or a comment is: a label, or anything that evaluates to a value.
    pub fn written_reading(
        &mut self,
        domain: &Domain,
        written: &Written,
    ) -> Result<Reading, Problem> {
        if let Some(index) =
            domain.choices.iter().position(|choice| choice.entry.label.text == written.text)
        {
            return Ok(Reading::Choice(index));
        }
        Ok(match self.written_form(domain, written)? {
            Form::Value(value, _) => self.classify(domain, &value),
            Form::Type(ty) => domain.classify_type(&ty),
            Form::Class(_) => Reading::Unknown,
        })
    }

    fn written_form(&mut self, domain: &Domain, written: &Written) -> Result<Form, Problem> {
        let text = &written.text;
        let problem = |message: String, help| Problem { message, at: written.at.clone(), help };
        let tokens = lex::lex_text(text);
        if domain.holds_types {
            let ty = tokens.and_then(|tokens| parse::ty(&tokens)).map_err(|error| {
                problem(format!("`{text}` is not a type: {}", error.message), None)
            })?;
            return Ok(Form::Type(self.in_context(domain.context(), |this| this.lower(&ty))));
        }
        let expr = tokens.and_then(|tokens| parse::expr(&tokens));
        // A constant of the tests is there only when they are built.
        let views = [None].into_iter().chain(self.program.members.iter().copied().map(Some));
        let is_usable = |value: &Value| {
            is_identifiable(value) && (!domain.takes_text() || value.as_text().is_some())
        };
        let is_plain_text =
            domain.takes_text() && !text.contains(|c: char| c.is_uppercase() || c == '(');
        let value = expr.as_ref().ok().and_then(|expr| {
            views.take(if is_plain_text { 1 } else { usize::MAX }).find_map(|view| {
                let mut machine = self.sibling(View(view));
                let hint = Hint::of(domain.accepts.ty.clone());
                let value = machine.in_context(domain.context(), |this| this.eval(expr, &hint));
                value
                    .ok()
                    .map(|value| machine.resolve(value))
                    .filter(|value| is_usable(value) && !is_stray(domain, value))
            })
        });
        let mut chars = text.chars();
        let value = match (value, chars.next().filter(|_| chars.next().is_none())) {
            (Some(Value { data: Data::Char(char), .. }), _) => Data::Char(char).into(),
            (_, Some(char)) if domain.accepts.ty.is("char") => Data::Char(char).into(),
            (Some(value), _) => value,
            _ if domain.takes_text() => Value::text(text.as_str()),
            _ => {
                let (message, help) = match expr {
                    Ok(expr) => (
                        format!("cannot tell what `{text}` is"),
                        self.suggest_value(domain, matches!(expr.kind, ExprKind::Path(_)), text),
                    ),
                    Err(error) => (
                        format!("`{text}` is not a Rust expression: {}", error.message),
                        "to mean a string, put it in quotes of its own".into(),
                    ),
                };
                return Err(problem(message, Some(help)));
            }
        };
        let converted = domain.accepts.converts.then(|| self.converted(domain, &value)).flatten();
        Ok(Form::Value(value, converted))
    }

    fn suggest_value(&self, domain: &Domain, is_path: bool, text: &str) -> String {
        let owner = domain
            .accepts
            .ty
            .def()
            .map(|def| &self.program[def])
            .filter(|def| def.is_enum() && is_path);
        let Some(owner) = owner else {
            let class = r#"{ name = "..", match = ".." }"#;
            return format!("write a value that the source tells, or a class such as {class}");
        };
        let last = text.rsplit("::").next().unwrap_or(text);
        let names = owner.variants().iter().map(|variant| variant.ident.name.as_str());
        match prose::closest(last, names.clone()) {
            Some(nearest) => format!("did you mean `{}::{nearest}`?", owner.name()),
            None => format!("`{}` has {}", owner.name(), prose::code_list(names)),
        }
    }
}

/// A name that nothing defines reads as a foreign constant, which a type of the workspace has not.
fn is_stray(domain: &Domain, value: &Value) -> bool {
    let ty = &domain.accepts.ty;
    let is_ours = ty.def().is_some() || ty.number().is_some() || ty.is("bool");
    match &value.data {
        Data::Compound(Shape::Symbol(path), _) => is_ours && path.len() == 1,
        Data::Code(_) => is_ours,
        // Its target is gone with the machine that evaluated it.
        Data::Ref(_) => true,
        _ => value
            .parts()
            .iter()
            .any(|part| !matches!(part.data, Data::Code(_)) && is_stray(domain, part)),
    }
}

fn class_pattern(written: &Written) -> Result<Pat, Problem> {
    lex::lex_text(&written.text).and_then(|tokens| parse::pattern(&tokens)).map_err(|error| {
        Problem {
            message: format!("`{}` is not a Rust pattern: {}", written.text, error.message),
            at: written.at.clone(),
            help: Some("write one like `0`, `2..`, `Some(_)`, `make_grid(..)` or `_`".into()),
        }
    })
}
