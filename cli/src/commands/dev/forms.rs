//! The schemas that the inspector makes its forms from. Unlike those that agents see, they keep each
//! variant's name and each string's format.

use serde_json::Value;
use webmcp_tool_core::schema::{Kind, Shape, Style, Types, exact};

/// Writes the schemas of one toolset.
pub struct Forms(Types);

impl Forms {
    pub fn new(types: &Types) -> Self {
        let mut types = types.clone();
        types.0.iter_mut().for_each(|named| named.shape.rewrite(&mut adapt));
        Self(types)
    }

    pub fn schema(&self, shape: &Shape) -> Value {
        let mut shape = shape.clone();
        shape.rewrite(&mut adapt);
        exact(&shape, &self.0)
    }
}

fn adapt(Shape { kind, annotations }: &mut Shape) {
    if annotations.title.is_none() {
        annotations.title = annotations.variant.clone().filter(|name| !name.is_empty());
    }
    let Kind::Object(object) = kind else { return };
    // A form offers null only where that differs from leaving the field out.
    for shape in object.properties.iter_mut().filter(|it| !it.required).map(|it| &mut it.shape) {
        let notes = &shape.annotations;
        let null_matters = notes.keep_null || notes.reading.is_patch || notes.default.is_some();
        if let Kind::Union(Style::Choice, branches) = &mut shape.kind
            && !null_matters
        {
            branches.retain(|branch| branch.kind != Kind::Null);
        }
    }
}
