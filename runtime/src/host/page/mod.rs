//! Offers a toolset to agents from Leptos, Dioxus or plain wasm, with no TypeScript.
//!
//! [`register`] returns a guard, and the tools last as long as it does:
//!
//! | In | Write |
//! |---|---|
//! | Leptos | `Effect::new(move \|_\| enabled.get().then(\|\| page::register(tools.clone())));` |
//! | Dioxus | `use_hook(\|\| page::register(tools)).set_enabled(enabled());` |
//! | plain wasm | `page::register(tools).forget();` |
//!
//! ```
//! use webmcp_tool::{page, toolset, webmcp_tool};
//!
//! /// Greets someone by name.
//! #[webmcp_tool(read_only)]
//! pub fn say_hello(name: &str) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! toolset!(pub Hello { say_hello });
//!
//! let registration = page::register(Hello::new());
//! drop(registration);
//! ```
//!
//! Nothing here needs `Send`. On a server, and in a browser without WebMCP, it all does nothing.

// Outside a browser the tools are never called.
#![cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), allow(dead_code))]

#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "browser/mod.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "inert.rs")]
mod host;
#[cfg(feature = "precompute")]
pub(crate) mod precompute;
mod prepared;
mod question;
mod registered;
mod registration;
mod table;

pub use self::question::Question;
use self::registered::Registered;
pub use self::registration::Registration;
#[cfg(feature = "precompute")]
#[doc(inline)]
pub use crate::__precompute as precompute;
use crate::Toolset;

/// Offers `toolset` to agents until the guard is dropped.
///
/// The browser is told on the next turn of the event loop, so the guard's methods apply from the
/// first call. If it refuses a tool, the console says why.
#[must_use = "dropping this withdraws the tools: store it in the component, or call `.forget()`"]
pub fn register(toolset: impl Toolset<Provided = ()>) -> Registration {
    register_with(toolset, ())
}

/// Like [`register`], for a toolset that has a `with`. To change `provided`, register again.
#[must_use = "dropping this withdraws the tools: store it in the component, or call `.forget()`"]
pub fn register_with<T: Toolset>(toolset: T, provided: T::Provided) -> Registration {
    Registration::new(Registered::new(toolset, provided))
}

/// Whether this code runs in a page that has WebMCP and may use it.
pub fn is_supported() -> bool {
    host::is_supported()
}
