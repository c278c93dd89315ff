#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
    Both,
}

pub fn pad(text: &str, side: Side, width: usize, trim: bool) -> String {
    assert!(width <= 80);
    let text = if trim { text.trim() } else { text };
    match side {
        Side::Left => format!("{text:>width$}"),
        Side::Right => format!("{text:<width$}"),
        Side::Both => format!("{text:^width$}"),
    }
}

#[test]
fn pads() {
    assert_eq!(pad("a", Side::Left, 2, false), " a");
    assert_eq!(pad("b ", Side::Right, 3, true), "b  ");
}
