//! States what a numeric `format` implies.

use serde_json::{Value, json};

use crate::json::MAX_SAFE_INTEGER;
use crate::schema::View;
use crate::schema::walk::{self, Keywords};

/// An integer gets inclusive bounds that JavaScript can hold. Only `f32` keeps its format.
pub fn state_bounds(schema: &mut Keywords, view: View) {
    if walk::has_type(schema, "integer") {
        bound_integer(schema, view);
    } else if walk::has_type(schema, "number") {
        if schema.get("format").is_some_and(|format| format == "float") {
            schema.values_mut().for_each(shorten_single);
        } else {
            schema.shift_remove("format");
        }
    }
}

fn bound_integer(schema: &mut Keywords, view: View) {
    let format = schema.shift_remove("format").unwrap_or_default();
    let (mut min, mut max) = width(format.as_str().unwrap_or_default(), view);
    let mut take = |keyword| schema.shift_remove(keyword).and_then(|bound| bound.as_f64());
    min = take("minimum").map_or(min, |bound| min.max(bound.ceil() as i64));
    max = take("maximum").map_or(max, |bound| max.min(bound.floor() as i64));
    min = take("exclusiveMinimum").map_or(min, |bound| min.max((bound.floor() + 1.0) as i64));
    max = take("exclusiveMaximum").map_or(max, |bound| max.min((bound.ceil() - 1.0) as i64));

    let ranges = match schema.shift_remove("not").and_then(|not| not["const"].as_i64()) {
        Some(gap) if (min..=max).contains(&gap) => vec![(min, gap - 1), (gap + 1, max)],
        _ => vec![(min, max)],
    };
    let mut rest = schema.clone();
    rest.shift_remove("$defs");
    walk::take_annotations(&mut rest);
    let branches = ranges.into_iter().filter(|(min, max)| min <= max).map(|(min, max)| {
        let mut branch = Value::Object(rest.clone());
        branch["minimum"] = min.into();
        branch["maximum"] = max.into();
        branch
    });
    walk::replace(schema, walk::union_of("anyOf", branches.collect()));
}

fn width(format: &str, view: View) -> (i64, i64) {
    match (format, view) {
        ("int8", _) => (i8::MIN.into(), i8::MAX.into()),
        ("int16", _) => (i16::MIN.into(), i16::MAX.into()),
        ("uint8", _) => (0, u8::MAX.into()),
        ("uint16", _) => (0, u16::MAX.into()),
        // Every host must read an `isize` or `usize`, wasm32 too. A server may write a larger one.
        ("int32", _) | ("int", View::Input) => (i32::MIN.into(), i32::MAX.into()),
        ("uint32", _) | ("uint", View::Input) => (0, u32::MAX.into()),
        ("uint" | "uint64" | "uint128", _) => (0, MAX_SAFE_INTEGER),
        _ => (-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
    }
}

/// schemars widens `0.1f32` to 0.10000000149011612.
fn shorten_single(value: &mut Value) {
    if let Some(wide) = value.as_f64().filter(|&wide| value.is_f64() && wide as f32 as f64 == wide)
        && let Ok(short) = (wide as f32).to_string().parse::<f64>()
    {
        *value = json!(short);
    }
}
