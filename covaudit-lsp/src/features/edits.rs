//! The engine's edits as one workspace edit, which a client undoes in one step.
//!
//! Invariant: an edit is sent only for the very text that it was made for.

use std::collections::BTreeMap;
use std::path::Path;

use covaudit_engine::assist::Refusal;
use covaudit_engine::text::Edit;
use tower_lsp::lsp_types::{
    CreateFile, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, ResourceOp, TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use crate::session::Session;
use crate::text::Places;

pub fn workspace_edit(
    session: &Session,
    places: &Places,
    edits: &[Edit],
) -> Result<WorkspaceEdit, Refusal> {
    let client = &session.settings.client;
    let mut files: BTreeMap<&Path, Vec<&Edit>> = BTreeMap::new();
    edits.iter().for_each(|edit| files.entry(edit.at.path()).or_default().push(edit));
    let (mut operations, mut unversioned) = (Vec::new(), Vec::new());
    for (path, edits) in files {
        let (uri, version) = (places.uri(path), places.version(path));
        let name = path.file_name().unwrap_or_default().display();
        if !edits.iter().all(|edit| places.is_current(&edit.at.file)) {
            return Err(Refusal(format!(
                "`{name}` has changed since it was last read; finish the edit there first"
            )));
        }
        if version.is_none() && !path.exists() {
            if !client.creates_files {
                return Err(Refusal(format!(
                    "this editor cannot create `{name}`; use `cargo covaudit`"
                )));
            }
            let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
        }
        let edits: Vec<_> = edits
            .iter()
            .map(|edit| TextEdit::new(places.range(&edit.at), edit.text.clone()))
            .collect();
        if client.versions_edits {
            operations.push(DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: edits.into_iter().map(OneOf::Left).collect(),
            }));
        } else {
            unversioned.push((uri, edits));
        }
    }
    Ok(if client.versions_edits {
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..Default::default()
        }
    } else {
        WorkspaceEdit::new(unversioned.into_iter().collect())
    })
}
