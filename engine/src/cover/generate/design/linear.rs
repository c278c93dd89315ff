//! Arrays from vectors over a finite field.
//!
//! A *layer* gives each column a vector of `strength` elements, and has a row for each such vector:
//! its dot product with the column's. Columns with independent vectors show every combination.
//! So layers make a covering array if each set of columns is independent in one of them.

use super::Array;
use super::field::{Field, digits};
use crate::cover::generate::random::Random;
use crate::space::Cell;

type Layer = Vec<Vec<usize>>;

/// The rows of this many layers.
pub(super) fn size(order: usize, strength: usize, layers: usize) -> usize {
    (order.saturating_pow(strength as u32) - order).saturating_mul(layers).saturating_add(order)
}

/// After the first layer every vector begins with 1, so the constant rows are left out there.
fn expand(field: &Field, strength: usize, layers: &[Layer]) -> Array {
    let mut rows = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        for number in if index == 0 { 0 } else { field.order }..field.order.pow(strength as u32) {
            let row: Vec<usize> = digits(number, field.order, strength).collect();
            let dot = |column: &Vec<usize>| {
                column.iter().zip(&row).fold(0, |sum, (&a, &b)| field.add(sum, field.mul(a, b)))
            };
            rows.push(layer.iter().map(|column| dot(column) as Cell).collect());
        }
    }
    rows
}

/// Bush's orthogonal array: the values of all polynomials of low degree, and their top coefficient.
pub(super) fn orthogonal(field: &Field, strength: usize, most_columns: usize) -> Array {
    let powers = |x: usize| {
        std::iter::successors(Some(1), |&power| Some(field.mul(power, x))).take(strength).collect()
    };
    let unit = |at: usize| (0..strength).map(|place| usize::from(place == at)).collect();
    let mut layer: Layer = (0..field.order).map(powers).collect();
    layer.push(unit(strength - 1));
    layer.extend((strength == 3 && field.characteristic == 2).then(|| unit(1)));
    layer.truncate(most_columns);
    expand(field, strength, &[layer])
}

/// The layers that [`product`] needs.
pub(super) fn product_layers(order: usize, columns: usize) -> usize {
    (0..).find(|&power| (order + 1) * order.pow(power) >= columns).expect("powers grow") as usize
        + 1
}

/// A product of orthogonal arrays, for pairs: each layer tells the columns apart by one digit of their number.
pub(super) fn product(field: &Field, columns: usize) -> Array {
    let order = field.order;
    let vector = |slope: usize| if slope == order { vec![0, 1] } else { vec![1, slope] };
    let mut layers =
        vec![(0..columns).map(|column| vector(column % (order + 1))).collect::<Layer>()];
    for place in 0..product_layers(order, columns) as u32 - 1 {
        layers.push(
            (0..columns)
                .map(|column| vector(column / (order + 1) / order.pow(place) % order))
                .collect(),
        );
    }
    expand(field, 2, &layers)
}

/// Searches for a covering perfect hash family: layers in which each set of columns is independent once.
///
/// It takes a set that no layer serves, and gives one of its columns the best vector in one layer.
pub(super) fn hash_family(
    field: &Field,
    strength: usize,
    columns: usize,
    layers: usize,
    budget: u64,
    random: &mut Random,
) -> Option<Array> {
    let points = field.order.pow(strength as u32 - 1);
    let vectors: Layer = (0..points)
        .map(|point| [1].into_iter().chain(digits(point, field.order, strength - 1)).collect())
        .collect();
    let mut chosen: Vec<Vec<usize>> =
        (0..layers).map(|_| (0..columns).map(|_| random.below(points)).collect()).collect();
    let mut matrix = vec![0; strength * strength];
    let mut is_independent = |layer: &[usize], set: &[usize]| {
        matrix
            .chunks_mut(strength)
            .zip(set)
            .for_each(|(row, &column)| row.copy_from_slice(&vectors[layer[column]]));
        has_full_rank(field, &mut matrix, strength)
    };
    let sets = subsets(columns, strength);
    let mut through = vec![Vec::new(); columns];
    let mut served = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        set.iter().for_each(|&column| through[column].push(index));
        served.push((0..layers).fold(0_u64, |mask, layer| {
            mask | u64::from(is_independent(&chosen[layer], set)) << layer
        }));
    }
    let (mut checks, work_per_check) = (sets.len() * layers, 2 * strength.pow(3));
    while ((checks * work_per_check) as u64) < budget {
        let unserved: Vec<usize> = (0..sets.len()).filter(|&set| served[set] == 0).collect();
        if unserved.is_empty() {
            let layer =
                |points: &Vec<usize>| points.iter().map(|&point| vectors[point].clone()).collect();
            return Some(expand(field, strength, &chosen.iter().map(layer).collect::<Vec<_>>()));
        }
        let column = sets[unserved[random.below(unserved.len())]][random.below(strength)];
        let layer = random.below(layers);
        let at_stake: Vec<usize> = through[column]
            .iter()
            .copied()
            .filter(|&set| served[set] & !(1 << layer) == 0)
            .collect();
        let (first, old) = (random.below(points), chosen[layer][column]);
        // Staying put is allowed only if every other vector is worse by more than a random margin.
        let margin = random.next().trailing_zeros() as usize / 3;
        let mut best = (at_stake.iter().filter(|&&set| served[set] == 0).count() + margin + 1, old);
        for point in (first..points).chain(0..first).filter(|&point| point != old) {
            chosen[layer][column] = point;
            let lost = at_stake
                .iter()
                .inspect(|_| checks += 1)
                .filter(|&&set| !is_independent(&chosen[layer], &sets[set]));
            let lost = lost.take(best.0).count();
            best = if lost < best.0 { (lost, point) } else { best };
        }
        chosen[layer][column] = best.1;
        for &set in through[column].iter().filter(|_| best.1 != old) {
            served[set] = served[set] & !(1 << layer)
                | u64::from(is_independent(&chosen[layer], &sets[set])) << layer;
        }
        checks += through[column].len() + sets.len() / work_per_check;
    }
    None
}

fn subsets(of: usize, size: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |sets, _| {
        let longer = |set: Vec<usize>| {
            (set.last().map_or(0, |last| last + 1)..of)
                .map(move |next| [&set[..], &[next]].concat())
        };
        sets.into_iter().flat_map(longer).collect()
    })
}

/// Gaussian elimination, which spoils the square matrix.
fn has_full_rank(field: &Field, matrix: &mut [usize], size: usize) -> bool {
    for row in 0..size {
        let (done, below) = matrix.split_at_mut((row + 1) * size);
        let pivots = &done[row * size..];
        let Some(pivot) = pivots.iter().position(|&entry| entry != 0) else { return false };
        for other in below.chunks_mut(size) {
            let factor = field.neg(field.mul(other[pivot], field.inverse(pivots[pivot])));
            other
                .iter_mut()
                .zip(pivots)
                .for_each(|(entry, &by)| *entry = field.add(*entry, field.mul(factor, by)));
        }
    }
    true
}
