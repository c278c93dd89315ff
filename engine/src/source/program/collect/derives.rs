//! Adds the builder that a derive on a struct writes.

use super::{Collector, Place};
use crate::source::ast::{Attr, ItemKind, VariantStyle};
use crate::source::builders::{self, Dialect};
use crate::source::parse;
use crate::source::program::{Def, DefId, Presence};
use crate::source::token::Tokens;

impl Collector<'_> {
    pub(super) fn derived_builder(&mut self, id: DefId, place: &Place) {
        let def = &self.program[id];
        if let Some(Ok(items)) = self.builder_code(def).map(|code| parse::items(&code)) {
            let written_by = place.written_by.or(Some(def.item.ident.span));
            self.items(&items.items, &mut Place { written_by, ..place.clone() });
        }
    }

    fn builder_code(&self, def: &Def) -> Option<Tokens> {
        let ItemKind::Struct(only) = &def.item.kind else { return None };
        let dialect = self.dialect(def).filter(|_| only.style == VariantStyle::Named)?;
        let is_decided = |attrs: &[Attr]| {
            !attrs.iter().any(|attr| attr.name() == "cfg_attr" && attr.tokens.mentions("builder"))
        };
        let mut fields = Vec::new();
        for field in &only.fields {
            let attrs = self.effective(&field.attrs);
            match self.program.presence(self.krate, &field.attrs) {
                presence if presence.is_never() => {}
                Presence::ALWAYS if is_decided(&attrs) => fields.push((field.name.as_str(), attrs)),
                _ => return None,
            }
        }
        builders::derive(dialect, &def.item, def.attrs(), &fields)
            .filter(|_| is_decided(def.attrs()))
    }

    /// Two crates call their derive `Builder`. Where both are dependencies, its path has to tell.
    fn dialect(&self, def: &Def) -> Option<Dialect> {
        let externs = &self.program[self.krate].externs;
        let mut possible = Dialect::ALL.to_vec();
        possible.retain(|&(_, krate, derive)| externs.contains_key(krate) && def.derives(derive));
        if possible.len() > 1 {
            possible.retain(|&(_, krate, _)| def.derives(krate));
        }
        let [(only, ..)] = possible[..] else { return None };
        Some(only)
    }
}
