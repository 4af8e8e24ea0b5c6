//! Builds values that an exact schema allows.

use serde_json::{Map, Value, json};

use crate::schema::{formats, pattern, walk};

/// Marks a schema with a value that serde accepted for it.
pub const LEARNT_VALUE: &str = "x-learnt-value";
/// Marks a map with a key that serde accepted for it.
pub const LEARNT_KEY: &str = "x-learnt-key";

/// A type that needs more values than this to fill it is not sampled.
const MAX_VALUES: usize = 2000;
const MAX_TEXT: u64 = 4096;

/// What types that are read from a string commonly hold, besides the known formats.
const LIKELY_TEXTS: [&str; 7] = ["a", "1", "true", "1.0.0", "192.0.2.1:80", "#aabbcc", "a1"];
const LIKELY_FORMATS: [&str; 7] = ["email", "uri", "uuid", "date", "date-time", "ipv4", "ipv6"];

/// A value with only what `schema` requires.
pub fn smallest(root: &Value, schema: &Value) -> Option<Value> {
    Sampler { root, open: Vec::new(), values_left: MAX_VALUES }.value(schema)
}

struct Sampler<'a> {
    root: &'a Value,
    /// The definitions being filled, none of which can be the way out of itself.
    open: Vec<&'a str>,
    values_left: usize,
}

impl<'a> Sampler<'a> {
    fn value(&mut self, schema: &'a Value) -> Option<Value> {
        self.values_left = self.values_left.checked_sub(1)?;
        if let Some(learnt) = schema.get(LEARNT_VALUE) {
            return Some(learnt.clone());
        }
        if let Some(name) = schema.as_object().and_then(walk::target) {
            if self.open.contains(&name) {
                return None;
            }
            self.open.push(name);
            let value = self.value(&self.root["$defs"][name]);
            self.open.pop();
            return value;
        }
        if let Some((_, branches)) = walk::union(schema) {
            return branches.iter().find_map(|branch| self.value(branch));
        }
        match schema["type"].as_str() {
            Some("array") => (0..schema["minItems"].as_u64().unwrap_or(0) as usize)
                .map(|index| self.value(item(schema, index)))
                .collect(),
            Some("object") => {
                let mut object = Map::new();
                for name in walk::list(&schema["required"]).iter().filter_map(Value::as_str) {
                    object.insert(name.into(), self.value(&schema["properties"][name])?);
                }
                Some(object.into())
            }
            _ => plain(schema),
        }
    }
}

pub fn allows_anything(schema: &Value) -> bool {
    schema.get("type").is_none() && walk::union(schema).is_none() && !walk::is_never(schema)
}

pub fn item(array: &Value, index: usize) -> &Value {
    array["prefixItems"].get(index).unwrap_or(&array["items"])
}

/// The first choice for a schema that is neither a union, an array nor an object.
fn plain(schema: &Value) -> Option<Value> {
    if let Some(values) = schema["enum"].as_array() {
        return values.first().cloned();
    }
    match schema["type"].as_str() {
        Some("string") => text(schema).map(Value::from),
        Some("integer" | "number") => numbers(schema).into_iter().next(),
        Some("boolean") => Some(true.into()),
        None if walk::is_never(schema) => None,
        _ => Some(Value::Null),
    }
}

/// Values to try in turn on a string, a number or a schema that allows anything.
/// `hints` are the author's examples and defaults.
pub fn candidates(schema: &Value, hints: &[Value]) -> Vec<Value> {
    let guesses = match schema["type"].as_str() {
        _ if schema.get("enum").is_some() => return Vec::new(),
        Some("string") => likely_texts().map(Value::from).collect(),
        Some("integer" | "number") => numbers(schema),
        None if allows_anything(schema) => super::values_of_each_type().into(),
        _ => return Vec::new(),
    };
    let fitting = hints.iter().filter(|hint| match schema["type"].as_str() {
        Some("integer") => hint.is_i64(),
        name => name.is_none_or(|name| name == walk::type_of(hint)),
    });
    let mut candidates = Vec::from_iter(plain(schema));
    walk::extend_distinct(&mut candidates, fitting.cloned().chain(guesses));
    candidates
}

fn likely_texts() -> impl Iterator<Item = &'static str> {
    let examples = LIKELY_FORMATS.into_iter().filter_map(formats::named);
    LIKELY_TEXTS.into_iter().chain(examples.map(|format| format.example))
}

/// Keys to try in turn for an object's `additionalProperties`.
pub fn other_keys(root: &Value, object: &Value) -> Vec<String> {
    let names = object.get("propertyNames").and_then(|names| smallest(root, names));
    let chosen = [object.get(LEARNT_KEY), names.as_ref()].into_iter().flatten();
    let keys = chosen.filter_map(Value::as_str).map(str::to_owned);
    let keys = keys.chain(likely_texts().map(str::to_owned));
    keys.filter(|key| object["properties"].get(key).is_none()).collect()
}

fn text(schema: &Value) -> Option<String> {
    let shortest = schema["minLength"].as_u64().unwrap_or(0).min(MAX_TEXT) as usize;
    if let Some(format) = schema["format"].as_str().and_then(formats::named) {
        Some(format.example.to_owned())
    } else if let Some(source) = schema["pattern"].as_str() {
        pattern::example(source, shortest)
    } else {
        Some("a".repeat(shortest.max(usize::from(schema["maxLength"] != 0))))
    }
}

/// Numbers within the bounds. A fraction comes first where one is allowed, since code that reads
/// an integer refuses it.
fn numbers(schema: &Value) -> Vec<Value> {
    let bound = |keywords: [&str; 2]| keywords.iter().find_map(|&keyword| schema[keyword].as_f64());
    let low = bound(["exclusiveMinimum", "minimum"]);
    let high = bound(["exclusiveMaximum", "maximum"]);
    let middle = low.zip(high).map(|(low, high)| low / 2.0 + high / 2.0);
    let near = [low, high, middle, low.map(|low| low + 1.0), high.map(|high| high - 1.0)];
    let step = schema["multipleOf"].as_f64();
    let guesses = [0.5, 1.0, 0.0, 2.0, 10.0, 100.0, 2026.0].into_iter();
    let guesses = guesses.chain(near.into_iter().flatten());
    let stepped = guesses.map(|guess| step.map_or(guess, |step| (guess / step).ceil() * step));
    let numbers = stepped.filter_map(|number| match schema["type"].as_str() {
        Some("integer") => (number.fract() == 0.0).then(|| json!(number as i64)),
        _ => Some(json!(number)),
    });
    let keywords = schema.as_object();
    numbers.filter(|number| keywords.is_some_and(|all| walk::within_limits(number, all))).collect()
}
