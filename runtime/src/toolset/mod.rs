//! The traits that [`toolset!`](crate::toolset) implements.

#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub(crate) mod catalog;
#[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
pub(crate) mod describe;
#[cfg(not(target_family = "wasm"))]
pub mod js;
#[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
pub(crate) mod schemas;

#[cfg(any(feature = "page", not(target_family = "wasm")))]
use self::catalog::{Catalog, DefinitionError};
use crate::call::{AnyState, ErasedToolset, Finish};
#[cfg(any(feature = "page", not(target_family = "wasm")))]
use crate::{
    api::{Call, Provided, ToolError},
    call::Resources,
};

/// Tools and their state, as [`toolset!`](crate::toolset) lists them. Clones share the state.
///
/// Its methods are for tests and for hosts of your own. They need a native target or the feature
/// `page`.
///
/// ```
/// use webmcp_tool::{ErrorKind, Toolset, toolset, webmcp_tool};
///
/// /// Doubles a number.
/// #[webmcp_tool(read_only)]
/// pub fn double(number: u8) -> u16 {
///     u16::from(number) * 2
/// }
///
/// toolset!(pub Maths { double });
///
/// # let test = async {
/// assert_eq!(Maths::definitions().unwrap()[0]["description"], "Doubles a number.");
///
/// let maths = Maths::new();
/// assert_eq!(maths.call("double", r#"{"number": 21}"#).await.unwrap(), "42");
/// let error = maths.call("double", r#"{"number": 300}"#).await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// # };
/// # let mut context = std::task::Context::from_waker(std::task::Waker::noop());
/// # assert!(std::pin::pin!(test).poll(&mut context).is_ready());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a toolset",
    note = "give the struct that `toolset!` or `#[webmcp_tools]` makes; a `Server` has its own `.serve_stdio()`"
)]
pub trait Toolset: Clone + 'static {
    /// The type after `with`, a tuple of them if there are several, or `()`.
    type Provided: 'static;

    #[doc(hidden)]
    const ERASED: &'static ErasedToolset;

    /// Says whether every tool's future is `Send`.
    #[doc(hidden)]
    type Sendness: Finish;

    /// The `Shared<S>`.
    #[doc(hidden)]
    fn erased_state(&self) -> &dyn AnyState;

    /// Each tool as MCP's `tools/list` and `webmcp.json` give it.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    fn definitions() -> Result<Vec<serde_json::Value>, DefinitionError> {
        let definitions = &Catalog::of(Self::ERASED)?.definitions;
        Ok(definitions.tools.iter().map(|it| it.listing.whole(&definitions.defs)).collect())
    }

    /// Checks `arguments`, runs the tool, and returns its bare output as JSON.
    ///
    /// The future is `Send` if the toolset is [`Servable`]. Confirmation, timeouts and hooks are a
    /// host's job, and do not apply here. `mcp::Server::call` has those.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    fn call(&self, name: &str, arguments: &str) -> impl Future<Output = Result<String, ToolError>>
    where
        Self: Toolset<Provided = ()>,
    {
        self.call_with((), name, arguments)
    }

    /// Like [`call`](Self::call), for a toolset that has a `with`. Its tools get `provided`.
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
            let (tool, provided) = (catalog.callable(index), Provided::new(provided));
            let started = {
                #[cfg(not(target_family = "wasm"))]
                let _turn = tool.turn(|| self.erased_state()).await;
                Self::Sendness::finish(
                    tool.start(arguments, resources(self, &provided, &Call::default())),
                )
            };
            started.await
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
        // A pointer to `ERASED` would keep its describers in the module.
        provided_part: const { T::ERASED.provided_part },
        call,
    }
}

/// A toolset that a server can run: its state, its provided type and every tool's future are `Send`.
///
/// Every such toolset implements this by itself.
pub trait Servable: Toolset<Provided: Send + Sync> + Send + Sync {}

impl<T: Toolset<Provided: Send + Sync> + AllToolsAreSend + Send + Sync> Servable for T {}

/// `toolset!` implements this on the condition `Served<{ .. }>: CanBeServed<tool>` for each tool.
pub trait AllToolsAreSend {}
