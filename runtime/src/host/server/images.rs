//! Finds each [`crate::Image`] in an output.

use rmcp::model::ContentBlock;
use serde_json::Value;
use webmcp_tool_core::schema::{Object, Shape, Types};

/// Whether an output has an image anywhere in it.
pub(super) fn declared_in(output: &Shape, types: &Types) -> bool {
    let is_image = |object: &Object| {
        object.tags().any(|(key, value)| key == "type" && value == "image")
            && ["data", "mimeType"].iter().all(|key| object.property(key).is_some())
    };
    let mut found = false;
    types.walk(output, |_, shape| found |= shape.as_object().is_some_and(is_image));
    found
}

/// Moves the images of `output` to `images`. Each leaves a pointer behind, because a model that
/// reads the output as text should not have to read base64.
pub(crate) fn lift(output: &mut Value, images: &mut Vec<ContentBlock>) {
    match output {
        Value::Object(fields) => {
            if fields.get("type").is_some_and(|kind| kind == "image")
                && let Some(Value::String(mime_type)) = fields.get("mimeType").cloned()
                && let Some(Value::String(data)) = fields.get_mut("data")
                && is_base64(data)
            {
                let pointer = format!("(attached as image {})", images.len() + 1);
                images.push(ContentBlock::image(std::mem::replace(data, pointer), mime_type));
            }
            fields.values_mut().for_each(|field| lift(field, images));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| lift(item, images)),
        _ => {}
    }
}

/// Free-form JSON beside an image may look like one, and a client rejects a whole result over it.
fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    text.len().is_multiple_of(4)
        && digits.bytes().all(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(&digit))
}
