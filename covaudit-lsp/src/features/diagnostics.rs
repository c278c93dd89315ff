//! Findings as diagnostics.

use std::collections::BTreeMap;
use std::path::PathBuf;

use covaudit_engine::assist;
use covaudit_engine::audit::{Finding, Level};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
};

use crate::project::Project;
use crate::text::Places;

const SOURCE: &str = "covaudit";

pub fn by_file(projects: &[Project], places: &Places) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for project in projects {
        let of_spaces = project.spaces.iter().flat_map(|space| &space.findings);
        for finding in project.findings.iter().chain(of_spaces) {
            files.entry(finding.at.path().to_owned()).or_default().push(render(finding, places));
        }
        let failure = project.failure.clone().map(|failure| (project.origin.as_path(), failure));
        let errors = failure.into_iter().map(|failure| (failure, DiagnosticSeverity::ERROR));
        let warnings = project.baseline_complaints().map(|it| (it, DiagnosticSeverity::WARNING));
        for ((path, message), severity) in errors.chain(warnings) {
            files.entry(path.to_owned()).or_default().push(Diagnostic {
                severity: Some(severity),
                source: Some(SOURCE.into()),
                message,
                ..Diagnostic::default()
            });
        }
    }
    files
}

pub fn render(finding: &Finding, places: &Places) -> Diagnostic {
    let is_gap = assist::is_gap(finding.code);
    let severity = match finding.level {
        Level::Note => DiagnosticSeverity::INFORMATION,
        // A gap is no fault in the code that it marks, even when it fails the gate.
        Level::Error if !is_gap => DiagnosticSeverity::ERROR,
        Level::Warning | Level::Error => DiagnosticSeverity::WARNING,
    };
    // A gap's label repeats its message, and its help names a command where there is a quick fix.
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    let details = [finding.label.clone(), help].into_iter().flatten().filter(|_| !is_gap);
    let lines: Vec<_> = std::iter::once(finding.message.clone()).chain(details).collect();
    let related = finding.related.iter().map(|(at, why)| DiagnosticRelatedInformation {
        location: places.location(at),
        message: why.clone(),
    });
    Diagnostic {
        range: places.range(&finding.at),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.code.name().into())),
        source: Some(SOURCE.into()),
        message: lines.join("\n"),
        related_information: Some(related.collect::<Vec<_>>()).filter(|all| !all.is_empty()),
        ..Diagnostic::default()
    }
}
