//! Carries a value as a JSON string.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::{self, Display};
use std::ops::Deref;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use webmcp_tool_core::description::AS_STRING;

/// The `meta_schema` of the run of schemars that only looks for limits.
pub(crate) const INLINING: &str = "webmcp-tool:inlining";

thread_local! {
    pub(crate) static WAS_DESCRIBED: Cell<bool> = const { Cell::new(false) };
}

/// Sends a `T` as a string. `AsString<u64>` carries the ids that JavaScript would round.
///
/// ```
/// use webmcp_tool::{AsString, webmcp_tool};
///
/// /// Gives the id that follows this one.
/// #[webmcp_tool(read_only)]
/// pub fn next_id(id: AsString<u64>) -> Option<AsString<u64>> {
///     id.checked_add(1).map(AsString)
/// }
///
/// let json = serde_json::to_string(&AsString(u64::MAX)).unwrap();
/// assert_eq!(json, r#""18446744073709551615""#);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AsString<T>(pub T);

impl<T> From<T> for AsString<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for AsString<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Display> Display for AsString<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: Display> Serialize for AsString<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for AsString<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
    }
}

impl<T: JsonSchema> JsonSchema for AsString<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}AsString", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("webmcp_tool::AsString<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        WAS_DESCRIBED.set(true);
        let mut inner = T::json_schema(&mut generator.settings().clone().into_generator());
        let is = |name: &str| inner.get("type").is_some_and(|kind| kind == name);
        let (is_integer, is_number, is_text) = (is("integer"), is("number"), is("string"));
        if generator.settings().meta_schema.as_deref() == Some(INLINING)
            && (is_integer || is_number || is_text)
        {
            // schemars keeps a `range` only on what may be a number.
            if !is_text {
                inner.insert("type".into(), ["string", "number"].as_slice().into());
                inner.insert(AS_STRING.into(), true.into());
            }
            return inner;
        }
        if !is_integer {
            return json_schema!({ "type": "string" });
        }
        let is_unsigned = inner.get("minimum").is_some_and(serde_json::Value::is_u64);
        json_schema!({ "type": "string", "pattern": if is_unsigned { "^[0-9]+$" } else { "^-?[0-9]+$" } })
    }
}
