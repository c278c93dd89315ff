//! What a piece of code knows of its surroundings, and the ways in which it can end.

use ecow::EcoVec;

use super::signatures::Types;
use super::store::Place;
use super::ty::Ty;
use super::value::Value;
use super::variables::{Locals, Variable};
use crate::source::program::{DefId, Presence, Site};
use crate::source::token::{Span, Tokens};
use crate::source::workspace::PackageId;

/// What a frame of code can see and must do.
#[derive(Clone, Debug)]
pub struct Context {
    pub site: Site,
    pub types: Types,
    pub author: Author,
    /// The function that the code stands in.
    pub within: Option<DefId>,
    pub(super) locals: Locals,
    /// For a `move` closure, the `mut` variables that it owns.
    pub(super) state: EcoVec<Variable>,
    pub(super) presence: Presence,
    /// What the caller expects back.
    pub(super) output: Hint,
    /// The innermost statement.
    pub(super) statement: Span,
}

impl Context {
    pub fn new(site: Site, author: Author, presence: Presence) -> Self {
        Self {
            site,
            types: Types::default(),
            author,
            within: None,
            locals: Locals::default(),
            state: EcoVec::new(),
            presence,
            output: Hint::default(),
            statement: Span::default(),
        }
    }

    #[must_use]
    pub fn returning(self, output: Hint) -> Self {
        Self { output, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    Test,
    /// A dev-dependency, which is test code for every target but its own.
    Helper(PackageId),
    Library,
    /// A value in a config, whose paths may start anywhere.
    Config,
}

impl Author {
    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::Helper(_))
    }
}

/// One call or macro invocation.
#[derive(Clone, Debug)]
pub struct Step {
    /// The whole expression.
    pub tokens: Tokens,
    /// From the name that is called to the end.
    pub span: Span,
    pub site: Site,
    /// The function that it stands in.
    pub within: Option<DefId>,
    /// The innermost statement around it.
    pub statement: Span,
}

/// What the code around an expression says of it.
#[derive(Clone, Debug, Default)]
pub struct Hint {
    pub ty: Ty,
    /// An `Err` or a `None` here would fail the test.
    pub succeeds: bool,
    /// Only its effects matter.
    pub is_unused: bool,
}

impl Hint {
    pub const NONE: &Hint = &Hint { ty: Ty::Unknown, succeeds: false, is_unused: false };
    pub const UNUSED: &Hint = &Hint { ty: Ty::Unknown, succeeds: false, is_unused: true };
    pub const SUCCEEDS: &Hint = &Hint { ty: Ty::Unknown, succeeds: true, is_unused: false };

    pub fn of(ty: Ty) -> Self {
        Self { ty, succeeds: false, is_unused: false }
    }

    /// For the operand of `?` or `unwrap`, whose payload is of type `ty`.
    pub fn wrapping(ty: &Ty, succeeds: bool) -> Self {
        Self { ty: Ty::named(Ty::WRAPPED, [ty.clone()]), succeeds, is_unused: false }
    }
}

#[derive(Clone, Debug)]
pub enum Jump {
    Return(Value),
    /// A label is known by the place that it is declared with.
    Break(Option<Place>, Value),
    Continue(Option<Place>),
    /// The process ends without failing.
    Exit,
    Panic,
    /// The budget is spent.
    GiveUp,
}

pub type Flow<T = Value> = Result<T, Jump>;
