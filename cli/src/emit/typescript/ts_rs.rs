//! Writes `ts-rs.ts`, in which tsc fails wherever a type from ts-rs differs from what is sent.
//!
//! It is no declaration file, because `skipLibCheck` would hide its errors.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use unicode_ident::is_xid_continue;
use webmcp_tool_core::description::Counterpart;
use webmcp_tool_core::schema::{self, View};

use super::print::Printer;
use super::read::Reader;
use super::syntax::{Type, User};
use super::text::{comment, literal, pascal_case, type_name};
use super::{Aliases, Names, text};
use crate::model::Toolset;

pub const FILE: &str = "ts-rs.ts";

const PRELUDE: &str = "\
// An error here means that a type exported by ts-rs differs from what serde reads or writes.
// What is really sent is declared at the end.

export type fits<Sent extends Taken, Taken> = Sent;
";

/// `None` if no tool has a type that ts-rs exports. `root` is the package's folder.
pub fn assertions(toolsets: &[Toolset], root: &Path, out_dir: &Path) -> Result<Option<String>> {
    let mut aliases = Vec::new();
    let mut checks: Vec<(User, &Counterpart, Type)> = Vec::new();
    let mut seen = HashSet::new();
    for toolset in toolsets {
        for tool in &toolset.tools {
            for it in &tool.counterparts {
                let view = if it.parameter.is_some() { View::Input } else { View::Output };
                // The tool's own schemas are sound by now, so a type whose schema is not must be one
                // that an attribute replaces, and is not what is sent.
                if seen.insert((it.parameter.is_some(), &it.expression, &it.imports))
                    && let Ok((shape, types)) = schema::read(&it.schema, view)
                {
                    let user = User {
                        toolset: pascal_case(&toolset.description.name),
                        member: pascal_case(&tool.description.key),
                    };
                    let ours = Reader::new(&types, &mut aliases).root(&shape, view, &user);
                    checks.push((user, it, ours));
                }
            }
        }
    }
    if checks.is_empty() {
        return Ok(None);
    }

    // `Array` is how ts-rs writes a list, so it must keep its meaning.
    let types = checks.iter_mut().map(|(.., ours)| ours);
    let aliases = Aliases::resolve(aliases, types, &["Array".to_owned()], &Names::new());
    let mut items = vec![PRELUDE.to_owned()];
    for (User { toolset, member }, counterpart, ours) in &checks {
        let theirs = with_imports(counterpart, root, out_dir)?;
        let ours = Printer { names: &aliases.names, is_input: false }.inline(ours);
        let (place, sent, taken, docs) = match &counterpart.parameter {
            Some(name) => (type_name(name), theirs, ours, "is accepted as an argument"),
            None => ("Return".to_owned(), ours, theirs, "describes every result"),
        };
        let docs = comment(&format!("ts-rs's `{}` {docs}.", counterpart.expression));
        let (sent, taken) = (text::hang(&sent), text::hang(&taken));
        let name = format!("{}_{member}_{place}", type_name(toolset));
        items.push(format!("{docs}export type {name} = fits<\n  {sent},\n  {taken}\n>;\n"));
    }
    items.extend(aliases.declarations());
    Ok(Some(items.join("\n")))
}

/// Turns `Array<Note>` into `Array<import("../bindings/Note.js").Note>`.
fn with_imports(counterpart: &Counterpart, root: &Path, out_dir: &Path) -> Result<String> {
    let is_in_name = |c| is_xid_continue(c) || c == '$';
    let mut text = String::new();
    for piece in counterpart.expression.split_inclusive(|c| !is_in_name(c)) {
        let word = piece.trim_end_matches(|c| !is_in_name(c));
        if let Some(import) = counterpart.imports.iter().find(|import| import.name == word) {
            let specifier = specifier(&root.join(&import.file).with_extension("js"), out_dir)?;
            text += &format!("import({}).", literal(&specifier.into()));
        }
        text += piece;
    }
    Ok(text)
}

fn specifier(file: &Path, out_dir: &Path) -> Result<String> {
    let relative = pathdiff::diff_paths(normalized(file), normalized(out_dir))
        .with_context(|| format!("no relative path leads to {}", file.display()))?;
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let dot = if relative.starts_with("..") { "" } else { "./" };
    Ok(format!("{dot}{}", parts.join("/")))
}

/// Resolves `..` without the file system, since neither place need exist yet.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
