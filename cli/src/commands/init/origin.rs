//! Where this program was installed from, which is where the matching runtime can be had.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, InlineTable, Value};

use crate::cargo::project::RUNTIME;
use crate::shell::failure;

/// The runtime's own dependencies.
const PARTS: [&str; 2] = ["webmcp-tool-core", "webmcp-tool-macros"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, PartialEq)]
pub enum Origin {
    Registry,
    Git {
        url: String,
        commit: String,
    },
    /// A checkout, or unpacked packages, whose runtime looks for its parts in the registry.
    Folder {
        runtime: PathBuf,
        patches: Vec<(&'static str, PathBuf)>,
    },
}

impl Origin {
    pub fn find(runtime_path: Option<&Path>) -> Result<Self> {
        if let Some(path) = runtime_path {
            let path = std::path::absolute(path)?;
            let runtime = Some(path.clone()).filter(|it| is_package(it, RUNTIME));
            let runtime = runtime.or_else(|| package_in(&path, RUNTIME));
            let wrong = || format!("there is no {RUNTIME} in {}", path.display());
            return runtime.map(Self::folder).with_context(wrong);
        }
        if let Some(origin) = installation_record().as_deref().and_then(Self::of_source) {
            return Ok(origin);
        }
        let siblings = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
        siblings.and_then(|it| package_in(it, RUNTIME)).map(Self::folder).ok_or_else(|| {
            failure(
                format!("the {RUNTIME} that this program was built with is no longer there"),
                "name a folder that holds it with `--runtime-path`",
            )
        })
    }

    /// From a source as cargo records it, such as `git+https://host/repository?tag=v1#commit`.
    fn of_source(source: &str) -> Option<Self> {
        match source.split_once('+')? {
            ("registry" | "sparse", _) => Some(Self::Registry),
            ("git", rest) => {
                let (url, commit) = rest.rsplit_once('#')?;
                let url = url.split_once('?').map_or(url, |(url, _reference)| url);
                Some(Self::Git { url: url.to_owned(), commit: commit.to_owned() })
            }
            _ => None,
        }
    }

    fn folder(runtime: PathBuf) -> Self {
        let is_unpacked = runtime.join("Cargo.toml.orig").exists();
        let siblings = runtime.parent().filter(|_| is_unpacked);
        let patch = |name| Some((name, package_in(siblings?, name)?));
        Self::Folder { patches: PARTS.into_iter().filter_map(patch).collect(), runtime }
    }

    /// The value for `[dependencies]`.
    pub fn dependency(&self) -> Value {
        match self {
            Self::Registry => VERSION.into(),
            Self::Git { url, commit } => {
                InlineTable::from_iter([("git", url), ("rev", commit)]).into()
            }
            Self::Folder { runtime, .. } => at_path(runtime),
        }
    }

    /// The entries of `[patch.crates-io]` that the dependency needs in order to resolve.
    pub fn patches(&self) -> Vec<(&'static str, Value)> {
        let Self::Folder { patches, .. } = self else { return Vec::new() };
        patches.iter().map(|(name, folder)| (*name, at_path(folder))).collect()
    }
}

fn at_path(folder: &Path) -> Value {
    InlineTable::from_iter([("path", &*folder.to_string_lossy())]).into()
}

/// `cargo install` lists what it installed as `name version (source)`, one folder above `bin`.
fn installation_record() -> Option<String> {
    let program = std::env::current_exe().ok()?;
    let records = read_toml(&program.parent()?.with_file_name(".crates.toml"))?;
    let opening = format!("{} {VERSION} (", env!("CARGO_PKG_NAME"));
    let mut keys = records.get("v1")?.as_table()?.iter().map(|(key, _)| key);
    keys.find_map(|key| key.strip_prefix(&opening)?.strip_suffix(')')).map(str::to_owned)
}

fn package_in(parent: &Path, name: &str) -> Option<PathBuf> {
    fs::read_dir(parent).ok()?.flatten().map(|entry| entry.path()).find(|it| is_package(it, name))
}

/// Of our own version, where the manifest gives one outright.
fn is_package(folder: &Path, name: &str) -> bool {
    let Some(manifest) = read_toml(&folder.join("Cargo.toml")) else { return false };
    let field = |key| manifest.get("package")?.get(key)?.as_str();
    field("name") == Some(name) && field("version").is_none_or(|version| version == VERSION)
}

fn read_toml(path: &Path) -> Option<DocumentMut> {
    fs::read_to_string(path).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recorded_source_becomes_a_dependency() {
        let dependency = |source| Origin::of_source(source).map(|it| it.dependency().to_string());
        assert_eq!(dependency("sparse+https://example.com/"), Some(format!("\"{VERSION}\"")));
        assert_eq!(
            dependency("git+file:///my%20repo?branch=main#abc123").as_deref(),
            Some(r#"{ git = "file:///my%20repo", rev = "abc123" }"#)
        );
        assert_eq!(dependency("path+file:///checkout/cli"), None);
    }
}
