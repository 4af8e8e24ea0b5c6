//! Mutates known inputs and sends them down the call path.

use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use corpus::Corpus;
use fastrand::Rng;
use serde_json::{Value, json};
use webmcp_tool::Toolset;

use crate::generate::{pick, scalar};
use crate::shapes::{self, Shapes};
use crate::support::call;

const QUICK_ROUNDS: u64 = 20_000;
const SAMPLES: &str = include_str!("../../fixtures/corpus/samples.json");
const FRAGMENTS: &str = r#"{ } [ ] , : " \ \" \u0000 \ud800 \udc00 \u00e9 null true - -0 0 .5 .0 e e999
    1e-999 9007199254740993 18446744073709551616 340282366920938463463374607431768211456 🦀 é "value":
    "__proto__":1, "":null, [[[[[[[[ "1" "[]" "{}" "null""#;

/// These two cases write what their schemas forbid, and must say so.
const BREAK_THEIR_SCHEMA: [&str; 2] = ["float_not_finite", "serialize_with_only"];

struct Seed {
    send: fn(&str, &str) -> Result<String, String>,
    tool: String,
    value: Value,
}

fn seeds() -> Vec<Seed> {
    let samples: Value = serde_json::from_str(SAMPLES).unwrap();
    let mut seeds = Vec::new();
    for tool in Corpus::definitions().unwrap() {
        let tool = tool["name"].as_str().unwrap();
        let groups = samples[tool].as_object().unwrap().values();
        seeds.extend(groups.flat_map(|group| group.as_array().unwrap()).map(|sample| Seed {
            send: |tool, json| call(&Corpus::new(), tool, json),
            tool: tool.to_owned(),
            value: sample["input"].clone(),
        }));
    }
    for (tool, groups) in shapes::cases().as_object().unwrap() {
        let values = groups.as_array().unwrap().iter().flat_map(|group| group.as_array().unwrap());
        seeds.extend(values.map(|value| Seed {
            send: |tool, json| call(&Shapes::new(), tool, json),
            tool: tool.clone(),
            value: value.clone(),
        }));
    }
    seeds
}

fn mutate_value(rng: &mut Rng, value: &mut Value, donor: &Value) {
    let inner: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(inner) = rng.choice(inner).filter(|_| rng.u8(..4) > 0) {
        return mutate_value(rng, inner, donor);
    }
    match (rng.u8(..8), &mut *value, donor) {
        (0, Value::Object(fields), Value::Object(more)) => fields.extend(more.clone()),
        (1, Value::Object(fields), _) => fields.retain(|_, _| rng.bool()),
        (0 | 1, Value::Array(items), _) => items.extend(items.clone()),
        (2 | 3, ..) => *value = value.to_string().into(),
        (4, ..) => *value = donor.clone(),
        (5, ..) => (0..pick(rng, &[1, 2, 63])).for_each(|_| *value = vec![value.take()].into()),
        _ => *value = scalar(rng),
    }
}

fn mutate_text(rng: &mut Rng, text: &mut String) {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.usize(..12));
    let fragments: Vec<_> = FRAGMENTS.split_whitespace().collect();
    match rng.u8(..4) {
        0 => text.replace_range(start..end, ""),
        1 => text.insert_str(start, &text[start..end].repeat(pick(rng, &[1, 2, 200]))),
        2 => text.replace_range(start..end, pick(rng, &fragments)),
        _ => text.insert_str(start, pick(rng, &fragments)),
    }
}

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(0, |text| text.parse().expect("a whole number"))
}

#[test]
fn mutated_arguments_get_a_result_or_a_short_error() {
    let seeds = seeds();
    let rng = &mut Rng::with_seed(setting("WEBMCP_FUZZ_SEED"));
    let end = Instant::now() + Duration::from_secs(setting("WEBMCP_FUZZ_SECONDS"));
    let (mut rounds, mut accepted) = (0, 0);
    while rounds < QUICK_ROUNDS || Instant::now() < end {
        rounds += 1;
        let [seed, donor] = [(); 2].map(|()| &seeds[rng.usize(..seeds.len())]);
        let mut value = seed.value.clone();
        (0..rng.u8(..4)).for_each(|_| mutate_value(rng, &mut value, &donor.value));
        let mut text = json!({ "value": value }).to_string();
        (0..rng.u8(..6).saturating_sub(2)).for_each(|_| mutate_text(rng, &mut text));

        let tool = seed.tool.as_str();
        let outcome = catch_unwind(|| (seed.send)(tool, &text));
        let is_sound =
            match outcome.as_ref().unwrap_or_else(|_| panic!("{tool} panicked on {text}")) {
                Ok(output) => {
                    accepted += 1;
                    [&text, output].iter().all(|json| serde_json::from_str::<Value>(json).is_ok())
                }
                Err(message) if message.starts_with("The arguments are not valid JSON") => {
                    serde_json::from_str::<Value>(&text).is_err()
                }
                Err(message) => {
                    let blames_input = ["Invalid arguments:\n- ", "The arguments "];
                    let blames_input = blames_input.iter().any(|start| message.starts_with(start));
                    message.len() < 5000 && (blames_input || BREAK_THEIR_SCHEMA.contains(&tool))
                }
            };
        assert!(is_sound, "{tool} gave {outcome:?} for {text}");
    }
    println!("{rounds} calls, of which {accepted} ran the tool");
    assert!(accepted * 20 > rounds, "only {accepted} of {rounds} got past the checker");
}
