//! How one combination of values stands in a space.

use super::{AuditRow, Earns, SpaceAudit};
use crate::space::{Exclusion, Interaction, Row};

#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    pub values: Interaction,
    pub standing: Standing<'a>,
    /// The other rows that have the values: they earn nothing for them, or only rejections.
    pub others: Vec<&'a AuditRow>,
}

#[derive(Clone, Debug)]
pub enum Standing<'a> {
    Covered(Vec<&'a AuditRow>),
    /// This valid case would cover it. It keeps what it can of the nearest existing row.
    Missing(Row),
    Excluded(Exclusion),
    /// One of the values must be refused.
    Invalid,
}

impl SpaceAudit {
    pub fn explain(&self, values: Interaction) -> Explanation<'_> {
        let space = self.space();
        let holders = self.rows.iter().filter(|row| row.values.holds(&values));
        let (covering, others): (Vec<_>, Vec<_>) =
            holders.partition(|row| row.earns == Earns::Interactions);
        let standing =
            if values.values().iter().any(|&(param, value)| space.param(param).is_invalid(value)) {
                Standing::Invalid
            } else if covering.is_empty() {
                let differences = |row: &&Row| {
                    values
                        .values()
                        .iter()
                        .filter(|&&(param, value)| row.get(param) != Some(value))
                        .count()
                };
                let nearest = self.earning().map(|row| &row.values).min_by_key(differences);
                space
                    .complete(&values.to_row(space.params().len()), nearest)
                    .map_or_else(Standing::Excluded, Standing::Missing)
            } else {
                Standing::Covered(covering)
            };
        Explanation { values, standing, others }
    }
}
