//! The ways to insert a case, one to a file, and the order in which they are tried.

mod neighbour;
mod new_test;
mod sample;
mod signature;
mod table;
mod table_end;
mod template;
mod template_form;

use std::iter;

use self::table::Tables;
use self::template::Template;
pub use self::template::TemplateError;
use super::donor::Donors;
use super::insertion::Insertion;
use super::plan::Way;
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
    Neighbour(Model),
    /// With an index into the task's homes.
    Signature(usize),
}

/// What a test is cut from.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    donor: usize,
    /// An index into the donor's levels.
    level: usize,
    care: Care,
}

/// What is known of a case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Untried,
    /// It must earn nothing, nor keep other rows from running: it gets a pending test of its own.
    Failing,
}

pub struct Ways<'t, 'p> {
    pub task: &'t Task<'p>,
    donors: Donors<'t, 'p>,
    template: Option<Template>,
    tables: Tables,
}

impl Attempt {
    pub fn way(self) -> Way {
        match self {
            Self::TemplateRow | Self::Template(_) => Way::Template,
            Self::Table(_) => Way::Table,
            Self::Neighbour(_) => Way::Neighbour,
            Self::Signature(_) => Way::Signature,
        }
    }
}

impl<'t, 'p> Ways<'t, 'p> {
    pub fn new(task: &'t Task<'p>) -> Result<Self, TemplateError> {
        let (donors, written) = (Donors::new(task), task.space.config.template.as_ref());
        let template = written.map(|written| Template::new(task, written, &donors)).transpose()?;
        Ok(Self { task, tables: Tables::new(task, &donors), donors, template })
    }

    /// The attempts for a case, the best first. Each is worked out only when it is reached.
    pub fn attempts<'a>(&'a self, case: &'a Case) -> Box<dyn Iterator<Item = Attempt> + 'a> {
        if let Some(template) = self.template.as_ref().filter(|_| !case.is_rejection) {
            return Box::new(template.attempts());
        }
        let tables = self.tables.fitting(self, case).take(MAX_TRIES).map(Attempt::Table);
        let models = iter::once_with(|| neighbour::models(self, case)).flatten();
        let homes = iter::once_with(|| 0..self.task.homes().len().min(MAX_TRIES)).flatten();
        Box::new(tables.chain(models.map(Attempt::Neighbour)).chain(homes.map(Attempt::Signature)))
    }

    /// The error says why the case cannot be inserted this way.
    pub fn insertion(
        &self,
        attempt: Attempt,
        case: &Case,
        standing: Standing,
    ) -> Result<Insertion, String> {
        let template = || self.template.as_ref().expect("only a template leads to this attempt");
        let table = |index| self.tables.get(self, index).expect("only a table leads to it");
        let (task, is_untried) = (self.task, standing == Standing::Untried);
        let test = match attempt {
            Attempt::TemplateRow if is_untried => return template().extension(task, case),
            Attempt::Template(home) if is_untried => return template().new_table(task, home, case),
            Attempt::Table(index) if is_untried => return table(index).row(self, case),
            Attempt::TemplateRow => template().single(task, None, case)?,
            Attempt::Template(home) => template().single(task, Some(home), case)?,
            Attempt::Table(index) => table(index).single(self, case)?,
            Attempt::Neighbour(model) => neighbour::test(self, model, case)?,
            Attempt::Signature(home) => signature::test(self, &task.homes()[home], case)?,
        };
        Ok(Insertion::Test(if is_untried { test } else { new_test::held_back(test) }))
    }
}
