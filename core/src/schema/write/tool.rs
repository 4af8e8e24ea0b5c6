//! Writes a tool as `tools/list` shows it.

use std::collections::btree_map::{BTreeMap, Entry};

use serde_json::{Map, Value, json};

use super::headers;
use super::inline::Inliner;
use super::json::Form;
use super::listing::{Defs, Listing};
use super::portable::Portable;
use crate::description::{Hints, ResultForm, Schemas, ToolDescription};
use crate::schema::problem::Problem;
use crate::schema::shape::{Object, Property, Shape, TypeId, Types, View};

/// Some hosts take a result with one of these keys for an MCP envelope.
const ENVELOPE_KEYS: [&str; 3] = ["content", "isError", "resultType"];

/// Whether an output is anything but a plain struct that no host would misread.
pub fn needs_wrapping(output: &Shape, types: &Types) -> bool {
    // A map with enum keys lists them as properties, but has no name and requires none.
    let is_keyed_map =
        |it: &Object| it.is_closed() && it.properties.iter().all(|key| !key.required);
    let is_misread =
        |it: &Object| it.is_map() || ENVELOPE_KEYS.iter().any(|key| it.property(key).is_some());
    output.as_object().is_some_and(is_keyed_map)
        || types.resolve(output).as_object().is_none_or(is_misread)
}

/// Writes the tools of one toolset.
#[derive(Default)]
pub struct Lister {
    pub defs: Defs,
    /// Positions in `defs`, by [`Portable::keys_in`].
    written: BTreeMap<Vec<(TypeId, String)>, usize>,
    inliner: Inliner,
}

impl Lister {
    pub fn listing(
        &mut self,
        tool: &ToolDescription,
        schemas: &Schemas,
        [input, output]: [&Shape; 2],
        types: &Types,
    ) -> Result<Listing, Vec<Problem>> {
        if types.resolve(input).as_object().is_none() {
            return Err(vec![Problem::new(
                "",
                "the arguments must be one plain object, and a flattened enum makes them a union, which \
                 model APIs refuse",
                "take the enum as a named argument, without `#[serde(flatten)]`",
            )]);
        }
        let output = match schemas.form {
            ResultForm::Text => None,
            ResultForm::Content => declared_in(output, types)?,
            _ if needs_wrapping(output, types) => Some(Shape::object(Object {
                properties: vec![Property::new("result", output.clone(), true)],
                ..Object::default()
            })),
            _ => Some(output.clone()),
        };

        let mut listing = json!({ "name": tool.name });
        if let Some(title) = &tool.title {
            listing["title"] = json!(title);
        }
        listing["description"] = json!(tool.description);
        let mut defs = Vec::new();
        let output = output.iter().map(|output| ("outputSchema", output, View::Output));
        for (key, shape, view) in [("inputSchema", input, View::Input)].into_iter().chain(output) {
            let positions;
            (listing[key], positions) = self.schema(shape, types, view)?;
            defs.extend((!positions.is_empty()).then(|| (key.to_owned(), positions)));
        }
        let annotations = annotations(tool.hints, schemas.untrusted);
        if !annotations.is_empty() {
            listing["annotations"] = annotations.into();
        }
        if let Some(icon) = &tool.icon {
            listing["icons"] = json!([{ "src": icon }]);
        }
        if let Some(meta) = &tool.meta {
            listing["_meta"] = Value::Object(serde_json::from_str(meta).map_err(|error| {
                let fix = r##"write it as in `meta = r#"{"example.com/cost": 3}"#`"##;
                vec![Problem::new("", format!("its `meta` is not a JSON object: {error}"), fix)]
            })?);
        }
        Ok(Listing { outline: listing, defs })
    }

    /// Gives the schema without its `$defs`, and their positions.
    fn schema(
        &mut self,
        root: &Shape,
        types: &Types,
        view: View,
    ) -> Result<(Value, Vec<usize>), Vec<Problem>> {
        let faults = |shape: &Shape, name: &str| match view {
            View::Input => headers::faults(shape, name),
            View::Output => Vec::new(),
        };
        let schema = Portable::of(root, types, view, &mut self.inliner);
        let (writer, mut positions) = (schema.writer(Form::Portable), Vec::new());
        let mut problems = faults(&schema.root, "");
        for &id in &schema.kept {
            positions.push(match self.written.entry(schema.keys_in(id)) {
                Entry::Occupied(position) => *position.get(),
                Entry::Vacant(position) => {
                    let shape = schema.definition(id);
                    let found = faults(&shape, &types[id].name);
                    // It stays unwritten, so that the next tool finds them too.
                    if !found.is_empty() {
                        problems.extend(found);
                        continue;
                    }
                    self.defs.0.push((writer.key(id).to_owned(), writer.schema(&shape)));
                    *position.insert(self.defs.0.len() - 1)
                }
            });
        }
        if problems.is_empty() { Ok((writer.root(&schema.root), positions)) } else { Err(problems) }
    }
}

/// The structured content of an MCP result, if the tool has said what that is.
fn declared_in(result: &Shape, types: &Types) -> Result<Option<Shape>, Vec<Problem>> {
    let structured = result.as_object().and_then(|it| it.property("structuredContent"));
    match structured.filter(|it| it.required).map(|it| &it.shape) {
        Some(shape) if types.resolve(shape).as_object().is_none() => Err(vec![Problem::new(
            "",
            "its `output_schema` is not one object, which clients before 2026-07-28 require",
            "name a struct",
        )]),
        shape => Ok(shape.cloned()),
    }
}

fn annotations(hints: Hints, untrusted: bool) -> Map<String, Value> {
    let named = [
        ("readOnlyHint", hints.read_only),
        ("destructiveHint", hints.destructive),
        ("idempotentHint", hints.idempotent),
        ("openWorldHint", hints.open_world),
        ("untrustedContentHint", untrusted.then_some(true)),
        ("consequentialHint", hints.consequential),
        ("debugging", hints.debugging),
    ];
    named.into_iter().filter_map(|(name, hint)| Some((name.into(), hint?.into()))).collect()
}
