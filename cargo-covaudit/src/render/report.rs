//! The page of `report`.

use covaudit_engine::audit::{Analysis, Audit, Share, Size, SpaceAudit};
use covaudit_engine::prose::{self, count};
use covaudit_engine::space::{Idle, RuleId};

use super::document::{Block, Cell, Document, Table};
use super::{cases, pair_matrix, phrase};

/// Without `--limit`, the interactions named for each test.
pub const SOLE_LISTED: usize = 3;
/// Without `--limit`, the missing interactions listed, and the tests that alone cover nothing.
const LISTED: usize = 25;
/// Without `--limit`, the exclusions listed. Each may take the solver to explain.
const EXCLUDED_LISTED: usize = 1_000;

pub fn document(audit: &Audit, analyses: &[Analysis], limit: Option<usize>) -> Document {
    let mut document = Document::default();
    for (space, analysis) in audit.spaces.iter().zip(analyses) {
        let page = &mut document;
        overview(page, audit, space, analysis);
        if let Some(picture) = pair_matrix::draw(space) {
            page.heading("Pairs");
            page.0.push(Block::Picture(picture));
        }
        missing(page, space, limit.unwrap_or(LISTED));
        exclusions(page, audit, space, analysis, limit.unwrap_or(EXCLUDED_LISTED));
        page.heading("Cases");
        page.text(phrase::suite(space, &analysis.cases));
        if !analysis.cases.suite.cases.is_empty() {
            page.text(format!(
                "lower bound {}: {}",
                analysis.cases.suite.bound.cases,
                space.describe_bound(&analysis.cases)
            ));
        }
        cases::tables(page, space, &analysis.cases, &analysis.curve);
        sizes(page, analysis);
        tests(page, audit, space, analysis, limit.unwrap_or(LISTED));
    }
    document
}

fn overview(page: &mut Document, audit: &Audit, space: &SpaceAudit, analysis: &Analysis) {
    page.title(format!("{} {}", phrase::title(audit, space), phrase::coverage(space)));
    page.text(format!("rows: {}", phrase::statuses(space)));
    if let Some((strength, tally)) = analysis.next {
        let goal = count(tally.feasible, &format!("feasible {}", SpaceAudit::noun_for(strength)));
        page.text(format!(
            "at strength {strength} they cover {} of {goal} ({})",
            tally.covered,
            phrase::percent(tally)
        ));
    }
    fn line<K>(name: String, share: &Share<K>) -> Vec<Cell> {
        vec![Cell::prose(name), Cell::number(share.rows), Cell::number(share.covered)]
    }
    let (kinds, packages) = (space.by_kind(), space.by_package());
    let kinds = kinds.iter().map(|share| line(format!("{} tests", phrase::kind(share.key)), share));
    let packages = packages.iter().map(|share| line(format!("package `{}`", share.key), share));
    page.table(Table::new(&["from", "rows", "cover"], kinds.chain(packages)));
}

pub fn missing(page: &mut Document, space: &SpaceAudit, limit: usize) {
    let (tally, rejections) = (space.tally(), space.rejections.tally());
    if !tally.is_complete() {
        page.heading(count(tally.missing(), &format!("missing {}", space.noun())));
        let gaps = space
            .coverage
            .missing()
            .take(limit)
            .map(|gap| vec![Cell::code(space.describe_interaction(&gap))]);
        page.first_of(tally.missing(), Table::new(&["missing"], gaps));
    }
    if rejections.feasible > 0 {
        page.heading(format!(
            "{} of {} covered",
            rejections.covered,
            count(rejections.feasible, "rejection")
        ));
        let gaps =
            space.rejections.missing().take(limit).map(|gap| {
                vec![Cell::prose("missing"), Cell::code(space.describe_rejection(&gap))]
            });
        page.first_of(rejections.missing(), Table::new(&["", "must be refused"], gaps));
    }
}

fn exclusions(
    page: &mut Document,
    audit: &Audit,
    space: &SpaceAudit,
    analysis: &Analysis,
    limit: usize,
) {
    if space.config.rules.is_empty() {
        return;
    }
    page.heading("Rules");
    page.table(rules(audit, space, (0..space.config.rules.len()).map(RuleId)));
    for (rule, idle) in &analysis.idle {
        let why = match idle {
            Idle::NeverBroken => "no row breaks it",
            Idle::Redundant => "every row that breaks it breaks another rule too",
        };
        page.text(format!("rule {} excludes nothing: {why}", rule.number()));
    }
    let total = space.goal().excluded_count();
    if total > 0 {
        page.heading(count(total, &format!("excluded {}", space.noun())));
        let line = |(values, why)| {
            vec![
                Cell::code(space.describe_interaction(&values)),
                Cell::prose(phrase::exclusion(space, &why)),
            ]
        };
        page.first_of(
            total,
            Table::new(&["values", "why"], space.goal().excluded().take(limit).map(line)),
        );
    }
}

pub fn rules(audit: &Audit, space: &SpaceAudit, rules: impl Iterator<Item = RuleId>) -> Table {
    let line = |id: RuleId| {
        let rule = &space.config.rules[id.0];
        vec![
            Cell::number(id.number()),
            Cell::prose(rule.kind.name()),
            Cell::code(prose::abridged(&rule.when.text)),
            Cell::code(phrase::place(audit, &rule.when.at)),
            Cell::prose(rule.reason.as_deref().unwrap_or_default()),
        ]
    };
    Table::new(&["rule", "", "", "at", "reason"], rules.map(line))
}

fn sizes(page: &mut Document, analysis: &Analysis) {
    page.heading("Suite sizes");
    let cases = |cases: Option<usize>| {
        Cell::number(cases.map_or("not searched".to_owned(), |cases| cases.to_string()))
    };
    let line = |size: &Size| {
        let name = match size.strength.get() {
            1..=3 => format!("{}s", SpaceAudit::noun_for(size.strength)),
            strength => format!("strength {strength}"),
        };
        let name = name + if size.with_stronger { " and `stronger`" } else { "" };
        vec![
            Cell::prose(name),
            Cell::number(size.tally.feasible),
            Cell::number(size.tally.covered),
            cases(size.to_add),
            cases(size.from_scratch),
        ]
    };
    let [valid, untested] = [analysis.valid_rows, analysis.untested_rows]
        .map(|rows| Cell::number(phrase::row_count(rows)));
    let tested = analysis.cases.existing.iter().filter(|row| row.is_complete()).count();
    let exhaustive =
        vec![Cell::prose("exhaustive"), valid.clone(), Cell::number(tested), untested, valid];
    let header = ["goal", "feasible", "covered", "cases to add", "from scratch"];
    page.table(Table::new(&header, analysis.sizes.iter().map(line).chain([exhaustive])));
}

/// Every test that alone covers something, and at most `limit` of the others.
fn tests(
    page: &mut Document,
    audit: &Audit,
    space: &SpaceAudit,
    analysis: &Analysis,
    limit: usize,
) {
    if analysis.tests.is_empty() {
        return;
    }
    page.heading("What each test alone covers");
    let mut table = Table::new(&["test", "at", "alone", ""], []);
    let (needed, spare): (Vec<_>, Vec<_>) =
        analysis.tests.iter().partition(|(_, sole)| sole.count > 0);
    for (rows, sole) in needed.iter().chain(spare.iter().take(limit)) {
        let mut named =
            sole.interactions.iter().map(|values| Cell::code(space.describe_interaction(values)));
        let place = phrase::place(
            audit,
            space.call(rows[0]).map_or(space.place(rows[0]), |call| &call.test.at),
        );
        let first = named.next().unwrap_or(Cell::prose(""));
        table.rows.push(vec![
            Cell::code(phrase::test(space, rows[0])),
            Cell::code(place),
            Cell::number(sole.count),
            first,
        ]);
        let more = sole.count - sole.interactions.len() as u64;
        let more = (more > 0 && more < sole.count).then(|| Cell::prose(format!("and {more} more")));
        table.rows.extend(
            named
                .chain(more)
                .map(|cell| vec![Cell::prose(""), Cell::prose(""), Cell::prose(""), cell]),
        );
    }
    page.table(table);
    if spare.len() > limit {
        let more = count(spare.len() - limit, "more test");
        page.text(format!("and {more} with 0; `--limit` lists them"));
    }
}
