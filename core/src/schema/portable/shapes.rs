//! Rewrites single schemas that some client refuses or misreads.

use serde_json::{Value, json};

use crate::json::MAX_SAFE_INTEGER;
use crate::schema::walk::{self, Keywords};
use crate::schema::{View, formats};

/// Some clients send a value as a JSON string unless its schema names a type.
pub fn spell_out_any(schema: &mut Keywords) {
    if walk::is_any(schema) {
        let branches = json!([
            { "type": "string" },
            { "type": "number" },
            { "type": "boolean" },
            { "type": "object" },
            { "type": "array", "items": {} },
            { "type": "null" },
        ]);
        schema.insert("anyOf".into(), branches);
    }
}

/// Every array gets `items`. A tuple of one type needs nothing else but its length.
pub fn give_items(schema: &mut Keywords) {
    if !walk::has_type(schema, "array") || schema.contains_key("items") {
        return;
    }
    let prefix = schema.get("prefixItems").map_or(&[][..], walk::list);
    let longest = schema.get("maxItems").and_then(Value::as_u64);
    if prefix.is_empty() || longest.is_none_or(|longest| longest > prefix.len() as u64) {
        schema.insert("items".into(), json!({}));
    } else if prefix.iter().all(|item| *item == prefix[0]) {
        schema.insert("items".into(), prefix[0].clone());
        schema.shift_remove("prefixItems");
    } else {
        let bare = prefix.iter().map(|item| {
            let mut item = walk::into_keywords(item.clone());
            walk::take_annotations(&mut item);
            Value::Object(item)
        });
        schema.insert("items".into(), json!({ "anyOf": bare.collect::<Value>() }));
    }
}

/// An input keeps a format that clients know, or gets its pattern. An output keeps none: clients
/// validate results, and must not throw one away over a year past 9999.
pub fn settle_format(schema: &mut Keywords, view: View) {
    let Some(name) = schema.shift_remove("format") else { return };
    let Some(format) = name.as_str().and_then(formats::named).filter(|_| view == View::Input)
    else {
        return;
    };
    if format.advertised {
        schema.insert("format".into(), name);
    } else {
        schema.entry("pattern").or_insert(format.pattern.into());
    }
}

/// The bounds of a wide integer type tell the reader of a result nothing, and cost it tokens.
pub fn drop_wide_bounds(schema: &mut Keywords) {
    let lowest = [i32::MIN.into(), -MAX_SAFE_INTEGER];
    let highest = [i32::MAX.into(), u32::MAX.into(), MAX_SAFE_INTEGER];
    schema.retain(|keyword, bound| match (keyword.as_str(), bound.as_i64()) {
        ("minimum", Some(bound)) => !lowest.contains(&bound),
        ("maximum", Some(bound)) => !highest.contains(&bound),
        _ => true,
    });
}

/// Drops what says nothing to a client, or would mislead it.
pub fn trim_annotations(schema: &mut Keywords, view: View) {
    schema.retain(|keyword, value| match keyword.as_str() {
        walk::KEEP_NULL | walk::IN_OPTION => false,
        "default" => view == View::Input && !value.is_null() && is_safe(value),
        "required" => !walk::list(value).is_empty(),
        _ => true,
    });
}

/// Whether JavaScript holds every integer in `value`.
fn is_safe(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_safe),
        Value::Object(entries) => entries.values().all(is_safe),
        Value::Number(number) if !number.is_f64() => {
            number.as_i64().is_some_and(|n| (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(&n))
        }
        _ => true,
    }
}
