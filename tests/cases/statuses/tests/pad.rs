use pad::{Side, pad};

#[test]
fn counted() {
    assert_eq!(pad("a", Side::Left, 4, false), "   a");
}

#[test]
fn unknown_value() {
    pad("a", Side::Right, 4, std::env::var("TRIM").is_ok());
}

#[test]
fn unknown_value_could_break_the_rule() {
    pad("a", Side::Both, std::env::args().count(), true);
}

#[test]
fn outside_and_within_the_rule() {
    pad("a", Side::Both, 7, false);
}

#[test]
fn outside_and_against_the_rule() {
    pad("a", Side::Both, 0, true);
}

#[test]
fn settled_by_a_comment() {
    // covaudit: width = 1
    pad("a", Side::Left, std::env::args().count(), true);
}

#[test]
fn uncertain() {
    if std::env::var("CI").is_ok() {
        pad("a", Side::Right, 1, false);
    }
}

#[test]
fn pending() {
    pad("a", Side::Both, 4, true);
    todo!()
}

#[test]
#[should_panic]
fn panics() {
    pad("a", Side::Left, 99, true);
}

#[test]
fn forbidden() {
    pad("a", Side::Both, 1, false);
}

#[test]
#[ignore]
fn ignored() {
    pad("a", Side::Left, 1, false);
}
