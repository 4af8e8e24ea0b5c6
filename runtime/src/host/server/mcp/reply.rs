//! The answer to `tools/call`.

use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, ErrorData, InputRequiredResult, JsonObject,
};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use webmcp_tool_core::description::ResultForm;
use webmcp_tool_core::json::shorten;

use super::call::Client;
use crate::api::error::Sharing;
use crate::host::server::served::Served;
use crate::host::server::{log, media};
use crate::{ErrorKind, ToolError};

/// Where a failure's `_meta` has its kind and its typed data.
const ERROR_KEY: &str = "webmcp-tool/error";
pub(super) const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";

pub(super) enum Reply {
    Complete(Complete),
    InputRequired(InputRequiredResult),
    Error(ErrorData),
    /// Over HTTP it is an error with this status and these headers. Elsewhere it is the result.
    Refusal(Complete, u16, Vec<(String, Vec<u8>)>),
}

/// rmcp's `CallToolResult`, but the output stays text: as a `Value` it takes many times the memory.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Complete {
    #[serde(skip_serializing_if = "Option::is_none")]
    result_type: Option<&'static str>,
    content: Vec<ContentBlock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    is_error: bool,
    #[serde(rename = "_meta", skip_serializing_if = "JsonObject::is_empty")]
    meta: JsonObject,
}

#[derive(Deserialize)]
struct Summary {
    summary: String,
}

impl Complete {
    /// The structured content is the object that an agent in a page would get.
    fn of_output(
        served: &Served,
        tool: &str,
        bare: String,
        client: &Client,
    ) -> serde_json::Result<Self> {
        let (definition, mcp) = served.forms_of(tool).expect("only a tool has an output");
        let text = match definition.form {
            ResultForm::Content => return Self::of_rmcp(&bare),
            ResultForm::Text => {
                let text: String = serde_json::from_str(&bare)?;
                return Ok(Self { content: vec![ContentBlock::text(text)], ..Self::default() });
            }
            ResultForm::Summary => Some(serde_json::from_str::<Summary>(&bare)?.summary),
            // A model should not have to read past JSON's escapes.
            ResultForm::Data if bare.starts_with('"') => Some(serde_json::from_str(&bare)?),
            ResultForm::Data => None,
        };
        let object = if definition.wrapped { format!(r#"{{"result":{bare}}}"#) } else { bare };
        let mut content = Vec::new();
        let text = if mcp.media.is_empty() {
            text.unwrap_or_else(|| object.clone())
        } else {
            let mut output = serde_json::from_str(&object)?;
            media::lift(&mut output, &mcp.media, &client.revision, &mut content);
            text.unwrap_or_else(|| output.to_string())
        };
        content.insert(0, ContentBlock::text(text));
        Ok(Self {
            content,
            structured_content: Some(RawValue::from_string(object)?),
            ..Self::default()
        })
    }

    fn of_rmcp(json: &str) -> serde_json::Result<Self> {
        let result: CallToolResult = serde_json::from_str(json)?;
        Ok(Self {
            content: result.content,
            structured_content: result.structured_content.as_ref().map(to_raw_value).transpose()?,
            meta: result.meta.map(|meta| meta.0).unwrap_or_default(),
            ..Self::default()
        })
    }

    /// Its data is not structured content, which clients hold to the output schema even in a failure.
    fn of_failure(error: &ToolError, limit: usize) -> Self {
        let mut details = json!({ "kind": error.kind().as_str() });
        if let Some(data) =
            error.data().filter(|it| it.len() <= limit).and_then(|it| it.parse::<Value>().ok())
        {
            details["data"] = data;
        }
        Self {
            // An escape may be six times as long as its character.
            content: vec![ContentBlock::text(shorten(error.message(), (limit / 3).max(1024)))],
            is_error: true,
            meta: JsonObject::from_iter([(ERROR_KEY.to_owned(), details)]),
            ..Self::default()
        }
    }

    pub fn text(&self) -> &str {
        self.content.first().and_then(ContentBlock::as_text).map_or("", |it| &it.text)
    }
}

impl Reply {
    pub fn output(served: &Served, tool: &str, bare: String, client: &Client) -> Self {
        Self::Complete(
            Complete::of_output(served, tool, bare, client)
                .unwrap_or_else(|error| Complete::of_failure(&unsendable(&error), usize::MAX)),
        )
    }

    pub fn failure(error: ToolError, limit: usize) -> Self {
        let ours = || Complete::of_failure(&error, limit);
        match &error.sharing {
            Sharing::NoSuchTool => Self::Error(ErrorData::invalid_params(error.message, None)),
            Sharing::Refusal(status, headers) => Self::Refusal(ours(), *status, headers.clone()),
            Sharing::McpError(json) if json.len() <= limit => {
                serde_json::from_str(json).map_or_else(|_| Self::Complete(ours()), Self::Error)
            }
            Sharing::McpResult(json) if json.len() <= limit => Self::Complete(Complete {
                is_error: true,
                ..Complete::of_rmcp(json).unwrap_or_else(|_| ours())
            }),
            _ => Self::Complete(ours()),
        }
    }

    pub fn with_meta(mut self, entry: Option<(String, Value)>) -> Self {
        if let Self::Complete(result) = &mut self {
            result.meta.extend(entry);
        }
        self
    }

    /// Adds what 2026-07-28 asks of a result, and earlier revisions lack.
    pub fn for_client(mut self, client: &Client, served: &Served) -> Self {
        let identity = || served.host.server_info();
        match &mut self {
            _ if !client.is_modern() => {}
            Self::Complete(result) | Self::Refusal(result, ..) => {
                result.result_type = Some("complete");
                result.meta.extend(identity().map(|it| (SERVER_INFO_KEY.to_owned(), it)));
            }
            Self::InputRequired(result) => {
                result
                    .meta
                    .get_or_insert_default()
                    .0
                    .extend(identity().map(|it| (SERVER_INFO_KEY.to_owned(), it)));
            }
            Self::Error(_) => {}
        }
        self
    }

    pub fn into_rmcp(self) -> Result<CallToolResponse, ErrorData> {
        match self {
            Self::InputRequired(question) => Ok(question.into()),
            Self::Error(error) => Err(error),
            Self::Complete(result) | Self::Refusal(result, ..) => serde_json::to_value(result)
                .and_then(|result: Value| CallToolResult::deserialize(result))
                .map(CallToolResponse::from)
                .map_err(|error| ErrorData::internal_error(unsendable(&error).message, None)),
        }
    }
}

fn unsendable(error: &serde_json::Error) -> ToolError {
    log::failure("a tool's result was not sent", error);
    ToolError::new(format!("The tool ran, but its result cannot be sent: {error}"))
        .with_kind(ErrorKind::Unsendable)
}
