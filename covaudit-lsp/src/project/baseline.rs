//! The baseline that the user's settings name, as last read from the disk.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use covaudit_engine::audit::{Baseline, Build};

pub struct BaselineFile {
    pub path: PathBuf,
    /// An absent file is no error, since one setting serves every workspace that the user opens.
    content: Result<Option<Arc<Baseline>>, String>,
}

impl BaselineFile {
    pub fn read(path: PathBuf) -> Self {
        let content = match std::fs::read_to_string(&path) {
            Ok(text) => Baseline::parse(&text).map(Some).map_err(|error| error.to_string()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
        };
        Self { path, content: content.map(|baseline| baseline.map(Arc::new)) }
    }

    pub fn baseline(&self) -> Option<Arc<Baseline>> {
        self.content.clone().ok().flatten()
    }

    /// Why it cannot be read, or does not fit an audit under `build`.
    pub fn complaints(&self, build: Option<&Build>) -> Vec<String> {
        match (&self.content, build) {
            (Err(cause), _) => vec![format!("could not read the baseline: {cause}")],
            (Ok(Some(baseline)), Some(build)) => {
                let differences = baseline.differences(build).into_iter();
                differences.map(|how| format!("the baseline was saved {how}")).collect()
            }
            (Ok(_), _) => Vec::new(),
        }
    }
}
