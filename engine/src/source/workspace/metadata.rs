//! Runs `cargo metadata` and lowers its answer into a [`Workspace`].
//!
//! Invariant: only with `--no-deps`, since a full run writes `Cargo.lock` and may use the network.

use std::path::Path;
use std::sync::Arc;

use cargo_metadata::{self as cargo, DependencyKind, Metadata, MetadataCommand};
use rustc_hash::FxHashMap;

use super::manifest::Manifest;
use super::platform::{NO_DOWNLOAD, Platform};
use super::{Dependency, Package, PackageId, Target, TargetKind, Workspace, WorkspaceError};

pub(super) fn query(dir: &Path, manifest: &Path) -> Result<Metadata, WorkspaceError> {
    MetadataCommand::new()
        .current_dir(dir)
        .manifest_path(manifest)
        .env(NO_DOWNLOAD.0, NO_DOWNLOAD.1)
        .no_deps()
        .other_options(["--offline", "--color=never"].map(String::from))
        .exec()
        .map_err(|error| WorkspaceError::Command {
            command: "cargo metadata",
            message: match error {
                cargo::Error::CargoMetadata { stderr } => {
                    stderr.trim().trim_start_matches("error: ").to_owned()
                }
                other => other.to_string(),
            },
        })
}

pub(super) fn lower(
    mut metadata: Metadata,
    current_manifest: &Path,
    platform: Platform,
) -> Result<Workspace, WorkspaceError> {
    metadata.packages.sort_by(|a, b| a.name.cmp(&b.name));
    let members = || (0..).map(PackageId).zip(&metadata.packages);
    let root_path = metadata.workspace_root.join("Cargo.toml");
    let lowering = Lowering {
        root_manifest: Manifest::read(root_path.as_ref())?,
        by_folder: members().map(|member| (folder(member.1), member)).collect(),
        platform: &platform,
    };
    let root_package = metadata.packages.iter().find(|package| package.manifest_path == root_path);
    let current_manifest = current_manifest.canonicalize().ok();
    Ok(Workspace {
        packages: members().map(|(_, raw)| lowering.package(raw)).collect::<Result<_, _>>()?,
        default_members: members()
            .filter(|(_, raw)| metadata.workspace_default_members.contains(&raw.id))
            .map(|(id, _)| id)
            .collect(),
        current: members()
            .find(|(_, raw)| raw.manifest_path.canonicalize().ok() == current_manifest)
            .map(|(id, _)| id),
        resolver: lowering.root_manifest.resolver(root_package.map(|raw| year(raw.edition))),
        root: metadata.workspace_root.into(),
        target_directory: metadata.target_directory.into(),
        platform: Arc::new(platform),
    })
}

struct Lowering<'a> {
    root_manifest: Manifest,
    by_folder: FxHashMap<&'a Path, (PackageId, &'a cargo::Package)>,
    platform: &'a Platform,
}

impl Lowering<'_> {
    fn package(&self, raw: &cargo::Package) -> Result<Package, WorkspaceError> {
        let manifest = Manifest::read(raw.manifest_path.as_ref())?;
        let script = raw.targets.iter().find(|target| target.is_custom_build());
        let script_text = script.and_then(|script| std::fs::read_to_string(&script.src_path).ok());
        let (dependencies, unlinked) = (raw.dependencies.iter().map(|raw| self.dependency(raw)))
            .partition(|dependency| dependency.for_this_platform && !dependency.build);
        Ok(Package {
            name: raw.name.to_string(),
            version: raw.version.to_string(),
            manifest_path: raw.manifest_path.clone().into(),
            root: folder(raw).to_owned(),
            has_build_script: script.is_some(),
            targets: raw.targets.iter().filter_map(|raw| target(raw, &manifest)).collect(),
            dependencies,
            unlinked,
            features: raw.features.clone(),
            script_sets_features: script_text.is_some_and(|text| text.contains("-cfg=feature")),
            debug_assertions: self.root_manifest.debug_assertions(&raw.name),
        })
    }

    fn dependency(&self, raw: &cargo::Dependency) -> Dependency {
        let member = raw.path.as_ref().and_then(|path| self.by_folder.get(path.as_std_path()));
        let library = member.and_then(|(_, package)| {
            package.targets.iter().find(|target| kind(target).is_some_and(TargetKind::is_library))
        });
        let name = raw.rename.as_ref().or(library.map(|target| &target.name)).unwrap_or(&raw.name);
        Dependency {
            package_name: raw.name.clone(),
            crate_name: name.replace('-', "_"),
            member: member.map(|&(id, _)| id),
            dev: raw.kind == DependencyKind::Development,
            optional: raw.optional,
            key: raw.rename.as_ref().unwrap_or(&raw.name).clone(),
            build: raw.kind == DependencyKind::Build,
            for_this_platform: raw.target.as_ref().is_none_or(|only| self.platform.is(only)),
            default_features: raw.uses_default_features,
            features: raw.features.clone(),
        }
    }
}

fn target(raw: &cargo::Target, manifest: &Manifest) -> Option<Target> {
    let kind = kind(raw)?;
    Some(Target {
        name: raw.name.clone(),
        crate_name: raw.name.replace('-', "_"),
        kind,
        root_file: raw.src_path.clone().into(),
        edition: year(raw.edition),
        test: raw.test,
        doctest: raw.doctest,
        harness: manifest.harness(kind, &raw.name),
        required_features: raw.required_features.clone(),
        doctestable: raw.is_lib() || raw.is_rlib() || raw.is_proc_macro(),
    })
}

fn kind(raw: &cargo::Target) -> Option<TargetKind> {
    use cargo::TargetKind as Raw;
    match raw.kind.first()? {
        Raw::Lib | Raw::RLib | Raw::DyLib | Raw::CDyLib | Raw::StaticLib => Some(TargetKind::Lib),
        Raw::ProcMacro => Some(TargetKind::ProcMacro),
        Raw::Bin => Some(TargetKind::Bin),
        Raw::Test => Some(TargetKind::Test),
        Raw::Example => Some(TargetKind::Example),
        Raw::Bench => Some(TargetKind::Bench),
        _ => None,
    }
}

fn year(edition: cargo::Edition) -> u16 {
    edition.as_str().parse().expect("an edition is named by its year")
}

fn folder(package: &cargo::Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is a file").as_std_path()
}
