//! What the scanner is asked to look for: the `call` and parameters of one space, as written.

use crate::text::Location;

/// Text from a config, with its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// The package whose config declares the space; `None` in the config of a virtual workspace.
    pub package: Option<String>,
    pub calls: Vec<Written>,
    /// `None` infers them all.
    pub params: Option<Vec<ParamSpec>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParamSpec {
    pub name: Written,
    pub from: Option<Written>,
    pub default: Option<Written>,
    /// `None` is `"auto"`.
    pub values: Option<Vec<Entry>>,
    pub invalid: Vec<Entry>,
}

/// One entry of a domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// How reports spell it: the value's text, or the class's name. Unless this is a class, it is
    /// also the Rust source of the value or, for a string parameter, perhaps the string itself.
    pub label: Written,
    pub class: Option<Class>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub pattern: Written,
    pub example: Option<Written>,
}
