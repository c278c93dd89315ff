//! What the client said at the start: its folders, the user's options, and what it can do.

use std::ffi::OsStr;
use std::path::PathBuf;

use covaudit_engine::source::workspace::Selection;
use serde::Deserialize;
use tower_lsp::lsp_types::*;

use crate::features::actions;
use crate::text::{Encoding, path_of};

pub struct Settings {
    pub folders: Vec<PathBuf>,
    pub options: Options,
    pub encoding: Encoding,
    pub client: Abilities,
}

/// The `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    pub target: Option<String>,
    pub baseline: Option<PathBuf>,
    inlay_hints: Option<bool>,
    code_lens: Option<bool>,
    /// Watch the disk even though the client offers to.
    watch_files: bool,
    /// Send `covaudit/status`.
    pub status: bool,
}

pub struct Abilities {
    pub watches_files: bool,
    pub resolves_edits: bool,
    pub versions_edits: bool,
    pub creates_files: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
}

impl Settings {
    pub fn negotiate(params: InitializeParams) -> serde_json::Result<Self> {
        let given = params.initialization_options.map(Options::deserialize);
        let options = given.transpose()?.unwrap_or_default();
        let folders: Vec<Url> = match params.workspace_folders {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => params.root_uri.into_iter().collect(),
        };
        let ClientCapabilities { general, workspace, text_document, .. } = params.capabilities;
        let offered = general.and_then(|general| general.position_encodings).unwrap_or_default();
        let workspace = workspace.unwrap_or_default();
        let edits = workspace.workspace_edit.unwrap_or_default();
        let watching = workspace.did_change_watched_files.unwrap_or_default();
        let resolved = text_document.and_then(|document| document.code_action?.resolve_support);
        let operations = edits.resource_operations.unwrap_or_default();
        let client = Abilities {
            watches_files: watching.dynamic_registration == Some(true) && !options.watch_files,
            resolves_edits: resolved.is_some_and(|can| can.properties.contains(&"edit".into())),
            // Neovim lists resource operations, which come only in versioned edits, and no more.
            versions_edits: edits.document_changes == Some(true) || !operations.is_empty(),
            creates_files: operations.contains(&ResourceOperationKind::Create),
            refreshes_hints: workspace.inlay_hint.and_then(|can| can.refresh_support) == Some(true),
            refreshes_lenses: workspace.code_lens.and_then(|can| can.refresh_support) == Some(true),
        };
        let utf8 = offered.contains(&PositionEncodingKind::UTF8);
        let encoding = if utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
        Ok(Self {
            folders: folders.iter().filter_map(path_of).collect(),
            options,
            encoding,
            client,
        })
    }

    pub fn capabilities(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let code_actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
            resolve_provider: Some(true),
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["\"", "$"].map(String::from).into()),
                ..Default::default()
            }),
            inlay_hint_provider: self
                .options
                .inlay_hints
                .unwrap_or(true)
                .then_some(OneOf::Left(true)),
            code_lens_provider: (self.options.code_lens.unwrap_or(true))
                .then_some(CodeLensOptions { resolve_provider: None }),
            code_action_provider: Some(code_actions.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: actions::COMMANDS.map(String::from).into(),
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}

impl Options {
    /// The last part of the baseline's path, by which its changes are known.
    pub fn baseline_name(&self) -> Option<&OsStr> {
        self.baseline.as_ref()?.file_name()
    }

    /// Every test of every member.
    pub fn selection(&self) -> Selection {
        Selection {
            workspace: true,
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            ..Selection::default()
        }
    }
}
