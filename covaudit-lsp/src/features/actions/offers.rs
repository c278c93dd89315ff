//! The actions on offer at a place.

use std::path::Path;

use covaudit_engine::assist::{self, Addition, Comment};
use covaudit_engine::audit::{AuditRow, Code, Finding, Mend, SpaceAudit};
use covaudit_engine::prose;
use covaudit_engine::space::ParamId;
use covaudit_engine::text::{Edit, Location};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CodeActionTriggerKind,
    Command, Position, Range,
};

use super::deferred::{Deed, Deferred, Gap};
use crate::features::{diagnostics, edits};
use crate::project::Shown;
use crate::session::Session;
use crate::text::{Places, path_of};

/// How many gaps get actions of their own.
const GAPS: usize = 3;
/// How many values of an unresolved parameter do.
const VALUES: usize = 12;

pub fn list(session: &mut Session, params: CodeActionParams) -> Option<CodeActionResponse> {
    let path = path_of(&params.text_document.uri)?;
    let is_asked = params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let Range { start, end } = params.range;
    let lines = Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX));
    let places = session.places();
    let mut offers = Offers { session, places, path: &path, lines, is_asked, actions: Vec::new() };
    for project in &session.projects {
        project.findings.iter().for_each(|finding| offers.mend(None, finding));
        for space in project.spaces.iter().filter(|space| !space.is_stale) {
            space.findings.iter().for_each(|finding| offers.mend(Some(space), finding));
            offers.close_gaps(space);
        }
    }
    let mut actions = offers.actions;
    if is_asked {
        actions.extend(super::declare::offer(session, &path, start));
    }
    if let Some(kinds) = params.context.only {
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| kinds.contains(kind)));
    }
    Some(actions.into_iter().map(Into::into).collect())
}

struct Offers<'a> {
    session: &'a Session,
    places: Places<'a>,
    path: &'a Path,
    lines: Range,
    /// The user asked for actions, and did not just move the cursor.
    is_asked: bool,
    actions: Vec<CodeAction>,
}

impl Offers<'_> {
    /// Nothing is offered in a file that is half typed.
    fn is_here(&self, at: &Location) -> bool {
        self.places.touches(at, self.path, self.lines) && self.places.is_current(&at.file)
    }

    fn mend(&mut self, shown: Option<&Shown>, finding: &Finding) {
        if !self.is_here(&finding.at) {
            return;
        }
        match (&finding.mend, shown) {
            (Some(Mend::Edit(edit)), _) => {
                self.ready(format!("Change to `{}`", edit.text), finding, edit.clone());
            }
            (Some(Mend::AddValue { param, value }), Some(shown)) => {
                self.add_value(shown, finding, *param, value);
            }
            (Some(Mend::DeclareValue { param }), Some(Shown { audit, .. })) => {
                for value in audit.space().param(*param).value_ids().take(VALUES) {
                    self.annotate(audit, finding, Comment::Value(*param, value));
                }
            }
            (Some(Mend::DeclareRuns), Some(shown)) => {
                self.annotate(&shown.audit, finding, Comment::Runs);
            }
            _ => {}
        }
        if let Some(shown) = shown.filter(|_| finding.code == Code::Unresolved) {
            self.annotate(&shown.audit, finding, Comment::Ignore);
        }
    }

    fn add_value(&mut self, shown: &Shown, finding: &Finding, param: ParamId, value: &str) {
        let lead = match Addition::new(&shown.audit, param, value) {
            Some(Addition::Value) => "Add",
            Some(Addition::Class) => "Add a class for",
            None => return,
        };
        let param = shown.audit.space().param(param).name.clone();
        let title = format!("{lead} `{}` to the values of `{param}`", prose::abridged(value));
        self.deferred(title, shown, Some(finding), Deed::AddValue { param, value: value.into() });
    }

    fn annotate(&mut self, space: &SpaceAudit, finding: &Finding, comment: Comment) {
        let call = finding.row.and_then(|row| space.call(&space.rows[row]));
        let comment = comment.text(space);
        if let Some(edit) = assist::annotate(call.map_or(&finding.at, |call| &call.at), &comment) {
            self.ready(format!("Annotate with `{}`", prose::abridged(&comment)), finding, edit);
        }
    }

    /// Unasked, these appear only on a diagnostic, so that no light bulb follows every test.
    fn close_gaps(&mut self, shown: &Shown) {
        let space = &shown.audit;
        let marked = shown
            .findings
            .iter()
            .find(|finding| assist::is_gap(finding.code) && self.is_here(&finding.at));
        let row_here = |row: &&AuditRow| {
            self.is_here(space.place(row))
                || space
                    .call(row)
                    .is_some_and(|call| self.is_here(&assist::first_line(&call.test.at)))
        };
        let row = match marked {
            Some(finding) => finding.row.map(|row| &space.rows[row]),
            None if !self.is_asked || !super::has_gaps(space) => return,
            None if shown.headings().any(|at| self.is_here(at)) => None,
            None => match space.rows.iter().find(row_here) {
                None => return,
                row => row,
            },
        };
        let gaps = assist::nearest_gaps(space, row, GAPS);
        if space.scan.is_some() {
            self.deferred(
                format!("Insert all missing cases of `{}`", space.name()),
                shown,
                marked,
                Deed::InsertAll,
            );
            for gap in &gaps {
                let title = format!("Insert a case for {}", assist::brief(space, gap));
                self.deferred(title, shown, marked, Deed::Insert(Gap::new(space, gap)));
            }
        }
        for gap in &gaps {
            let title = format!("Forbid {} in `{}`", assist::brief(space, gap), space.name());
            self.deferred(title, shown, marked, Deed::Forbid(Gap::new(space, gap)));
        }
    }

    fn ready(&mut self, title: String, finding: &Finding, edit: Edit) {
        if let Ok(edit) = edits::workspace_edit(self.session, &self.places, &[edit]) {
            self.push(Some(finding), CodeAction { title, edit: Some(edit), ..Default::default() });
        }
    }

    fn deferred(&mut self, title: String, space: &Shown, finding: Option<&Finding>, deed: Deed) {
        let config = self.places.uri(space.name_at().path());
        let data = serde_json::json!(Deferred { config, space: space.audit.name().into(), deed });
        let action = if self.session.settings.client.resolves_edits {
            CodeAction { title, data: Some(data), ..CodeAction::default() }
        } else {
            let command = Command::new(title.clone(), super::APPLY.into(), Some(vec![data]));
            CodeAction { title, command: Some(command), ..CodeAction::default() }
        };
        self.push(finding, action);
    }

    fn push(&mut self, finding: Option<&Finding>, action: CodeAction) {
        if self.actions.iter().all(|other| other.title != action.title) {
            let diagnostics =
                finding.map(|finding| vec![diagnostics::render(finding, &self.places)]);
            self.actions.push(CodeAction {
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics,
                ..action
            });
        }
    }
}
