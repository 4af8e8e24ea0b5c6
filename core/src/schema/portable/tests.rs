use serde_json::{Value, json};

use super::*;
use crate::schema::walk::assert_rewrites;

fn to(name: &str) -> Value {
    json!({ "$ref": walk::reference(name) })
}

fn inlined(mut schema: Value) -> Value {
    inline::references(&mut schema);
    schema
}

#[test]
fn references_are_inlined_with_both_descriptions() {
    let schema = json!({
        "items": { "$ref": "#/$defs/Square", "description": "Where to." },
        "$defs": { "Square": { "type": "string", "description": "Such as e4." } },
    });
    let items = json!({ "type": "string", "description": "Where to.\nSuch as e4." });
    assert_eq!(inlined(schema), json!({ "items": items }));
}

#[test]
fn a_cycle_keeps_one_definition_under_an_ascii_name() {
    let definitions = json!({ "Ä": { "items": to("B") }, "B": { "items": to("Ä") } });
    let body = json!({ "items": { "items": to("-c4-") } });
    let schema = inlined(json!({ "$ref": "#/$defs/Ä", "$defs": definitions }));
    assert_eq!(schema["$defs"].as_object().unwrap().len(), 1);
    assert!(schema.get("$ref").is_none() && schema.to_string().is_ascii(), "{schema}");
    let schema = inlined(json!({ "items": to("Ä"), "$defs": definitions }));
    assert_eq!(schema, json!({ "items": to("-c4-"), "$defs": { "-c4-": body } }));
}

#[test]
fn null_is_hidden_only_where_it_means_absence() {
    let text = json!({ "type": "string" });
    let branches = json!([text, { "type": "null" }]);
    let properties = json!({
        "plain": { "anyOf": branches },
        "required": { "anyOf": branches },
        "patch": { "anyOf": branches, "x-keep-null": true },
        "defaulted": { "anyOf": branches, "default": "a" },
    });
    let before = json!({ "properties": properties, "required": ["required"] });
    let mut after = before.clone();
    after["properties"]["plain"] = text;
    assert_rewrites(unions::hide_optional_nulls, [(before, after)]);
}

#[test]
fn unit_variants_become_one_enum_with_their_docs() {
    let variant =
        |name: &str, docs: &str| json!({ "type": "string", "enum": [name], "description": docs });
    let level = json!({
        "description": "How loud.",
        "oneOf": [{ "type": "string", "enum": ["a", "b"] }, variant("c", "Quiet."), variant("d", "Loud.")],
    });
    let gathered = json!({
        "type": "string", "enum": ["a", "b", "c", "d"], "description": "How loud.\nc: Quiet.\nd: Loud.",
    });
    let [flag, text] = ["boolean", "string"].map(|name| json!({ "type": name }));
    let nested = json!({ "anyOf": [{ "oneOf": [flag, text] }, { "type": "null" }] });
    let flat = json!({ "anyOf": [flag, text, { "type": "null" }] });
    assert_rewrites(unions::flatten, [(level, gathered), (nested, flat)]);
}

#[test]
fn any_value_names_every_type() {
    let mut schema = json!({ "description": "Anything." });
    walk::rewrite(&mut schema, shapes::spell_out_any);
    assert_eq!(walk::list(&schema["anyOf"]).len(), 6);
    assert_eq!(schema["description"], "Anything.");
}

#[test]
fn tuples_get_items() {
    let tuple = |items: Value| json!({ "type": "array", "prefixItems": items, "maxItems": 2 });
    let mut mixed = tuple(json!([to("A"), to("B")]));
    let before = mixed.clone();
    mixed["items"] = json!({ "anyOf": [to("A"), to("B")] });
    let alike = json!({ "type": "array", "items": to("A"), "maxItems": 2 });
    assert_rewrites(
        shapes::give_items,
        [(before, mixed), (tuple(json!([to("A"), to("A")])), alike)],
    );
}

#[test]
fn only_inputs_keep_formats_and_only_known_ones() {
    let settled = |name: &str, view| {
        let mut schema = json!({ "format": name });
        walk::rewrite(&mut schema, |node| shapes::settle_format(node, view));
        schema
    };
    assert_eq!(settled("date", View::Input), json!({ "format": "date" }));
    assert_eq!(settled("date", View::Output), json!({}));
    assert_eq!(settled("float", View::Input), json!({}));
    let naive = settled("partial-time", View::Input);
    assert!(naive["pattern"].is_string() && naive["format"].is_null());
}

#[test]
fn defaults_that_would_mislead_are_dropped() {
    assert_rewrites(
        |schema| shapes::trim_annotations(schema, View::Input),
        [
            (json!({ "default": null, "required": [], "x-keep-null": true }), json!({})),
            (json!({ "default": [u64::MAX] }), json!({})),
            (json!({ "default": 20 }), json!({ "default": 20 })),
        ],
    );
}

#[test]
fn an_output_keeps_only_bounds_that_say_something() {
    assert_rewrites(
        shapes::drop_wide_bounds,
        [
            (json!({ "minimum": 0, "maximum": u32::MAX }), json!({ "minimum": 0 })),
            (json!({ "minimum": i32::MIN, "maximum": 5 }), json!({ "maximum": 5 })),
        ],
    );
}
