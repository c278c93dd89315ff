//! A new test, cut from the nearest one that exists.

use std::cmp::Reverse;

use super::{Attempt, MAX_TRIES, Ways};
use crate::fix::code;
use crate::fix::home::Home;
use crate::fix::insertion::{Insertion, NewTest, Title};
use crate::fix::naming;
use crate::fix::slice::ending::{Ending, Failure, Quality};
use crate::fix::slice::options::{Care, Options};
use crate::fix::slice::prune::Pruning;
use crate::fix::slice::{Body, flow};
use crate::fix::task::{Case, Target, is_deprecated};
use crate::fix::vantage::Vantage;
use crate::source::ast::{ExprKind, Receiver};
use crate::source::token::{Name, TokenKind};
use crate::space::{ParamId, ValueId};

/// How many of the nearest calls are studied for one case, if none of them ends well.
const MAX_STUDIED: usize = 48;
/// How many that end well are compared.
const ENOUGH: usize = 6;

pub fn attempts(ways: &Ways, case: &Case) -> Vec<Attempt> {
    let donors = &ways.donors.all;
    // A value that few tests use tells most about the inputs that suit it.
    let rarity = |(param, value): (ParamId, ValueId)| {
        let holders = donors.iter().filter(|donor| donor.row.get(param) == Some(value)).count();
        (param, value, (donors.len() * 4 / holders.max(1)).max(1).ilog2())
    };
    let weights: Vec<_> = case.row.known().map(rarity).collect();
    let nearness = |index: usize| {
        weights
            .iter()
            .filter(|&&(param, value, _)| donors[index].row.get(param) == Some(value))
            .map(|it| it.2)
            .sum::<u32>()
    };
    let mut nearest: Vec<usize> = (0..donors.len()).collect();
    nearest.sort_by_cached_key(|&index| Reverse(nearness(index)));
    let mut seen = rustc_hash::FxHashSet::default();
    nearest.retain(|&index| {
        seen.insert((
            donors[index].test,
            donors[index].call.at.key(),
            donors[index].call.via.first().map(|at| at.key()),
        ))
    });

    let mut ranked = Vec::new();
    for &index in nearest.iter().take(MAX_STUDIED) {
        let Some(donor) = ways.donors.study(index) else { continue };
        let levels = if case.is_rejection { 1 } else { donor.levels.len() };
        let usable = (0..levels)
            .find_map(|level| Some((level, body(ways, index, level, Care::Needed, case).ok()?.0)));
        let Some((level, body)) = usable else { continue };
        let quality = if case.is_rejection { Quality::Value } else { donor.levels[level].quality };
        // A lesser value that is always there beats a better one that other options may not give.
        let is_doubtful = quality > Quality::Summary || assumes_old_result(&body);
        let is_odd = body.is_imported || donors[index].test.is_none() || calls_twice(ways, &body);
        let rank = (is_doubtful, quality, is_odd, unwraps(&body));
        ranked.push(((rank, Reverse(nearness(index)), shape(&body)), index, level));
        let is_good =
            |rank: &(bool, Quality, bool, bool)| !rank.0 && rank.1 <= Quality::Value && !rank.2;
        if ranked.iter().filter(|((rank, ..), ..)| is_good(rank)).count() >= ENOUGH {
            break;
        }
    }
    ranked.sort();
    let best = ranked.iter().take(MAX_TRIES);
    let has_members =
        |index| ways.donors.study(index).is_some_and(|donor| donor.target.has_members());
    let tries = |&(_, index, level): &(_, usize, usize)| {
        let careful = has_members(index).then_some(Attempt::Neighbour(index, level, Care::All));
        std::iter::once(Attempt::Neighbour(index, level, Care::Needed)).chain(careful)
    };
    // Without a usable one, the nearest still says what is wrong.
    let explaining = nearest
        .first()
        .filter(|_| ranked.is_empty())
        .map(|&index| Attempt::Neighbour(index, usize::MAX, Care::Needed));
    best.flat_map(tries).chain(explaining).collect()
}

/// Whether it takes for granted that something fails, or has a certain element.
fn assumes_old_result(body: &Body) -> bool {
    (0..body.statements.len()).flat_map(|index| body.spots_in(index)).any(|spot| {
        matches!(spot.expr.kind, ExprKind::Index(..))
            || matches!(spot.callee(), Some("unwrap_err" | "expect_err"))
    })
}

fn calls_twice(ways: &Ways, body: &Body) -> bool {
    let spots = (0..body.statements.len()).flat_map(|index| body.spots_in(index));
    let calls =
        spots.filter(|spot| !matches!(spot.expr.kind, ExprKind::Macro(_) | ExprKind::For { .. }));
    calls
        .filter(|spot| spot.callee().is_some_and(|name| ways.task.target_named(name).is_some()))
        .count()
        > 1
}

fn unwraps(body: &Body) -> bool {
    let mut spots = (0..body.statements.len()).flat_map(|index| body.spots_in(index));
    spots.any(|spot| matches!(spot.callee(), Some("unwrap" | "expect")))
}

/// Prefers inputs with something in them, and then less code.
fn shape(body: &Body) -> (Reverse<usize>, usize) {
    let tokens = || body.statements.iter().flat_map(|statement| statement.tokens.iter());
    let literals = tokens()
        .filter(|token| token.kind == TokenKind::Literal && !token.text.contains("covaudit"));
    let richness = literals.map(|token| token.text.len()).max().unwrap_or(0).min(12) / 4;
    (Reverse(richness), tokens().map(|token| token.text.len()).sum())
}

fn body(
    ways: &Ways,
    index: usize,
    level: usize,
    care: Care,
    case: &Case,
) -> Result<(Body, Option<Failure>), String> {
    let unread = || "the nearest test reaches the call in a way that cannot be copied".to_owned();
    let (task, donor) = (ways.task, ways.donors.study(index).ok_or_else(unread)?);
    let (vantage, target) = (&donor.vantage, donor.target);
    let options = Options { task, vantage, target, case, before: ways.donors.all[index].row, care };
    let (body, failure) = if case.is_rejection {
        let (body, failure) = Ending { task, vantage }
            .rejection(&donor.flat, target)
            .filter(|it| !it.0.is_private)
            .ok_or_else(unread)?;
        (options.set(&body, None)?, Some(failure))
    } else {
        let level = donor.levels.get(level).or(donor.levels.last()).ok_or_else(unread)?;
        if level.quality != Quality::Result && !options.suit_checks(&level.body) {
            return Err(unread());
        }
        (options.set(&level.body, level.is_helper.then_some(&donor.origins))?, None)
    };
    Ok((pruned(ways, vantage, target, &body).ok_or_else(unread)?, failure))
}

pub fn pruned(ways: &Ways, vantage: &Vantage, target: &Target, body: &Body) -> Option<Body> {
    let reads = target.function.receiver.is_some_and(|receiver| receiver != Receiver::Mutable);
    let readers: Vec<Name> =
        reads.then(|| target.name.clone()).into_iter().chain(["clone".into()]).collect();
    Pruning { vantage, callers: &ways.donors.callers, readers: &readers }.prune(body)
}

pub fn test(
    ways: &Ways,
    index: usize,
    level: usize,
    care: Care,
    case: &Case,
) -> Result<Insertion, String> {
    let (body, failure) = body(ways, index, level, care, case)?;
    let donor = ways.donors.study(index).expect("it has a body");
    let mut test =
        new_test(ways, &donor.home, donor.attributes.clone(), donor.target, (body, failure), case)?;
    let def = ways.donors.all[index].test.map(|test| &ways.task.program[test]);
    let was_async = def.and_then(|def| def.function()).is_some_and(|it| it.is_async);
    test.is_async |= was_async && !test.attributes.iter().any(|it| it == "#[test]");
    if def.is_some_and(|def| def.name().starts_with("test_")) {
        test.name.stem.insert_str(0, "test_");
    }
    Ok(Insertion::Test(test))
}

pub fn new_test(
    ways: &Ways,
    home: &Home,
    mut attributes: Vec<String>,
    target: &Target,
    (body, failure): (Body, Option<Failure>),
    case: &Case,
) -> Result<NewTest, String> {
    let is_async = body.statements.iter().any(flow::awaits);
    if is_async && attributes.iter().any(|attribute| attribute == "#[test]") {
        return Err("the call must be awaited, and no test shows with which runtime".to_owned());
    }
    attributes.splice(0..0, body.conditions.iter().map(|condition| code::print(condition)));
    let is_deprecated = case.values.iter().any(|value| value.is_deprecated)
        || is_deprecated(ways.task.program[target.def].attrs());
    let is_allowed = attributes.iter().any(|attribute| attribute.contains("deprecated"));
    attributes.extend((is_deprecated && !is_allowed).then(|| "#[allow(deprecated)]".to_owned()));
    attributes.extend((failure == Some(Failure::Panic)).then(|| "#[should_panic]".to_owned()));
    let stem = naming::stem(ways.task, target) + if case.is_rejection { "_rejects" } else { "" };
    let name = Title { stem, parts: naming::describe(ways.task, &case.values) };
    let body =
        body.statements.iter().map(|statement| (0, code::print(&statement.tokens))).collect();
    Ok(NewTest { home: home.clone(), attributes, is_async, name, body })
}
