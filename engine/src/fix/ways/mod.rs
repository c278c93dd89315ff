//! The ways to insert a case, one to a file, and the order in which they are tried.

mod neighbour;
mod signature;
mod table;
mod template;

use std::cell::OnceCell;

pub use self::template::TemplateError;
use self::{table::Table, template::Template};
use super::donor::Donors;
use super::home::Home;
use super::insertion::Insertion;
use super::slice::options::Care;
use super::task::{Case, Task};

/// How many tables, neighbours and homes are tried for one case.
const MAX_TRIES: usize = 3;

/// One way to insert one case.
#[derive(Clone, Copy, Debug)]
pub enum Attempt {
    /// Into the table that an earlier `fix` made of the template.
    TemplateRow,
    /// With an index into the template's homes.
    Template(usize),
    Table(usize),
    /// With the index of a donor, and of one of its levels.
    Neighbour(usize, usize, Care),
    Signature(usize),
}

pub struct Ways<'t, 'p> {
    pub task: &'t Task<'p>,
    donors: Donors<'t, 'p>,
    template: Option<Template>,
    tables: OnceCell<Vec<Table>>,
    homes: OnceCell<Vec<Home>>,
}

impl<'t, 'p> Ways<'t, 'p> {
    pub fn new(task: &'t Task<'p>) -> Result<Self, TemplateError> {
        let donors = Donors::new(task);
        let template = task
            .space
            .config
            .template
            .as_ref()
            .map(|written| Template::new(task, written, &donors))
            .transpose()?;
        Ok(Self { task, donors, template, tables: OnceCell::new(), homes: OnceCell::new() })
    }

    /// The attempts for a case, the best first. Each is worked out only when it is reached.
    pub fn attempts<'a>(&'a self, case: &'a Case) -> Box<dyn Iterator<Item = Attempt> + 'a> {
        if let Some(template) = self.template.as_ref().filter(|_| !case.is_rejection) {
            let homes = (0..template.homes.len().min(MAX_TRIES)).map(Attempt::Template);
            return Box::new([Attempt::TemplateRow].into_iter().chain(homes));
        }
        let fitting =
            (0..self.tables().len()).filter(|&table| self.tables()[table].fits(self, case));
        let neighbours = std::iter::once_with(|| neighbour::attempts(self, case)).flatten();
        let homes = std::iter::once_with(|| 0..self.homes().len().min(MAX_TRIES)).flatten();
        Box::new(
            fitting
                .take(MAX_TRIES)
                .map(Attempt::Table)
                .chain(neighbours)
                .chain(homes.map(Attempt::Signature)),
        )
    }

    /// The error says why the case cannot be inserted this way.
    pub fn insertion(&self, attempt: Attempt, case: &Case) -> Result<Insertion, String> {
        let template = || self.template.as_ref().expect("only a template leads to this attempt");
        match attempt {
            Attempt::TemplateRow => template().extension(self.task, case),
            Attempt::Template(home) => template().new_table(self.task, home, case),
            Attempt::Table(table) => self.tables()[table].row(self, case),
            Attempt::Neighbour(donor, level, care) => {
                neighbour::test(self, donor, level, care, case)
            }
            Attempt::Signature(home) => signature::test(self, &self.homes()[home], case),
        }
    }

    fn tables(&self) -> &[Table] {
        self.tables.get_or_init(|| table::find(self))
    }

    fn homes(&self) -> &[Home] {
        self.homes.get_or_init(|| Home::candidates(self.task))
    }
}
