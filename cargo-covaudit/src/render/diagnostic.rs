//! A finding for the terminal, as rustc would show it.

use annotate_snippets::{Annotation, AnnotationKind, Group, Renderer, Snippet};
use covaudit_engine::audit::{Audit, Finding, Level};
use covaudit_engine::text::Location;

use super::phrase;
use super::style::{self, paint, visible};

/// With its source lines, label and help.
pub fn full(audit: &Audit, finding: &Finding) -> String {
    let level = match finding.level {
        Level::Note => annotate_snippets::Level::NOTE,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Error => annotate_snippets::Level::ERROR,
    };
    let title = level.primary_title(visible(&finding.message)).id(finding.code.name());
    let primary = snippet(audit, &finding.at, finding.label.as_deref());
    let note = |(at, why): &(Location, String)| format!("{why}: {}", phrase::place(audit, at));
    let notes = finding.related.iter().map(|related| {
        annotate_snippets::Level::NOTE.message(visible(&note(related)).into_owned())
    });
    let help =
        finding.help.iter().map(|help| annotate_snippets::Level::HELP.message(visible(help)));
    let group = Group::with_title(title).element(primary).elements(notes).elements(help);
    Renderer::styled().render(&[group]) + "\n"
}

/// On one line.
pub fn short(audit: &Audit, finding: &Finding) -> String {
    let level = paint(
        style::of_level(finding.level),
        &format!("{}[{}]", finding.level.name(), finding.code.name()),
    );
    format!(
        "{level}: {}: {}\n",
        visible(&phrase::place(audit, &finding.at)),
        visible(&finding.message)
    )
}

/// Only the first line of a span is shown, which keeps a long call from filling the screen.
fn snippet<'a>(
    audit: &Audit,
    at: &'a Location,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let text = at.file.text();
    let bom = text.len() - text.trim_start_matches('\u{feff}').len();
    let start = at.file.line_start(at.range.start).max(bom);
    let line = text[start..].lines().next().unwrap_or_default();
    let within = |offset: usize| offset.saturating_sub(start).min(line.len());
    let annotation = AnnotationKind::Primary
        .span(within(at.range.start)..within(at.range.end))
        .label(label.map(visible));
    Snippet::source(line)
        .line_start(at.line())
        .path(visible(&audit.display_path(at.path())).into_owned())
        .annotation(annotation)
}
