//! `tools/list` as one request sees it, with the choices that the arguments have now.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::model::Tool;
use serde_json::Value;

use crate::host::server::served::{Served, ServedTool};

pub(super) async fn current(served: &Served) -> Vec<Tool> {
    let mut listed = Vec::new();
    for tool in Vec::from_iter(served.tools()) {
        listed.push(with_choices(&tool).await);
    }
    listed
}

async fn with_choices(tool: &ServedTool) -> Tool {
    let mut listing = tool.mcp().listing.clone();
    let choices: HashMap<String, Value> =
        serde_json::from_str(&tool.choices().await).unwrap_or_default();
    for (argument, values) in choices {
        let mut text = &mut Arc::make_mut(&mut listing.input_schema)["properties"][argument];
        while let Some(inner) =
            ["/items", "/anyOf/0"].into_iter().find(|it| text.pointer(it).is_some())
        {
            text = text.pointer_mut(inner).expect("it was just found");
        }
        text["enum"] = values;
    }
    listing
}

/// Waits until the list is no longer `known`, and gives the new one.
pub(super) async fn changed_from(served: &Served, known: &[Tool]) -> Vec<Tool> {
    loop {
        let (state, elsewhere) = (served.host.written().next(), served.host.wrote.next());
        let listed = current(served).await;
        if listed != known {
            return listed;
        }
        tokio::select! {
            () = state => {}
            () = elsewhere => {}
        }
    }
}
