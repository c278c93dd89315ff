//! Worked examples, whose figures come from enumeration and an exact solver.

use super::*;

fn fewest_cases(goal: &Goal, existing: &[Row]) -> usize {
    let suite = goal.generate(&Request { existing, ..Request::default() }).unwrap();
    assert!(suite.is_minimal(), "{suite:?}");
    suite.cases.len()
}

#[test]
fn an_audit_of_three_tests() {
    let space = requiring(&[3, 3, 2, 2], [!Expr::All(vec![is(0, 0), is(1, 2)])]);
    let rows = ["1000", "2200", "1110"].map(row);
    for (strength, feasible, excluded, covered, cases) in [(2, 36, 1, 16, 5), (3, 56, 4, 12, 13)] {
        let goal = goal(&space, strength);
        assert_eq!(
            (goal.measure(&rows).tally(), goal.excluded_count()),
            (Tally { feasible, covered }, excluded)
        );
        assert_eq!(fewest_cases(&goal, &rows), cases);
    }
}

#[test]
fn a_design_with_arithmetic_in_a_rule() {
    let params = vec![
        Param::new("window", [1, 3, 5]),
        Param::new("boundary", ["Clamp", "Reflect", "Periodic"]),
        Param::new("kernel", ["Box", "Triangle", "Gaussian"]),
        Param::new("n", [1, 4, 100]),
    ];
    let too_short = Expr::compare(
        Comparison::Le,
        param(3),
        Expr::arithmetic(Arithmetic::Div, param(0), int(2)),
    );
    let rules = [vec![is(0, 0), !is(2, 0)], vec![is(1, 1), too_short]]
        .map(|all| Rule::forbid(Expr::All(all)));
    let space = Space::new(params, rules.to_vec()).unwrap();
    let (pairs, triples) = (goal(&space, 2), goal(&space, 3));
    assert_eq!(space.count_valid_rows(), RowCount::Exactly(57));
    assert_eq!((pairs.feasible(), triples.feasible()), (52, 92));
    let by_the_first = Exclusion { rules: rule_ids(&[0]) };
    assert_eq!(
        pairs.excluded().collect::<Vec<_>>(),
        ["0?1?", "0?2?"].map(|pair| (interaction(pair), by_the_first.clone()))
    );
    let mixed = Goal::new(&space, Strength::PAIRS, &[group(&[0, 1, 3], 3)]).unwrap();
    assert_eq!([pairs, triples, mixed].map(|goal| fewest_cases(&goal, &[])), [11, 31, 25]);
}

#[test]
fn two_rules_imply_a_third() {
    let space = requiring(
        &[2, 2, 2],
        [(0, 1), (1, 2)].map(|(a, b)| Expr::compare(Comparison::Eq, param(a), param(b))),
    );
    let pairs = goal(&space, 2);
    assert_eq!((pairs.feasible(), pairs.excluded_count()), (6, 6));
    let implied: Vec<_> =
        pairs.excluded().filter(|(_, exclusion)| exclusion.is_implied()).collect();
    assert_eq!(
        implied,
        ["0?1", "1?0"].map(|pair| (interaction(pair), Exclusion { rules: rule_ids(&[0, 1]) }))
    );
}

#[test]
fn a_partial_row_earns_unless_its_unknown_value_could_break_a_rule() {
    let space = requiring(&[2, 2, 2], [!Expr::All(vec![is(0, 0), is(1, 0)])]);
    let covered = |row: Row| goal(&space, 2).measure([&row]).tally().covered;
    assert_eq!(space.judge(&row("?00")), Verdict::MayBreak(rule_ids(&[0])));
    assert_eq!(
        [row("?10"), row("?00"), row("?00").assume_valid(), row("00?").assume_valid()].map(covered),
        [1, 0, 1, 0]
    );
}
