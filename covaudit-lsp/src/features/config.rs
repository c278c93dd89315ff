//! Completion and go to definition, in `covaudit.toml` and in a manifest's metadata.

use std::sync::Arc;

use covaudit_engine::assist::{self, Completion, CompletionKind};
use covaudit_engine::audit::SpaceAudit;
use covaudit_engine::config::FILE_NAME;
use covaudit_engine::infer::Wanted;
use covaudit_engine::text::{Location, SourceText};
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, GotoDefinitionParams,
    GotoDefinitionResponse, TextDocumentPositionParams, TextEdit,
};

use crate::project::{MANIFEST, Shown};
use crate::session::Session;
use crate::text::{Places, path_of};

pub fn completion(session: &mut Session, params: CompletionParams) -> Option<CompletionResponse> {
    let (file, offset) = cursor(session, &params.text_document_position)?;
    let places = Places::new(&session.documents);
    let item = |(rank, offer): (usize, Completion)| {
        let range = places.range(&Location::new(&file, offer.replaces));
        CompletionItem {
            kind: Some(match offer.kind {
                CompletionKind::Key => CompletionItemKind::PROPERTY,
                CompletionKind::Function => CompletionItemKind::FUNCTION,
                CompletionKind::Param => CompletionItemKind::VARIABLE,
                CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
            }),
            label: offer.label,
            detail: offer.detail,
            sort_text: Some(format!("{rank:04}")),
            text_edit: Some(TextEdit::new(range, offer.text).into()),
            ..CompletionItem::default()
        }
    };
    let project = session.projects.iter_mut().rfind(|project| project.holds(file.path()))?;
    let propose = |wanted: Wanted| {
        project.proposer.propose(&mut project.auditor, &session.files, file.path(), wanted)
    };
    let offers =
        assist::complete(&file, offset, &declared_in(project.spaces.iter(), &file), propose);
    Some(CompletionResponse::Array(offers.into_iter().enumerate().map(item).collect()))
}

pub fn definition(
    session: &mut Session,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (file, offset) = cursor(session, &params.text_document_position_params)?;
    let found = assist::definition(&file, offset, &declared_in(session.spaces(), &file));
    let places = session.places();
    Some(GotoDefinitionResponse::Array(found.iter().map(|at| places.location(at)).collect()))
}

/// The buffer as it is now, if it may hold a config.
fn cursor(session: &Session, at: &TextDocumentPositionParams) -> Option<(Arc<SourceText>, usize)> {
    let path = path_of(&at.text_document.uri)
        .filter(|path| path.ends_with(FILE_NAME) || path.ends_with(MANIFEST))?;
    let text = &session.documents.get(&path)?.text;
    Some((SourceText::new(path, text), session.documents.encoding.offset(text, at.position)))
}

fn declared_in<'a>(
    spaces: impl Iterator<Item = &'a Shown>,
    file: &SourceText,
) -> Vec<&'a SpaceAudit> {
    let spaces = spaces.filter(|space| space.name_at().path() == file.path());
    spaces.map(|space| &space.audit).collect()
}
