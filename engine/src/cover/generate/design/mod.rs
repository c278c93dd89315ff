//! Structured arrays for the largest parameters, from which a suite can be grown.
//!
//! They ignore the rules and may be incomplete: growing mends both, so nothing here bears on
//! correctness. Every array is computed when it is wanted.

mod field;
mod hunt;
mod linear;
mod starter;
mod symmetry;
#[cfg(test)]
mod tests;

pub(super) use hunt::Hunt;

use super::bound::binary_rows;
use super::problem::{Problem, Rows};
use crate::cover::block::Block;
use crate::space::{Cell, UNKNOWN};
use field::{Field, digits};

/// Rows of symbols, the first column for the largest parameter.
type Array = Vec<Vec<Cell>>;

/// The block that needs the most rows.
pub(super) struct Shape {
    strength: usize,
    /// Each with its number of values, the largest first.
    params: Vec<(usize, usize)>,
    width: usize,
}

impl Shape {
    pub fn new(problem: &Problem) -> Shape {
        let shape = |block: &Block| {
            let mut params: Vec<_> =
                block.params.iter().map(|&param| (param, problem.space.sizes()[param])).collect();
            params.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
            Shape { strength: block.strength, params, width: problem.width() }
        };
        problem.blocks.iter().map(shape).max_by_key(Shape::product).expect("a problem has a block")
    }

    /// The combinations of the largest parameters.
    fn product(&self) -> usize {
        self.params[..self.strength].iter().map(|&(_, size)| size).product()
    }

    /// The symbols of an array. A single larger parameter gets its further values by growing.
    fn symbols(&self) -> usize {
        self.params[1.min(self.params.len() - 1)].1
    }

    fn columns_with(&self, symbols: usize) -> usize {
        self.params.partition_point(|&(_, size)| size >= symbols)
    }

    /// The parameters that would be hard to add to an array afterwards.
    fn large_columns(&self) -> usize {
        self.columns_with((self.symbols() * 3 / 4 + 1).max(2))
    }

    /// Whether an array would settle only a small share of the parameters.
    pub fn is_narrow(&self) -> bool {
        8 * self.large_columns() < self.params.len()
    }

    fn field_orders(&self) -> impl Iterator<Item = usize> {
        (self.symbols()..).filter(|&order| field::characteristic(order).is_some())
    }

    /// The arrays that take no search and have fewer than `below` rows, yet enough to shape a suite, as partial rows.
    pub fn constructions(&self, below: usize) -> Vec<Rows> {
        let (strength, mut arrays) = (self.strength, Vec::new());
        if strength == 1 || self.params.len() == strength || self.symbols() == 1 {
            return arrays;
        }
        if self.large_columns() <= strength + 1 {
            arrays.push(self.with_sum());
        }
        let every_column = self.columns_with(2);
        if strength == 2 && self.symbols() == 2 {
            arrays.push(half_sets(every_column));
        }
        for order in self.field_orders().take(3).filter(|&order| order >= strength.max(3)) {
            let fits = |layers: usize| linear::size(order, strength, layers) < below;
            let Some(field) = fits(1).then(|| Field::new(order)).flatten() else { break };
            if strength == 2 || order + 2 >= self.large_columns() || order == self.symbols() {
                arrays.push(linear::orthogonal(&field, strength, every_column));
            }
            let layers = linear::product_layers(order, self.large_columns());
            for layers in
                (layers - 1..=layers).filter(|&layers| strength == 2 && layers > 1 && fits(layers))
            {
                arrays.push(linear::product(
                    &field,
                    every_column.min((order + 1) * order.pow(layers as u32 - 1)),
                ));
            }
            // A larger field only adds columns.
            if order >= every_column {
                break;
            }
        }
        arrays
            .into_iter()
            .filter(|array| (below / 2..below).contains(&array.len()))
            .map(|array| self.place(array))
            .collect()
    }

    /// Every combination of the largest parameters, and their sum for the next one.
    fn with_sum(&self) -> Array {
        let row = |mut number: usize| {
            let digit = |&(_, size): &(usize, usize)| {
                let digit = number % size;
                number /= size;
                digit
            };
            let mut symbols: Vec<usize> = self.params[..self.strength].iter().map(digit).collect();
            symbols.push(symbols.iter().sum::<usize>() % self.params[self.strength].1);
            symbols.into_iter().map(|symbol| symbol as Cell).collect()
        };
        (0..self.product()).map(row).collect()
    }

    /// A symbol that its parameter does not have leaves the cell free.
    fn place(&self, array: Array) -> Rows {
        let row = |symbols: Vec<Cell>| {
            let mut cells = vec![UNKNOWN; self.width];
            for (&(param, _), symbol) in self
                .params
                .iter()
                .zip(symbols)
                .filter(|&(&(_, size), symbol)| usize::from(symbol) < size)
            {
                cells[param] = symbol;
            }
            cells
        };
        array.into_iter().map(row).collect()
    }
}

/// The smallest array for the pairs of two-valued columns, after Kleitman, Spencer and Katona: the
/// first row is zero, and each column has its ones in a different half of the rows.
fn half_sets(columns: usize) -> Array {
    let rows = binary_rows(columns);
    let halves =
        (0..1_usize << (rows - 1)).filter(|set| set.count_ones() as usize == rows.div_ceil(2));
    let columns: Vec<Vec<usize>> =
        halves.take(columns).map(|set| digits(2 * set, 2, rows).collect()).collect();
    (0..rows).map(|row| columns.iter().map(|column| column[row] as Cell).collect()).collect()
}
