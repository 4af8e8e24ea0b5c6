//! The package's command: which toolset it serves, and whether that can start by itself.

use anyhow::{Result, bail};

use super::BINDINGS;
use super::authored::Folder;
use super::servers::obstacle;
use crate::cargo::project::Project;
use crate::model::Toolset;
use crate::shell::{self, failure};

pub const SCRIPT: &str = "bin.js";

/// The toolset for the script that we write. `None` if the author has their own.
pub fn toolset<'t>(
    project: &Project,
    toolsets: &'t [Toolset],
    named: Option<&str>,
    folder: &Folder,
) -> Result<Option<&'t str>> {
    let path = shell::short_path(&folder.path.join(SCRIPT));
    let find = |name: &str| toolsets.iter().find(|it| it.description.name == name);
    let names =
        |toolsets: &[&Toolset]| shell::quoted(toolsets.iter().map(|it| &it.description.name));
    let (servable, others): (Vec<_>, Vec<_>) =
        toolsets.iter().partition(|it| obstacle(it).is_none());
    let is_edited = folder.is_authors(SCRIPT)?;

    let toolset = match (named, &servable[..]) {
        (Some(_), _) if is_edited => {
            shell::warning(format_args!("`--toolset` has no effect, since {path} is your own"));
            return Ok(None);
        }
        (Some(name), _) => find(name).ok_or_else(|| {
            failure(
                format!("the wasm has no toolset `{name}`"),
                format!(
                    "it has {}. One that is `server_only`, or under a `cfg` that leaves wasm out, needs a \
                     native server",
                    names(&Vec::from_iter(toolsets))
                ),
            )
        })?,
        (None, []) => others[0],
        (None, _) if is_edited => return Ok(None),
        (None, [only]) => only,
        (None, several) => folder.toolset().and_then(find).ok_or_else(|| {
            failure(
                "could not tell which toolset the package's command should serve",
                format!("name one with `--toolset`: {}", names(several)),
            )
        })?,
    };

    let name = &toolset.description.name;
    let place = project.locate(&toolset.description.location);
    if let Some(obstacle) = obstacle(toolset) {
        bail!(failure(
            format!("an npm package cannot serve `{name}` ({place}), since {obstacle}"),
            "serve it natively, with the feature `mcp` or `http`, or package a toolset without that",
        ));
    }
    let (reasons, options): (Vec<_>, Vec<_>) = needs(toolset).into_iter().unzip();
    if !reasons.is_empty() {
        let example = script(name, &options.join(", "));
        bail!(failure(
            format!("`{name}` ({place}) cannot start by itself, since {}", reasons.join(", and ")),
            format!("change that, or write {path} yourself and run this again:\n\n{example}"),
        ));
    }
    Ok(Some(name))
}

/// What only the author's script can give: why it is needed, and the option that gives it.
fn needs(toolset: &Toolset) -> Vec<(String, String)> {
    let mut needs = Vec::new();
    if let Some(state) = toolset.description.state.as_ref().filter(|state| !state.has_default) {
        let option = if state.checkpointed { "state: ..." } else { "build: (exports) => ..." };
        needs.push((format!("`{}` has no `Default`", state.rust_type), option.to_owned()));
    }
    let bodiless = toolset.description.tools.iter().filter(|tool| tool.needs_handler);
    let (names, handlers): (Vec<_>, Vec<_>) =
        bodiless.map(|tool| (&tool.name, format!("{}: (input) => ...", tool.key))).unzip();
    if !names.is_empty() {
        let reason = format!("Rust has no body for {}", shell::quoted(names));
        needs.push((reason, format!("handlers: {{ {} }}", handlers.join(", "))));
    }
    needs
}

/// In a worker, a long computation holds up neither the protocol nor its own timeout.
pub fn script(toolset: &str, options: &str) -> String {
    let handle = match options {
        "" => "worker()".to_owned(),
        // A worker cannot call it.
        _ if options.starts_with("build:") => format!("wasm({{ {options} }})"),
        _ => format!("worker({{ {options} }})"),
    };
    format!(
        r#"#!/usr/bin/env node
import {{ serveStdio }} from "./{BINDINGS}/stdio.js";
import {{ {toolset} }} from "./{BINDINGS}/webmcp.js";

await serveStdio({toolset}.{handle});
"#
    )
}
