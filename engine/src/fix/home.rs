//! The places where a new test can go.

use std::sync::Arc;

use super::layout::{self, Draft, Kind, Line};
use super::task::Task;
use super::vantage::Vantage;
use crate::source::program::{CrateKind, DefId, Program, ScopeId, Site};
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
        self.file.path() == other.file.path()
            && (self.offset, &self.new_module) == (other.offset, &other.new_module)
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

/// The nearest module at or around `scope` that no macro wrote.
pub fn written_module(program: &Program, scope: ScopeId) -> ScopeId {
    let is_written =
        |&scope: &ScopeId| program[scope].body.get().is_some_and(|body| body.mark == Mark::NONE);
    program.ancestors(scope).find(is_written).unwrap_or(scope)
}

impl Home {
    /// After the item at `neighbour`.
    pub fn after(program: &Program, site: Site, neighbour: &Location) -> Self {
        let margin = layout::margin_at(&neighbour.file, neighbour.range.start).to_owned();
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

    fn at_end(program: &Program, scope: ScopeId) -> Option<Self> {
        let span = *program[scope].body.get().filter(|body| body.mark == Mark::NONE)?;
        let body = program.locate(span)?;
        let is_file = body.range == (0..body.file.text().len());
        let inside = if is_file { body.text() } else { body.text().strip_suffix('}')? };
        let margin = match is_file {
            true => String::new(),
            false => {
                layout::margin_at(&body.file, body.range.start).to_owned()
                    + &layout::step_in(&body.file)
            }
        };
        let krate = &program[program[scope].krate];
        let macros = krate
            .contents()
            .defs
            .iter()
            .rev()
            .map(|&def| program[def].site)
            .find(|site| site.scope == scope);
        let site = Site { scope, macros: macros.and_then(|site| site.macros) };
        let offset = body.range.start + inside.trim_end().len();
        Some(Self {
            site,
            file: body.file,
            offset,
            margin,
            edition: krate.edition,
            new_module: None,
        })
    }

    /// Every test module of the target's package, the nearest to the target first, and then a new one.
    pub fn candidates(task: &Task) -> Vec<Self> {
        let (program, target) = (task.program, task.targets[0].def);
        let (own, module) =
            (program.crate_of(target), written_module(program, program[target].site.scope));
        let crates =
            program.members.iter().filter(|&&krate| program[krate].package == program[own].package);
        let is_for_tests = |&scope: &ScopeId| match program[program[scope].krate].kind {
            CrateKind::Target { kind, runs_tests: true }
                if program[scope].presence.test == Some(true) =>
            {
                program[scope].presence.is_test_only() || kind == TargetKind::Test
            }
            _ => false,
        };
        let mut modules: Vec<_> = crates
            .flat_map(|&krate| program[krate].contents().modules.iter().copied())
            .filter(is_for_tests)
            .collect();
        let is_near = |scope: ScopeId| program[scope].parent == Some(module);
        modules.sort_by_key(|&scope| !is_near(scope));
        let near = modules
            .iter()
            .filter(|&&scope| {
                is_near(scope)
                    && program[scope].name.as_deref().is_some_and(|name| name.contains("test"))
            })
            .count();
        let vantage = Vantage::new(program, Site { scope: module, macros: None });
        let taken = program.names_in(module);
        let is_free = |name: &&str| {
            !taken.iter().any(|it| it == name) && vantage.lookup(&(*name).into()).is_none()
        };
        let new = Self::at_end(program, module).map(|home| {
            // A module that this build leaves out still has its name in others.
            let is_unused =
                |name: &&str| is_free(name) && !home.file.text().contains(&format!("mod {name}"));
            let name = ["tests", "combination_tests"]
                .into_iter()
                .find(is_unused)
                .unwrap_or("covaudit_tests");
            Self { new_module: Some(name.to_owned()), ..home }
        });
        let mut homes: Vec<_> =
            modules.into_iter().filter_map(|scope| Self::at_end(program, scope)).collect();
        homes.splice(near.min(homes.len())..near.min(homes.len()), new);
        homes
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
            draft.trail = format!(
                "\n{}",
                if after.is_empty() { "" } else { layout::margin_at(&self.file, before.len()) }
            );
        }
        draft
    }
}
