//! Finds the configs of a workspace and lists the spaces that they declare.
//!
//! Invariant: an unchanged file yields the same `Arc<SpaceConfig>`s, which is how models are reused.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{AuditError, Code, Finding};
use crate::config::{self, Config, ConfigError, Settings, SpaceConfig};
use crate::scan::{Subject, Written};
use crate::source::workspace::{PackageId, Workspace};
use crate::text::{Files, SourceText};

/// One space, with what its place in the workspace adds.
pub struct Declared {
    pub name: Written,
    pub config: Result<Arc<SpaceConfig>, ConfigError>,
    /// The package whose config declares it.
    pub package: Option<String>,
    pub source: Source,
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The config at the workspace's root, which may speak of any member.
    Root,
    /// Any other config.
    File,
    Inferred,
}

impl Declared {
    pub fn has_call(&self) -> bool {
        self.config.as_ref().is_ok_and(|config| !config.calls.is_empty())
    }

    pub fn subject(&self) -> Option<Subject> {
        self.config.as_ref().ok()?.subject(self.package.as_deref())
    }
}

#[derive(Default)]
pub struct Found {
    pub spaces: Vec<Declared>,
    /// Configs that could not be read at all.
    pub errors: Vec<Finding>,
    /// Those of the root, or of the one selected package.
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Format {
    Config,
    /// `[SECTION.metadata.covaudit]`.
    Manifest(&'static str),
}

const MANIFEST: &str = "Cargo.toml";
const ROOT_SECTIONS: [Format; 2] = [Format::Manifest("package"), Format::Manifest("workspace")];

type Parsed = Result<Option<Config>, ConfigError>;

/// The configs read so far, by path.
#[derive(Default)]
pub struct Configs(FxHashMap<(PathBuf, Format), (Arc<SourceText>, Parsed)>);

impl Configs {
    pub fn in_file(&mut self, files: &Files, path: &Path) -> Result<Found, AuditError> {
        let formats = if path.ends_with(MANIFEST) { &ROOT_SECTIONS[..] } else { &[Format::Config] };
        let places: Vec<_> = formats.iter().map(|&format| (path.to_owned(), format)).collect();
        let mut found = Found::default();
        found.settings = self.add(&mut found, files, &places, None, Settings::default())?;
        Ok(found)
    }

    pub fn in_workspace(
        &mut self,
        files: &Files,
        workspace: &Workspace,
        selected: &[PackageId],
    ) -> Result<Found, AuditError> {
        let places = |folder: &Path, sections: &[Format]| {
            let own = Some((folder.join(config::FILE_NAME), Format::Config))
                .filter(|(path, _)| files.exists(path));
            let manifests = sections.iter().map(|&section| (folder.join(MANIFEST), section));
            own.into_iter().chain(manifests).collect::<Vec<_>>()
        };
        let mut found = Found::default();
        let root_package = workspace.packages.iter().find(|package| package.root == workspace.root);
        let root_places = places(&workspace.root, &ROOT_SECTIONS);
        let root = self.add(
            &mut found,
            files,
            &root_places,
            root_package.map(|package| &*package.name),
            Settings::default(),
        )?;
        found.spaces.iter_mut().for_each(|space| space.source = Source::Root);
        found.settings = root;
        let members = selected.iter().map(|&id| &workspace[id]);
        for package in members.filter(|package| package.root != workspace.root) {
            let places = places(&package.root, &[Format::Manifest("package")]);
            let own = self.add(&mut found, files, &places, Some(&package.name), root)?;
            if selected.len() == 1 {
                found.settings = own;
            }
        }
        Ok(found)
    }

    /// Adds the configs of one folder, which share their settings and their names.
    fn add(
        &mut self,
        found: &mut Found,
        files: &Files,
        places: &[(PathBuf, Format)],
        package: Option<&str>,
        outer: Settings,
    ) -> Result<Settings, AuditError> {
        let mut configs = Vec::new();
        for (path, format) in places {
            let file = files
                .read(path)
                .map_err(|error| AuditError::Unreadable { path: path.clone(), error })?;
            match self.parse(&file, *format) {
                Ok(config) => configs.extend(config),
                Err(error) => {
                    let code = if error.is_syntax { Code::TomlSyntax } else { Code::Config };
                    found.errors.push(Finding::of_config(code, error));
                }
            }
        }
        let settings = configs.iter().rev().fold(outer, |outer, config| config.settings.or(outer));
        let mut names = FxHashSet::default();
        for (name, mut config) in configs.into_iter().flat_map(|config| config.spaces) {
            if !names.insert(name.text.clone()) {
                let message = format!("the space `{}` is declared twice", name.text);
                config = Err(ConfigError::new(name.at.clone(), message)
                    .help("rename this one, or keep the space in one file"));
            }
            found.spaces.push(Declared {
                name,
                config,
                package: package.map(str::to_owned),
                source: Source::File,
                settings,
            });
        }
        Ok(settings)
    }

    fn parse(&mut self, file: &Arc<SourceText>, format: Format) -> Parsed {
        let key = (file.path().to_owned(), format);
        if let Some((_, parsed)) = self.0.get(&key).filter(|(known, _)| Arc::ptr_eq(known, file)) {
            return parsed.clone();
        }
        let parsed = match format {
            Format::Config => Config::parse(file).map(Some),
            Format::Manifest(section) => Config::parse_manifest(file, section),
        };
        self.0.insert(key, (Arc::clone(file), parsed.clone()));
        parsed
    }
}
