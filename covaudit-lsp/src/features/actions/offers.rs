//! The actions on offer at a place.

use std::path::Path;

use covaudit_engine::assist::{self, Comment};
use covaudit_engine::audit::{AuditRow, Code, Finding, Mend, SpaceAudit};
use covaudit_engine::prose;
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
    let asked = params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let Range { start, end } = params.range;
    let lines = Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX));
    let mut offers =
        Offers { session, places: session.places(), path: &path, lines, actions: Vec::new() };
    for project in &session.projects {
        project.findings.iter().for_each(|finding| offers.mend(None, finding));
        for space in project.spaces.iter().filter(|space| !space.is_stale) {
            space.findings.iter().for_each(|finding| offers.mend(Some(&space.audit), finding));
            offers.close_gaps(space, asked);
        }
    }
    let mut actions = offers.actions;
    if asked {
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
    actions: Vec<CodeAction>,
}

impl Offers<'_> {
    /// Nothing is offered in a file that is half typed.
    fn is_here(&self, at: &Location) -> bool {
        self.places.touches(at, self.path, self.lines) && self.places.is_current(&at.file)
    }

    fn mend(&mut self, space: Option<&SpaceAudit>, finding: &Finding) {
        if !self.is_here(&finding.at) {
            return;
        }
        let call = space.and_then(|space| space.call(&space.rows[finding.row?]));
        let call_at = call.map_or(&finding.at, |call| &call.at);
        match (&finding.mend, space) {
            (Some(Mend::Edit(edit)), _) => {
                self.ready(format!("Change to `{}`", edit.text), finding, Some(vec![edit.clone()]));
            }
            (Some(Mend::AddValue { param, value }), Some(space)) => {
                let name = &space.space().param(*param).name;
                let title = format!("Add `{}` to the values of `{name}`", prose::abridged(value));
                self.ready(title, finding, assist::add_value(space, *param, value));
            }
            (Some(Mend::DeclareValue { param }), Some(space)) => {
                for value in space.space().param(*param).value_ids().take(VALUES) {
                    self.annotate(space, finding, call_at, Comment::Value(*param, value));
                }
            }
            (Some(Mend::DeclareRuns), Some(space)) => {
                self.annotate(space, finding, call_at, Comment::Runs)
            }
            _ => {}
        }
        if let Some(space) = space.filter(|_| finding.code == Code::Unresolved) {
            self.annotate(space, finding, call_at, Comment::Ignore);
        }
    }

    fn annotate(
        &mut self,
        space: &SpaceAudit,
        finding: &Finding,
        call: &Location,
        comment: Comment,
    ) {
        let comment = comment.text(space);
        let edit = assist::annotate(call, &comment);
        self.ready(
            format!("Annotate with `{}`", prose::abridged(&comment)),
            finding,
            edit.map(|edit| vec![edit]),
        );
    }

    /// Unasked, these appear only on a diagnostic, so that no light bulb follows every test.
    fn close_gaps(&mut self, shown: &Shown, asked: bool) {
        let space = &shown.audit;
        let marked = shown
            .findings
            .iter()
            .find(|finding| finding.code == Code::Missing && self.is_here(&finding.at));
        let row_here = |row: &&AuditRow| {
            self.is_here(space.place(row))
                || space
                    .call(row)
                    .is_some_and(|call| self.is_here(&assist::first_line(&call.test.at)))
        };
        let row = match marked {
            Some(finding) => finding.row.map(|row| &space.rows[row]),
            None if !asked || !super::has_gaps(space) => return,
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

    fn ready(&mut self, title: String, finding: &Finding, edits: Option<Vec<Edit>>) {
        let edit =
            edits.and_then(|edits| edits::workspace_edit(self.session, &self.places, &edits).ok());
        if edit.is_some() {
            self.push(Some(finding), CodeAction { title, edit, ..CodeAction::default() });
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
