//! Declares a space for the function that a line defines.

use std::sync::Arc;

use super::Proposer;
use super::last_good::spaces_in;
use super::spelling::is_word_char;
use crate::audit::Auditor;
use crate::config;
use crate::infer::Wanted;
use crate::text::{Edit, Files, Location, SourceText};

/// The name after `fn` on the line of `offset`, unless that function plainly takes nothing, as a test
/// does. It costs nothing, and [`declare`] has the last word.
pub fn function_on_line(file: &Arc<SourceText>, offset: usize) -> Option<Location> {
    let start = file.line_start(offset);
    let line = file.text()[start..].lines().next()?;
    let (keyword, _) =
        line.match_indices("fn ").find(|&(at, _)| !line[..at].ends_with(is_word_char))?;
    let rest = line[keyword + "fn ".len()..].trim_start().trim_start_matches("r#");
    let name = start + line.len() - rest.len();
    let length = rest.len() - rest.trim_start_matches(is_word_char).len();
    let takes_nothing = rest[length..].starts_with("()");
    (length > 0 && !takes_nothing).then(|| Location::new(file, name..name + length))
}

/// Appends the inferred space to the package's config. `None` if the function has no two options, or
/// that config cannot be read.
pub fn declare(
    auditor: &mut Auditor,
    proposer: &mut Proposer,
    files: &Files,
    function: &Location,
) -> Option<Edit> {
    let proposals = proposer.propose(auditor, files, function.path(), Wanted::At(function));
    let proposed = proposals.into_iter().find(|proposal| proposal.params.len() > 1)?;
    let workspace = auditor.workspace().ok()?;
    let package = &workspace[workspace.package_named(&proposed.package)?];
    let path = package.root.join(config::FILE_NAME);
    let file =
        if files.exists(&path) { files.read(&path).ok()? } else { SourceText::new(path, "") };
    let taken = [spaces_in(&file)?, spaces_in(&files.read(&package.manifest_path).ok()?)?].concat();
    let proposed =
        proposed.with_free_name(|name| taken.iter().any(|(other, _)| other.text == name));
    let end = file.text().len();
    Some(Edit {
        text: config::continuing(file.text(), &proposed.to_toml()),
        at: Location::new(&file, end..end),
    })
}
