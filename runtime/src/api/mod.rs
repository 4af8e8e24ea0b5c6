//! The types that tools name in their signatures.

pub(crate) mod as_string;
mod call;
mod error;
mod image;
#[cfg(all(feature = "page", target_family = "wasm", not(target_feature = "atomics")))]
pub(crate) mod lock;
#[cfg(not(all(feature = "page", target_family = "wasm", not(target_feature = "atomics"))))]
mod lock {
    pub(super) use std::sync::RwLock as Lock;
}
pub(crate) mod object;
mod provided;
pub(crate) mod signal;
pub(crate) mod state;
pub(crate) mod untrusted;

pub use self::as_string::AsString;
pub use self::call::{Call, Progress};
pub use self::error::ToolError;
pub use self::image::Image;
pub use self::provided::Provided;
pub use self::state::{ReadOnly, Shared, StateHeld};
pub use self::untrusted::Untrusted;

/// Says that a field's null means something, so that the schema offers it to agents:
/// `#[schemars(transform = webmcp_tool::keep_null)]`.
///
/// An `Option<Option<T>>` parameter gets this by itself.
pub fn keep_null(schema: &mut schemars::Schema) {
    schema.insert(webmcp_tool_core::description::KEEP_NULL.to_owned(), true.into());
}
