//! The one entry point of both programs: from files to rows, coverage and findings.
//!
//! Invariant: an audit compiles nothing, runs none of the crate's code and writes no file. What is
//! wrong with one config or space is a [`Finding`] beside the results of the others.

mod analysis;
mod auditor;
mod baseline;
mod cases;
mod discover;
mod explain;
mod finding;
mod gaps;
mod lint;
mod measured;
mod proposed;
mod row;
mod wording;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;

pub use analysis::{Analysis, Size};
pub use auditor::Auditor;
pub use baseline::{Baseline, BaselineError, Build, Ratchet};
pub use cases::{Cases, Start};
pub use explain::{Explanation, Standing};
pub use finding::{Code, Finding, Level, Mend};
pub use measured::{Share, SpaceAudit};

pub use row::{AuditRow, Earns, Origin, Status};

use crate::config::Percent;
use crate::cover::Strength;
use crate::prose;

use crate::source::workspace::{Selection, Workspace, WorkspaceError};

/// What to audit. Relative paths start at `dir`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The absolute folder in which cargo would run.
    pub dir: PathBuf,
    pub manifest_path: Option<PathBuf>,
    pub target: Option<String>,
    pub selection: Selection,
    /// Read this file in place of the workspace's configs.
    pub config: Option<PathBuf>,
    /// Only the spaces with these names; all if it is empty.
    pub spaces: Vec<String>,
    /// Overrides the strength of each space.
    pub strength: Option<Strength>,
    /// Overrides the `fail-under` of each space.
    pub fail_under: Option<Percent>,
    pub baseline: Option<Arc<Baseline>>,
    pub without_config: WithoutConfig,
}

impl Options {
    /// The absolute path of [`config`](Self::config).
    pub fn config_path(&self) -> Option<PathBuf> {
        self.config.as_ref().map(|path| self.dir.join(path).clean())
    }
}

/// What to do when no config declares a space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WithoutConfig {
    /// Read no Rust, and report no space.
    #[default]
    Nothing,
    Infer,
}

#[derive(Clone)]
pub struct Audit {
    /// Reports give paths from here: the workspace's root, or else [`Options::dir`].
    pub root: PathBuf,
    /// `None` if [`Options::config`] has no space with a `call`.
    pub workspace: Option<Arc<Workspace>>,
    /// In the order of their configs, the workspace's first. One with an error is left out.
    pub spaces: Vec<SpaceAudit>,
    /// Errors in configs, then the findings of each space. Allowed lints are left out.
    pub findings: Vec<Finding>,
    /// The target and features under which the tests were read, if any were.
    pub build: Option<Build>,
    /// No config declares a space, so `spaces` were inferred, the most telling first.
    pub inferred: bool,
    /// Whether the spaces belong to several packages, so that a name alone may be ambiguous.
    pub spans_packages: bool,
    /// Whether gaps can fail it: by a `fail-under`, a baseline or a denied `missing`.
    pub gated: bool,
}

/// Why there is no audit at all.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error("could not read `{}`: {error}", path.display())]
    Unreadable { path: PathBuf, error: std::io::Error },
    #[error("there is no space named `{name}`; {}", known_spaces(known))]
    UnknownSpace { name: String, known: Vec<String> },
    #[error("{0}")]
    Inference(String),
}

fn known_spaces(known: &[String]) -> String {
    match known {
        [] => "there are none".to_owned(),
        [only] => format!("the only one is `{only}`"),
        _ => format!("the spaces are {}", prose::code_list(known)),
    }
}

impl Audit {
    /// Whether every space could be audited.
    pub fn is_whole(&self) -> bool {
        !self.findings.iter().any(|finding| finding.code.is_fatal())
    }

    /// Whether it is whole, every gate holds and no denied lint fires.
    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.level != Level::Error)
    }

    /// A path as reports spell it: from the root, with `/` on every platform.
    pub fn display_path(&self, path: &Path) -> String {
        let path = path.trim_prefix(&self.root);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
