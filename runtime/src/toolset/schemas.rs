//! Runs schemars, once as usual and again so that it keeps the limits on named types.
//!
//! schemars writes a limit only on a schema that has a `type`, which a `$ref` lacks. Inlining every
//! type would take exponential time. But it refers by name to a type that it believes it is in the
//! middle of, so it is made to believe that of every type that no limit can apply to.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use schemars::generate::{Contract, SchemaSettings};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};
use webmcp_tool_core::description::{RawNode, RawSchema, RawType, are_equal};

use crate::api::as_string::{self, INLINING};
use crate::api::untrusted;
use crate::call::MakeSchema;

/// Fewer types than this are quicker to describe again than to remember.
const FEWEST_REMEMBERED: usize = 8;

/// Makes schemas in one direction. Each leaves out the types of a large one before it, since types
/// that refer to each other would otherwise cost their number times the number of tools.
pub(crate) struct Generator {
    settings: SchemaSettings,
    /// An id that has one of these in it may mean several types.
    doubtful_ids: BTreeSet<&'static str>,
    /// The id of each remembered type, by its name.
    ids: BTreeMap<String, String>,
    /// Their schemas. schemars does not describe a type whose name it finds among its definitions.
    definitions: Map<String, Value>,
}

impl Generator {
    pub(crate) fn new(contract: Contract, doubtful_ids: BTreeSet<&'static str>) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.contract = contract);
        Self { settings, doubtful_ids, ids: BTreeMap::new(), definitions: Map::new() }
    }

    pub(crate) fn generate(&mut self, make: MakeSchema) -> RawSchema {
        as_string::WAS_DESCRIBED.set(false);
        let mut raw = self.new_types(make);
        self.add_inlined(make, &mut raw);
        // Each tool must meet an `Untrusted` itself, to get the hint.
        let is_untrusted = self.settings.contract.is_serialize() && untrusted::WAS_DESCRIBED.get();
        if raw.types.len() >= FEWEST_REMEMBERED && !is_untrusted {
            self.remember(&mut raw);
        }
        raw
    }

    fn remember(&mut self, raw: &mut RawSchema) {
        for index in 0..raw.types.len() {
            let RawType { name, id, node, .. } = &raw.types[index];
            // A hand-written schema's id is mostly its bare name, which another may have too. A type
            // argument may be such a one, or an `Untrusted`, which has the id of what it holds.
            let is_unique = id.contains("::")
                && !id.contains('<')
                && !self.doubtful_ids.iter().any(|it| id.contains(it));
            if is_unique && !takes_limits(&node.schema, raw, 0) {
                self.ids.insert(name.clone(), id.clone());
                self.definitions.insert(name.clone(), node.schema.clone());
                raw.types[index].is_remembered = true;
            }
        }
    }

    /// A type may have the name of a remembered one. One whose source the macros could not read may even
    /// have its id, so the outermost of those that are met are described again, and compared.
    fn new_types(&mut self, make: MakeSchema) -> RawSchema {
        let mut set_aside = Map::new();
        loop {
            let mut generator = self.settings.clone().into_generator();
            *generator.definitions_mut() = take(&mut self.definitions);
            let is_remembered =
                |name: &str| self.ids.contains_key(name) && !set_aside.contains_key(name);
            let (schema, mut met);
            (schema, self.definitions, met) = run(make, generator);
            let types = take_new_types(&mut self.definitions, &mut met, is_remembered);
            met.retain(|name, _| self.definitions.contains_key(name));
            let is_first = set_aside.is_empty();
            let doubtful = met.iter().filter(|&(name, id)| is_first || self.ids[name] != *id);
            let count = set_aside.len();
            set_aside.extend(doubtful.filter_map(|(name, _)| self.definitions.remove_entry(name)));
            if set_aside.len() > count {
                continue;
            }
            let is_impostor = |it: &RawType| {
                let old = set_aside.get(&it.name).filter(|_| self.ids[&it.name] == it.id);
                old.is_some_and(|old| !are_equal(old, &it.node.schema, &mut |_, _| true))
            };
            if !types.iter().any(is_impostor) {
                self.definitions.extend(set_aside);
                let root = RawNode { schema, inlined: Value::Null };
                return RawSchema { root, types, known: met.into_keys().collect() };
            }
            (self.ids, self.definitions, set_aside) = Default::default();
        }
    }

    fn add_inlined(&self, make: MakeSchema, raw: &mut RawSchema) {
        let inlining = self.settings.clone().with(|it| {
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
            ready_to_inline(raw, &is_inlined)
        };
        loop {
            next.iter().for_each(|&index| is_inlined[index] = true);
            let mut generator = inlining.clone().into_generator();
            for (kept, _) in
                raw.types.iter().zip(&is_inlined).filter(|(_, is_inlined)| !**is_inlined)
            {
                generator = keep_by_name(generator, &kept.id);
            }
            for name in &raw.known {
                generator = keep_by_name(generator, &self.ids[name]);
                GIVEN.set(self.definitions[name].clone());
                generator.subschema_for::<StandIn<false>>();
            }
            let (root, definitions, mut ids) = run(make, generator);
            let by_id = |(name, schema)| (ids.remove(&name).unwrap_or(name), schema);
            let mut again = BTreeMap::from_iter(definitions.into_iter().map(by_id));
            for RawType { id, node, .. } in &mut raw.types {
                node.inlined = again.remove(id).unwrap_or_else(|| node.inlined.take());
            }
            next = ready_to_inline(raw, &is_inlined);
            if next.is_empty() {
                raw.root.inlined = root;
                return;
            }
        }
    }
}

/// Gives the schema, the definitions, and the id of each type that was met, by its name.
fn run(
    make: MakeSchema,
    mut generator: SchemaGenerator,
) -> (Value, Map<String, Value>, BTreeMap<String, String>) {
    let schema = make(&mut generator).to_value();
    let definitions = generator.take_definitions(false);
    let ids = if definitions.is_empty() { BTreeMap::new() } else { ids_by_name(&generator) };
    (schema, definitions, ids)
}

/// Takes the types that are not remembered out of `definitions`, and their names out of `ids`.
fn take_new_types(
    definitions: &mut Map<String, Value>,
    ids: &mut BTreeMap<String, String>,
    is_remembered: impl Fn(&str) -> bool,
) -> Vec<RawType> {
    // They come last, unless a hand-written schema has removed a definition. Looking at all the
    // others would cost their number for each tool.
    let last = definitions.keys().rev().take_while(|name| !is_remembered(name)).count();
    let last = definitions.keys().skip(definitions.len() - last);
    let names = Vec::from_iter(last.chain(ids.keys().filter(|it| !is_remembered(it))).cloned());
    let new_type = |name: String| {
        let id = ids.remove(&name).unwrap_or_else(|| name.clone());
        let node = RawNode { schema: definitions.remove(&name)?, inlined: Value::Null };
        Some(RawType { name, id, node, is_remembered: false })
    };
    names.into_iter().filter_map(new_type).collect()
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
fn ready_to_inline(raw: &RawSchema, is_inlined: &[bool]) -> Vec<usize> {
    let types = &raw.types;
    let waits =
        |index: &usize| !is_inlined[*index] && takes_limits(&types[*index].node.schema, raw, 0);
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

fn takes_limits(schema: &Value, raw: &RawSchema, depth: usize) -> bool {
    let types = &raw.types;
    let optional = schema["anyOf"].get(0).filter(|_| schema["anyOf"][1]["type"] == "null");
    match optional.or_else(|| Some(&types[target(schema, types)?].node.schema)) {
        Some(inner) => depth < types.len() * 2 && takes_limits(inner, raw, depth + 1),
        // A remembered type takes none, and a name with an escape in it is not found.
        None if schema.get("$ref").is_some() => {
            !raw.known.iter().any(|it| named(schema) == Some(it))
        }
        None => {
            let name = schema["type"].get(0).unwrap_or(&schema["type"]).as_str();
            matches!(name, Some("string" | "integer" | "number" | "array"))
                && schema.get("prefixItems").is_none()
        }
    }
}

fn named(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn target(schema: &Value, types: &[RawType]) -> Option<usize> {
    let name = named(schema)?;
    types.iter().position(|it| it.name == name)
}

thread_local! {
    static ID: RefCell<String> = const { RefCell::new(String::new()) };
    static GIVEN: Cell<Value> = const { Cell::new(Value::Null) };
    static TAKEN: Cell<Option<SchemaGenerator>> = const { Cell::new(None) };
}

/// Passes for the type whose id is in `ID`. It takes the generator, or has the schema in `GIVEN`.
struct StandIn<const TAKES: bool>;

impl<const TAKES: bool> JsonSchema for StandIn<TAKES> {
    fn schema_name() -> Cow<'static, str> {
        ID.with_borrow(Clone::clone).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        TAKEN.set(TAKES.then(|| take(generator)));
        GIVEN.take().try_into().unwrap_or_default()
    }
}

/// Takes the generator away while it is in the middle of the type with this id.
fn keep_by_name(mut generator: SchemaGenerator, id: &str) -> SchemaGenerator {
    ID.set(id.to_owned());
    generator.subschema_for::<StandIn<true>>();
    TAKEN.take().unwrap_or(generator)
}
