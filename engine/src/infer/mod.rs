//! Proposes spaces for a crate that has no config: its option-heavy functions, builders and config
//! structs, the ones that matter most first.

mod groups;
mod proposal;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::groups::Group;
pub use self::proposal::{Proposal, ProposedParam};
use crate::scan::Scanner;
use crate::scan::auto::{self, Chosen, Surveyed};
use crate::scan::pass::Setting;
use crate::scan::target::Index;
use crate::scan::watch::Watch;
use crate::source::on_deep_stacks;
use crate::source::program::Program;
use crate::source::workspace::{Selection, Workspace};
use crate::text::{Files, Location};
use rustc_hash::FxHashMap;

/// For each package.
const MAX_PROPOSALS: usize = 5;

/// What to propose spaces for.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// Whatever the selected packages have.
    All,
    /// A function, or a struct with options, by its path.
    Path(&'a str),
    /// The function whose name is at this place.
    At(&'a Location),
}

impl Scanner {
    pub fn propose(
        &mut self,
        files: &Files,
        workspace: &Workspace,
        selection: &Selection,
        wanted: Wanted,
    ) -> Result<Vec<Proposal>, String> {
        let plan = workspace.plan(selection).map_err(|error| error.to_string())?;
        let sources = self.sources(files);
        on_deep_stacks(|| {
            let packages: BTreeSet<_> = plan.selected.iter().copied().collect();
            let program = Program::load(sources, workspace, &plan, &packages);
            propose(Setting { program: &program, sources, workspace, selection }, wanted)
        })
    }
}

fn propose(setting: Setting, wanted: Wanted) -> Result<Vec<Proposal>, String> {
    let (index, nothing) = (Index::new(setting.program), Watch::default());
    let mut machine = setting.machine(&nothing);
    let groups = groups::find(setting, &index, wanted)?;
    let drafts = groups.iter().map(|group| (group.draft.clone(), Chosen::ByInference)).collect();
    let surveyed = groups
        .iter()
        .zip(auto::survey(setting, drafts))
        .filter_map(|(group, surveyed)| Some((group, surveyed.ok()?)));
    let is_asked_for = !matches!(wanted, Wanted::All);
    let mut ranked: Vec<_> = surveyed
        .filter(|(group, surveyed)| is_asked_for || is_worth_auditing(group, surveyed))
        .collect();
    ranked.retain(|(_, surveyed)| !surveyed.draft.params.is_empty());
    ranked.sort_by(|a, b| weight(b.0, &b.1).total_cmp(&weight(a.0, &a.1)));
    let mut proposals: Vec<_> = ranked
        .iter()
        .filter_map(|(group, surveyed)| {
            proposal::new(setting, &mut machine, &index, group, surveyed)
        })
        .collect();
    let mut shown = FxHashMap::<String, usize>::default();
    proposals.retain(|proposal| {
        let count = shown.entry(proposal.package.clone()).or_default();
        *count += 1;
        *count <= MAX_PROPOSALS
    });
    proposal::make_names_distinct(&mut proposals);
    match wanted {
        Wanted::Path(path) if proposals.is_empty() => Err(format!(
            "found no options of `{path}`: it takes no `bool`, enum or `Option`, and its tests vary nothing else"
        )),
        _ => Ok(proposals),
    }
}

/// It takes two options to have a combination, and one must be a real choice.
fn is_worth_auditing(group: &Group, surveyed: &Surveyed) -> bool {
    let is_used = surveyed.tests.iter().any(|&tests| tests > 0);
    let choices = surveyed
        .draft
        .params
        .iter()
        .filter(|param| group.choices.contains(&param.name.text))
        .count();
    surveyed.draft.params.len() >= 2 && choices >= 1 && (is_used || group.is_entry_point)
}

/// More options have more ways to clash, and what the authors test and vary is what they care for.
fn weight(group: &Group, surveyed: &Surveyed) -> f64 {
    let params = &surveyed.draft.params;
    let choices = params.iter().filter(|param| group.choices.contains(&param.name.text)).count();
    let options = choices as f64 + (params.len() - choices) as f64 / 2.0;
    let tests: usize = surveyed.tests.iter().sum();
    let openness = if group.is_entry_point { 1.0 } else { 0.5 };
    options.sqrt()
        * (1.0 + (tests as f64).ln_1p())
        * (1.0 + surveyed.varied as f64).sqrt()
        * openness
}
