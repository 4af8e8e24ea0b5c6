//! Finds the images, sound, files and links in an output, which MCP has content blocks for.

use rmcp::model::{ContentBlock, ProtocolVersion};
use serde::Deserialize as _;
use serde_json::Value;
use webmcp_tool_core::schema::media::Medium;

/// Copies the media in `output` to `blocks`, and leaves a pointer in place of the contents of each.
pub(super) fn lift(
    output: &mut Value,
    media: &[&Medium],
    revision: &ProtocolVersion,
    blocks: &mut Vec<ContentBlock>,
) {
    let medium = media.iter().find(|it| output["type"] == it.tag && revision.as_str() >= it.since);
    if let Some(medium) = medium
        && ["/data", "/resource/blob"].iter().all(|it| output.pointer(it).is_none_or(is_base64))
        && let Ok(block) = ContentBlock::deserialize(&*output)
    {
        blocks.push(block);
        for pointer in medium.bulk {
            if let Some(bulk) = output.pointer_mut(pointer) {
                *bulk = format!("(attached as {} {})", medium.tag, blocks.len()).into();
            }
        }
    }
    match output {
        Value::Object(fields) => {
            fields.values_mut().for_each(|it| lift(it, media, revision, blocks))
        }
        Value::Array(items) => items.iter_mut().for_each(|it| lift(it, media, revision, blocks)),
        _ => {}
    }
}

/// Free-form JSON beside an image may look like one, and a client rejects a whole result over it.
fn is_base64(text: &Value) -> bool {
    text.as_str().is_some_and(|text| {
        let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
        text.len().is_multiple_of(4)
            && digits.bytes().all(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(&digit))
    })
}
