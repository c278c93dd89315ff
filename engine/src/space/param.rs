//! Parameters and their ordered, finite domains.

use rustc_hash::FxHashSet;

use super::{MAX_PARAMS, MAX_VALUES, SpaceError};

/// An index into the parameters of a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParamId(pub usize);

/// An index into a parameter's values, which its invalid values continue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub usize);

/// What rules compute with.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Int(i128),
    Float(f64),
    Char(char),
    Text(String),
}

/// One entry of a domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// How reports spell it; unique within its parameter.
    pub label: String,
    /// Without one, rules can only test the value for equality, which goes by its label.
    pub scalar: Option<Scalar>,
}

impl From<&str> for Value {
    fn from(label: &str) -> Value {
        Value { label: label.to_owned(), scalar: None }
    }
}

impl From<i128> for Value {
    fn from(number: i128) -> Value {
        Value { label: number.to_string(), scalar: Some(Scalar::Int(number)) }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value { label: flag.to_string(), scalar: Some(Scalar::Bool(flag)) }
    }
}

/// One option.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub values: Vec<Value>,
    /// Values that must be refused. They take no part in rules or in ordinary coverage.
    pub invalid: Vec<Value>,
}

impl Param {
    /// A parameter without invalid values.
    pub fn new(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Param {
        Param {
            name: name.into(),
            values: values.into_iter().map(Into::into).collect(),
            invalid: Vec::new(),
        }
    }

    /// A valid or an invalid value.
    pub fn value(&self, id: ValueId) -> &Value {
        self.values.get(id.0).unwrap_or_else(|| &self.invalid[id.0 - self.values.len()])
    }

    /// The ids of the valid values.
    pub fn value_ids(&self) -> impl ExactSizeIterator<Item = ValueId> + use<> {
        (0..self.values.len()).map(ValueId)
    }

    /// The id of `self.invalid[index]`.
    pub fn invalid_id(&self, index: usize) -> ValueId {
        ValueId(self.values.len() + index)
    }

    pub fn is_invalid(&self, id: ValueId) -> bool {
        id.0 >= self.values.len()
    }

    /// The valid or invalid value with this label.
    pub fn find(&self, label: &str) -> Option<ValueId> {
        self.values.iter().chain(&self.invalid).position(|value| value.label == label).map(ValueId)
    }
}

pub(super) fn check(params: &[Param]) -> Result<(), SpaceError> {
    match params.len() {
        0 => return Err(SpaceError::NoParams),
        count if count > MAX_PARAMS => return Err(SpaceError::TooManyParams { count }),
        _ => {}
    }
    let (mut names, mut labels) = (FxHashSet::default(), FxHashSet::default());
    for (index, Param { name, values, invalid }) in params.iter().enumerate() {
        let param = ParamId(index);
        let count = values.len() + invalid.len();
        if !names.insert(name) {
            return Err(SpaceError::DuplicateParam { param });
        } else if values.is_empty() {
            return Err(SpaceError::NoValues { param });
        } else if count > MAX_VALUES {
            return Err(SpaceError::TooManyValues { param, count });
        }
        labels.clear();
        if let Some(value) =
            values.iter().chain(invalid).position(|value| !labels.insert(&value.label))
        {
            return Err(SpaceError::DuplicateValue { param, value: ValueId(value) });
        }
    }
    Ok(())
}
