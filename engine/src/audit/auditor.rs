//! Runs audits, and keeps between them what has not changed: the workspace, parsed files and models.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::discover::{Configs, Declared, Found, Source};
use super::{
    Audit, AuditError, Build, Code, Finding, Options, SpaceAudit, WithoutConfig, gaps, lint,
};
use crate::config::{self, Config, ConfigError, LintLevel, Model, SpaceConfig};
use crate::cover::Strength;
use crate::infer::{Proposal, Wanted};
use crate::scan::{Problem, Scan, Scanner, Subject, SubjectScan};
use crate::source::workspace::{Plan, Workspace};
use crate::text::{Files, SourceText};

pub struct Auditor {
    options: Options,
    loaded: Option<(Arc<Workspace>, Arc<Plan>)>,
    scanner: Scanner,
    configs: Configs,
    /// Those of the last audit.
    models: Models,
}

/// By the address of the config, which the entry keeps alive.
type Models = FxHashMap<usize, (Arc<SpaceConfig>, Arc<Model>)>;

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

    /// Audits as if cargo had reported this workspace, until [`reload`](Self::reload).
    pub fn assume(&mut self, workspace: Workspace) -> Result<(), AuditError> {
        let plan = workspace.plan(&self.options.selection)?;
        self.loaded = Some((Arc::new(workspace), Arc::new(plan)));
        Ok(())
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

    /// The spaces that the code suggests, best first.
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
        let subjects: Vec<Subject> = found.spaces.iter().filter_map(Declared::subject).collect();
        let scan =
            if subjects.is_empty() { Scan::default() } else { self.rescan(files, &subjects)? };
        let mut findings = found.errors;
        let spaces = self.measure_all(&found.spaces, scan.subjects, &mut findings);
        for (index, space) in spaces.iter().enumerate() {
            let own = lint::findings(space).into_iter().chain(gaps::findings(space));
            findings.extend(own.map(|finding| Finding { space: Some(index), ..finding }));
        }
        findings.extend(scan.unreadable.iter().filter_map(|problem| {
            Finding::of_problem(Code::UnreadableFile, problem).under(&found.settings.lints)
        }));
        findings.iter_mut().for_each(Finding::clip);
        let loaded = self.loaded.as_ref();
        let workspace = loaded.map(|(workspace, _)| Arc::clone(workspace));
        Ok(Audit {
            root: workspace.as_ref().map_or(&self.options.dir, |workspace| &workspace.root).clone(),
            build: loaded
                .filter(|_| !subjects.is_empty())
                .map(|(workspace, plan)| Build::new(workspace, plan)),
            spans_packages: spaces.windows(2).any(|two| two[0].package != two[1].package),
            gated: self.options.fail_under.or(found.settings.fail_under).is_some()
                || self.options.baseline.is_some()
                || found.settings.lints.missing == Some(LintLevel::Deny),
            workspace,
            spaces,
            findings,
            inferred,
        })
    }

    fn load(&mut self) -> Result<(Arc<Workspace>, Arc<Plan>), AuditError> {
        if self.loaded.is_none() {
            let Options { dir, manifest_path, target, .. } = &self.options;
            self.assume(Workspace::load(dir, manifest_path.as_deref(), target.as_deref())?)?;
        }
        Ok(self.loaded.clone().expect("it has just been loaded"))
    }

    fn find(&mut self, files: &Files) -> Result<Found, AuditError> {
        let Some(path) = self.options.config_path() else {
            let (workspace, plan) = self.load()?;
            return self.configs.in_workspace(files, &workspace, &plan.selected);
        };
        let mut found = self.configs.in_file(files, &path)?;
        for space in &mut found.spaces {
            if space.has_call() {
                let (workspace, plan) = self.load()?;
                space.package =
                    (plan.selected.len() == 1).then(|| workspace[plan.selected[0]].name.clone());
            }
        }
        Ok(found)
    }

    fn infer(&mut self, files: &Files, found: &mut Found) -> Result<(), AuditError> {
        let path = self.workspace()?.root.join(format!("{} (inferred)", config::FILE_NAME));
        for proposal in self.proposals(files, Wanted::All)? {
            let config = Config::parse(&SourceText::new(&path, proposal.to_toml()))
                .map_err(|error| AuditError::Inference(error.message))?;
            found.spaces.extend(config.spaces.into_iter().map(|(name, config)| Declared {
                name,
                config,
                package: Some(proposal.package.clone()),
                source: Source::Inferred,
                settings: found.settings,
            }));
        }
        Ok(())
    }

    fn keep_named(&self, found: &mut Found) -> Result<(), AuditError> {
        let wanted = &self.options.spaces;
        let names = || found.spaces.iter().map(|space| &space.name.text);
        let unknown = wanted.iter().find(|&name| !names().any(|known| known == name));
        // A config that cannot be read may well hold the name.
        if let Some(name) = unknown.filter(|_| found.errors.is_empty()) {
            let known = names().cloned().collect();
            return Err(AuditError::UnknownSpace { name: name.clone(), known });
        }
        found.spaces.retain(|space| wanted.is_empty() || wanted.contains(&space.name.text));
        Ok(())
    }

    /// A space of the root belongs to the package that defines its target, and to any that calls it.
    fn is_selected(&self, declared: &Declared, scan: Option<&SubjectScan>) -> bool {
        let owner = scan.map(|scan| &scan.package).or(declared.package.as_ref());
        let Some(((workspace, plan), owner)) =
            self.loaded.as_ref().zip(owner).filter(|_| declared.source == Source::Root)
        else {
            return true;
        };
        self.options.spaces.contains(&declared.name.text)
            || scan.is_some_and(|scan| !scan.calls.is_empty())
            || workspace.package_named(owner).is_none_or(|id| plan.selected.contains(&id))
    }

    /// The selected spaces. `scans` has one result for each space with a `call`.
    fn measure_all(
        &mut self,
        declared: &[Declared],
        scans: Vec<Result<SubjectScan, Vec<Problem>>>,
        errors: &mut Vec<Finding>,
    ) -> Vec<SpaceAudit> {
        let known = std::mem::take(&mut self.models);
        let (mut spaces, mut scans) = (Vec::new(), scans.into_iter());
        for declared in declared {
            // Nobody can mend an inferred config, so its errors must not stop the audit.
            let code =
                if declared.source == Source::Inferred { Code::NotInferred } else { Code::Config };
            let scan = if declared.has_call() { scans.next() } else { None };
            match scan.transpose() {
                Err(problems) => {
                    errors.extend(problems.iter().map(|problem| Finding::of_problem(code, problem)))
                }
                Ok(scan) if !self.is_selected(declared, scan.as_ref()) => {}
                Ok(scan) => match self.measure(declared, scan, &known) {
                    Ok(space) => spaces.push(space),
                    Err(error) => errors.push(Finding::of_config(code, error)),
                },
            }
        }
        spaces
    }

    fn measure(
        &mut self,
        declared: &Declared,
        scan: Option<SubjectScan>,
        known: &Models,
    ) -> Result<SpaceAudit, ConfigError> {
        let config = declared.config.clone()?;
        let params = scan.as_ref().map(|scan| scan.params.as_slice());
        let key = Arc::as_ptr(&config) as usize;
        let model = match known.get(&key) {
            Some((_, model)) if params.is_none_or(|params| model.has_params(params)) => {
                Arc::clone(model)
            }
            _ => {
                // Nobody chose an inferred space, so it yields to a strength that it is too narrow for.
                let most = params
                    .filter(|_| declared.source == Source::Inferred)
                    .and_then(|params| Strength::new(params.len()));
                let capped = |strength: Strength| most.map_or(strength, |most| strength.min(most));
                Arc::new(config.model(params, self.options.strength.map(capped))?)
            }
        };
        self.models.insert(key, (Arc::clone(&config), Arc::clone(&model)));
        let mut space = SpaceAudit::new(config, model, declared, scan);
        space.fail_under = self.options.fail_under.or(space.fail_under);
        space.ratchet =
            self.options.baseline.as_ref().map(|baseline| baseline.compare(&space)).transpose()?;
        Ok(space)
    }
}
