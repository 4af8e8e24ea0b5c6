//! The traits that [`toolset!`](crate::toolset) implements.

#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub(crate) mod catalog;
#[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
mod describe;
#[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
pub(crate) mod schemas;

#[cfg(any(feature = "page", not(target_family = "wasm")))]
use self::catalog::{Catalog, DefinitionError};
use crate::call::{AnyState, ErasedToolset};
#[cfg(any(feature = "page", not(target_family = "wasm")))]
use crate::{
    api::{Call, Provided, ToolError},
    call::Resources,
};

/// Tools and their state, as [`toolset!`](crate::toolset) lists them. Clones share the state.
///
/// Its methods are for tests and for hosts of your own. They need a native target or the feature
/// `page`.
pub trait Toolset: Clone + 'static {
    /// The type after `with`, a tuple of them if there are several, or `()`.
    type Provided: 'static;

    #[doc(hidden)]
    const ERASED: &'static ErasedToolset;

    /// The `Shared<S>`.
    #[doc(hidden)]
    fn erased_state(&self) -> &dyn AnyState;

    /// Each tool as MCP's `tools/list` and `webmcp.json` give it.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    fn definitions() -> Result<Vec<serde_json::Value>, DefinitionError> {
        Ok(Catalog::of(Self::ERASED)?.definitions.tools.iter().map(|it| it.tool.clone()).collect())
    }

    /// Checks `arguments`, runs the tool, and returns its bare output as JSON.
    ///
    /// Confirmation, timeouts and hooks are a host's job, and do not apply here. To test with those,
    /// use `mcp::Server::call`, whose future is also `Send`.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    fn call(&self, name: &str, arguments: &str) -> impl Future<Output = Result<String, ToolError>>
    where
        Self: Toolset<Provided = ()>,
    {
        self.call_with((), name, arguments)
    }

    /// Like [`call`](Self::call), for a toolset that has a `with`.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    fn call_with(
        &self,
        provided: Self::Provided,
        name: &str,
        arguments: &str,
    ) -> impl Future<Output = Result<String, ToolError>> {
        async move {
            let catalog = Catalog::of(Self::ERASED)?;
            let index = catalog.find(name).ok_or_else(|| catalog::unknown(name))?;
            #[cfg(not(target_family = "wasm"))]
            let turn = turn(self, index).await;
            let (provided, call) = (&Provided::new(provided), &Call::default());
            let started = catalog.callable(index).start(arguments, resources(self, provided, call));
            #[cfg(not(target_family = "wasm"))]
            drop(turn);
            started.finish().await
        }
    }
}

#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub(crate) fn resources<'a, T: Toolset>(
    toolset: &'a T,
    provided: &'a Provided<T::Provided>,
    call: &'a Call,
) -> Resources<'a> {
    Resources {
        state: toolset.erased_state(),
        provided,
        provided_part: T::ERASED.provided_part,
        call,
    }
}

/// Lets a `&mut` tool wait for the `async fn(&self)` calls before it, without holding a thread.
#[cfg(not(target_family = "wasm"))]
pub(crate) async fn turn<T: Toolset>(
    toolset: &T,
    tool: usize,
) -> Option<crate::api::loan::Turn<'_>> {
    if T::ERASED.tools[tool].access != crate::call::Access::Mutable {
        return None;
    }
    let queue = toolset.erased_state().queue();
    Some(queue.turn(|| toolset.erased_state().is_lent()).await)
}

/// A toolset that a server can run: its state, its provided type and every tool's future are `Send`.
pub trait Servable: Toolset<Provided: Send + Sync> + Send + Sync {}

impl<T: Toolset<Provided: Send + Sync> + AllToolsAreSend + Send + Sync> Servable for T {}

/// `toolset!` implements this on the condition `Served<{ .. }>: CanBeServed<tool>` for each tool.
pub trait AllToolsAreSend {}
