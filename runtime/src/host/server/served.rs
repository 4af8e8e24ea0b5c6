//! A toolset that is ready to be served, and what one request sees of it.

use std::sync::Arc;

use rmcp::model::Tool;
use serde::Deserialize as _;

use super::blocking::Job;
use super::{ServeError, images};
use crate::call::Outcome;
use crate::call::{CANCELLED, Callable, Resources, Started};
use crate::toolset::catalog::Catalog;
use crate::{Call, Provided, Servable, ToolError};
use webmcp_tool_core::description::{ToolDescription, ToolsetDescription};
use webmcp_tool_core::schema::Definition;

/// A toolset whose definitions have been checked.
#[derive(Clone)]
pub(crate) struct Host<T> {
    toolset: T,
    catalog: &'static Catalog,
    tools: Arc<[McpTool]>,
}

/// What MCP needs to know about a tool, worked out once.
struct McpTool {
    tool: Tool,
    has_images: bool,
}

impl<T: Servable> Host<T> {
    pub fn new(toolset: T) -> Result<Self, ServeError> {
        let catalog = Catalog::of(T::ERASED)?;
        let mcp = |definition: &Definition| McpTool {
            tool: Tool::deserialize(&definition.tool).expect("a definition is an MCP tool"),
            has_images: images::declared_in(&definition.output, &catalog.definitions.types),
        };
        Ok(Self { toolset, catalog, tools: catalog.definitions.tools.iter().map(mcp).collect() })
    }

    pub fn listed(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(|mcp| &mcp.tool)
    }

    pub fn serve(&self, provided: Provided<T::Provided>) -> Served {
        let toolset = self.toolset.clone();
        Served {
            catalog: self.catalog,
            tools: Arc::clone(&self.tools),
            rules: Vec::new(),
            start: Arc::new(move |call, begin| {
                begin(crate::toolset::resources(&toolset, &provided, call))
            }),
        }
    }
}

type Start = dyn Fn(&Call, &dyn Fn(Resources<'_>) -> Started) -> Started + Send + Sync;
type IsVisible = dyn Fn(&str) -> bool + Send + Sync;

/// The tools with their state and their provided value.
#[derive(Clone)]
pub(crate) struct Served {
    catalog: &'static Catalog,
    tools: Arc<[McpTool]>,
    rules: Vec<Arc<IsVisible>>,
    start: Arc<Start>,
}

impl Served {
    pub fn only(mut self, is_visible: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(is_visible));
        self
    }

    fn is_visible(&self, name: &str) -> bool {
        self.rules.iter().all(|is_visible| is_visible(name))
    }

    pub fn listed(&self) -> impl Iterator<Item = &Tool> {
        let tools = self.tools.iter().map(|mcp| &mcp.tool);
        tools.filter(|tool| self.is_visible(&tool.name))
    }

    /// The only way to a tool. The error is the same for a hidden one as for none.
    pub fn tool(&self, name: &str) -> Result<ServedTool, String> {
        let found = self.catalog.find(name).filter(|_| self.is_visible(name));
        let index = found.ok_or_else(|| format!("There is no tool named {name:?}."))?;
        Ok(ServedTool {
            description: &self.catalog.description.tools[index],
            definition: &self.catalog.definitions.tools[index],
            has_images: self.tools[index].has_images,
            callable: self.catalog.callable(index),
            start: Arc::clone(&self.start),
        })
    }

    pub fn toolset(&self) -> &'static ToolsetDescription {
        &self.catalog.description
    }

    /// Of the crate that declares the toolset.
    pub fn version(&self) -> &'static str {
        self.catalog.toolset.describer().version.unwrap_or("0.0.0")
    }

    /// What the checker says of arguments past the limit.
    pub fn too_large(&self) -> ToolError {
        self.catalog.toolset.limits.too_large()
    }
}

pub(crate) struct ServedTool {
    pub description: &'static ToolDescription,
    pub definition: &'static Definition,
    pub has_images: bool,
    callable: Callable,
    start: Arc<Start>,
}

impl ServedTool {
    pub(super) fn check(&self, arguments: String) -> Job<Outcome> {
        let (callable, start) = (self.callable, Arc::clone(&self.start));
        Box::pin(async move {
            match start(&Call::default(), &|it| Started::Done(callable.check(&arguments, it))) {
                Started::Done(outcome) => outcome,
                _ => unreachable!(),
            }
        })
    }

    pub(super) fn start(&self, arguments: String, call: Call) -> Job<Outcome> {
        let (callable, start) = (self.callable, Arc::clone(&self.start));
        Box::pin(async move {
            // It may have waited long for a thread.
            if call.is_cancelled() {
                return Err(ToolError::new(CANCELLED));
            }
            let future = match start(&call, &|it| callable.start(&arguments, it)) {
                Started::Done(outcome) => return outcome,
                Started::Send(future) => future,
                Started::Local(_) => unreachable!("`Servable` requires every future to be `Send`"),
            };
            drop(arguments);
            future.await
        })
    }
}
