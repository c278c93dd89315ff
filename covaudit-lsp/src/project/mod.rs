//! One cargo workspace, its auditor, and the last good result of each of its spaces.

mod baseline;
mod shown;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use covaudit_engine::assist::{self, Proposer};
use covaudit_engine::audit::{Audit, Auditor, Build, Finding, Options};
use covaudit_engine::source::workspace::Workspace;
use covaudit_engine::text::Files;

use self::baseline::BaselineFile;
pub use self::shown::Shown;
use crate::settings;
use crate::text::Documents;
use crate::worker::survive;

pub const MANIFEST: &str = "Cargo.toml";

pub struct Project {
    /// The manifest, or the config outside any package, from which it was loaded.
    pub origin: PathBuf,
    pub auditor: Auditor,
    pub proposer: Proposer,
    pub workspace: Option<Arc<Workspace>>,
    pub spaces: Vec<Shown>,
    /// Those that belong to no space.
    pub findings: Vec<Finding>,
    /// Why the last audit gave no result.
    pub failure: Option<String>,
    pub needs_audit: bool,
    build: Option<Build>,
    /// As the settings give it: from the workspace's root.
    baseline_name: Option<PathBuf>,
    /// `None` until it is read, and once it has changed.
    baseline: Option<BaselineFile>,
}

impl Project {
    pub fn new(origin: PathBuf, options: &settings::Options) -> Self {
        let auditor = Auditor::new(Options {
            dir: origin.parent().expect("a file is in a folder").to_owned(),
            config: (!origin.ends_with(MANIFEST)).then(|| origin.clone()),
            target: options.target.clone(),
            selection: options.selection(),
            ..Options::default()
        });
        Self {
            origin,
            auditor,
            proposer: Proposer::default(),
            workspace: None,
            spaces: Vec::new(),
            findings: Vec::new(),
            failure: None,
            needs_audit: true,
            build: None,
            baseline_name: options.baseline.clone(),
            baseline: None,
        }
    }

    /// The folders of its workspace and of its members.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let workspace = self.workspace.iter().flat_map(|workspace| {
            workspace.packages.iter().map(|package| &package.root).chain([&workspace.root])
        });
        workspace.map(PathBuf::as_path).chain(self.origin.parent())
    }

    /// Whether `file` lies beside its workspace's manifest or a member's.
    pub fn has_member(&self, file: &Path) -> bool {
        self.folders().any(|folder| Some(folder) == file.parent())
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folders().any(|folder| path.starts_with(folder))
    }

    /// The edition of the package that holds `path`.
    pub fn edition(&self, path: &Path) -> Option<u16> {
        let workspace = self.workspace.as_ref()?;
        Some(workspace[workspace.package_of(path)?].targets.first()?.edition)
    }

    pub fn reload(&mut self) {
        self.auditor.reload();
        self.proposer.forget();
        self.reread_baseline();
    }

    /// Takes note that the text of a file has changed.
    pub fn touch(&mut self, path: &Path) {
        self.needs_audit = true;
        if path.extension().is_none_or(|extension| extension != "toml") {
            self.proposer.forget();
        }
    }

    pub fn reread_baseline(&mut self) {
        self.baseline = None;
        self.needs_audit = true;
    }

    /// What is wrong with its baseline, each with the path of that file.
    pub fn baseline_complaints(&self) -> impl Iterator<Item = (&Path, String)> {
        self.baseline.iter().flat_map(|file| {
            let complaints = file.complaints(self.build.as_ref());
            complaints.into_iter().map(|complaint| (file.path.as_path(), complaint))
        })
    }

    /// Returns the results that it replaced, which take a while to free.
    pub fn audit(&mut self, files: &Files, documents: &Documents) -> Vec<Shown> {
        self.needs_audit = false;
        self.read_baseline();
        match survive(|| self.auditor.audit(files)) {
            Some(Ok(audit)) => return self.accept(audit, files, documents),
            Some(Err(error)) => self.fail(error.to_string(), documents),
            None => {
                // The panic may have left a cache half written.
                self.auditor = Auditor::new(self.auditor.options().clone());
                self.fail("the audit crashed; the server's log has the details".into(), documents);
            }
        }
        Vec::new()
    }

    fn read_baseline(&mut self) {
        let (Some(name), None) = (&self.baseline_name, &self.baseline) else { return };
        let options = self.auditor.options();
        let root = self.workspace.as_ref().map_or(&options.dir, |workspace| &workspace.root);
        let baseline = self.baseline.insert(BaselineFile::read(root.join(name))).baseline();
        if baseline != options.baseline {
            self.auditor = Auditor::new(Options { baseline, ..options.clone() });
        }
    }

    fn accept(&mut self, audit: Audit, files: &Files, documents: &Documents) -> Vec<Shown> {
        let mut own = vec![Vec::new(); audit.spaces.len()];
        self.findings.clear();
        for finding in audit.findings {
            finding.space.map_or(&mut self.findings, |space| &mut own[space]).push(finding);
        }
        let mut before = Vec::from_iter(self.spaces.drain(..).map(Some));
        let models = before.iter().flatten().map(|old| Arc::as_ptr(&old.audit.model));
        let by_model: HashMap<_, usize> = models.zip(0..).collect();
        for (space, findings) in audit.spaces.into_iter().zip(own) {
            let index = by_model.get(&Arc::as_ptr(&space.model));
            let same = index.and_then(|&index| before[index].take_if(|old| old.shows(&space)));
            self.spaces.push(same.unwrap_or_else(|| Shown::new(space, findings)));
        }
        let (kept, replaced): (Vec<_>, _) = (before.into_iter().flatten())
            .partition(|old| self.is_being_typed(old, files, documents));
        for mut old in kept {
            old.is_stale = true;
            self.spaces.push(old);
        }
        (self.workspace, self.build, self.failure) = (audit.workspace, audit.build, None);
        replaced
    }

    /// Whether a space has no result now only because its open config is half typed.
    fn is_being_typed(&self, old: &Shown, files: &Files, documents: &Documents) -> bool {
        let (config, name) = (old.name_at(), old.audit.name());
        documents.get(config.path()).is_some()
            && !self.spaces.iter().any(|new| new.is(config.path(), name))
            && files.read(config.path()).is_ok_and(|now| {
                now.text() != config.file.text() && assist::may_declare(&now, name)
            })
    }

    /// A manifest that is open may have been saved half typed.
    fn fail(&mut self, failure: String, documents: &Documents) {
        if self.folders().any(|folder| documents.get(&folder.join(MANIFEST)).is_some()) {
            self.spaces.iter_mut().for_each(|space| space.is_stale = true);
        } else {
            self.spaces.clear();
        }
        self.findings.clear();
        self.failure = Some(failure);
    }
}
