//! What every command starts from: the flags, the files, and an auditor for them.

use covaudit_engine::audit::{Audit, Auditor, Options, WithoutConfig};
use covaudit_engine::prose;
use covaudit_engine::text::Files;

use crate::Failure;
use crate::args::Scope;
use crate::console::Console;
use crate::render::diagnostic;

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

    /// Neither it nor its audits are ever freed: the process ends sooner without that.
    pub fn auditor(&self) -> &'static mut Auditor {
        Box::leak(Box::new(Auditor::new(self.options.clone())))
    }

    /// An audit that is whole, and has at least one space.
    pub fn audit(&self, auditor: &mut Auditor) -> Result<&'static Audit, Failure> {
        let audit = self.audit_anyway(auditor)?;
        self.require_whole(audit)?;
        if audit.spaces.is_empty() { Err(nothing_to_audit(audit).into()) } else { Ok(audit) }
    }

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

pub fn nothing_to_audit(audit: &Audit) -> &'static str {
    if audit.inferred {
        "nothing to audit: no config declares a space, and no function, builder or config struct here has options to combine"
    } else {
        "nothing to audit: the config declares no space for the selected packages"
    }
}
