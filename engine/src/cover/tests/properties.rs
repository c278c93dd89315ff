//! Compares the library with enumeration on seeded random spaces, at every strength.

use std::collections::BTreeSet;

use super::brute_force::{Dice, Truth, can_cover, interactions};
use super::*;

fn for_each_goal(seeds: u64, most_params: usize, mut check: impl FnMut(&Truth, &Goal, &mut Dice)) {
    for seed in 0..seeds {
        let mut dice = Dice::new(seed);
        let truth = Truth::random(&mut dice, most_params);
        let Ok(space) = truth.space() else { continue };
        let width = truth.sizes.len();
        for strength in 1..=width {
            let random_group = |dice: &mut Dice| {
                let params: Vec<usize> =
                    (0..width).filter(|&param| param == 0 || dice.below(4) > 0).collect();
                group(&params, params.len().min(strength + dice.below(3)))
            };
            let groups: Vec<Group> = (0..dice.below(3)).map(|_| random_group(&mut dice)).collect();
            check(
                &truth,
                &Goal::new(&space, Strength::new(strength).unwrap(), &groups).unwrap(),
                &mut dice,
            );
        }
    }
}

fn some_rows(truth: &Truth, dice: &mut Dice) -> Vec<Row> {
    (0..dice.below(8)).map(|index| dice.row(&truth.sizes, index % 3 == 2)).collect()
}

fn covered(truth: &Truth, goal: &Goal, rows: &[Row]) -> BTreeSet<Interaction> {
    interactions(goal, rows.iter().filter(|row| truth.earns(row)))
}

#[test]
fn spaces_know_their_valid_rows_and_idle_rules() {
    let mut empty = 0;
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let truth = Truth::random(&mut dice, 5);
        let space = match truth.space() {
            Ok(space) => space,
            Err(SpaceError::NoValidRow { rules }) => {
                truth.assert_minimal(&rules, &interaction(""));
                empty += 1;
                continue;
            }
            Err(error) => panic!("{error} in {truth:?}"),
        };
        let valid = truth.valid_rows();
        assert_eq!(space.count_valid_rows(), RowCount::Exactly(valid.len() as u128));
        assert_eq!(space.valid_rows(valid.len() - 1), None);
        assert_eq!(space.valid_rows(valid.len()).as_ref(), Some(&valid));
        for (row, broken) in &truth.rows {
            assert_eq!(
                space.judge(row),
                if broken.is_empty() { Verdict::Valid } else { Verdict::Breaks(broken.clone()) }
            );
        }
        let idle = (0..truth.rules.len()).map(RuleId).filter_map(|rule| {
            let never = truth.rows.iter().all(|(_, broken)| !broken.contains(&rule));
            let is_idle = truth.rows.iter().all(|(_, broken)| broken != &[rule]);
            is_idle.then_some((rule, if never { Idle::NeverBroken } else { Idle::Redundant }))
        });
        assert_eq!(space.idle_rules(), idle.collect::<Vec<_>>());
        let partial = dice.row(&truth.sizes, true);
        assert_eq!(space.judge(&partial) == Verdict::Valid, truth.earns(&partial));
        match space.complete(&partial, None) {
            Ok(row) => assert!(valid.contains(&row) && row.extends(&partial)),
            Err(exclusion) => truth.assert_minimal(&exclusion.rules, &partial.known().collect()),
        }
    }
    assert!((20..250).contains(&empty), "{empty} spaces without a valid row");
}

#[test]
fn feasibility_is_exact_and_exclusions_are_minimal() {
    let mut implied = 0;
    for_each_goal(250, 6, |truth, goal, _| {
        let feasible = interactions(goal, &truth.valid_rows());
        let excluded = &interactions(goal, truth.rows.iter().map(|(row, _)| row)) - &feasible;
        assert_eq!(
            (goal.feasible(), goal.excluded_count()),
            (feasible.len() as u64, excluded.len() as u64)
        );
        assert_eq!(goal.measure([]).missing().collect::<BTreeSet<_>>(), feasible);
        for (values, exclusion) in goal.excluded().take(60) {
            assert!(excluded.contains(&values));
            truth.assert_minimal(&exclusion.rules, &values);
            let is_forbidden =
                (0..truth.rules.len()).any(|rule| truth.excludes(&[RuleId(rule)], &values));
            assert_eq!(exclusion.is_implied(), !is_forbidden);
            implied += usize::from(!is_forbidden);
        }
    });
    assert!(implied > 50, "only {implied} implied exclusions");
}

#[test]
fn coverage_and_its_analyses_are_exact() {
    for_each_goal(200, 5, |truth, goal, dice| {
        let (rows, feasible) = (some_rows(truth, dice), interactions(goal, &truth.valid_rows()));
        let (coverage, held) = (goal.measure(&rows), covered(truth, goal, &rows));
        assert_eq!(
            coverage.tally(),
            Tally { feasible: feasible.len() as u64, covered: held.len() as u64 }
        );
        assert_eq!(coverage.missing().collect::<BTreeSet<_>>(), &feasible - &held);
        for values in interactions(goal, [&dice.row(&truth.sizes, false)]) {
            let status = match (held.contains(&values), feasible.contains(&values)) {
                (true, _) => Status::Covered,
                (_, true) => Status::Missing,
                _ => Status::Excluded,
            };
            assert_eq!(coverage.status(&values), status);
            assert_eq!(coverage.is_missing(&values), status == Status::Missing);
            if let &[a, b] = values.values() {
                assert_eq!(coverage.pair_matrix().unwrap().status(b, a), status);
            }
        }
        let curve: Vec<u64> =
            (1..=rows.len()).map(|end| covered(truth, goal, &rows[..end]).len() as u64).collect();
        assert_eq!(goal.prefix_curve(&rows), curve);
        let groups: Vec<Vec<Row>> = rows.chunks(2).map(<[Row]>::to_vec).collect();
        for (index, sole) in goal.sole_coverage(&groups, 3).into_iter().enumerate() {
            let own = &held
                - &covered(
                    truth,
                    goal,
                    &[&groups[..index], &groups[index + 1..]].concat().concat(),
                );
            assert_eq!((sole.count, sole.interactions.len()), (own.len() as u64, own.len().min(3)));
            assert!(sole.interactions.iter().all(|values| own.contains(values)));
        }
    });
}

#[test]
fn suites_are_valid_complete_pinned_and_ordered() {
    for_each_goal(200, 6, |truth, goal, dice| {
        let (existing, valid) = (some_rows(truth, dice), truth.valid_rows());
        let mut must_include: Vec<Row> =
            (0..dice.below(3)).map(|_| dice.row(&truth.sizes, true)).collect();
        must_include.retain(|pin| valid.iter().any(|row| row.extends(pin)));
        let (exhaustive, seed) = (dice.below(8) == 0, dice.below(100) as u64);
        let request = Request {
            existing: &existing,
            must_include: &must_include,
            exhaustive,
            effort: Effort::Quick,
            seed,
            ..Request::default()
        };
        let Suite { cases, bound, .. } = goal.generate(&request).unwrap();
        assert!(cases.iter().all(|case| valid.contains(case)) && bound.cases <= cases.len());
        let mut held = covered(truth, goal, &existing);
        assert_eq!(&held | &interactions(goal, &cases), interactions(goal, &valid));
        let first = cases.iter().take(must_include.len());
        let early: Vec<&Row> =
            existing.iter().filter(|row| truth.earns(row)).chain(first).collect();
        assert!(must_include.iter().all(|pin| early.iter().any(|row| row.extends(pin))));
        if exhaustive {
            let new: BTreeSet<&Row> = valid.iter().filter(|row| !existing.contains(row)).collect();
            assert_eq!((cases.len(), cases.iter().collect()), (new.len(), new));
        }
        let sets: Vec<_> = cases.iter().map(|case| interactions(goal, [case])).collect();
        for (index, set) in sets.iter().enumerate().take(12) {
            let gain = |set: &BTreeSet<Interaction>| set.difference(&held).count();
            assert!(
                index < must_include.len()
                    || sets[index..].iter().all(|later| gain(later) <= gain(set))
            );
            held.extend(set.iter().cloned());
        }
    });
}

#[test]
fn small_suites_are_the_smallest_and_their_bounds_hold() {
    let mut searched = 0;
    for_each_goal(500, 5, |truth, goal, dice| {
        let existing = some_rows(truth, dice);
        let missing: Vec<Interaction> = goal.measure(&existing).missing().collect();
        if missing.len() > 36 {
            return;
        }
        let suite = goal.generate(&Request { existing: &existing, ..Request::default() }).unwrap();
        let mask = |row: &Row| {
            missing.iter().fold(0, |mask, values| mask << 1 | u128::from(row.holds(values)))
        };
        let sets: BTreeSet<u128> = truth.valid_rows().iter().map(mask).collect();
        let sets: Vec<u128> = sets
            .iter()
            .copied()
            .filter(|&set| sets.iter().all(|&other| other == set || set & !other != 0))
            .collect();
        assert!(suite.is_minimal(), "{suite:?} for {truth:?}");
        if (1..=7).contains(&suite.cases.len()) {
            assert!(
                !can_cover((1 << missing.len()) - 1, &sets, suite.cases.len() - 1),
                "{suite:?} for {truth:?}"
            );
            searched +=
                usize::from(matches!(suite.bound.proof, Proof::Conflicts(_) | Proof::Search));
        }
        if let Proof::Conflicts(conflicts) = &suite.bound.proof {
            assert!(
                conflicts.len() == suite.bound.cases
                    && conflicts.iter().all(|values| missing.contains(values))
            );
            assert!(
                truth.valid_rows().iter().all(|row| conflicts
                    .iter()
                    .filter(|values| row.holds(values))
                    .count()
                    <= 1)
            );
        }
    });
    assert!(searched > 10, "only {searched} bounds took more than counting");
}
