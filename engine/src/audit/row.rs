//! Gives each call its status, by the rules of its space.
//!
//! Invariant: a row earns only if it surely runs and surely obeys every rule.

use crate::config::{Model, SpaceConfig};
use crate::scan::{Call, CellValue, Expects, Reach};
use crate::space::{ParamId, Row, RuleId, Space, ValueId, Verdict};

/// One call of a target, or one entry of `rows`.
#[derive(Clone, Debug)]
pub struct AuditRow {
    /// A value outside its domain is unknown here.
    pub values: Row,
    pub status: Status,
    pub verdict: Verdict,
    pub earns: Earns,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An index into the calls of [`SpaceAudit::scan`](super::SpaceAudit::scan).
    Call(usize),
    /// An index into the config's `rows`.
    Declared(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Earns {
    Nothing,
    /// The interactions among its known values.
    Interactions,
    Rejections,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Counted,
    Partial,
    Declared,
    Uncertain,
    Pending,
    Rejection,
    Forbidden,
    Ignored,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Counted => "counted",
            Self::Partial => "partial",
            Self::Declared => "declared",
            Self::Uncertain => "uncertain",
            Self::Pending => "pending",
            Self::Rejection => "rejection",
            Self::Forbidden => "forbidden",
            Self::Ignored => "ignored",
        }
    }
}

impl SpaceConfig {
    /// One row for each call, in their order, and then the declared ones.
    pub fn judge(&self, model: &Model, calls: &[Call]) -> Vec<AuditRow> {
        let outsiders = Outsiders::new(self, &model.space, calls);
        let of_call = calls.iter().enumerate().map(|(index, call)| {
            let values = row(&model.space, call);
            let widened = outsiders.judge(call);
            let values =
                if widened == Some(Verdict::Valid) { values.assume_valid() } else { values };
            let verdict = widened.unwrap_or_else(|| model.space.judge(&values));
            let status = status(call, &values, &verdict);
            let earns = earns(model, call, &values, status, &verdict);
            AuditRow { values, status, verdict, earns, origin: Origin::Call(index) }
        });
        // The user's word is that the test exists and obeys the rules, whatever the row leaves out.
        let declared = model.declared.iter().enumerate().map(|(index, values)| AuditRow {
            values: if values.is_complete() {
                values.clone()
            } else {
                values.clone().assume_valid()
            },
            status: Status::Declared,
            verdict: Verdict::Valid,
            earns: Earns::Interactions,
            origin: Origin::Declared(index),
        });
        of_call.chain(declared).collect()
    }
}

fn row(space: &Space, call: &Call) -> Row {
    let cells = space.params().iter().zip(&call.cells).map(|(param, cell)| match cell.value {
        CellValue::Valid(index) => Some(ValueId(index)),
        CellValue::Invalid(index) => Some(param.invalid_id(index)),
        CellValue::Outside(_) | CellValue::Unknown => None,
    });
    cells.collect()
}

fn status(call: &Call, values: &Row, verdict: &Verdict) -> Status {
    let is_wrong = matches!(verdict, Verdict::Breaks(_) | Verdict::Invalid(_));
    match (&call.reach, call.expects) {
        (Reach::Ignored, _) => Status::Ignored,
        (Reach::Uncertain(_), _) => Status::Uncertain,
        (Reach::Pending(_), _) => Status::Pending,
        (_, Expects::Panic | Expects::PanicSomewhere) => Status::Rejection,
        (_, Expects::Error) if is_wrong => Status::Rejection,
        _ if is_wrong => Status::Forbidden,
        (Reach::Declared, _) => Status::Declared,
        _ if call.cells.iter().any(|cell| cell.declared) => Status::Declared,
        _ if values.is_complete() => Status::Counted,
        _ => Status::Partial,
    }
}

fn earns(model: &Model, call: &Call, values: &Row, status: Status, verdict: &Verdict) -> Earns {
    let mut cells = model.space.params().iter().zip(&call.cells);
    let may_be_refused = call.expects == Expects::Error
        && cells.any(|(param, cell)| cell.value == CellValue::Unknown && !param.invalid.is_empty());
    // A value outside its domain might be the real reason for a failure.
    let has_one_cause =
        || outside(call).next().is_none() && model.rejections.cause_of(values).is_some();
    match (status, call.expects) {
        (Status::Counted | Status::Partial | Status::Declared, _)
            if *verdict == Verdict::Valid && !may_be_refused =>
        {
            Earns::Interactions
        }
        (Status::Rejection, Expects::Error | Expects::Panic) if has_one_cause() => {
            Earns::Rejections
        }
        _ => Earns::Nothing,
    }
}

fn outside(call: &Call) -> impl Iterator<Item = (ParamId, &str)> {
    call.cells.iter().enumerate().filter_map(|(param, cell)| match &cell.value {
        CellValue::Outside(text) => Some((ParamId(param), text.as_str())),
        _ => None,
    })
}

/// Applies rules to the values outside their domains, which a [`Row`] cannot hold.
struct Outsiders<'a> {
    space: &'a Space,
    /// For each parameter, the rules that read it.
    readers: Vec<Vec<RuleId>>,
    /// For each parameter that a rule reads, the values that calls add to it, sorted.
    extra: Vec<Vec<&'a str>>,
    widened: Option<Space>,
}

impl<'a> Outsiders<'a> {
    fn new(config: &SpaceConfig, space: &'a Space, calls: &'a [Call]) -> Self {
        let mut readers = vec![Vec::new(); space.params().len()];
        for (index, rule) in space.rules().iter().enumerate() {
            rule.expr.params().iter().for_each(|param| readers[param.0].push(RuleId(index)));
        }
        let mut extra = vec![Vec::new(); space.params().len()];
        for (param, text) in calls.iter().flat_map(outside) {
            extra[param.0].extend((!readers[param.0].is_empty()).then_some(text));
        }
        for values in &mut extra {
            values.sort_unstable();
            values.dedup();
        }
        let is_needed = extra.iter().any(|values| !values.is_empty());
        let widened = is_needed.then(|| config.widened(space, &extra)).flatten();
        Self { space, readers, extra, widened }
    }

    /// `None` if no rule reads a value of the call that is outside its domain.
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let has_invalid = call.cells.iter().any(|cell| matches!(cell.value, CellValue::Invalid(_)));
        let mut read = outside(call)
            .filter(|(param, _)| !has_invalid && !self.readers[param.0].is_empty())
            .peekable();
        let &(first, _) = read.peek()?;
        let Some(widened) = &self.widened else {
            return Some(Verdict::MayBreak(self.readers[first.0].clone()));
        };
        let mut values = row(self.space, call);
        for (param, text) in read {
            let index = self.extra[param.0].binary_search(&text).ok();
            values.set(
                param,
                index.map(|index| ValueId(self.space.param(param).values.len() + index)),
            );
        }
        Some(widened.judge(&values))
    }
}
