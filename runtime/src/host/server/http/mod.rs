//! Tower services that serve a toolset over HTTP: one for MCP clients, one for a page's `remote()`.
//!
//! ```
//! use axum::Router;
//! use webmcp_tool::http::Endpoints;
//! use webmcp_tool::{toolset, webmcp_tool};
//!
//! /// Greets someone by name.
//! #[webmcp_tool(read_only)]
//! pub fn say_hello(name: &str) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! toolset!(pub Hello { say_hello });
//!
//! # fn main() -> Result<(), webmcp_tool::http::ServeError> {
//! let hello = Endpoints::new(Hello::new())?.allow_host("hello.example.com");
//! let app: Router =
//!     Router::new().route_service("/mcp", hello.mcp()).route_service("/tools", hello.page());
//! # Ok(())
//! # }
//! ```

mod body;
mod caller;
mod cors;
mod endpoints;
mod guard;
mod headers;
mod mcp;
mod mirrored;
mod oauth;
mod page;
mod refusal;
mod response;
mod service;

pub(super) use self::caller::route;
pub use self::endpoints::Endpoints;
pub use self::refusal::Refusal;
pub use self::service::Endpoint;
pub use super::mcp::{Next, Output, ServeError, ToolCall, signal};
