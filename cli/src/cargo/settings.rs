//! `[package.metadata.webmcp]`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

pub const TABLE: &str = "[package.metadata.webmcp]";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Relative to the package's Cargo.toml.
    pub out_dir: Option<PathBuf>,
    /// The folder that `dev` serves, relative to the package's Cargo.toml.
    #[serde(rename = "static")]
    pub static_dir: Option<PathBuf>,
    /// The toolsets to generate bindings for; by default, all.
    pub toolsets: Option<Vec<String>>,
    /// As if `--native` were always given.
    pub native: bool,
    /// Also write the React hook.
    pub react: bool,
    /// Also write the tools in the form that OpenAI's strict mode takes.
    pub openai_strict: bool,
    pub lint: LintSettings,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LintSettings {
    pub allow: Vec<String>,
    pub warn: Vec<String>,
    pub deny: Vec<String>,
}

impl Settings {
    pub fn from_metadata(metadata: &Value) -> Result<Self> {
        let mut names = metadata.as_object().into_iter().flatten().map(|(name, _)| name);
        if let Some(name) = names.find(|name| is_misspelt(name)) {
            bail!("[package.metadata.{name}] should be {TABLE}");
        }
        let Some(table) = metadata.get("webmcp") else { return Ok(Self::default()) };
        // Serde's own errors say what is wrong with a value, but not whose value it is.
        for (key, value) in table.as_object().into_iter().flatten() {
            Self::deserialize(json!({ key: value }))
                .with_context(|| format!("invalid `{key}` in {TABLE}"))?;
        }
        Self::deserialize(table).with_context(|| format!("invalid {TABLE}"))
    }
}

fn is_misspelt(table: &str) -> bool {
    let letters = table.to_lowercase().replace(['-', '_'], "");
    table != "webmcp" && matches!(&*letters, "webmcp" | "webmcptool" | "cargowebmcp")
}
