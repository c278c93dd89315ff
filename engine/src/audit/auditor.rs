//! Runs audits, and keeps between them what has not changed: the workspace, parsed files and models.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::discover::{Configs, Declared, Found};
use super::{
    Audit, AuditError, Build, Code, Finding, Options, Proposed, SpaceAudit, WithoutConfig, gaps,
    lint,
};
use crate::config::{self, Config, ConfigError, Model, SpaceConfig};
use crate::infer::{Proposal, Wanted};
use crate::scan::{Scan, Scanner, Subject, SubjectScan};
use crate::source::workspace::{Plan, Workspace};
use crate::text::{Files, SourceText};

pub struct Auditor {
    options: Options,
    loaded: Option<(Arc<Workspace>, Arc<Plan>)>,
    scanner: Scanner,
    configs: Configs,
    /// By the address of the config, which the entry keeps alive.
    models: FxHashMap<usize, (Arc<SpaceConfig>, Arc<Model>)>,
}

impl Auditor {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            loaded: None,
            scanner: Scanner::default(),
            configs: Configs::default(),
            models: FxHashMap::default(),
        }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Runs `cargo metadata` the first time, and after [`reload`](Self::reload).
    pub fn workspace(&mut self) -> Result<Arc<Workspace>, AuditError> {
        Ok(self.load()?.0)
    }

    /// Forgets the workspace. Call it when a manifest changes, or a target appears or goes.
    pub fn reload(&mut self) {
        self.loaded = None;
    }

    /// Scans other text under the same workspace, features and choice of tests.
    pub fn rescan(&mut self, files: &Files, subjects: &[Subject]) -> Result<Scan, AuditError> {
        let workspace = self.workspace()?;
        Ok(self.scanner.scan(files, &workspace, &self.options.selection, subjects))
    }

    /// Like [`rescan`](Self::rescan), but quicker: it may leave out every doctest, and every test
    /// whose name holds none of `names`.
    pub fn rescan_tests(
        &mut self,
        files: &Files,
        subjects: &[&Subject],
        names: Vec<String>,
    ) -> Result<Vec<Option<SubjectScan>>, AuditError> {
        let (workspace, mut selection) = (self.workspace()?, self.options.selection.clone());
        selection.tests |= !selection.lib && !selection.doc && selection.test.is_empty();
        if selection.filter.is_empty() {
            selection.filter = names;
        }
        let plan = workspace.plan(&selection)?;
        Ok(self.scanner.peek(files, &workspace, (&selection, &plan), subjects))
    }

    /// The spaces that the code suggests, best first, or the one for the function at `path`.
    pub fn propose(
        &mut self,
        files: &Files,
        path: Option<&str>,
    ) -> Result<Vec<Proposed>, AuditError> {
        let proposals = self.proposals(files, path.map_or(Wanted::All, Wanted::Path))?;
        Ok(proposals.iter().map(Proposed::from).collect())
    }

    pub fn proposals(
        &mut self,
        files: &Files,
        wanted: Wanted,
    ) -> Result<Vec<Proposal>, AuditError> {
        let workspace = self.workspace()?;
        let proposals = self.scanner.propose(files, &workspace, &self.options.selection, wanted);
        proposals.map_err(AuditError::Inference)
    }

    pub fn audit(&mut self, files: &Files) -> Result<Audit, AuditError> {
        let mut found = self.find(files)?;
        let inferred = found.spaces.is_empty()
            && found.errors.is_empty()
            && self.options.config.is_none()
            && self.options.without_config == WithoutConfig::Infer;
        if inferred {
            self.infer(files, &mut found)?;
        }
        self.keep_named(&mut found)?;
        let subject =
            |space: &Declared| space.config.as_ref().ok()?.subject(space.package.as_deref());
        let subjects: Vec<Subject> = found.spaces.iter().filter_map(subject).collect();
        let scan =
            if subjects.is_empty() { None } else { Some(Arc::new(self.rescan(files, &subjects)?)) };
        let workspace = self.loaded.as_ref().map(|(workspace, _)| Arc::clone(workspace));
        let mut audit = Audit {
            root: workspace.as_ref().map_or(&self.options.dir, |workspace| &workspace.root).clone(),
            build: self
                .loaded
                .as_ref()
                .filter(|_| scan.is_some())
                .map(|(workspace, plan)| Build::new(workspace, plan)),
            workspace,
            configs: found.files,
            spaces: Vec::new(),
            findings: found.errors,
            scan: scan.clone(),
            inferred,
            spans_packages: false,
            gated: self.options.fail_under.or(found.settings.fail_under).is_some()
                || self.options.baseline.is_some(),
        };
        let mut scanned =
            subjects.into_iter().zip(scan.iter().flat_map(|scan| &scan.subjects)).enumerate();
        // Nobody can mend an inferred config, so its errors must not stop the audit.
        let code = if inferred { Code::NotInferred } else { Code::Config };
        let known = std::mem::take(&mut self.models);
        for declared in &found.spaces {
            let has_call = declared.config.as_ref().is_ok_and(|config| !config.calls.is_empty());
            let (subject, result) = has_call
                .then(|| scanned.next())
                .flatten()
                .map(|(index, (subject, result))| ((index, subject), result))
                .unzip();
            let space = match result.map(Result::as_ref).transpose() {
                Err(problems) => Err(problems.iter().cloned().map(ConfigError::from).collect()),
                Ok(scan) if !self.is_selected(declared, scan) => continue,
                Ok(scan) => self
                    .measure(declared, subject.zip(scan), &known, inferred)
                    .map_err(|error| vec![error]),
            };
            match space {
                Ok(space) => audit.spaces.push(space),
                Err(errors) => audit
                    .findings
                    .extend(errors.into_iter().map(|error| Finding::of_config(code, error))),
            }
        }
        audit.spans_packages = audit.spaces.windows(2).any(|two| two[0].package != two[1].package);
        for (index, space) in audit.spaces.iter().enumerate() {
            let own = lint::findings(space).into_iter().chain(gaps::findings(space));
            audit.findings.extend(own.map(|finding| Finding { space: Some(index), ..finding }));
        }
        let unreadable = scan.iter().flat_map(|scan| &scan.unreadable);
        audit.findings.extend(unreadable.filter_map(|problem| {
            Finding::of_problem(Code::UnreadableFile, problem).under(&found.settings.lints)
        }));
        audit.findings.iter_mut().for_each(Finding::clip);
        Ok(audit)
    }

    fn load(&mut self) -> Result<(Arc<Workspace>, Arc<Plan>), AuditError> {
        if let Some(loaded) = &self.loaded {
            return Ok(loaded.clone());
        }
        let Options { dir, manifest_path, target, selection, .. } = &self.options;
        let workspace = Workspace::load(dir, manifest_path.as_deref(), target.as_deref())?;
        let plan = workspace.plan(selection)?;
        Ok(self.loaded.insert((Arc::new(workspace), Arc::new(plan))).clone())
    }

    fn find(&mut self, files: &Files) -> Result<Found, AuditError> {
        let Some(path) = &self.options.config else {
            let (workspace, plan) = self.load()?;
            return self.configs.in_workspace(files, &workspace, &plan.selected);
        };
        let mut found = self.configs.in_file(files, &self.options.dir.join(path))?;
        for space in &mut found.spaces {
            if space.config.as_ref().is_ok_and(|config| !config.calls.is_empty()) {
                let (workspace, plan) = self.load()?;
                space.package =
                    (plan.selected.len() == 1).then(|| workspace[plan.selected[0]].name.clone());
            }
        }
        Ok(found)
    }

    fn infer(&mut self, files: &Files, found: &mut Found) -> Result<(), AuditError> {
        let path = self.workspace()?.root.join(format!("{} (inferred)", config::FILE_NAME));
        for Proposed { package, toml, .. } in self.propose(files, None)? {
            let config = Config::parse(&SourceText::new(&path, toml))
                .map_err(|error| AuditError::Inference(error.message))?;
            found.spaces.extend(config.spaces.into_iter().map(|(name, config)| Declared {
                name,
                config,
                package: Some(package.clone()),
                is_shared: false,
                settings: found.settings,
            }));
        }
        Ok(())
    }

    fn keep_named(&self, found: &mut Found) -> Result<(), AuditError> {
        let (wanted, names) =
            (&self.options.spaces, found.spaces.iter().map(|space| &space.name.text));
        // A config that cannot be read may well hold the name.
        if let Some(name) = wanted
            .iter()
            .find(|&name| found.errors.is_empty() && !names.clone().any(|known| known == name))
        {
            return Err(AuditError::UnknownSpace {
                name: name.clone(),
                known: names.cloned().collect(),
            });
        }
        found.spaces.retain(|space| wanted.is_empty() || wanted.contains(&space.name.text));
        Ok(())
    }

    /// A space of the root belongs to the package that defines its target, and to any that calls it.
    fn is_selected(&self, declared: &Declared, scan: Option<&SubjectScan>) -> bool {
        let owner = scan.map(|scan| &scan.package).or(declared.package.as_ref());
        let Some(((workspace, plan), owner)) =
            self.loaded.as_ref().zip(owner).filter(|_| declared.is_shared)
        else {
            return true;
        };
        self.options.spaces.contains(&declared.name.text)
            || scan.is_some_and(|scan| !scan.calls.is_empty())
            || workspace.package_named(owner).is_none_or(|id| plan.selected.contains(&id))
    }

    fn measure(
        &mut self,
        declared: &Declared,
        scanned: Option<((usize, Subject), &SubjectScan)>,
        known: &FxHashMap<usize, (Arc<SpaceConfig>, Arc<Model>)>,
        inferred: bool,
    ) -> Result<SpaceAudit, ConfigError> {
        let config = declared.config.clone()?;
        let params = scanned.as_ref().map(|(_, scan)| scan.params.as_slice());
        let key = Arc::as_ptr(&config) as usize;
        let model = match known
            .get(&key)
            .filter(|(_, model)| params.is_none_or(|params| model.has_params(params)))
        {
            Some((_, model)) => Arc::clone(model),
            None => {
                // Nobody chose an inferred space, so it yields to a strength that it is too narrow for.
                let most = params
                    .filter(|_| inferred)
                    .and_then(|params| crate::cover::Strength::new(params.len()));
                let strength = self
                    .options
                    .strength
                    .map(|strength| most.map_or(strength, |most| strength.min(most)));
                Arc::new(config.model(params, strength)?)
            }
        };
        self.models.insert(key, (Arc::clone(&config), Arc::clone(&model)));
        let mut space = SpaceAudit::new(config, model, declared, scanned, inferred);
        space.fail_under = self.options.fail_under.or(space.fail_under);
        space.ratchet =
            self.options.baseline.as_ref().map(|baseline| baseline.compare(&space)).transpose()?;
        Ok(space)
    }
}
