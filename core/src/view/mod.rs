//! A tool's view, as the resource that MCP Apps hosts read.
//!
//! A view is one document that can load nothing. So the bindings are written into it here, from the
//! definitions that are being served. They cannot be stale, and compiling never needs them.

mod html;
mod script;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::description::{ResultForm, ToolDescription, ToolsetDescription, ViewDescription};
use crate::schema::{Definition, Defs, Fault, Problem, Types, bytes};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// Where a view finds what its server wrote into it. A view that has this word itself has a bundled
/// copy of runtime/js/app.js, which compares its definitions with those.
const GLOBAL: &str = "__webmcpView";

/// An item of the `contents` that `resources/read` gives.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub uri: String,
    pub mime_type: &'static str,
    pub text: String,
    #[serde(rename = "_meta")]
    pub meta: Map<String, Value>,
}

/// The attribute writes the same into the tool's `_meta`.
pub fn uri(tool: &str) -> String {
    format!("ui://{tool}/view.html")
}

/// What a view's bindings are made from.
pub struct Bindings<'a> {
    /// The names and contents of runtime/js, starting with the entry.
    pub runtime: Vec<(&'a str, &'a str)>,
    pub types: &'a Types,
    pub defs: &'a Defs,
    pub tools: Vec<(&'a ToolDescription, &'a Definition)>,
    /// Whether the reader may see the tool of this name.
    pub is_offered: &'a dyn Fn(&str) -> bool,
}

impl Bindings<'_> {
    /// The view of `tool`, if it has one.
    pub fn resource(&self, tool: &ToolDescription) -> Option<Resource> {
        let view = tool.view.as_deref()?;
        let source = source(view);
        let (mut text, mut is_imported) = (String::new(), false);
        let mut copied = 0;
        for range in html::tags(&source, "script").map(|it| it.contents) {
            for import in script::imports(&source[range.clone()]).filter(is_of_bindings) {
                text += &source[copied..range.start + import.range.start];
                text += &import.taking(&format!("globalThis.{GLOBAL}.bindings"));
                (copied, is_imported) = (range.start + import.range.end, true);
            }
        }
        text += &source[copied..];
        if is_imported || source.contains(GLOBAL) {
            let tools = self.tools.iter().filter_map(|(tool, it)| self.describe(tool, it, &source));
            let served = json!({ "opener": tool.name, "tools": Vec::from_iter(tools) });
            // As an object literal, a key `__proto__` would be lost.
            let mut code =
                format!("globalThis.{GLOBAL} = JSON.parse({});\n", json!(served.to_string()));
            if is_imported {
                code += &script::link(&self.runtime);
            }
            // Modules run once the document has been read, so after this.
            text = html::with_script(&text, "", &code);
        }
        let meta = view.resource_meta().unwrap_or_default();
        Some(Resource { uri: uri(&tool.name), mime_type: MIME_TYPE, text, meta })
    }

    /// A tool that the reader may not see is left out. If the view calls it, it keeps what a call
    /// needs, so that the server can refuse that.
    fn describe(&self, tool: &ToolDescription, it: &Definition, source: &str) -> Option<Value> {
        let definition = if (self.is_offered)(&tool.name) {
            it.listing.whole(self.defs)
        } else if script::uses_tool(source, &tool.key) {
            json!({ "name": tool.name, "annotations": it.listing.outline["annotations"] })
        } else {
            return None;
        };
        Some(json!({
            "key": tool.key,
            "wrapped": it.wrapped,
            "isContent": it.form == ResultForm::Content,
            "confirm": tool.confirm,
            "definition": definition,
            "bytes": bytes::places(&it.parts(), self.types),
        }))
    }
}

/// The document with its script, whatever the line ends and byte order marks that they were saved with.
fn source(ViewDescription { html, script, .. }: &ViewDescription) -> String {
    let [html, script] =
        [html, script].map(|it| it.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    if script.is_empty() { html } else { html::with_script(&html, r#" type="module""#, &script) }
}

fn is_of_bindings(import: &script::Import) -> bool {
    import.from.rsplit('/').next() == Some("webmcp.js")
}

/// What would leave a view blank in every host.
pub fn faults(toolset: &ToolsetDescription) -> impl Iterator<Item = Fault> {
    let views =
        toolset.tools.iter().enumerate().filter_map(|(at, it)| Some((at, it.view.as_ref()?)));
    views.flat_map(|(index, view)| Fault::each(Some(index), problems(view)))
}

fn problems(view: &ViewDescription) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |message: String, fix: &str| problems.push(Problem::new("", message, fix));
    if !view.html.contains('<') {
        add("its view is not HTML".into(), "write `View::new(include_str!(\"view.html\"))`");
    }
    if let Err(error) = view.resource_meta() {
        let fix = r##"write it as in `.meta(r#"{"example.com/key": 3}"#)`"##;
        add(format!("its view's `meta` is not a JSON object: {error}"), fix);
    }
    let source = source(view);
    // With a base a path can lead, and with an import map a name, to another origin.
    let has_base = html::tags(&source, "base").next().is_some();
    let has_map = html::tags(&source, "script").any(|it| it.attribute("type") == Some("importmap"));
    let mut refuse = |url: &str, fix| {
        if !has_base && !url.contains(':') && !url.starts_with("//") {
            add(format!("its view loads `{url}`, but a host gets only the one document"), fix);
        }
    };
    for tag in html::tags(&source, "script") {
        if let Some(url) = tag.attribute("src") {
            refuse(url, "remove the tag, and give the view `.script(include_str!(\"..\"))`");
        }
        let imports =
            script::leading_imports(&source[tag.contents]).filter(|it| !is_of_bindings(it));
        for import in imports.filter(|it| !has_map || it.from.starts_with(['.', '/'])) {
            refuse(import.from, "bundle the script into one file that imports only webmcp.js");
        }
    }
    let sheets = html::tags(&source, "link").filter(|it| it.attribute("rel") == Some("stylesheet"));
    for url in sheets.filter_map(|it| it.attribute("href")) {
        refuse(url, "put the rules in a `<style>` element");
    }
    problems
}
