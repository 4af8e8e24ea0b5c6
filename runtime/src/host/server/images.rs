//! Finds each [`crate::Image`] in an output.

use rmcp::model::ContentBlock;
use serde_json::Value;

/// Whether an output schema has an image anywhere in it.
pub(super) fn declared_in(schema: &Value) -> bool {
    match schema {
        Value::Object(keywords) => {
            let properties = &schema["properties"];
            let is_image = properties["type"]["enum"][0] == "image"
                && properties["data"].is_object()
                && properties["mimeType"].is_object();
            is_image || keywords.values().any(declared_in)
        }
        Value::Array(schemas) => schemas.iter().any(declared_in),
        _ => false,
    }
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
