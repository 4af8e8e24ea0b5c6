//! From a package to its toolsets, and from those to the files of the output folder.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::model::Toolset;
use crate::project::Project;

/// Contents by path, relative to the output folder and with `/` between its parts.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

pub struct Built {
    pub toolsets: Vec<Toolset>,
    pub files: Files,
}

/// Compiles the package, for the host if `native` or the setting says so, and reads its toolsets.
pub fn describe(_project: &Project, _native: bool) -> Result<Vec<Toolset>> {
    bail!("not written yet")
}

/// Makes the wasm and its bindings in memory.
pub fn build(_project: &Project, _profile: Profile) -> Result<Built> {
    bail!("not written yet")
}

/// All there is to say about a failure as plain text, with the compiler's messages.
pub fn explain(error: &anyhow::Error) -> String {
    format!("{error:#}")
}
