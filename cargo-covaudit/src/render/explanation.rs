//! The page of `explain`.

use covaudit_engine::audit::{Audit, Explanation, SpaceAudit, Standing};
use covaudit_engine::prose::count;

use super::document::Document;
use super::{phrase, report, rows};

pub fn render(audit: &Audit, space: &SpaceAudit, explained: &Explanation) -> String {
    let mut document = Document::default();
    let values = space.describe_interaction(&explained.values);
    match &explained.standing {
        Standing::Covered(covering) => {
            document.title(format!("{values} is covered by {}", count(covering.len(), "row")));
            document.table(rows::table(audit, space, covering.iter().copied()));
        }
        Standing::Missing(case) => {
            document.title(format!("{values} is missing"));
            document
                .text(format!("this valid case would cover it: {}", space.describe(case.known())));
        }
        Standing::Excluded(exclusion) => {
            document
                .title(format!("{values} is excluded: {}", phrase::exclusion(space, exclusion)));
            document.table(report::rules(audit, space, exclusion.rules.iter().copied()));
        }
        Standing::Invalid => {
            document.title(format!("{values} must be refused, as a value is invalid"));
            document.text("only a call that is expected to fail covers it, as a rejection");
        }
    }
    if !explained.others.is_empty() {
        document.heading("Rows that have these values and earn no ordinary coverage");
        document.table(rows::table(audit, space, explained.others.iter().copied()));
    }
    document.to_terminal()
}
