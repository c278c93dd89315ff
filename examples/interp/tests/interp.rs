use interp::{Boundary, Method, Real, interpolate, irregular_grid, uniform_grid};

fn squares<T: Real>(xs: &[T]) -> Vec<T> {
    xs.iter().map(|&x| x * x).collect()
}

#[test]
fn linear_on_a_uniform_grid() {
    let xs = uniform_grid(8);
    let ys = squares(&xs);
    let y = interpolate(&xs, &ys, 2.5, Method::Linear, Boundary::Error);
    assert_eq!(y, Ok(6.5));
}

#[test]
fn cubic_extends_a_parabola() {
    let xs = uniform_grid(8);
    let ys = squares(&xs);
    let y = interpolate(&xs, &ys, 9.0, Method::Cubic, Boundary::Extrapolate);
    assert_eq!(y, Ok(81.0));
}

#[test]
fn clamping_holds_the_last_sample() {
    let xs = irregular_grid(8);
    let ys = squares(&xs);
    let y = interpolate(&xs, &ys, 30.0, Method::Linear, Boundary::Clamp);
    assert_eq!(y, Ok(784.0));
}
