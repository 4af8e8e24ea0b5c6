//! What the inspector's forms need to know of a type. Unlike the schemas that agents see, theirs keep
//! each variant's name and each string's format.

use std::collections::BTreeSet;

use serde_json::Value;
use webmcp_tool_core::schema::{
    Kind, Object, Shape, Types, exact, hide_optional_nulls, secret_keys,
};

/// For one toolset.
pub struct Forms {
    types: Types,
    with_maps_for_any: Types,
}

impl Forms {
    pub fn new(types: &Types) -> Self {
        let all_rewritten = |mut change: fn(&mut Shape)| {
            let mut types = types.clone();
            types.0.iter_mut().for_each(|named| named.shape.rewrite(&mut change));
            types
        };
        Self { types: all_rewritten(for_form), with_maps_for_any: all_rewritten(map_for_any) }
    }

    pub fn schema(&self, shape: &Shape) -> Value {
        exact(&rewritten(shape, for_form), &self.types)
    }

    /// How the keys end whose values the inspector must not store.
    pub fn secret_keys<'a>(&self, shapes: impl IntoIterator<Item = &'a Shape>) -> BTreeSet<String> {
        let shapes = shapes.into_iter().map(|shape| rewritten(shape, map_for_any));
        shapes.flat_map(|shape| secret_keys(&shape, &self.with_maps_for_any)).collect()
    }
}

fn rewritten(shape: &Shape, mut change: fn(&mut Shape)) -> Shape {
    let mut shape = shape.clone();
    shape.rewrite(&mut change);
    shape
}

fn for_form(Shape { kind, annotations }: &mut Shape) {
    if annotations.title.is_none() {
        annotations.title = annotations.variant.clone().filter(|name| !name.is_empty());
    }
    annotations.keep_null |= annotations.reading.is_patch;
    if let Kind::Object(object) = kind {
        hide_optional_nulls(object);
    }
}

/// Free-form JSON may have a key such as `password`, as a map may.
fn map_for_any(shape: &mut Shape) {
    if shape.kind == Kind::Any {
        let map = Object { others: Some(Kind::Any.into()), ..Object::default() };
        shape.kind = Kind::Object(Box::new(map));
    }
}
