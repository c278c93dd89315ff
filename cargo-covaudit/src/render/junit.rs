//! JUnit XML: one test case for each space, which fails if a finding about it is an error.

use covaudit_engine::audit::{Audit, Finding, Level};

use super::phrase;
use super::repository::{self, Repository};
use super::style::visible;

pub fn render(audit: &Audit) -> String {
    let repository = Repository::around(audit);
    // Findings about no one space, such as a config's errors, make a case of their own.
    let mut groups: Vec<Vec<&Finding>> = vec![Vec::new(); audit.spaces.len() + 1];
    audit
        .findings
        .iter()
        .for_each(|finding| groups[finding.space.unwrap_or(audit.spaces.len())].push(finding));
    groups.pop_if(|general| general.is_empty());
    let (mut cases, mut failures) = (String::new(), 0);
    for (index, findings) in groups.iter().enumerate() {
        let space = audit.spaces.get(index);
        let class = space.and_then(|space| space.package.as_deref()).unwrap_or("covaudit");
        let name = space.map_or("configs and sources", |space| space.name());
        let file = repository.path(space.map_or_else(|| &findings[0].at, |space| space.at()));
        cases += &format!(
            "    <testcase classname=\"{}\" name=\"{}\" file=\"{}\">\n",
            escape(class),
            escape(name),
            escape(&file)
        );
        let (errors, others): (Vec<&Finding>, Vec<_>) =
            findings.iter().partition(|finding| finding.level == Level::Error);
        if let Some(first) = errors.first() {
            failures += 1;
            let (code, message) = (first.code.name(), escape(&first.message));
            cases += &format!(
                "      <failure type=\"{code}\" message=\"{message}\">{}</failure>\n",
                lines(audit, &errors)
            );
        }
        let coverage = space.map_or_default(|space| phrase::coverage(space) + "\n");
        cases += &format!(
            "      <system-out>{coverage}{}</system-out>\n    </testcase>\n",
            lines(audit, &others)
        );
    }
    let counts = format!(
        "name=\"covaudit\" tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        groups.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn lines(audit: &Audit, findings: &[&Finding]) -> String {
    let text = findings.iter().map(|finding| {
        let (level, code, place) =
            (finding.level.name(), finding.code.name(), phrase::place(audit, &finding.at));
        format!("{level}[{code}]: {place}: {}\n", repository::whole_message(finding))
    });
    text.collect::<String>().lines().map(|line| escape(line) + "\n").collect()
}

/// XML cannot hold control characters at all, so they are spelled out.
fn escape(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
