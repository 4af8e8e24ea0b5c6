//! The JSDoc of a schema position: its description, then what a type cannot say.

use serde_json::Value;
use webmcp_tool_core::json::MAX_SAFE_INTEGER;

use super::text::{literal, prose};

const TAGS: [&str; 13] = [
    "format",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "default",
];

pub fn of(schema: &Value) -> String {
    let paragraphs = ["title", "description"].map(|keyword| schema[keyword].as_str().map(prose));
    let paragraphs: Vec<_> = paragraphs.into_iter().flatten().filter(|p| !p.is_empty()).collect();
    let mut lines = Vec::from_iter((!paragraphs.is_empty()).then(|| paragraphs.join("\n\n")));
    // The limits of an `Option` are on its first branch.
    let limited = match schema["anyOf"].as_array().map(Vec::as_slice) {
        Some([some, none]) if none["type"] == "null" => some,
        _ => schema,
    };
    for tag in TAGS {
        match schema.get(tag).or(limited.get(tag)) {
            Some(value) if is_noise(limited, tag, value) => {}
            Some(Value::String(text)) if tag != "default" => lines.push(format!("@{tag} {text}")),
            Some(value) => lines.push(format!("@{tag} {}", literal(value))),
            None => {}
        }
    }
    let examples = schema["examples"].as_array().into_iter().flatten();
    lines.extend(examples.map(|example| format!("@example {}", literal(example))));
    if schema["deprecated"] == true {
        lines.push("@deprecated".to_owned());
    }
    lines.join("\n")
}

/// What comes from the Rust type alone, and would be repeated on every number and tuple.
fn is_noise(schema: &Value, tag: &str, value: &Value) -> bool {
    match tag {
        "format" => schema["type"] != "string",
        "minimum" | "maximum" => schema["type"] == "integer" && is_width_limit(tag, value),
        "minItems" | "maxItems" => schema["maxItems"] == schema["minItems"].as_u64().unwrap_or(0),
        "default" => value.is_null(),
        _ => false,
    }
}

fn is_width_limit(tag: &str, limit: &Value) -> bool {
    let limits = match tag {
        "minimum" => [0, -(1 << 7), -(1 << 15), -(1 << 31), -MAX_SAFE_INTEGER].to_vec(),
        _ => [7, 8, 15, 16, 31, 32, 53].map(|bits| (1 << bits) - 1).to_vec(),
    };
    limit.as_i64().is_some_and(|limit| limits.contains(&limit))
}
