//! `init`: adds the spaces that the code suggests to each package's config.
//!
//! Invariant: it only appends, and only text that it has audited without an error.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use covaudit_engine::{config, prose};

use crate::render::style::visible;
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo covaudit init                         Every space that the code suggests
  cargo covaudit init ReaderBuilder::build    Just this one")]
pub struct Args {
    /// The function or method to declare a space for, such as `Reader::from_path`
    path: Option<String>,
    /// Print the spaces, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// What to append to one file.
#[derive(Default)]
struct Addition {
    names: Vec<String>,
    text: String,
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    let chosen = std::mem::take(&mut session.options.spaces);
    session.options.without_config = Default::default();
    let own_file = session.options.config.as_ref().map(|path| session.options.dir.join(path));
    if let Some(path) = own_file.as_ref().filter(|path| !path.exists()) {
        session.files.set(path, "");
    }
    let auditor = session.auditor();
    let before = session.audit_anyway(auditor)?;
    session.require_whole(before)?;
    let (workspace, mut proposals) =
        (auditor.workspace()?, auditor.propose(&session.files, args.path.as_deref())?);
    proposals.retain(|proposed| chosen.is_empty() || chosen.contains(&proposed.name));
    if proposals.is_empty() {
        return Err("found no function, builder or config struct with options to combine".into());
    }
    let mut additions: BTreeMap<PathBuf, Addition> = BTreeMap::new();
    for proposed in proposals {
        if let Some(space) = before.spaces.iter().find(|space| proposed.overlaps(space)) {
            session.console.note(&format_args!("the space `{}` is already declared", space.name()));
            continue;
        }
        let folder = workspace
            .package_named(&proposed.package)
            .map_or(&workspace.root, |id| &workspace[id].root);
        let addition = additions
            .entry(own_file.clone().unwrap_or_else(|| folder.join(config::FILE_NAME)))
            .or_default();
        let proposed = proposed.with_free_name(|name| {
            addition.names.iter().any(|added| added == name)
                || before.spaces.iter().any(|space| space.name() == name)
        });
        addition.text += &format!("\n{}\n", proposed.toml.trim());
        addition.names.push(proposed.name);
    }
    for (path, addition) in &mut additions {
        let old = if session.files.exists(path) {
            session.files.read(path)?.text().to_owned()
        } else {
            String::new()
        };
        addition.text = config::continuing(&old, &addition.text);
        session.files.set(path, old + &addition.text);
    }
    let after = session.audit_anyway(auditor)?;
    session
        .require_whole(after)
        .map_err(|_| "the config would have the errors above, so nothing was written")?;
    for (path, Addition { names, text }) in &additions {
        if args.dry_run {
            session.console.print_raw(text)?;
            continue;
        }
        let file = OpenOptions::new().append(true).create(true).open(path);
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| format!("could not write `{}`: {error}", path.display()))?;
        let line = format!(
            "added {} to {}: {}",
            prose::count(names.len(), "space"),
            after.display_path(path),
            prose::code_list(names)
        );
        session.console.print(&format!("{}\n", visible(&line)))?;
    }
    if !args.dry_run && !additions.is_empty() {
        session.console.note(&format_args!(
            "review the values, add rules, and run `{}`",
            session.scope.command_line("")
        ));
    }
    Ok(Exit::Passed)
}
