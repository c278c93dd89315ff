//! `covaudit/status`: each space's figure, for a status bar.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Location;
use tower_lsp::lsp_types::notification::Notification;

use crate::project::MANIFEST;
use crate::session::Session;
use crate::text::Places;

#[derive(Serialize, Deserialize)]
pub struct Status {
    /// How many of the client's notifications it, and the diagnostics before it, reflect.
    revision: u64,
    spaces: Vec<Figure>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Figure {
    name: String,
    location: Location,
    manifest: PathBuf,
    covered: u64,
    feasible: u64,
    unit: String,
    gate_fails: bool,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "covaudit/status";
}

impl Status {
    pub fn new(session: &Session, places: &Places, revision: u64) -> Self {
        let spaces = session.spaces().map(|space| Figure {
            name: space.audit.name().to_owned(),
            location: places.location(space.name_at()),
            manifest: space.name_at().path().with_file_name(MANIFEST),
            covered: space.audit.tally().covered,
            feasible: space.audit.tally().feasible,
            unit: format!("{}s", space.audit.noun()),
            gate_fails: !space.audit.passes_gate(),
        });
        Self { revision, spaces: spaces.collect() }
    }
}
