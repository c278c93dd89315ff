//! Mends how tower-lsp ends: by itself it outlives `exit`, and refuses a `shutdown` whose
//! parameters are `null`.

use std::task::{Context, Poll};

use tower_lsp::jsonrpc::Request;
use tower_service::Service;

pub struct Lifecycle<S> {
    inner: S,
    shut_down: bool,
}

impl<S> Lifecycle<S> {
    pub fn new(inner: S) -> Self {
        Self { inner, shut_down: false }
    }
}

impl<S: Service<Request>> Service<Request> for Lifecycle<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> S::Future {
        match (request.method(), request.id()) {
            ("exit", _) => std::process::exit(if self.shut_down { 0 } else { 1 }),
            ("shutdown", Some(id)) => {
                self.shut_down = true;
                self.inner.call(Request::build("shutdown").id(id.clone()).finish())
            }
            _ => self.inner.call(request),
        }
    }
}
