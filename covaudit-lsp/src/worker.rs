//! The one thread that owns the session.
//!
//! Changes and requests are taken in order. There is no debounce: an audit starts as soon as no
//! change is waiting, so keystrokes that arrive during one audit share the next. A panic costs the
//! job that raised it and nothing else.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use tokio::sync::oneshot;

use crate::session::{Change, Session};
use crate::settings::Settings;
use crate::transport::Outbox;

/// Parsers recurse once for each level of nesting, up to the engine's limit.
const STACK_BYTES: usize = 256 << 20;

enum Job {
    Change(Change),
    Request(Box<dyn FnOnce(&mut Session) + Send>),
}

#[derive(Clone)]
pub struct Worker(mpsc::Sender<Job>);

impl Worker {
    pub fn start(settings: Settings, outbox: Outbox) -> Self {
        let (sender, jobs) = mpsc::channel();
        let worker = Self(sender);
        let for_watcher = worker.clone();
        std::thread::Builder::new()
            .name("worker".into())
            .stack_size(STACK_BYTES)
            .spawn(move || run(Session::new(settings, outbox, for_watcher), &jobs))
            .expect("the system lets a process start a thread");
        worker
    }

    pub fn tell(&self, change: Change) {
        self.queue(Job::Change(change));
    }

    /// The reply is an error if `answer` panics. Dropping it cancels the request.
    pub fn ask<R: Send + 'static>(
        &self,
        answer: impl FnOnce(&mut Session) -> R + Send + 'static,
    ) -> oneshot::Receiver<R> {
        let (sender, reply) = oneshot::channel();
        self.queue(Job::Request(Box::new(move |session| {
            if !sender.is_closed() {
                let _ = sender.send(answer(session));
            }
        })));
        reply
    }

    fn queue(&self, job: Job) {
        self.0.send(job).expect("the worker runs until the process ends");
    }
}

fn run(mut session: Session, jobs: &mpsc::Receiver<Job>) {
    while let Ok(first) = jobs.recv() {
        let mut batch: Vec<Job> = std::iter::once(first).chain(jobs.try_iter()).collect();
        // A request with an edit behind it is already out of date, and not worth an audit.
        let last_edit = batch.iter().rposition(|job| matches!(job, Job::Change(Change::Edited(_))));
        let current = batch.split_off(last_edit.unwrap_or(0));
        for job in batch {
            perform(&mut session, job);
        }
        for job in current {
            if matches!(job, Job::Request(_)) {
                survive(|| session.refresh());
            }
            perform(&mut session, job);
        }
        survive(|| session.refresh());
    }
}

fn perform(session: &mut Session, job: Job) {
    survive(|| match job {
        Job::Change(change) => session.apply(change),
        Job::Request(answer) => answer(session),
    });
}

/// The panic's message goes to standard error, which editors keep in the server's log.
pub fn survive<R>(work: impl FnOnce() -> R) -> Option<R> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_its_own_request_only() {
        let settings = Settings::negotiate(Default::default()).unwrap();
        let worker = Worker::start(settings, Outbox::unread());
        let failed = worker.ask(|_| -> u8 { panic!("on purpose") });
        let next = worker.ask(|_| 7);
        assert!(failed.blocking_recv().is_err());
        assert_eq!(next.blocking_recv(), Ok(7));
    }
}
