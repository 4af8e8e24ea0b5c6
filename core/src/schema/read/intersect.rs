//! Combines shapes and limits that apply to one value.
//!
//! Objects merge as serde reads them: `others` is for the keys that neither side names.

use std::mem::take;

use serde_json::Value;

use super::Reader;
use super::keywords::Limits;
use super::node::literals_of;
use crate::schema::limits::{Text, Width};
use crate::schema::shape::{Array, Kind, Object, Property, Shape, Style, extend_distinct};

/// Flattened enums multiply: each combination of their variants is one object.
const MAX_COMBINATIONS: usize = 256;
/// The shapes that merging may visit for one schema. Only types that nest such products, or two
/// recursive types for one value, come near it.
const MAX_COPIES: usize = 100_000;

impl Reader {
    pub(super) fn intersect(&mut self, left: Shape, right: Shape, path: &str) -> Shape {
        if left.kind == Kind::Any {
            return right.annotated(left.annotations);
        }
        if right.kind == Kind::Any || left.kind == right.kind {
            return left.annotated(right.annotations);
        }
        let (left, mut right) = (self.open(left), self.open(right));
        if let (Kind::Object(_), Kind::Literals(names)) = (&left.kind, &right.kind) {
            right = variants_as_keys(names).annotated(right.annotations);
        }
        let counts = [&left, &right].map(|shape| self.types.alternatives(shape).len());
        self.copied += counts[0] * counts[1] * (1 + left.children().len() + right.children().len());
        if counts[0].min(counts[1]) > 1 && counts[0] * counts[1] > MAX_COMBINATIONS
            || self.copied > MAX_COPIES
        {
            self.report(
                path,
                format!("flattened enums give this object too many shapes (the limit is {MAX_COMBINATIONS})"),
                "remove `#[serde(flatten)]` from one of them, so that it is a named field",
            );
            return Kind::Never.into();
        }
        match (&left.kind, &right.kind) {
            (Kind::Union(..), _) => distribute(left, |it| self.intersect(it, right.clone(), path)),
            (_, Kind::Union(..)) => distribute(right, |it| self.intersect(left.clone(), it, path)),
            _ => {
                let kind = self.intersect_kinds(left.kind, right.kind, path);
                let mut inner = right.annotations;
                inner.description.take_if(|_| left.annotations.description.is_some());
                Shape { kind, annotations: inner }.annotated(left.annotations)
            }
        }
    }

    fn intersect_kinds(&mut self, left: Kind, right: Kind, path: &str) -> Kind {
        let (mut kind, limits) = match (left, right) {
            (Kind::Literals(values), other) | (other, Kind::Literals(values)) => {
                return literals_of(&other, &values);
            }
            (Kind::Object(left), Kind::Object(right)) => {
                return Kind::Object(Box::new(self.objects(*left, *right, path)));
            }
            (Kind::Text(left), Kind::Text(text)) => {
                (Kind::Text(left), Limits { text: *text, ..Limits::default() })
            }
            (Kind::Number(left), Kind::Number(right)) => {
                let (kept, other) = if left.is_integer() { (left, right) } else { (right, left) };
                (Kind::Number(kept), Limits { number: other.bounds(), ..Limits::default() })
            }
            (Kind::Array(left), Kind::Array(right)) => {
                let mut item =
                    |at| self.both(left.item(at).cloned(), right.item(at).cloned(), path);
                let longest = left.prefix.len().max(right.prefix.len());
                let prefix = (0..longest).map(|at| item(at).unwrap_or_default()).collect();
                let array = Array { prefix, items: item(longest), ..*left };
                (
                    Kind::Array(Box::new(array)),
                    Limits { length: right.length, unique: right.unique, ..Limits::default() },
                )
            }
            (left, right) => return if left == right { left } else { Kind::Never },
        };
        self.narrow_kind(&mut kind, &limits, path);
        kind
    }

    fn both(&mut self, left: Option<Shape>, right: Option<Shape>, path: &str) -> Option<Shape> {
        match (left, right) {
            (Some(left), Some(right)) => Some(self.intersect(left, right, path)),
            (left, right) => left.or(right),
        }
    }

    fn objects(&mut self, mut left: Object, right: Object, path: &str) -> Object {
        for added in right.properties {
            let Some(known) = left.properties.iter_mut().find(|it| it.name == added.name) else {
                left.properties.push(added);
                continue;
            };
            let path = format!("{path}.{}", added.name);
            known.shape = self.intersect(take(&mut known.shape), added.shape, &path);
            known.required |= added.required;
            extend_distinct(&mut known.needs, added.needs);
        }
        for (pattern, added) in right.patterns {
            match left.patterns.iter_mut().find(|it| it.0 == pattern) {
                Some((_, known)) => *known = self.intersect(take(known), added, path),
                None => left.patterns.push((pattern, added)),
            }
        }
        Object {
            others: self.both(left.others, right.others, path),
            keys: self.both(left.keys, right.keys, path),
            size: left.size.and(right.size),
            spelling: left.spelling.max(right.spelling),
            is_plain_map: false,
            ..left
        }
    }

    /// Applies `unevaluatedProperties`.
    pub(super) fn allow_others(&mut self, shape: &mut Shape, others: &Shape) {
        *shape = self.open(take(shape));
        match &mut shape.kind {
            Kind::Union(_, branches) => {
                branches.iter_mut().for_each(|it| self.allow_others(it, others))
            }
            Kind::Object(object) if object.others.is_none() => object.others = Some(others.clone()),
            _ => {}
        }
    }

    /// Applies each limit to the alternatives of its kind. A name stays unless that changes it.
    pub(super) fn narrow(&mut self, shape: &mut Shape, limits: &Limits, path: &str) {
        if *limits == Limits::default() {
            return;
        }
        let narrowed = match &mut shape.kind {
            Kind::Named(_) => {
                let opened = self.open(shape.clone());
                let mut narrowed = opened.clone();
                self.narrow(&mut narrowed, limits, path);
                *shape = if narrowed == opened { take(shape) } else { narrowed };
                return;
            }
            Kind::Any => {
                let open = Object { others: Some(Kind::Any.into()), ..Object::default() };
                let mut any = Kind::each_type(open, Array::default()).into();
                self.narrow(&mut any, limits, path);
                any
            }
            Kind::Union(style, branches) => {
                branches.iter_mut().for_each(|branch| self.narrow(branch, limits, path));
                Shape::union(*style, take(branches))
            }
            kind => return self.narrow_kind(kind, limits, path),
        };
        *shape = narrowed.annotated(take(&mut shape.annotations));
    }

    fn narrow_kind(&mut self, kind: &mut Kind, limits: &Limits, path: &str) {
        let mut steps_agree = true;
        match kind {
            Kind::Text(text) => {
                let Text { length, patterns, formats, number, encoding, media_type } =
                    limits.text.clone();
                text.length = text.length.and(length);
                extend_distinct(&mut text.patterns, patterns);
                extend_distinct(&mut text.formats, formats);
                text.encoding = text.encoding.take().or(encoding);
                text.media_type = text.media_type.take().or(media_type);
                text.number = text.number.take().or(number);
                steps_agree =
                    text.number.as_mut().is_none_or(|bounds| bounds.tighten(&limits.number));
            }
            Kind::Number(number) => {
                steps_agree = match number.width {
                    Width::F32 => number.limits.tighten(&limits.number.shortened()),
                    _ => number.limits.tighten(&limits.number),
                };
                let rule = number.bounds().rule();
                if rule.min.zip(rule.max).is_some_and(|(min, max)| min > max) {
                    *kind = Kind::Never;
                }
            }
            Kind::Literals(values) => {
                let allowed = match values[0] {
                    Value::String(_) => {
                        Kind::Text(Box::new(Text { number: None, ..limits.text.clone() }))
                    }
                    Value::Number(_) => Kind::number(Width::F64, limits.number.clone()),
                    _ => return,
                };
                *kind = literals_of(&allowed, values);
            }
            Kind::Array(array) => {
                array.length = array.length.and(limits.length);
                array.unique |= limits.unique;
                if let (Some(items), Some(limits)) = (&mut array.items, &limits.items) {
                    self.narrow(items, limits, &format!("{path}[]"));
                }
            }
            Kind::Object(object) => object.size = object.size.and(limits.size),
            _ => {}
        }
        if !steps_agree {
            let message = "two schemas for this value disagree on `multipleOf`";
            self.report(path, message, "state the rule once");
        }
    }
}

/// Rewrites each branch of a union that another shape is merged into.
fn distribute(union: Shape, mut rewrite: impl FnMut(Shape) -> Shape) -> Shape {
    let Kind::Union(style, branches) = union.kind else { return rewrite(union) };
    let style = if style == Style::Untagged { Style::Flattened } else { style };
    Shape::union(style, branches.into_iter().map(rewrite).collect()).annotated(union.annotations)
}

/// Among an object's keys, serde writes a unit variant as a key that holds null.
fn variants_as_keys(names: &[Value]) -> Shape {
    let variants = names.iter().filter_map(Value::as_str).map(|name| {
        Shape::object(Object {
            properties: vec![Property::new(name, Kind::Null.into(), true)],
            ..Object::default()
        })
    });
    Shape::tagged(variants.collect())
}
