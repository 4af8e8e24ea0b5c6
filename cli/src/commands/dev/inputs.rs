//! What a build reads, beyond what the workspace's own manifests tell.

use std::path::PathBuf;

use crate::cargo::compile::Artifact;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::{self, Project};

/// The files in cargo's dep-info: one Makefile rule, with a backslash before each space in a path.
pub fn read_by_build(artifact: &Artifact) -> Vec<PathBuf> {
    let dep_info = artifact.path.with_extension("d");
    let rule = std::fs::read_to_string(dep_info).unwrap_or_default().replace("\\ ", "\0");
    rule.split_ascii_whitespace().skip(1).map(|path| path.replace('\0', " ").into()).collect()
}

/// Path dependencies however far they lead. A failed build leaves no dep-info to name them.
pub fn local_packages(project: &Project) -> Vec<PathBuf> {
    let mut found = project.source_dirs.clone();
    let mut unread = found.clone();
    while let Some(dir) = unread.pop() {
        let manifest_path = Some(dir.join("Cargo.toml"));
        let options = CargoOptions { manifest_path, ..CargoOptions::default() };
        let packages = project::workspace(&options).map(|it| it.packages).unwrap_or_default();
        let package = packages.into_iter().find(|package| project::folder_of(package) == dir);
        for dependency in package.into_iter().flat_map(|package| package.dependencies) {
            let path = dependency.path.map(PathBuf::from).filter(|path| !found.contains(path));
            unread.extend(path.clone());
            found.extend(path);
        }
    }
    found
}
