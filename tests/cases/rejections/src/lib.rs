pub fn split(length: usize, parts: usize, overlap: bool) -> Result<usize, &'static str> {
    match parts {
        0 => Err("no parts"),
        1 if overlap => Err("nothing to overlap"),
        _ => Ok(length / parts + usize::from(overlap)),
    }
}

#[test]
fn splits() {
    assert_eq!(split(8, 1, false), Ok(8));
    assert_eq!(split(8, 2, true), Ok(5));
}

#[test]
fn refuses_no_parts() {
    assert!(split(8, 0, false).is_err());
}

#[test]
#[should_panic]
fn refuses_a_lone_overlap() {
    split(8, 1, true).unwrap();
}

#[test]
fn never_looks_at_the_result() {
    let _ = split(8, 0, true);
}

#[test]
fn fails_for_a_reason_that_cannot_be_read() {
    assert!(split(8, std::env::args().count() / 9, true).is_err());
}
