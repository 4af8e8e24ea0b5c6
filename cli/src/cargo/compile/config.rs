//! What the user has told cargo, which stable cargo has no command to ask for.

use std::path::PathBuf;

use anyhow::Result;
use toml_edit::DocumentMut;

use crate::cargo::project::{self, Project};

pub struct Config {
    /// Cargo's configuration files and, for its profiles, the workspace's manifest.
    pub files: Vec<DocumentMut>,
}

impl Config {
    /// Files that do not parse are left for cargo to report.
    pub fn load(project: &Project) -> Result<Self> {
        let here = std::env::current_dir()?;
        let folders = here.ancestors().map(|it| it.join(".cargo")).chain(project::cargo_home());
        let paths = folders.flat_map(|folder| [folder.join("config.toml"), folder.join("config")]);
        let paths = paths.chain([project.workspace_root.join("Cargo.toml")]);
        let parse = |path: PathBuf| std::fs::read_to_string(path).ok()?.parse().ok();
        Ok(Self { files: paths.filter_map(parse).collect() })
    }

    /// Whether a file or the environment sets a key, such as `["build", "target"]`.
    pub fn has(&self, key: &[&str]) -> bool {
        let variable = format!("CARGO_{}", key.join("_")).to_uppercase().replace('-', "_");
        let has_key = |file: &DocumentMut| {
            key.iter().try_fold(file.as_item(), |table, part| table.get(part)).is_some()
        };
        std::env::var_os(variable).is_some() || self.files.iter().any(has_key)
    }
}
