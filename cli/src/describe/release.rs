//! A release module cannot describe itself, so it is held against the debug module that did.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Interpreter, Module, TOOLSET_PREFIX};
use crate::cargo::project::Project;
use crate::model::Toolset;
use crate::shell::{self, failure};

pub fn match_release(project: &Project, artifact: &Path, toolsets: &[Toolset]) -> Result<()> {
    let module = Interpreter::new(&std::fs::read(artifact)?)?;
    let differs = |how: String| {
        failure(
            format!("the release build has other tools than the debug build: {how}"),
            "bindings are made from the debug build, so no tool or toolset may depend on \
             `cfg(debug_assertions)`; use a cargo feature instead",
        )
    };
    let exports = module.toolset_exports();
    for toolset in toolsets {
        let (name, export) = (&toolset.description.name, &toolset.export);
        if !exports.contains(export) {
            bail!(differs(format!("it lacks the toolset `{name}`")));
        }
        let released = module.tool_names(export)?;
        let described = || toolset.tools.iter().map(|tool| &tool.description.name);
        if !described().eq(&released) {
            let (released, described) = (shell::quoted(released), shell::quoted(described()));
            bail!(differs(format!("`{name}` has {released} instead of {described}")));
        }
    }
    let is_described = |export: &&String| toolsets.iter().any(|it| it.export == **export);
    match exports.iter().find(|export| !is_described(export)) {
        Some(extra) if project.settings.toolsets.is_none() => {
            Err(differs(format!("only it has the toolset `{}`", toolset_name(extra))))
        }
        _ => Ok(()),
    }
}

/// From `__webmcp_toolset_<name>_<hash>`.
fn toolset_name(export: &str) -> &str {
    let rest = &export[TOOLSET_PREFIX.len()..];
    rest.rsplit_once('_').map_or(rest, |(name, _hash)| name)
}
