//! Runs wasm-bindgen on a module that uses it.

mod install;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::cache;
use crate::cargo::compile::Artifact;
use crate::cargo::project::Project;
use crate::emit::bindings::SNIPPETS;
use crate::emit::wasm;
use crate::output::files_in;
use crate::shell;

pub struct Output {
    pub module: Vec<u8>,
    /// For the target `web`.
    pub glue: String,
    pub declarations: String,
    /// The JavaScript files that the glue imports.
    pub snippets: Vec<(String, String)>,
}

pub fn is_used_by(module: &[u8]) -> bool {
    wasm::custom_sections(module).any(|(name, _)| name == "__wasm_bindgen_unstable")
}

pub fn run(project: &Project, artifact: &Artifact, version: &str) -> Result<Output> {
    let folder = artifact.path.with_added_extension("bindgen");
    let done = cache::Entry::new(&artifact.path, "bindgen.done", version)?;
    if done.get::<()>().is_some()
        && let Ok(output) = read(&folder)
    {
        return Ok(output);
    }
    let program = install::find_or_install(project, version)?;
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let mut command = Command::new(&program);
    command.args(["--target=web", "--out-name=module"]);
    // Whatever the profile strips, the glue must keep no state of its own between two exports.
    command.envs(["WASM_BINDGEN_EXTERNREF", "WASM_BINDGEN_MULTI_VALUE"].map(|name| (name, "1")));
    command.args(artifact.has_debug_info.then_some("--keep-debug"));
    command.arg("--out-dir").arg(&folder).arg(&artifact.path);
    shell::detail("Running", format_args!("{command:?}"));
    let status =
        command.status().with_context(|| format!("could not run {}", program.display()))?;
    ensure!(status.success(), "wasm-bindgen {version} failed on the compiled module");
    done.set(&());
    read(&folder).context("could not read what wasm-bindgen wrote")
}

fn read(folder: &Path) -> Result<Output> {
    let mut snippets = Vec::new();
    for name in files_in(folder, WalkDir::new(folder.join(SNIPPETS)))? {
        let contents = fs::read_to_string(folder.join(&name))?;
        snippets.push((name, contents));
    }
    Ok(Output {
        module: fs::read(folder.join("module_bg.wasm"))?,
        glue: fs::read_to_string(folder.join("module.js"))?,
        declarations: fs::read_to_string(folder.join("module.d.ts"))?,
        snippets,
    })
}
