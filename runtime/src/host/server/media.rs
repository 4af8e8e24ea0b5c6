//! Finds the images, sound, files and links in an output, which MCP has content blocks for.

use rmcp::model::{ContentBlock, ProtocolVersion};
use serde::Deserialize as _;
use serde_json::Value;
use webmcp_tool_core::schema::{Shape, Types};

pub(super) struct Medium {
    tag: &'static str,
    required: &'static [&'static str],
    /// JSON pointers to what a model should not also have to read as text.
    bulk: &'static [&'static str],
    /// The first revision that has such a block.
    since: &'static str,
}

static MEDIA: [Medium; 4] = [
    Medium { tag: "image", required: &["data", "mimeType"], bulk: &["/data"], since: "" },
    Medium { tag: "audio", required: &["data", "mimeType"], bulk: &["/data"], since: "2025-03-26" },
    Medium {
        tag: "resource",
        required: &["resource"],
        bulk: &["/resource/blob", "/resource/text"],
        since: "",
    },
    Medium { tag: "resource_link", required: &["uri", "name"], bulk: &[], since: "2025-06-18" },
];

/// Those that an output's type has anywhere in it.
pub(super) fn declared_in(output: &Shape, types: &Types) -> Vec<&'static Medium> {
    let is_declared = |medium: &&Medium| {
        let mut found = false;
        types.walk(output, |_, shape| {
            found |= shape.as_object().is_some_and(|object| {
                object.tags().any(|(key, value)| key == "type" && value == medium.tag)
                    && medium.required.iter().all(|key| object.property(key).is_some())
            });
        });
        found
    };
    MEDIA.iter().filter(is_declared).collect()
}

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
