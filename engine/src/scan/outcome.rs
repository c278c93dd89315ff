//! What the scanner saw. Rules are not applied here, so a call has no status yet.

use std::sync::Arc;

use super::{Binding, Entry, Step};
use crate::source::program::{DefId, Program};
use crate::space::Scalar;
use crate::text::Location;

#[derive(Clone, Debug, Default)]
pub struct Scan {
    /// One for each subject; the problems are those of its config.
    pub subjects: Vec<Result<SubjectScan, Vec<Problem>>>,
    /// Files that could not be read or parsed.
    pub unreadable: Vec<Problem>,
}

/// What the tests do with one [`Subject`](super::Subject).
#[derive(Clone, Debug)]
pub struct SubjectScan {
    /// The package that defines the first target.
    pub package: String,
    /// The name in the definition of each target.
    pub targets: Vec<Location>,
    /// The parameters, with `"auto"` filled in.
    pub params: Vec<Param>,
    /// In the order of packages, targets, tests and execution. Within one test, calls that agree
    /// in place, values and reach stand once.
    pub calls: Arc<[Call]>,
    /// Code that mentions a target and could not be followed.
    pub unread: Vec<Problem>,
    /// `// covaudit:` comments that are malformed or that contradict the code: errors.
    pub bad_comments: Vec<Problem>,
    /// The program that the ids here belong to.
    pub program: Arc<Program>,
    pub functions: Vec<Target>,
}

/// One function that a subject's `call` names.
#[derive(Clone, Debug)]
pub struct Target {
    pub def: DefId,
    /// Which of the subject's `calls` names it.
    pub call: usize,
    /// For a trait's provided method that was named through a type, that type.
    pub self_type: Option<DefId>,
    /// One for each parameter; `None` where a wrapper fixes it.
    pub bindings: Vec<Option<Binding>>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub values: Vec<DomainValue>,
    pub invalid: Vec<DomainValue>,
    /// Whether it is a type or const parameter.
    pub is_generic: bool,
    /// Its type as Rust source, where that can be written.
    pub ty: Option<String>,
    /// The function, struct or setter that has it.
    pub defined_at: Option<Location>,
}

#[derive(Clone, Debug)]
pub struct DomainValue {
    pub entry: Entry,
    /// What it evaluates to, if that is a scalar: rules compute with this.
    pub scalar: Option<Scalar>,
    /// A Rust expression or type for it: a class's example, or plain text in quotes.
    pub source: Option<String>,
    /// The variant that it is.
    pub defined_at: Option<Location>,
}

/// One call of a target.
#[derive(Clone, Debug)]
pub struct Call {
    pub test: Arc<Test>,
    /// The call itself, which may stand in a helper or in a macro's definition.
    pub at: Location,
    /// The helper calls and macro invocations that lead to it, from the test inwards.
    pub via: Vec<Location>,
    pub reach: Reach,
    pub expects: Expects,
    /// One for each parameter.
    pub cells: Vec<Cell>,
    /// An index into [`SubjectScan::functions`].
    pub function: usize,
    /// The syntax of `via`, and last that of the call itself.
    pub steps: Vec<Step>,
}

/// One test as `cargo test` lists it; each attribute case is its own.
#[derive(Clone, Debug)]
pub struct Test {
    /// The path within its target, such as `tests::pads_left`.
    pub name: String,
    pub package: String,
    pub kind: TestKind,
    /// Its name, or the invocation, attribute case or code fence that makes it.
    pub at: Location,
    /// Its function; `None` for a doctest.
    pub def: Option<DefId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TestKind {
    Unit,
    Integration,
    Doc,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    Sure,
    /// A `// covaudit: runs` comment says so.
    Declared,
    Uncertain(Doubt),
    /// Its test reaches the `todo!()` or `unimplemented!()` at this place.
    Pending(Location),
    Ignored,
}

/// Why a call may not run.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// Completes "the call ...", as in "is behind a condition that cannot be decided".
    pub reason: String,
    pub at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expects {
    /// Nothing says that it fails.
    Nothing,
    /// Its result is asserted to be an error.
    Error,
    /// It is the one target call of a `#[should_panic]` test.
    Panic,
    /// It is one of several target calls in a `#[should_panic]` test.
    PanicSomewhere,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub value: CellValue,
    /// The argument that carries it.
    pub at: Location,
    /// A comment gave the value, which the code does not tell.
    pub declared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CellValue {
    /// An index into [`Param::values`].
    Valid(usize),
    /// An index into [`Param::invalid`].
    Invalid(usize),
    /// A known value in neither list, to show; it may not compile as it stands.
    Outside(String),
    Unknown,
}

/// Something wrong or unreadable, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub message: String,
    pub at: Location,
    pub help: Option<String>,
}
