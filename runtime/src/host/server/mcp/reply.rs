//! The answer to `tools/call`.

use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, ErrorData, InputRequiredResult, JsonObject,
};
use serde::Deserialize;
use serde_json::{Value, json};
use webmcp_tool_core::description::ResultForm;
use webmcp_tool_core::json::{push_string, shorten};

use super::call::Client;
use super::wire::encode;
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
#[derive(Default)]
pub(super) struct Complete {
    text: Option<Text>,
    /// The content after the text.
    blocks: Vec<ContentBlock>,
    /// As JSON.
    structured: Option<String>,
    is_error: bool,
    is_modern: bool,
    meta: JsonObject,
}

enum Text {
    Own(String),
    /// The JSON of the structured content.
    Structured,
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
        let mut text = match definition.form {
            ResultForm::Content => return Self::of_rmcp(&bare),
            ResultForm::Text => {
                let text = Text::Own(serde_json::from_str(&bare)?);
                return Ok(Self { text: Some(text), ..Self::default() });
            }
            ResultForm::Summary => Some(serde_json::from_str::<Summary>(&bare)?.summary),
            // A model should not have to read past JSON's escapes.
            ResultForm::Data if bare.starts_with('"') => Some(serde_json::from_str(&bare)?),
            ResultForm::Data => None,
        };
        let object = if definition.wrapped { [r#"{"result":"#, &bare, "}"].concat() } else { bare };
        let mut blocks = Vec::new();
        if !mcp.media.is_empty() {
            let mut output = serde_json::from_str(&object)?;
            media::lift(&mut output, &mcp.media, &client.revision, &mut blocks);
            text.get_or_insert_with(|| output.to_string());
        }
        let text = Some(text.map_or(Text::Structured, Text::Own));
        Ok(Self { text, blocks, structured: Some(object), ..Self::default() })
    }

    fn of_rmcp(json: &str) -> serde_json::Result<Self> {
        let result: CallToolResult = serde_json::from_str(json)?;
        Ok(Self {
            blocks: result.content,
            structured: result.structured_content.as_ref().map(encode),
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
            text: Some(Text::Own(shorten(error.message(), (limit / 3).max(1024)).into_owned())),
            is_error: true,
            meta: JsonObject::from_iter([(ERROR_KEY.to_owned(), details)]),
            ..Self::default()
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self.text.as_ref()? {
            Text::Own(text) => Some(text),
            Text::Structured => self.structured.as_deref(),
        }
    }

    /// By hand, since serde_json would copy the output and parse it again before passing it on.
    pub fn write(&self, json: &mut String) {
        let size = |part: Option<&str>| part.map_or(0, str::len);
        json.reserve(size(self.text()) * 5 / 4 + size(self.structured.as_deref()) + 128);
        *json += if self.is_modern {
            r#"{"resultType":"complete","content":["#
        } else {
            r#"{"content":["#
        };
        if let Some(text) = self.text() {
            *json += r#"{"type":"text","text":"#;
            push_string(json, text);
            *json += "}";
        }
        for block in &self.blocks {
            let separator = if json.ends_with('[') { "" } else { "," };
            json.extend([separator, &encode(block)]);
        }
        *json += "]";
        if let Some(structured) = &self.structured {
            json.extend([r#","structuredContent":"#, structured]);
        }
        if !self.meta.is_empty() {
            json.extend([r#","_meta":"#, &encode(&self.meta)]);
        }
        *json += if self.is_error { r#","isError":true}"# } else { r#","isError":false}"# };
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
                result.is_modern = true;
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
            Self::Complete(result) | Self::Refusal(result, ..) => {
                let mut json = String::new();
                result.write(&mut json);
                serde_json::from_str::<CallToolResult>(&json)
                    .map(CallToolResponse::from)
                    .map_err(|error| ErrorData::internal_error(unsendable(&error).message, None))
            }
        }
    }
}

fn unsendable(error: &serde_json::Error) -> ToolError {
    log::failure("a tool's result was not sent", error);
    ToolError::new(format!("The tool ran, but its result cannot be sent: {error}"))
        .with_kind(ErrorKind::Unsendable)
}
