//! Sizes, determinism, cancelling and refusals of the generator.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

fn free(sizes: &[usize], strength: usize) -> Goal {
    goal(&requiring(sizes, []), strength)
}

#[test]
fn constructions_reach_the_bound() {
    let optimal = [
        (&[7; 8][..], 2, 49),
        (&[8; 9], 2, 64),
        (&[9; 10], 2, 81),
        (&[10; 3], 2, 100),
        (&[4; 6], 3, 64),
        (&[6; 4], 3, 216),
        (&[2; 126], 2, 10),
    ];
    for (sizes, strength, cases) in optimal {
        let suite = generate(&free(sizes, strength), Effort::Quick);
        assert_eq!((suite.cases.len(), suite.is_minimal()), (cases, true), "{sizes:?}");
    }
}

#[test]
fn a_product_of_arrays_serves_many_parameters() {
    assert!(generate(&free(&[5; 30], 2), Effort::Quick).cases.len() <= 45);
}

#[test]
fn the_suite_is_the_same_on_any_number_of_threads_and_follows_the_seed() {
    let goal = free(&[3, 3, 3, 3, 3, 3, 2], 2);
    let on = |threads: usize, seed: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| goal.generate(&Request { seed, ..Request::default() }).unwrap())
    };
    let alone = on(1, 7);
    assert_eq!(alone, on(4, 7));
    assert_ne!(alone.cases, on(1, 8).cases);
    assert_eq!(alone.cases.len(), 12);
}

#[test]
fn cancelling_returns_the_best_suite_so_far() {
    let (goal, cancel, reports) =
        (free(&[6; 6], 2), AtomicBool::new(false), Mutex::new(Vec::new()));
    let progress = |progress: Progress| {
        reports.lock().unwrap().push(progress);
        cancel.store(true, Ordering::Relaxed);
    };
    let suite = goal
        .generate(&Request {
            cancel: Some(&cancel),
            progress: Some(&progress),
            ..Request::default()
        })
        .unwrap();
    assert!(suite.interrupted && goal.measure(&suite.cases).tally().is_complete());
    assert_eq!(
        *reports.lock().unwrap(),
        [Progress { spent: 0.0, cases: suite.cases.len(), lower_bound: 36 }]
    );
}

#[test]
fn must_include_rows_come_first_unless_a_test_has_them() {
    let must_include = ["22?", "0??", "1?1", "01?"].map(row);
    let request =
        Request { existing: &[row("101")], must_include: &must_include, ..Request::default() };
    let cases = free(&[3, 3, 3], 2).generate(&request).unwrap().cases;
    assert!(cases[0].extends(&row("22?")) && cases[1].extends(&row("01?")));
    assert_eq!(cases.len(), 8);
}

#[test]
fn an_impossible_must_include_row_names_its_rules() {
    let goal = goal(&requiring(&[2, 2], [!is(1, 0), !is(0, 1)]), 2);
    let error = goal
        .generate(&Request { must_include: &[row("0?"), row("1?")], ..Request::default() })
        .unwrap_err();
    assert_eq!(
        error,
        GenerateError::Excluded { row: 1, exclusion: Exclusion { rules: rule_ids(&[1]) } }
    );
}

#[test]
fn too_many_cases_are_refused() {
    let too_many = |cases| Err(GenerateError::TooManyCases { cases, limit: MAX_CASES });
    assert_eq!(free(&[400, 400], 2).generate(&Request::default()), too_many(160_000));
    assert_eq!(
        free(&[300; 19], 2).generate(&Request::default()),
        Err(GenerateError::TooManyChoices { cases: 90_000, values: 5_700 })
    );
    assert_eq!(
        free(&[2; 40], 2).generate(&Request { exhaustive: true, ..Request::default() }),
        too_many(1 << 40)
    );
}
