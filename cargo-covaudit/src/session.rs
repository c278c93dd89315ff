//! What every command starts from: the flags, the files, and an auditor for them.

use covaudit_engine::audit::{Audit, Auditor, Options, WithoutConfig};
use covaudit_engine::text::Files;
use covaudit_engine::{config, prose};

use crate::Failure;
use crate::args::{Only, Scope};
use crate::console::Console;
use crate::render::{diagnostic, phrase};

pub struct Session {
    pub scope: Scope,
    pub console: Console,
    pub files: Files,
    /// As the shared flags set them; a command may add to them before it audits.
    pub options: Options,
}

impl Session {
    pub fn new(scope: Scope, console: Console) -> Result<Self, Failure> {
        let options = Options {
            dir: std::env::current_dir()
                .map_err(|error| format!("could not find the current folder: {error}"))?,
            manifest_path: scope.manifest_path.clone(),
            target: scope.target.clone(),
            selection: scope.selection(),
            config: scope.config.clone(),
            spaces: scope.spaces.clone(),
            strength: scope.strength,
            fail_under: None,
            baseline: None,
            without_config: WithoutConfig::Infer,
        };
        Ok(Self { scope, console, files: Files::default(), options })
    }

    /// Warns of a config in the current folder that stands beside no manifest, and so is not read.
    fn warn_of_a_stray_config(&self) {
        let (Options { dir, config, manifest_path, .. }, name) = (&self.options, config::FILE_NAME);
        let is_stray = dir.join(name).is_file() && !dir.join("Cargo.toml").exists();
        if is_stray && config.is_none() && manifest_path.is_none() {
            self.console.warning(&format_args!(
                "`{name}` has no `Cargo.toml` beside it, so only `--config {name}` reads it"
            ));
        }
    }

    /// Neither it nor its audits are ever freed: the process ends sooner without that.
    pub fn auditor(&self) -> &'static mut Auditor {
        self.warn_of_a_stray_config();
        Box::leak(Box::new(Auditor::new(self.options.clone())))
    }

    /// An audit that is whole, and has at least one space.
    pub fn audit(&self, auditor: &mut Auditor) -> Result<&'static Audit, Failure> {
        let audit = self.audit_anyway(auditor)?;
        self.require_whole(audit)?;
        if audit.spaces.is_empty() {
            Err(phrase::nothing_to_audit(audit).into())
        } else {
            Ok(audit)
        }
    }

    /// The same with a new auditor, and with only the named space if there is one.
    pub fn audit_only(&mut self, only: &Only) -> Result<&'static Audit, Failure> {
        self.options.spaces.extend(only.name.clone());
        self.audit(self.auditor())
    }

    /// An audit that may lack spaces, or have errors.
    pub fn audit_anyway(&self, auditor: &mut Auditor) -> Result<&'static Audit, Failure> {
        Ok(Box::leak(Box::new(auditor.audit(&self.files)?)))
    }

    /// Prints the errors that kept spaces from being audited, and fails if there are any.
    pub fn require_whole(&self, audit: &Audit) -> Result<(), Failure> {
        let errors: Vec<_> =
            audit.findings.iter().filter(|finding| finding.code.is_fatal()).collect();
        errors
            .iter()
            .for_each(|error| self.console.eprint(&(diagnostic::full(audit, error) + "\n")));
        match errors.len() {
            0 => Ok(()),
            count => {
                Err(format!("could not audit, because of {} above", prose::count(count, "error"))
                    .into())
            }
        }
    }
}
