//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use covaudit_engine::audit::{Audit, Code, Finding};
use covaudit_engine::text::Location;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::repository::{self, Repository};

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(audit: &Audit) -> Value {
    let repository = Repository::around(audit);
    let codes: BTreeSet<Code> = audit.findings.iter().map(|finding| finding.code).collect();
    let rule =
        |code: &Code| json!({ "id": code.name(), "shortDescription": { "text": code.summary() } });
    let result = |finding: &Finding| {
        let related = finding.related.iter().enumerate().map(|(id, (at, why))| {
            json!({ "id": id, "physicalLocation": location(&repository, at), "message": message(why) })
        });
        json!({
            "ruleId": finding.code.name(),
            "ruleIndex": codes.range(..finding.code).count(),
            "level": finding.level.name(),
            "message": message(&repository::whole_message(finding)),
            "locations": [{ "physicalLocation": location(&repository, &finding.at) }],
            "relatedLocations": related.collect::<Vec<_>>(),
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "covaudit",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{ "executionSuccessful": audit.is_whole() }],
            "columnKind": "unicodeCodePoints",
            "results": audit.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

/// SARIF reads `[text](target)` as a link, and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    let text = if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text.to_owned()
    };
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn location(repository: &Repository, at: &Location) -> Value {
    let (end_line, end_column) = repository::end(at);
    json!({
        "artifactLocation": { "uri": utf8_percent_encode(&repository.path(at), NOT_IN_A_PATH).to_string() },
        "region": { "startLine": at.line(), "startColumn": at.column(), "endLine": end_line, "endColumn": end_column },
    })
}
