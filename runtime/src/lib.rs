//! One Rust function becomes a typed WebMCP page tool and an MCP tool.

#[doc(hidden)]
pub mod description;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod js;
#[doc(hidden)]
pub mod plan;
#[cfg(any(feature = "page", not(target_family = "wasm")))]
#[doc(hidden)]
pub mod schema;
