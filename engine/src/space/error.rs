//! Why parameters and rules make no space. Messages name no place: the ids let the caller do that.

use super::{Interaction, MAX_PARAMS, MAX_VALUES, ParamId, RuleId, ValueId};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpaceError {
    #[error("the space has no parameters")]
    NoParams,
    #[error("the space has {count} parameters, and the limit is {MAX_PARAMS}")]
    TooManyParams { count: usize },
    #[error("two parameters have this name")]
    DuplicateParam { param: ParamId },
    #[error("the parameter has no values")]
    NoValues { param: ParamId },
    #[error("the parameter has {count} values, and the limit is {MAX_VALUES}")]
    TooManyValues { param: ParamId, count: usize },
    /// `value` is the second of the two.
    #[error("the parameter has this value twice")]
    DuplicateValue { param: ParamId, value: ValueId },
    /// No row obeys all of `rules`, and without any one of them some row obeys the rest.
    #[error("no row obeys the rules")]
    NoValidRow { rules: Vec<RuleId> },
    /// The rule cannot be evaluated at these values, which no other rule excludes.
    #[error("rule {} {fault}", rule.number())]
    Fault { rule: RuleId, fault: Fault, at: Interaction },
    #[error("rule {} has too many distinct outcomes to analyse", rule.number())]
    RuleTooLarge { rule: RuleId },
    /// The solver ran out of its budget on these rules.
    #[error("the rules are too hard to solve")]
    TooHard { rules: Vec<RuleId> },
}

/// What went wrong in evaluating a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Fault {
    #[error("divides by zero")]
    DivisionByZero,
    #[error("overflows")]
    Overflow,
    #[error("applies an operator to a value of the wrong type")]
    Type,
    #[error("has a condition that is neither true nor false")]
    NotBoolean,
}
