//! What ChatGPT asks of the tools of an MCP App, which are those of a toolset that has a view.

use serde_json::Value;

use super::rules::Subject;
use crate::model::Tool;

pub fn missing_app_hint(Subject { written, toolset, .. }: &Subject) -> Vec<String> {
    let hints = written.description.hints;
    let required = [
        ("read_only", hints.read_only),
        ("destructive", hints.destructive),
        ("open_world", hints.open_world),
    ];
    let missing = required.iter().filter(|it| it.1.is_none()).map(|it| format!("`{}`", it.0));
    let missing = Vec::from_iter(missing).join(", ");
    let is_refused = !missing.is_empty() && toolset.tools.iter().any(Tool::has_view);
    Vec::from_iter(
        is_refused.then(|| format!("ChatGPT requires an app's tools to state {missing}")),
    )
}

pub fn missing_app_domain(tool: &Subject) -> Vec<String> {
    let meta = tool.written.description.view.as_deref().and_then(|view| view.resource_meta().ok());
    let is_refused = meta.is_some_and(|meta| !Value::from(meta)["ui"]["domain"].is_string());
    Vec::from_iter(is_refused.then(|| "an app submitted to ChatGPT needs a domain".to_owned()))
}
