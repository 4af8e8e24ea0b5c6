//! A toolset's definitions and plan, worked out once per process.

use std::fmt::{self, Debug, Display};
use std::sync::{Mutex, PoisonError};

use webmcp_tool_core::description::ToolsetDescription;
use webmcp_tool_core::schema::{self, Definitions, Fault};

use super::describe::SchemaMaker;
use crate::api::{ErrorKind, ToolError};
use crate::call::{Callable, ErasedToolset};

/// `definitions.tools` and `description.tools` are in the order of `toolset!`.
pub(crate) struct Catalog {
    pub(crate) toolset: &'static ErasedToolset,
    pub(crate) description: ToolsetDescription,
    pub(crate) definitions: Definitions,
    /// Indexes of the tools, sorted by name.
    by_name: Vec<usize>,
}

impl Catalog {
    pub(crate) fn of(toolset: &'static ErasedToolset) -> Result<&'static Self, DefinitionError> {
        static BUILT: Mutex<Vec<&Catalog>> = Mutex::new(Vec::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let known = built.iter().copied().find(|catalog| std::ptr::eq(catalog.toolset, toolset));
        let catalog = known.unwrap_or_else(|| {
            let catalog = &*Box::leak(Box::new(Self::build(toolset)));
            built.push(catalog);
            catalog
        });
        if catalog.definitions.faults.is_empty() { Ok(catalog) } else { Err(catalog.error()) }
    }

    fn build(toolset: &'static ErasedToolset) -> Self {
        let description = toolset.describe();
        let (tools, mut maker) = (description.tools.iter().enumerate(), SchemaMaker::new(toolset));
        let definitions = schema::define(
            tools.map(|(index, tool)| (index, tool, maker.schemas(index as u32))),
            None,
            &description.ignored_keys,
        );
        #[cfg(not(target_family = "wasm"))]
        let definitions = {
            let faults = webmcp_tool_core::view::faults(&description).chain(definitions.faults);
            Definitions { faults: faults.collect(), ..definitions }
        };
        let mut by_name: Vec<usize> = (0..toolset.tools.len()).collect();
        by_name.sort_unstable_by_key(|&index| sort_key(&description.tools[index].name));
        Self { toolset, description, definitions, by_name }
    }

    fn error(&self) -> DefinitionError {
        let line = |Fault { tool, problem }: &Fault| {
            let tool = &self.description.tools[(*tool)?];
            Some(format!(
                "tool `{}` ({}:{}): {problem}",
                tool.name, tool.location.file, tool.location.line
            ))
        };
        DefinitionError(
            self.definitions.faults.iter().filter_map(line).collect::<Vec<_>>().join("\n"),
        )
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let key_of = |&index: &usize| sort_key(&self.description.tools[index].name);
        let found = self.by_name.binary_search_by_key(&sort_key(name), key_of);
        Some(self.by_name[found.ok()?])
    }

    #[cfg(all(feature = "mcp", not(target_family = "wasm")))]
    pub(crate) fn has_views(&self) -> bool {
        self.description.tools.iter().any(|tool| tool.view.is_some())
    }

    pub(crate) fn callable(&'static self, index: usize) -> Callable {
        Callable::new(self.toolset, &self.definitions.plan, index)
    }
}

/// Each call looks up its tool several times, and lengths are quicker to compare than letters.
fn sort_key(name: &str) -> (usize, &str) {
    (name.len(), name)
}

pub(crate) fn unknown(name: &str) -> ToolError {
    let name = webmcp_tool_core::json::shorten(name, 200);
    ToolError::new(format!("There is no tool named {name:?}.")).with_kind(ErrorKind::Unavailable)
}

/// A tool's schema cannot be enforced. The text names each tool, field
/// and fix.
#[derive(Clone)]
pub struct DefinitionError(String);

impl Display for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

// `main` and `unwrap` print this, and the person needs the lines rather than their escapes.
impl Debug for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for DefinitionError {}

impl From<DefinitionError> for ToolError {
    fn from(error: DefinitionError) -> Self {
        Self::new(error.0)
    }
}
