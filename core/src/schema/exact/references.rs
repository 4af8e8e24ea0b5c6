//! Makes every reference name one of the root's `$defs`, without escapes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::schema::Problem;
use crate::schema::walk::{self, Keywords};

/// Gives a recursive root a name, and definitions names that need no escaping.
pub fn normalize(root: &mut Value, problems: &mut Vec<Problem>) {
    let mut definitions = Keywords::new();
    let mut renamed = BTreeMap::new();
    for (name, definition) in walk::take_definitions(root) {
        let plain = unused_name(&name, &definitions);
        renamed.insert(format!("#/$defs/{name}"), walk::reference(&plain));
        definitions.insert(plain, definition);
    }
    // The root's title is the name that schemars made up for it.
    let title = root.as_object_mut().and_then(|root| root.shift_remove("title"));
    let name = unused_name(title.as_ref().and_then(Value::as_str).unwrap_or("Root"), &definitions);
    renamed.insert("#".into(), walk::reference(&name));

    let mut recursive = false;
    walk::put_definitions(root, definitions);
    walk::each(root, "", &mut |schema, path| {
        let Some(Value::String(written)) = schema.get("$ref") else { return };
        recursive |= written == "#";
        match renamed.get(&unescape(written)) {
            Some(reference) => schema["$ref"] = reference.clone(),
            None => problems.push(Problem::new(
                path,
                format!("the reference `{written}` names no type in this schema"),
                "get references from `SchemaGenerator::subschema_for`",
            )),
        }
    });
    if recursive {
        let mut definitions = walk::take_definitions(root);
        definitions.insert(name, root.clone());
        walk::put_definitions(root, definitions);
    }
}

fn unused_name(name: &str, taken: &Keywords) -> String {
    let mut plain = name.replace(|c: char| !c.is_alphanumeric(), "_");
    while plain.is_empty() || taken.contains_key(&plain) {
        plain.push('_');
    }
    plain
}

/// Undoes the percent-encoding of a URI fragment, then the escapes of a JSON pointer.
fn unescape(reference: &str) -> String {
    let mut pieces = reference.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(piece.bytes().skip(if byte.is_some() { 2 } else { 0 }));
    }
    String::from_utf8_lossy(&bytes).replace("~1", "/").replace("~0", "~")
}

/// Lets a union drop an enum with no variants, so that an `Option` of one is plain null.
pub fn inline_empty_types(root: &mut Value) {
    let empty = walk::entries(&root["$defs"]).filter(|(_, schema)| walk::is_never(schema));
    let empty: BTreeSet<_> = empty.map(|(name, _)| name.clone()).collect();
    walk::rewrite(root, |schema| {
        if walk::target(schema).is_some_and(|name| empty.contains(name)) {
            walk::replace(schema, walk::into_keywords(walk::never()));
        }
    });
}

/// Drops the definitions that nothing refers to.
pub fn prune(root: &mut Value) {
    let mut definitions = walk::take_definitions(root);
    let mut used = BTreeSet::new();
    let mut pending = walk::targets(root);
    while let Some(name) = pending.pop() {
        if let Some(definition) = definitions.get(&name)
            && used.insert(name)
        {
            pending.extend(walk::targets(definition));
        }
    }
    definitions.retain(|name, _| used.contains(name));
    walk::put_definitions(root, definitions);
}

/// A type that can be itself, with no array or object between, sends serde into endless recursion.
pub fn refuse_bare_cycles(root: &Value) -> Result<(), Problem> {
    for (name, definition) in walk::entries(&root["$defs"]) {
        let mut seen = BTreeSet::new();
        let mut pending = vec![definition];
        while let Some(schema) = pending.pop() {
            pending.extend(walk::union(schema).into_iter().flat_map(|(_, branches)| branches));
            match schema.as_object().and_then(walk::target) {
                Some(target) if target == name => return Err(contains_itself(name)),
                Some(target) if seen.insert(target) => pending.push(&root["$defs"][target]),
                _ => {}
            }
        }
    }
    Ok(())
}

pub fn contains_itself(name: &str) -> Problem {
    Problem::new(
        name,
        "this type holds itself with no field or list between, so reading it would never end",
        "put the inner value in a named field",
    )
}
