//! The tools' views, as MCP Apps' `ui://` resources.

use futures_util::future::BoxFuture;
use rmcp::model::{CacheScope, ReadResourceResult, Resource, ServerCapabilities};
use serde_json::{Value, json};
use webmcp_tool_core::description::ToolDescription;
use webmcp_tool_core::view::{self, Bindings, EXTENSION, MIME_TYPE};

use crate::host::server::served::Served;
use crate::toolset::catalog::Catalog;
use crate::toolset::js;

/// The views of a toolset in an rmcp server of your own, from [`Views::merge`].
///
/// A router holds only tools, so your `ServerHandler` must pass on the rest: call [`declare`](Self::declare)
/// in `get_info`, [`list`](Self::list) in `list_resources` and [`read`](Self::read) in `read_resource`.
#[derive(Clone)]
#[must_use = "hosts find no view until your handler's `read_resource` calls `read`"]
pub struct Views {
    pub(super) catalog: &'static Catalog,
    /// The request whose tools these are. Without one, all are offered.
    pub(super) served: Option<Served>,
}

impl Views {
    pub(super) fn of(served: &Served) -> Self {
        Self { catalog: served.host.catalog, served: Some(served.clone()) }
    }

    /// Adds resources and the extension, if a tool has a view.
    pub fn declare(&self, capabilities: &mut ServerCapabilities) {
        if self.catalog.has_views() {
            capabilities.resources.get_or_insert_default();
            capabilities
                .extensions
                .get_or_insert_default()
                .entry(EXTENSION.to_owned())
                .or_default();
        }
    }

    /// The views, for the first page of `resources/list`.
    #[must_use]
    pub fn list(&self) -> Vec<Resource> {
        let listed = |tool: &ToolDescription| {
            Resource::new(view::uri(&tool.name), &*tool.name).with_mime_type(MIME_TYPE)
        };
        self.tools().map(listed).collect()
    }

    /// The answer to `resources/read`, if `uri` is one of the views.
    #[must_use]
    pub fn read(&self, uri: &str) -> Option<ReadResourceResult> {
        let tool = self.tools().find(|tool| view::uri(&tool.name) == uri)?;
        let Catalog { description, definitions, .. } = self.catalog;
        let bindings = Bindings {
            runtime: js::for_views(),
            types: &definitions.types,
            defs: &definitions.defs,
            tools: description.tools.iter().zip(&definitions.tools).collect(),
            is_offered: &|name| self.is_offered(name),
        };
        let contents = serde_json::from_value(json!(bindings.resource(tool)?));
        let result = ReadResourceResult::new(vec![contents.expect("a view is a text resource")]);
        // The bindings in it depend on who asks.
        Some(result.with_cache_scope(CacheScope::Private))
    }

    fn tools(&self) -> impl Iterator<Item = &'static ToolDescription> {
        let all = self.catalog.description.tools.iter();
        all.filter(|tool| tool.view.is_some() && self.is_offered(&tool.name))
    }

    fn is_offered(&self, tool: &str) -> bool {
        self.served.as_ref().is_none_or(|served| served.tool(tool).is_ok())
    }
}

/// Where the result of a tool that has a view says which call it answers.
const CALL_KEY: &str = "webmcp-tool/call";

/// With the largest result, a message still fits the official client's 10 MiB.
const LARGEST_STAMP: usize = 512 << 10;

/// An entry for the result's `_meta`. A host gives a view the arguments as the model wrote them, but
/// only the repaired ones are sure to have the types that TypeScript says.
pub(super) fn stamp(
    served: &Served,
    name: &str,
    arguments: &str,
) -> Option<BoxFuture<'static, (String, Value)>> {
    let catalog = served.host.catalog;
    catalog.description.tools[catalog.find(name)?].view.as_ref()?;
    let (tool, arguments) = (served.tool(name).ok()?, arguments.to_owned());
    Some(Box::pin(async move {
        let mut call = json!({ "name": tool.description.name });
        let checked = tool.check(arguments).await.ok().filter(|it| it.len() <= LARGEST_STAMP);
        if let Some(arguments) = checked.and_then(|it| it.parse::<Value>().ok()) {
            call["arguments"] = arguments;
        }
        (CALL_KEY.to_owned(), call)
    }))
}
