//! One more row for a table that the tests have, if its columns are just the options: attribute
//! cases, an array that a loop runs over, or a list of calls of a helper or macro.

use std::ops::Range;

use super::Ways;
use crate::fix::code;
use crate::fix::donor::{Candidate, Donor};
use crate::fix::home::{source_of, tokens_at};
use crate::fix::insertion::{Insertion, NAME, Title};
use crate::fix::layout::{self, Draft, Kind};
use crate::fix::naming;
use crate::fix::slice::ending::{Ending, Quality, Trust};
use crate::fix::slice::{Spot, carrier, generics, options, trace};
use crate::fix::task::{Case, Slot};
use crate::scan::Expects;
use crate::source::ast::ExprKind;
use crate::source::token::{Mark, Span, TokenKind, Tokens};
use crate::space::ParamId;
use crate::text::Location;

/// How many calls are studied in search of tables.
const MAX_STUDIED: usize = 64;

pub struct Table {
    donor: usize,
    /// The row that new ones are copies of.
    model: Location,
    /// For each parameter, its column in the model.
    columns: Vec<Option<Column>>,
    /// The row's own name in the model.
    name: Option<Range<usize>>,
    pub end: End,
}

struct Column {
    range: Range<usize>,
    /// It holds only the last part of a path, or a variant that is imported.
    is_short: bool,
}

/// Where a table ends, and so how a row is added.
#[derive(Clone, Debug)]
pub enum End {
    /// After an attribute, a statement or an item.
    Line(Location, Kind),
    /// After the element of an array within this statement.
    Element(Location, Range<usize>),
}

impl End {
    pub fn draft(&self, row: String, edition: u16) -> Draft {
        let (End::Line(last, _) | End::Element(last, _)) = self;
        let (file, end) = (&last.file, last.range.end);
        let (margin, rest) = (layout::margin_at(file, last.range.start), &file.text()[end..]);
        let comma = rest
            .trim_start()
            .starts_with(',')
            .then(|| end + rest.len() - rest.trim_start().len() + 1);
        let starts_line = file.line_start(last.range.start) + margin.len() == last.range.start;
        let draft = |offset, kind| Draft {
            lines: vec![(0, row.clone())],
            ..Draft::after(file, offset, margin, edition, kind)
        };
        match (self, comma) {
            (End::Line(_, kind), _) => draft(end, kind.clone()),
            (End::Element(..), Some(comma)) if starts_line => {
                Draft { trail: ",".to_owned(), ..draft(comma, Kind::Verbatim) }
            }
            (End::Element(_, holder), _) => Draft {
                at: Location::new(file, end..end),
                lead: if starts_line { format!(",\n{margin}") } else { ", ".to_owned() },
                margin: layout::margin_at(file, holder.start).to_owned(),
                ..draft(end, Kind::Within(holder.clone()))
            },
        }
    }
}

pub fn find(ways: &Ways) -> Vec<Table> {
    let donors = &ways.donors.all;
    // The last call at each place stands for all that are made there.
    let mut seen = rustc_hash::FxHashSet::default();
    let is_last_row = |&index: &usize| {
        let (donor, Some(id)) = (&donors[index], donors[index].test) else { return false };
        let test = &ways.task.program[id];
        donor.call.expects == Expects::Nothing
            && (donor.is_shared || test.function().is_some_and(|it| !it.params.is_empty()))
            && seen.insert((donor.call.at.key(), test.written_by.is_none().then_some(id)))
    };
    let last: Vec<usize> = (0..donors.len()).rev().filter(is_last_row).collect();
    let tables = last
        .into_iter()
        .rev()
        .take(MAX_STUDIED)
        .filter_map(|index| Table::of(ways, index, ways.donors.study(index)?));
    let mut tables: Vec<Table> = tables.collect();
    tables.sort_by_key(|table| table.columns.iter().filter(|column| column.is_none()).count());
    tables
}

impl Table {
    fn of<'p>(ways: &Ways<'_, 'p>, index: usize, donor: &Donor<'_, 'p>) -> Option<Self> {
        let (program, candidate) = (ways.task.program, &ways.donors.all[index]);
        let (row, end, trust) = row_of(ways, candidate, donor)?;
        let ending = Ending { task: ways.task, vantage: &donor.vantage };
        ending.learnt(&donor.flat, trust).filter(|(quality, _)| *quality == Quality::Checks)?;
        let columns: Vec<_> =
            (0..ways.task.params.len()).map(|param| column(ways, donor, param, row)).collect();
        let own_name = program[candidate.test?].item.ident.span;
        let tokens = tokens_at(program, row)?;
        let mut name = None;
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (tokens[..at].last(), tokens.get(at + 1));
            let is_in_column = columns
                .iter()
                .flatten()
                .any(|column| column.range.contains(&(token.span.start as usize)));
            let is_label = after.is_some_and(|after| {
                [":", "=", "::", "!", "(", "{"].contains(&after.text.as_str())
            });
            let is_case_name = at == 4 && tokens[2].is("case") && tokens[3].is("::");
            match token.kind {
                _ if is_in_column => {}
                TokenKind::Literal if before.is_some_and(|it| it.is(";")) && tokens[0].is("#") => {
                    name = Some(token.span.start as usize + 1..token.span.end as usize - 1);
                }
                _ if is_case_name || token.span.range() == own_name.range() => {
                    name = Some(token.span.range())
                }
                TokenKind::Literal => return None,
                _ if token.is("=>") && tokens[0].is("#") || token.is_name() && !is_label => {
                    return None;
                }
                _ => {}
            }
        }
        let needs_name = matches!(end, End::Line(_, Kind::Items));
        let is_table = columns.iter().any(Option::is_some) && (name.is_some() || !needs_name);
        is_table.then_some(Self { donor: index, model: program.locate(row)?, columns, name, end })
    }

    /// Whether the options that it has no column for are as the case needs them.
    pub fn fits(&self, ways: &Ways, case: &Case) -> bool {
        let row = ways.donors.all[self.donor].row;
        let fits = |(param, column): (usize, &Option<Column>)| {
            column.is_some() || row.get(ParamId(param)) == case.row.get(ParamId(param))
        };
        !case.is_rejection && self.columns.iter().enumerate().all(fits)
    }

    pub fn row(&self, ways: &Ways, case: &Case) -> Result<Insertion, String> {
        let donor = ways.donors.study(self.donor).expect("a table comes of a study");
        let mut cells: Vec<(Range<usize>, String)> =
            self.name.iter().map(|range| (range.clone(), NAME.to_owned())).collect();
        for (param, column) in self.columns.iter().enumerate() {
            let Some(Column { range, is_short }) = column else { continue };
            let ty = donor.target.option_type(&donor.vantage, param);
            let value = ways.task.spell(&donor.vantage, case.values[param], ty)?;
            let is_path = value.iter().all(|token| token.is_name() || token.is("::"));
            let value = if *is_short && is_path { value.skip(value.len() - 1) } else { value };
            cells.push((range.clone(), code::print(&value)));
        }
        cells.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        cells.dedup_by_key(|(range, _)| range.start);
        let (mut text, start) = (self.model.text().to_owned(), self.model.range.start);
        cells.iter().for_each(|(range, value)| {
            text.replace_range(range.start - start..range.end - start, value)
        });
        let stem = if matches!(self.end, End::Line(_, Kind::Items)) {
            naming::stem(ways.task, donor.target)
        } else {
            String::new()
        };
        let name = Title { stem, parts: naming::describe(ways.task, &case.values) };
        let test = ways.donors.all[self.donor]
            .test
            .filter(|_| !matches!(self.end, End::Line(_, Kind::Items)));
        Ok(Insertion::Row {
            draft: self.end.draft(text.replace("\r\n", "\n"), donor.vantage.krate().edition),
            name,
            test: test.map(|test| ways.task.program[test].name().to_string()),
        })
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
            let body = crate::fix::code::Statement::all(
                &test.function()?.body.as_ref()?.tokens.uncaptured().inside(0),
            )?;
            let is_call = |statement: &&code::Statement| {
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
        Slot::Member { name, .. } => carrier::last_given(body, name)?,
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
    let code = options::placed(body, &chain, example, None).0.code();
    let is_imported =
        |name| matches!(donor.vantage.lookup(name), Some(crate::source::program::Res::Variant(..)));
    let names = ways.task.params[param]
        .values()
        .iter()
        .map(|value| value.label.rsplit("::").next().unwrap_or_default().into())
        .collect::<Vec<_>>();
    match whole(&code) {
        Some(range) => {
            Some(Column { range, is_short: code.len() == 1 && names.iter().all(is_imported) })
        }
        None if code.len() > 2 && code[code.len() - 2].is("::") => {
            Some(Column { range: whole(&code.skip(code.len() - 1))?, is_short: true })
        }
        None => None,
    }
}
