//! A parameter's values as the evaluator knows them, and which of them a call's value is.

use super::binding::Accepts;
use super::eval::ty::Ty;
use super::eval::value::{Data, Made, Value};
use super::eval::{Author, Context, Machine};
use super::{CellValue, Entry};
use crate::source::ast::Pat;
use crate::source::program::{Head, Presence, Site};

/// How deep calls and unknown parts may nest in a value that is known by how it is written.
const MAX_WRITTEN_DEPTH: usize = 4;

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
        self.accepts.ty.is(Head::TEXT) || self.accepts.ty.is_path()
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
    pub(super) fn converted(&mut self, domain: &Domain, value: &Value) -> Option<Value> {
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

/// Whether each part is known, or at least known by the call that makes it.
pub fn is_identifiable(value: &Value) -> bool {
    fn within(value: &Value, depth: usize) -> bool {
        let all = |parts: &[Value]| depth > 0 && parts.iter().all(|part| within(part, depth - 1));
        value.is_known()
            || matches!(value.last_call(), Some(Made::Call(_, args)) if all(args))
            || !value.is_unknown() && all(value.parts())
    }
    within(value, MAX_WRITTEN_DEPTH)
}

/// Where the values themselves do not tell, the same call with the same arguments is the same
/// value.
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
        let is_same_call = |step: &Made| match (listed.last_call(), step) {
            (Some(Made::Call(maker, args)), Made::Call(other, its)) => {
                maker.is(other) && all(args, its)
            }
            _ => false,
        };
        let has_same_parts = || {
            !listed.parts().is_empty()
                && listed.as_variant() == value.as_variant()
                && all(listed.parts(), value.parts())
        };
        let is_same = || depth > 0 && (value.steps().any(is_same_call) || has_same_parts());
        listed.same(value).or_else(|| is_same().then_some(true))
    }
    within(listed, value, MAX_WRITTEN_DEPTH)
}
