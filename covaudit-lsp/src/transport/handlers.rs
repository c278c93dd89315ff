//! Hands each message to the worker.

use std::sync::OnceLock;

use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::Outbox;
use crate::features::{actions, config, hints, hover};
use crate::session::{Change, Session};
use crate::settings::Settings;
use crate::worker::Worker;

pub struct Handlers {
    outbox: Outbox,
    worker: OnceLock<Worker>,
}

impl Handlers {
    pub fn new(outbox: Outbox) -> Self {
        Self { outbox, worker: OnceLock::new() }
    }

    fn worker(&self) -> &Worker {
        self.worker.get().expect("tower-lsp passes nothing on before `initialize`")
    }

    async fn ask<P: Send + 'static, R: Send + 'static>(
        &self,
        answer: fn(&mut Session, P) -> R,
        params: P,
    ) -> Result<R> {
        let reply = self.worker().ask(move |session| answer(session, params));
        reply.await.map_err(|_| Error::internal_error())
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let settings = Settings::negotiate(params)
            .map_err(|error| Error::invalid_params(format!("covaudit's settings: {error}")))?;
        let capabilities = settings.capabilities();
        self.worker.get_or_init(|| Worker::start(settings, self.outbox.clone()));
        let version = Some(env!("CARGO_PKG_VERSION").into());
        let server_info = Some(ServerInfo { name: "covaudit-lsp".into(), version });
        Ok(InitializeResult { capabilities, server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.worker().tell(Change::Initialized);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker().tell(Change::Opened(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker().tell(Change::Edited(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.worker().tell(Change::Written(vec![params.text_document.uri]));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker().tell(Change::Closed(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let uris = params.changes.into_iter().map(|change| change.uri);
        self.worker().tell(Change::Written(uris.collect()));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker().tell(Change::Folders(params.event));
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask(hints::inlay_hints, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask(hints::code_lenses, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.ask(hover::hover, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask(config::completion, params).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.ask(config::definition, params).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.ask(actions::list, params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.ask(actions::resolve, action).await?
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.ask(actions::execute, params).await?.map(|()| None)
    }
}
