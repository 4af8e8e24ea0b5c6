//! Results that are written for a model to read.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// Text that an agent gets exactly as it is: no JSON around it, and no output schema.
///
/// ```
/// use webmcp_tool::{Text, webmcp_tool};
///
/// /// Writes the weekly report.
/// #[webmcp_tool(read_only)]
/// pub fn report() -> Text {
///     Text::new("# Week 9\n\nNothing broke.")
/// }
/// ```
///
/// In TypeScript, and inside another type, it is a string.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Text(pub String);

impl Text {
    /// Takes a `String` or a `&str`.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl JsonSchema for Text {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "webmcp_tool::Text".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// Typed data with a short text for the model.
///
/// ```
/// use webmcp_tool::{WithSummary, webmcp_tool};
///
/// /// Gives the squares up to a limit.
/// #[webmcp_tool(read_only)]
/// pub fn squares(count: u8) -> WithSummary<Vec<u32>> {
///     let squares = (1..=u32::from(count)).map(|it| it * it).collect();
///     WithSummary::new(format!("Found {count} squares."), squares)
/// }
/// ```
///
/// It is sent as `{ "summary": .., "data": .. }`. Over MCP the text content is the summary alone,
/// where it would otherwise repeat all of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WithSummary<T> {
    /// What the model reads.
    pub summary: String,
    /// What a program reads.
    pub data: T,
}

/// How the schema's id begins, whatever the data is.
pub(crate) const WITH_SUMMARY: &str = "webmcp_tool::WithSummary<";

impl<T> WithSummary<T> {
    /// Puts `summary` beside `data`.
    pub fn new(summary: impl Into<String>, data: T) -> Self {
        Self { summary: summary.into(), data }
    }
}

impl<T: JsonSchema> JsonSchema for WithSummary<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}WithSummary", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("{WITH_SUMMARY}{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": { "summary": { "type": "string" }, "data": generator.subschema_for::<T>() },
            "required": ["summary", "data"],
        })
    }
}
