//! Reads and saves the file of `--baseline`.
//!
//! Invariant: a file that is not a baseline is never overwritten.

use std::path::Path;
use std::{fs, io};

use covaudit_engine::audit::{Audit, Baseline};

use crate::Failure;
use crate::atomic::Staged;
use crate::session::Session;

pub fn read(path: &Path) -> Result<Baseline, String> {
    let parsed = match fs::read_to_string(path) {
        Ok(text) => Baseline::parse(&text).map_err(|error| error.to_string()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err("there is no such file; `--save-baseline` writes one".to_owned())
        }
        Err(error) => Err(error.to_string()),
    };
    parsed.map_err(|cause| format!("could not read the baseline `{}`: {cause}", path.display()))
}

pub fn save(session: &Session, audit: &Audit, path: &Path) -> Result<(), Failure> {
    if audit.spaces.iter().flat_map(|space| &space.ratchet).any(|ratchet| ratchet.new > 0) {
        session.console.warning(
            &"the baseline was not saved, as there are new gaps; leave out `--baseline` to accept them",
        );
        return Ok(());
    }
    let file = fs::metadata(path).ok();
    let old = if file.as_ref().is_some_and(|file| file.is_file() && file.len() > 0) {
        read(path).map_err(|error| format!("{error}; so it is not overwritten"))?
    } else {
        Baseline::default()
    };
    let text = old.updated(audit, !session.options.spaces.is_empty())?.to_json();
    let written = match file {
        // A pipe or a device, such as `/dev/stdout`, cannot be replaced.
        Some(file) if !file.is_file() => fs::write(path, text),
        _ => Staged::new(path, &text).and_then(Staged::commit),
    };
    written.map_err(|error| format!("could not write `{}`: {error}", path.display()))?;
    session.console.note(&format_args!("saved the baseline to `{}`", path.display()));
    Ok(())
}
