//! Carries a value as a JSON string.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Deref;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Sends a `T` as a string. `AsString<u64>` carries the ids that JavaScript would round.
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
        let inner = T::json_schema(&mut generator.settings().clone().into_generator());
        if inner.get("type").is_none_or(|kind| kind != "integer") {
            return json_schema!({ "type": "string" });
        }
        let is_unsigned = inner.get("minimum").is_some_and(serde_json::Value::is_u64);
        json_schema!({ "type": "string", "pattern": if is_unsigned { "^[0-9]+$" } else { "^-?[0-9]+$" } })
    }
}
