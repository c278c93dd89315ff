//! A space that the code suggests, on its way into a config.

use super::SpaceAudit;
use crate::config::Config;
use crate::infer::Proposal;
use crate::text::SourceText;

#[derive(Clone, Debug)]
pub struct Proposed {
    pub name: String,
    pub package: String,
    /// Its `[space.NAME]` tables.
    pub toml: String,
}

impl From<&Proposal> for Proposed {
    fn from(proposal: &Proposal) -> Self {
        Self {
            name: proposal.name.clone(),
            package: proposal.package.clone(),
            toml: proposal.to_toml(),
        }
    }
}

impl Proposed {
    /// With a number after its name, if that is taken.
    pub fn with_free_name(self, is_taken: impl Fn(&str) -> bool) -> Self {
        let numbered = (2..).map(|number| format!("{}_{number}", self.name));
        let mut names = std::iter::once(self.name.clone()).chain(numbered);
        let name = names.find(|name| !is_taken(name)).expect("the numbers do not end");
        let toml = self.toml.replace(&format!("[space.{}", self.name), &format!("[space.{name}"));
        Self { name, toml, ..self }
    }

    /// Whether a declared space already names one of its functions.
    pub fn overlaps(&self, space: &SpaceAudit) -> bool {
        let own = Config::parse(&SourceText::new("", &self.toml)).map(|config| config.spaces);
        let own = own.iter().flatten().flat_map(|(_, space)| space).flat_map(|space| &space.calls);
        let is_same = |one: &str, other: &str| {
            one.rsplit("::").zip(other.rsplit("::")).all(|(one, other)| one == other)
        };
        space.package.as_ref() == Some(&self.package)
            && own
                .into_iter()
                .any(|call| space.config.calls.iter().any(|other| is_same(&call.text, &other.text)))
    }
}
