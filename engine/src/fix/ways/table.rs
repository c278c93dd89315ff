//! One more row for a table that the tests have, if its columns are just the options: attribute
//! cases, an array that a loop runs over, or a list of calls of a helper or macro.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::iter;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Ways;
use super::neighbour::{self, UNREAD};
use super::new_test::pruned;
use super::table_end::End;
use crate::fix::code::{self, Statement};
use crate::fix::donor::{Candidate, Donor, Donors};
use crate::fix::home::{source_of, tokens_at};
use crate::fix::insertion::{Insertion, NAME, NewTest, Title};
use crate::fix::layout::Kind;
use crate::fix::naming;
use crate::fix::slice::ending::{Ending, Quality};
use crate::fix::slice::options::{Care, Options};
use crate::fix::slice::reading::Trust;
use crate::fix::slice::{Body, Spot, generics, making, trace};
use crate::fix::task::{Case, Slot, Task, Value};
use crate::scan::Expects;
use crate::source::ast::ExprKind;
use crate::source::program::Res;
use crate::source::token::{Mark, Span, TokenKind, Tokens};
use crate::space::ParamId;
use crate::text::Location;

/// How many calls are studied in search of tables.
const MAX_STUDIED: usize = 64;

/// The calls that may stand in a table, each studied when it is first asked for.
pub struct Tables(Vec<(usize, OnceCell<Option<Table>>)>);

pub struct Table {
    donor: usize,
    /// What one row runs.
    checks: Body,
    /// The row that new ones are copies of.
    model: Location,
    /// For each parameter, its column in the model.
    columns: Vec<Option<Column>>,
    /// The row's own name in the model.
    name: Option<Range<usize>>,
    end: End,
}

struct Column {
    range: Range<usize>,
    /// It holds only the last part of a path, or a variant that is imported.
    is_short: bool,
}

impl Tables {
    pub fn new<'p>(task: &Task, donors: &Donors<'_, 'p>) -> Self {
        // The last call at each place stands for all that are made there.
        let mut seen = FxHashSet::default();
        let is_last_row = |(_, donor): &(usize, &Candidate<'_, 'p>)| {
            let Some(id) = donor.test else { return false };
            let test = &task.program[id];
            donor.call.expects == Expects::Nothing
                && (donor.is_shared || test.function().is_some_and(|it| !it.params.is_empty()))
                && seen.insert((donor.call.at.key(), test.written_by.is_none().then_some(id)))
        };
        let last: Vec<_> = donors.all.iter().enumerate().rev().filter(is_last_row).collect();
        let first = last.into_iter().rev().take(MAX_STUDIED);
        Self(first.map(|(donor, _)| (donor, OnceCell::new())).collect())
    }

    pub fn get(&self, ways: &Ways, index: usize) -> Option<&Table> {
        let (donor, table) = &self.0[index];
        table.get_or_init(|| Table::of(ways, *donor, ways.donors.study(*donor)?)).as_ref()
    }

    /// The indices of those that can take a case, the ones with most columns first.
    pub fn fitting<'a>(
        &'a self,
        ways: &'a Ways,
        case: &'a Case,
    ) -> impl Iterator<Item = usize> + 'a {
        let with_gaps = move || {
            let all = (0..self.0.len()).filter(move |_| !case.is_rejection);
            all.filter_map(move |index| Some((self.get(ways, index)?.gaps(ways, case)?, index)))
        };
        // A table with every column cannot be bettered, so the others need no study.
        let whole = with_gaps().filter(|&(gaps, _)| gaps == 0);
        let partial = iter::once_with(move || {
            let mut partial: Vec<_> = with_gaps().filter(|&(gaps, _)| gaps > 0).collect();
            partial.sort_unstable();
            partial
        });
        whole.chain(partial.flatten()).map(|(_, index)| index)
    }
}

impl Table {
    fn of<'p>(ways: &Ways<'_, 'p>, index: usize, donor: &Donor<'_, 'p>) -> Option<Self> {
        let (program, candidate) = (ways.task.program, &ways.donors.all[index]);
        let (row, end, trust) = row_of(ways, candidate, donor)?;
        let ending = Ending { task: ways.task, vantage: &donor.vantage };
        let (_, checks) = ending.learnt(&donor.flat, trust).filter(|it| it.0 == Quality::Checks)?;
        let columns: Vec<_> =
            (0..ways.task.params.len()).map(|param| column(ways, donor, param, row)).collect();
        let own_name = program[candidate.test?].item.ident.span;
        let (tokens, mut name) = (tokens_at(program, row)?, None);
        for at in 0..tokens.len() {
            let start = tokens[at].span.start as usize;
            if !columns.iter().flatten().any(|column| column.range.contains(&start)) {
                match part(&tokens, at, own_name) {
                    Part::Name(range) => name = Some(range),
                    Part::Frame => {}
                    Part::Data => return None,
                }
            }
        }
        let is_table =
            columns.iter().any(Option::is_some) && (name.is_some() || !end.makes_tests());
        let model = program.locate(row).filter(|_| is_table)?;
        Some(Self { donor: index, checks, model, columns, name, end })
    }

    /// For how many options it has no column, if those are as the case needs them.
    fn gaps(&self, ways: &Ways, case: &Case) -> Option<usize> {
        let row = ways.donors.all[self.donor].row;
        let gaps =
            (0..self.columns.len()).filter(|&param| self.columns[param].is_none()).map(ParamId);
        gaps.clone().all(|param| row.get(param) == case.row.get(param)).then(|| gaps.count())
    }

    pub fn row(&self, ways: &Ways, case: &Case) -> Result<Insertion, String> {
        let (task, donor) = (ways.task, ways.donors.study(self.donor).ok_or(UNREAD)?);
        let mut cells: Vec<(Range<usize>, String)> =
            self.name.iter().map(|range| (range.clone(), NAME.to_owned())).collect();
        for (param, column) in self.columns.iter().enumerate() {
            let Some(Column { range, is_short }) = column else { continue };
            let ty = donor.target.option_type(&donor.vantage, param);
            let value = task.spell(&donor.vantage, case.values[param], ty)?;
            let is_path = value.iter().all(|token| token.is_name() || token.is("::"));
            let value = if *is_short && is_path { value.skip(value.len() - 1) } else { value };
            cells.push((range.clone(), code::print(&value)));
        }
        cells.sort_by_key(|(range, _)| Reverse(range.start));
        cells.dedup_by_key(|(range, _)| range.start);
        let (mut text, start) = (self.model.text().to_owned(), self.model.range.start);
        for (range, value) in &cells {
            text.replace_range(range.start - start..range.end - start, value);
        }
        // Before its version 3.4, test-case gives one name to rows that differ only in signs or case.
        let may_clash = cells.iter().any(|(_, value)| value.contains(['"', '\'', '-']));
        if may_clash
            && self.name.is_none()
            && text.starts_with('#')
            && text.contains("test_case(")
            && let Some(end) = text.rfind(')')
        {
            let start = text[..end].trim_end().trim_end_matches(',').len();
            text.replace_range(start..end, &format!("; \"{NAME}\""));
        }
        let (stem, test) = match ways.donors.all[self.donor].test {
            Some(test) if !self.end.makes_tests() => {
                (String::new(), Some(task.program[test].name()))
            }
            _ => (naming::stem(task, donor.target), None),
        };
        Ok(Insertion::Row {
            draft: self.end.draft(text.replace("\r\n", "\n"), donor.vantage.krate().edition),
            name: text
                .contains(NAME)
                .then(|| Title { stem, parts: naming::describe(task, &case.values) }),
            test: test.map(ToString::to_string),
        })
    }

    /// A test that checks one case as the table would.
    pub fn single(&self, ways: &Ways, case: &Case) -> Result<NewTest, String> {
        let (task, donor) = (ways.task, ways.donors.study(self.donor).ok_or(UNREAD)?);
        let (vantage, target, before) =
            (&donor.vantage, donor.target, ways.donors.all[self.donor].row);
        let options = Options { task, vantage, target, case, before, care: Care::All };
        let body = pruned(ways, vantage, target, &options.set(&self.checks, None)?);
        let body = body.filter(|body| !body.is_private).ok_or(UNREAD)?;
        neighbour::beside(ways, self.donor, &body, case)
    }
}

/// What a token of a row is, outside the columns for options.
enum Part {
    /// The row's own name, at these bytes.
    Name(Range<usize>),
    /// The same in every row.
    Frame,
    /// An input or an expected value, which no new row may copy.
    Data,
}

/// `test` is the name of the test that the row belongs to.
fn part(row: &Tokens, at: usize, test: Span) -> Part {
    let (token, range, is_attribute) = (&row[at], row[at].span.range(), row[0].is("#"));
    let follows = |text: &str| row[..at].last().is_some_and(|before| before.is(text));
    let is_label = row
        .get(at + 1)
        .is_some_and(|after| matches!(&*after.text, ":" | "=" | "::" | "!" | "(" | "{"));
    match token.kind {
        // `#[test_case(..; "name")]`
        TokenKind::Literal if is_attribute && follows(";") => {
            Part::Name(range.start + 1..range.end - 1)
        }
        // `#[case::name(..)]`
        _ if is_attribute && follows("::") && row[at - 2].is("case") => Part::Name(range),
        _ if range == test.range() => Part::Name(range),
        TokenKind::Literal => Part::Data,
        _ if is_attribute && token.is("=>") || token.is_name() && !is_label => Part::Data,
        _ => Part::Frame,
    }
}

/// The row from which a call has its values, the end of its table, and what the table proves.
fn row_of(ways: &Ways, candidate: &Candidate, donor: &Donor) -> Option<(Span, End, Trust)> {
    let (program, test) = (ways.task.program, &ways.task.program[candidate.test?]);
    let with_end = |span: Span, at: &Location| Span { end: at.range.end as u32, ..span };
    match (&donor.flat.rows[..], test.written_by) {
        ([only], None) if only.row.mark == Mark::NONE => {
            let last = program.locate(only.last)?;
            let end = match only.holder {
                Some(holder) => End::Element(last, program.locate(holder)?.range),
                None => End::Line(last, Kind::Verbatim),
            };
            Some((only.row, end, if candidate.is_varied { Trust::Table } else { Trust::None }))
        }
        (_, Some(invocation)) => {
            let at = source_of(program, candidate.test?)?;
            Some((with_end(invocation, &at), End::Line(at, Kind::Items), Trust::Shared))
        }
        (_, None) => {
            let first = candidate.call.via.first()?;
            let body = Statement::all(&code::body_of(test.function()?)?)?;
            let is_call = |statement: &&Statement| {
                let is_call = statement.effect().is_some_and(|it| {
                    matches!(it.kind, ExprKind::Call { .. } | ExprKind::Macro(_))
                });
                is_call
                    && !statement.is_tail()
                    && statement.tokens.span().range().contains(&first.range.start)
            };
            let span = body.iter().find(is_call)?.tokens.span();
            Some((span, End::Line(program.locate(span)?, Kind::Statements), Trust::Shared))
        }
    }
}

/// The part of `row` from which an option has its value.
fn column<'p>(
    ways: &Ways<'_, 'p>,
    donor: &Donor<'_, 'p>,
    param: usize,
    row: Span,
) -> Option<Column> {
    let (body, site) = (&donor.flat, donor.flat.site()?);
    let is_inside = |code: &Tokens| {
        code.iter().all(|token| {
            token.span.range().is_empty()
                || token.span.file == row.file && row.range().contains(&(token.span.start as usize))
        })
    };
    let whole = |code: &Tokens| {
        let range = code.first()?.span.start as usize..code.last()?.span.end as usize;
        (is_inside(code) && row.range().contains(&range.start) && !range.is_empty())
            .then_some(range)
    };
    let spot: Spot = match &donor.target.slots[param] {
        Slot::Argument(argument) => *site.arguments().get(*argument)?,
        Slot::Member { name, .. } => making::last_given(body, name)?,
        Slot::Generic(name) => {
            let holders = generics::holders(body, site, donor.target, ways.task.program);
            return Some(Column {
                range: whole(&holders.iter().find_map(|holder| holder.written(body, name))?)?,
                is_short: false,
            });
        }
        Slot::Fixed => return None,
    };
    let chain = trace::aliases(body, spot);
    let example =
        ways.task.spell(&donor.vantage, &ways.task.params[param].values()[0], None).ok()?;
    let code = trace::placed(body, &chain, example, None).0.code();
    let is_imported = |value: &Value| {
        let name = value.label.rsplit("::").next().unwrap_or_default();
        matches!(donor.vantage.lookup(&name.into()), Some(Res::Variant(..)))
    };
    match whole(&code) {
        Some(range) => Some(Column {
            range,
            is_short: code.len() == 1 && ways.task.params[param].values().iter().all(is_imported),
        }),
        None if code.len() > 2 && code[code.len() - 2].is("::") => {
            Some(Column { range: whole(&code.skip(code.len() - 1))?, is_short: true })
        }
        None => None,
    }
}
