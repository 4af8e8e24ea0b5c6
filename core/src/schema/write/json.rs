//! A shape as JSON Schema, keyword for keyword.

use serde_json::{Map, Value, json};

use super::keys::Keys;
use crate::plan::Count;
use crate::schema::shape::{Annotations, Kind, Object, Shape, Style, TypeId, Types};

/// How advertised keywords are ordered. The rest follow by name.
const FIRST: [&str; 16] = [
    "$ref",
    "type",
    "title",
    "description",
    "enum",
    "properties",
    "required",
    "prefixItems",
    "items",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "anyOf",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Keeps the names of types, and loses nothing that JSON Schema can say.
    Exact,
    Portable,
    /// As `Portable`, but an object always has `properties` and `required`.
    Strict,
}

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub types: &'a Types,
    pub keys: &'a Keys,
    pub form: Form,
}

/// The shape with the types that it names, in a form that loses nothing that JSON Schema can say.
pub fn exact(root: &Shape, types: &Types) -> Value {
    let used = types.used_by(root);
    Writer { types, keys: &Keys::of(&used, types, Form::Exact), form: Form::Exact }
        .document(root, used.iter().map(|&id| (id, &types[id].shape)))
}

impl<'a> Writer<'a> {
    pub fn document<'s>(
        self,
        root: &Shape,
        definitions: impl Iterator<Item = (TypeId, &'s Shape)>,
    ) -> Value {
        let mut keywords = self.keywords(root);
        if self.form != Form::Exact && root.as_object().is_some_and(|it| it.properties.is_empty()) {
            keywords.push(("properties", json!({})));
        }
        let mut schema = self.ordered(keywords);
        let definitions: Map<_, _> =
            definitions.map(|(id, it)| (self.key(id).to_owned(), self.schema(it))).collect();
        if !definitions.is_empty() {
            schema["$defs"] = definitions.into();
        }
        schema
    }

    pub fn schema(self, shape: &Shape) -> Value {
        self.ordered(self.keywords(shape))
    }

    fn ordered(self, mut keywords: Vec<(&str, Value)>) -> Value {
        if self.form != Form::Exact {
            let rank = |keyword| FIRST.iter().position(|&first| first == keyword);
            keywords
                .sort_by_cached_key(|&(keyword, _)| (rank(keyword).unwrap_or(usize::MAX), keyword));
        }
        keywords.into_iter().collect()
    }

    /// A shape that is only being measured has no keys yet.
    pub fn key(self, id: TypeId) -> &'a str {
        self.keys.get(id).unwrap_or(&self.types[id].name)
    }

    fn keywords(self, shape: &Shape) -> Vec<(&'static str, Value)> {
        let name = |name: &str| ("type", Some(name.into()));
        let list = |shapes: &[Shape]| {
            (!shapes.is_empty()).then(|| shapes.iter().map(|it| self.schema(it)).collect())
        };
        let mut keywords: Vec<(_, Option<Value>)> = match &shape.kind {
            Kind::Any => Vec::new(),
            Kind::Never => vec![("not", Some(json!({})))],
            Kind::Null => vec![name("null")],
            Kind::Boolean => vec![name("boolean")],
            Kind::Number(number) => {
                let bounds = number.bounds();
                let bounds =
                    bounds.keywords().map(|(keyword, it)| (keyword, it.cloned().map(Value::from)));
                [name(if number.is_integer() { "integer" } else { "number" })]
                    .into_iter()
                    .chain(bounds)
                    .collect()
            }
            Kind::Text(text) => {
                let [min, max] = count(text.length, ["minLength", "maxLength"]);
                let word =
                    |keyword, word: Option<&String>| (keyword, word.map(|it| it.as_str().into()));
                vec![
                    name("string"),
                    min,
                    max,
                    word("pattern", text.patterns.last()),
                    word("format", text.formats.last()),
                    word("contentEncoding", text.encoding.as_ref()),
                    word("contentMediaType", text.media_type.as_ref()),
                ]
            }
            Kind::Literals(values) => {
                vec![name(type_of(values)), ("enum", Some(values.clone().into()))]
            }
            Kind::Array(array) => {
                let [min, max] = count(array.length, ["minItems", "maxItems"]);
                let items = ("items", array.items.as_ref().map(|it| self.schema(it)));
                vec![
                    name("array"),
                    ("prefixItems", list(&array.prefix)),
                    items,
                    min,
                    max,
                    ("uniqueItems", flag(array.unique)),
                ]
            }
            Kind::Object(object) => {
                [name("object")].into_iter().chain(self.object(object)).collect()
            }
            Kind::Union(Style::Tagged, branches) => vec![("oneOf", list(branches))],
            Kind::Union(_, branches) => vec![("anyOf", list(branches))],
            Kind::Named(id) => vec![("$ref", Some(format!("#/$defs/{}", self.key(*id)).into()))],
        };
        keywords.extend(annotations(&shape.annotations));
        keywords.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))).collect()
    }

    fn object(self, object: &Object) -> [(&'static str, Option<Value>); 8] {
        let filled = |map: Map<_, _>| (!map.is_empty()).then(|| map.into());
        let properties = || object.properties.iter();
        let required: Vec<_> = properties().filter(|it| it.required).map(|it| &*it.name).collect();
        let needs = properties()
            .filter(|it| !it.needs.is_empty())
            .map(|it| (it.name.clone(), json!(it.needs)));
        let named =
            filled(properties().map(|it| (it.name.clone(), self.schema(&it.shape))).collect());
        let others = object
            .others
            .as_ref()
            .map(|it| if object.is_closed() { false.into() } else { self.schema(it) });
        let is_strict = self.form == Form::Strict;
        let [min, max] = count(object.size, ["minProperties", "maxProperties"]);
        [
            ("properties", named.or(is_strict.then(|| json!({})))),
            ("required", (is_strict || !required.is_empty()).then(|| required.into())),
            ("additionalProperties", others),
            (
                "patternProperties",
                filled(
                    object
                        .patterns
                        .iter()
                        .map(|(key, it)| (key.clone(), self.schema(it)))
                        .collect(),
                ),
            ),
            ("propertyNames", object.keys.as_ref().map(|it| self.schema(it))),
            ("dependentRequired", filled(needs.collect())),
            min,
            max,
        ]
    }
}

fn annotations(annotations: &Annotations) -> [(&'static str, Option<Value>); 6] {
    let Annotations { title, description, default, deprecated, examples, header, .. } =
        annotations.clone();
    [
        ("title", title.map(Value::from)),
        ("description", description.map(Value::from)),
        ("default", default),
        ("deprecated", flag(deprecated)),
        ("examples", (!examples.is_empty()).then(|| examples.into())),
        ("x-mcp-header", header.map(Value::from)),
    ]
}

fn count(
    Count { min, max }: Count,
    keywords: [&'static str; 2],
) -> [(&'static str, Option<Value>); 2] {
    [(keywords[0], (min > 0).then(|| min.into())), (keywords[1], max.map(Value::from))]
}

fn flag(is_set: bool) -> Option<Value> {
    is_set.then_some(true.into())
}

/// The JSON Schema type of some literals.
pub(super) fn type_of(values: &[Value]) -> &'static str {
    match values[0] {
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        _ if values.iter().any(Value::is_f64) => "number",
        _ => "integer",
    }
}
