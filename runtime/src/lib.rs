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
//! | `precompute` | `page`, with a release build's definitions worked out as it compiles |
//! | `ts-rs` | assertions that types exported by ts-rs match what is really sent |

#![warn(missing_docs)]

// Each module uses only those before it: api, call, toolset, host, private.
#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod api;
mod call;
mod host;
mod toolset;

pub use api::{
    Amount, AsString, Attachment, Audio, Bytes, Call, ErrorKind, Image, Permission, Progress,
    Provided, ReadOnly, ResourceLink, Shared, StateHeld, Text, ToolError, Untrusted, View,
    WithSummary, keep_null,
};
#[cfg(feature = "page")]
pub use host::page;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub use host::server::http;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
pub use host::server::mcp;
#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub use toolset::catalog::DefinitionError;
pub use toolset::{Servable, Toolset};
pub use webmcp_tool_macros::{toolset, webmcp_tool, webmcp_tools};
