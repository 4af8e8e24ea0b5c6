//! All that the page needs of a toolset, with nothing of what worked it out.

use std::any::TypeId;
use std::cell::RefCell;

use serde_json::{Value, json};
use webmcp_tool_core::plan::Plan;

use super::host;
use crate::call::{Callable, ErasedToolset};
use crate::toolset::catalog::Catalog;
use crate::{DefinitionError, ToolError, Toolset};

pub struct Prepared {
    pub(super) toolset: &'static ErasedToolset,
    pub(super) plan: &'static Plan,
    /// The tools as js/register.js takes them, in JSON.
    pub(super) listing: &'static str,
    pub(super) labels: &'static [Label],
}

/// What the hooks are told about a tool. `precompute!` takes its `Debug` form as Rust source.
#[derive(Debug)]
#[allow(missing_docs, reason = "it is only reached through `__private`")]
pub struct Label {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
}

pub(super) type Prepare = fn() -> Result<Prepared, ToolError>;

impl Prepared {
    pub(super) fn of<T: Toolset>() -> Result<&'static Self, ToolError> {
        #[cfg(feature = "precompute")]
        let prepare = || super::precompute::find(TypeId::of::<T>(), const { T::ERASED.name });
        #[cfg(not(feature = "precompute"))]
        let prepare = || Self::in_page(T::ERASED);
        Self::once(TypeId::of::<T>(), prepare)
    }

    fn once(toolset: TypeId, prepare: Prepare) -> Result<&'static Self, ToolError> {
        thread_local! {
            static ALL: RefCell<Vec<(TypeId, &'static Prepared)>> = const { RefCell::new(Vec::new()) };
        }
        if let Some(known) = ALL.with_borrow(|all| Some(all.iter().find(|it| it.0 == toolset)?.1)) {
            return Ok(known);
        }
        let prepared = &*Box::leak(Box::new(prepare()?));
        ALL.with_borrow_mut(|all| all.push((toolset, prepared)));
        Ok(prepared)
    }

    pub(super) fn in_page(toolset: &'static ErasedToolset) -> Result<Self, ToolError> {
        host::link_questions();
        host::link_choices();
        Ok(Self::work_out(toolset)?)
    }

    /// This links schemars, the schema transforms and the pattern compiler.
    pub(super) fn work_out(toolset: &'static ErasedToolset) -> Result<Self, DefinitionError> {
        let catalog = Catalog::of(toolset)?;
        let labels = catalog.description.tools.iter().map(|tool| Label {
            name: &tool.name,
            title: tool.title.as_ref().unwrap_or(&tool.name),
            description: &tool.description,
        });
        Ok(Self {
            toolset,
            plan: &catalog.definitions.plan,
            listing: list(catalog).to_string().leak(),
            labels: labels.collect::<Vec<_>>().leak(),
        })
    }

    pub(super) fn callable(&self, tool: usize) -> Callable {
        Callable::new(self.toolset, self.plan, tool)
    }
}

fn list(catalog: &Catalog) -> Value {
    let tools = catalog.description.tools.iter().zip(&catalog.definitions.tools).enumerate();
    tools
        .map(|(index, (tool, definition))| {
            json!({
                "index": index,
                "key": tool.key,
                "definition": definition.listing.whole(&catalog.definitions.defs),
                "wrapped": definition.wrapped,
                "hasChoices": definition.has_choices,
                "maxResultBytes": catalog.description.max_result_bytes,
                "confirm": tool.confirm,
                "timeoutMs": tool.timeout_ms,
                "needsHandler": tool.needs_handler,
            })
        })
        .collect()
}
