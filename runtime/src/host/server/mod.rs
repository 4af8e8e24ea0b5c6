//! What every server shares: stdio, MCP over HTTP and the page's endpoint.

#[cfg(feature = "http")]
mod address;
mod blocking;
mod error;
#[cfg(feature = "http")]
pub mod http;
pub(crate) mod images;
pub mod mcp;
mod outbox;
mod progress;
mod run;
mod served;

#[cfg(feature = "http")]
pub(crate) use self::address::address;
pub use self::error::ServeError;
pub(crate) use self::outbox::{Outbox, Outgoing, outbox};
#[cfg(feature = "http")]
pub(crate) use self::run::check;
pub(crate) use self::run::{Caller, Consent, run};
pub(crate) use self::served::{Host, Served, ServedTool};

/// Some shells and editors put a byte order mark before the text they send.
pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
