use serde_json::{Value, json};

use super::*;
use crate::description::Hints;
use crate::plan::Node;

fn defined(tool: &ToolDescription, input: Value, output: Value) -> Checked<Definition> {
    let schemas = Schemas { input, output, untrusted: true, counterparts: Default::default() };
    define(tool, &schemas, &mut |_| Verdict::default())
}

fn taking(properties: Value) -> Definition {
    let input = json!({ "type": "object", "properties": properties });
    defined(&ToolDescription::default(), input, true.into()).unwrap()
}

#[test]
fn a_listing_names_only_the_hints_that_were_given() {
    let hints = Hints { read_only: Some(true), destructive: Some(false), ..Hints::default() };
    let tool =
        ToolDescription { name: "n".into(), description: "D.".into(), hints, ..Default::default() };
    let definition =
        defined(&tool, json!({ "type": "object" }), json!({ "type": "null" })).unwrap();
    let result = json!({ "result": { "type": "null" } });
    let expected = json!({
        "name": "n",
        "description": "D.",
        "inputSchema": { "type": "object", "properties": {} },
        "outputSchema": { "type": "object", "properties": result, "required": ["result"] },
        "annotations": { "readOnlyHint": true, "destructiveHint": false, "untrustedContentHint": true },
    });
    assert_eq!(definition.tool.to_string(), expected.to_string());
}

#[test]
fn a_struct_that_looks_like_an_envelope_is_wrapped() {
    for (field, wrapped) in
        [("text", false), ("content", true), ("isError", true), ("resultType", true)]
    {
        let output = json!({ "type": "object", "properties": { field: {} } });
        assert_eq!(tool::needs_wrapping(&output), wrapped, "{field}");
    }
}

#[test]
fn a_root_union_is_a_problem() {
    let variant = |name: &str| json!({ "type": "object", "required": [name] });
    let input = json!({ "type": "object", "oneOf": [variant("a"), variant("b")] });
    let problems = defined(&ToolDescription::default(), input, true.into()).unwrap_err();
    assert!(problems[0].fix.contains("named argument"), "{problems:?}");
}

#[test]
fn a_plan_shares_equal_nodes_and_patterns() {
    let text = json!({ "type": "string", "pattern": "^a" });
    let list = json!({ "type": "array", "items": text });
    let plan = taking(json!({ "a": text, "b": text, "c": list, "d": list })).plan.input;
    assert!(matches!(plan.nodes[..], [Node::Object(_), Node::String(_), Node::Array(_)]));
    assert_eq!(plan.patterns.len(), 1);
}

#[test]
fn the_strict_profile_closes_objects_and_requires_every_field() {
    let definition = taking(json!({ "count": { "type": "boolean", "default": true } }));
    let count = json!({ "description": "Default: true", "anyOf": [{ "type": "boolean" }, { "type": "null" }] });
    let expected = json!({
        "type": "object", "properties": { "count": count }, "required": ["count"], "additionalProperties": false,
    });
    assert_eq!(openai_strict(&definition).unwrap()["inputSchema"], expected);
}

#[test]
fn the_strict_profile_names_what_it_cannot_say() {
    let definition = taking(json!({
        "map": { "type": "object", "additionalProperties": { "type": "null" } },
        "any": true,
        "pair": { "type": "array", "prefixItems": [{ "type": "null" }, { "type": "string" }] },
        "patch": { "type": ["string", "null"], "x-keep-null": true },
    }));
    let problems = openai_strict(&definition).unwrap_err();
    let paths: Vec<_> = problems.iter().map(|problem| problem.path.as_str()).collect();
    assert_eq!(paths, ["map", "any", "pair", "patch"]);
}

#[test]
fn an_example_fits_its_pattern_and_length() {
    assert_eq!(pattern::example(r"^[A-Z]{3}-\d+$", 6).unwrap(), "AAA-11");
    assert_eq!(pattern::example(r"^-?\d+$", 1).unwrap(), "1");
    assert_eq!(pattern::example("[]", 1), None);
}
