//! A shape as JSON Schema, keyword for keyword.

use serde_json::{Map, Value, json};

use super::keys::{Keys, keys_of};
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

type Keywords = Vec<(&'static str, Value)>;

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
    Writer { types, keys: &keys_of(&used, types, Form::Exact), form: Form::Exact }
        .document(root, used.iter().map(|&id| (id, &types[id].shape)))
}

impl<'a> Writer<'a> {
    pub fn document<'s>(
        self,
        root: &Shape,
        definitions: impl Iterator<Item = (TypeId, &'s Shape)>,
    ) -> Value {
        let mut schema = self.root(root);
        let definitions: Map<_, _> =
            definitions.map(|(id, it)| (self.key(id).to_owned(), self.schema(it))).collect();
        if !definitions.is_empty() {
            schema["$defs"] = definitions.into();
        }
        schema
    }

    pub fn root(self, root: &Shape) -> Value {
        let mut keywords = self.keywords(root);
        if self.form != Form::Exact && root.as_object().is_some_and(|it| it.properties.is_empty()) {
            keywords.push(("properties", json!({})));
        }
        self.ordered(keywords)
    }

    pub fn schema(self, shape: &Shape) -> Value {
        self.ordered(self.keywords(shape))
    }

    fn ordered(self, mut keywords: Keywords) -> Value {
        if self.form != Form::Exact {
            let rank = |keyword| FIRST.iter().position(|&first| first == keyword);
            keywords
                .sort_by_cached_key(|&(keyword, _)| (rank(keyword).unwrap_or(usize::MAX), keyword));
        }
        keywords.into_iter().collect()
    }

    /// A shape that is only being measured has no keys yet.
    pub fn key(self, id: TypeId) -> &'a str {
        self.keys.get(&id).unwrap_or(&self.types[id].name)
    }

    fn keywords(self, Shape { kind, annotations }: &Shape) -> Keywords {
        let mut keywords = self.of_kind(kind);
        let Annotations { title, description, default, deprecated, examples, header, .. } =
            annotations.clone();
        keywords.extend([
            ("title", title.into()),
            ("description", description.into()),
            ("default", default.into()),
            ("deprecated", said(deprecated)),
            ("examples", said(examples)),
            ("x-mcp-header", header.into()),
        ]);
        keywords.retain(|(_, value)| !value.is_null());
        keywords
    }

    /// Null stands for a keyword that is left out.
    fn of_kind(self, kind: &Kind) -> Keywords {
        let list =
            |shapes: &[Shape]| said(Value::from_iter(shapes.iter().map(|it| self.schema(it))));
        match kind {
            Kind::Any => Vec::new(),
            Kind::Never => vec![("not", json!({}))],
            Kind::Null => vec![("type", "null".into())],
            Kind::Boolean => vec![("type", "boolean".into())],
            Kind::Number(number) => {
                let name = if number.is_integer() { "integer" } else { "number" };
                let bounds =
                    number.bounds().keywords().map(|(keyword, it)| (keyword, it.cloned().into()));
                [("type", name.into())].into_iter().chain(bounds).collect()
            }
            Kind::Text(text) => vec![
                ("type", "string".into()),
                ("minLength", said(text.length.min)),
                ("maxLength", text.length.max.into()),
                ("pattern", text.patterns.last().cloned().into()),
                ("format", text.formats.last().cloned().into()),
                ("contentEncoding", text.encoding.clone().into()),
                ("contentMediaType", text.media_type.clone().into()),
            ],
            Kind::Literals(values) => {
                vec![("type", type_of(values).into()), ("enum", values.clone().into())]
            }
            Kind::Array(array) => vec![
                ("type", "array".into()),
                ("prefixItems", list(&array.prefix)),
                ("items", array.items.as_ref().map(|it| self.schema(it)).into()),
                ("minItems", said(array.length.min)),
                ("maxItems", array.length.max.into()),
                ("uniqueItems", said(array.unique)),
            ],
            Kind::Object(object) => self.object(object),
            Kind::Union(Style::Tagged, branches) => vec![("oneOf", list(branches))],
            Kind::Union(_, branches) => vec![("anyOf", list(branches))],
            Kind::Named(id) => vec![("$ref", format!("#/$defs/{}", self.key(*id)).into())],
        }
    }

    fn object(self, object: &Object) -> Keywords {
        let Object { properties, patterns, others, keys, size, .. } = object;
        let named = properties.iter().map(|it| (&it.name, self.schema(&it.shape)));
        let required = properties.iter().filter(|it| it.required).map(|it| &*it.name);
        let [named, required] = [Value::from_iter(named), Value::from_iter(required)]
            .map(|it| if self.form == Form::Strict { it } else { said(it) });
        let others = if object.is_closed() {
            Some(false.into())
        } else {
            others.as_ref().map(|it| self.schema(it))
        };
        let patterns = patterns.iter().map(|(pattern, it)| (pattern, self.schema(it)));
        let needs = properties.iter().filter(|it| !it.needs.is_empty());
        let needs = needs.map(|it| (&it.name, json!(it.needs)));
        vec![
            ("type", "object".into()),
            ("properties", named),
            ("required", required),
            ("additionalProperties", others.into()),
            ("patternProperties", said(Value::from_iter(patterns))),
            ("propertyNames", keys.as_ref().map(|it| self.schema(it)).into()),
            ("dependentRequired", said(Value::from_iter(needs))),
            ("minProperties", said(size.min)),
            ("maxProperties", size.max.into()),
        ]
    }
}

/// Null in place of what goes without saying: false, zero, and an empty list or object.
fn said(value: impl Into<Value>) -> Value {
    match value.into() {
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Object(entries) if entries.is_empty() => Value::Null,
        value if value == false || value == 0 => Value::Null,
        value => value,
    }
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
