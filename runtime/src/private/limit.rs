//! Keeps the limits on an argument from being dropped by schemars.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::transform::Transform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use webmcp_tool_core::description::IGNORED_LIMIT;

/// The schema of `T`, with named types written in place.
pub struct Inlined<T>(PhantomData<T>);

impl<T: JsonSchema> JsonSchema for Inlined<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let settings = generator.settings().clone().with(|it| it.inline_subschemas = true);
        let mut inlining = settings.into_generator();
        let schema = inlining.subschema_for::<T>();
        // A recursive type still refers to itself by name, and names are the outer generator's.
        if inlining.definitions().is_empty() { schema } else { T::json_schema(generator) }
    }

    fn _schemars_private_is_option() -> bool {
        T::_schemars_private_is_option()
    }
}

/// A limit by its name in `#[schemars(..)]`.
pub struct Limit(pub &'static str);

impl Transform for Limit {
    fn transform(&mut self, schema: &mut Schema) {
        let types: &[&str] = match self.0 {
            "length" => &["string", "array"],
            "range" => &["number", "integer"],
            "inner" => &["array"],
            _ => &["string"],
        };
        let applies = schema.get("type").is_some_and(|stated| {
            let stated = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
            stated.iter().any(|name| types.iter().any(|wanted| name == wanted))
        });
        if !applies {
            schema.insert(IGNORED_LIMIT.to_owned(), self.0.into());
        }
    }
}
