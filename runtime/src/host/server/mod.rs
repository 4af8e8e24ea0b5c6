//! What every server shares: stdio, MCP over HTTP and the page's endpoint.

pub(crate) mod blocking;
mod error;
mod fallback;
mod hook;
#[cfg(feature = "http")]
pub mod http;
mod lifecycle;
mod log;
pub mod mcp;
mod media;
mod outbox;
mod progress;
mod run;
mod served;
mod settings;
mod supervise;

/// Some shells and editors put a byte order mark before the text they send.
fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
