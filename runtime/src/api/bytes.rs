//! A file's contents, as an argument or in a result.

use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::ops::{Deref, DerefMut};

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};
use webmcp_tool_core::description::BYTES;

/// Binary data: base64 for agents, and a `Uint8Array` in TypeScript, in both directions.
///
/// ```
/// use webmcp_tool::{Bytes, webmcp_tool};
///
/// /// Says whether a file is a PDF.
/// #[webmcp_tool(read_only)]
/// pub fn is_pdf(file: Bytes) -> bool {
///     file.starts_with(b"%PDF-")
/// }
/// ```
///
/// A `length` limit on it counts the characters of the base64, four for every three bytes.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    /// Takes the bytes themselves, not their base64.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self::new(bytes)
    }
}

impl From<Bytes> for Vec<u8> {
    fn from(bytes: Bytes) -> Self {
        bytes.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Deref for Bytes {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl Debug for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Bytes({} bytes)", self.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Base64)
    }
}

struct Base64;

impl de::Visitor<'_> for Base64 {
    type Value = Bytes;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("base64")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Bytes, E> {
        // The `base64` command breaks its output into lines.
        let text =
            if text.contains('\n') { Cow::Owned(text.lines().collect()) } else { text.into() };
        STANDARD_PAD_INDIFFERENT.decode(&*text).map(Bytes).map_err(|_| {
            E::custom("expected standard base64, such as SGVsbG8=, with no `data:` before it")
        })
    }
}

impl JsonSchema for Bytes {
    fn schema_name() -> Cow<'static, str> {
        "Bytes".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "webmcp_tool::Bytes".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // Most model APIs drop `contentEncoding`, so the description says it too.
        json_schema!({
            "type": "string",
            "format": BYTES,
            "contentEncoding": "base64",
            "description": "Binary data, which JSON holds as base64.",
        })
    }
}
