//! "Declare a space for this function", the one action that needs no config.

use std::path::Path;

use covaudit_engine::assist;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Position};

use crate::features::edits;
use crate::project::{MANIFEST, Project};
use crate::session::Session;

pub fn offer(session: &mut Session, path: &Path, cursor: Position) -> Option<CodeAction> {
    let file = session.files.read(path).ok().filter(|file| session.places().is_current(file))?;
    let offset = session.documents.encoding.offset(&session.documents.get(path)?.text, cursor);
    let function = assist::function_on_line(&file, offset)?;
    if session.spaces().any(|space| space.headings().any(|target| *target == function)) {
        return None;
    }
    let manifest = path.ancestors().map(|folder| folder.join(MANIFEST)).find(|it| it.is_file())?;
    let mut temporary;
    let project = match session.projects.iter_mut().find(|it| it.has_member(&manifest)) {
        Some(project) => project,
        None => {
            temporary = Project::new(manifest, &session.settings.options);
            &mut temporary
        }
    };
    let edit =
        assist::declare(&mut project.auditor, &mut project.proposer, &session.files, &function)?;
    Some(CodeAction {
        title: format!("Declare a space for `{}`", function.text()),
        kind: Some(CodeActionKind::REFACTOR),
        edit: Some(edits::workspace_edit(session, &session.places(), &[edit]).ok()?),
        ..CodeAction::default()
    })
}
