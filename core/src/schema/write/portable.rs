//! Rewrites a shape into the form that MCP clients and model APIs take.
//!
//! It differs in meaning on purpose in two ways: null for an optional input is accepted but not
//! advertised, and unknown keys are refused but not advertised.

use std::mem::take;

use serde_json::Value;

use super::inline::Inliner;
use super::json::{Form, Writer, type_of};
use super::keys::{Keys, keys_of};
use crate::json::{MAX_SAFE_INTEGER, is_safe};
use crate::schema::formats;
use crate::schema::limits::{Number, Text, Width};
use crate::schema::shape::{
    Annotations, Array, Kind, Object, Shape, Style, TypeId, Types, View, extend_distinct,
};

/// One schema, and the types that it keeps by name.
pub(super) struct Portable<'a> {
    pub root: Shape,
    /// In the order of `$defs`.
    pub kept: Vec<TypeId>,
    keys: Keys,
    types: &'a Types,
    view: View,
}

impl<'a> Portable<'a> {
    /// `root` is an object.
    pub fn of(root: &Shape, types: &'a Types, view: View, inliner: &mut Inliner) -> Self {
        // The root must show its own type and properties, even if it is recursive.
        let mut root = root.clone();
        while let Kind::Named(id) = root.kind {
            root = types[id].shape.clone().annotated(root.annotations);
        }
        let kept = inliner.kept_types(&root, types);
        let keys = keys_of(&kept, types, Form::Portable);
        let written = Self { root, kept, keys, types, view };
        Self { root: written.finished(&written.root), ..written }
    }

    pub fn definition(&self, id: TypeId) -> Shape {
        self.finished(&self.types[id].shape)
    }

    /// All that a kept type's definition depends on: its own key, and those of the types that it
    /// mentions once the others are written in place.
    pub fn keys_in(&self, id: TypeId) -> Vec<(TypeId, String)> {
        let (mut keys, mut pending) = (Vec::new(), self.types[id].shape.names());
        pending.push(id);
        while let Some(id) = pending.pop() {
            match self.keys.get(&id) {
                Some(key) => keys.push((id, key.clone())),
                None => pending.extend(self.types[id].shape.names()),
            }
        }
        keys
    }

    pub fn writer(&self, form: Form) -> Writer<'_> {
        Writer { types: self.types, keys: &self.keys, form }
    }

    fn finished(&self, shape: &Shape) -> Shape {
        let mut shape = self.expanded(shape);
        shape.rewrite(&mut |it| simplify(it, self.view));
        shape
    }

    fn expanded(&self, shape: &Shape) -> Shape {
        let mut shape = shape.clone();
        shape.rewrite(&mut |shape| {
            (shape.annotations.variant, shape.annotations.reading) = Default::default();
            match &mut shape.kind {
                Kind::Object(object) if self.view == View::Input => hide_optional_nulls(object),
                Kind::Array(array) => give_items(array),
                _ => {}
            }
        });
        shape.rewrite(&mut |shape| {
            if let Some(id) = shape.as_named().filter(|id| !self.keys.contains_key(id)) {
                *shape =
                    self.expanded(&self.types[id].shape).annotated(take(&mut shape.annotations));
            }
        });
        shape
    }
}

/// An optional input is advertised as its plain type, unless null differs from leaving it out.
pub fn hide_optional_nulls(object: &mut Object) {
    for shape in object.properties.iter_mut().filter(|it| !it.required).map(|it| &mut it.shape) {
        let null_matters = shape.annotations.keep_null || shape.annotations.default.is_some();
        if let Kind::Union(Style::Choice, branches) = &mut shape.kind
            && !null_matters
        {
            branches.retain(|branch| branch.kind != Kind::Null);
            *shape =
                Shape::union(Style::Choice, take(branches)).annotated(take(&mut shape.annotations));
        }
    }
}

/// Every array gets `items`. A tuple of one type needs nothing else but its length.
fn give_items(Array { prefix, items, length, .. }: &mut Array) {
    items.get_or_insert_with(|| {
        if prefix.is_empty() || length.max.is_none_or(|longest| longest as usize > prefix.len()) {
            Kind::Any.into()
        } else if prefix.iter().all(|item| *item == prefix[0]) {
            take(prefix).remove(0)
        } else {
            Kind::Union(Style::Choice, prefix.iter().map(|item| item.kind.clone().into()).collect())
                .into()
        }
    });
}

fn simplify(shape: &mut Shape, view: View) {
    let annotations = &mut shape.annotations;
    annotations.default.take_if(|default| view == View::Output || !is_exact_in_javascript(default));
    annotations.keep_null = false;
    match &mut shape.kind {
        // Some clients send a value as a JSON string unless its schema names a type.
        Kind::Any => {
            let array = Array { items: Some(Kind::Any.into()), ..Array::default() };
            shape.kind = Kind::each_type(Object::default(), array);
        }
        Kind::Number(number) => settle_bounds(number, view),
        Kind::Text(text) => settle_text(text, annotations, view),
        Kind::Union(_, branches) => *shape = flattened(take(branches), take(annotations)),
        _ => {}
    }
}

/// The bounds of a wide integer type tell the reader of a result nothing, and cost it tokens.
fn settle_bounds(number: &mut Number, view: View) {
    let mut limits = number.bounds();
    if view == View::Output {
        let least = [i32::MIN.into(), -MAX_SAFE_INTEGER].map(Some);
        let most = [i32::MAX.into(), u32::MAX.into(), MAX_SAFE_INTEGER].map(Some);
        limits.min.take_if(|it| least.contains(&it.as_i64()));
        limits.max.take_if(|it| most.contains(&it.as_i64()));
    }
    let unsaid = Width::Integer { min: None, max: None, has_128_bits: false };
    *number = Number { width: if number.is_integer() { unsaid } else { Width::F64 }, limits };
}

/// An input keeps a format that clients know, or gets its pattern. An output keeps none: clients
/// validate results, and must not throw one away over a year past 9999. What no keyword is left
/// for goes into the description.
fn settle_text(text: &mut Text, annotations: &mut Annotations, view: View) {
    for name in take(&mut text.formats).into_iter().rev().filter(|_| view == View::Input) {
        match formats::named(&name) {
            Some(format) if format.advertised && text.formats.is_empty() => text.formats.push(name),
            Some(format) if text.patterns.is_empty() => text.patterns.push(format.pattern),
            Some(format) => annotations.describe(&format!("A string {}.", format.wording())),
            None => {}
        }
    }
    for other in text.patterns.drain(..text.patterns.len().saturating_sub(1)) {
        annotations.describe(&format!("It must also match {other}"));
    }
    let bounds = text.number.take().unwrap_or_default();
    let stated = bounds.keywords().map(|(keyword, bound)| Some(format!("{keyword} {}", bound?)));
    if !bounds.is_empty() {
        let stated: Vec<_> = stated.into_iter().flatten().collect();
        annotations.describe(&format!("A number with {}.", stated.join(" and ")));
    }
}

/// Splices nested unions, and gathers unit variants into one `enum` with their docs.
fn flattened(written: Vec<Shape>, mut annotations: Annotations) -> Shape {
    let mut branches = Vec::new();
    for branch in written {
        if let Kind::Union(_, inner) = branch.kind {
            extend_distinct(&mut branches, inner);
            branch.annotations.description.iter().for_each(|docs| annotations.describe(docs));
        } else {
            extend_distinct(&mut branches, [branch]);
        }
    }
    gather_literals(&mut branches, "string");
    gather_literals(&mut branches, "integer");
    Shape::union(Style::Choice, branches).annotated(annotations)
}

fn gather_literals(branches: &mut Vec<Shape>, type_name: &str) {
    let is_listed =
        |it: &Shape| matches!(&it.kind, Kind::Literals(values) if type_of(values) == type_name);
    let Some(first) = branches.iter().position(is_listed) else { return };
    let (mut all, mut gathered) = (Vec::new(), Annotations::default());
    for Shape { kind, annotations } in branches.extract_if(.., |branch| is_listed(branch)) {
        let Kind::Literals(values) = kind else { continue };
        let Annotations { deprecated, title, description, .. } = annotations;
        let parts = [deprecated.then(|| "(deprecated)".into()), title, description];
        let docs = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        match &values[..] {
            _ if docs.is_empty() => {}
            [Value::String(value)] => gathered.describe(&format!("{value}: {docs}")),
            [value] => gathered.describe(&format!("{value}: {docs}")),
            _ => gathered.describe(&docs),
        }
        extend_distinct(&mut all, values);
    }
    branches.insert(first, Shape { kind: Kind::Literals(all), annotations: gathered });
}

fn is_exact_in_javascript(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_exact_in_javascript),
        Value::Object(entries) => entries.values().all(is_exact_in_javascript),
        Value::Number(number) if !number.is_f64() => number.as_i64().is_some_and(is_safe),
        _ => true,
    }
}
