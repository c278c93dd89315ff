//! Interpolates a function of one variable from samples.

use std::ops::{Add, Div, Mul, Sub};

/// How to estimate between samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The closest sample.
    Nearest,
    /// The line through the two samples around the point.
    Linear,
    /// The cubic through the four samples around the point.
    Cubic,
}

/// What to do with a point outside the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// Refuse it.
    Error,
    /// Move it to the nearer end.
    Clamp,
    /// Extend the outermost piece.
    Extrapolate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The slices differ in length, or hold too few samples for the method.
    BadSamples,
    /// The point lies outside the grid.
    OutOfRange,
    /// [`Method::Nearest`] cannot extrapolate.
    NoSlope,
}

/// `f32` or `f64`.
pub trait Real:
    Copy
    + PartialOrd
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
}

impl Real for f32 {}
impl Real for f64 {}

/// Estimates the function at `x` from its values `ys` on the ascending grid `xs`.
pub fn interpolate<T: Real>(
    xs: &[T],
    ys: &[T],
    x: T,
    method: Method,
    boundary: Boundary,
) -> Result<T, Error> {
    let points = if method == Method::Cubic { 4 } else { 2 };
    if xs.len() != ys.len() || xs.len() < points {
        return Err(Error::BadSamples);
    }
    let (first, last) = (xs[0], xs[xs.len() - 1]);
    let x = match boundary {
        Boundary::Extrapolate if method == Method::Nearest => return Err(Error::NoSlope),
        Boundary::Error if x < first || x > last => return Err(Error::OutOfRange),
        Boundary::Clamp if x < first => first,
        Boundary::Clamp if x > last => last,
        _ => x,
    };
    let below = xs.partition_point(|&known| known <= x);
    let start = below.saturating_sub(points / 2).min(xs.len() - points);
    let (xs, ys) = (&xs[start..start + points], &ys[start..start + points]);
    Ok(match method {
        Method::Nearest if x - xs[0] <= xs[1] - x => ys[0],
        Method::Nearest => ys[1],
        Method::Linear | Method::Cubic => polynomial_through(xs, ys, x),
    })
}

/// Neville's algorithm.
fn polynomial_through<T: Real>(xs: &[T], ys: &[T], x: T) -> T {
    let mut estimates = ys.to_vec();
    for span in 1..xs.len() {
        for i in 0..xs.len() - span {
            let (left, right) = (xs[i], xs[i + span]);
            estimates[i] =
                ((right - x) * estimates[i] + (x - left) * estimates[i + 1]) / (right - left);
        }
    }
    estimates[0]
}

/// The grid 0, 1, 2, 3, ...
pub fn uniform_grid<T: Real>(points: u16) -> Vec<T> {
    (0..points).map(|i| T::from(f32::from(i))).collect()
}

/// The grid 0, 1, 3, 6, ..., whose steps grow.
pub fn irregular_grid<T: Real>(points: u16) -> Vec<T> {
    (0..points).map(f32::from).map(|i| T::from(i * (i + 1.0) / 2.0)).collect()
}
