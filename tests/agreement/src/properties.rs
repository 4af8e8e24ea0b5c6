//! Seeded schemas and values, with the `jsonschema` crate as the judge.

use std::borrow::Cow;

use fastrand::Rng;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};
use webmcp_tool::{toolset, webmcp_tool};
use webmcp_tool_core::schema::{exact, openai_strict};

use crate::generate;
use crate::support::{define, echo, echoes, validator};

const SCHEMAS: u64 = 120;
const VALUES: usize = 60;

/// Any JSON, described as an object with one seeded schema under each seed.
#[derive(Serialize, Deserialize)]
struct Seeded(Value);

impl JsonSchema for Seeded {
    fn schema_name() -> Cow<'static, str> {
        "Seeded".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut properties = Map::new();
        for seed in 0..SCHEMAS {
            let mut schema = generate::object(seed, true);
            let definitions = schema.as_object_mut().unwrap().remove("$defs").unwrap();
            generator.definitions_mut().extend(definitions.as_object().unwrap().clone());
            properties.insert(seed.to_string(), schema);
        }
        json_schema!({ "type": "object", "properties": properties })
    }
}

echoes!(Tools { seeded: Seeded });

/// Writes objects as serde writes structs. The encoder follows those in another way than maps.
#[derive(JsonSchema)]
#[schemars(with = "Seeded")]
struct Structs(Value);

impl Serialize for Structs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().cloned().map(Self)),
            Value::Object(fields) => {
                let mut object = serializer.serialize_struct("Structs", fields.len())?;
                for (name, field) in fields {
                    object.serialize_field(name.clone().leak(), &Self(field.clone()))?;
                }
                object.end()
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

/// Returns any value, whatever its output schema says.
#[webmcp_tool]
fn as_maps(value: Value) -> Seeded {
    Seeded(value)
}

/// Does the same with structs.
#[webmcp_tool]
fn as_structs(value: Value) -> Structs {
    Structs(value)
}

toolset!(Results { as_maps, as_structs });

fn checked(seed: u64, value: &Value) -> Result<Value, String> {
    let key = seed.to_string();
    Ok(echo(&Tools::new(), "seeded", &json!({ &key: value }))?[&key].take())
}

fn values(seed: u64, schema: &Value) -> impl Iterator<Item = Value> {
    let mut rng = Rng::with_seed(seed);
    (0..VALUES).map(move |_| generate::value(&mut rng, schema, schema, 8)).filter(Value::is_object)
}

fn without_fields(value: &Value, blanks: &[Value]) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| without_fields(item, blanks)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(_, field)| !blanks.contains(field));
            kept.map(|(name, field)| (name.clone(), without_fields(field, blanks))).collect()
        }
        _ => value.clone(),
    }
}

/// A run in which nearly everything is valid, or invalid, would show little.
fn assert_balanced([invalid, valid]: [usize; 2]) {
    assert!(invalid.min(valid) * 5 > invalid + valid, "{valid} valid, {invalid} invalid");
}

#[test]
fn the_checker_agrees_with_jsonschema() {
    let (mut verdicts, blanks) = ([0; 2], [Value::Null, "".into()]);
    for seed in 0..SCHEMAS {
        let schema = generate::object(seed, true);
        let judge = validator(&schema);
        for value in values(seed, &schema) {
            let outcome = checked(seed, &value);
            let is_valid = judge.is_valid(&value);
            verdicts[usize::from(is_valid)] += 1;
            let agrees = match &outcome {
                Ok(output) if is_valid => *output == value,
                // The one repair that these values can need is null or "" for an absent field.
                Ok(output) => {
                    judge.is_valid(output)
                        && without_fields(output, &blanks) == without_fields(&value, &blanks)
                }
                Err(message) => !is_valid && message.starts_with("Invalid arguments:\n- value"),
            };
            assert!(agrees, "seed {seed}: {value} gave {outcome:?} against {schema}");
        }
    }
    assert_balanced(verdicts);
}

#[test]
fn a_result_is_sent_exactly_when_jsonschema_allows_it() {
    let mut verdicts = [0; 2];
    for seed in 0..SCHEMAS {
        let schema = generate::object(seed, true);
        let judge = validator(&schema);
        for value in values(seed, &schema) {
            let is_valid = judge.is_valid(&value);
            verdicts[usize::from(is_valid)] += 1;
            for tool in ["as_maps", "as_structs"] {
                let outcome = echo(&Results::new(), tool, &json!({ seed.to_string(): value }));
                assert_eq!(
                    outcome.is_ok(),
                    is_valid,
                    "{tool}, seed {seed}: {value} gave {outcome:?} against {schema}"
                );
            }
        }
    }
    assert_balanced(verdicts);
}

#[test]
fn the_transforms_keep_meaning() {
    let mut verdicts = [0; 2];
    for seed in 0..SCHEMAS {
        let raw = generate::object(seed, seed % 2 == 0);
        let defined = define(&raw).unwrap_or_else(|problems| panic!("{problems:?} in {raw}"));
        let definition = &defined.tools[0];
        let forms = [
            &raw,
            &exact(&definition.input, &defined.types),
            &definition.listing.whole(&defined.defs)["inputSchema"],
            &definition.listing.whole(&defined.defs)["outputSchema"],
        ];
        let [judge, exact, input, output] = forms.map(validator);
        for value in values(seed, &raw) {
            let is_valid = judge.is_valid(&value);
            verdicts[usize::from(is_valid)] += 1;
            let result =
                if definition.wrapped { json!({ "result": value }) } else { value.clone() };
            // An input does not advertise the null of an optional field.
            let may_differ = is_valid && without_fields(&value, &[Value::Null]) != value;
            let same = [
                exact.is_valid(&value) == is_valid,
                output.is_valid(&result) == is_valid,
                input.is_valid(&value) == is_valid || may_differ,
            ];
            assert_eq!(same, [true; 3], "seed {seed}: {value} against {raw}");
        }
    }
    assert_balanced(verdicts);
}

#[test]
fn the_call_path_accepts_what_the_strict_profile_advertises() {
    let mut accepted = 0;
    for seed in 0..SCHEMAS {
        let raw = generate::object(seed, true);
        // The profile can state uniqueness only in words.
        let defined = define(&raw).unwrap();
        let strict = openai_strict(&defined.tools[0].input, &defined.types).ok();
        let Some(strict) = strict.filter(|_| !raw.to_string().contains("uniqueItems")) else {
            continue;
        };
        let judge = validator(&strict);
        for value in values(seed, &strict).filter(|value| judge.is_valid(value)) {
            checked(seed, &value).unwrap_or_else(|error| panic!("seed {seed}: {value}: {error}"));
            accepted += 1;
        }
    }
    assert!(accepted > 300, "{accepted}");
}
