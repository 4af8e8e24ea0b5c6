//! Completes objects.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::schema::walk::{self, Keywords};

/// Every key that `required` or `dependentRequired` names becomes a property, and is named once.
pub fn declare_required(schema: &mut Keywords) {
    if !walk::has_type(schema, "object") {
        return;
    }
    let mut named = Vec::new();
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        walk::extend_distinct(&mut named, required.drain(..));
        required.clone_from(&named);
    }
    for (name, needs) in schema.get("dependentRequired").into_iter().flat_map(walk::entries) {
        named.push(name.as_str().into());
        named.extend_from_slice(walk::list(needs));
    }
    let other = match schema.get("additionalProperties") {
        Some(Value::Bool(false)) => walk::never(),
        other => other.cloned().unwrap_or(json!({})),
    };
    for name in named.iter().filter_map(Value::as_str) {
        let properties = schema.entry("properties").or_insert(json!({}));
        if properties.get(name).is_none() {
            properties[name] = other.clone();
        }
    }
}

/// schemars leaves the variants of `Result` and `Bound` open, though serde takes exactly one key.
pub fn close_variants(schema: &mut Keywords) {
    let Some(Value::Array(branches)) = schema.get_mut("oneOf") else { return };
    let mut variants: Vec<_> = branches.iter_mut().filter(|b| b["type"] == "object").collect();
    let keys: BTreeSet<_> = variants.iter().filter_map(|variant| only_key(variant)).collect();
    if keys.len() == variants.len() && keys.len() > 1 {
        variants.iter_mut().for_each(|variant| variant["additionalProperties"] = false.into());
    }
}

fn only_key(object: &Value) -> Option<&str> {
    let [key] = walk::list(&object["required"]) else { return None };
    let alone = walk::entries(&object["properties"]).count() == 1;
    key.as_str().filter(|_| alone && !object.as_object().is_some_and(walk::is_map))
}

/// A flattened `Option` of an enum has become its variants and then the object without them.
/// serde falls back on that object when a variant fails, and the variant's keys are lost.
pub fn mark_optional_variants(schema: &mut Keywords) {
    let Some(Value::Array(branches)) = schema.get_mut("anyOf") else { return };
    let [variants, without] = branches.as_mut_slice() else { return };
    if without["type"] != "object" || without.as_object().is_some_and(walk::is_map) {
        return;
    }
    let variants = match variants["oneOf"].is_array() {
        true => variants["oneOf"].as_array_mut().into_iter().flatten().collect(),
        false => vec![variants],
    };
    for variant in variants {
        let is_shared = |(name, schema): (&String, &Value)| variant["properties"][name] == *schema;
        let names = walk::entries(&variant["properties"]).map(|(name, _)| name.as_str());
        let own: Vec<_> = names.filter(|name| without["properties"].get(name).is_none()).collect();
        if !own.is_empty() && walk::entries(&without["properties"]).all(is_shared) {
            variant[walk::IN_OPTION] = own.into();
        }
    }
}
