//! Makes the compiled wasm ready for a page, with the files that load it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, bail};

use super::Files;
use super::signature::signed;
use crate::cargo::bindgen;
use crate::cargo::compile::{Artifact, Kind};
use crate::cargo::project::Project;
use crate::describe::Interpreter;
use crate::emit::bindings::{self, Module, WASM};
use crate::emit::manifest::GENERATOR;
use crate::emit::wasm;
use crate::model::Toolset;
use crate::shell::{self, failure};

/// A toolset's custom section is named this and then the toolset.
const SECTION_PREFIX: &str = "webmcp:";

pub fn files(
    project: &Project,
    artifact: &Artifact,
    kind: Kind,
    toolsets: &[Toolset],
) -> Result<Files> {
    let mut module = fs::read(&artifact.path)?;
    let uses_bindgen = bindgen::is_used_by(&module);
    check_imports(&module, uses_bindgen)?;
    let (mut snippets, mut bound) = (Vec::new(), None);
    if uses_bindgen {
        let version = artifact.wasm_bindgen.as_deref().context("cargo built no wasm-bindgen")?;
        let output = bindgen::run(project, artifact, version)?;
        (module, snippets) = (output.module, output.snippets);
        bound = Some((output.glue, output.declarations));
    }
    if kind == Kind::Release && !artifact.has_debug_info {
        let for_tools_only = |name: &str| {
            matches!(name, "name" | "producers" | "target_features") || name.starts_with(".debug")
        };
        module = wasm::without_custom_sections(&module, for_tools_only)?;
    }
    for toolset in toolsets {
        let name = format!("{SECTION_PREFIX}{}", toolset.description.name);
        let section = [&*toolset.fingerprint(), &toolset.export, &toolset.plan].join("\n");
        wasm::append_custom_section(&mut module, &name, section.as_bytes());
    }
    module.splice(..wasm::PREAMBLE.len(), opening());
    let size = module.len();
    let loader = bindings::loader(&match &bound {
        Some((glue, declarations)) => Module::Bindgen { glue, declarations, size, toolsets },
        None => Module::Plain { size },
    });
    let mut files = signed(loader?.into_iter().chain(snippets));
    files.insert(WASM.to_owned(), module);
    Ok(files)
}

/// A section that comes first, so that a module which is cut short still says whose it is.
fn opening() -> Vec<u8> {
    let mut opening = wasm::PREAMBLE.to_vec();
    wasm::append_custom_section(&mut opening, GENERATOR, b"");
    opening
}

/// Version 0.1.0 wrote no opening, but it has this export.
pub fn is_ours(module: &[u8]) -> bool {
    module.starts_with(&opening()) || memchr::memmem::find(module, b"__webmcp_abi").is_some()
}

/// By toolset. Only a whole module that we finished has any.
fn fingerprints(module: &[u8]) -> BTreeMap<&str, &[u8]> {
    let sections = wasm::custom_sections(module).filter_map(|(name, contents)| {
        Some((name.strip_prefix(SECTION_PREFIX)?, contents.split(|&byte| byte == b'\n').next()?))
    });
    sections.collect()
}

pub fn serves(module: &[u8], toolsets: &[Toolset]) -> bool {
    let built = fingerprints(module);
    toolsets.iter().all(|toolset| {
        built.get(&*toolset.description.name) == Some(&toolset.fingerprint().as_bytes())
    })
}

/// An import that nothing provides would otherwise show only when a page loads the module.
fn check_imports(module: &[u8], uses_bindgen: bool) -> Result<()> {
    // wasm-bindgen turns any other name into an `import` statement, which may well resolve.
    let is_missing = |from: &str| from == "env" || (from != "webmcp" && !uses_bindgen);
    let interpreter = Interpreter::new(module)?;
    let missing = interpreter.imports().filter(|(from, _)| is_missing(from));
    let missing: Vec<_> = missing.map(|(from, name)| format!("{from}.{name}")).collect();
    if !missing.is_empty() {
        bail!(failure(
            format!("the wasm imports {}, which no page provides", shell::quoted(missing)),
            "an `extern` block or a dependency's C code needs them. Look for a feature such as \
             `wasm-bindgen` or `js` in that dependency, or import from JavaScript with \
             #[wasm_bindgen]",
        ));
    }
    Ok(())
}
