//! Finds the key that `#[serde(tag = "..")]` adds to a struct's output, which schemars leaves out.

use serde_json::{Map, Value, json};

use super::{samples, sites};
use crate::schema::{Probe, walk};

/// Stands in for a value, to learn where in a sample it lies.
const MARKER: &str = "\0here";

/// Only an output that can be read back is seen being written, since no tool is run.
pub fn add_struct_tags(mut output: Value, probe: Probe) -> Value {
    for site in sites::all(&output) {
        let Some(name) = site.pointer.strip_prefix("/$defs/") else { continue };
        let Some(object) = output["$defs"].get(name).filter(|it| it["type"] == "object") else {
            continue;
        };
        let mut written = || {
            let place = find_marker(&site.embed(&output, MARKER.into())?)?;
            let sample = site.embed(&output, samples::smallest(&output, object)?)?;
            Some(probe(&json!([sample]).to_string()).written?.pointer_mut(&place)?.take())
        };
        // A tag holds the struct's name, to which schemars adds a number if it is taken.
        let is_tag = |(key, value): &(&String, &Value)| {
            let number = value.as_str().and_then(|text| name.strip_prefix(text));
            object["properties"].get(key).is_none()
                && number.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let written = written().unwrap_or_default();
        let Some((key, value)) = walk::entries(&written).find(is_tag) else { continue };

        let object = &mut output["$defs"][name];
        let mut properties =
            Map::from_iter([(key.clone(), json!({ "type": "string", "enum": [value] }))]);
        properties.extend(walk::into_keywords(object["properties"].take()));
        object["properties"] = properties.into();
        object["required"] = [&[json!(key)], walk::list(&object["required"])].concat().into();
    }
    output
}

/// As a JSON pointer.
fn find_marker(value: &Value) -> Option<String> {
    let under = |step: &str, inner: &Value| {
        Some(format!("/{}{}", step.replace('~', "~0").replace('/', "~1"), find_marker(inner)?))
    };
    match value {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(index, item)| under(&index.to_string(), item))
        }
        Value::Object(entries) => entries.iter().find_map(|(key, inner)| under(key, inner)),
        _ => (value == MARKER).then(String::new),
    }
}
