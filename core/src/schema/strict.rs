//! The profile for OpenAI's strict mode: closed objects in which every field is required.
//!
//! An optional field becomes nullable, and the checker takes that null for absence.

use serde_json::{Value, json};

use super::portable::order_keywords;
use super::walk::{self, Keywords};
use super::{Definition, Problem, formats, unless_problems};

/// The tool with an input schema for strict mode, or what that mode cannot say.
pub fn openai_strict(definition: &Definition) -> Result<Value, Vec<Problem>> {
    let mut problems = Vec::new();
    walk::each(&mut definition.input.clone(), "", &mut |schema, path| {
        if let Some((what, fix)) = obstacle(schema) {
            problems.push(Problem::new(path, format!("OpenAI's strict mode has no {what}"), fix));
        }
    });
    let mut tool = definition.tool.clone();
    let input = &mut tool["inputSchema"];
    walk::rewrite(input, restate_unsupported);
    walk::rewrite(input, require_everything);
    walk::rewrite(input, isolate_reference);
    walk::rewrite(input, order_keywords);
    unless_problems(tool, problems)
}

fn obstacle(schema: &Keywords) -> Option<(&'static str, &'static str)> {
    let tuple = schema.get("prefixItems").map_or(&[][..], walk::list);
    if walk::is_map(schema) {
        Some(("maps", "take a list of structs, each with a key and a value"))
    } else if walk::is_any(schema) {
        Some(("values of any type", "use a struct or an enum in place of `serde_json::Value`"))
    } else if schema.get("not").is_some() {
        Some(("empty types", "remove the field"))
    } else if tuple.iter().any(|item| *item != tuple[0]) {
        Some(("tuples of mixed types", "use a struct with named fields"))
    } else if schema.get(walk::KEEP_NULL).is_some_and(|keep| *keep == true) {
        Some((
            "way to leave a field out, so a model that meant to keep this one would clear it",
            "use an enum with variants such as `Keep`, `Clear` and `Set(T)`",
        ))
    } else {
        None
    }
}

/// Moves what strict mode refuses into the description. The checker still enforces it.
fn restate_unsupported(schema: &mut Keywords) {
    if schema.shift_remove("uniqueItems").is_some_and(|unique| unique == true) {
        walk::describe(schema, "No item may be repeated.");
    }
    for (name, needs) in
        walk::entries(&schema.shift_remove("dependentRequired").unwrap_or_default())
    {
        walk::describe(schema, &format!("Unless \"{name}\" is null, {needs} must not be."));
    }
    for (keyword, bound) in [("minProperties", "least"), ("maxProperties", "most")] {
        if let Some(count) = schema.shift_remove(keyword) {
            walk::describe(schema, &format!("Set at {bound} {count} of the fields."));
        }
    }
    if let Some(default) = schema.shift_remove("default") {
        walk::describe(schema, &format!("Default: {default}"));
    }
    if let Some(encoding) = schema.shift_remove("contentEncoding") {
        walk::describe(schema, &format!("Encoding: {encoding}"));
    }
    if schema.get("format").is_some_and(|name| name == "json-pointer") {
        schema.shift_remove("format");
        schema.extend(formats::named("json-pointer").map(|f| ("pattern".into(), f.pattern.into())));
    }
    for keyword in ["examples", "deprecated", "contentMediaType", "propertyNames", walk::MCP_HEADER]
    {
        schema.shift_remove(keyword);
    }
}

fn require_everything(schema: &mut Keywords) {
    if !walk::has_type(schema, "object") {
        return;
    }
    let required = schema.shift_remove("required").unwrap_or_default();
    let mut names = Vec::new();
    if let Value::Object(properties) = schema.entry("properties").or_insert(json!({})) {
        for (name, property) in properties {
            let name = Value::from(name.as_str());
            if !walk::list(&required).contains(&name) && !walk::has_null_branch(property) {
                *property = or_null(property.take());
            }
            names.push(name);
        }
    }
    schema.insert("required".into(), names.into());
    schema.insert("additionalProperties".into(), false.into());
}

fn or_null(schema: Value) -> Value {
    let mut schema = walk::into_keywords(schema);
    let mut nullable = Value::Object(walk::take_annotations(&mut schema));
    let mut branches = walk::take_union(&mut schema).map_or(vec![schema.into()], |union| union.1);
    branches.push(json!({ "type": "null" }));
    nullable["anyOf"] = branches.into();
    nullable
}

/// Strict mode allows no keyword beside `$ref`.
fn isolate_reference(schema: &mut Keywords) {
    if schema.len() > 1
        && let Some(reference) = schema.shift_remove("$ref")
    {
        schema.insert("anyOf".into(), json!([{ "$ref": reference }]));
    }
}
