//! Serves a toolset to MCP clients, in revision 2026-07-28 and the earlier ones.
//!
//! [`serve_stdio`] is a whole server. [`Server`] adds settings, and [`merge`] adds a toolset to a
//! server built on [`rmcp`]. For HTTP, see the feature `http`.
//!
//! ```no_run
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
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), webmcp_tool::mcp::ServeError> {
//!     webmcp_tool::mcp::serve_stdio(Hello::new()).await
//! }
//! ```

pub(super) mod call;
mod confirm;
pub(super) mod in_flight;
mod listing;
mod merge;
mod pipes;
mod reply;
mod routed;
mod server;
mod stdio;
mod streams;
mod views;
mod waiters;
pub(super) mod wire;

pub use rmcp;

pub use self::merge::{merge, merge_providing};
pub use self::server::Server;
pub use self::views::Views;
pub use super::error::ServeError;
pub use super::hook::{Next, Output, ToolCall};
pub use super::lifecycle::signal;
use crate::Servable;

/// Serves `toolset` on standard input and output, until input ends or a [`signal`] comes, and its
/// calls are answered.
///
/// It keeps the real streams to itself. From then on `print!` and child processes write to standard
/// error, and find standard input empty.
///
/// # Errors
///
/// If a tool's definition has a problem, or if reading or writing fails.
pub async fn serve_stdio(toolset: impl Servable<Provided = ()>) -> Result<(), ServeError> {
    Server::new(toolset)?.serve_stdio().await
}
