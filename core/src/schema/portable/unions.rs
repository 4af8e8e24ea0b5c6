//! Leaves as few unions as possible, all of them flat and spelt `anyOf`.

use serde_json::{Value, json};

use crate::schema::walk::{self, Keywords};

/// An optional input is advertised as its plain type, unless null differs from leaving it out.
pub fn hide_optional_nulls(schema: &mut Keywords) {
    let required = schema.get("required").cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (name, property) in properties {
        let is_required = walk::lists(&required, name);
        let null_matters = property[walk::KEEP_NULL] == true || !property["default"].is_null();
        if !is_required
            && !null_matters
            && let Value::Object(property) = property
            && let Some(Value::Array(mut branches)) = property.shift_remove("anyOf")
        {
            branches.retain(|branch| branch["type"] != "null");
            walk::replace(property, walk::union_of("anyOf", branches));
        }
    }
}

/// Splices nested unions, and gathers unit variants into one `enum` with their docs.
pub fn flatten(schema: &mut Keywords) {
    let Some((_, written)) = walk::take_union(schema) else { return };
    let mut branches = Vec::new();
    for branch in written {
        let mut branch = walk::into_keywords(branch);
        match walk::take_union(&mut branch) {
            Some((_, inner)) => {
                walk::extend_distinct(&mut branches, inner);
                if let Some(Value::String(docs)) = branch.get("description") {
                    walk::describe(schema, docs);
                }
            }
            None => walk::extend_distinct(&mut branches, [branch.into()]),
        }
    }
    for name in ["string", "integer"] {
        gather_values(&mut branches, name);
    }
    walk::replace(schema, walk::union_of("anyOf", branches));
}

fn gather_values(branches: &mut Vec<Value>, name: &str) {
    let is_listed = |branch: &Value| branch["type"] == name && branch["enum"].is_array();
    let Some(first) = branches.iter().position(is_listed) else { return };
    let listed: Vec<_> = branches.extract_if(.., |branch| is_listed(branch)).collect();
    let mut gathered = walk::into_keywords(json!({ "type": name }));
    let mut values = Vec::new();
    for branch in &listed {
        walk::extend_distinct(&mut values, walk::list(&branch["enum"]).iter().cloned());
        if let Some(line) = value_docs(branch) {
            walk::describe(&mut gathered, &line);
        }
    }
    gathered.insert("enum".into(), values.into());
    branches.insert(first, gathered.into());
}

fn value_docs(branch: &Value) -> Option<String> {
    let deprecated = (branch["deprecated"] == true).then_some("(deprecated)");
    let parts = [deprecated, branch["title"].as_str(), branch["description"].as_str()];
    let docs = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    (!docs.is_empty()).then(|| match walk::list(&branch["enum"]) {
        [Value::String(value)] => format!("{value}: {docs}"),
        [value] => format!("{value}: {docs}"),
        _ => docs,
    })
}
