//! Reading the keywords of a JSON Schema. A keyword that is absent reads as empty.

use std::collections::HashSet;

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
pub fn definition_name(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

/// What `schema` refers to, or itself if it is no reference.
pub fn resolve<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    match definition_name(schema) {
        Some(name) => &root["$defs"][name],
        None if schema["$ref"] == "#" => root,
        None => schema,
    }
}

/// Visits each schema position that can be reached from `root`, once, with a path such as
/// `items[].qty`. A union's branches and a reference's target have the path of what holds them.
pub fn walk<'a>(root: &'a Value, mut visit: impl FnMut(&str, &'a Value)) {
    let mut seen = HashSet::new();
    let mut pending = vec![(String::new(), root)];
    while let Some((path, schema)) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        visit(path.strip_prefix('.').unwrap_or(&path), schema);
        let same_place = branches(schema).unwrap_or_default().iter().chain([resolve(root, schema)]);
        let mut inner: Vec<_> = same_place.map(|it| (path.clone(), it)).collect();
        inner.extend(members(&schema["properties"]).map(|(key, it)| (format!("{path}.{key}"), it)));
        let prefix = list(&schema["prefixItems"]).iter().enumerate();
        inner.extend(prefix.map(|(at, it)| (format!("{path}[{at}]"), it)));
        inner.push((format!("{path}[]"), &schema["items"]));
        let entries = members(&schema["patternProperties"]).map(|entry| entry.1);
        let entries = entries.chain([&schema["additionalProperties"]]);
        inner.extend(entries.map(|it| (format!("{path}.*"), it)));
        pending.extend(inner.into_iter().rev().filter(|(_, it)| it.is_object()));
    }
}
