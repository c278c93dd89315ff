pub fn either(a: bool, b: bool) -> bool {
    a || b
}

#[test]
fn neither() {
    assert!(!either(false, false));
}
