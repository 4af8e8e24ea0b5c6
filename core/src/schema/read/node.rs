//! Reads one schema and those inside it.
//!
//! Each function also takes the same place in the inlined form, or null where there is none.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::Reader;
use crate::description::OPTIONAL;
use crate::schema::limits::{Bounds, Number, Width};
use crate::schema::shape::{Array, Kind, Object, Property, Shape, Style, extend_distinct};

/// The keywords that say something of a value's form, whatever its type.
const STRUCTURE: &str = "enum const items prefixItems properties required additionalProperties \
    patternProperties propertyNames dependentRequired";

const JSON_TYPES: [&str; 6] = ["string", "number", "boolean", "object", "array", "null"];

impl Reader {
    pub(super) fn node(&mut self, schema: &Value, inlined: &Value, path: &str) -> Shape {
        if !schema.is_object() && !schema.is_boolean() {
            self.report(path, format!("{schema} in place of a schema"), "write an object");
        }
        let annotations = self.annotations(schema, path);
        let not = &schema["not"];
        if *schema == false || *not == true || not.as_object().is_some_and(Map::is_empty) {
            return Shape { kind: Kind::Never, annotations };
        }
        let mut shape = self.own_types(schema, inlined, path);
        for part in self.parts(schema, inlined, path) {
            shape = self.intersect(shape, part, path);
        }
        if let Some(others) = schema.get("unevaluatedProperties") {
            let others = self.node(others, entry(inlined, ""), &format!("{path}.*"));
            self.allow_others(&mut shape, &others);
        }
        let (own, kept) = (self.limits(schema, path), self.nested_limits(inlined, path));
        self.narrow(&mut shape, &own, path);
        self.narrow(&mut shape, &kept, path);
        shape.annotated(annotations)
    }

    /// What `type`, `enum` and the keywords of arrays and objects allow.
    fn own_types(&mut self, schema: &Value, inlined: &Value, path: &str) -> Shape {
        let mut names: Vec<String> = match &schema["type"] {
            Value::String(name) => vec![name.clone()],
            Value::Null if STRUCTURE.split_whitespace().all(|it| schema.get(it).is_none()) => {
                Vec::new()
            }
            Value::Null => JSON_TYPES.map(String::from).into(),
            _ => self.get(schema, "type", path).unwrap_or_default(),
        };
        // The one `not` that schemars writes is that of `NonZeroI32` and its kin.
        let is_integer =
            names.iter().all(|it| it == "integer" || it == "null") && !names.is_empty();
        let is_gap = is_integer && schema["not"].as_object().is_some_and(|not| not.len() == 1);
        let gap = schema["not"]["const"].as_i64().filter(|_| is_gap);
        self.refuse_unenforceable(schema, gap.is_none(), path);
        if names.is_empty() {
            return Kind::Any.into();
        }
        names.sort_by_key(|name| name == "null");
        let values = self.values(schema, path);
        let mut branches = Vec::new();
        for name in names {
            let kind = self.kind(&name, schema, inlined, path);
            branches.push(match (kind, &values, gap) {
                // An internal tag overwrites the `type` of a unit enum, and leaves its values behind.
                (kind @ Kind::Object(_), Some(values), _) if schema["type"] == "object" => {
                    self.intersect(kind.into(), Kind::Literals(values.clone()).into(), path)
                }
                (kind, Some(values), _) => literals_of(&kind, values).into(),
                (Kind::Number(number), _, Some(gap)) => without(gap, &number),
                (kind, ..) => kind.into(),
            });
        }
        Shape::union(Style::Choice, branches)
    }

    fn values(&mut self, schema: &Value, path: &str) -> Option<Vec<Value>> {
        let listed: Option<Vec<Value>> = self.get(schema, "enum", path);
        let mut values = listed.or_else(|| Some(vec![schema.get("const")?.clone()]))?;
        values.retain(|value| schema.get("const").is_none_or(|only| only == value));
        if let Some(value) = values.iter().find(|it| it.is_array() || it.is_object()) {
            self.malformed(path, "enum", &format!("{value} is no string, number or boolean"));
        }
        let mut distinct = Vec::new();
        extend_distinct(&mut distinct, values);
        Some(distinct)
    }

    fn kind(&mut self, name: &str, schema: &Value, inlined: &Value, path: &str) -> Kind {
        let number = |width| Kind::number(width, Bounds::default());
        let format = schema["format"].as_str().unwrap_or_default();
        match name {
            "null" => Kind::Null,
            "boolean" => Kind::Boolean,
            "integer" => number(Width::of_integer(format, self.is_input)),
            "number" => number(if format == "float" { Width::F32 } else { Width::F64 }),
            "string" => Kind::Text(Box::default()),
            "array" => Kind::Array(Box::new(Array {
                prefix: self.list(schema, inlined, "prefixItems", |at| format!("{path}[{at}]")),
                items: schema
                    .get("items")
                    .map(|it| self.node(it, &inlined["items"], &format!("{path}[]"))),
                ..Array::default()
            })),
            "object" => Kind::Object(Box::new(self.object(schema, inlined, path))),
            _ => {
                self.malformed(path, "type", &format!("JSON has no {name:?}"));
                Kind::Never
            }
        }
    }

    fn list(
        &mut self,
        schema: &Value,
        inlined: &Value,
        keyword: &str,
        path: impl Fn(usize) -> String,
    ) -> Vec<Shape> {
        let items = schema[keyword].as_array().map(|it| &it[..]).unwrap_or_else(|| {
            self.get::<Vec<()>>(schema, keyword, &path(0));
            &[]
        });
        let read = |(at, item)| self.node(item, &inlined[keyword][at], &path(at));
        items.iter().enumerate().map(read).collect()
    }

    fn members<'a>(
        &mut self,
        schema: &'a Value,
        keyword: &str,
        path: &str,
    ) -> Vec<(&'a String, &'a Value)> {
        schema[keyword].as_object().map(Vec::from_iter).unwrap_or_else(|| {
            self.get::<BTreeMap<String, ()>>(schema, keyword, path);
            Vec::new()
        })
    }

    fn object(&mut self, schema: &Value, inlined: &Value, path: &str) -> Object {
        let (mut object, any_key) = (Object::default(), format!("{path}.*"));
        for (source, value) in self.members(schema, "patternProperties", path) {
            let value = self.node(value, entry(inlined, source), &any_key);
            object.patterns.push((self.pattern(source.clone(), path), value));
        }
        let others = schema.get("additionalProperties");
        object.others = others.map(|it| self.node(it, entry(inlined, ""), &any_key));
        object.keys = schema.get("propertyNames").map(|it| self.node(it, &Value::Null, &any_key));

        let required: Vec<String> = self.get(schema, "required", path).unwrap_or_default();
        for (name, property) in self.members(schema, "properties", path) {
            let shape =
                self.node(property, &inlined["properties"][name], &format!("{path}.{name}"));
            let is_required =
                required.contains(name) && !(self.is_input && property[OPTIONAL] == true);
            object.properties.push(Property::new(name, shape, is_required));
        }
        let mut needs: BTreeMap<String, Vec<String>> =
            self.get(schema, "dependentRequired", path).unwrap_or_default();
        for name in required.iter().chain(needs.keys()).chain(needs.values().flatten()) {
            if object.property(name).is_none() {
                let shape = object.others.clone().unwrap_or_default();
                object.properties.push(Property::new(name, shape, required.contains(name)));
            }
        }
        for property in &mut object.properties {
            property.needs = needs.remove(&property.name).unwrap_or_default();
        }
        object
    }

    /// The other schemas that apply to the same value. That is how schemars writes flattened fields
    /// and internal tags.
    fn parts(&mut self, schema: &Value, inlined: &Value, path: &str) -> Vec<Shape> {
        let mut parts = self.list(schema, inlined, "allOf", |_| path.to_owned());
        let reference = self.get::<String>(schema, "$ref", path);
        parts.extend(reference.map(|it| self.reference(&it, inlined, path)));
        if schema.get("oneOf").is_some() {
            parts.push(Shape::tagged(self.list(schema, inlined, "oneOf", |_| path.to_owned())));
        }
        if schema.get("anyOf").is_some() {
            parts.push(self.any_of(schema, inlined, path));
        }
        parts
    }

    fn reference(&mut self, reference: &str, inlined: &Value, path: &str) -> Shape {
        let Some(&id) = self.scope.get(&key_in(reference)) else {
            let message = format!("an invalid `$ref`: `{reference}` names no type in this schema");
            self.report(path, message, "get references from `SchemaGenerator::subschema_for`");
            return Kind::Never.into();
        };
        self.pending.push(id);
        // A struct or an enum that the inlined form did not keep by name has its own inlined form here.
        let own = &mut self.sources[id].raw.inlined;
        if own.is_null()
            && ["properties", "oneOf", "anyOf"].iter().any(|it| inlined.get(it).is_some())
            && inlined.get("$ref").is_none()
        {
            own.clone_from(inlined);
        }
        // An `Option` of an enum with no variants is then plain null.
        if self.sources[id].raw.schema == false { Kind::Never } else { Kind::Named(id) }.into()
    }

    fn any_of(&mut self, schema: &Value, inlined: &Value, path: &str) -> Shape {
        let mut branches = self.list(schema, inlined, "anyOf", |_| path.to_owned());
        let title = |at: usize| inlined["anyOf"][at]["title"].as_str();
        // A flattened `Option` of an enum ends in `{}`, on which serde falls back.
        let last = &schema["anyOf"][branches.len().saturating_sub(1)];
        let is_optional = last.as_object().is_some_and(Map::is_empty) && !self.is_stored;
        let absent = branches.pop_if(|_| is_optional);

        let tagged_count =
            (0..branches.len()).rfind(|&at| title(at).is_none()).map_or(0, |at| at + 1);
        let mut attempts = branches.split_off(tagged_count);
        for (at, variant) in (tagged_count..).zip(&mut attempts) {
            let is_own_title = schema["anyOf"][at].get("title").is_some();
            variant.annotations.variant =
                title(at).map(|name| if is_own_title { "" } else { name }.into());
        }
        let present = if attempts.is_empty() {
            Shape::union(Style::Choice, branches)
        } else {
            // serde tries all the tagged variants in one attempt.
            attempts.splice(..0, (!branches.is_empty()).then(|| Shape::tagged(branches)));
            Shape::union(Style::Untagged, attempts)
        };
        Shape::union(Style::Untagged, [present].into_iter().chain(absent).collect())
    }
}

/// The key in `$defs` that a `$ref` names.
pub(super) fn key_in(reference: &str) -> String {
    let key = reference.strip_prefix("#/$defs/").unwrap_or(reference);
    let key = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
    key.replace("~1", "/").replace("~0", "~")
}

/// The value of a map's entries, which the inlined form may file under another keyword.
fn entry<'a>(inlined: &'a Value, pattern: &str) -> &'a Value {
    let others = inlined.get("additionalProperties").or(inlined.get("unevaluatedProperties"));
    inlined["patternProperties"].get(pattern).or(others).unwrap_or(&Value::Null)
}

/// Those of `values` that `kind` allows.
pub(super) fn literals_of(kind: &Kind, values: &[Value]) -> Kind {
    match &values.iter().filter(|it| kind.admits(it)).cloned().collect::<Vec<_>>()[..] {
        [] => Kind::Never,
        [Value::Null] => Kind::Null,
        values => Kind::Literals(values.to_vec()),
    }
}

/// The integers on either side of `gap`.
fn without(gap: i64, number: &Number) -> Shape {
    let below = Bounds { below: Some(gap.into()), ..Bounds::default() };
    let above = Bounds { above: Some(gap.into()), ..Bounds::default() };
    let side = |limits| Kind::number(number.width, limits).into();
    Shape::union(Style::Choice, vec![side(below), side(above)])
}
