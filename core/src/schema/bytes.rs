//! Says where a type holds `Bytes`, in the form that runtime/js/bytes.js reads.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::description::BYTES;
use crate::schema::{Kind, Object, Problem, Shape, Types};

pub fn is_bytes(shape: &Shape) -> bool {
    matches!(&shape.kind, Kind::Text(text) if text.formats.iter().any(|it| it == BYTES))
}

fn holds_bytes(shape: &Shape, types: &Types) -> bool {
    types.shapes(shape).any(is_bytes)
}

/// The arguments of `withBytes`, if one of the named parts holds any.
pub fn places(parts: &[(&str, &Shape)], types: &Types) -> Option<[Value; 2]> {
    let mut table = Table { types, shapes: Vec::new(), places: Vec::new() };
    let roots =
        parts.iter().filter_map(|(name, shape)| Some((name.to_string(), json!(table.add(shape)?))));
    let roots: Map<String, Value> = roots.collect();
    (!roots.is_empty()).then(|| [roots.into(), table.places.into()])
}

struct Table<'a> {
    types: &'a Types,
    /// Beside each of `places`.
    shapes: Vec<&'a Shape>,
    places: Vec<Value>,
}

impl<'a> Table<'a> {
    fn add(&mut self, shape: &'a Shape) -> Option<usize> {
        let shape = self.types.resolve(shape);
        if let Some(known) = self.shapes.iter().position(|it| std::ptr::eq(*it, shape)) {
            return Some(known);
        }
        let index = holds_bytes(shape, self.types).then_some(self.places.len())?;
        self.shapes.push(shape);
        self.places.push(Value::Null);
        let mut place = match &shape.kind {
            Kind::Union(_, variants) => {
                json!({ "any": Vec::from_iter(variants.iter().filter_map(|it| self.add(it))) })
            }
            Kind::Array(array) => json!({
                "prefix": Vec::from_iter(array.prefix.iter().map(|it| self.add(it))),
                "items": array.items.as_ref().and_then(|it| self.add(it)),
            }),
            Kind::Object(object) => self.object(object),
            _ => json!({ "bytes": true }),
        };
        if let Value::Object(members) = &mut place {
            members.retain(|key, it| {
                key == "fields" || ![json!(null), json!([]), json!({})].contains(it)
            });
        }
        self.places[index] = place;
        Some(index)
    }

    fn object(&mut self, object: &'a Object) -> Value {
        let others = object.entries().find_map(|(_, value)| self.add(value));
        let fields =
            object.properties.iter().map(|it| (it.name.clone(), json!(self.add(&it.shape))));
        let fields: Map<_, _> =
            fields.filter(|(_, it)| others.is_some() || !it.is_null()).collect();
        let tags: Map<_, _> = object.tags().map(|(key, tag)| (key.into(), tag.clone())).collect();
        let required = object.properties.iter().filter(|it| it.required).map(|it| &it.name);
        json!({ "fields": fields, "others": others, "tags": tags, "required": Vec::from_iter(required) })
    }
}

/// A value of one variant must not pass for another that has `Bytes` where it has a string.
pub fn ambiguity(root: &Shape, types: &Types) -> Option<Problem> {
    holds_bytes(root, types).then_some(())?;
    let mut first = None;
    types.walk(root, |path, shape| {
        let is_union = matches!(shape.kind, Kind::Union(..));
        if first.is_none() && is_union && clash(shape, shape, types, &mut HashSet::new()) {
            first = Some(path.to_owned());
        }
    });
    Some(Problem::new(
        &first?,
        "one variant has `Bytes` where another has text, and nothing tells them apart",
        "give the enum a `#[serde(tag)]`, or give those fields different names",
    ))
}

/// Whether the conversion for `ours` could take a string in a value of `theirs` for bytes.
fn clash(
    ours: &Shape,
    theirs: &Shape,
    types: &Types,
    seen: &mut HashSet<[*const Shape; 2]>,
) -> bool {
    let [ours, theirs] = [ours, theirs].map(|it| types.alternatives(it));
    let mut pairs = ours.iter().flat_map(|&ours| theirs.iter().map(move |&it| (ours, it)));
    pairs.any(|(ours, theirs)| {
        if std::ptr::eq(ours, theirs) || !seen.insert([ours, theirs]) {
            return false;
        }
        let mut inside = |ours: Option<&Shape>, theirs: Option<&Shape>| {
            ours.zip(theirs).is_some_and(|(ours, theirs)| clash(ours, theirs, types, seen))
        };
        match (&ours.kind, &theirs.kind) {
            (_, Kind::Any) => holds_bytes(ours, types),
            (_, Kind::Text(_)) => is_bytes(ours) && !is_bytes(theirs),
            (_, Kind::Literals(values)) => is_bytes(ours) && values[0].is_string(),
            (Kind::Array(ours), Kind::Array(theirs)) => {
                (0..=ours.prefix.len().max(theirs.prefix.len()))
                    .any(|at| inside(ours.item(at), theirs.item(at)))
            }
            (Kind::Object(ours), Kind::Object(theirs)) if !is_told_apart(ours, theirs) => {
                let keys =
                    ours.properties.iter().chain(&theirs.properties).map(|it| Some(&*it.name));
                keys.chain([None]).any(|key| inside(value_at(ours, key), value_at(theirs, key)))
            }
            _ => false,
        }
    })
}

/// `None` stands for a key that is no property.
fn value_at<'o>(object: &'o Object, key: Option<&str>) -> Option<&'o Shape> {
    let property = key.and_then(|key| object.property(key)).map(|it| &it.shape);
    property.or_else(|| Some(object.entries().next()?.1))
}

fn is_told_apart(ours: &Object, theirs: &Object) -> bool {
    let mut required = ours.properties.iter().filter(|it| it.required);
    required.any(|it| value_at(theirs, Some(&it.name)).is_none())
        || ours.tags().any(|(key, tag)| theirs.tags().any(|it| it.0 == key && it.1 != tag))
}
