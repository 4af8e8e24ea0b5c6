//! Gives rmcp's types, in a tool's signature, the meaning that they have in rmcp.

use std::borrow::Cow;
use std::marker::PhantomData;

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{
    CallToolResult, ContentBlock, ErrorCode, ErrorData, MetaObject, RequestMetaObject,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

use super::argument::IsExtractor;
use super::failure::{Message, Worded};
use super::output::{Declares, Gives, MCP_RESULT, Sent};
use crate::api::error::Sharing;
use crate::{ErrorKind, ToolError};

impl<T> Gives<Json<T>> {
    pub fn sent(self) -> Sent<Json<T>, T> {
        Sent(|Json(value)| Ok(value))
    }
}

impl Gives<CallToolResult> {
    pub fn sent(self) -> Sent<CallToolResult, McpResult> {
        Sent(McpResult::new)
    }
}

impl Gives<ContentBlock> {
    pub fn sent(self) -> Sent<ContentBlock, McpResult> {
        Sent(|block| McpResult::new(CallToolResult::success(vec![block])))
    }
}

/// A successful result, without the members that a server adds.
/// Its structured content is a `T`.
#[derive(Serialize)]
#[serde(transparent, bound = "")]
pub struct McpResult<T = Value>(CallToolResult, #[serde(skip)] PhantomData<T>);

impl<T: JsonSchema> Declares<T> for Sent<CallToolResult, McpResult> {
    type Sent = Sent<CallToolResult, McpResult<T>>;

    fn declare(self) -> Self::Sent {
        Sent(McpResult::new)
    }
}

impl<T> McpResult<T> {
    fn new(mut result: CallToolResult) -> Result<Self, ToolError> {
        result.result_type = None;
        if result.is_error.take() != Some(true) {
            return Ok(Self(result, PhantomData));
        }
        let texts = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text));
        let error = ToolError::new(Vec::from_iter(texts).join("\n"));
        Err(error.shared_as(Sharing::McpResult(to_json(&result))))
    }
}

impl<T: JsonSchema> JsonSchema for McpResult<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "McpResult".into()
    }

    fn schema_id() -> Cow<'static, str> {
        MCP_RESULT.into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let structured = generator.subschema_for::<T>();
        let required: &[&str] =
            if structured == true { &["content"] } else { &["content", "structuredContent"] };
        let block = json_schema!({
            "type": "object",
            "properties": { "type": { "type": "string" }, "text": { "type": "string" } },
            "required": ["type"],
            "additionalProperties": true,
        });
        json_schema!({
            "type": "object",
            "properties": { "content": { "type": "array", "items": block }, "structuredContent": structured },
            "required": required,
        })
    }
}

impl Message for ErrorData {
    fn to_error(&self, _: Worded) -> ToolError {
        let is_invalid = self.code == ErrorCode::INVALID_PARAMS;
        ToolError::new(&*self.message)
            .with_kind(if is_invalid { ErrorKind::Invalid } else { ErrorKind::Failed })
            .shared_as(Sharing::McpError(to_json(self)))
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("rmcp's types are JSON")
}

// These can be deserialised, so they would silently become an argument.

impl<T> IsExtractor<Parameters<T>> {
    pub const ANSWER: bool = true;
}

impl IsExtractor<RequestMetaObject> {
    pub const ANSWER: bool = true;
}

impl IsExtractor<MetaObject> {
    pub const ANSWER: bool = true;
}

impl IsExtractor<rmcp::model::RequestId> {
    pub const ANSWER: bool = true;
}
