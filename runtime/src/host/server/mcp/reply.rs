//! The result of `tools/call`.

use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, ErrorData, InputRequiredResult};
use serde::{Deserialize as _, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::host::server::{ServedTool, images};

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Reply {
    Complete(Complete),
    InputRequired(InputRequiredResult),
}

/// rmcp's `CallToolResult`, but the output stays text: as a `Value` it takes many times the memory.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Complete {
    #[serde(skip_serializing_if = "Option::is_none")]
    result_type: Option<&'static str>,
    content: Vec<ContentBlock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    is_error: bool,
}

impl Reply {
    /// The structured content is the object that an agent in a page would get.
    pub fn output(tool: &ServedTool, bare: String) -> serde_json::Result<Self> {
        let object = if tool.definition.wrapped { format!(r#"{{"result":{bare}}}"#) } else { bare };
        let content = if tool.has_images {
            let mut output = serde_json::from_str(&object)?;
            let mut content = Vec::new();
            images::lift(&mut output, &mut content);
            content.insert(0, ContentBlock::text(output.to_string()));
            content
        } else {
            vec![ContentBlock::text(object.clone())]
        };
        let structured_content = Some(RawValue::from_string(object)?);
        let result = Complete { result_type: None, content, structured_content, is_error: false };
        Ok(Self::Complete(result))
    }

    /// Text only: clients hold structured content to the output schema even in a failure.
    pub fn failure(message: &str) -> Self {
        let content = vec![ContentBlock::text(message)];
        Self::Complete(Complete {
            result_type: None,
            content,
            structured_content: None,
            is_error: true,
        })
    }

    /// Adds the `resultType` that 2026-07-28 requires and earlier revisions lack.
    pub fn for_revision(mut self, modern: bool) -> Self {
        if let Self::Complete(result) = &mut self {
            result.result_type = modern.then_some("complete");
        }
        self
    }

    pub fn into_rmcp(self) -> Result<CallToolResponse, ErrorData> {
        match self {
            Self::InputRequired(question) => Ok(question.into()),
            Self::Complete(result) => serde_json::to_value(result)
                .and_then(|result: Value| CallToolResult::deserialize(result))
                .map(CallToolResponse::from)
                .map_err(unsendable),
        }
    }
}

pub(super) fn unsendable(error: serde_json::Error) -> ErrorData {
    ErrorData::internal_error(format!("The tool ran, but its output cannot be sent: {error}"), None)
}
