//! Holds the inclusion check to an independent validator, on seeded pairs of similar schemas.

use fastrand::Rng;
use serde_json::{Value, json};
use webmcp_tool_core::schema::View;

use super::inclusion::gaps;

const KEYS: [&str; 3] = ["a", "b", "c"];

/// Two with one seed make the same choices, but for a few that `changes` picks.
struct Schemas {
    choices: Rng,
    changes: Rng,
}

impl Schemas {
    fn pick(&mut self, count: usize) -> usize {
        let usual = self.choices.usize(..count);
        if self.changes.usize(..14) == 0 { self.changes.usize(..count) } else { usual }
    }

    /// A part draws from its own seed, so that a change in it leaves its siblings alone.
    fn part(&mut self, depth: usize) -> Value {
        Self { choices: self.choices.fork(), changes: self.changes.fork() }.schema(depth)
    }

    fn limited(&mut self, mut schema: Value, keywords: &[&str]) -> Value {
        for keyword in keywords {
            if let limit @ 1..=3 = self.pick(7) {
                schema[keyword] = limit.into();
            }
        }
        schema
    }

    fn schema(&mut self, depth: usize) -> Value {
        match self.pick(if depth == 0 { 4 } else { 9 }) {
            0 => json!({ "type": (["null", "boolean"][self.pick(2)]) }),
            1 => {
                let number = json!({ "type": (["integer", "number"][self.pick(2)]) });
                self.limited(number, &["minimum", "exclusiveMaximum", "multipleOf"])
            }
            2 => self.limited(json!({ "type": "string" }), &["minLength", "maxLength"]),
            3 => json!({ "type": "string", "enum": (["a", "bb", "ccc"][self.pick(3)..]) }),
            4 => json!({ "anyOf": [self.part(depth - 1), self.part(depth - 1)] }),
            5 => {
                let mut array = json!({ "type": "array", "items": self.part(depth - 1) });
                let first = self.part(0);
                if self.pick(3) == 0 {
                    array["prefixItems"] = json!([first]);
                }
                self.limited(array, &["minItems", "maxItems"])
            }
            _ => self.object(depth),
        }
    }

    fn object(&mut self, depth: usize) -> Value {
        let mut object = json!({ "type": "object", "properties": {} });
        let mut required = Vec::new();
        for key in KEYS {
            let value = self.part(depth - 1);
            match self.pick(6) {
                0 | 1 => continue,
                2 => object["properties"][key] = json!({ "$ref": "#" }),
                3 | 4 => object["properties"][key] = value,
                _ => {
                    object["properties"][key] = value;
                    required.push(key);
                }
            }
        }
        object["required"] = required.into();
        let other = self.part(0);
        match self.pick(6) {
            0 => object["additionalProperties"] = other,
            1 => object["additionalProperties"] = false.into(),
            2 if object["properties"].get("a").and(object["properties"].get("b")).is_some() => {
                object["dependentRequired"] = json!({ "a": ["b"] })
            }
            _ => {}
        }
        object
    }
}

fn requires(object: &Value, key: &str) -> bool {
    object["required"].as_array().unwrap().contains(&key.into())
}

/// Has the shape that `schema` asks for, and often fits its limits too.
fn sample(root: &Value, schema: &Value, rng: &mut Rng, depth: usize) -> Value {
    if let Some(branches) = schema["anyOf"].as_array() {
        return sample(root, &branches[rng.usize(..branches.len())], rng, depth);
    }
    let mut inner = |schema: &Value| sample(root, schema, &mut rng.fork(), depth + 1);
    match schema["type"].as_str() {
        _ if depth > 5 => Value::Null,
        None if schema.get("$ref").is_some() => inner(root),
        Some("array") => {
            let item = |at| inner(schema["prefixItems"].get(at).unwrap_or(&schema["items"]));
            let mut items: Vec<Value> = (0..4).map(item).collect();
            items.truncate(rng.usize(..5));
            items.into()
        }
        Some("object") => {
            let values = KEYS.map(|key| {
                let property = schema["properties"].get(key);
                (key, inner(property.unwrap_or(&schema["additionalProperties"])))
            });
            let is_required = |key: &str| requires(schema, key);
            let is_kept =
                |(key, value): &(&str, Value)| is_required(key) || (!value.is_null() && rng.bool());
            values.into_iter().filter(is_kept).collect()
        }
        Some("string") => ["", "a", "bb", "ccc", "d", "eeee"][rng.usize(..6)].into(),
        Some("integer" | "number") => (f64::from(rng.i8(-2..10)) / 2.0).into(),
        Some("boolean") => rng.bool().into(),
        _ => Value::Null,
    }
}

/// Spells out what the portable form leaves unsaid about objects.
fn spelt_out(mut schema: Value, is_closed: bool, takes_null: bool) -> Value {
    let recur = |value: &Value| spelt_out(value.clone(), is_closed, takes_null);
    for keyword in ["anyOf", "prefixItems"] {
        if let Some(items) = schema[keyword].as_array() {
            schema[keyword] = items.iter().map(recur).collect();
        }
    }
    if let Some(items) = schema.get("items") {
        schema["items"] = recur(items);
    }
    if schema["type"] == "object" {
        let property = |(key, value): (&String, &Value)| {
            let is_nullable = takes_null && !requires(&schema, key);
            let value = recur(value);
            (
                key.clone(),
                if is_nullable { json!({ "anyOf": [value, { "type": "null" }] }) } else { value },
            )
        };
        schema["properties"] =
            schema["properties"].as_object().unwrap().iter().map(property).collect();
        if schema.get("additionalProperties").is_none() {
            schema["additionalProperties"] = (!is_closed).into();
        }
    }
    schema
}

#[test]
fn where_there_is_no_gap_every_value_that_can_be_sent_is_taken() {
    let (mut passed, mut tried) = (0, 0);
    for seed in 0..4000 {
        let [sent, taken] = [1, 2].map(|salt| {
            let changes = Rng::with_seed(seed + (salt << 32));
            Schemas { choices: Rng::with_seed(seed), changes }.object(2)
        });
        let is_input = seed % 2 == 0;
        if sent == taken
            || !gaps(&sent, &taken, if is_input { View::Input } else { View::Output }).is_empty()
        {
            continue;
        }
        passed += 1;
        let sender = jsonschema::validator_for(&spelt_out(sent.clone(), true, false)).unwrap();
        let taker =
            jsonschema::validator_for(&spelt_out(taken.clone(), is_input, is_input)).unwrap();
        let mut rng = Rng::with_seed(seed);
        for value in
            (0..40).map(|_| sample(&sent, &sent, &mut rng, 0)).filter(|it| sender.is_valid(it))
        {
            tried += 1;
            assert!(taker.is_valid(&value), "seed {seed}: {value} fits {sent} but not {taken}");
        }
    }
    assert!(passed > 300 && tried > 5000, "only {tried} values for {passed} pairs");
}
