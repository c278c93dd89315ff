//! The places where a new test can go.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::indent;
use super::layout::{Draft, Kind, Line};
use super::vantage::Vantage;
use crate::source::program::{Crate, CrateKind, DefId, Program, ScopeId, Site};
use crate::source::token::{Mark, Span, Tokens};
use crate::source::workspace::TargetKind;
use crate::text::{Location, SourceText};

#[derive(Clone, Debug)]
pub struct Home {
    /// How names resolve there.
    pub site: Site,
    pub file: Arc<SourceText>,
    /// The end of the code that the test follows.
    pub offset: usize,
    margin: String,
    edition: u16,
    /// The name of the test module that must be made first.
    pub new_module: Option<String>,
}

impl PartialEq for Home {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

/// The item in the user's file that is, or writes, a definition.
pub fn source_of(program: &Program, def: DefId) -> Option<Location> {
    let mut at = program
        .locate(program[def].written_by.unwrap_or_else(|| program[def].item.tokens.span()))?;
    let rest = &at.file.text()[at.range.end..];
    if rest.trim_start().starts_with(';') {
        at.range.end += rest.find(';')? + 1;
    }
    Some(at)
}

/// The tokens of a user's file that start within `span`.
pub fn tokens_at(program: &Program, span: Span) -> Option<Tokens> {
    let file = program.file(span.file)?;
    let all = &file.lexed().ok()?.tokens;
    let index = |offset: u32| all.partition_point(|token| token.span.start < offset);
    Some(all.slice(index(span.start)..index(span.end)))
}

pub fn is_no_std(krate: &Crate) -> bool {
    krate.contents().attrs.iter().any(|attr| attr.name() == "no_std")
}

/// The nearest module at or around `scope` that no macro wrote.
pub fn written_module(program: &Program, scope: ScopeId) -> ScopeId {
    let is_written =
        |&scope: &ScopeId| program[scope].body.get().is_some_and(|body| body.mark == Mark::NONE);
    program.ancestors(scope).find(is_written).unwrap_or(scope)
}

impl Home {
    /// After the item at `neighbour`.
    pub fn after(program: &Program, site: Site, neighbour: &Location) -> Self {
        let margin = indent::margin_at(&neighbour.file, neighbour.range.start).to_owned();
        let edition = program[program[site.scope].krate].edition;
        Self {
            site,
            file: Arc::clone(&neighbour.file),
            offset: neighbour.range.end,
            margin,
            edition,
            new_module: None,
        }
    }

    /// Orders homes. A new module comes after any test at the same place.
    pub fn key(&self) -> (&Path, usize, Option<&str>) {
        (self.file.path(), self.offset, self.new_module.as_deref())
    }

    /// At the end of the module that is the site's scope.
    fn at_end(program: &Program, site: Site) -> Option<Self> {
        let span = *program[site.scope].body.get().filter(|body| body.mark == Mark::NONE)?;
        let body = program.locate(span)?;
        let is_file = body.range == (0..body.file.text().len());
        let inside = if is_file { body.text() } else { body.text().strip_suffix('}')? };
        Some(Self {
            site,
            offset: body.range.start + inside.trim_end().len(),
            margin: if is_file { String::new() } else { indent::margin_within(&body) },
            file: body.file,
            edition: program[program[site.scope].krate].edition,
            new_module: None,
        })
    }

    /// In a test module that is yet to be made, at the end of the site's.
    fn in_new_module(program: &Program, site: Site) -> Option<Self> {
        let (home, vantage) = (Self::at_end(program, site)?, Vantage::new(program, site));
        // A module that this build leaves out still has its name in others.
        let is_free = |name: &&str| {
            vantage.lookup(&(*name).into()).is_none()
                && !home.file.text().contains(&format!("mod {name}"))
        };
        let name = ["tests", "combination_tests"].into_iter().find(is_free);
        Some(Self { new_module: Some(name.unwrap_or("covaudit_tests").to_owned()), ..home })
    }

    /// The places for a test of `target`: the test modules within its own, a new one there, and
    /// then all others of its package.
    pub fn candidates(program: &Program, target: DefId) -> Vec<Self> {
        let own = &program[program.crate_of(target)];
        let module = written_module(program, program[target].site.scope);
        let crates = program.members.iter().map(|&krate| &program[krate]).filter(|krate| {
            krate.package == own.package
                && matches!(krate.kind, CrateKind::Target { runs_tests: true, .. })
        });
        // The macros in reach at the end of a module are those of its last definition.
        let defs = crates.clone().flat_map(|krate| &krate.contents().defs);
        let last: FxHashMap<ScopeId, Site> =
            defs.map(|&def| (program[def].site.scope, program[def].site)).collect();
        let site = |scope| last.get(&scope).copied().unwrap_or(Site { scope, macros: None });

        let is_for_tests = |&scope: &ScopeId| {
            let (presence, kind) = (program[scope].presence, program[program[scope].krate].kind);
            let is_test_crate = matches!(kind, CrateKind::Target { kind: TargetKind::Test, .. });
            presence.test == Some(true) && (presence.is_test_only() || is_test_crate)
        };
        let is_near = |&scope: &ScopeId| {
            program[scope].parent == Some(module)
                && program[scope].name.as_deref().is_some_and(|name| name.contains("test"))
        };
        let modules = crates.flat_map(|krate| krate.contents().modules.iter().copied());
        let (near, far): (Vec<_>, Vec<_>) = modules.filter(is_for_tests).partition(is_near);
        let runs_tests = matches!(own.kind, CrateKind::Target { runs_tests: true, .. });
        let new = runs_tests.then(|| Self::in_new_module(program, site(module))).flatten();
        let at_end = |scope| Self::at_end(program, site(scope));
        let near = near.into_iter().filter_map(at_end);
        near.chain(new).chain(far.into_iter().filter_map(at_end)).collect()
    }

    /// The draft that puts these items here, an empty line before each.
    pub fn draft(&self, items: Vec<Vec<Line>>) -> Draft {
        let mut lines = items.join(&(0, String::new()));
        if let Some(name) = &self.new_module {
            let opening = [
                (0, "#[cfg(test)]".to_owned()),
                (0, format!("mod {name} {{")),
                (1, "use super::*;".to_owned()),
                (0, String::new()),
            ];
            let inside = lines.into_iter().map(|(depth, line)| (depth + 1, line));
            lines = opening.into_iter().chain(inside).chain([(0, "}".to_owned())]).collect();
        }
        let mut draft = Draft {
            lines,
            ..Draft::after(&self.file, self.offset, &self.margin, self.edition, Kind::Items)
        };
        let (before, after) = self.file.text().split_at(draft.at.range.start);
        if before.trim_start_matches('\u{feff}').is_empty() {
            draft.lead.clear();
        } else if !before.ends_with('{') {
            draft.lead.insert(0, '\n');
        }
        if !after.starts_with(['\n', '\r']) {
            let margin =
                if after.is_empty() { "" } else { indent::margin_at(&self.file, before.len()) };
            draft.trail = format!("\n{margin}");
        }
        draft
    }
}
