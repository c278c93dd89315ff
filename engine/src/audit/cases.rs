//! The cases that complete a space, as `generate`, `fix` and the editor all ask for them.

use rustc_hash::FxHashSet;

use super::{AuditRow, Earns, SpaceAudit, Status};
use crate::cover::{Cause, GenerateError, Request, Suite};
use crate::space::{Row, Verdict};

/// Which rows the new cases build on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Scratch,
    /// The rows that earn.
    Earning,
    /// Those, and the pending ones, which need no second test.
    WithPending,
}

#[derive(Clone, Debug)]
pub struct Cases {
    /// The distinct rows that the cases build on, in their order.
    pub existing: Vec<Row>,
    pub suite: Suite,
    /// The cases that must fail, each for one cause.
    pub rejections: Vec<(Cause, Row)>,
    /// The suite is every valid row that is not among the existing ones.
    pub is_exhaustive: bool,
}

impl SpaceAudit {
    /// `request` gives the effort, seed and the like. Its rows are taken from the space.
    pub fn cases(&self, start: Start, request: Request) -> Result<Cases, GenerateError> {
        let rows = |earns: Earns| {
            let is_pending = |row: &AuditRow| {
                row.status == Status::Pending
                    && (row.verdict == Verdict::Valid) == (earns == Earns::Interactions)
            };
            let counts = |row: &&AuditRow| match start {
                Start::Scratch => false,
                Start::Earning => row.earns == earns,
                Start::WithPending => row.earns == earns || is_pending(row),
            };
            let mut seen = FxHashSet::default();
            self.rows
                .iter()
                .filter(counts)
                .map(|row| &row.values)
                .filter(|&row| seen.insert(row))
                .cloned()
                .collect::<Vec<_>>()
        };
        let (existing, failing) = (rows(Earns::Interactions), rows(Earns::Rejections));
        let suite = self.goal().generate(&Request {
            existing: &existing,
            must_include: &self.model.must_include,
            ..request
        })?;
        let rejections =
            self.model.rejections.generate(&Request { existing: &failing, ..request })?;
        Ok(Cases { existing, suite, rejections, is_exhaustive: request.exhaustive })
    }
}
