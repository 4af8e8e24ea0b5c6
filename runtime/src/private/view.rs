//! The options `view` and `view_only`. Only a tool that has one links this.

use webmcp_tool_core::description::ToolDescription;

use crate::View;

/// Only servers and the CLI read a view, so a module for a page leaves it out.
pub const fn if_served(view: View) -> Option<View> {
    if cfg!(any(feature = "describe", not(target_family = "wasm"))) { Some(view) } else { None }
}

pub fn add_view(tool: &mut ToolDescription, view: Option<View>) {
    tool.view = view.map(|view| Box::new(view.describe()));
}

/// Adds keys to `_meta.ui`. A `meta` that is no object stays as it is, and is refused later.
pub fn add_ui(tool: &mut ToolDescription, ui: &str) {
    if let Ok(meta) = webmcp_tool_core::description::with_ui(tool.meta.as_deref(), ui) {
        tool.meta = Some(serde_json::Value::from(meta).to_string().into());
    }
}
