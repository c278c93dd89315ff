//! How rules evaluate, and what is refused.

use super::*;

fn scalars(name: &str, scalars: &[Scalar]) -> Param {
    Param::new(
        name,
        scalars
            .iter()
            .map(|scalar| Value { label: format!("{scalar:?}"), scalar: Some(scalar.clone()) }),
    )
}

fn check_valid(params: Vec<Param>, required: Expr, valid: &[&str]) {
    let space = Space::new(params, vec![Rule::require(required)]).unwrap();
    assert_eq!(
        space.valid_rows(100).unwrap(),
        valid.iter().map(|digits| row(digits)).collect::<Vec<_>>()
    );
}

#[test]
fn integers_meet_floats_and_nan_equals_nothing() {
    let x = || vec![scalars("x", &[0.5, 1.0, 1.5, f64::NAN].map(Scalar::Float))];
    check_valid(x(), Expr::compare(Comparison::Ge, param(0), int(1)), &["1", "2"]);
    check_valid(x(), Expr::compare(Comparison::Ne, param(0), param(0)), &["3"]);
    check_valid(
        x(),
        Expr::compare(Comparison::Eq, Expr::Unary(Unary::ToInt, Box::new(param(0))), int(1)),
        &["1", "2"],
    );
}

#[test]
fn values_without_scalars_are_equal_by_label() {
    let params =
        vec![Param::new("from", ["Utf8", "Ascii"]), Param::new("to", ["Ascii", "Latin", "Utf8"])];
    check_valid(params, Expr::compare(Comparison::Eq, param(0), param(1)), &["02", "10"]);
}

#[test]
fn a_lookup_gives_values_another_meaning() {
    let is_some =
        Expr::Lookup(ParamId(0), [false, true, true].map(|flag| Some(Scalar::Bool(flag))).to_vec());
    check_valid(vec![Param::new("limit", ["None", "Some(1)", "Some(9)"])], is_some, &["1", "2"]);
}

#[test]
fn a_fault_is_an_error_only_where_nothing_guards_it() {
    let divides = || {
        Expr::compare(Comparison::Eq, Expr::arithmetic(Arithmetic::Rem, param(0), param(1)), int(0))
    };
    let error = Space::new(numbered(&[1, 2]), vec![Rule::require(divides())]).unwrap_err();
    assert_eq!(
        error,
        SpaceError::Fault { rule: RuleId(0), fault: Fault::DivisionByZero, at: interaction("?0") }
    );
    check_valid(numbered(&[2, 3]), Expr::All(vec![!is(1, 0), divides()]), &["01", "02", "11"]);
    check_valid(numbered(&[2, 3]), Expr::Any(vec![is(1, 0), !divides()]), &["00", "10", "12"]);
    assert_eq!(requiring(&[2, 3], [divides(), !is(1, 0)]).count_valid_rows(), RowCount::Exactly(3));
}

#[test]
fn each_fault_is_named() {
    let fault = |expr: Expr| match Space::new(
        vec![Param::new("side", ["Left", "Right"])],
        vec![Rule::forbid(expr)],
    ) {
        Err(SpaceError::Fault { fault, .. }) => fault,
        other => panic!("{other:?}"),
    };
    assert_eq!(fault(Expr::compare(Comparison::Lt, param(0), int(1))), Fault::Type);
    assert_eq!(fault(param(0)), Fault::NotBoolean);
    assert_eq!(
        fault(Expr::compare(
            Comparison::Eq,
            Expr::arithmetic(Arithmetic::Shl, int(1), int(127)),
            int(0)
        )),
        Fault::Overflow
    );
}

#[test]
fn malformed_domains_are_refused() {
    let error = |params: Vec<Param>| Space::new(params, Vec::new()).unwrap_err();
    let twice = Param { invalid: vec![1.into()], ..Param::new("n", [0, 1]) };
    assert_eq!(
        error(vec![twice]),
        SpaceError::DuplicateValue { param: ParamId(0), value: ValueId(2) }
    );
    assert_eq!(
        error([numbered(&[2]), numbered(&[2])].concat()),
        SpaceError::DuplicateParam { param: ParamId(1) }
    );
    assert_eq!(error(numbered(&[2, 0])), SpaceError::NoValues { param: ParamId(1) });
    assert_eq!(
        error(numbered(&[MAX_VALUES + 1])),
        SpaceError::TooManyValues { param: ParamId(0), count: MAX_VALUES + 1 }
    );
    assert_eq!(error(Vec::new()), SpaceError::NoParams);
}

#[test]
fn a_goal_past_the_limit_says_which_strength_fits() {
    let space = requiring(&[10; 100], []);
    let error = Goal::new(&space, Strength::new(4).unwrap(), &[]).unwrap_err();
    assert_eq!(
        error,
        GoalError::TooLarge {
            interactions: 39_212_250_000,
            group: None,
            fits: Some(Strength::PAIRS)
        }
    );
    let error = Goal::new(&space, Strength::PAIRS, &[group(&[0, 1, 1], 3)]).unwrap_err();
    assert_eq!(
        error,
        GoalError::StrengthTooHigh { group: Some(0), strength: Strength::TRIPLES, params: 2 }
    );
}
