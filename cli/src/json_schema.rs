//! Reading the keywords of a JSON Schema. A keyword that is absent reads as empty.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flat_map(Map::iter)
}

/// The branches of a union.
pub fn branches(schema: &Value) -> Option<&[Value]> {
    schema.get("oneOf").or(schema.get("anyOf")).map(list)
}

/// The key in `$defs` that a schema refers to.
pub fn definition_name(schema: &Value) -> Option<String> {
    let escaped = schema["$ref"].as_str()?.strip_prefix("#/$defs/")?;
    Some(percent_decode_str(escaped).decode_utf8_lossy().replace("~1", "/").replace("~0", "~"))
}

/// What `schema` refers to, or itself if it is no reference.
pub fn resolve<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    match definition_name(schema) {
        Some(name) => &root["$defs"][name],
        None if schema["$ref"] == "#" => root,
        None => schema,
    }
}
