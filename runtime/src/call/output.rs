//! Turns a tool's result into JSON that fits its schema, or else into an error.

use serde::Serialize;
use webmcp_tool_core::check::Schema;
use webmcp_tool_core::json::{Document, OWN_DEPTH};

use super::encode::{EncodeError, Encoder, Integers};
use crate::api::ToolError;

/// The bare output as JSON, or the failure.
pub type Outcome = Result<String, ToolError>;

/// A tool's output schema. Only a call that stops before the tool runs has none.
#[derive(Clone, Copy)]
pub struct Output(pub(super) Option<Schema<'static>>);

impl Output {
    #[inline]
    pub(crate) fn encode<T: Serialize>(&self, value: &T) -> Outcome {
        let mut encoder = self.encoder();
        let written = value.serialize(&mut encoder);
        self.verify(encoder, written)
    }

    #[inline(never)]
    fn encoder(&self) -> Encoder {
        Encoder::new(Integers::Safe, self.0)
    }

    #[inline(never)]
    fn verify(&self, encoder: Encoder, written: Result<(), EncodeError>) -> Outcome {
        let failure = |why: String| ToolError::new(format!("The tool ran, but its result {why}"));
        let (json, is_sure) = encoder.finish();
        written.map_err(|it| failure(format!("cannot be sent: {}", it.explain("result"))))?;
        if let Some(schema) = self.0.filter(|_| !is_sure) {
            let mut document = Document::parse(&json, OWN_DEPTH)
                .map_err(|_| failure(format!("is nested deeper than {OWN_DEPTH} levels.")))?;
            schema.check_output(&mut document).map_err(|faults| {
                failure(format!(
                    "breaks its own output schema:{faults}\n\
                     If a field has `serialize_with`, add #[schemars(with = \"TypeThatIsWritten\")]."
                ))
            })?;
        }
        Ok(json)
    }
}
