use serde_json::{Value, json};

use webmcp_tool_core::schema::{View, read_advertised};

use super::inclusion::gaps;

fn explained(old: &Value, new: &Value, view: View) -> Vec<String> {
    let (sent, taken) = if view == View::Input { (old, new) } else { (new, old) };
    let whole = if view == View::Input { "input" } else { "output" };
    gaps(sent, taken, view).iter().map(|gap| gap.explain(whole, view)).collect()
}

/// An object whose properties are required unless their name ends in `?`.
fn object(properties: &[(&str, Value)]) -> Value {
    let required: Vec<_> =
        properties.iter().map(|it| it.0).filter(|it| !it.ends_with('?')).collect();
    let properties: Value =
        properties.iter().map(|(key, it)| (key.trim_end_matches('?'), it.clone())).collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

fn of(kind: &str) -> Value {
    json!({ "type": kind })
}

fn tag(name: &str) -> Value {
    json!({ "type": "string", "enum": [name] })
}

fn either(branches: &[Value]) -> Value {
    json!({ "anyOf": branches })
}

#[test]
fn each_step_of_a_ladder_takes_the_steps_below_and_none_above() {
    let map = |value| json!({ "type": "object", "additionalProperties": value });
    let ladders = [
        vec![
            json!({ "not": {} }),
            json!({ "type": "integer", "enum": [2, 4] }),
            json!({ "type": "integer", "minimum": 2, "maximum": 8, "multipleOf": 2 }),
            json!({ "type": "integer", "exclusiveMinimum": 1, "exclusiveMaximum": 9 }),
            json!({ "type": "number", "exclusiveMinimum": 1, "maximum": 8 }),
            json!({ "type": "number", "minimum": 1, "maximum": 8 }),
            of("number"),
            either(&[of("number"), of("null")]),
            json!({}),
        ],
        vec![
            tag("né"),
            json!({ "type": "string", "enum": ["né", "a"] }),
            json!({ "type": "string", "minLength": 1, "maxLength": 2 }),
            json!({ "type": "string", "maxLength": 2 }),
            of("string"),
        ],
        vec![
            json!({ "type": "string", "pattern": "^a", "format": "uuid" }),
            json!({ "type": "string", "pattern": "^a" }),
            of("string"),
        ],
        vec![
            json!({ "type": "array", "prefixItems": [of("string"), of("integer")], "minItems": 2, "maxItems": 2, "uniqueItems": true }),
            json!({ "type": "array", "prefixItems": [of("string"), of("number")], "minItems": 2, "maxItems": 2 }),
            json!({ "type": "array", "items": either(&[of("string"), of("number")]), "minItems": 1 }),
            json!({ "type": "array", "items": {} }),
        ],
        vec![
            json!({ "type": "object", "patternProperties": { "^\\d+$": of("integer") }, "additionalProperties": false }),
            json!({ "type": "object", "patternProperties": { "^\\d+$": of("number") }, "additionalProperties": false }),
            map(of("number")),
            map(json!({})),
        ],
        vec![object(&[("a", of("integer"))]), object(&[("a?", of("integer"))]), map(of("integer"))],
    ];
    for ladder in ladders {
        for (i, sent) in ladder.iter().enumerate() {
            for (j, taken) in ladder.iter().enumerate() {
                let found = gaps(sent, taken, View::Input);
                assert_eq!(found.is_empty(), i <= j, "{sent} into {taken}: {found:?}");
            }
        }
    }
}

#[test]
fn an_input_refuses_unknown_keys_and_an_output_ignores_them() {
    let (one, two) =
        (object(&[("a", of("string"))]), object(&[("a", of("string")), ("b?", of("string"))]));
    assert!(explained(&one, &two, View::Input).is_empty());
    assert!(explained(&one, &two, View::Output).is_empty());
    assert_eq!(
        explained(&two, &one, View::Input),
        ["the argument `b` was removed, and a call that has it is refused"]
    );
    let mut closed = one;
    closed["additionalProperties"] = false.into();
    assert_eq!(
        explained(&closed, &two, View::Output),
        ["the output's `b` is new, and the old schema allowed no such key"]
    );
}

#[test]
fn an_optional_argument_takes_null_unless_null_meant_something_else() {
    let nullable = either(&[of("string"), of("null")]);
    let plain = object(&[("a?", of("string"))]);
    assert!(explained(&object(&[("a", nullable.clone())]), &plain, View::Input).is_empty());
    assert_eq!(
        explained(&object(&[("a?", nullable)]), &plain, View::Input),
        ["the argument `a` no longer takes `null`"]
    );
}

#[test]
fn a_new_property_must_take_what_the_map_took_under_its_key() {
    let with_map = |mut object: Value| {
        object["additionalProperties"] = of("string");
        object
    };
    let old = with_map(object(&[("id", of("integer"))]));
    let new = with_map(object(&[("id", of("integer")), ("size?", of("integer"))]));
    assert_eq!(explained(&old, &new, View::Input), ["the argument `size` no longer takes strings"]);
}

#[test]
fn keys_that_come_together_must_have_done_so_before() {
    let loose = object(&[("lat?", of("number")), ("lon?", of("number"))]);
    let mut paired = loose.clone();
    paired["dependentRequired"] = json!({ "lat": ["lon"] });
    assert!(explained(&paired, &loose, View::Input).is_empty());
    assert_eq!(
        explained(&loose, &paired, View::Input),
        ["the argument `lat` now needs `lon` beside it"]
    );
}

#[test]
fn variants_are_matched_by_their_tags() {
    let variant = |name, size| object(&[("kind", tag(name)), ("size", of(size))]);
    let old = either(&[variant("a", "number"), variant("b", "number"), variant("c", "number")]);
    let new = either(&[variant("b", "integer"), variant("a", "number")]);
    assert_eq!(
        explained(&old, &new, View::Input),
        [
            "the argument `size` no longer takes fractions",
            "the input no longer takes an object whose `kind` is `\"c\"`"
        ]
    );
}

#[test]
fn a_variant_without_a_tag_does_not_absorb_a_new_one() {
    let (none, a, b) = (object(&[("q", of("string"))]), tag("a"), tag("b"));
    let [a, b] = [a, b].map(|tag| object(&[("q", of("string")), ("sort", tag)]));
    let (old, new) = (either(&[none.clone(), a.clone()]), either(&[none, a, b]));
    assert_eq!(
        explained(&old, &new, View::Output),
        ["the output may now hold an object whose `sort` is `\"b\"`"]
    );
}

/// A cycle of `length` definitions, each with a `value` and the next two.
fn cycle(length: usize, value: impl Fn(usize) -> Value) -> Value {
    let link = |at: usize| json!({ "$ref": format!("#/$defs/N{}", at % length) });
    let node =
        |at| object(&[("left?", link(at + 1)), ("right?", link(at + 1)), ("value", value(at))]);
    let mut root = object(&[("tree", link(0))]);
    root["$defs"] = (0..length).map(|at| (format!("N{at}"), node(at))).collect();
    root
}

#[test]
fn recursive_types_are_compared_by_what_they_unroll_to() {
    let numbers = |length| cycle(length, |_| of("number"));
    assert!(gaps(&numbers(5), &numbers(7), View::Input).is_empty());
    let narrowed = cycle(3, |at| of(if at == 1 { "integer" } else { "number" }));
    assert!(gaps(&narrowed, &numbers(1), View::Input).is_empty());
    let messages = explained(&numbers(1), &narrowed, View::Input);
    assert!(
        messages.contains(&"the argument `tree.left.value` no longer takes fractions".to_owned())
    );
}

#[test]
fn a_type_reached_by_2_to_the_60_paths_is_compared_once() {
    let narrowed = cycle(60, |at| of(if at == 59 { "integer" } else { "number" }));
    assert!(!gaps(&cycle(60, |_| of("number")), &narrowed, View::Input).is_empty());
}

#[test]
fn what_held_only_under_a_refuted_assumption_is_compared_again() {
    // `B` fits for as long as `A` is assumed to, and the union forgives the failure of `A`.
    let schema = |value: &str, first: Value| {
        let link = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });
        let mut root = object(&[("first", either(&[link("A"), first])), ("second", link("B"))]);
        root["$defs"] = json!({
            "A": object(&[("b?", link("B")), ("value", of(value))]),
            "B": object(&[("a?", link("A"))]),
        });
        root
    };
    let (old, new) = (
        schema("number", of("null")),
        schema(
            "integer",
            either(&[of("null"), json!({ "type": "object", "additionalProperties": {} })]),
        ),
    );
    assert_eq!(
        explained(&old, &new, View::Input)[0],
        "the argument `second.a.value` no longer takes fractions"
    );
}

#[test]
fn a_union_that_holds_itself_is_damage() {
    let looping = json!({ "anyOf": [{ "$ref": "#" }, of("string")] });
    assert!(
        read_advertised(&looping, View::Input).unwrap_err()[0].message.contains("holds itself")
    );
}
