//! The types that tools name in their signatures.

pub(crate) mod as_string;
mod bytes;
mod call;
pub(crate) mod error;
pub(crate) mod loan;
#[cfg(all(feature = "page", target_family = "wasm", not(target_feature = "atomics")))]
pub(crate) mod lock;
#[cfg(not(all(feature = "page", target_family = "wasm", not(target_feature = "atomics"))))]
mod lock {
    pub(super) use std::sync::RwLock as Lock;
}
mod media;
pub(crate) mod object;
mod provided;
pub(crate) mod signal;
pub(crate) mod state;
pub(crate) mod text;
pub(crate) mod untrusted;
mod view;

pub use self::as_string::AsString;
pub use self::bytes::Bytes;
pub use self::call::{Amount, Call, Progress};
pub use self::error::{ErrorKind, ToolError};
pub use self::media::{Attachment, Audio, Image, ResourceLink};
pub use self::provided::Provided;
pub use self::state::{ReadOnly, Shared, StateHeld};
pub use self::text::{Text, WithSummary};
pub use self::untrusted::Untrusted;
pub use self::view::{Permission, View};

/// Says that a field's null means something, so that the schema offers it to agents:
/// `#[schemars(transform = webmcp_tool::keep_null)]`.
///
/// An `Option<Option<T>>` parameter gets this by itself.
///
/// ```
/// use serde::{Deserialize, Deserializer};
///
/// #[derive(Deserialize, schemars::JsonSchema)]
/// pub struct Changes {
///     /// Leave this out to keep the nickname, or send null to remove it.
///     #[serde(default, deserialize_with = "present")]
///     #[schemars(transform = webmcp_tool::keep_null)]
///     nickname: Option<Option<String>>,
/// }
///
/// fn present<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Option<String>>, D::Error> {
///     Option::deserialize(json).map(Some)
/// }
/// ```
pub fn keep_null(schema: &mut schemars::Schema) {
    schema.insert(webmcp_tool_core::description::KEEP_NULL.to_owned(), true.into());
}
