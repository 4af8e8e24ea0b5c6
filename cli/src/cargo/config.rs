//! What the user has told cargo, which stable cargo has no command to ask for.

use std::path::PathBuf;

use anyhow::Result;
use toml_edit::{DocumentMut, Item, Value};

use crate::cargo::project::{self, Project};

pub struct Config {
    /// Cargo's configuration files and, for its profiles, the workspace's manifest. An earlier one
    /// overrides a later one.
    pub files: Vec<(PathBuf, DocumentMut)>,
}

impl Config {
    pub fn load(project: &Project) -> Result<Self> {
        let here = std::env::current_dir()?;
        let folders = here.ancestors().map(|it| it.join(".cargo")).chain(project::cargo_home());
        let paths = folders.flat_map(|folder| [folder.join("config"), folder.join("config.toml")]);
        let mut config = Self { files: Vec::new() };
        for path in paths.chain([project.workspace_root.join("Cargo.toml")]) {
            config.add(path);
        }
        Ok(config)
    }

    /// A file that is missing, does not parse or includes itself is left for cargo to report.
    fn add(&mut self, path: PathBuf) -> Option<()> {
        let real = path.canonicalize().ok()?;
        if self.files.iter().any(|(known, _)| *known == real) {
            return None;
        }
        let file: DocumentMut = std::fs::read_to_string(&path).ok()?.parse().ok()?;
        let included = includes(&file);
        self.files.push((real, file));
        for name in included.iter().rev() {
            self.add(path.parent()?.join(name));
        }
        Some(())
    }

    /// Whether a file or the environment sets a key, such as `["build", "target"]`.
    pub fn has(&self, key: &[&str]) -> bool {
        std::env::var_os(variable(key)).is_some() || self.in_files(key).is_some()
    }

    /// The keys of a table, in every file.
    pub fn keys_in<'a>(&'a self, table: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.items(table)
            .filter_map(Item::as_table_like)
            .flat_map(|it| it.iter().map(|(key, _)| key))
    }

    fn is_true(&self, key: &[&str]) -> bool {
        match std::env::var_os(variable(key)) {
            Some(value) => value == "true",
            None => self.in_files(key).and_then(Item::as_bool) == Some(true),
        }
    }

    fn in_files(&self, key: &[&str]) -> Option<&Item> {
        self.items(key).next()
    }

    fn items(&self, key: &[&str]) -> impl Iterator<Item = &Item> {
        let files = self.files.iter().map(|(_, file)| file.as_item());
        files.filter_map(|file| key.iter().try_fold(file, |table, part| table.get(part)))
    }
}

/// Whether nothing may be downloaded.
pub fn is_offline(project: &Project) -> Result<bool> {
    let is_flagged = project.options.offline || project.options.frozen;
    Ok(is_flagged || Config::load(project)?.is_true(&["net", "offline"]))
}

fn variable(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_")).to_uppercase().replace('-', "_")
}

/// Each entry is a path, or a table that has one.
fn includes(file: &DocumentMut) -> Vec<String> {
    let list = file.get("include").and_then(|it| it.clone().into_value().ok());
    let entries = list.as_ref().and_then(Value::as_array).into_iter().flatten();
    let paths = entries.filter_map(|it| it.as_str().or(it.as_inline_table().and_then(path_of)));
    paths.map(str::to_owned).collect()
}

fn path_of(table: &toml_edit::InlineTable) -> Option<&str> {
    table.get("path")?.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn included_files_count_in_cargos_order() {
        let folder = std::env::temp_dir().join(format!("webmcp-config-{}", std::process::id()));
        std::fs::create_dir_all(folder.join("more")).unwrap();
        let list = "['a.toml', { path = 'none.toml', optional = true }, { path = 'more/b.toml' }]";
        for (name, text) in [
            ("config.toml", &*format!("\u{feff}include = {list}\r\nown = true")),
            ("a.toml", "own = false\nlater = false\nfirst = true"),
            ("more/b.toml", "later = true\n[[include]]\npath = 'c.toml'"),
            ("more/c.toml", "include = ['../config.toml']\nnested = true"),
        ] {
            std::fs::write(folder.join(name), text).unwrap();
        }
        let mut config = Config { files: Vec::new() };
        config.add(folder.join("config.toml"));
        for key in ["own", "later", "first", "nested"] {
            assert!(config.is_true(&[key]), "{key}");
        }
        std::fs::remove_dir_all(folder).unwrap();
    }
}
