//! Sorts keywords into those that are enforced, those that cannot be, and mere annotations.

use serde_json::{Value, json};

use crate::description::IGNORED_LIMIT;
use crate::schema::walk::{self, Keywords};
use crate::schema::{Problem, pattern};

const UNENFORCEABLE: [&str; 13] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependentSchemas",
    "dependencies",
    "additionalItems",
    "unevaluatedItems",
    "$dynamicRef",
    "$recursiveRef",
];

/// `true` becomes `{}` and `false` becomes `{ "not": {} }`, except where it closes an object.
pub fn expand_booleans(schema: &mut Value) {
    match schema {
        Value::Bool(true) => *schema = json!({}),
        Value::Bool(false) => *schema = walk::never(),
        Value::Object(keywords) => walk::children(keywords, "", &mut |child, keyword, _| {
            let closes = matches!(keyword, "additionalProperties" | "unevaluatedProperties");
            if !(closes && *child == false) {
                expand_booleans(child);
            }
        }),
        _ => {}
    }
}

/// Leaves only keywords that the checker enforces and annotations that clients know.
pub fn screen(schema: &mut Keywords, path: &str, problems: &mut Vec<Problem>) {
    if schema.get("not").is_some_and(|not| *not == true || *not == json!({})) {
        return walk::replace(schema, walk::into_keywords(walk::never()));
    }
    if let Some(value) = schema.shift_remove("const") {
        let listed = schema.get("enum").is_none_or(|values| walk::list(values).contains(&value));
        schema.insert("enum".into(), Vec::from_iter(listed.then_some(value)).into());
    }
    let excludes_integer = excludes_one_integer(schema);
    let mut report = |message: String, fix: &str| problems.push(Problem::new(path, message, fix));
    if schema.contains_key("enum") && schema.contains_key("pattern") {
        report("a `pattern` beside `enum` cannot be enforced".into(), "remove the pattern");
    }
    if let Some(limit) = schema.get(IGNORED_LIMIT).and_then(Value::as_str) {
        report(
            format!("`{limit}` does not apply to this type, so it would not be enforced"),
            "check the rule in the tool; for the size of a map, write `extend(\"maxProperties\" = 10)`",
        );
    }
    schema.retain(|keyword, value| {
        if keyword == "not" && excludes_integer {
            return true;
        }
        if UNENFORCEABLE.contains(&keyword.as_str()) {
            report(
                format!("the schema keyword `{keyword}` cannot be enforced"),
                "remove it, and check the rule in the tool or with `#[serde(try_from = \"..\")]`",
            );
        }
        let Some((fits, expected)) = form(keyword, value) else { return false };
        if !fits {
            report(format!("`{keyword}` is {value}"), &format!("make it {expected}"));
        }
        fits
    });
    if let Err(error) = normalize_patterns(schema) {
        problems.push(error.at(path));
    }
}

/// The `not` that schemars gives `NonZeroI32` and its kin.
fn excludes_one_integer(schema: &Keywords) -> bool {
    let is_integer = |name: &Value| *name == "integer" || *name == json!(["integer", "null"]);
    let is_constant = |not: &Value| walk::entries(not).count() == 1 && not["const"].is_i64();
    schema.get("type").is_some_and(is_integer) && schema.get("not").is_some_and(is_constant)
}

/// Whether a known keyword's value is well formed, and what it should be.
fn form(keyword: &str, value: &Value) -> Option<(bool, &'static str)> {
    let list_of = |value: &Value, fits: fn(&Value) -> bool| {
        value.as_array().is_some_and(|items| items.iter().all(fits))
    };
    let map_of = |fits: &dyn Fn(&Value) -> bool| {
        value.as_object().is_some_and(|entries| entries.values().all(fits))
    };
    Some(match keyword {
        "type" => (is_type_name(value) || list_of(value, is_type_name), "the name of a JSON type"),
        "enum" => (
            list_of(value, |item| !item.is_array() && !item.is_object()),
            "a list of strings, numbers, booleans or null",
        ),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            (value.is_number(), "a finite number")
        }
        "multipleOf" => (value.as_f64().is_some_and(|step| step > 0.0), "a number above zero"),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            (value.is_u64(), "a whole number, zero or more")
        }
        "$ref"
        | "pattern"
        | "format"
        | "title"
        | "description"
        | "contentEncoding"
        | "contentMediaType"
        | walk::MCP_HEADER => (value.is_string(), "a string"),
        "uniqueItems" | "deprecated" | walk::KEEP_NULL => (value.is_boolean(), "true or false"),
        "items" | "propertyNames" => (value.is_object(), "one schema"),
        "additionalProperties" | "unevaluatedProperties" => {
            (value.is_object() || *value == false, "one schema")
        }
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
            (list_of(value, Value::is_object), "a list of schemas")
        }
        "$defs" | "properties" | "patternProperties" => {
            (map_of(&Value::is_object), "an object of schemas")
        }
        "required" => (list_of(value, Value::is_string), "a list of names"),
        "dependentRequired" => {
            (map_of(&|names| list_of(names, Value::is_string)), "an object of lists of names")
        }
        "examples" => (value.is_array(), "a list"),
        "default" => (true, "any value"),
        _ => return None,
    })
}

fn is_type_name(name: &Value) -> bool {
    *name == "integer" || super::types::ALL.iter().any(|known| name == known)
}

fn normalize_patterns(schema: &mut Keywords) -> Result<(), pattern::Error> {
    if let Some(Value::String(source)) = schema.get_mut("pattern") {
        *source = pattern::normalize(source)?;
    }
    if let Some(Value::Object(patterns)) = schema.get_mut("patternProperties") {
        for (source, value) in std::mem::take(patterns) {
            patterns.insert(pattern::normalize(&source)?, value);
        }
    }
    Ok(())
}
