//! A new test, cut from the nearest one that exists.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::new_test::{Frame, pruned};
use super::{MAX_TRIES, Model, Ways};
use crate::fix::attributes::TEST;
use crate::fix::donor::Candidate;
use crate::fix::insertion::NewTest;
use crate::fix::slice::Body;
use crate::fix::slice::ending::{Ending, Quality};
use crate::fix::slice::options::{Care, Options};
use crate::fix::task::Case;
use crate::source::ast::ExprKind;
use crate::source::token::TokenKind;
use crate::space::{ParamId, ValueId};
use crate::text::Location;

/// How many of the nearest calls are studied for one case, if none of them ends well.
const MAX_STUDIED: usize = 48;
/// How many that end well are compared.
const ENOUGH: usize = 6;

/// A test of more tokens than this is hard to read.
const LONG: usize = 300;

pub const UNREAD: &str = "the nearest test reaches the call in a way that cannot be copied";

/// How well a model suits a case. Less is better, and earlier fields count more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A lesser value that is always there beats a better one that other options may not give.
    is_doubtful: bool,
    quality: Quality,
    /// It would not read like a plain test of one call.
    is_odd: bool,
    is_long: bool,
    unwraps: bool,
    nearness: Reverse<u32>,
    /// Inputs with something in them tell more.
    richness: Reverse<usize>,
    length: usize,
}

/// The models to try for a case, the best first.
pub fn models(ways: &Ways, case: &Case) -> Vec<Model> {
    let nearest = nearest(&ways.donors.all, case);
    let mut ranked: Vec<(Rank, Model)> = Vec::new();
    for &(donor, nearness) in &nearest {
        ranked.extend(best_of(ways, donor, nearness, case));
        if ranked.iter().filter(|(rank, _)| rank.ends_well()).count() >= ENOUGH {
            break;
        }
    }
    if let (None, Some(&(donor, _))) = (ranked.first(), nearest.first()) {
        // It is of no use, but says what is wrong.
        let levels = ways.donors.study(donor).map_or(0, |donor| donor.levels.len());
        return vec![Model { donor, level: levels.saturating_sub(1), care: Care::Needed }];
    }
    ranked.sort_by(|(a, one), (b, other)| (a, one.donor).cmp(&(b, other.donor)));
    let tries = |&(_, model): &(Rank, Model)| {
        let has_members = ways.donors.study(model.donor).is_some_and(|it| it.target.has_members());
        [model].into_iter().chain(has_members.then_some(Model { care: Care::All, ..model }))
    };
    ranked.iter().take(MAX_TRIES).flat_map(tries).collect()
}

/// One call for each place in a test, with its nearness to the case, the nearest first.
fn nearest(donors: &[Candidate], case: &Case) -> Vec<(usize, u32)> {
    // A value that few tests use tells most about the inputs that suit it.
    let weigh = |(param, value): (ParamId, ValueId)| {
        let holders = donors.iter().filter(|donor| donor.row.get(param) == Some(value)).count();
        (param, value, (donors.len() * 4 / holders.max(1)).max(1).ilog2())
    };
    let weights: Vec<_> = case.row.known().map(weigh).collect();
    let nearness = |donor: &Candidate| {
        let shared =
            weights.iter().filter(|&&(param, value, _)| donor.row.get(param) == Some(value));
        shared.map(|(.., weight)| weight).sum::<u32>()
    };
    let mut nearest: Vec<(usize, u32)> = donors.iter().map(nearness).enumerate().collect();
    nearest.sort_by_key(|&(_, nearness)| Reverse(nearness));
    let mut seen = FxHashSet::default();
    let is_first = |&(index, _): &(usize, u32)| {
        let Candidate { test, call, .. } = &donors[index];
        seen.insert((*test, call.at.key(), call.via.first().map(Location::key)))
    };
    nearest.into_iter().filter(is_first).take(MAX_STUDIED).collect()
}

/// The first of a donor's levels that can be given the case's options.
fn best_of(ways: &Ways, donor: usize, nearness: u32, case: &Case) -> Option<(Rank, Model)> {
    let levels = &ways.donors.study(donor)?.levels;
    let count = if case.is_rejection { 1 } else { levels.len() };
    let (model, body) = (0..count)
        .map(|level| Model { donor, level, care: Care::Needed })
        .find_map(|model| Some((model, body(ways, model, case).ok()?)))?;
    let quality = if case.is_rejection { Quality::Value } else { levels[model.level].quality };
    let tokens = || body.statements.iter().flat_map(|statement| statement.tokens.iter());
    let inputs =
        tokens().filter(|it| it.kind == TokenKind::Literal && !it.text.contains("covaudit"));
    let is_doctest = ways.donors.all[donor].test.is_none();
    let rank = Rank {
        is_doubtful: quality > Quality::Summary || assumes_old_result(&body),
        quality,
        is_odd: body.is_imported || is_doctest || calls_twice(ways, &body),
        is_long: tokens().count() > LONG,
        unwraps: body.spots().any(|spot| matches!(spot.callee(), Some("unwrap" | "expect"))),
        nearness: Reverse(nearness),
        richness: Reverse(inputs.map(|token| token.text.len()).max().unwrap_or(0).min(12) / 4),
        length: tokens().map(|token| token.text.len()).sum(),
    };
    Some((rank, model))
}

impl Rank {
    fn ends_well(&self) -> bool {
        !self.is_doubtful && self.quality <= Quality::Value && !self.is_odd
    }
}

/// Whether it takes for granted that something fails, or has a certain element.
fn assumes_old_result(body: &Body) -> bool {
    body.spots().any(|spot| {
        matches!(spot.expr.kind, ExprKind::Index(..))
            || matches!(spot.callee(), Some("unwrap_err" | "expect_err"))
    })
}

fn calls_twice(ways: &Ways, body: &Body) -> bool {
    let calls = body.spots().filter(|spot| {
        matches!(spot.expr.kind, ExprKind::Call { .. } | ExprKind::MethodCall { .. })
    });
    calls.filter_map(|call| ways.task.target_named(call.callee()?)).count() > 1
}

fn body(ways: &Ways, model: Model, case: &Case) -> Result<Body, String> {
    let (task, donor) = (ways.task, ways.donors.study(model.donor).ok_or(UNREAD)?);
    let (vantage, target, before) =
        (&donor.vantage, donor.target, ways.donors.all[model.donor].row);
    let options = Options { task, vantage, target, case, before, care: model.care };
    let body = if case.is_rejection {
        let body = Ending { task, vantage }.rejection(&donor.flat, target);
        options.set(&body.filter(|body| !body.is_private).ok_or(UNREAD)?, None)?
    } else {
        let level = donor.levels.get(model.level).ok_or(UNREAD)?;
        if level.quality != Quality::Result && !options.suit_checks(&level.body) {
            return Err(UNREAD.to_owned());
        }
        options.set(&level.body, level.is_helper.then_some(&donor.origins))?
    };
    Ok(pruned(ways, vantage, target, &body).ok_or(UNREAD)?)
}

pub fn test(ways: &Ways, model: Model, case: &Case) -> Result<NewTest, String> {
    beside(ways, model.donor, &body(ways, model, case)?, case)
}

/// `body` as a test in the manner of the donor's, and next to it.
pub fn beside(ways: &Ways, donor: usize, body: &Body, case: &Case) -> Result<NewTest, String> {
    let old = ways.donors.all[donor].test.map(|test| &ways.task.program[test]);
    let donor = ways.donors.study(donor).ok_or(UNREAD)?;
    let frame = Frame {
        task: ways.task,
        target: donor.target,
        home: &donor.home,
        attributes: &donor.attributes,
    };
    let mut test = frame.test(body, case)?;
    let was_async = old.and_then(|def| def.function()).is_some_and(|it| it.is_async);
    test.is_async |= was_async && !test.attributes.iter().any(|it| it == TEST);
    if old.is_some_and(|def| def.name().starts_with("test_"))
        && !test.name.stem.starts_with("test_")
    {
        test.name.stem.insert_str(0, "test_");
    }
    Ok(test)
}
