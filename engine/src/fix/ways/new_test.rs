//! What every test for a single case needs around its statements: a name and attributes.

use super::Ways;
use crate::fix::attributes::TEST;
use crate::fix::home::Home;
use crate::fix::insertion::{NewTest, Title};
use crate::fix::placeholder::Awaited;
use crate::fix::slice::prune::Pruning;
use crate::fix::slice::{Body, flow};
use crate::fix::task::{Case, Target, Task, is_deprecated};
use crate::fix::vantage::Vantage;
use crate::fix::{code, naming};
use crate::source::ast::Receiver;
use crate::source::token::Name;

const SHOULD_PANIC: &str = "#[should_panic]";

/// Where a test goes, and what it calls.
pub struct Frame<'a, 'p> {
    pub task: &'a Task<'p>,
    pub target: &'a Target<'p>,
    pub home: &'a Home,
    pub attributes: &'a [String],
}

impl Frame<'_, '_> {
    /// `body` is pruned already.
    pub fn test(&self, body: &Body, case: &Case) -> Result<NewTest, String> {
        let task = self.task;
        let is_async = body.statements.iter().any(flow::awaits);
        if is_async && self.attributes.iter().any(|attribute| attribute == TEST) {
            return Err("the call must be awaited, and no test shows with which runtime".to_owned());
        }
        let conditions = body.conditions.iter().map(|condition| code::print(condition));
        let mut attributes: Vec<String> = conditions.chain(self.attributes.to_vec()).collect();
        let warns =
            task.needs_deprecated(case) || is_deprecated(task.program[self.target.def].attrs());
        if warns && !attributes.iter().any(|attribute| attribute.contains("deprecated")) {
            attributes.push("#[allow(deprecated)]".to_owned());
        }
        if body.must_panic {
            attributes.push(SHOULD_PANIC.to_owned());
        }
        let stem =
            naming::stem(task, self.target) + if case.is_rejection { "_rejects" } else { "" };
        let name = Title { stem, parts: naming::describe(task, &case.values) };
        let body = body.statements.iter().map(|it| (0, code::print(&it.tokens))).collect();
        Ok(NewTest { home: self.home.clone(), attributes, is_async, name, body })
    }
}

/// `body` without what its roots do not need.
pub fn pruned(ways: &Ways, vantage: &Vantage, target: &Target, body: &Body) -> Option<Body> {
    let reads = target.function.receiver.is_some_and(|receiver| receiver != Receiver::Mutable);
    let readers: Vec<Name> =
        reads.then(|| target.name.clone()).into_iter().chain(["clone".into()]).collect();
    Pruning { vantage, callers: &ways.donors.callers, readers: &readers }.prune(body)
}

/// A test that failed, made pending.
pub fn held_back(mut test: NewTest) -> NewTest {
    let expected_panic = test.attributes.pop_if(|last| last == SHOULD_PANIC).is_some();
    let awaited = if expected_panic { Awaited::Panic } else { Awaited::Pass };
    test.body.push((0, awaited.statement()));
    test
}
