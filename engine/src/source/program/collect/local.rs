//! The items within a block, which are collected when the evaluator first enters it.

use super::modules::Folders;
use super::{Collector, Place};
use crate::source::ast::{Block, Expr, ExprKind, ItemKind, StmtKind, Visibility};
use crate::source::parse;
use crate::source::program::expand::Expanded;
use crate::source::program::{MacroId, Presence, Program, Resolver, ScopeId, Site, Sources};
use crate::source::token::Name;

/// The items of one block.
#[derive(Debug)]
pub struct LocalItems {
    pub scope: ScopeId,
    /// The macros in textual scope after each statement.
    pub macros_after: Vec<Option<MacroId>>,
    /// Its functions, which hide the variables of outer blocks.
    pub values: Vec<Name>,
    /// All that it defines, methods and macros too, or imports under another name.
    pub names: Vec<Name>,
}

impl Program {
    /// Gives the items of `block` a scope within `site`.
    pub fn local_items(
        &self,
        sources: Sources,
        site: Site,
        presence: Presence,
        block: &Block,
    ) -> LocalItems {
        let krate = self[site.scope].krate;
        let scope = self.add_scope(krate, Some(site.scope), None, Visibility::Private, presence);
        let mut collector = Collector::new(self, sources, krate);
        let mut place = Place::new(Site { scope, ..site }, presence, Folders::default());
        let mut macros_after = Vec::new();
        for stmt in &block.stmts {
            match &stmt.kind {
                StmtKind::Item(item) => drop(collector.item(item, &mut place)),
                StmtKind::Expr { expr, .. } if stmt.attrs.is_empty() => {
                    collector.hoist(expr, &place)
                }
                _ => {}
            }
            macros_after.push(place.site.macros);
        }
        self.index_impls(krate, &collector.contents.defs, Some(scope));
        let defs = collector.contents.defs.iter().map(|&def| &self[def]);
        let values = defs
            .filter(|def| def.owner.is_none() && matches!(def.item.kind, ItemKind::Function(_)));
        LocalItems {
            scope,
            macros_after,
            values: values.map(|def| def.name().clone()).collect(),
            names: collector.contents.names(self),
        }
    }
}

impl Collector<'_> {
    /// The functions and constants that a statement macro writes hold in all of its block.
    fn hoist(&mut self, statement: &Expr, place: &Place) {
        let ExprKind::Macro(call) = &statement.kind else { return };
        let mut resolver = Resolver::new(self.program, place.presence.view(self.krate));
        let Expanded::Tokens(tokens) = resolver.expand(self.sources, place.site, call, call.span)
        else {
            return;
        };
        let has_items =
            ["fn", "const", "static"].iter().any(|keyword| tokens.find(keyword).is_some());
        let Some(Ok(block)) = has_items.then(|| parse::statements(&tokens)) else { return };
        for stmt in &block.stmts {
            if let StmtKind::Item(item) = &stmt.kind
                && matches!(item.kind, ItemKind::Function(_) | ItemKind::Constant(_))
            {
                self.item(item, &mut place.clone());
            }
        }
    }
}
