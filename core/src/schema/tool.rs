//! Writes a tool as `tools/list` shows it.

use serde_json::{Map, Value, json};

use super::portable::portable;
use super::{Problem, View, walk};
use crate::description::{Hints, ToolDescription};

/// Some hosts take a result with one of these keys for an MCP envelope.
const ENVELOPE_KEYS: [&str; 3] = ["content", "isError", "resultType"];

/// Checks that an exact input schema is one object, as every model API demands.
pub fn arguments(input: Value) -> Result<Value, Vec<Problem>> {
    if walk::resolve(&input, &input)["type"] == "object" {
        return Ok(input);
    }
    Err(vec![Problem::new(
        "",
        "the arguments must be one plain object, and a flattened enum makes them a union, which \
         model APIs refuse",
        "take the enum as a named argument, without `#[serde(flatten)]`",
    )])
}

/// Whether an exact output schema is anything but a plain struct that no host would misread.
pub fn needs_wrapping(output: &Value) -> bool {
    let resolved = walk::resolve(output, output);
    // A map with enum keys lists them as properties, but has no name and requires none.
    let is_keyed_map = output["additionalProperties"] == false && output["required"].is_null();
    resolved["type"] != "object"
        || resolved.as_object().is_some_and(walk::is_map)
        || is_keyed_map
        || ENVELOPE_KEYS.iter().any(|&key| resolved["properties"].get(key).is_some())
}

pub fn listing(
    tool: &ToolDescription,
    untrusted: bool,
    input: &Value,
    output: &Value,
    wrapped: bool,
) -> Value {
    let mut listing = json!({ "name": tool.name });
    if let Some(title) = &tool.title {
        listing["title"] = title.as_str().into();
    }
    listing["description"] = tool.description.as_str().into();
    listing["inputSchema"] = portable(input.clone(), View::Input);
    let output = if wrapped { wrap(output.clone()) } else { output.clone() };
    listing["outputSchema"] = portable(output, View::Output);
    let annotations = annotations(tool.hints, untrusted);
    if !annotations.is_empty() {
        listing["annotations"] = annotations.into();
    }
    listing
}

fn wrap(mut output: Value) -> Value {
    let definitions = walk::take_definitions(&mut output);
    let mut wrapper =
        json!({ "type": "object", "properties": { "result": output }, "required": ["result"] });
    walk::put_definitions(&mut wrapper, definitions);
    wrapper
}

fn annotations(hints: Hints, untrusted: bool) -> Map<String, Value> {
    let named = [
        ("readOnlyHint", hints.read_only),
        ("destructiveHint", hints.destructive),
        ("idempotentHint", hints.idempotent),
        ("openWorldHint", hints.open_world),
        ("untrustedContentHint", untrusted.then_some(true)),
        ("consequentialHint", hints.consequential),
        ("debugging", hints.debugging),
    ];
    named.into_iter().filter_map(|(name, hint)| Some((name.into(), hint?.into()))).collect()
}
