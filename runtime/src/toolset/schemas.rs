//! Runs schemars, once as usual and again so that it keeps the limits on named types.
//!
//! schemars writes a limit only on a schema that has a `type`, which a `$ref` lacks. Inlining every
//! type would take exponential time. But it refers by name to a type that it believes it is in the
//! middle of, so it is made to believe that of every type that no limit can apply to.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;
use webmcp_tool_core::description::{RawNode, RawSchema, RawType};

use crate::api::as_string::{self, INLINING};
use crate::call::MakeSchema;

pub(crate) fn generate(make: MakeSchema, settings: SchemaSettings) -> RawSchema {
    as_string::WAS_DESCRIBED.set(false);
    let mut raw = run(make, settings.clone().into_generator());
    let inlining = settings.with(|it| {
        (it.inline_subschemas, it.untagged_enum_variant_titles) = (true, true);
        it.meta_schema = Some(INLINING.into());
    });
    // A type's own limits must be seen before a limit on a use of it overwrites them. So a type is
    // inlined only in the runs after the one that gave its definition.
    let mut is_inlined = vec![false; raw.types.len()];
    // Only around an `AsString` does a run that inlines nothing keep more than the first did.
    let mut next = if as_string::WAS_DESCRIBED.get() {
        Vec::new()
    } else {
        ready_to_inline(&raw.types, &is_inlined)
    };
    loop {
        next.iter().for_each(|&index| is_inlined[index] = true);
        let mut generator = inlining.clone().into_generator();
        for (kept, _) in raw.types.iter().zip(&is_inlined).filter(|(_, is_inlined)| !**is_inlined) {
            generator = keep_by_name(generator, &kept.id);
        }
        let inlined = run(make, generator);
        for again in inlined.types {
            if let Some(known) = raw.types.iter_mut().find(|it| it.id == again.id) {
                known.node.inlined = again.node.schema;
            }
        }
        next = ready_to_inline(&raw.types, &is_inlined);
        if next.is_empty() {
            raw.root.inlined = inlined.root.schema;
            return raw;
        }
    }
}

fn run(make: MakeSchema, mut generator: SchemaGenerator) -> RawSchema {
    let node = |schema| RawNode { schema, inlined: Value::Null };
    let root = node(make(&mut generator).to_value());
    let definitions = generator.take_definitions(false);
    let mut ids = if definitions.is_empty() { BTreeMap::new() } else { ids_by_name(&generator) };
    let types = definitions.into_iter().map(|(name, schema)| RawType {
        id: ids.remove(&name).unwrap_or_else(|| name.clone()),
        name,
        node: node(schema),
    });
    RawSchema { root, types: types.collect() }
}

/// Only the generator's `Debug` form tells them, as `SchemaUid("id", Deserialize): "name"`.
fn ids_by_name(generator: &SchemaGenerator) -> BTreeMap<String, String> {
    let quoted = |text: &str| serde_json::Deserializer::from_str(text).into_iter().next()?.ok();
    let state = format!("{generator:?}");
    let entries = state.split("SchemaUid(").skip(1).filter_map(|entry| {
        let (id, name) = entry.split_once("): \"")?;
        Some((quoted(&entry[entry.len() - name.len() - 1..])?, quoted(id)?))
    });
    entries.collect()
}

/// The strings, numbers and lists that name no other such type, but for those already inlined.
fn ready_to_inline(types: &[RawType], is_inlined: &[bool]) -> Vec<usize> {
    let waits =
        |index: &usize| !is_inlined[*index] && takes_limits(&types[*index].node.schema, types, 0);
    let is_ready = |index: &usize| {
        let mut inner = vec![&types[*index].node.schema];
        while let Some(schema) = inner.pop() {
            if target(schema, types).is_some_and(|it| it != *index && waits(&it)) {
                return false;
            }
            inner.extend(schema.get("items").into_iter().chain(schema["anyOf"].get(0)));
        }
        true
    };
    let waiting: Vec<usize> = (0..types.len()).filter(waits).collect();
    let ready: Vec<usize> = waiting.iter().copied().filter(is_ready).collect();
    // Lists of each other wait for each other.
    if ready.is_empty() { waiting } else { ready }
}

fn takes_limits(schema: &Value, types: &[RawType], depth: usize) -> bool {
    let optional = schema["anyOf"].get(0).filter(|_| schema["anyOf"][1]["type"] == "null");
    match optional.or_else(|| Some(&types[target(schema, types)?].node.schema)) {
        Some(inner) => depth < types.len() * 2 && takes_limits(inner, types, depth + 1),
        // A name with an escape in it.
        None if schema.get("$ref").is_some() => true,
        None => {
            let name = schema["type"].get(0).unwrap_or(&schema["type"]).as_str();
            matches!(name, Some("string" | "integer" | "number" | "array"))
                && schema.get("prefixItems").is_none()
        }
    }
}

fn target(schema: &Value, types: &[RawType]) -> Option<usize> {
    let name = schema["$ref"].as_str()?.strip_prefix("#/$defs/")?;
    types.iter().position(|it| it.name == name)
}

thread_local! {
    static ID: RefCell<String> = const { RefCell::new(String::new()) };
    static TAKEN: Cell<Option<SchemaGenerator>> = const { Cell::new(None) };
}

/// Takes the generator away while it is in the middle of the type with this id.
fn keep_by_name(mut generator: SchemaGenerator, id: &str) -> SchemaGenerator {
    struct Unfinished;

    impl JsonSchema for Unfinished {
        fn schema_name() -> Cow<'static, str> {
            ID.with_borrow(Clone::clone).into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            TAKEN.set(Some(std::mem::take(generator)));
            true.into()
        }
    }

    ID.set(id.to_owned());
    generator.subschema_for::<Unfinished>();
    TAKEN.take().unwrap_or(generator)
}
