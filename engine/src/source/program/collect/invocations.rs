//! Expands the macros that stand among items.

use std::sync::Arc;

use super::{Collector, Place};
use crate::source::ast::{Item, ItemKind, MacroCall};
use crate::source::macros::{MAX_MACRO_DEPTH, MacroError};
use crate::source::parse;
use crate::source::program::expand::{Expanded, MAX_INVOCATION_TOKENS};
use crate::source::program::{DefId, Resolver, Unexpanded, View};

impl Collector<'_> {
    pub(super) fn invocation(
        &mut self,
        item: &Arc<Item>,
        call: &MacroCall,
        place: &mut Place,
    ) -> Vec<DefId> {
        if place.written_by.is_none() {
            self.invocation_fuel = MAX_INVOCATION_TOKENS;
        }
        let outermost = *place.written_by.get_or_insert(call.span);
        place.macro_depth += 1;
        let view = View((place.presence.test != Some(false)).then_some(self.krate));
        let mut resolver = Resolver::new(self.program, view);
        let expanded = match place.macro_depth {
            _ if self.invocation_fuel == 0 => return Vec::new(),
            depth if depth > MAX_MACRO_DEPTH => {
                self.invocation_fuel = 0;
                Expanded::Failed(MacroError::TooDeep.to_string())
            }
            _ => resolver.expand(self.sources, place.site, call, outermost),
        };
        let tokens = match expanded {
            Expanded::Tokens(tokens) => tokens,
            Expanded::File(file) => return self.included(&file, call, place),
            Expanded::Failed(error) => return self.give_up(call, place, Some(error)),
            Expanded::Foreign(_) => {
                self.deferred.push((Arc::clone(item), place.clone()));
                return Vec::new();
            }
        };
        // Even a small expansion has its cost.
        self.invocation_fuel = self.invocation_fuel.saturating_sub(tokens.len() + 32);
        if self.invocation_fuel == 0 {
            let error = format!("its expansion passes the limit of {MAX_INVOCATION_TOKENS} tokens");
            return self.give_up(call, place, Some(error));
        }
        match if place.owner.is_some() { parse::members(&tokens) } else { parse::items(&tokens) } {
            Ok(items) => self.items(&items.items, place),
            Err(error) => self.give_up(
                call,
                place,
                Some(format!("its output does not parse: {}", error.message)),
            ),
        }
    }

    fn give_up(&mut self, call: &MacroCall, place: &Place, error: Option<String>) -> Vec<DefId> {
        self.contents.unexpanded.push(Unexpanded {
            name: call.name().clone(),
            input: call.tokens.clone(),
            at: place.written_by.unwrap_or(call.span),
            error,
            presence: place.presence,
        });
        Vec::new()
    }

    /// Tries the deferred invocations again for as long as that defines something.
    pub(super) fn expand_deferred(&mut self) {
        for _ in 0..MAX_MACRO_DEPTH {
            let before = (self.contents.macros.len(), self.contents.defs.len());
            for (item, mut place) in std::mem::take(&mut self.deferred) {
                self.invocation_fuel = MAX_INVOCATION_TOKENS;
                self.item(&item, &mut place);
            }
            if before == (self.contents.macros.len(), self.contents.defs.len()) {
                break;
            }
        }
        for (item, place) in std::mem::take(&mut self.deferred) {
            if let ItemKind::Macro(call) = &item.kind {
                self.give_up(call, &place, None);
            }
        }
    }
}
