//! `webmcp.names.json`: the name that each type was exported under.
//!
//! Which of two `Item`s came first cannot be told from the code, and imports rely on it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::text::type_name;
use crate::emit::manifest::GENERATOR;
use crate::shell::{self, failure};

pub const FILE: &str = "webmcp.names.json";

/// By origin, as in `Alias::origins`.
pub type Names = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct Stored {
    generator: String,
    names: Names,
}

/// A type's id in words that every compiler agrees on. For a type argument that has no schema,
/// schemars takes `type_name`, which may show lifetimes and the private modules of std.
pub fn origin(id: &str) -> String {
    let id = id.replace("<'_>", "").replace("'_, ", "").replace("'_ ", "");
    let (name, arguments) = id.split_at(id.find('<').unwrap_or(id.len()));
    let is_foreign = |path: &str| {
        ["alloc::", "core::", "std::", "schemars::"].iter().any(|it| path.starts_with(it))
    };
    let paths = arguments.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let shortened = paths.map(|path| match path.rsplit_once("::") {
        Some((_, last)) if is_foreign(path) => last,
        _ => path,
    });
    [name].into_iter().chain(shortened).collect()
}

/// A folder without the file has no names to keep.
pub fn read(out_dir: &Path) -> Result<Names> {
    let path = out_dir.join(FILE);
    let text = match std::fs::read_to_string(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Names::new());
        }
        read => read.with_context(|| format!("could not read {}", path.display()))?,
    };
    let damaged = |cause: String| {
        let message = format!("{} is damaged: {cause}", shell::short_path(&path));
        failure(message, "restore it, or delete it to have every type named afresh")
    };
    let stored: Stored = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| damaged(cause.to_string()))?;
    match stored.names.values().find(|name| type_name(name) != **name) {
        Some(name) => Err(damaged(format!("{name:?} is not a name in PascalCase"))),
        None => Ok(stored.names),
    }
}

pub fn to_json(names: Names) -> String {
    let stored = Stored { generator: GENERATOR.to_owned(), names };
    serde_json::to_string_pretty(&stored).expect("the keys are strings") + "\n"
}
