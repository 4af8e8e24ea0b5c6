//! Gives each schema one type, and only the keywords of that type.

use serde_json::{Value, json};

use crate::schema::walk::{self, Keywords};

pub const ALL: [&str; 6] = ["string", "number", "boolean", "object", "array", "null"];

fn keywords_of(name: &str) -> &'static [&'static str] {
    match name {
        "string" => {
            &["minLength", "maxLength", "pattern", "format", "contentEncoding", "contentMediaType"]
        }
        "number" | "integer" => &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
            "format",
            "not",
        ],
        "array" => &["prefixItems", "items", "minItems", "maxItems", "uniqueItems"],
        "object" => &[
            "properties",
            "required",
            "additionalProperties",
            "patternProperties",
            "propertyNames",
            "dependentRequired",
            "minProperties",
            "maxProperties",
        ],
        _ => &[],
    }
}

/// Turns a list of types, or constraints with no type, into a union. `schema` has no annotations,
/// references or unions.
pub fn split(schema: Keywords) -> Value {
    let schema = Value::Object(schema);
    let mut names: Vec<&str> = match &schema["type"] {
        Value::String(name) => vec![name],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ if schema == json!({}) || walk::is_never(&schema) => return schema,
        _ => ALL.to_vec(),
    };
    names.sort_by_key(|&name| name == "null");
    let branches = names.into_iter().filter_map(|name| branch(&schema, name)).collect();
    walk::union_of("anyOf", branches).into()
}

fn branch(schema: &Value, name: &str) -> Option<Value> {
    let mut branch = json!({ "type": name });
    if let Some(values) = schema["enum"].as_array() {
        let values: Vec<_> = values.iter().filter(|value| is_of_type(value, name)).collect();
        if values.is_empty() {
            return None;
        }
        if name != "null" {
            branch["enum"] = json!(values);
        }
    }
    for &keyword in keywords_of(name) {
        if let Some(value) = schema.get(keyword) {
            branch[keyword] = value.clone();
        }
    }
    Some(branch)
}

fn is_of_type(value: &Value, name: &str) -> bool {
    walk::type_of(value) == name
        || name == "integer" && value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

/// A list of values needs no other constraint, once those that break one are taken out.
pub fn settle_enum(schema: &mut Keywords) {
    let Some(Value::Array(values)) = schema.get("enum") else { return };
    let mut allowed = Vec::new();
    walk::extend_distinct(
        &mut allowed,
        values.iter().filter(|value| walk::within_limits(value, schema)).cloned(),
    );
    let settled = if allowed.is_empty() {
        walk::never()
    } else {
        json!({ "type": schema["type"], "enum": allowed })
    };
    walk::replace(schema, walk::into_keywords(settled));
}
