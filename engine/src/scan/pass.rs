//! One pass over the tests: evaluates each one that may reach a target.

use rayon::prelude::*;

use super::ParamSpec;
use super::eval::Machine;
use super::harness::{self, Ran, SharedRuns, TestCase};
use super::target::Function;
use super::watch::{Watch, Watched};
use crate::source::program::{Program, Sources, View};
use crate::source::token::Span;
use crate::source::workspace::{Selection, Workspace};

/// What a pass works on.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub program: &'a Program,
    pub sources: Sources<'a>,
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
}

/// A space whose functions are found, each with the index of the `call` that names it.
#[derive(Clone)]
pub struct Draft {
    pub functions: Vec<(Function, usize)>,
    pub params: Vec<ParamSpec>,
}

pub struct Pass {
    pub watch: Watch,
    pub tests: Vec<(TestCase, Ran)>,
    /// Where tests could not be listed.
    pub shortfalls: Vec<(Span, String)>,
}

impl<'a> Setting<'a> {
    /// A machine for the code as its users build it.
    pub fn machine(self, watch: &'a Watch) -> Machine<'a> {
        Machine::new(self.program, self.sources, watch, View(None))
    }

    pub fn run(self, spaces: Vec<Watched>) -> Pass {
        let watch = Watch::new(&mut self.machine(&Watch::default()), self.workspace, spaces);
        let (tests, shortfalls) =
            harness::discover(self.program, self.sources, &watch, self.selection);
        let ran = tests.par_iter().with_min_len(share_of(tests.len())).map_init(
            || (None::<Machine>, SharedRuns::default()),
            |(machine, shared), test| {
                let view = View(Some(test.krate));
                machine.take_if(|machine| machine.names.view != view);
                let fresh = || Machine::new(self.program, self.sources, &watch, view);
                shared.run(machine.get_or_insert_with(fresh), test)
            },
        );
        let ran: Vec<_> = ran.collect();
        let tests = tests.into_iter().zip(ran).collect();
        Pass { watch, tests, shortfalls }
    }
}

/// How many tests to hand to a thread at once: enough to keep its caches warm, and few enough to
/// even out the load.
pub fn share_of(tests: usize) -> usize {
    tests.div_ceil(8 * rayon::current_num_threads()).max(1)
}
