//! The files of a package that its author may edit. What they leave alone follows the crate, so the
//! folder keeps a record of what we last wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::BINDINGS;
use super::start::{self, SCRIPT};
use crate::cargo::project::Project;
use crate::emit::bindings::WASM;
use crate::model::digest;
use crate::output::{self, Change};
use crate::shell;

const MANIFEST: &str = "package.json";
const RECORD: &str = ".generated.json";

const SDK: (&str, &str) = ("@modelcontextprotocol/server", "~2.6.0");

const NODE: &str = ">=26";

type Object = Map<String, Value>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    toolset: Option<String>,
    manifest: Object,
    /// The digests of the other files.
    files: BTreeMap<String, String>,
}

pub struct Folder {
    pub path: PathBuf,
    record: Record,
    manifest: Option<Object>,
}

impl Folder {
    pub fn read(path: PathBuf) -> Result<Self> {
        let (record, manifest) = (read_json(&path, RECORD)?, read_json(&path, MANIFEST)?);
        Ok(Self { record: record.unwrap_or_default(), manifest, path })
    }

    /// The one that our script served last time.
    pub fn toolset(&self) -> Option<&str> {
        self.record.toolset.as_deref()
    }

    /// Whether the author has written or edited this file.
    pub fn is_authors(&self, name: &str) -> Result<bool> {
        let contents = output::read(&self.path, name)?;
        Ok(contents.is_some_and(|it| self.record.files.get(name) != Some(&text_digest(&it))))
    }

    pub fn changes(&self, project: &Project, toolset: Option<&str>) -> Result<Vec<Change>> {
        let ours = manifest(project);
        let merged = match &self.manifest {
            Some(theirs) => merge(&self.record.manifest, theirs, &ours),
            None => ours.clone(),
        };
        let mut files = licenses(project)?;
        files.push(("README.md".to_owned(), readme(&merged).into()));
        files.extend(toolset.map(|it| (SCRIPT.to_owned(), start::script(it, "").into())));

        let mut record =
            Record { toolset: toolset.map(Into::into), manifest: ours, ..Record::default() };
        let mut wanted = Vec::new();
        for (name, contents) in files {
            record.files.insert(name.clone(), text_digest(&contents));
            if !self.is_authors(&name)? {
                wanted.push((name, contents));
            }
        }
        if self.manifest.as_ref() != Some(&merged) {
            wanted.push((MANIFEST.to_owned(), to_json(&merged)));
        }
        wanted.push((RECORD.to_owned(), to_json(&record)));

        let mut changes = Vec::new();
        for (name, new) in wanted {
            let old = output::read(&self.path, &name)?;
            if old.as_deref().map(text_digest) != Some(text_digest(&new)) {
                changes.push(Change { name, old, new: Some(new) });
            }
        }
        Ok(changes)
    }
}

/// Takes from `ours` each value that the author has left as it was in `base`.
fn merge(base: &Object, theirs: &Object, ours: &Object) -> Object {
    let (mut merged, empty) = (theirs.clone(), Object::new());
    for key in ours.keys().chain(base.keys()) {
        let value = match (base.get(key), theirs.get(key), ours.get(key)) {
            (base, theirs, ours) if base == theirs => ours.cloned(),
            (base, Some(Value::Object(theirs)), Some(Value::Object(ours))) => {
                Some(merge(base.and_then(Value::as_object).unwrap_or(&empty), theirs, ours).into())
            }
            (_, theirs, _) => theirs.cloned(),
        };
        match value {
            Some(value) => merged.insert(key.clone(), value),
            None => merged.shift_remove(key),
        };
    }
    merged
}

fn manifest(project: &Project) -> Object {
    let package = &project.package;
    // npm takes neither capitals nor a first underscore.
    let name = package.name.trim_start_matches('_').to_lowercase();
    let path = |file: &str| format!("./{BINDINGS}/{file}");
    let mut exports = json!({
        ".": { "types": path("webmcp.d.ts"), "workerd": path("workerd.js"), "default": path("webmcp.js") },
        "./stdio": path("stdio.js"),
        "./fetch": path("fetch.js"),
        "./form": path("form.js"),
        "./tools.wasm": path(WASM),
        "./package.json": "./package.json",
    });
    if project.settings.react {
        exports["./react"] = path("react.js").into();
    }
    let fields = [
        ("name", json!(name)),
        ("version", json!(package.version)),
        ("description", json!(package.description)),
        ("keywords", json!(Some(&package.keywords).filter(|it| !it.is_empty()))),
        ("license", json!(package.license)),
        ("homepage", json!(package.homepage)),
        (
            "repository",
            json!(package.repository.as_ref().map(|url| json!({ "type": "git", "url": url }))),
        ),
        ("type", json!("module")),
        ("bin", json!({ name: SCRIPT })),
        ("exports", exports),
        ("files", json!(["*.js", "*.mjs", "LICENSE*", BINDINGS])),
        ("engines", json!({ "node": NODE })),
        ("dependencies", json!({ SDK.0: SDK.1 })),
    ];
    fields.into_iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.into(), it)).collect()
}

fn readme(manifest: &Object) -> String {
    let text = |key| manifest.get(key).and_then(Value::as_str);
    let name = text("name").unwrap_or_default();
    let description = text("description").unwrap_or("An MCP server.").trim();
    let client = json!({ "mcpServers": { name: { "command": "npx", "args": ["-y", name] } } });
    format!("# {name}\n\n{description}\n\nAdd it to your MCP client:\n\n```json\n{client:#}\n```\n")
}

fn licenses(project: &Project) -> Result<Vec<(String, Vec<u8>)>> {
    let mut licenses = Vec::new();
    for entry in fs::read_dir(&project.root)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.starts_with("LICENSE") && project.root.join(&name).is_file() {
            licenses.extend(output::read(&project.root, &name)?.map(|contents| (name, contents)));
        }
    }
    Ok(licenses)
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<Option<T>> {
    let parse = |contents: Vec<u8>| {
        Ok::<_, anyhow::Error>(serde_json::from_str(
            &output::text(&contents).context("it is not UTF-8")?,
        )?)
    };
    let parsed = output::read(folder, name)?.map(parse).transpose();
    parsed.with_context(|| format!("could not read {}", shell::short_path(&folder.join(name))))
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    format!("{:#}\n", json!(value)).into()
}

/// The same with or without what git or an editor on Windows may have added.
fn text_digest(contents: &[u8]) -> String {
    output::text(contents).map_or_else(|| digest(contents), |text| digest(text.as_bytes()))
}
