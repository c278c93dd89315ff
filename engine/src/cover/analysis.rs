//! What each row, or each group of rows, adds to a suite.

use super::Goal;
use super::bits::{Bits, ones};
use super::block::Window;
use crate::space::{Interaction, Row};

/// What one group of rows covers and no other does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sole {
    pub count: u64,
    /// The first of them.
    pub interactions: Vec<Interaction>,
}

impl Goal {
    /// How many interactions the first row covers, the first two, and so on.
    pub fn prefix_curve<'a>(&self, rows: impl IntoIterator<Item = &'a Row>) -> Vec<u64> {
        let mut open: Vec<Bits> = self.required().cloned().collect();
        let mut covered = 0;
        let add = |row: &Row| {
            for (block, open) in self.blocks().iter().zip(&mut open).filter(|_| self.credits(row)) {
                block.scan(open, row.cells(), |Window { bits: held, .. }| {
                    covered += u64::from(held.count_ones());
                    held
                });
            }
            covered
        };
        rows.into_iter().map(add).collect()
    }

    /// For each group of rows, such as those of one test, what only it covers. At most `limit`
    /// interactions are listed for each.
    pub fn sole_coverage(&self, groups: &[Vec<Row>], limit: usize) -> Vec<Sole> {
        let groups: Vec<Vec<&Row>> = groups
            .iter()
            .map(|rows| rows.iter().filter(|row| self.credits(row)).collect())
            .collect();
        let mut soles = vec![Sole::default(); groups.len()];
        for (block, required) in self.blocks().iter().zip(self.required()) {
            let (mut unseen, mut once) = (required.clone(), required.clone());
            for rows in &groups {
                let mut first_seen = Vec::new();
                for row in rows {
                    block.scan(
                        &mut once,
                        row.cells(),
                        |Window { rank: at, bits: held, .. }| {
                            let new = held & unseen.window(at, 64);
                            unseen.flip(at, new);
                            first_seen.extend((new != 0).then_some((at, new)));
                            held
                        },
                    );
                }
                first_seen.into_iter().for_each(|(at, new)| once.flip(at, new));
            }
            for (rows, sole) in groups.iter().zip(&mut soles) {
                let mut ranks = Vec::new();
                for row in rows {
                    let room = ranks.len().saturating_add(limit);
                    block.scan(
                        &mut once,
                        row.cells(),
                        |Window { rank: at, bits: held, .. }| {
                            sole.count += u64::from(held.count_ones());
                            ranks.extend(ones(held).map(|bit| at + bit).take(room - ranks.len()));
                            held
                        },
                    );
                }
                ranks.sort_unstable();
                ranks.truncate(limit - sole.interactions.len());
                sole.interactions.extend(ranks.into_iter().map(|rank| block.interaction(rank)));
            }
        }
        soles
    }
}
