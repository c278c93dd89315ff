//! Workflow commands, which GitHub Actions shows as annotations.
//!
//! Invariant: every line is one command, so no text of the user's can start another.

use covaudit_engine::audit::{Audit, Finding, Level};

use super::repository::{self, Repository};

pub fn render(audit: &Audit) -> String {
    let repository = Repository::around(audit);
    audit.findings.iter().map(|finding| command(&repository, finding)).collect()
}

fn command(repository: &Repository, finding: &Finding) -> String {
    let name = match finding.level {
        Level::Note => "notice",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    let (at, (end_line, end_column)) = (&finding.at, repository::end(&finding.at));
    // Columns are allowed only within one line.
    let extent = if end_line == at.line() {
        format!("col={},endColumn={end_column}", at.column())
    } else {
        format!("endLine={end_line}")
    };
    let (file, message) =
        (property(&repository.path(at)), data(&repository::whole_message(finding)));
    format!(
        "::{name} file={file},line={},{extent},title=covaudit {}::{message}\n",
        at.line(),
        finding.code.name()
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
