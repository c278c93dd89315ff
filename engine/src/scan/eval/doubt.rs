//! Code that may not run: why, from where on, and how its ways join again.

use super::value::Value;
use super::{Flow, Jump, Machine};
use crate::source::token::{FileId, Span};

/// Why the current code may not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    pub why: Why,
    pub at: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    Condition,
    Cfg,
    Loop,
    LongLoop,
    EarlyExit,
    Escaped,
    Constant,
    Macro,
    Attribute,
    Receiver,
    Overload,
}

impl Why {
    /// Completes "the call ...".
    pub fn reason(self) -> String {
        match self {
            Self::Condition => "is behind a condition that cannot be decided".into(),
            Self::Cfg => "is behind a `cfg` that a build script may set".into(),
            Self::Loop => "is in a loop that may not run".into(),
            Self::LongLoop => "is in a loop that passes the limit of what is unrolled".into(),
            Self::EarlyExit => "comes after an early exit that may be taken".into(),
            Self::Escaped => "is in code that is handed to a function that cannot be read".into(),
            Self::Constant => "is in the initialiser of a constant or a static".into(),
            Self::Macro => "is in, or after, a macro that cannot be expanded".into(),
            Self::Attribute => {
                "is in a test with an attribute that may keep it from running".into()
            }
            Self::Receiver => "is on a receiver of unknown type".into(),
            Self::Overload => "may mean one of several functions".into(),
        }
    }
}

/// How sure the machine was at some point, to go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    doubt: Option<Doubt>,
    weak_below: usize,
    pub pending: usize,
}

impl Machine<'_> {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            doubt: self.run.doubt,
            weak_below: self.run.weak_below,
            pending: self.run.pending.len(),
        }
    }

    /// From here on, code runs only perhaps.
    pub fn doubt(&mut self, why: Why, at: Span) {
        let at = self.shown_span(at);
        self.run.doubt.get_or_insert(Doubt { why, at });
        self.run.weak_below = self.run.slots.len();
    }

    /// The model has no file, so its doubts fall on the call into it.
    fn shown_span(&self, at: Span) -> Span {
        self.run.via.last().filter(|_| at.file == FileId::NONE).map_or(at, |step| step.span)
    }

    /// Goes back to a checkpoint, unless a jump past it may have been taken since.
    pub fn settle(&mut self, checkpoint: Checkpoint) {
        (self.run.doubt, self.run.weak_below) = (checkpoint.doubt, checkpoint.weak_below);
        if let Some(&(_, at)) = self.run.pending.get(checkpoint.pending) {
            self.doubt(Why::EarlyExit, at);
        }
    }

    /// Goes back to a checkpoint, and forgets the jumps since.
    pub fn abandon(&mut self, checkpoint: Checkpoint) {
        self.run.pending.truncate(checkpoint.pending);
        self.settle(checkpoint);
    }

    /// Notes a jump that may have been taken.
    pub fn may_jump(&mut self, jump: Jump, why: Why, at: Span) {
        if !matches!(jump, Jump::Panic) {
            self.run.pending.push((jump, self.shown_span(at)));
            self.doubt(why, at);
        }
    }

    /// Ends a construct that is the target of the jumps for which `lands` has a value.
    pub fn catch(
        &mut self,
        checkpoint: Checkpoint,
        flow: Flow,
        lands: impl Fn(&Jump) -> Option<Value>,
    ) -> Flow {
        if matches!(flow, Err(Jump::GiveUp)) {
            return flow;
        }
        let mut flow = flow.or_else(|jump| lands(&jump).ok_or(jump));
        for (jump, at) in self.run.pending.split_off(checkpoint.pending) {
            match lands(&jump) {
                Some(value) => flow = self.join(flow, Ok(value), at),
                None => self.run.pending.push((jump, at)),
            }
        }
        self.settle(checkpoint);
        flow
    }

    /// The outcome of one of two ways.
    fn join(&mut self, a: Flow, b: Flow, at: Span) -> Flow {
        match (a, b) {
            (Ok(a), Ok(b)) => Ok(self.merge(a, b)),
            (Err(Jump::Panic), flow) | (flow, Err(Jump::Panic)) => flow,
            (Err(jump), flow) | (flow, Err(jump)) => {
                self.run.pending.push((jump, self.shown_span(at)));
                flow
            }
        }
    }

    /// Runs each of `count` ways, of which the program takes one.
    pub fn one_of(
        &mut self,
        why: Why,
        at: Span,
        count: usize,
        mut way: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let checkpoint = self.checkpoint();
        let mut flow = Err(Jump::Panic);
        for index in 0..count {
            self.run.doubt = checkpoint.doubt;
            self.doubt(why, at);
            let taken = way(self, index);
            if matches!(taken, Err(Jump::GiveUp)) {
                return taken;
            }
            flow = self.join(flow, taken, at);
        }
        self.settle(checkpoint);
        flow
    }

    /// Runs `work`, which the program may skip for the value `otherwise`.
    pub fn perhaps(
        &mut self,
        why: Why,
        at: Span,
        otherwise: Value,
        mut work: impl FnMut(&mut Self) -> Flow,
    ) -> Flow {
        self.one_of(
            why,
            at,
            2,
            |this, way| if way == 0 { work(this) } else { Ok(otherwise.clone()) },
        )
    }
}
