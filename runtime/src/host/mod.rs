//! The places where tools are called. Hosts add confirmation, timeouts and cancelling.

mod hand_over;
#[cfg(feature = "page")]
pub mod page;
#[cfg(all(target_family = "wasm", any(feature = "exports", feature = "page")))]
mod panics;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
pub(crate) mod server;
#[cfg(feature = "exports")]
pub(crate) mod wasm;
