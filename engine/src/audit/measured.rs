//! One space as an audit leaves it: its rows, their coverage, and its gate.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::discover::{Declared, Source};
use super::{AuditRow, Earns, Origin, Ratchet, Status};
use crate::config::{Lints, Model, Percent, SpaceConfig};
use crate::cover::{Coverage, Goal, RejectionCoverage, Tally};
use crate::scan::{Call, CellValue, Subject, SubjectScan, TestKind};
use crate::space::{ParamId, Row, Space};
use crate::text::Location;

#[derive(Clone, Debug)]
pub struct SpaceAudit {
    /// As written, with the places of its name, parameters, values, rules and template.
    pub config: Arc<SpaceConfig>,
    /// The same `Arc` from audit to audit while the config and the domains stay the same.
    pub model: Arc<Model>,
    /// The package that defines its target, or else the one whose config declares it.
    pub package: Option<String>,
    /// What the scanner was asked.
    pub subject: Option<Subject>,
    /// `None` without a `call`.
    pub scan: Option<SubjectScan>,
    /// One for each call of `scan`, in their order, and then the declared ones.
    pub rows: Vec<AuditRow>,
    /// Of the rows that earn interactions.
    pub coverage: Coverage,
    /// How many of the covered interactions rest on declared rows alone.
    pub declared: u64,
    pub rejections: RejectionCoverage,
    pub fail_under: Option<Percent>,
    /// How its gaps compare with the baseline's, if one was given.
    pub ratchet: Option<Ratchet>,
    pub lints: Lints,
    /// Its config is no file, but was inferred from the code.
    pub inferred: bool,
}

/// What some of the rows cover by themselves.
#[derive(Clone, Debug)]
pub struct Share<K> {
    pub key: K,
    pub rows: usize,
    pub covered: u64,
}

impl SpaceAudit {
    pub(super) fn new(
        config: Arc<SpaceConfig>,
        model: Arc<Model>,
        declared: &Declared,
        scan: Option<SubjectScan>,
    ) -> Self {
        let rows = config.judge(&model, scan.as_ref().map_or(&[], |scan| &scan.calls));
        let earning = |earns| rows.iter().filter(move |row| row.earns == earns);
        let coverage = model.goal.measure(earning(Earns::Interactions).map(|row| &row.values));
        let proved: Vec<_> =
            earning(Earns::Interactions).filter(|row| row.status != Status::Declared).collect();
        let proved = match proved.len() {
            0 => 0,
            all if all == earning(Earns::Interactions).count() => coverage.tally().covered,
            _ => model.goal.measure(proved.iter().map(|row| &row.values)).tally().covered,
        };
        Self {
            package: scan.as_ref().map(|scan| &scan.package).or(declared.package.as_ref()).cloned(),
            declared: coverage.tally().covered - proved,
            rejections: model.rejections.measure(earning(Earns::Rejections).map(|row| &row.values)),
            fail_under: config.fail_under.or(declared.settings.fail_under),
            lints: declared.settings.lints,
            subject: declared.subject(),
            inferred: declared.source == Source::Inferred,
            ratchet: None,
            config,
            model,
            scan,
            rows,
            coverage,
        }
    }

    pub fn name(&self) -> &str {
        &self.config.name.text
    }

    pub fn space(&self) -> &Space {
        &self.model.space
    }

    pub fn goal(&self) -> &Goal {
        &self.model.goal
    }

    pub fn tally(&self) -> Tally {
        self.coverage.tally()
    }

    /// Its name in its config or, if it was inferred, the name of its first target.
    pub fn at(&self) -> &Location {
        let target =
            self.scan.as_ref().filter(|_| self.inferred).and_then(|scan| scan.targets.first());
        target.unwrap_or(&self.config.name.at)
    }

    pub fn call(&self, row: &AuditRow) -> Option<&Call> {
        let Origin::Call(index) = row.origin else { return None };
        self.scan.as_ref().map(|scan| &scan.calls[index])
    }

    /// Where a row stands: the line of its test that leads to the call, or its entry in `rows`.
    pub fn place(&self, row: &AuditRow) -> &Location {
        match (row.origin, self.call(row)) {
            (Origin::Declared(index), _) => &self.config.rows[index].at,
            (_, Some(call)) => call.via.first().unwrap_or(&call.at),
            (_, None) => self.at(),
        }
    }

    /// A row's value as the config spells it or, outside its domain, as Rust source.
    pub fn spelling<'a>(&'a self, row: &AuditRow, param: ParamId) -> Option<&'a str> {
        match self.call(row).map(|call| &call.cells[param.0].value) {
            Some(CellValue::Outside(source)) => Some(source),
            _ => row.values.get(param).map(|value| self.space().label(param, value)),
        }
    }

    /// The rows that earn interactions.
    pub fn earning(&self) -> impl Iterator<Item = &AuditRow> + Clone {
        self.rows.iter().filter(|row| row.earns == Earns::Interactions)
    }

    /// The rows that earn, by test, in the order of first appearance. A declared row stands alone.
    pub fn by_test(&self) -> Vec<Vec<&AuditRow>> {
        let rows: Vec<_> = self.earning().collect();
        let same_test = |one: &&AuditRow, other: &&AuditRow| {
            self.call(one)
                .zip(self.call(other))
                .is_some_and(|(one, other)| Arc::ptr_eq(&one.test, &other.test))
        };
        rows.chunk_by(same_test).map(<[_]>::to_vec).collect()
    }

    pub fn by_package(&self) -> Vec<Share<&str>> {
        self.shares(|call| call.test.package.as_str())
    }

    pub fn by_kind(&self) -> Vec<Share<TestKind>> {
        self.shares(|call| call.test.kind)
    }

    fn shares<'a, K: Ord>(&'a self, key: impl Fn(&'a Call) -> K) -> Vec<Share<K>> {
        let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
        for (row, call) in self.earning().filter_map(|row| Some((row, self.call(row)?))) {
            groups.entry(key(call)).or_default().push(&row.values);
        }
        let share = |(key, rows): (K, Vec<&Row>)| Share {
            key,
            rows: rows.len(),
            covered: self.goal().measure(rows).tally().covered,
        };
        groups.into_iter().map(share).collect()
    }

    /// How many more interactions `fail-under` asks for.
    pub fn shortfall(&self) -> u64 {
        self.short_of(self.tally())
    }

    /// How many more rejections it asks for. Only calls can cover them, so without a `call` none.
    pub fn rejection_shortfall(&self) -> u64 {
        if self.scan.is_some() { self.short_of(self.rejections.tally()) } else { 0 }
    }

    fn short_of(&self, tally: Tally) -> u64 {
        self.fail_under
            .map_or(0, |percent| percent.of(tally.feasible).saturating_sub(tally.covered))
    }

    /// Whether it meets its `fail-under`, and has no gap that the baseline lacks.
    pub fn passes_gate(&self) -> bool {
        self.shortfall() == 0
            && self.rejection_shortfall() == 0
            && self.ratchet.as_ref().is_none_or(|ratchet| ratchet.new == 0)
    }
}
