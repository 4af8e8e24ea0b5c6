//! Marks text that someone else wrote.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use webmcp_tool_core::description::OPTIONAL;

/// Text that someone else wrote, which an agent must not take for instructions.
///
/// Anywhere in a tool's output, it sets `untrustedContentHint`. It is sent as the `T` inside.
///
/// ```
/// use webmcp_tool::{ReadOnly, Untrusted, webmcp_tool};
///
/// /// Lists the customers' reviews.
/// #[webmcp_tool]
/// pub fn list_reviews(reviews: ReadOnly<Vec<String>>) -> Vec<Untrusted<String>> {
///     reviews.iter().cloned().map(Untrusted).collect()
/// }
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Untrusted<T>(pub T);

impl<T> Untrusted<T> {
    /// The value inside.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> From<T> for Untrusted<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl From<&str> for Untrusted<String> {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<T> Deref for Untrusted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Untrusted<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Display> Display for Untrusted<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

thread_local! {
    /// Set when a schema is made for an `Untrusted`. A keyword would be lost on a map's key.
    pub(crate) static WAS_DESCRIBED: Cell<bool> = const { Cell::new(false) };
}

impl<T: JsonSchema> JsonSchema for Untrusted<T> {
    fn inline_schema() -> bool {
        WAS_DESCRIBED.set(true);
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        WAS_DESCRIBED.set(true);
        let mut schema = T::json_schema(generator);
        // schemars takes only its own `Option` for an optional field.
        if T::schema_id().starts_with("Option<") {
            schema.insert(OPTIONAL.into(), true.into());
        }
        schema
    }
}
