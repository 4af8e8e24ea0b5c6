//! The output folder: what a run would change there, and changing it all or not at all.

pub mod check;
mod ownership;
pub mod staging;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use walkdir::WalkDir;

use crate::cargo::compile::Artifact;
use crate::cargo::lock::Lock;
use crate::emit::Files;
use crate::emit::bindings::{self, Module, SNIPPETS, WASM};
use crate::emit::module;
use crate::emit::signature::signed;
use crate::model::Toolset;
use crate::shell::{self, failure};

/// Nothing of it is on disk yet.
pub struct Built {
    pub toolsets: Vec<Toolset>,
    pub files: Files,
    /// What they were made from.
    pub artifact: Artifact,
}

/// People add to this one, so once it is there it is theirs.
const PACKAGE_JSON: &str = "package.json";

/// `None` stands for no file.
pub struct Change {
    pub name: String,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

/// Brings the folder up to date.
pub fn write(folder: &Path, built: &Built) -> Result<Vec<Change>> {
    let _lock = lock(folder);
    let changes = changes(folder, built)?;
    staging::apply(folder, &changes)?;
    Ok(changes)
}

/// What [`write`] would do.
pub fn pending(folder: &Path, built: &Built) -> Result<Vec<Change>> {
    let _lock = lock(folder);
    changes(folder, built)
}

/// What one run finds in the folder must hold until it has written.
pub fn lock(folder: &Path) -> Lock {
    Lock::take(shell::resolved(folder), "write its files")
}

/// Bindings that come without a wasm leave the folder's own in place, unless it no longer fits them.
fn changes(folder: &Path, built: &Built) -> Result<Vec<Change>> {
    if built.files.contains_key(WASM) {
        return changes_to_hold(folder, &built.files, |_| false);
    }
    let still_fits = read(folder, WASM)?.is_none_or(|wasm| module::serves(&wasm, &built.toolsets));
    let mut files = signed(bindings::loader(&Module::Absent)?);
    files.retain(|name, _| !still_fits || !folder.join(name).exists());
    files.extend(built.files.clone());
    changes_to_hold(folder, &files, |name| still_fits && bindings::depends_on_module(name))
}

/// What it takes for the folder to hold `files`, and no other of ours but those to `keep`.
fn changes_to_hold(
    folder: &Path,
    files: &Files,
    keep: impl Fn(&str) -> bool,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for name in neighbours(folder, files)? {
        if ownership::could_be_ours(&name) && !files.contains_key(&name) && !keep(&name) {
            let old = read(folder, &name)?.filter(|old| ownership::is_ours(&name, old));
            changes.extend(old.map(|old| Change { name, old: Some(old), new: None }));
        }
    }
    let mut foreign = Vec::new();
    for (name, new) in files {
        match read(folder, name)? {
            Some(old) if old == *new || text(&old).is_some_and(|old| Some(old) == text(new)) => {}
            Some(old) if !ownership::may_replace(name, &old, new) => match &**name {
                PACKAGE_JSON => warn_unless_module(folder, &old),
                _ => foreign.push(name),
            },
            old => changes.push(Change { name: name.clone(), old, new: Some(new.clone()) }),
        }
    }
    if !foreign.is_empty() {
        let (names, folder) = (shell::quoted(foreign), shell::short_path(folder));
        bail!(failure(
            format!(
                "{folder} holds {names}, which cargo webmcp did not write and will not replace"
            ),
            "move or delete what is in the way, or choose another folder with `--out-dir`",
        ));
    }
    Ok(changes)
}

/// `None` if there is no such file.
pub fn read(folder: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    let path = folder.join(name);
    match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("could not read {}", path.display())),
    }
}

/// A file's text, without what git or an editor on Windows may have added to it.
pub fn text(contents: &[u8]) -> Option<Cow<'_, str>> {
    let text = str::from_utf8(contents).ok()?.trim_start_matches('\u{feff}');
    Some(if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() })
}

fn warn_unless_module(folder: &Path, package: &[u8]) {
    let package = text(package).and_then(|text| serde_json::from_str::<Value>(&text).ok());
    if package.is_none_or(|package| package["type"] != "module") {
        let path = shell::short_path(&folder.join(PACKAGE_JSON));
        shell::warning(format_args!("Node needs `\"type\": \"module\"` in {path}"));
    }
}

/// The files in the places where we write. The folder may hold a whole site besides.
fn neighbours(folder: &Path, files: &Files) -> Result<Vec<String>> {
    let subfolders = files.keys().filter_map(|name| Some(name.split_once('/')?.0));
    let mut names = files_in(folder, WalkDir::new(folder).max_depth(1))?;
    for subfolder in subfolders.chain([SNIPPETS]).collect::<BTreeSet<_>>() {
        names.extend(files_in(folder, WalkDir::new(folder.join(subfolder)))?);
    }
    Ok(names)
}

/// The files that a walk finds, named as in [`Files`]. A folder that does not exist has none.
pub fn files_in(base: &Path, walk: WalkDir) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in walk.min_depth(1).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let name = entry.path().strip_prefix(base)?.to_str();
                names.extend(name.map(|name| name.replace(MAIN_SEPARATOR, "/")));
            }
            Err(error) if error.io_error().map(io::Error::kind) != Some(ErrorKind::NotFound) => {
                bail!("could not use {} as a folder: {error}", base.display());
            }
            _ => {}
        }
    }
    Ok(names)
}
