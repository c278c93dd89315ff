//! Groups under which a covering array might be invariant, and how promising each is.
//!
//! A group permutes the symbols, and the columns within runs of one length. The images of a few *starter* rows
//! cover an interaction if a starter holds any member of its orbit. Two kinds of small orbits are
//! left to extra rows: those within the symbols that stay fixed, and perhaps the constant ones.

use rustc_hash::FxHashSet;

use super::field::{Field, digits};
use crate::cover::block::count_interactions;
use crate::space::Cell;

type Permutation = Vec<usize>;

/// How a group acts on the symbols.
#[derive(Clone)]
pub(super) struct Symbols {
    pub generators: Vec<Permutation>,
    pub elements: Vec<Permutation>,
    /// The symbols from this one on stay fixed.
    moved: usize,
    spares_constants: bool,
}

#[derive(Clone)]
pub(super) struct Symmetry {
    pub strength: usize,
    pub columns: usize,
    /// The length of each run, and the order of the group on it. A column that is left over stays in place.
    pub run: usize,
    pub column_generators: Vec<Permutation>,
    pub symbols: Symbols,
    /// The orbits to cover in one set of columns.
    orbits: usize,
}

/// The largest group of symbols that is tried.
const MAX_ORDER: usize = 2_000;

impl Symbols {
    fn all(count: usize, strength: usize) -> Vec<Symbols> {
        let mut groups = Vec::new();
        for moved in (1..=count).rev().take(if strength == 2 { 1 + count.div_ceil(3) } else { 2 }) {
            let extend = |image: &dyn Fn(usize) -> usize| {
                (0..moved).map(image).chain(moved..count).collect::<Permutation>()
            };
            let mut generators: Vec<Vec<Permutation>> = (1..=moved)
                .filter(|&order| moved.is_multiple_of(order))
                .map(|order| vec![extend(&|symbol| symbol / order * order + (symbol + 1) % order)])
                .collect();
            if let Some(field) = Field::new(moved).filter(|_| moved > 2) {
                let shift = |by: usize| extend(&|symbol| field.add(symbol, by));
                generators
                    .push(vec![shift(1), extend(&|symbol| field.mul(symbol, field.powers[1]))]);
                if field.characteristic < moved {
                    generators.push(
                        field.powers[..moved.ilog(field.characteristic) as usize]
                            .iter()
                            .map(|&by| shift(by))
                            .collect(),
                    );
                }
            }
            // The projective group, whose last symbol is infinity.
            if let Some(field) = Field::new(moved - 1).filter(|_| moved > 3 && strength > 2) {
                let finite = |image: &dyn Fn(usize) -> usize| {
                    extend(&|x| if x == field.order { x } else { image(x) })
                };
                let invert = extend(&|x| {
                    if x % field.order == 0 { field.order - x } else { field.inverse(x) }
                });
                generators.push(vec![
                    finite(&|x| field.add(x, 1)),
                    finite(&|x| field.mul(x, field.powers[1])),
                    invert,
                ]);
            }
            for generators in generators {
                let Some(elements) = closure(&generators, count) else { continue };
                let with = |spares_constants| Symbols {
                    generators: generators.clone(),
                    elements: elements.clone(),
                    moved,
                    spares_constants,
                };
                groups.extend([with(false), with(true)]);
            }
        }
        groups
    }

    /// Whether extra rows cover these symbols, wherever they stand.
    pub fn spares(&self, symbols: &[usize]) -> bool {
        symbols.iter().all(|&symbol| symbol >= self.moved)
            || (self.spares_constants && symbols.iter().all(|&symbol| symbol == symbols[0]))
    }

    fn count_orbits(&self, strength: usize) -> usize {
        let count = self.elements[0].len();
        let mut seen = vec![false; count.pow(strength as u32)];
        let mut orbits = 0;
        for number in 0..seen.len() {
            if !seen[number] {
                let symbols: Vec<usize> = digits(number, count, strength).collect();
                orbits += usize::from(!self.spares(&symbols));
                for element in &self.elements {
                    seen[symbols
                        .iter()
                        .rev()
                        .fold(0, |image, &symbol| image * count + element[symbol])] = true;
                }
            }
        }
        orbits
    }
}

/// Generators of the cyclic group of order `run`, and of some metacyclic ones, acting on each run as on itself.
fn column_groups(columns: usize, run: usize) -> Vec<Vec<Permutation>> {
    let generators = |n: usize, twist: usize| {
        let on_runs = |image: &dyn Fn(usize, usize) -> usize| {
            let within =
                |column: usize| column / run * run + image(column % n, column % run / n) % run;
            (0..columns)
                .map(|column| if column < columns / run * run { within(column) } else { column })
                .collect()
        };
        let mut generators: Vec<Permutation> = vec![on_runs(&|i, j| j * n + (i + 1) % n)];
        generators.extend((n < run).then(|| on_runs(&|i, j| (j + 1) * n + i * twist % n)));
        generators
    };
    let mut groups = vec![generators(run, 1)];
    for (m, n) in (2..=run.isqrt()).filter(|&m| run.is_multiple_of(m)).map(|m| (m, run / m)) {
        let twisted = (2..n).rev().find(|&twist| (0..m).fold(1, |power, _| power * twist % n) == 1);
        groups.extend(
            n.is_multiple_of(m)
                .then_some(1)
                .into_iter()
                .chain(twisted)
                .map(|twist| generators(n, twist)),
        );
    }
    groups
}

fn closure(generators: &[Permutation], count: usize) -> Option<Vec<Permutation>> {
    let mut elements: Vec<Permutation> = vec![(0..count).collect()];
    let mut seen: FxHashSet<Permutation> = elements.iter().cloned().collect();
    let mut next = 0;
    while next < elements.len() && elements.len() <= MAX_ORDER {
        for generator in generators {
            let product: Permutation =
                elements[next].iter().map(|&symbol| generator[symbol]).collect();
            if seen.insert(product.clone()) {
                elements.push(product);
            }
        }
        next += 1;
    }
    (next == elements.len()).then_some(elements)
}

impl Symmetry {
    /// The groups for these columns, or for a few more.
    pub fn all(strength: usize, columns: usize, symbols: usize) -> Vec<Symmetry> {
        let mut all = Vec::new();
        for symbols in Symbols::all(symbols, strength) {
            let orbits = symbols.count_orbits(strength);
            for columns in columns..=columns + 2 {
                let fits = |&run: &usize| columns % run <= 1 && columns / run <= 4;
                for run in
                    (2..=columns).filter(fits).chain((symbols.elements.len() > 2).then_some(1))
                {
                    all.extend(column_groups(columns, run).into_iter().map(|column_generators| {
                        Symmetry {
                            strength,
                            columns,
                            run,
                            column_generators,
                            symbols: symbols.clone(),
                            orbits,
                        }
                    }));
                }
            }
        }
        all
    }

    pub fn symbol_count(&self) -> usize {
        self.symbols.elements[0].len()
    }

    /// The symbols that stay fixed.
    pub fn fixed_symbols(&self) -> std::ops::Range<usize> {
        self.symbols.moved..self.symbol_count()
    }

    /// The most starters that give fewer than `rows` together with the constant ones.
    pub fn starters_below(&self, rows: usize) -> usize {
        let constants = if self.symbols.spares_constants { self.symbols.moved } else { 0 };
        rows.saturating_sub(constants + 1) / (self.run * self.symbols.elements.len())
    }

    /// Every image of a row.
    pub fn images(&self, row: &[usize]) -> Vec<Vec<Cell>> {
        let moves = closure(&self.column_generators, self.columns).unwrap_or_default();
        let pairs = moves.iter().flat_map(|columns| {
            self.symbols.elements.iter().map(move |symbols| (columns, symbols))
        });
        pairs
            .map(|(columns, symbols)| {
                columns.iter().map(|&column| symbols[row[column]] as Cell).collect()
            })
            .collect()
    }

    /// The bits of luck that random starters need to cover everything, for each bit that they have
    /// to choose. Solutions abound well below 1, and above it exist only by some hidden structure.
    pub fn difficulty(&self, starters: usize) -> f64 {
        // The chance that so many draws from the orbits have hit each number of them.
        let mut chances = vec![0.0; self.orbits + 1];
        chances[0] = 1.0;
        for _ in 0..starters * self.run {
            for hit in (0..=self.orbits).rev() {
                let from_fewer = hit
                    .checked_sub(1)
                    .map_or(0.0, |fewer| chances[fewer] * (self.orbits - fewer) as f64);
                chances[hit] = (chances[hit] * hit as f64 + from_fewer) / self.orbits as f64;
            }
        }
        let sets = count_interactions(std::iter::repeat_n(1, self.columns), self.strength) as f64
            / self.run as f64;
        -log2(chances[self.orbits]) * sets / self.freedom(starters)
    }

    /// The bits in this many starters.
    pub fn freedom(&self, starters: usize) -> f64 {
        (starters * self.columns) as f64 * log2(self.symbol_count() as f64)
    }
}

/// By repeated squaring, since the library's logarithm may differ between platforms.
fn log2(number: f64) -> f64 {
    let exponent = |number: f64| (number.to_bits() >> 52) as f64 - 1023.0;
    let mantissa = f64::from_bits(number.to_bits() & ((1 << 52) - 1) | 1.0_f64.to_bits());
    exponent(number) + exponent((0..9).fold(mantissa, |power, _| power * power)) / 512.0
}
