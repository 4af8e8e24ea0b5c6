//! `webmcp.json`: the tools as agents see them, and the toolsets that they belong to.

use std::collections::{HashMap, HashSet};
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webmcp_tool_core::schema::{Joined, exact};

use crate::model::{Tool, Toolset};
use crate::shell::failure;

/// Raised only when a reader of the old format would misread the new one.
pub const FORMAT: u64 = 1;

pub const FILE: &str = "webmcp.json";

/// The same, with each tool as OpenAI's strict mode takes it.
pub const STRICT_FILE: &str = "webmcp.openai.json";

pub const GENERATOR: &str = "cargo-webmcp";

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest<T = Value> {
    pub format: u64,
    #[serde(default)]
    pub generator: String,
    /// As in MCP's `tools/list`. No name comes twice.
    pub tools: Vec<T>,
    #[serde(default = "Vec::new")]
    pub toolsets: Vec<ToolsetEntry<T>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ToolsetEntry<T = Value> {
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Its tools need a value from their host, so only a server can run them.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub provided: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<StateEntry>,
    pub tools: Vec<Member<T>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StateEntry {
    pub has_default: bool,
    pub checkpointed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Value>,
}

/// A tool's place in a toolset.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member<T = Value> {
    pub name: String,
    pub key: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub confirm: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub needs_handler: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scopes: Option<Vec<String>>,
    /// Of `error.data`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_schema: Option<Value>,
    /// Present when an earlier toolset has taken the name in [`Manifest::tools`] for another tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<T>,
}

impl<'a> Manifest<Joined<'a>> {
    pub fn of(toolsets: &'a [Toolset]) -> Self {
        Self::with_definitions(toolsets, Toolset::joined)
    }
}

impl<T: PartialEq + Serialize> Manifest<T> {
    /// A manifest that advertises the tools in another form.
    pub fn with_definitions<'a>(
        toolsets: &'a [Toolset],
        mut define: impl FnMut(&'a Toolset, &'a Tool) -> T,
    ) -> Self {
        let mut tools = Vec::new();
        let mut positions = HashMap::new();
        let mut member = |toolset: &'a Toolset, tool: &'a Tool| {
            let described = &tool.description;
            let mut definition = Some(define(toolset, tool));
            let position = *positions.entry(described.name.clone()).or_insert_with(|| {
                tools.extend(definition.take());
                tools.len() - 1
            });
            Member {
                name: described.name.to_string(),
                key: described.key.to_string(),
                confirm: described.confirm,
                needs_handler: described.needs_handler,
                timeout_ms: described.timeout_ms,
                scopes: described
                    .scopes
                    .as_ref()
                    .map(|all| all.iter().map(|it| it.to_string()).collect()),
                error_schema: tool.definition.error.as_ref().map(|it| exact(it, &toolset.types)),
                definition: definition.filter(|it| tools[position] != *it),
            }
        };
        let entry = |toolset: &'a Toolset| ToolsetEntry {
            name: toolset.description.name.clone(),
            description: toolset.description.docs.clone(),
            provided: toolset.description.provided.is_some(),
            state: toolset.description.state.as_ref().map(|state| StateEntry {
                has_default: state.has_default,
                checkpointed: state.checkpointed,
                input_schema: toolset.state.as_ref().map(|it| exact(&it.input, &toolset.types)),
            }),
            tools: toolset.tools.iter().map(|tool| member(toolset, tool)).collect(),
        };
        let toolsets = toolsets.iter().map(entry).collect();
        Self { format: FORMAT, generator: GENERATOR.to_owned(), tools, toolsets }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest has string keys") + "\n"
    }
}

impl Manifest {
    /// The definitions of one toolset's tools, in its order.
    pub fn tools_of<'a>(&'a self, toolset: &'a ToolsetEntry) -> Vec<&'a Value> {
        let listed: HashMap<_, _> =
            self.tools.iter().map(|tool| (tool["name"].as_str(), tool)).collect();
        let definition = |member: &'a Member| {
            member.definition.as_ref().or_else(|| listed.get(&Some(&*member.name)).copied())
        };
        toolset.tools.iter().filter_map(definition).collect()
    }

    fn validate(&self) -> Result<()> {
        let mut names = HashSet::new();
        for (index, tool) in self.tools.iter().enumerate() {
            let name = name_of(tool).with_context(|| format!("in `tools[{index}]`"))?;
            ensure!(names.insert(name), "`tools` has two tools named `{name}`");
        }
        for toolset in &self.toolsets {
            for Member { name, definition, .. } in &toolset.tools {
                let place = || format!("in `{name}` of the toolset `{}`", toolset.name);
                definition.as_ref().map(name_of).transpose().with_context(place)?;
                ensure!(
                    names.contains(name.as_str()),
                    "the toolset `{}` lists `{name}`, which is not in `tools`",
                    toolset.name
                );
            }
        }
        Ok(())
    }
}

/// The name of a well-formed tool.
fn name_of(tool: &Value) -> Result<&str> {
    let name = tool["name"].as_str().context("the tool has no `name`")?;
    ensure!(tool["inputSchema"].is_object(), "the `inputSchema` of `{name}` is not an object");
    for key in ["outputSchema", "annotations"] {
        let fits = tool[key].is_object() || tool[key].is_null();
        ensure!(fits, "the `{key}` of `{name}` is not an object");
    }
    Ok(name)
}

pub fn read(path: &Path) -> Result<Manifest> {
    let bytes =
        std::fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
    parse(&bytes, &path.display().to_string())
}

fn parse(bytes: &[u8], name: &str) -> Result<Manifest> {
    let damaged = |cause: anyhow::Error| {
        failure(
            format!("{name} is not a valid manifest: {cause:#}"),
            "give the webmcp.json that `cargo webmcp generate` wrote, unchanged",
        )
    };
    let Ok(text) = str::from_utf8(bytes) else {
        bail!(failure(
            format!("{name} is not UTF-8 text"),
            "save it as UTF-8; `>` in Windows PowerShell writes UTF-16",
        ));
    };
    let text = text.trim_start_matches('\u{feff}');
    let json: Value = serde_json::from_str(text).map_err(|cause| damaged(cause.into()))?;
    match json["format"].as_u64() {
        Some(FORMAT) => {}
        Some(newer) if newer > FORMAT => bail!(failure(
            format!("{name} has the newer format {newer}; this cargo-webmcp reads format {FORMAT}"),
            "update cargo-webmcp",
        )),
        _ => return Err(damaged(anyhow!("it does not say `\"format\": {FORMAT}`"))),
    }
    // From the text, so that an error has a line and a column.
    let manifest: Manifest = serde_json::from_str(text).map_err(|cause| damaged(cause.into()))?;
    manifest.validate().map_err(damaged)?;
    Ok(manifest)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_RESETS: &str = r#"{
        "format": 1,
        "addedLater": true,
        "tools": [{ "name": "reset", "description": "Board", "inputSchema": {} }],
        "toolsets": [
            { "name": "Board", "tools": [{ "name": "reset", "key": "reset" }] },
            { "name": "Clock", "tools": [{ "name": "reset", "key": "reset", "definition":
                { "name": "reset", "description": "Clock", "inputSchema": {} } }] }
        ]
    }"#;

    #[test]
    fn each_toolset_gets_its_own_tool_whatever_the_line_ends() {
        let text = format!("\u{feff}{}", TWO_RESETS.replace('\n', "\r\n"));
        let manifest = parse(text.as_bytes(), "old.json").unwrap();
        assert_eq!(manifest.toolsets.len(), 2);
        for toolset in &manifest.toolsets {
            assert_eq!(manifest.tools_of(toolset)[0]["description"], *toolset.name);
        }
    }

    #[test]
    fn damage_is_named() {
        let tool = r#"{"name":"a","inputSchema":{}}"#;
        let twice = format!(r#"{{"format":1,"tools":[{tool},{tool}]}}"#);
        let dangling = TWO_RESETS.replacen(r#""name": "reset""#, r#""name": "other""#, 1);
        let cases: [(&[u8], &str); 9] = [
            (b"", "EOF while parsing"),
            (b"\xff\xfe{\0}\0", "not UTF-8"),
            (b"[]", r#"does not say `"format": 1`"#),
            (br#"{"format":2,"tools":7}"#, "newer format 2"),
            (br#"{"format":1}"#, "missing field `tools`"),
            (br#"{"format":1,"tools":[3]}"#, "`tools[0]`: the tool has no `name`"),
            (br#"{"format":1,"tools":[{"name":"a"}]}"#, "`inputSchema` of `a`"),
            (twice.as_bytes(), "two tools named `a`"),
            (dangling.as_bytes(), "lists `reset`, which is not in `tools`"),
        ];
        for (bytes, expected) in cases {
            let message = parse(bytes, "old.json").unwrap_err().to_string();
            assert!(message.starts_with("old.json ") && message.contains(expected), "{message}");
        }
    }
}
