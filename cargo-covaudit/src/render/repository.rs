//! Paths, places and messages as a code host wants them.

use std::path::Path;

use covaudit_engine::audit::{Audit, Finding};
use covaudit_engine::text::Location;

/// The root of the Git repository around the audit, or else the audit's own root.
pub struct Repository<'a>(&'a Path);

impl<'a> Repository<'a> {
    pub fn around(audit: &'a Audit) -> Self {
        Self(
            audit
                .root
                .ancestors()
                .find(|folder| folder.join(".git").exists())
                .unwrap_or(&audit.root),
        )
    }

    /// From the root, with `/` on every platform.
    pub fn path(&self, at: &Location) -> String {
        let path = at.path().trim_prefix(self.0);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The line and column just past a place, both from 1.
pub fn end(at: &Location) -> (usize, usize) {
    (at.file.line(at.range.end), at.file.column(at.range.end))
}

/// A finding's message, with its label and help.
pub fn whole_message(finding: &Finding) -> String {
    let label =
        finding.label.iter().filter(|label| !finding.message.starts_with(label.as_str())).cloned();
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    [finding.message.clone()].into_iter().chain(label).chain(help).collect::<Vec<_>>().join("\n")
}
