//! What each row, or each group of rows, adds to a suite.

use super::Goal;
use super::bits::{Bits, ones};
use super::block::{Block, Window};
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
            if !self.credits(row) {
                return covered;
            }
            for (block, open) in self.blocks().iter().zip(&mut open) {
                block.scan(open, row.cells(), |window| {
                    covered += u64::from(window.bits.count_ones());
                    window.bits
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
            let mut once = not_shared(block, required, &groups);
            for (rows, sole) in groups.iter().zip(&mut soles) {
                let mut ranks = Vec::new();
                for row in rows {
                    let room = ranks.len().saturating_add(limit);
                    block.scan(&mut once, row.cells(), |Window { rank, bits, .. }| {
                        sole.count += u64::from(bits.count_ones());
                        ranks.extend(ones(bits).map(|bit| rank + bit).take(room - ranks.len()));
                        bits
                    });
                }
                ranks.sort_unstable();
                ranks.truncate(limit - sole.interactions.len());
                sole.interactions.extend(ranks.into_iter().map(|rank| block.interaction(rank)));
            }
        }
        soles
    }
}

/// The `required` interactions that at most one group has.
fn not_shared(block: &Block, required: &Bits, groups: &[Vec<&Row>]) -> Bits {
    let (mut unseen, mut once) = (required.clone(), required.clone());
    for rows in groups {
        // A group strikes out all that it has, and then puts back what it was the first to have.
        let mut first_seen = Vec::new();
        for row in rows {
            block.scan(&mut once, row.cells(), |Window { rank, bits, .. }| {
                let new = bits & unseen.window(rank, 64);
                unseen.flip(rank, new);
                first_seen.extend((new != 0).then_some((rank, new)));
                bits
            });
        }
        first_seen.into_iter().for_each(|(rank, new)| once.flip(rank, new));
    }
    once
}
