//! The target platform and its `cfg` values, as rustc reports them.
//!
//! Invariant: a workspace's cargo configuration can change the values, but not the program we run.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use cargo_config2::{Config, PathAndArgs, ResolveOptions};
use cargo_platform::Cfg;

use super::WorkspaceError;

/// Keeps rustup from fetching a toolchain that the workspace names.
pub(super) const NO_DOWNLOAD: (&str, &str) = ("RUSTUP_AUTO_INSTALL", "0");

#[derive(Debug, PartialEq)]
pub(super) struct Platform {
    pub triple: String,
    cfgs: Vec<Cfg>,
}

impl Platform {
    pub fn load(dir: &Path, target: Option<&str>) -> Result<Platform, WorkspaceError> {
        let host = ask_rustc(dir, &[])?;
        let (triple, mut flags) = configured(dir, target, &host.triple).map_err(|error| {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            WorkspaceError::CargoConfig(format!("{error}{}", cause.unwrap_or_default()))
        })?;
        if triple == host.triple && flags.is_empty() {
            return Ok(host);
        }
        flags.push(format!("--target={triple}"));
        Ok(Platform { triple, cfgs: ask_rustc(dir, &flags)?.cfgs })
    }

    pub fn is(&self, platform: &cargo_platform::Platform) -> bool {
        platform.matches(&self.triple, &self.cfgs)
    }

    pub fn has(&self, name: &str, value: Option<&str>) -> bool {
        self.cfgs.iter().any(|cfg| match cfg {
            Cfg::Name(key) => key.name == name && value.is_none(),
            Cfg::KeyPair(key, held) => key.name == name && value == Some(held),
        })
    }
}

/// The target that cargo would build for, and those of its flags that bear on `cfg`.
fn configured(
    dir: &Path,
    target: Option<&str>,
    host: &str,
) -> Result<(String, Vec<String>), cargo_config2::Error> {
    let options = ResolveOptions::default().rustc(PathAndArgs::new(rustc())).host_triple(host);
    let config = Config::load_with_options(dir, options)?;
    let triple = config.build_target_for_cli(target)?.into_iter().next();
    let triple = triple.unwrap_or_else(|| host.to_owned());
    let flags = config.rustflags(triple.as_str())?.unwrap_or_default().flags;
    Ok((triple, cfg_flags(flags)))
}

/// Keeps the flags that set a `cfg`. Others could make rustc load code or write files.
fn cfg_flags(flags: Vec<String>) -> Vec<String> {
    const KEPT: [&str; 5] =
        ["--cfg=", "-Ctarget-feature", "-Ctarget-cpu", "-Cdebug-assertions", "-Copt-level"];
    let mut flags = flags.into_iter();
    let joined = std::iter::from_fn(|| {
        let flag = flags.next()?;
        Some(match flag.as_str() {
            "--cfg" => format!("--cfg={}", flags.next()?),
            "-C" | "--codegen" => format!("-C{}", flags.next()?),
            _ => flag.replacen("--codegen=", "-C", 1),
        })
    });
    joined.filter(|flag| flag == "-O" || KEPT.iter().any(|kept| flag.starts_with(kept))).collect()
}

/// The host's triple, with the `cfg` values under `flags`.
fn ask_rustc(dir: &Path, flags: &[String]) -> Result<Platform, WorkspaceError> {
    let failed = |message| WorkspaceError::Command { command: "rustc --print cfg", message };
    let output = Command::new(rustc())
        .current_dir(dir)
        .env(NO_DOWNLOAD.0, NO_DOWNLOAD.1)
        .args(["--print=host-tuple", "--print=cfg"])
        .args(flags)
        .output()
        .map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(failed(stderr.trim().trim_start_matches("error: ").to_owned()));
    }
    let stdout = String::from_utf8_lossy(&output.stdout);
    let mut lines = stdout.lines();
    let triple = lines.next().unwrap_or_default().to_owned();
    Ok(Platform { triple, cfgs: lines.filter_map(|line| line.parse().ok()).collect() })
}

fn rustc() -> OsString {
    std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}
