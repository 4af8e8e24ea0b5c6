//! Seeded schemas, patterns and values.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 5] = ["a", "b", "format", "$ref", "é/~"];
const TEXTS: [&str; 9] = ["", "a", "b", "ab", "abc", "B2", "é", "🦀🦀", "a b"];
const PATTERNS: [&str; 5] = ["^a", "b$", "^[a-c]+$", "^.{2}$", "[0-9]| "];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// An object in the forms that schemars writes. With `closed`, every struct refuses other keys, as
/// the checker does. Schemas of different seeds share no name in `$defs`.
pub fn object(seed: u64, closed: bool) -> Value {
    let rng = &mut Rng::with_seed(seed);
    let mut schemas = Schemas { rng, seed, closed, definitions: Map::new() };
    let mut root = schemas.object(3);
    schemas.definitions.insert(format!("Root{seed}"), root.clone());
    root["$defs"] = schemas.definitions.into();
    root
}

struct Schemas<'a> {
    rng: &'a mut Rng,
    seed: u64,
    closed: bool,
    definitions: Map<String, Value>,
}

impl Schemas<'_> {
    fn any(&mut self, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.scalar() };
        match self.rng.u8(..12) {
            0 => self.object(depth),
            1 => {
                let array = json!({ "type": "array", "items": self.any(depth) });
                self.with_some_of(
                    array,
                    json!({ "minItems": 1, "maxItems": 2, "uniqueItems": true }),
                )
            }
            2 => {
                let items = [self.any(depth), self.any(depth)];
                json!({ "type": "array", "prefixItems": items, "minItems": 2, "maxItems": 2 })
            }
            3 => json!({ "type": "object", "additionalProperties": self.any(depth) }),
            4 => {
                let keys = json!({ pick(self.rng, &PATTERNS): self.any(depth) });
                json!({ "type": "object", "patternProperties": keys, "additionalProperties": false })
            }
            5 => json!({ "anyOf": [self.any(depth), self.any(depth)] }),
            6 => json!({ "anyOf": [self.any(depth), { "type": "null" }] }),
            7 => self.tagged("kind", depth, self.closed),
            8 => self.flattened(depth),
            9 => self.reference(depth),
            _ => self.scalar(),
        }
    }

    fn scalar(&mut self) -> Value {
        let (name, constraints) = match self.rng.u8(..9) {
            0 => return self.rng.bool().into(),
            1 => return json!({ "enum": ["a", "b", 1, null] }),
            2 => {
                return json!({ "oneOf": [{ "const": "a", "description": "A." }, { "const": "b" }] });
            }
            3 => ("boolean", json!({})),
            4 => ("integer", json!({ "minimum": -1.5, "exclusiveMaximum": 4, "multipleOf": 2 })),
            5 => {
                ("integer", json!({ "exclusiveMinimum": -2, "maximum": 3, "not": { "const": 0 } }))
            }
            6 => ("number", json!({ "exclusiveMinimum": 0, "maximum": 2.5, "multipleOf": 0.5 })),
            _ => {
                let pattern = pick(self.rng, &PATTERNS);
                ("string", json!({ "minLength": 1, "maxLength": 2, "pattern": pattern }))
            }
        };
        let name = if self.rng.u8(..4) == 0 { json!([name, "null"]) } else { json!(name) };
        self.with_some_of(json!({ "type": name }), constraints)
    }

    fn with_some_of(&mut self, mut schema: Value, constraints: Value) -> Value {
        for (keyword, value) in constraints.as_object().unwrap() {
            if self.rng.bool() {
                schema[keyword] = value.clone();
            }
        }
        schema
    }

    fn fields(&mut self, prefix: &str, depth: u32) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for name in NAMES {
            if self.rng.u8(..5) < 2 {
                let name = format!("{prefix}{name}");
                required.extend(self.rng.bool().then(|| name.clone()));
                properties.insert(name, self.any(depth));
            }
        }
        json!({ "type": "object", "properties": properties, "required": required })
    }

    fn object(&mut self, depth: u32) -> Value {
        let mut object = self.fields("", depth);
        if self.closed || self.rng.bool() {
            object["additionalProperties"] = false.into();
        }
        object
    }

    fn tagged(&mut self, tag: &str, depth: u32, closed: bool) -> Value {
        let variants = ["a", "b"].map(|name| {
            let mut variant = self.fields(tag, depth);
            variant["properties"][tag] = json!({ "type": "string", "const": name });
            variant["required"].as_array_mut().unwrap().push(tag.into());
            if closed {
                variant["additionalProperties"] = false.into();
            }
            variant
        });
        json!({ "oneOf": variants })
    }

    fn flattened(&mut self, depth: u32) -> Value {
        let mut object = self.fields("", depth);
        match self.rng.u8(..3) {
            0 => object["oneOf"] = self.tagged("x", depth, false)["oneOf"].take(),
            1 => object["allOf"] = json!([self.tagged("x", 0, false), self.tagged("y", 0, false)]),
            _ => {
                let inner = self.fields("z", depth);
                object["$ref"] = self.define(inner);
            }
        }
        if self.closed || self.rng.bool() {
            object["unevaluatedProperties"] = false.into();
        }
        object
    }

    fn reference(&mut self, depth: u32) -> Value {
        if self.rng.u8(..4) == 0 {
            return json!({ "type": "array", "items": { "$ref": format!("#/$defs/Root{}", self.seed) } });
        }
        let definition = self.any(depth);
        json!({ "$ref": self.define(definition), "description": "Used here." })
    }

    fn define(&mut self, definition: Value) -> Value {
        let name = format!("T{}_{}", self.seed, self.definitions.len());
        self.definitions.insert(name.clone(), definition);
        format!("#/$defs/{name}").into()
    }
}

/// No string here holds JSON, which the checker would repair.
pub fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => rng.i8(-3..6).into(),
        4 => pick(rng, &[0.5, 2.5, 2.75]).into(),
        _ => pick(rng, &TEXTS).into(),
    }
}

/// A value that is roughly of the schema's shape, and often fits it.
pub fn value(rng: &mut Rng, root: &Value, schema: &Value, depth: u32) -> Value {
    if depth == 0 || rng.u8(..30) == 0 {
        return scalar(rng);
    }
    let mut parts = Vec::new();
    if let Some(reference) = schema["$ref"].as_str() {
        parts.extend(root.pointer(&reference[1..]));
    }
    parts.extend(schema["allOf"].as_array().into_iter().flatten());
    for branches in ["oneOf", "anyOf"].iter().filter_map(|&keyword| schema[keyword].as_array()) {
        parts.push(&branches[rng.usize(..branches.len())]);
    }
    let mut whole = own_value(rng, root, schema, depth);
    for part in parts {
        match (&mut whole, value(rng, root, part, depth - 1)) {
            (Value::Object(whole), Value::Object(part)) => whole.extend(part),
            (_, part) => whole = part,
        }
    }
    whole
}

fn own_value(rng: &mut Rng, root: &Value, schema: &Value, depth: u32) -> Value {
    if let Some(values) = schema["enum"].as_array() {
        return pick(rng, values);
    }
    let inner = |rng: &mut Rng, schema: &Value| value(rng, root, schema, depth - 1);
    match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
        _ if schema.get("const").is_some() => schema["const"].clone(),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(items) => items.iter().map(|item| inner(rng, item)).collect(),
            None => (0..rng.u8(..4)).map(|_| inner(rng, &schema["items"])).collect(),
        },
        Some("object") => {
            let mut object = Map::new();
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                let required = schema["required"].as_array().into_iter().flatten();
                if rng.u8(..20) < if { required }.any(|it| it == name) { 19 } else { 10 } {
                    object.insert(name.clone(), inner(rng, property));
                }
            }
            let keyed = schema["patternProperties"].as_object().and_then(|it| it.values().next());
            let other = keyed.unwrap_or(&schema["additionalProperties"]);
            if rng.u8(..20) < if other.is_object() { 15 } else { 1 } {
                object.insert(pick(rng, &TEXTS).into(), inner(rng, other));
            }
            object.into()
        }
        Some("string") => pick(rng, &TEXTS).into(),
        Some("integer") => rng.i8(-3..6).into(),
        Some("boolean") => rng.bool().into(),
        Some("null") => Value::Null,
        _ => scalar(rng),
    }
}
