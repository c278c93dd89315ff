//! JSON-RPC on the standard streams: the only module that is async or knows tower-lsp's server.
//!
//! Invariant: no handler awaits before it has queued its job, which keeps edits in order, and none
//! awaits the client, which could deadlock.

mod handlers;
mod lifecycle;
mod outbox;

use std::process::ExitCode;

pub use outbox::{Outbox, Outgoing};
use tower_lsp::{LspService, Server};

use self::handlers::Handlers;
use self::lifecycle::Lifecycle;

/// Serves until the client says `exit` or closes the input.
pub fn serve() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    runtime.expect("a runtime without drivers needs nothing from the system").block_on(async {
        let (service, socket) = LspService::new(|client| Handlers::new(Outbox::start(client)));
        let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
        // Handlers only wait for the worker, so a limit would just hold edits back behind requests.
        server.concurrency_level(usize::MAX).serve(Lifecycle::new(service)).await;
    });
    ExitCode::SUCCESS
}
