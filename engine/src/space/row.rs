//! Rows and interactions: values for all parameters, and for a few.

use super::{ParamId, RuleId, ValueId};

/// A [`ValueId`] as the inner loops store it.
pub(crate) type Cell = u16;
pub(crate) const UNKNOWN: Cell = Cell::MAX;

fn cell(value: Option<ValueId>) -> Cell {
    value.map_or(UNKNOWN, |value| Cell::try_from(value.0).expect("a value id is within its domain"))
}

/// One value, known or not, for each parameter. Collect it from `ValueId`s or `Option<ValueId>`s.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row {
    cells: Vec<Cell>,
    is_vouched_for: bool,
}

impl Row {
    /// A row that knows no value.
    pub fn unknown(width: usize) -> Row {
        Row::from_cells(vec![UNKNOWN; width])
    }

    /// Vouches that its unknown values break no rule, as the caller may know of a value outside its
    /// domain. The row is then valid where it would be [`Verdict::MayBreak`].
    pub fn assume_valid(self) -> Row {
        Row { is_vouched_for: true, ..self }
    }

    pub(super) fn is_vouched_for(&self) -> bool {
        self.is_vouched_for
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn get(&self, param: ParamId) -> Option<ValueId> {
        Some(self.cells[param.0]).filter(|&cell| cell != UNKNOWN).map(|cell| ValueId(cell.into()))
    }

    pub fn set(&mut self, param: ParamId, value: Option<ValueId>) {
        self.cells[param.0] = cell(value);
    }

    /// The known values, in the order of parameters.
    pub fn known(&self) -> impl Iterator<Item = (ParamId, ValueId)> + '_ {
        (0..self.cells.len()).map(ParamId).filter_map(|param| Some((param, self.get(param)?)))
    }

    pub fn is_complete(&self) -> bool {
        !self.cells.contains(&UNKNOWN)
    }

    /// Whether it has all these values. Rules are not consulted.
    pub fn holds(&self, interaction: &Interaction) -> bool {
        interaction.values().iter().all(|&(param, value)| self.get(param) == Some(value))
    }

    /// Whether it has every value that `other` knows.
    pub fn extends(&self, other: &Row) -> bool {
        self.cells
            .iter()
            .zip(&other.cells)
            .all(|(&ours, &theirs)| theirs == UNKNOWN || ours == theirs)
    }

    pub(crate) fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub(crate) fn from_cells(cells: Vec<Cell>) -> Row {
        Row { cells, is_vouched_for: false }
    }
}

impl<V: Into<Option<ValueId>>> FromIterator<V> for Row {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Row {
        Row::from_cells(values.into_iter().map(|value| cell(value.into())).collect())
    }
}

/// Values for some parameters, in the order of parameters. Collect it from `(ParamId, ValueId)`s;
/// of two values for one parameter the first is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interaction(Vec<(ParamId, ValueId)>);

impl Interaction {
    pub fn values(&self) -> &[(ParamId, ValueId)] {
        &self.0
    }

    /// The partial row that knows just these values.
    pub fn to_row(&self, width: usize) -> Row {
        let mut row = Row::unknown(width);
        self.0.iter().for_each(|&(param, value)| row.set(param, Some(value)));
        row
    }
}

impl FromIterator<(ParamId, ValueId)> for Interaction {
    fn from_iter<I: IntoIterator<Item = (ParamId, ValueId)>>(values: I) -> Interaction {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_by_key(|&(param, _)| param);
        values.dedup_by_key(|&mut (param, _)| param);
        Interaction(values)
    }
}

/// How a row stands with the rules. Only a valid row earns coverage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It obeys every rule, whatever its unknown values are.
    Valid,
    /// An unknown value could break these rules.
    MayBreak(Vec<RuleId>),
    /// It breaks these rules, whatever its unknown values are.
    Breaks(Vec<RuleId>),
    /// These parameters have invalid values.
    Invalid(Vec<ParamId>),
}
