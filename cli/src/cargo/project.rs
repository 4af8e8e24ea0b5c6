//! The package that a command works on.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package, Target};
use webmcp_tool_core::description::Location;

use crate::cargo::binary;
use crate::cargo::options::CargoOptions;
use crate::cargo::settings::{self, Settings};
use crate::shell::{self, failure};

pub const RUNTIME: &str = "webmcp-tool";

#[derive(Clone, Debug)]
pub struct Project {
    pub package: Package,
    /// The binary that holds the toolsets. Without one, they are in the library.
    pub binary: Option<Target>,
    /// The folder of the package's Cargo.toml.
    pub root: PathBuf,
    pub workspace_root: PathBuf,
    pub target_dir: PathBuf,
    /// The folders of the package and of the local packages that it depends on.
    pub source_dirs: Vec<PathBuf>,
    pub settings: Settings,
    pub options: CargoOptions,
}

impl Project {
    pub fn load(options: &CargoOptions) -> Result<Self> {
        let metadata = workspace(options)?;
        if metadata.workspace_metadata.get("webmcp").is_some() {
            let help = format!("move them to {} in the package of tools", settings::TABLE);
            bail!(failure("settings in [workspace.metadata.webmcp] are not read", help));
        }
        let owner = options.bin.as_deref().and_then(|name| owner_of_binary(&metadata, name));
        let package = select(&metadata, options.package.as_deref().or(owner))?.clone();
        let needs_binary = options.bin.is_some() || library(&package).is_none();
        let binary = needs_binary.then(|| binary::select(&package, options)).transpose()?.cloned();
        let settings = Settings::from_metadata(&package.metadata)
            .with_context(|| shell::short_path(package.manifest_path.as_ref()))?;
        let target_dir =
            options.target_dir.as_deref().unwrap_or(metadata.target_directory.as_ref());
        Ok(Self {
            root: folder_of(&package),
            workspace_root: metadata.workspace_root.clone().into(),
            target_dir: std::path::absolute(target_dir)?,
            source_dirs: source_dirs(&metadata, &package),
            settings,
            options: options.clone(),
            package,
            binary,
        })
    }

    /// Whether the tools are compiled for this machine even without `--native`.
    pub fn is_native(&self) -> bool {
        self.settings.native || self.binary.is_some()
    }

    /// Where the bindings go.
    pub fn out_dir(&self) -> PathBuf {
        self.root.join(self.settings.out_dir.as_deref().unwrap_or(Path::new("webmcp")))
    }

    /// Lets `--out-dir` override the setting.
    pub fn with_out_dir(mut self, flag: Option<&Path>) -> Result<Self> {
        self.settings.out_dir =
            flag.map(std::path::absolute).transpose()?.or(self.settings.out_dir);
        Ok(self)
    }

    /// `src/lib.rs:12`, as a terminal in the working directory can open it.
    pub fn locate(&self, location: &Location) -> String {
        let file = shell::short_path(&self.workspace_root.join(&*location.file));
        format!("{file}:{}", location.line)
    }
}

/// The cargo that started us, which spares a trip through rustup.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub fn cargo_home() -> Option<PathBuf> {
    let default = || Some(std::env::home_dir()?.join(".cargo"));
    std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(default)
}

/// The workspace's own packages. Resolving their dependencies as well would take far longer.
pub fn workspace(options: &CargoOptions) -> Result<Metadata> {
    let mut command = cargo();
    command.args(["metadata", "--format-version=1", "--no-deps"]).args(options.lock_flags());
    if let Some(path) = &options.manifest_path {
        command.arg("--manifest-path").arg(path);
    }
    let output = command.stdin(Stdio::null()).output().context("could not run cargo")?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        let message = message.trim().trim_start_matches("error: ");
        if message.starts_with("could not find `Cargo.toml`") {
            bail!(failure(message, "`cargo webmcp init` makes a project here"));
        }
        bail!("{message}");
    }
    Ok(MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?)
}

/// The package that cargo would choose or, among several, the only one that can hold toolsets.
/// A library comes before a binary, which often only serves that library's toolsets.
pub fn select<'a>(metadata: &'a Metadata, name: Option<&str>) -> Result<&'a Package> {
    let members = metadata.workspace_packages();
    let names = |packages: &[&Package]| shell::quoted(packages.iter().map(|member| &member.name));
    if let Some(spec) = name {
        let name = spec.split_once('@').map_or(spec, |(name, _version)| name);
        return members.iter().copied().find(|member| *member.name == *name).ok_or_else(|| {
            failure(
                format!("the workspace has no package `{name}`"),
                format!("its packages are {}", names(&members)),
            )
        });
    }
    let defaults = metadata.workspace_default_packages();
    if let [only] = defaults[..] {
        return Ok(only);
    }
    let dependents = defaults.into_iter().filter(|package| runtime_name(package).is_some());
    let (libraries, binaries): (Vec<_>, Vec<_>) = dependents.partition(|it| library(it).is_some());
    let candidates = if libraries.is_empty() { binaries } else { libraries };
    if let [only] = candidates[..] {
        return Ok(only);
    }
    let choices = if candidates.is_empty() { &members } else { &candidates };
    bail!(failure(
        "could not tell which package of this workspace holds the tools",
        format!("name one with `--package`: {}", names(choices)),
    ))
}

/// The name of the one default package that has this binary.
fn owner_of_binary<'a>(metadata: &'a Metadata, name: &str) -> Option<&'a str> {
    let mut owners = metadata.workspace_default_packages();
    owners.retain(|package| binary::all(package).any(|binary| binary.name == name));
    if let [only] = owners[..] { Some(&only.name) } else { None }
}

pub fn library(package: &Package) -> Option<&Target> {
    package.targets.iter().find(|target| {
        target.is_lib()
            || target.is_rlib()
            || target.is_cdylib()
            || target.is_dylib()
            || target.is_staticlib()
    })
}

/// What the package calls its dependency on the runtime.
pub fn runtime_name(package: &Package) -> Option<&str> {
    let mut dependencies = package.dependencies.iter();
    let runtime =
        dependencies.find(|it| it.name == RUNTIME && it.kind == DependencyKind::Normal)?;
    Some(runtime.rename.as_deref().unwrap_or(RUNTIME))
}

pub fn folder_of(package: &Package) -> PathBuf {
    package.manifest_path.parent().expect("a manifest is in a folder").into()
}

fn source_dirs(metadata: &Metadata, package: &Package) -> Vec<PathBuf> {
    let mut dirs = vec![folder_of(package)];
    let mut visited = 0;
    while let Some(dir) = dirs.get(visited).cloned() {
        visited += 1;
        let member = metadata.packages.iter().find(|member| folder_of(member) == dir);
        for dependency in member.iter().flat_map(|member| &member.dependencies) {
            let path = dependency.path.clone().map(PathBuf::from);
            if dependency.kind != DependencyKind::Development {
                dirs.extend(path.filter(|path| !dirs.contains(path)));
            }
        }
    }
    dirs
}
