#[test]
fn pads_right() {
    for trim in [false, true] {
        assert_eq!(pad::pad("a", pad::Side::Right, 2, trim), "a ");
    }
}
