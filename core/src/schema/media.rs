//! The images, sound, files and links that an output may hold, which MCP has content blocks for.

use serde::Serialize;

use super::{Shape, Types};

/// A kind of content block.
#[derive(Serialize)]
pub struct Medium {
    pub tag: &'static str,
    #[serde(skip)]
    required: &'static [&'static str],
    /// JSON pointers to what a model should not also have to read as text.
    pub bulk: &'static [&'static str],
    /// The first revision that has such a block.
    pub since: &'static str,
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
pub fn declared_in(output: &Shape, types: &Types) -> Vec<&'static Medium> {
    let objects = Vec::from_iter(types.shapes(output).filter_map(Shape::as_object));
    let is_declared = |medium: &&Medium| {
        objects.iter().any(|object| {
            medium.required.iter().all(|key| object.property(key).is_some())
                && object.tags().any(|(key, value)| key == "type" && value == medium.tag)
        })
    };
    MEDIA.iter().filter(is_declared).collect()
}
