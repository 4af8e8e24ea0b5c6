//! Inclusion between the limits of numbers, strings and counts.

use serde_json::Value;
use webmcp_tool_core::json::MAX_SAFE_INTEGER;

use super::gap::Gap;

/// The values of a schema that has few enough to try each.
pub fn listed(schema: &Value) -> Option<Vec<Value>> {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(values), _) => Some(values.clone()),
        (None, Some("null")) => Some(vec![Value::Null]),
        (None, Some("boolean")) => Some(vec![true.into(), false.into()]),
        _ => None,
    }
}

/// Whether one of `choices` surely takes the scalar `value`.
pub fn is_taken(value: &Value, choices: &[&Value]) -> bool {
    choices.iter().any(|choice| match (choice["enum"].as_array(), choice["type"].as_str(), value) {
        (Some(values), ..) => values.iter().any(|it| it == value || is_same_number(it, value)),
        (_, None, _) | (_, Some("null"), Value::Null) | (_, Some("boolean"), Value::Bool(_)) => {
            true
        }
        (_, Some("string"), Value::String(text)) => {
            let length = text.chars().count();
            let only =
                serde_json::json!({ "type": "string", "minLength": length, "maxLength": length });
            gaps(&only, choice).is_empty()
        }
        (_, Some("number" | "integer"), Value::Number(number)) => {
            let kind = if number.as_f64().is_some_and(is_whole) { "integer" } else { "number" };
            let only = serde_json::json!({
                "type": kind, "minimum": number, "maximum": number, "multipleOf": number,
            });
            gaps(&only, choice).is_empty()
        }
        _ => false,
    })
}

/// For two strings or two numbers, of which `sent` has no `enum`.
pub fn gaps(sent: &Value, taken: &Value) -> Vec<Gap> {
    if let Some(values) = taken["enum"].as_array() {
        let values = crate::shell::quoted(values.iter().take(10));
        return vec![Gap::values(format!("values other than {values}"))];
    }
    if sent["type"] != "string" {
        return number_gaps(sent, taken);
    }
    let mut gaps = count_gaps(sent, taken, "Length", "characters");
    for keyword in ["pattern", "format"] {
        if let Some(rule) = taken[keyword].as_str().filter(|rule| sent[keyword] != *rule) {
            gaps.push(Gap::values(format!("strings outside the {keyword} `{rule}`")));
        }
    }
    gaps
}

/// Compares the keywords `min{suffix}` and `max{suffix}`.
pub fn count_gaps(sent: &Value, taken: &Value, suffix: &str, unit: &str) -> Vec<Gap> {
    let min = |schema: &Value| schema[format!("min{suffix}")].as_u64().unwrap_or(0);
    let max = |schema: &Value| schema[format!("max{suffix}")].as_u64().unwrap_or(u64::MAX);
    let fewer = (min(sent) < min(taken)).then(|| format!("fewer than {} {unit}", min(taken)));
    let more = (max(sent) > max(taken)).then(|| format!("more than {} {unit}", max(taken)));
    fewer.into_iter().chain(more).map(Gap::values).collect()
}

fn number_gaps(sent: &Value, taken: &Value) -> Vec<Gap> {
    let is_integer = sent["type"] == "integer";
    if taken["type"] == "integer" && !is_integer {
        return vec![Gap::values("fractions")];
    }
    let mut gaps = Vec::new();
    for (sign, beyond) in [(-1.0, "below"), (1.0, "above")] {
        let (sent, taken) = (Bound::of(sent, sign), Bound::of(taken, sign));
        if sent > taken {
            let at = if taken.is_included { "" } else { "at or " };
            gaps.push(Gap::values(format!("numbers {at}{beyond} {}", taken.reach * sign + 0.0)));
        }
    }
    if let Some(step) = taken["multipleOf"].as_f64() {
        let own = sent["multipleOf"].as_f64().or(is_integer.then_some(1.0));
        if !own.is_some_and(|own| is_whole(own / step)) {
            gaps.push(Gap::values(format!("numbers that are no multiple of {step}")));
        }
    }
    gaps
}

/// How far a range goes in one direction. A greater bound lets more in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Bound {
    reach: f64,
    is_included: bool,
}

impl Bound {
    /// The upper bound, or with a `sign` of -1 the lower one, negated.
    fn of(schema: &Value, sign: f64) -> Self {
        let is_integer = schema["type"] == "integer";
        let keywords = match sign > 0.0 {
            true => [("maximum", true), ("exclusiveMaximum", false)],
            false => [("minimum", true), ("exclusiveMinimum", false)],
        };
        let stated = keywords.into_iter().filter_map(|(keyword, is_included)| {
            let reach = schema[keyword].as_f64()? * sign;
            Some(match (is_integer, is_included) {
                (true, true) => Self { reach: reach.floor(), is_included },
                (true, false) => Self { reach: reach.ceil() - 1.0, is_included: true },
                (false, _) => Self { reach, is_included },
            })
        });
        let reach = if is_integer { MAX_SAFE_INTEGER as f64 } else { f64::INFINITY };
        stated.fold(Self { reach, is_included: true }, |a, b| if b < a { b } else { a })
    }
}

fn is_whole(number: f64) -> bool {
    number.fract() == 0.0
}

fn is_same_number(a: &Value, b: &Value) -> bool {
    a.is_number() && a.as_f64() == b.as_f64()
}
