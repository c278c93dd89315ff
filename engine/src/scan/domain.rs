//! A parameter's values as the evaluator knows them, and which of them a call's value is.

use super::binding::Accepts;
use super::eval::ty::Ty;
use super::eval::value::{Data, Made, Maker, Shape, Value};
use super::eval::{Author, Context, Hint, Machine};
use super::{CellValue, Entry, Problem, Written};
use crate::source::ast::{ExprKind, Pat};
use crate::source::program::{Head, Presence, Site, View};
use crate::source::{lex, parse};
use crate::prose;

#[derive(Debug)]
pub struct Domain {
    pub name: String,
    pub accepts: Accepts,
    /// Whether its values are types.
    pub holds_types: bool,
    /// Where its paths are looked up first.
    pub site: Site,
    /// The invalid ones first, so that no class of valid ones takes them.
    pub choices: Vec<Choice>,
    pub default: Option<Reading>,
}

#[derive(Debug)]
pub struct Choice {
    pub cell: CellValue,
    pub entry: Entry,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    /// As written, and as converted to the parameter's type.
    Value(Value, Option<Value>),
    Class(Pat),
    Type(Ty),
}

/// What a call holds for one parameter.
#[derive(Clone, Debug)]
pub enum Reading {
    /// An index into [`Domain::choices`].
    Choice(usize),
    Outside(Value),
    /// A type that is none of the choices, or one that is not settled until its test has run.
    Type(Ty),
    Unknown,
}

impl Domain {
    /// One without values, so that all it meets is outside them.
    pub fn empty(name: &str, accepts: Accepts, site: Site) -> Self {
        Self {
            name: name.into(),
            accepts,
            holds_types: false,
            site,
            choices: Vec::new(),
            default: None,
        }
    }

    pub fn context(&self) -> Context {
        Context::new(self.site, Author::Config, Presence::ALWAYS)
    }

    pub fn takes_text(&self) -> bool {
        [Head::TEXT, "Path", "PathBuf", "OsStr", "OsString"]
            .iter()
            .any(|name| self.accepts.ty.is(name))
    }

    pub fn classify_type(&self, ty: &Ty) -> Reading {
        let is_it = |choice: &Choice| matches!(&choice.form, Form::Type(listed) if listed == ty);
        // A value does not tell `&str` from `String`, nor an array from a `Vec`.
        fn is_exact(ty: &Ty) -> bool {
            !matches!(ty, Ty::Named(name, _) if name == Head::TEXT || name == Head::LIST)
                && ty.args().iter().all(is_exact)
        }
        match self.choices.iter().position(is_it) {
            _ if !ty.is_settled() || !is_exact(ty) => Reading::Unknown,
            Some(index) => Reading::Choice(index),
            None => Reading::Type(ty.clone()),
        }
    }
}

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
            return "write a value that the source tells, or a class such as { name = \"..\", match = \"..\" }".into();
        };
        let last = text.rsplit("::").next().unwrap_or(text);
        let names = owner.variants().iter().map(|variant| variant.ident.name.as_str());
        match prose::closest(last, names.clone()) {
            Some(nearest) => format!("did you mean `{}::{nearest}`?", owner.name()),
            None => format!("`{}` has {}", owner.name(), prose::code_list(names)),
        }
    }

    fn converted(&mut self, domain: &Domain, value: &Value) -> Option<Value> {
        let converted =
            self.trial(domain.context(), |this| this.convert(value.clone(), &domain.accepts.ty));
        converted.ok().filter(is_identifiable)
    }

    pub fn classify(&mut self, domain: &Domain, value: &Value) -> Reading {
        let value = self.resolve(value.clone());
        let converted = domain.accepts.converts.then(|| self.converted(domain, &value)).flatten();
        let mut is_undecided = false;
        for (index, choice) in domain.choices.iter().enumerate() {
            let matches = match &choice.form {
                Form::Value(listed, listed_converted) => same_as_written(listed, &value)
                    .or_else(|| same_as_written(listed_converted.as_ref()?, converted.as_ref()?))
                    .or((value.is_known() && listed.is_known()).then_some(false)),
                Form::Class(_) if is_undecided => None,
                Form::Class(Pat::Wild) => (!value.is_unknown()).then_some(true),
                Form::Class(pat) => {
                    [Some(&value), converted.as_ref()].into_iter().flatten().find_map(|value| {
                        let is_bare =
                            value.is_unknown() && !matches!(pat, Pat::TupleStruct(..) | Pat::Or(_));
                        self.trial(domain.context(), |this| {
                            this.test_pattern(pat, &value.clone().into())
                        })
                        .truth()
                        .filter(|_| !is_bare)
                    })
                }
                Form::Type(_) => Some(false),
            };
            match matches {
                Some(true) => return Reading::Choice(index),
                Some(false) => {}
                None => is_undecided = true,
            }
        }
        match is_undecided || value.is_unknown() && !domain.choices.is_empty() {
            true => Reading::Unknown,
            false => {
                Reading::Outside(converted.filter(|_| domain.choices.is_empty()).unwrap_or(value))
            }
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

/// Whether each part is known, or at least known by the call that makes it.
pub fn is_identifiable(value: &Value) -> bool {
    fn within(value: &Value, depth: usize) -> bool {
        let is_call = || matches!(value.last_call(), Some(Made::Call(_, args)) if args.iter().all(|arg| within(arg, depth - 1)));
        value.is_known()
            || depth > 0
                && (is_call()
                    || !value.is_unknown()
                        && value.parts().iter().all(|part| within(part, depth - 1)))
    }
    within(value, 4)
}

/// Where the values themselves do not tell, the same call with the same arguments is the same value.
pub fn same_as_written(listed: &Value, value: &Value) -> Option<bool> {
    fn within(listed: &Value, value: &Value, depth: usize) -> Option<bool> {
        if let (Data::Float(a, _), Data::Float(b, _)) = (&listed.data, &value.data)
            && (a.is_nan() || b.is_nan())
        {
            return Some(a.is_nan() && b.is_nan());
        }
        let all = |a: &[Value], b: &[Value]| {
            a.len() == b.len()
                && a.iter().zip(b).all(|(a, b)| within(a, b, depth - 1) == Some(true))
        };
        listed.same(value).or_else(|| {
            let by_call = || match listed.last_call() {
                Some(Made::Call(maker, args)) => value.steps().any(|step| matches!(step, Made::Call(other, its) if maker.is(other) && all(args, its))),
                _ => false,
            };
            let by_parts = || !listed.parts().is_empty() && listed.as_variant() == value.as_variant() && all(listed.parts(), value.parts());
            (depth > 0 && (by_call() || by_parts())).then_some(true)
        })
    }
    within(listed, value, 4)
}

