//! `init`: adds the spaces that the code suggests to each package's config.
//!
//! Invariant: it only appends, and only text that it has audited without an error.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use covaudit_engine::audit::{Audit, AuditError, Auditor, WithoutConfig};
use covaudit_engine::infer::{Proposal, Wanted};
use covaudit_engine::{config, prose};

use crate::atomic::Staged;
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
    session.options.without_config = WithoutConfig::Nothing;
    if let Some(path) = session.options.config_path().filter(|path| !path.exists()) {
        session.files.set(path, "");
    }
    if session.options.config.as_ref().is_some_and(|path| path.ends_with("Cargo.toml")) {
        return Err(
            "`init` does not edit a manifest; leave out `--config` to write covaudit.toml".into()
        );
    }
    let auditor = session.auditor();
    let before = session.audit_anyway(auditor)?;
    session.require_whole(before)?;
    let wanted = args.path.as_deref().map_or(Wanted::All, Wanted::Path);
    let proposals = named(auditor.proposals(&session.files, wanted)?, &chosen)?;
    let mut additions = additions(session, auditor, before, proposals)?;
    for (path, addition) in &mut additions {
        let old = session.files.exists(path).then(|| session.files.read(path)).transpose()?;
        let old = old.as_ref().map_or("", |file| file.text());
        addition.text = config::continuing(old, &addition.text);
        session.files.set(path, format!("{old}{}", addition.text));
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
        let shown = after.display_path(path);
        append(path, text).map_err(|error| format!("could not write `{shown}`: {error}"))?;
        let (count, names) = (prose::count(names.len(), "space"), prose::code_list(names));
        session
            .console
            .print(&format!("{}\n", visible(&format!("added {count} to {shown}: {names}"))))?;
    }
    if !args.dry_run && !additions.is_empty() {
        let check = session.scope.command_line("");
        session.console.note(&format_args!("review the values, add rules, and run `{check}`"));
    }
    Ok(Exit::Passed)
}

/// The proposals with these names, or all if no name is given. There is at least one.
fn named(mut proposals: Vec<Proposal>, names: &[String]) -> Result<Vec<Proposal>, Failure> {
    if proposals.is_empty() {
        return Err("found no function, builder or config struct with options to combine".into());
    }
    let known: Vec<String> = proposals.iter().map(|proposal| proposal.name.clone()).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(AuditError::UnknownSpace { name: name.clone(), known }.into());
    }
    proposals.retain(|proposal| names.is_empty() || names.contains(&proposal.name));
    Ok(proposals)
}

/// By config, the proposals that `declared` has no space for.
fn additions(
    session: &Session,
    auditor: &mut Auditor,
    declared: &Audit,
    proposals: Vec<Proposal>,
) -> Result<BTreeMap<PathBuf, Addition>, Failure> {
    let workspace = auditor.workspace()?;
    let mut additions: BTreeMap<PathBuf, Addition> = BTreeMap::new();
    for proposal in proposals {
        if let Some(space) = declared.spaces.iter().find(|space| proposal.overlaps(space)) {
            session.console.note(&format_args!("the space `{}` is already declared", space.name()));
            continue;
        }
        let package = workspace.package_named(&proposal.package);
        let folder = package.map_or(&workspace.root, |id| &workspace[id].root);
        let path = session.options.config_path().unwrap_or_else(|| folder.join(config::FILE_NAME));
        let addition = additions.entry(path).or_default();
        let proposal = proposal.with_free_name(|name| {
            addition.names.iter().any(|added| added == name)
                || declared.spaces.iter().any(|space| space.name() == name)
        });
        addition.text += &format!("\n{}\n", proposal.to_toml().trim());
        addition.names.push(proposal.name);
    }
    Ok(additions)
}

/// Whole or not at all. The file is read again, so that an edit made meanwhile is kept.
fn append(path: &Path, text: &str) -> io::Result<()> {
    let old = if path.exists() { fs::read_to_string(path)? } else { String::new() };
    Staged::new(path, &(old + text))?.commit()
}
