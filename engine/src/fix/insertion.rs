//! What each way of inserting gives for one case, and how all of those become drafts.
//!
//! Invariant: no new name clashes with an old one or with another new one.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::home::Home;
use super::layout::{Draft, Line};
use super::naming;
use super::vantage::Vantage;
use crate::source::program::{Program, ScopeId};
use crate::text::{Location, SourceText};

/// Stands for the name of a row until that is chosen.
pub const NAME: &str = "\0name\0";

#[derive(Clone, Debug)]
pub enum Insertion {
    Test(NewTest),
    /// One more row for a table that exists.
    Row {
        draft: Draft,
        /// For the [`NAME`] that the draft may hold.
        name: Option<Title>,
        /// The test that it extends. Without one, the row itself makes a test of that name.
        test: Option<String>,
    },
    /// One row of a new table, which all cases with an equal `test` share.
    NewTable {
        test: NewTest,
        /// The line of the test's body before which the rows go.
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

impl Insertion {
    /// Where it goes into the text as that is now.
    pub fn place(&self) -> Location {
        match self {
            Self::Row { draft, .. } => draft.at.clone(),
            Self::Test(test) | Self::NewTable { test, .. } => {
                Location::new(&test.home.file, test.home.offset..test.home.offset)
            }
        }
    }

    pub fn extended_test(&self) -> Option<&str> {
        match self {
            Self::Row { test, .. } => test.as_deref(),
            Self::Test(_) | Self::NewTable { .. } => None,
        }
    }
}

/// A new test, with its name and the rows that its table has so far.
struct Named<'a> {
    test: &'a NewTest,
    name: String,
    rows_at: usize,
    rows: Vec<Line>,
}

/// The drafts for all insertions, and for each the name of its test, if that is new. Each comes
/// with the program that it was made for.
pub fn drafts(insertions: &[(&Program, &Insertion)]) -> (Vec<Draft>, Vec<Option<String>>) {
    let mut names = Names::default();
    let (mut drafts, mut chosen, mut tests) = (Vec::new(), Vec::new(), Vec::<Named>::new());
    for &(program, insertion) in insertions {
        chosen.push(match insertion {
            Insertion::Row { draft, name, test } => {
                let name = name.as_ref().map(|title| names.choose(title, &draft.at.file, None));
                let mut draft = draft.clone();
                for (_, line) in &mut draft.lines {
                    *line = line.replace(NAME, name.as_deref().unwrap_or_default());
                }
                drafts.push(draft);
                name.filter(|_| test.is_none())
            }
            Insertion::NewTable { test, row, .. }
                if let Some(known) = tests.iter_mut().rfind(|known| known.test == test) =>
            {
                known.rows.push(row.clone());
                Some(known.name.clone())
            }
            Insertion::Test(test) | Insertion::NewTable { test, .. } => {
                let vantage = Vantage::new(program, test.home.site);
                let name = names.choose(&test.name, &test.home.file, Some(&vantage));
                let (rows_at, rows) = match insertion {
                    Insertion::NewTable { at, row, .. } => (*at, vec![row.clone()]),
                    _ => (0, Vec::new()),
                };
                tests.push(Named { test, name: name.clone(), rows_at, rows });
                Some(name)
            }
        });
    }
    tests.sort_by_key(|named| named.test.home.key());
    let homes = tests.chunk_by(|a, b| a.test.home == b.test.home);
    drafts.extend(homes.map(|all| all[0].test.home.draft(all.iter().map(Named::lines).collect())));
    (drafts, chosen)
}

impl Named<'_> {
    fn lines(&self) -> Vec<Line> {
        let NewTest { attributes, is_async, body, .. } = self.test;
        let signature = format!("{}fn {}() {{", if *is_async { "async " } else { "" }, self.name);
        let head = attributes.iter().cloned().chain([signature]).map(|line| (0, line));
        let (before, after) = body.split_at(self.rows_at);
        let body = [before, &self.rows, after].concat().into_iter();
        head.chain(body.map(|(depth, line)| (depth + 1, line)))
            .chain([(0, "}".to_owned())])
            .collect()
    }
}

#[derive(Default)]
struct Names<'a> {
    /// The new names, each with its files and, as far as they are known, its modules.
    given: FxHashMap<String, Vec<(&'a Path, Option<ScopeId>)>>,
    words: FxHashMap<&'a Path, FxHashSet<Cow<'a, str>>>,
}

impl<'a> Names<'a> {
    fn choose(&mut self, title: &Title, file: &'a SourceText, vantage: Option<&Vantage>) -> String {
        let words = self.words.entry(file.path()).or_insert_with(|| possible_names(file.text()));
        let scope = vantage.map(|vantage| vantage.site.scope);
        let is_here = |&(path, other): &(&Path, Option<ScopeId>)| {
            other.zip(scope).map_or(path == file.path(), |(other, scope)| other == scope)
        };
        let name = naming::name(&title.stem, &title.parts, |name| {
            self.given.get(name).is_some_and(|places| places.iter().any(is_here))
                || words.contains(name)
                || vantage.is_some_and(|vantage| vantage.lookup(&name.into()).is_some())
        });
        self.given.entry(name.clone()).or_default().push((file.path(), scope));
        name
    }
}

/// Every word of a file, so also the names that other builds define; and the names that
/// `#[test_case]` makes of descriptions.
fn possible_names(text: &str) -> FxHashSet<Cow<'_, str>> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').map(Cow::from);
    let descriptions =
        text.split(';').filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    words.chain(descriptions.map(|text| naming::words(&text.to_lowercase()).into())).collect()
}
