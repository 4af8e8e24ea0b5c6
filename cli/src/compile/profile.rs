//! The cargo profiles of our builds.
//!
//! A cdylib's file name carries no hash, so builds that share a profile would evict each other and
//! the user's own. Ours inherit from the user's and fill in only what those leave unsaid.

use std::path::PathBuf;

use anyhow::Result;
use toml_edit::DocumentMut;

use super::Kind;
use crate::project::{self, Project};

/// Debug information multiplies the module's size and the time to link and to load it.
const DEBUG_DEFAULTS: &[(&str, &str)] = &[("debug", "false")];

const RELEASE_DEFAULTS: &[(&str, &str)] =
    &[("opt-level", "'s'"), ("lto", "'fat'"), ("codegen-units", "1")];

pub struct Profile {
    pub name: &'static str,
    /// Keys and TOML values.
    settings: Vec<(&'static str, String)>,
}

impl Profile {
    pub fn of(project: &Project, kind: Kind) -> Result<Self> {
        let library = project::library(&project.package);
        let has_own_dylib = library.is_some_and(|it| it.is_cdylib() || it.is_dylib());
        let (name, parent, defaults) = match kind {
            Kind::Debug => ("webmcp", "dev", DEBUG_DEFAULTS),
            Kind::Release => ("webmcp-release", "release", RELEASE_DEFAULTS),
            Kind::Native if has_own_dylib => ("webmcp", "dev", DEBUG_DEFAULTS),
            // Nothing collides, and the dependencies of a server are already built there.
            Kind::Native => return Ok(Self { name: "dev", settings: Vec::new() }),
        };
        Ok(Self::inheriting(name, parent, defaults, &files_with_profiles(project)?))
    }

    fn inheriting(
        name: &'static str,
        parent: &str,
        defaults: &[(&'static str, &str)],
        files: &[DocumentMut],
    ) -> Self {
        let mut settings = Vec::new();
        if !is_set(files, name, "inherits") {
            settings.push(("inherits", format!("'{parent}'")));
        }
        for &(key, value) in defaults {
            if !is_set(files, name, key) && !is_set(files, parent, key) {
                settings.push((key, value.to_owned()));
            }
        }
        Self { name, settings }
    }

    pub fn flags(&self) -> Vec<String> {
        let name = self.name;
        let config = |(key, value): &(_, _)| format!("--config=profile.{name}.{key}={value}");
        self.settings.iter().map(config).chain([format!("--profile={name}")]).collect()
    }
}

fn is_set(files: &[DocumentMut], profile: &str, key: &str) -> bool {
    let variable = format!("CARGO_PROFILE_{profile}_{key}").to_uppercase().replace('-', "_");
    let has_key = |file: &DocumentMut| file.get("profile")?.get(profile)?.get(key).map(drop);
    std::env::var_os(variable).is_some() || files.iter().find_map(has_key).is_some()
}

/// The workspace's manifest and cargo's configuration. Cargo reports those that do not parse.
fn files_with_profiles(project: &Project) -> Result<Vec<DocumentMut>> {
    let here = std::env::current_dir()?;
    let folders = here.ancestors().map(|folder| folder.join(".cargo")).chain(project::cargo_home());
    let configs = folders.flat_map(|folder| [folder.join("config.toml"), folder.join("config")]);
    let parse = |path: PathBuf| std::fs::read_to_string(path).ok()?.parse().ok();
    Ok(configs.chain([project.workspace_root.join("Cargo.toml")]).filter_map(parse).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_fill_in_only_what_the_user_leaves_unsaid() {
        let files = ["[profile.parent]\nopt-level = 3", "profile.ours = { codegen-units = 4 }"];
        let files = files.map(|text| text.parse().unwrap());
        let defaults = [("opt-level", "'s'"), ("lto", "'fat'"), ("codegen-units", "1")];
        assert_eq!(
            Profile::inheriting("ours", "parent", &defaults, &files).flags(),
            [
                "--config=profile.ours.inherits='parent'",
                "--config=profile.ours.lto='fat'",
                "--profile=ours",
            ]
        );
    }
}
