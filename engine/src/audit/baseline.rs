//! The ratchet: a record of known gaps, against which only new ones fail.
//!
//! Invariant: a gap is keyed by the names of its parameters and values, so moving or renaming tests,
//! or reordering a config, changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Audit, SpaceAudit};
use crate::config::ConfigError;
use crate::cover::{Cause, Rejection};
use crate::source::workspace::{Plan, Workspace};
use crate::space::{Interaction, ParamId};

const VERSION: u32 = 1;
/// The most gaps that a baseline may list.
const MAX_GAPS: u64 = 500_000;
/// The most new gaps of each kind that a [`Ratchet`] lists.
const MAX_LISTED: usize = 10_000;

/// The platform and features under which tests were read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub target: String,
    /// For each selected package, its active features.
    pub features: BTreeMap<String, BTreeSet<String>>,
}

impl Build {
    pub(super) fn new(workspace: &Workspace, plan: &Plan) -> Self {
        let features =
            plan.selected.iter().map(|&id| (workspace[id].name.clone(), plan.features(id).clone()));
        Self { target: workspace.target().to_owned(), features: features.collect() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Baseline {
    target: Option<String>,
    #[serde(default)]
    features: BTreeMap<String, BTreeSet<String>>,
    spaces: Vec<KnownGaps>,
}

type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct KnownGaps {
    name: String,
    package: Option<String>,
    strength: usize,
    missing: BTreeSet<Values>,
    #[serde(default)]
    rejections: BTreeSet<KnownRejection>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct KnownRejection {
    /// The text of the rule, since its number may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    values: Values,
}

/// How the gaps of a space compare with the baseline's. Counts include rejections.
#[derive(Clone, Debug, Default)]
pub struct Ratchet {
    pub known: u64,
    pub closed: u64,
    pub new: u64,
    pub new_interactions: Vec<Interaction>,
    pub new_rejections: Vec<Rejection>,
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is not a baseline: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has a merge conflict: resolve it, or delete the file and save it again")]
    Conflicted,
    #[error("it has version {0}, and this covaudit reads version {VERSION}")]
    Version(u32),
    #[error(
        "there are {0} gaps, and a baseline holds at most {MAX_GAPS}; use `fail-under` or a lower strength"
    )]
    TooLarge(u64),
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `version`")]
        struct Versioned {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        if text.lines().any(|line| line.starts_with("<<<<<<<")) {
            return Err(BaselineError::Conflicted);
        }
        match serde_json::from_str::<Versioned>(text)?.version {
            VERSION => Ok(serde_json::from_str(text).map(Self::sorted)?),
            other => Err(BaselineError::Version(other)),
        }
    }

    /// This baseline with the gaps of `audit`. Spaces that it did not audit stay if `is_partial`
    /// says that it chose among spaces, or if their package was not selected.
    pub fn updated(mut self, audit: &Audit, is_partial: bool) -> Result<Self, BaselineError> {
        let gaps = audit.spaces.iter().map(gap_count).sum();
        if gaps > MAX_GAPS {
            return Err(BaselineError::TooLarge(gaps));
        }
        let is_left_out = |package: &String| {
            let is_member = audit
                .workspace
                .as_ref()
                .is_some_and(|workspace| workspace.package_named(package).is_some());
            is_member
                && !audit.build.as_ref().is_some_and(|build| build.features.contains_key(package))
        };
        let audited: BTreeSet<_> = audit.spaces.iter().map(key).collect();
        self.spaces.retain(|known| {
            (is_partial || known.package.as_ref().is_some_and(is_left_out))
                && !audited.contains(&known.key())
        });
        self.spaces.extend(audit.spaces.iter().map(|space| KnownGaps {
            name: space.name().to_owned(),
            package: space.package.clone(),
            strength: space.goal().strength().get(),
            missing: space.coverage.missing().map(|gap| values(space, &gap)).collect(),
            rejections: space.rejections.missing().map(|gap| rejection(space, &gap)).collect(),
        }));
        if let Some(build) = &audit.build {
            self.target = Some(build.target.clone());
            self.features.retain(|package, _| is_left_out(package));
            self.features.extend(build.features.clone());
        }
        Ok(self.sorted())
    }

    fn sorted(mut self) -> Self {
        self.spaces.sort_by(|one, other| one.key().cmp(&other.key()));
        self
    }

    /// JSON with one gap to a line, so that a diff shows just the gaps that changed.
    pub fn to_json(&self) -> String {
        let space = |space: &KnownGaps| {
            let fields = [
                format!("\"name\": {}", json(&space.name)),
                format!("\"package\": {}", json(&space.package)),
                format!("\"strength\": {}", space.strength),
                format!("\"missing\": {}", block('[', space.missing.iter().map(json), ']', 3)),
                format!(
                    "\"rejections\": {}",
                    block('[', space.rejections.iter().map(json), ']', 3)
                ),
            ];
            block('{', fields.into_iter(), '}', 2)
        };
        let fields = [
            format!("\"version\": {VERSION}"),
            format!("\"target\": {}", json(&self.target)),
            format!("\"features\": {}", json(&self.features)),
            format!("\"spaces\": {}", block('[', self.spaces.iter().map(space), ']', 1)),
        ];
        block('{', fields.into_iter(), '}', 0) + "\n"
    }

    /// How `build` differs from the one that this baseline was saved under.
    pub fn differences(&self, build: &Build) -> Vec<String> {
        let target = self.target.as_ref().filter(|&target| *target != build.target);
        let target = target
            .map(|target| format!("for `{target}`, and this audit is for `{}`", build.target));
        let features = build.features.iter().filter_map(|(package, now)| {
            let then = self.features.get(package).filter(|&then| then != now)?;
            Some(format!(
                "with the features {} of `{package}`, and this audit has {}",
                json(then),
                json(now)
            ))
        });
        target.into_iter().chain(features).collect()
    }

    pub(super) fn compare(&self, space: &SpaceAudit) -> Result<Ratchet, ConfigError> {
        let known = self
            .spaces
            .binary_search_by_key(&key(space), KnownGaps::key)
            .ok()
            .map(|index| &self.spaces[index]);
        let strength = space.goal().strength().get();
        if let Some(known) = known.filter(|known| known.strength != strength) {
            let message = format!(
                "the baseline has `{}` at strength {}, and this audit at {strength}",
                known.name, known.strength
            );
            return Err(ConfigError::new(space.at().clone(), message)
                .help("audit at that strength, or save the baseline again"));
        }
        let listed = known.map_or_default(|known| known.interactions(space));
        let mut still = listed.iter().filter(|gap| space.coverage.is_missing(gap)).count() as u64;
        let new_interactions = space.coverage.missing().filter(|gap| !listed.contains(gap));
        let mut new_rejections = Vec::new();
        for gap in space.rejections.missing() {
            if known.is_some_and(|known| known.rejections.contains(&rejection(space, &gap))) {
                still += 1;
            } else if new_rejections.len() < MAX_LISTED {
                new_rejections.push(gap);
            }
        }
        let saved = known.map_or(0, |known| known.missing.len() + known.rejections.len()) as u64;
        Ok(Ratchet {
            known: still,
            closed: saved.saturating_sub(still),
            new: gap_count(space) - still,
            new_interactions: new_interactions.take(MAX_LISTED).collect(),
            new_rejections,
        })
    }
}

impl KnownGaps {
    fn key(&self) -> (Option<&str>, &str) {
        (self.package.as_deref(), &self.name)
    }

    /// Those whose parameters and values the space still has.
    fn interactions(&self, space: &SpaceAudit) -> FxHashSet<Interaction> {
        let mut ids = FxHashMap::default();
        for (id, param) in (0..).map(ParamId).zip(space.space().params()) {
            for value in param.value_ids() {
                ids.insert((&param.name, &param.value(value).label), (id, value));
            }
        }
        let interaction = |gap: &Values| gap.iter().map(|named| ids.get(&named).copied()).collect();
        self.missing.iter().filter_map(interaction).collect()
    }
}

fn key(space: &SpaceAudit) -> (Option<&str>, &str) {
    (space.package.as_deref(), space.name())
}

fn gap_count(space: &SpaceAudit) -> u64 {
    space.tally().missing() + space.rejections.tally().missing()
}

fn values(space: &SpaceAudit, gap: &Interaction) -> Values {
    let space = space.space();
    gap.values()
        .iter()
        .map(|&(param, value)| {
            (space.param(param).name.clone(), space.label(param, value).to_owned())
        })
        .collect()
}

fn rejection(space: &SpaceAudit, gap: &Rejection) -> KnownRejection {
    let rule = match gap.cause {
        Cause::Rule(rule) => Some(
            space.config.rules[rule.0].when.text.split_whitespace().collect::<Vec<_>>().join(" "),
        ),
        Cause::Invalid(..) => None,
    };
    KnownRejection { rule, values: values(space, &gap.values) }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("maps have strings for keys")
}

fn block(open: char, items: impl Iterator<Item = String>, close: char, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let lines: Vec<_> = items.map(|item| format!("\n{indent}  {item}")).collect();
    let end = if lines.is_empty() { String::new() } else { format!("\n{indent}") };
    format!("{open}{}{end}{close}", lines.join(","))
}
