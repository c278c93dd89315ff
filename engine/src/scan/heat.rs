//! Which names can lead to a target, so that tests and helpers that mention none are not run.
//!
//! Invariant: it errs towards hot.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::ast::Visibility;
use crate::source::program::{Program, ScopeId};
use crate::source::token::{Name, Tokens};
use crate::source::workspace::PackageId;

#[derive(Debug, Default)]
pub struct Heat {
    /// The names of the targets, and of the test code and macros that mention one of these.
    hot: FxHashSet<Name>,
    /// The names that can lead to a `todo!` or an `exit`.
    ending: FxHashSet<Name>,
    /// Both.
    notable: FxHashSet<Name>,
}

impl Heat {
    /// Spreads from the targets' names to all that mention them, in one pass over the test code.
    pub fn new(
        program: &Program,
        targets: &[&Name],
        is_helper: impl Fn(PackageId) -> bool,
    ) -> Self {
        let endings = ["todo", "unimplemented", "exit"].map(Name::from);
        // Each pair says that the second name is hot if the first is.
        let implied =
            [("from", "into"), ("from_str", "parse"), ("into_iter", "for"), ("next", "for")];
        let mut edges: Vec<(Name, Name)> =
            implied.iter().map(|&(a, b)| (a.into(), b.into())).collect();
        // With the module that it stands in; a macro may be expanded anywhere.
        let mut named: Vec<(&Name, &Tokens, Option<ScopeId>)> = Vec::new();
        // The modules within which a name can mean something; `None` is everywhere.
        let mut reach = FxHashMap::<&str, FxHashSet<Option<ScopeId>>>::default();
        for &krate in &program.members {
            let contents = program[krate].contents();
            let is_helper = program[krate].package.is_some_and(&is_helper);
            for def in contents.defs.iter().map(|&def| &program[def]) {
                if def.is_function_or_constant() && (is_helper || def.presence.is_test_only()) {
                    let is_private = def.item.vis == Visibility::Private
                        && def.owner.is_none()
                        && def.attrs().iter().all(|attr| attr.name() != "template");
                    reach
                        .entry(def.name())
                        .or_default()
                        .insert(is_private.then_some(def.site.scope));
                    named.push((def.name(), &def.item.tokens, Some(def.site.scope)));
                }
            }
            named.extend(
                contents
                    .macros
                    .iter()
                    .map(|&id| (&program[id].name, &program[id].rules.tokens, None)),
            );
            edges.extend(contents.renames.iter().cloned());
        }
        let macros = named.iter().filter(|(.., scope)| scope.is_none()).map(|(name, ..)| *name);
        for name in macros
            .chain(targets.iter().copied())
            .chain(edges.iter().map(|edge| &edge.1))
            .chain(&endings)
        {
            reach.entry(name).or_default().insert(None);
        }
        let reach = &reach;
        let mentions = named.par_iter().flat_map_iter(|&(name, tokens, scope)| {
            let is_in_reach = move |modules: &FxHashSet<_>| {
                modules.contains(&None)
                    || scope.is_none_or(|scope| {
                        program.ancestors(scope).any(|module| modules.contains(&Some(module)))
                    })
            };
            let mentioned = tokens.names().filter(move |token| {
                token.text != *name && reach.get(token.text.as_str()).is_some_and(is_in_reach)
            });
            mentioned.map(move |token| (&token.text, name))
        });
        let mentions: Vec<_> = mentions.collect();
        let mut leads_to = FxHashMap::<&Name, Vec<&Name>>::default();
        for (mentioned, name) in mentions.into_iter().chain(edges.iter().map(|(a, b)| (a, b))) {
            leads_to.entry(mentioned).or_default().push(name);
        }
        let spread = |seeds: Vec<&Name>| {
            let mut pending: Vec<&Name> = seeds.iter().map(|seed| &**seed).collect();
            let mut reached = FxHashSet::default();
            while let Some(name) = pending.pop() {
                if reached.insert(name.clone()) {
                    pending.extend(leads_to.get(name).into_iter().flatten());
                }
            }
            reached
        };
        let (hot, ending) = (spread(targets.to_vec()), spread(endings.iter().collect()));
        Self { notable: &hot | &ending, hot, ending }
    }

    pub fn may_end(&self, name: &str) -> bool {
        self.ending.contains(name)
    }

    pub fn is_notable(&self, name: &str) -> bool {
        self.notable.contains(name)
    }

    pub fn is_hot(&self, name: &str) -> bool {
        self.hot.contains(name)
    }

    pub fn is_mentioned_in(&self, tokens: &Tokens) -> bool {
        tokens.names().any(|token| self.is_hot(&token.text))
    }

    /// Whether a piece of docs has a hot word.
    pub fn is_mentioned_in_text(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| !word.is_empty() && self.is_hot(word))
    }
}
