//! How a space that the code suggests stands beside those that a config already has.

use super::SpaceAudit;
use crate::infer::Proposal;

impl Proposal {
    /// With a number after its name, if that is taken.
    pub fn with_free_name(mut self, is_taken: impl Fn(&str) -> bool) -> Self {
        let numbered = (2..).map(|number| format!("{}_{number}", self.name));
        let mut names = std::iter::once(self.name.clone()).chain(numbered);
        self.name = names.find(|name| !is_taken(name)).expect("the numbers do not end");
        self
    }

    /// Whether a declared space already names one of its functions.
    pub fn overlaps(&self, space: &SpaceAudit) -> bool {
        let is_declared = |call: &String| {
            space.config.calls.iter().any(|declared| {
                call.rsplit("::").zip(declared.text.rsplit("::")).all(|(one, other)| one == other)
            })
        };
        space.package.as_ref() == Some(&self.package) && self.calls.iter().any(is_declared)
    }
}
