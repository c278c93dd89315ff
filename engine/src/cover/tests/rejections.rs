//! Coverage of invalid values and rejected combinations.

use super::*;

/// `p0` has the invalid values 2 and 3. Rule 1 reads it, rule 2 is rejected, and rule 3 bars `p1 == 2`.
fn rejections() -> (Space, Rejections) {
    let mut params = numbered(&[2, 3, 2]);
    params[0].invalid = vec![(-1).into(), (-2).into()];
    let rejected = Rule { rejected: true, ..Rule::forbid(Expr::All(vec![is(1, 0), is(2, 0)])) };
    let rules =
        vec![Rule::forbid(Expr::All(vec![is(0, 0), is(2, 0)])), rejected, Rule::forbid(is(1, 2))];
    let space = Space::new(params, rules).unwrap();
    (space.clone(), Rejections::new(&space).unwrap())
}

const FIRST: Cause = Cause::Invalid(ParamId(0), ValueId(2));
const SECOND: Cause = Cause::Invalid(ParamId(0), ValueId(3));
const RULE: Cause = Cause::Rule(RuleId(1));

#[test]
fn a_row_has_one_cause_or_none() {
    let (_, rejections) = rejections();
    let causes = ["210", "31?", "100", "200", "000", "221", "?00", "2?0", "111"]
        .map(|digits| rejections.cause_of(&row(digits)));
    assert_eq!(causes, [Some(FIRST), Some(SECOND), Some(RULE), None, None, None, None, None, None]);
}

#[test]
fn each_cause_is_paired_with_the_values_that_it_leaves_feasible() {
    let (space, rejections) = rejections();
    let coverage = rejections.measure([&row("210")]);
    let tally = |covered, feasible| Tally { feasible, covered };
    assert_eq!(
        coverage.by_cause().collect::<Vec<_>>(),
        [(FIRST, tally(2, 4)), (SECOND, tally(0, 4)), (RULE, tally(0, 3))]
    );
    assert_eq!(
        coverage.missing().next(),
        Some(Rejection { cause: FIRST, values: interaction("20?") })
    );
    assert_eq!(goal(&space, 2).measure([&row("210")]).tally().covered, 0);
}

#[test]
fn generated_rejections_complete_the_existing_ones() {
    let (_, rejections) = rejections();
    let existing = [row("210")];
    let cases =
        rejections.generate(&Request { existing: &existing, ..Request::default() }).unwrap();
    assert_eq!(
        cases.iter().map(|(cause, _)| *cause).collect::<Vec<_>>(),
        [FIRST, SECOND, SECOND, RULE]
    );
    assert!(cases.iter().all(|(cause, case)| rejections.cause_of(case) == Some(*cause)));
    assert!(
        rejections
            .measure(existing.iter().chain(cases.iter().map(|(_, case)| case)))
            .tally()
            .is_complete()
    );
}

#[test]
fn a_lone_parameter_needs_each_invalid_value_once() {
    let space =
        Space::new(vec![Param { invalid: vec![9.into()], ..Param::new("n", [0, 1]) }], Vec::new())
            .unwrap();
    let cases = Rejections::new(&space).unwrap().generate(&Request::default()).unwrap();
    assert_eq!(cases, [(FIRST, row("2"))]);
}
