//! Asks what spaces the code suggests, at a cost that does not grow with the rest of the workspace.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::audit::Auditor;
use crate::infer::{Proposal, Wanted};
use crate::scan::Scanner;
use crate::source::workspace::{PackageId, Selection};
use crate::text::Files;

#[derive(Default)]
pub struct Proposer {
    scanner: Scanner,
    /// By package and wanted path. Each keystroke in a config asks again.
    known: FxHashMap<(Option<PackageId>, Option<String>), Vec<Proposal>>,
}

impl Proposer {
    /// Call it when any Rust file or manifest changes.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// The proposals for a function in the file `from`, or for a config there.
    pub fn propose(
        &mut self,
        auditor: &mut Auditor,
        files: &Files,
        from: &Path,
        wanted: Wanted,
    ) -> Vec<Proposal> {
        let Ok(workspace) = auditor.workspace() else { return Vec::new() };
        // A config at the root may speak of any member.
        let is_at_root = from.parent() == Some(&workspace.root);
        let package = workspace.package_of(from).filter(|_| !is_at_root);
        let mut ask = || {
            let whole = &auditor.options().selection;
            let own = package.map(|id| Selection {
                workspace: false,
                packages: vec![workspace[id].name.clone()],
                ..whole.clone()
            });
            // Cargo refuses one package with the features of another.
            let own = own.filter(|own| workspace.plan(own).is_ok());
            let selection = own.as_ref().unwrap_or(whole);
            self.scanner.propose(files, &workspace, selection, wanted).unwrap_or_default()
        };
        let path = match wanted {
            Wanted::All => None,
            Wanted::Path(path) => Some(path.to_owned()),
            Wanted::At(_) => return ask(),
        };
        self.known.entry((package, path)).or_insert_with(ask).clone()
    }
}
