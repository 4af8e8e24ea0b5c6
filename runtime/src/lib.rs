//! One Rust function becomes a typed WebMCP page tool and an MCP tool.

#[doc(hidden)]
pub mod description;
#[doc(hidden)]
pub mod plan;
