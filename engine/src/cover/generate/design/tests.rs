//! The structured arrays do what they claim. A wrong one would only make suites larger, unnoticed.

use super::*;
use crate::cover::generate::grow::grow;
use crate::cover::generate::random::Random;
use crate::cover::{Effort, Goal, Request, Strength};
use crate::space::{Param, Row, Space};

fn uniform(strength: usize, columns: usize, symbols: i128) -> Goal {
    let params = (0..columns).map(|column| Param::new(column.to_string(), 0..symbols)).collect();
    Goal::new(&Space::new(params, Vec::new()).unwrap(), Strength::new(strength).unwrap(), &[])
        .unwrap()
}

fn check(goal: &Goal, array: Array, rows: usize) {
    let array: Vec<Row> = array.into_iter().map(Row::from_cells).collect();
    assert_eq!((array.len(), goal.measure(&array).tally().missing()), (rows, 0));
}

#[test]
fn fields_obey_their_laws() {
    let fields: Vec<Field> = (0..=27).filter_map(Field::new).collect();
    assert_eq!(fields.len(), 15);
    for field in fields {
        for a in 1..field.order {
            assert_eq!((field.add(a, field.neg(a)), field.mul(a, field.inverse(a))), (0, 1));
            for (b, c) in
                (0..field.order.pow(2)).map(|pair| (pair / field.order, pair % field.order))
            {
                assert_eq!(
                    field.mul(a, field.add(b, c)),
                    field.add(field.mul(a, b), field.mul(a, c))
                );
            }
        }
    }
}

#[test]
fn linear_arrays_cover() {
    let field = |order| Field::new(order).unwrap();
    check(&uniform(4, 6, 5), linear::orthogonal(&field(5), 4, 6), 625);
    check(&uniform(2, 36, 3), linear::product(&field(3), 36), 21);
    let family = linear::hash_family(&field(4), 3, 12, 2, 20_000_000, &mut Random::new(0));
    check(&uniform(3, 12, 4), family.unwrap(), 124);
}

#[test]
fn the_hunt_finds_starters() {
    for (goal, rows) in [(uniform(2, 10, 5), 36), (uniform(3, 11, 2), 12)] {
        let problem = Problem::new(&goal, &[], Vec::new());
        let shape = Shape::new(&problem);
        let mut hunt = Hunt::new(
            &shape,
            &Request { effort: Effort::Quick, ..Request::default() },
            Random::new(0),
        );
        assert!(hunt.aim_below(rows + 1));
        let start = hunt.run(100_000_000).unwrap();
        check(&goal, grow(&problem, &start, &mut Random::new(0)).unwrap(), rows);
    }
}
