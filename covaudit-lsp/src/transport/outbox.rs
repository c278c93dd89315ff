//! Carries what the server says unasked from the worker to the client, in order.

use tokio::sync::mpsc;
use tower_lsp::Client;
use tower_lsp::lsp_types::{MessageType, PublishDiagnosticsParams, Registration, WorkspaceEdit};

use crate::features::status::Status;

pub enum Outgoing {
    Diagnostics(PublishDiagnosticsParams),
    Status(Status),
    Show(MessageType, String),
    Log(MessageType, String),
    Register(Registration),
    Apply(WorkspaceEdit),
    RefreshHints,
    RefreshLenses,
}

#[derive(Clone)]
pub struct Outbox(mpsc::UnboundedSender<Outgoing>);

impl Outbox {
    pub fn start(client: Client) -> Self {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(message) = receiver.recv().await {
                deliver(client.clone(), message).await;
            }
        });
        Self(sender)
    }

    /// An outbox that no client reads.
    #[cfg(test)]
    pub fn unread() -> Self {
        Self(mpsc::unbounded_channel().0)
    }

    pub fn send(&self, message: Outgoing) {
        // It fails only while the process ends.
        let _ = self.0.send(message);
    }
}

/// Requests are spawned, so that a client that is slow to answer holds nothing else up.
async fn deliver(client: Client, message: Outgoing) {
    match message {
        Outgoing::Diagnostics(file) => {
            client.publish_diagnostics(file.uri, file.diagnostics, file.version).await;
        }
        Outgoing::Status(status) => client.send_notification::<Status>(status).await,
        Outgoing::Show(kind, text) => client.show_message(kind, text).await,
        Outgoing::Log(kind, text) => client.log_message(kind, text).await,
        Outgoing::Register(registration) => {
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
        Outgoing::Apply(edit) => {
            tokio::spawn(async move {
                if !client.apply_edit(edit).await.is_ok_and(|response| response.applied) {
                    let text = "covaudit: the editor did not apply the edit; try again";
                    client.show_message(MessageType::WARNING, text).await;
                }
            });
        }
        Outgoing::RefreshHints => {
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
        Outgoing::RefreshLenses => {
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }
}
