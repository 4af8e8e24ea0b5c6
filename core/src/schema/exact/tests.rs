use serde_json::{Value, json};

use super::*;
use crate::schema::walk::assert_rewrites;

fn merged(mut schema: Value) -> Value {
    merge::conjunctions(&mut schema).unwrap();
    references::prune(&mut schema);
    schema
}

fn problem(schema: Value) -> String {
    exact(&schema, View::Input).unwrap_err()[0].to_string()
}

fn object(names: &[&str]) -> Value {
    let properties: Value = names.iter().map(|&name| (name, json!({ "type": "null" }))).collect();
    json!({ "type": "object", "properties": properties, "required": names })
}

fn integers(min: i64, max: i64) -> Value {
    json!({ "type": "integer", "minimum": min, "maximum": max })
}

#[test]
fn booleans_become_objects_in_schema_positions_only() {
    let mut schema = json!({
        "properties": { "a": true, "items": false }, "additionalProperties": false, "default": { "items": true },
    });
    keywords::expand_booleans(&mut schema);
    assert_eq!(schema["properties"], json!({ "a": {}, "items": { "not": {} } }));
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["default"], json!({ "items": true }));
}

#[test]
fn screening_drops_unknown_annotations_and_respells_the_rest() {
    let mut problems = Vec::new();
    assert_rewrites(
        |schema| keywords::screen(schema, "", &mut problems),
        [
            (json!({ "$schema": "x", "readOnly": true, "x-own": 1 }), json!({})),
            (json!({ "const": "a" }), json!({ "enum": ["a"] })),
            (json!({ "pattern": r"a\-b" }), json!({ "pattern": "a-b" })),
            (json!({ "properties": { "if": {} } }), json!({ "properties": { "if": {} } })),
        ],
    );
    assert_eq!(problems, []);
}

#[test]
fn what_cannot_be_enforced_is_a_problem_with_its_path() {
    for (field, expected) in [
        (json!({ "not": { "type": "null" } }), "keyword `not`"),
        (json!({ "if": {}, "then": {} }), "keyword `if`"),
        (json!({ "type": "array", "contains": {} }), "keyword `contains`"),
        (json!({ "minLength": -1 }), "`minLength` is -1"),
        (json!({ "enum": [[1]] }), "`enum` is [[1]]"),
        (json!({ "$ref": "other.json" }), "`other.json` names no type"),
        (json!({ "allOf": [{ "pattern": "a" }, { "pattern": "b" }] }), "disagree on `pattern`"),
    ] {
        let message = problem(json!({ "properties": { "list": { "items": field } } }));
        assert!(message.starts_with("`list[]`: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_recursive_root_gets_a_name() {
    let mut schema = json!({ "title": "Tree<u8>", "items": { "$ref": "#" } });
    references::normalize(&mut schema, &mut Vec::new());
    let body = json!({ "$ref": "#/$defs/Tree_u8_" });
    assert_eq!(schema, json!({ "items": body, "$defs": { "Tree_u8_": { "items": body } } }));
}

#[test]
fn a_type_that_is_directly_itself_is_a_problem() {
    let own = json!({ "$ref": "#/$defs/Loop" });
    for definition in
        [json!({ "anyOf": [own, { "type": "null" }] }), json!({ "allOf": [own, object(&[])] })]
    {
        let message = problem(json!({ "items": own, "$defs": { "Loop": definition } }));
        assert!(message.starts_with("`Loop`: this type holds itself"), "{message}");
    }
}

#[test]
fn a_list_of_types_becomes_a_union() {
    let schema =
        json!({ "type": ["null", "string", "integer"], "enum": ["a", null], "minimum": 1 });
    let expected = json!({ "anyOf": [{ "type": "string", "enum": ["a"] }, { "type": "null" }] });
    assert_eq!(types::split(walk::into_keywords(schema)), expected);
}

#[test]
fn an_enum_keeps_only_values_within_its_limits() {
    let (before, after) = (json!([1, 5, 5, 9]), json!([5]));
    let limited = json!({ "type": "integer", "enum": before, "minimum": 2, "maximum": 8 });
    assert_rewrites(types::settle_enum, [(limited, json!({ "type": "integer", "enum": after }))]);
}

#[test]
fn widths_become_bounds_that_javascript_holds() {
    let safe = (1 << 53) - 1;
    let of = |format: &str| json!({ "type": "integer", "format": format });
    assert_rewrites(
        |schema| numbers::state_bounds(schema, View::Input),
        [
            (of("uint32"), integers(0, u32::MAX.into())),
            (of("int"), integers(i32::MIN.into(), i32::MAX.into())),
            (of("int128"), integers(-safe, safe)),
            (json!({ "type": "integer", "format": "uint8", "maximum": 300 }), integers(0, 255)),
            (
                json!({ "type": "integer", "exclusiveMinimum": 0, "maximum": u64::MAX }),
                integers(1, safe),
            ),
            (
                json!({ "type": "integer", "format": "int8", "not": { "const": 0 } }),
                json!({ "anyOf": [integers(-128, -1), integers(1, 127)] }),
            ),
            (
                json!({ "type": "number", "format": "float", "default": f64::from(0.1_f32) }),
                json!({ "type": "number", "format": "float", "default": 0.1 }),
            ),
        ],
    );
    assert_rewrites(
        |it| numbers::state_bounds(it, View::Output),
        [(of("uint"), integers(0, safe))],
    );
}

#[test]
fn a_reference_with_siblings_becomes_one_object_in_order() {
    let mut schema = object(&["z"]);
    schema["$ref"] = "#/$defs/Payload".into();
    schema["$defs"] = json!({ "Payload": object(&["a"]) });
    assert_eq!(merged(schema).to_string(), object(&["z", "a"]).to_string());
}

#[test]
fn a_flattened_union_becomes_whole_objects() {
    let mut schema = object(&["id"]);
    schema["oneOf"] =
        json!([object(&["a"]), { "type": "string", "enum": ["b"] }, { "type": "boolean" }]);
    schema["unevaluatedProperties"] = false.into();
    let mut expected = [object(&["id", "a"]), object(&["id", "b"])];
    expected.iter_mut().for_each(|branch| branch["additionalProperties"] = false.into());
    assert_eq!(merged(schema), json!({ "oneOf": expected }));
}

#[test]
fn flattened_unions_multiply_only_so_far() {
    let union = |n| json!({ "oneOf": [object(&[&format!("a{n}")]), object(&[&format!("b{n}")])] });
    let product = |count| json!({ "allOf": (0..count).map(union).collect::<Value>() });
    assert_eq!(walk::list(&exact(&product(8), View::Input).unwrap()["oneOf"]).len(), 256);
    assert!(problem(product(40)).contains("too many shapes"));
}

#[test]
fn unions_lose_needless_nesting() {
    let [none, text] = ["null", "string"].map(|name| json!({ "type": name }));
    let nested = json!({ "anyOf": [{ "anyOf": [text, none] }, none] });
    let flat = json!({ "anyOf": [text, none] });
    let impossible = json!({ "anyOf": [{ "not": {} }, none] });
    assert_rewrites(unions::simplify, [(nested, flat), (impossible, none)]);
}

#[test]
fn required_keys_are_declared() {
    let schema = json!({ "type": "object", "required": ["a", "a"] });
    let expected = json!({ "type": "object", "required": ["a"], "properties": { "a": {} } });
    assert_rewrites(objects::declare_required, [(schema, expected)]);
}

#[test]
fn variants_with_one_key_each_are_closed() {
    let closed = |names: [&str; 2]| {
        let mut schema = json!({ "oneOf": names.map(|name| object(&[name])) });
        walk::rewrite(&mut schema, objects::close_variants);
        schema["oneOf"][1]["additionalProperties"] == false
    };
    assert!(closed(["Ok", "Err"]));
    assert!(!closed(["tag", "tag"]));
}

#[test]
fn the_keys_of_an_optional_variant_are_marked() {
    let mut schema = json!({ "anyOf": [{ "oneOf": [object(&["id", "a"])] }, object(&["id"])] });
    walk::rewrite(&mut schema, objects::mark_optional_variants);
    assert_eq!(schema["anyOf"][0]["oneOf"][0][walk::IN_OPTION], json!(["a"]));
}
