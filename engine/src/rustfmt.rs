//! The toolchain's `rustfmt`, as the [`Formatter`] of new code.
//!
//! Invariant: it is given text on its standard input, so it changes no file.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::fix::{Formatter, Indent, Snippet};

/// Formats as `cargo fmt` would at the snippet's place, under the same `rustfmt.toml`.
pub struct Rustfmt;

impl Formatter for Rustfmt {
    fn format(&self, snippet: &Snippet) -> Option<String> {
        let indent = match snippet.indent {
            Some(Indent::Tab) => ",hard_tabs=true".to_owned(),
            Some(Indent::Spaces(width)) => format!(",hard_tabs=false,tab_spaces={width}"),
            None => String::new(),
        };
        let mut child = Command::new(program())
            .args(["--edition", &snippet.edition.to_string(), "--config"])
            .arg(format!("newline_style=Unix,disable_all_formatting=false{indent}"))
            .current_dir(snippet.path.ancestors().find(|folder| folder.is_dir())?)
            .env("RUSTUP_AUTO_INSTALL", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        // rustfmt reads all of its input before it writes, so neither pipe can stall the other.
        let written = child.stdin.take()?.write_all(snippet.source.as_bytes());
        let output = child.wait_with_output().ok()?;
        (written.is_ok() && output.status.success())
            .then(|| String::from_utf8(output.stdout).ok())?
    }

    fn settings(&self, path: &Path) -> Option<PathBuf> {
        let within =
            |folder: &Path| [".rustfmt.toml", "rustfmt.toml"].map(|name| folder.join(name));
        path.ancestors().skip(1).flat_map(within).find(|file| file.is_file())
    }
}

/// The one beside the cargo that runs us starts sooner than rustup's proxy for it.
fn program() -> PathBuf {
    let name = format!("rustfmt{}", env::consts::EXE_SUFFIX);
    let beside = || Some(Path::new(&env::var_os("CARGO")?).with_file_name(&name));
    let chosen = env::var_os("RUSTFMT").map(PathBuf::from);
    chosen.or_else(|| beside().filter(|path| path.is_file())).unwrap_or_else(|| name.into())
}
