//! Reads and visits schema positions. A field named `format`, or a default that looks like a
//! schema, is never mistaken for one.

use serde_json::{Map, Value, json};

pub type Keywords = Map<String, Value>;

pub const KEEP_NULL: &str = "x-keep-null";
/// Asks MCP clients to repeat an argument in an HTTP header.
pub const MCP_HEADER: &str = "x-mcp-header";
pub const ANNOTATIONS: [&str; 7] =
    ["title", "description", "default", "deprecated", "examples", KEEP_NULL, MCP_HEADER];
/// Lists an object's properties that are in a flattened `Option`, where serde drops their errors.
pub const IN_OPTION: &str = "x-in-flattened-option";
pub const UNIONS: [&str; 2] = ["oneOf", "anyOf"];
const DEFINITIONS: &str = "#/$defs/";

/// Calls `visit` with each direct subschema, its keyword, and its path for messages.
pub fn children(schema: &mut Keywords, path: &str, visit: &mut dyn FnMut(&mut Value, &str, &str)) {
    for (keyword, value) in schema {
        let keyword = keyword.as_str();
        match (keyword, value) {
            ("$defs", Value::Object(named)) => {
                named.iter_mut().for_each(|(name, child)| visit(child, keyword, name));
            }
            ("properties", Value::Object(named)) => {
                for (name, child) in named {
                    visit(child, keyword, &field_path(path, name));
                }
            }
            ("patternProperties", Value::Object(named)) => {
                named.values_mut().for_each(|child| visit(child, keyword, &field_path(path, "*")));
            }
            ("additionalProperties" | "unevaluatedProperties" | "propertyNames", child) => {
                visit(child, keyword, &field_path(path, "*"));
            }
            ("items", child) => visit(child, keyword, &format!("{path}[]")),
            ("prefixItems", Value::Array(items)) => {
                for (index, child) in items.iter_mut().enumerate() {
                    visit(child, keyword, &format!("{path}[{index}]"));
                }
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                branches.iter_mut().for_each(|child| visit(child, keyword, path));
            }
            _ => {}
        }
    }
}

/// Visits every schema under `schema`, innermost first, and then `schema` itself.
pub fn each(schema: &mut Value, path: &str, visit: &mut dyn FnMut(&mut Keywords, &str)) {
    if let Value::Object(keywords) = schema {
        children(keywords, path, &mut |child, _, path| each(child, path, visit));
        visit(keywords, path);
    }
}

/// Applies a transform that cannot fail to every schema.
pub fn rewrite(schema: &mut Value, mut transform: impl FnMut(&mut Keywords)) {
    each(schema, "", &mut |keywords, _| transform(keywords));
}

pub fn field_path(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

pub fn reference(name: &str) -> Value {
    format!("{DEFINITIONS}{name}").into()
}

/// The name of the definition that `schema` refers to.
pub fn target(schema: &Keywords) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(DEFINITIONS)
}

/// The definitions that `schema` refers to, once for each reference.
pub fn targets(schema: &Value) -> Vec<String> {
    let mut names = Vec::new();
    rewrite(&mut schema.clone(), |keywords| names.extend(target(keywords).map(str::to_owned)));
    names
}

/// Follows references in an exact schema.
pub fn resolve<'a>(root: &'a Value, mut schema: &'a Value) -> &'a Value {
    while let Some(name) = schema.as_object().and_then(target) {
        schema = &root["$defs"][name];
    }
    schema
}

pub fn take_definitions(root: &mut Value) -> Keywords {
    let definitions = root.as_object_mut().and_then(|root| root.shift_remove("$defs"));
    definitions.map(into_keywords).unwrap_or_default()
}

pub fn put_definitions(root: &mut Value, definitions: Keywords) {
    if !definitions.is_empty() {
        root["$defs"] = definitions.into();
    }
}

pub fn take_annotations(schema: &mut Keywords) -> Keywords {
    ANNOTATIONS.iter().filter_map(|&keyword| schema.shift_remove_entry(keyword)).collect()
}

/// Adds the annotations of a use of a type, which win over the type's own. Both descriptions stay.
pub fn annotate(schema: &mut Keywords, annotations: Keywords) {
    let own = schema.shift_remove("description");
    schema.extend(annotations);
    if let Some(Value::String(own)) = own {
        describe(schema, &own);
    }
}

/// Adds a line to the description.
pub fn describe(schema: &mut Keywords, line: &str) {
    let text = match schema.get("description").and_then(Value::as_str) {
        Some(text) if text == line => return,
        Some(text) => format!("{text}\n{line}"),
        None => line.to_owned(),
    };
    schema.insert("description".into(), text.into());
}

/// A union's keyword and branches.
pub fn union(schema: &Value) -> Option<(&'static str, &[Value])> {
    UNIONS.iter().find_map(|&keyword| Some((keyword, schema[keyword].as_array()?.as_slice())))
}

pub fn take_union(schema: &mut Keywords) -> Option<(&'static str, Vec<Value>)> {
    UNIONS.iter().find_map(|&keyword| Some((keyword, into_list(schema.shift_remove(keyword)?))))
}

/// The simplest schema that allows just what the branches do.
pub fn union_of(keyword: &str, mut branches: Vec<Value>) -> Keywords {
    branches.retain(|branch| !is_never(branch));
    into_keywords(match branches.len() {
        0 => never(),
        1 => branches.remove(0),
        _ => json!({ keyword: branches }),
    })
}

/// Replaces what `schema` allows, and keeps what it says about itself.
pub fn replace(schema: &mut Keywords, with: Keywords) {
    let annotations = take_annotations(schema);
    let definitions = schema.shift_remove_entry("$defs");
    *schema = with;
    annotate(schema, annotations);
    schema.extend(definitions);
}

pub fn never() -> Value {
    json!({ "not": {} })
}

pub fn is_never(schema: &Value) -> bool {
    schema["not"].as_object().is_some_and(Map::is_empty)
}

pub fn is_any(schema: &Keywords) -> bool {
    schema.keys().all(|keyword| keyword == "$defs" || ANNOTATIONS.contains(&keyword.as_str()))
}

pub fn has_type(schema: &Keywords, name: &str) -> bool {
    schema.get("type").is_some_and(|found| found == name)
}

/// Whether the schema is null, or an `Option`.
pub fn has_null_branch(schema: &Value) -> bool {
    schema["type"] == "null" || list(&schema["anyOf"]).iter().any(has_null_branch)
}

/// Whether an object takes keys that it does not name.
pub fn is_map(schema: &Keywords) -> bool {
    schema.get("additionalProperties").is_some_and(Value::is_object)
        || schema.contains_key("patternProperties")
}

pub fn is_required(object: &Value, name: &str) -> bool {
    lists(&object["required"], name)
}

pub fn lists(names: &Value, name: &str) -> bool {
    list(names).iter().any(|listed| listed == name)
}

/// The items of an array, or none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object, or none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn into_list(value: Value) -> Vec<Value> {
    if let Value::Array(items) = value { items } else { Vec::new() }
}

pub fn into_keywords(value: Value) -> Keywords {
    if let Value::Object(keywords) = value { keywords } else { Map::new() }
}

/// Appends the items that `list` lacks.
pub fn extend_distinct(list: &mut Vec<Value>, items: impl IntoIterator<Item = Value>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// The JSON Schema type of a value, with every number a `number`.
pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Whether a string or a number meets the bounds and lengths of a schema.
pub fn within_limits(value: &Value, schema: &Keywords) -> bool {
    let length = value.as_str().map(|text| text.chars().count() as f64);
    let Some(measure) = length.or(value.as_f64()) else { return true };
    schema.iter().all(|(keyword, limit)| match (keyword.as_str(), limit.as_f64()) {
        ("minimum" | "minLength", Some(limit)) => measure >= limit,
        ("maximum" | "maxLength", Some(limit)) => measure <= limit,
        ("exclusiveMinimum", Some(limit)) => measure > limit,
        ("exclusiveMaximum", Some(limit)) => measure < limit,
        ("multipleOf", Some(step)) => (measure / step).fract() == 0.0,
        _ => true,
    })
}

/// Checks a transform of one schema against pairs of before and after.
#[cfg(test)]
pub fn assert_rewrites<const N: usize>(
    mut transform: impl FnMut(&mut Keywords),
    cases: [(Value, Value); N],
) {
    for (mut schema, expected) in cases {
        rewrite(&mut schema, &mut transform);
        assert_eq!(schema, expected);
    }
}
