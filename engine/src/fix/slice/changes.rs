//! Changes to a body, all made at once so that none moves another.

use std::ops::Range;

use super::{Body, Spot};
use crate::fix::code::{self, Role, Statement, quote};
use crate::source::token::Tokens;

#[derive(Default)]
pub struct Changes {
    edits: Vec<(usize, Range<usize>, Tokens)>,
    /// New statements, which no pruning drops, each before the old one with this index.
    inserted: Vec<(usize, Tokens)>,
    removed: Vec<usize>,
}

impl Changes {
    pub fn edit(&mut self, index: usize, range: Range<usize>, code: Tokens) {
        self.edits.push((index, range, code));
    }

    pub fn replace(&mut self, spot: Spot, code: &Tokens) {
        self.edit(
            spot.index,
            spot.range(),
            code::fitted(code, &spot.statement.tokens, &spot.range()),
        );
    }

    pub fn touches(&self, spot: Spot) -> bool {
        self.edits.iter().any(|(index, range, _)| *index == spot.index && *range == spot.range())
    }

    pub fn insert(&mut self, before: usize, statement: Tokens) {
        self.inserted.push((before, statement));
    }

    /// Moves an expression, with the edits made to it so far, into a `let mut` of its own.
    pub fn hoist(&mut self, spot: Spot, name: &Tokens) {
        let Range { start, end } = spot.range();
        let inner = self.edits.extract_if(.., |(index, range, _)| {
            *index == spot.index && start <= range.start && range.end <= end
        });
        let value = code::splice(
            &spot.code(),
            inner.map(|(_, range, code)| (range.start - start..range.end - start, code)).collect(),
        );
        self.insert(spot.index, quote("let mut $ = $;", &[name, &value]));
        self.replace(spot, name);
    }

    pub fn remove(&mut self, index: usize) {
        self.removed.push(index);
    }

    pub fn apply(&self, body: &Body) -> Option<Body> {
        let mut statements = Vec::new();
        for (index, statement) in body.statements.iter().enumerate() {
            for (_, code) in self.inserted.iter().filter(|(before, _)| *before == index) {
                statements.push(Statement::new(code.clone(), Role::Root)?);
            }
            let edits = self.edits.iter().filter(|edit| edit.0 == index);
            if !self.removed.contains(&index) {
                statements.push(statement.edited(
                    edits.map(|(_, range, code)| (range.clone(), code.clone())).collect(),
                )?);
            }
        }
        Some(Body { statements, ..body.clone() })
    }
}
