//! What each way of inserting gives for one case, and how all of those become drafts.
//!
//! Invariant: no new name clashes with an old one or with another new one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::home::Home;
use super::layout::{Draft, Line};
use super::naming;
use super::vantage::Vantage;
use crate::source::program::{Program, ScopeId};
use crate::text::SourceText;

/// Stands for the name of a row until that is chosen.
pub const NAME: &str = "\0name\0";

#[derive(Clone, Debug)]
pub enum Insertion {
    Test(NewTest),
    /// One more row for a table that exists. It may hold [`NAME`]. Without a `test` function that
    /// it belongs to, it makes one of that name.
    Row {
        draft: Draft,
        name: Title,
        test: Option<String>,
    },
    /// One row of a new table, which all cases with an equal `test` share.
    NewTable {
        test: NewTest,
        at: usize,
        row: Line,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewTest {
    pub home: Home,
    pub attributes: Vec<String>,
    pub is_async: bool,
    pub name: Title,
    pub body: Vec<Line>,
}

/// What a name is made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub stem: String,
    pub parts: Vec<String>,
}

/// The drafts for all insertions, and for each the name of its test, if that is new.
pub fn drafts(program: &Program, insertions: &[&Insertion]) -> (Vec<Draft>, Vec<Option<String>>) {
    let mut names = Names { program, given: BTreeMap::new(), words: Vec::new() };
    let (mut drafts, mut chosen) = (Vec::new(), Vec::new());
    // Each new test, with its name and the rows of its table.
    let mut tests: Vec<(&NewTest, String, usize, Vec<Line>)> = Vec::new();
    for insertion in insertions {
        chosen.push(match insertion {
            Insertion::Row { draft, name, test } => {
                let name = names.choose(name, &draft.at.file, None);
                let lines = draft
                    .lines
                    .iter()
                    .map(|(depth, line)| (*depth, line.replace(NAME, &name)))
                    .collect();
                drafts.push(Draft { lines, ..draft.clone() });
                test.is_none().then_some(name)
            }
            Insertion::NewTable { test, row, .. }
                if let Some(known) = tests.iter_mut().find(|known| known.0 == test) =>
            {
                known.3.push(row.clone());
                Some(known.1.clone())
            }
            Insertion::Test(test) | Insertion::NewTable { test, .. } => {
                let name = names.choose(&test.name, &test.home.file, Some(&test.home));
                let (at, rows) = if let Insertion::NewTable { at, row, .. } = insertion {
                    (*at, vec![row.clone()])
                } else {
                    (0, Vec::new())
                };
                tests.push((test, name.clone(), at, rows));
                Some(name)
            }
        });
    }
    let mut homes: Vec<(&Home, Vec<Vec<Line>>)> = Vec::new();
    for (test, name, at, rows) in tests {
        let lines = test.lines(&name, at, rows);
        match homes.iter_mut().find(|(home, _)| **home == test.home) {
            Some((_, items)) => items.push(lines),
            None => homes.push((&test.home, vec![lines])),
        }
    }
    // A test module comes last, after any test at the same place.
    homes.sort_by_key(|(home, _)| home.new_module.is_some());
    drafts.extend(homes.into_iter().map(|(home, items)| home.draft(items)));
    (drafts, chosen)
}

impl NewTest {
    fn lines(&self, name: &str, at: usize, rows: Vec<Line>) -> Vec<Line> {
        let signature = format!("{}fn {name}() {{", if self.is_async { "async " } else { "" });
        let mut body = self.body.clone();
        body.splice(at..at, rows);
        let head = self.attributes.iter().cloned().chain([signature]).map(|line| (0, line));
        head.chain(body.into_iter().map(|(depth, line)| (depth + 1, line)))
            .chain([(0, "}".to_owned())])
            .collect()
    }
}

struct Names<'a> {
    program: &'a Program,
    /// The new names, each with its modules as far as they are known.
    given: BTreeMap<String, Vec<Option<ScopeId>>>,
    /// The words of each file, among which are the names that other builds define.
    words: Vec<(Arc<SourceText>, BTreeSet<String>)>,
}

impl Names<'_> {
    fn choose(&mut self, title: &Title, file: &Arc<SourceText>, home: Option<&Home>) -> String {
        let known = self
            .words
            .iter()
            .position(|(known, _)| Arc::ptr_eq(known, file))
            .unwrap_or_else(|| {
                let words: BTreeSet<&str> =
                    file.text().split(|c: char| !c.is_alphanumeric() && c != '_').collect();
                self.words.push((Arc::clone(file), words.into_iter().map(str::to_owned).collect()));
                self.words.len() - 1
            });
        let vantage = home.map(|home| Vantage::new(self.program, home.site));
        let scope = home.map(|home| home.site.scope);
        let name = naming::name(&title.stem, &title.parts, |name| {
            self.given.get(name).is_some_and(|scopes| {
                scopes.iter().any(|other| other.zip(scope).is_none_or(|(a, b)| a == b))
            }) || self.words[known].1.contains(name)
                || vantage.as_ref().is_some_and(|it| it.lookup(&name.into()).is_some())
        });
        self.given.entry(name.clone()).or_default().push(scope);
        name
    }
}
