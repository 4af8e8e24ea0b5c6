//! One Rust function becomes a typed WebMCP page tool and an MCP tool.
//!
//! ```
//! use webmcp_tool::{toolset, webmcp_tool};
//!
//! /// Greets someone by name.
//! #[webmcp_tool(read_only)]
//! pub fn say_hello(
//!     /// Who to greet.
//!     #[schemars(length(min = 1, max = 80))]
//!     name: &str,
//! ) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! toolset!(pub Hello { say_hello });
//! ```
//!
//! `cargo webmcp build` (from the crate `cargo-webmcp`) turns that into wasm, `registerTool`
//! bindings and TypeScript types. The schema, the hints and the checks all come from the signature:
//! see [`macro@webmcp_tool`] and [`toolset!`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `mcp` | an MCP server over stdio, and routes for an rmcp server of your own |
//! | `http` | MCP over HTTP and the endpoint for `remote()`, as tower services |
//! | `page` | registration from Leptos, Dioxus or plain wasm, with no TypeScript |
//! | `ts-rs` | assertions that types exported by ts-rs match what is really sent |

#![warn(missing_docs)]
// A wasm build that neither exports nor registers its tools only type-checks them.
#![cfg_attr(
    all(target_family = "wasm", not(feature = "describe")),
    allow(dead_code, unused_imports)
)]

mod as_string;
mod call;
#[cfg(any(feature = "page", not(target_family = "wasm")))]
mod catalog;
mod check;
#[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
mod describe;
#[doc(hidden)]
pub mod description;
mod error;
#[doc(hidden)]
pub mod expansion;
#[cfg(feature = "exports")]
mod exports;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub mod http;
mod image;
mod invoke;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod js;
mod json;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
pub mod mcp;
#[cfg(feature = "page")]
pub mod page;
#[doc(hidden)]
pub mod plan;
mod provided;
#[cfg(any(feature = "page", not(target_family = "wasm")))]
#[doc(hidden)]
pub mod schema;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
mod server;
mod signal;
mod state;
#[doc(hidden)]
pub mod tool;
mod toolset;
mod untrusted;

pub use as_string::AsString;
pub use call::{Call, Progress};
#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub use catalog::DefinitionError;
pub use error::ToolError;
pub use image::Image;
pub use provided::Provided;
pub use state::{ReadOnly, Shared, StateHeld};
pub use toolset::{Servable, Toolset};
pub use untrusted::Untrusted;
pub use webmcp_tool_macros::{toolset, webmcp_tool};

/// Says that a field's null means something, so that the schema offers it to agents:
/// `#[schemars(transform = webmcp_tool::keep_null)]`.
///
/// An `Option<Option<T>>` parameter gets this by itself.
pub fn keep_null(schema: &mut schemars::Schema) {
    schema.insert("x-keep-null".to_owned(), true.into());
}
