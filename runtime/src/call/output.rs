//! Turns a tool's result into JSON that fits its schema, or else into an error.

use serde::Serialize;
use webmcp_tool_core::check::Schema;
use webmcp_tool_core::json::{Document, OWN_DEPTH};

use super::encode::{EncodeError, Encoder, Integers};
use crate::api::{ErrorKind, ToolError};

/// The bare output as JSON, or the failure.
pub type Outcome = Result<String, ToolError>;

/// A tool's output schemas. Only a call that stops before the tool runs has none.
#[derive(Clone, Copy, Default)]
pub struct Output {
    pub(super) value: Option<Schema<'static>>,
    pub(super) error: Option<Schema<'static>>,
}

/// A `dyn Fn` would put each type's serialiser in the download twice.
trait Encodable {
    fn write(&self, encoder: &mut Encoder) -> Result<(), EncodeError>;
}

/// For a reference, which adds no destructor to the vtable.
impl<T: Serialize> Encodable for &T {
    fn write(&self, encoder: &mut Encoder) -> Result<(), EncodeError> {
        T::serialize(self, encoder)
    }
}

impl Output {
    #[inline]
    pub(crate) fn encode<T: Serialize>(&self, value: &T) -> Outcome {
        self.encode_with(&value)
    }

    #[inline(never)]
    fn encode_with(&self, value: &dyn Encodable) -> Outcome {
        to_json(self.value, value, "result").map_err(|why| {
            let error = ToolError::new(format!("The tool ran, but its result {why}"))
                .with_kind(ErrorKind::Unsendable);
            #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
            if value
                .write(&mut Encoder::new(Integers::Strings, None))
                .is_err_and(|it| it.is_custom())
            {
                let shown = "The tool ran, but its result cannot be sent.".to_owned();
                return error.shared_as(crate::api::error::Sharing::Only(shown));
            }
            error
        })
    }

    /// The error completes "its data ...".
    pub(crate) fn encode_error<E: Serialize>(&self, error: &E) -> Result<String, String> {
        to_json(self.error, &error, "error")
    }
}

fn to_json(
    schema: Option<Schema<'static>>,
    value: &dyn Encodable,
    root: &str,
) -> Result<String, String> {
    let attempt = |integers| {
        let mut encoder = Encoder::new(integers, schema);
        value.write(&mut encoder).map_err(|it| format!("cannot be sent: {}", it.explain(root)))?;
        let (json, is_sure) = encoder.finish();
        schema.filter(|_| !is_sure).map_or(Ok(()), |schema| verify(schema, &json)).map(|()| json)
    };
    attempt(Integers::Safe).or_else(|why| {
        // Only free-form JSON can hold a string in place of a large integer and mean the same. It is
        // also the only place that takes the probe.
        attempt(Integers::Probes).and_then(|_| attempt(Integers::Strings)).map_err(|_| why)
    })
}

fn verify(schema: Schema<'_>, json: &str) -> Result<(), String> {
    let mut document = Document::parse(json, OWN_DEPTH)
        .map_err(|_| format!("is nested deeper than {OWN_DEPTH} levels."))?;
    schema.check_output(&mut document).map_err(|faults| {
        format!(
            "breaks its own output schema:{faults}\n\
             If a field has `serialize_with`, add #[schemars(with = \"TypeThatIsWritten\")]."
        )
    })
}
