//! Shares a budget among the searches for structured arrays, favouring those that come closest.

use super::field::Field;
use super::starter::Starters;
use super::symmetry::Symmetry;
use super::{Array, Shape, linear};
use crate::cover::block::count_interactions;
use crate::cover::generate::problem::Rows;
use crate::cover::generate::random::Random;
use crate::cover::{Goal, Request, Strength};
use crate::space::{Cell, Param, Space};

/// The most interactions whose orbits are tabled, and the most sets of columns of a hash family.
const MAX_TABLE: u128 = 200_000;
const MAX_SYMBOLS: usize = 16;
/// The most table entries of all symmetries together.
const MAX_TABLED: u128 = 16_000_000;

/// Starters with more bits than this are no easier to find than a whole suite.
const MAX_FREEDOM: f64 = 400.0;

pub(crate) struct Hunt<'a> {
    shape: &'a Shape,
    columns: usize,
    /// The field for hash families, until one is not found.
    field: Option<Field>,
    leads: Vec<Lead>,
    tabled: u128,
    /// For each number of fixed symbols, a covering array on them.
    fillers: Vec<Array>,
    /// Only arrays with fewer rows are of interest.
    below: usize,
    random: Random,
}

struct Lead {
    symmetry: Symmetry,
    starters: usize,
    difficulty: f64,
    search: Option<Starters>,
    spent: u64,
    fewest_unmet: usize,
}

impl<'a> Hunt<'a> {
    /// `request` is for the small arrays that fill in the fixed symbols.
    pub fn new(shape: &'a Shape, request: &Request, random: Random) -> Self {
        let (strength, symbols, columns) = (shape.strength, shape.symbols(), shape.large_columns());
        let fits = |size| {
            strength > 1
                && columns > strength + 1
                && count_interactions(std::iter::repeat_n(size, columns), strength) <= MAX_TABLE
        };
        let field = shape
            .field_orders()
            .next()
            .filter(|_| strength > 2 && symbols > 2 && fits(1))
            .and_then(Field::new);
        let has_leads = (2..=MAX_SYMBOLS).contains(&symbols) && fits(symbols);
        let symmetries =
            if has_leads { Symmetry::all(strength, columns, symbols) } else { Vec::new() };
        let most_fixed =
            symmetries.iter().map(|symmetry| symmetry.fixed_symbols().len()).max().unwrap_or(0);
        let fillers = (0..=most_fixed)
            .map(|fixed| filler(strength, columns, fixed, request).unwrap_or_default())
            .collect();
        let lead = |symmetry| Lead {
            symmetry,
            starters: usize::MAX,
            difficulty: 0.0,
            search: None,
            spent: 0,
            fewest_unmet: 0,
        };
        Hunt {
            shape,
            columns,
            field,
            leads: symmetries.into_iter().map(lead).collect(),
            tabled: 0,
            fillers,
            below: usize::MAX,
            random,
        }
    }

    /// From now on, looks only for arrays of fewer rows. Returns whether anything is left to try.
    pub fn aim_below(&mut self, rows: usize) -> bool {
        self.below = self.below.min(rows);
        self.leads.retain_mut(|lead| {
            lead.aim_below(
                self.below.saturating_sub(self.fillers[lead.symmetry.fixed_symbols().len()].len()),
            )
        });
        self.field.is_some() || !self.leads.is_empty()
    }

    /// Partial rows from which to grow a suite, if an array turns up within the budget.
    pub fn run(&mut self, budget: u64) -> Option<Rows> {
        if let Some(field) = self.field.take() {
            let strength = self.shape.strength;
            let layers = (2..64)
                .take_while(|&layers| linear::size(field.order, strength, layers) < self.below)
                .last()?;
            let array = linear::hash_family(
                &field,
                strength,
                self.columns,
                layers,
                8 * budget,
                &mut self.random,
            )?;
            (self.below, self.field) = (array.len(), Some(field));
            return Some(self.shape.place(array));
        }
        let mut work = 0;
        while work < budget {
            let index = (0..self.leads.len())
                .min_by(|&a, &b| self.leads[a].staleness().total_cmp(&self.leads[b].staleness()))?;
            let lead = &mut self.leads[index];
            if lead.search.is_none() {
                let symmetry = &lead.symmetry;
                self.tabled += count_interactions(
                    std::iter::repeat_n(symmetry.symbol_count(), symmetry.columns),
                    symmetry.strength,
                );
                if self.tabled > MAX_TABLED {
                    self.leads.retain(|lead| lead.search.is_some());
                    continue;
                }
            }
            let search =
                lead.search.get_or_insert_with(|| Starters::new(&lead.symmetry, &mut work));
            if search.rows.len() != lead.starters {
                search.restart(lead.starters, &mut self.random);
            }
            let turn = (lead.spent / 2).clamp(200_000, 20_000_000).min(budget);
            let unmet = search.walk(turn, &mut self.random);
            lead.fewest_unmet = if lead.spent == 0 { unmet } else { unmet.min(lead.fewest_unmet) };
            lead.spent += turn;
            work += turn;
            if unmet == 0 {
                let (mut array, fixed) =
                    (search.develop(&lead.symmetry), lead.symmetry.fixed_symbols());
                array.extend(
                    self.fillers[fixed.len()]
                        .iter()
                        .map(|row| row.iter().map(|symbol| symbol + fixed.start as Cell).collect()),
                );
                lead.set_starters(lead.starters - 1);
                return Some(self.shape.place(array));
            }
        }
        None
    }
}

/// A covering array on a few symbols, from the generator itself.
fn filler(strength: usize, columns: usize, symbols: usize, request: &Request) -> Option<Array> {
    let params =
        (0..columns).map(|column| Param::new(column.to_string(), 0..symbols as i128)).collect();
    let goal =
        Goal::new(&Space::new(params, Vec::new()).ok()?, Strength::new(strength)?, &[]).ok()?;
    let suite = goal.generate(request).ok()?;
    Some(suite.cases.iter().map(|case| case.cells().to_vec()).collect())
}

impl Lead {
    /// Returns whether the lead is still worth following.
    fn aim_below(&mut self, rows: usize) -> bool {
        let starters = self.symmetry.starters_below(rows);
        if starters < self.starters {
            self.set_starters(starters);
        }
        // A small search space can be combed for a lucky exception, but only for so long.
        let freedom = self.symmetry.freedom(self.starters);
        let is_combed = freedom < 40.0 && self.spent >> freedom as u32 > 100;
        let hardest = match freedom {
            ..20.0 => 8.0,
            ..32.0 => 3.0,
            _ => 1.0,
        };
        self.starters > 0 && !is_combed && self.difficulty < hardest
    }

    fn set_starters(&mut self, starters: usize) {
        (self.starters, self.spent) = (starters, 0);
        let freedom = self.symmetry.freedom(starters);
        self.difficulty =
            if freedom < MAX_FREEDOM { self.symmetry.difficulty(starters) } else { f64::INFINITY };
        // A guess, until the first walk tells.
        self.fewest_unmet = (freedom * self.difficulty / 16.0) as usize;
    }

    /// The lead with the least goes next.
    fn staleness(&self) -> f64 {
        let distance = (2 + self.fewest_unmet) as f64;
        (self.spent as f64 + 200_000.0) * distance * distance * (0.2 + self.difficulty.min(1.0))
    }
}
