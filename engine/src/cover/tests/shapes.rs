//! Shapes of rules that make generators stall or miscount. Each expected figure comes from counting.

use super::*;

fn check(goal: &Goal, feasible: u64, most_cases: usize) {
    assert_eq!(goal.feasible(), feasible);
    let cases = generate(goal, Effort::Quick).cases.len();
    assert!(cases <= most_cases, "{cases} cases");
}

fn sum(params: std::ops::Range<usize>) -> Expr {
    params.map(param).reduce(|sum, next| Expr::arithmetic(Arithmetic::Add, sum, next)).unwrap()
}

/// Parameter 0 is a switch. Twelve others have value 0, "not applicable", just when it is off.
fn switched() -> Space {
    let off = || (1..=12).map(|param| is(param, 0));
    let rule = Expr::if_else(
        is(0, 0),
        Expr::All(off().collect()),
        Expr::All(off().map(|off| !off).collect()),
    );
    requiring(&[&[2], &[3; 12][..]].concat(), [rule])
}

#[test]
fn one_switch_makes_a_dozen_others_not_applicable_and_the_reverse() {
    // One row with the switch off, and seven for the pairs of twelve two-valued parameters.
    check(&goal(&switched(), 2), 12 * 3 + 66 * 5, 8);
    assert!(goal(&switched(), 2).excluded().all(|(_, exclusion)| !exclusion.is_implied()));
}

#[test]
fn strength_one_obeys_rules() {
    check(&goal(&switched(), 1), 2 + 12 * 3, 3);
}

#[test]
fn rules_cross_a_stronger_group() {
    let goal = Goal::new(
        &switched(),
        Strength::PAIRS,
        &[group(&[1, 2, 3, 4], 3), group(&[2, 3, 4, 5], 3)],
    )
    .unwrap();
    check(&goal, 366 + 7 * 9, 10);
}

#[test]
fn a_long_chain_of_implications() {
    let space =
        requiring(&[2; 120], (1..120).map(|next| Expr::Any(vec![is(next - 1, 0), is(next, 1)])));
    // Each of the 119 steps needs its own row, as do all off and all on.
    check(&goal(&space, 2), 120 * 119 / 2 * 3, 121);
    let ends = [(ParamId(0), ValueId(1)), (ParamId(119), ValueId(0))].into_iter().collect();
    assert_eq!(space.exclusion(&ends).unwrap().rules.len(), 119);
}

#[test]
fn a_large_if_else_rule() {
    // Each mode fixes both digits of its own number.
    let arm = |rest, mode: usize| {
        Expr::if_else(is(0, mode), Expr::All(vec![is(1, mode / 8), is(2, mode % 8)]), rest)
    };
    let space = requiring(&[64, 8, 8, 2], [(0..64).fold(Expr::Const(Scalar::Bool(false)), arm)]);
    check(&goal(&space, 2), 3 * 64 + 128 + 2 * 16, 128);
}

#[test]
fn a_rule_far_wider_than_the_strength() {
    // Exactly two of thirty flags: every pair is feasible, and two that are on fill a row.
    check(
        &goal(&requiring(&[2; 30], [Expr::compare(Comparison::Eq, sum(0..30), int(2))]), 2),
        435 * 4,
        435,
    );
}

#[test]
fn rules_that_move_several_cells_together() {
    // Four runs of three equal parameters behave as four parameters, which nine rows cover.
    let equal = (1..12)
        .filter(|next| next % 3 > 0)
        .map(|next| Expr::compare(Comparison::Eq, param(next - 1), param(next)));
    check(&goal(&requiring(&[3; 12], equal), 2), 12 * 3 + 54 * 9, 9);
}

fn all_different(params: usize, values: usize) -> Result<Space, SpaceError> {
    let differ =
        |a| (0..a).map(move |b| Rule::require(Expr::compare(Comparison::Ne, param(a), param(b))));
    Space::new(numbered(&vec![values; params]), (0..params).flat_map(differ).collect())
}

#[test]
fn permutations() {
    check(&goal(&all_different(5, 5).unwrap(), 2), 10 * 20, 30);
}

#[test]
fn rules_beyond_the_solver_are_refused_in_bounded_work() {
    std::assert_matches!(all_different(14, 13), Err(SpaceError::TooHard { .. }));
}
