//! Loops: unrolled for as long as their course is known, then run until the store stops changing.

use ecow::EcoVec;

use super::operands::Operand;
use super::store::Place;
use super::ty::{Number, Ty};
use super::value::{Data, Value};
use super::{Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{Block, Expr, Ident, Pat};
use crate::source::program::Head;
use crate::source::token::Span;

/// How many steps of a loop that calls a target are unrolled.
pub const MAX_LOOP_STEPS: usize = 500_000;
/// How many steps are unrolled since the last new row: such a loop at most builds a table.
const MAX_QUIET_STEPS: usize = 20_000;
/// How many rounds are, of a loop that has very many to go.
const MAX_QUIET_ROUNDS: usize = 130;
/// How many steps one test gives a loop that calls no target, over all the times that it is met.
const MAX_BARREN_STEPS: usize = 100_000;

/// What is known of how long a loop goes on.
#[derive(Clone, Copy, PartialEq)]
enum Length {
    /// Its rounds stay exact, if uncertain, after a `break` that may be taken.
    Listed,
    /// A count, with this many to go.
    Counted(usize),
    Open,
}

/// Where a `for` loop takes its items from.
enum Source {
    /// With the place of the list, if its items are taken by `&mut`.
    List(EcoVec<Value>, Option<Place>, usize),
    Count {
        next: i128,
        end: Option<i128>,
        number: Number,
    },
    Iterator(Place),
    Unknown(Ty),
}

/// Whether a round may rely on being the one that its turn says.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    Exact,
    Any,
}

impl Machine<'_> {
    pub(super) fn while_loop(
        &mut self,
        expr: &Expr,
        label: &Option<Ident>,
        condition: Option<&Expr>,
        body: &Block,
    ) -> Flow {
        self.repeat_rounds(
            label,
            expr.span,
            |_| Length::Open,
            &mut (),
            |this, (), _| {
                if let Some(condition) = condition {
                    let test = this.eval(condition, Hint::NONE)?;
                    this.go_on_if(test.truth(), condition.span)?;
                }
                this.block(body, Hint::NONE)
            },
        )
    }

    pub(super) fn for_loop(
        &mut self,
        expr: &Expr,
        label: &Option<Ident>,
        pat: &Pat,
        over: &Expr,
        body: &Block,
    ) -> Flow {
        let items = self.eval(over, Hint::NONE)?;
        let mut source = self.at_step(over, over.span, |this| this.source(items))?;
        let length = |source: &Source| match source {
            Source::List(..) => Length::Listed,
            Source::Count { next, end: Some(end), .. } => {
                Length::Counted(end.saturating_sub(*next).try_into().unwrap_or(0))
            }
            _ => Length::Open,
        };
        self.repeat_rounds(label, expr.span, length, &mut source, |this, source, round| {
            let item =
                this.at_step(over, over.span, |this| this.next_item(source, round, over.span))?;
            this.bind(pat, item);
            this.block(body, Hint::NONE)
        })
    }

    fn go_on_if(&mut self, truth: Option<bool>, at: Span) -> Flow<()> {
        let end = Jump::Break(None, Value::unit());
        match truth {
            Some(true) => {}
            Some(false) => return Err(end),
            None => self.may_jump(end, Why::Loop, at),
        }
        Ok(())
    }

    fn repeat_rounds<S>(
        &mut self,
        label: &Option<Ident>,
        at: Span,
        length: impl Fn(&S) -> Length,
        state: &mut S,
        body: impl Fn(&mut Self, &mut S, Round) -> Flow,
    ) -> Flow {
        let outer = self.cx.locals.clone();
        let label = label.as_ref().map(|label| self.declare_label(label));
        let is_mine = |target: &Option<Place>| target.is_none() || *target == label;
        let round = |this: &mut Self, state: &mut S, round: Round| {
            let checkpoint = this.checkpoint();
            let flow = this.spend(1).and_then(|()| this.scoped(|this| body(this, state, round)));
            this.catch(checkpoint, flow, |jump| {
                matches!(jump, Jump::Continue(target) if is_mine(target)).then(Value::unit)
            })
        };
        let checkpoint = self.checkpoint();
        let (first_step, first_call) = (self.run.steps, self.run.recording.calls.len());
        let (mut rows, mut quiet_since, mut quiet_rounds) =
            (self.run.recording.distinct_rows(), first_step, 0);
        // A loop of the model serves every use of its adaptor, and a constant serves every test.
        let is_tallied = !self.in_model() && !self.run.is_off_budget;
        let is_barren = is_tallied
            && self.run.barren_steps.get(&at).is_some_and(|&steps| steps > MAX_BARREN_STEPS);
        let flow = loop {
            if rows != self.run.recording.distinct_rows() {
                (rows, quiet_since, quiet_rounds) =
                    (self.run.recording.distinct_rows(), self.run.steps, 0);
            }
            quiet_rounds += 1;
            let (length, is_unsure) = (length(state), self.run.pending.len() > checkpoint.pending);
            let has_called = self.run.recording.calls.len() > first_call;
            let (steps, rounds) = match length {
                _ if is_barren && !has_called => (MAX_QUIET_STEPS / 100, MAX_QUIET_ROUNDS),
                // A table's rows may repeat for long before a new one comes.
                Length::Listed if !is_unsure && has_called => (MAX_QUIET_STEPS * 5, usize::MAX),
                Length::Counted(left) if left > MAX_QUIET_ROUNDS * 2 => {
                    (MAX_QUIET_STEPS / 4, MAX_QUIET_ROUNDS)
                }
                _ => (MAX_QUIET_STEPS, usize::MAX),
            };
            let is_long = self.run.steps - quiet_since > steps
                || quiet_rounds > rounds
                || self.run.steps - first_step > MAX_LOOP_STEPS;
            if is_long || is_unsure && length == Length::Open {
                if is_long && !is_unsure {
                    self.doubt(Why::LongLoop, at);
                }
                let flow = self.until_stable(|this| round(this, state, Round::Any));
                // The loop's own exits are pending by now, or it has none.
                if flow.is_ok()
                    && self.run.pending.len() == checkpoint.pending
                    && self.cx.author.is_test()
                {
                    self.fall_short(
                        "this loop passes the limit of what is unrolled, and does not seem to end"
                            .into(),
                    );
                }
                break flow.and(Err(Jump::Panic));
            }
            if let Err(jump) = round(self, state, Round::Exact) {
                break Err(jump);
            }
        };
        if is_tallied && self.run.recording.calls.len() == first_call {
            *self.run.barren_steps.entry(at).or_default() += self.run.steps - first_step;
        }
        self.cx.locals = outer;
        self.catch(checkpoint, flow, |jump| match jump {
            Jump::Break(target, value) if is_mine(target) => Some(value.clone()),
            _ => None,
        })
    }

    /// Runs `work`, which the program may run any number of times, until that teaches nothing new.
    pub(super) fn until_stable(&mut self, mut work: impl FnMut(&mut Self) -> Flow) -> Flow<()> {
        let mut lowest = self.run.lowest_changed;
        let older = self.run.slots.len();
        loop {
            (self.run.weak_below, self.run.lowest_changed) = (self.run.slots.len(), usize::MAX);
            let flow = work(self);
            let changed = self.run.lowest_changed;
            lowest = lowest.min(changed);
            self.run.lowest_changed = lowest;
            if flow.is_err() || changed >= older {
                return flow.map(drop);
            }
        }
    }

    fn source(&mut self, items: Value) -> Flow<Source> {
        let resolved = self.resolve(items.clone());
        if let Some(list) = resolved.as_list() {
            let place = self.follow_refs(Operand::Value(items)).place().cloned();
            return Ok(Source::List(list.clone(), place, 0));
        }
        if let Some((Some(next), end, number)) = self.int_bounds(&items) {
            return Ok(Source::Count { next, end, number });
        }
        let ty = self.type_of(&resolved);
        let iterator = match self.has_member(&ty, "into_iter") && !ty.is(Head::LIST) {
            true => self.call_method(items, "into_iter", Vec::new(), Hint::NONE)?,
            false => items,
        };
        let ty = self.type_of(&iterator);
        if self.has_member(&ty, "next") {
            return Ok(Source::Iterator(self.allocate(iterator)));
        }
        self.escape(&iterator);
        let has_items = ty.is(Head::LIST) || ty.is(Ty::ITERATOR);
        // The items of a borrowed list may be `&mut`, through which nothing is to be learnt.
        Ok(Source::Unknown(if has_items {
            Ty::named(Ty::MUTABLE_REF, [ty.arg(0)])
        } else {
            Ty::Unknown
        }))
    }

    fn next_item(&mut self, source: &mut Source, round: Round, at: Span) -> Flow {
        if round == Round::Any {
            self.blur(source);
        }
        let (item, exists) = match source {
            Source::List(items, place, next) => {
                *next += 1;
                let item = items.get(*next - 1).cloned();
                let exists = Some(item.is_some());
                (place.as_ref().map(|list| Data::Ref(list.part(*next - 1)).into()).or(item), exists)
            }
            Source::Count { next, end, number } => {
                *next = next.saturating_add(1);
                (
                    Some(Value::int(Some(*next - 1), *number)),
                    Some(end.is_none_or(|end| *next <= end)),
                )
            }
            Source::Iterator(place) => {
                let next = self.call_method(
                    Data::Ref(place.clone()).into(),
                    "next",
                    Vec::new(),
                    Hint::NONE,
                )?;
                (Some(self.payload(&next)), self.is_success(&next))
            }
            Source::Unknown(ty) => (Some(Value::unknown(ty.clone())), None),
        };
        self.go_on_if(exists, at)?;
        Ok(item.unwrap_or_else(Value::unit))
    }

    /// Makes a source stand for all its remaining items at once.
    fn blur(&mut self, source: &mut Source) {
        *source = Source::Unknown(match source {
            Source::Count { number, .. } => Ty::Number(*number),
            Source::List(items, place, _) => {
                let list = self.list(items.clone(), &Ty::Unknown);
                self.escape(&place.clone().map_or(list.clone(), |place| Data::Ref(place).into()));
                Ty::named(Ty::MUTABLE_REF, [self.type_of(&list).arg(0)])
            }
            Source::Iterator(_) | Source::Unknown(_) => return,
        });
    }
}
