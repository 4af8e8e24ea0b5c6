//! Inputs and types that would take exponential time if anything were done naively. Each test fails
//! by never ending, so none needs a clock.

use serde_json::{Map, Value, json};

use crate::support::{assert_mentions, call, define, echo, echoes, types, validator};

types! {
    struct Hostile { #[schemars(pattern(r"^(a+)+(a|aa)*\d$"))] text: String }
    #[serde(untagged)]
    enum Nested { Left { next: Box<Nested>, left: bool }, Right { next: Box<Nested>, right: bool }, End(u8) }
    #[serde(tag = "op")]
    enum Filter { Not { inner: Box<Filter> }, Also { inner: Box<Filter> }, All }
}

echoes!(Tools { hostile: Hostile, nested: Nested, filter: Filter, any: Value, set: std::collections::BTreeSet<u32> });

webmcp_tool::toolset! {
    #[webmcp(max_input_bytes = 32, max_depth = 3)]
    Small { any }
}

fn nest(depth: usize, core: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(core, |inner, _| wrap(inner))
}

#[test]
fn size_and_depth_have_stated_adjustable_limits() {
    let refusal = |json: &str| call(&Tools::new(), "any", json).unwrap_err();
    assert_mentions(&refusal(&" ".repeat((4 << 20) + 1)), &["4194304 bytes", "max_input_bytes"]);
    assert_mentions(&refusal(&"[".repeat(1 << 20)), &["64 levels", "max_depth"]);

    assert_eq!(echo(&Small::new(), "any", &json!([[1]])), Ok(json!([[1]])));
    assert_mentions(&echo(&Small::new(), "any", &json!([[[1]]])).unwrap_err(), &["3 levels"]);
    let long = "a".repeat(32).into();
    assert_mentions(&echo(&Small::new(), "any", &long).unwrap_err(), &["32 bytes"]);
}

#[test]
fn a_hostile_string_does_not_make_a_pattern_backtrack() {
    let text = "a".repeat(100_000);
    let message = echo(&Tools::new(), "hostile", &json!({ "text": text })).unwrap_err();
    assert_mentions(&message, &["value.text: expected a string matching"]);
    assert!(echo(&Tools::new(), "hostile", &json!({ "text": text + "1" })).is_ok());
}

#[test]
fn nested_unions_do_not_multiply_the_work() {
    let right = |next| json!({ "next": next, "right": true });
    let shallow = nest(8, 1.into(), right);
    assert_eq!(echo(&Tools::new(), "nested", &shallow), Ok(shallow));
    assert_mentions(
        &echo(&Tools::new(), "nested", &nest(60, true.into(), right)).unwrap_err(),
        &["got true"],
    );
    // serde would try both variants at every level.
    assert_mentions(
        &echo(&Tools::new(), "nested", &nest(60, 1.into(), right)).unwrap_err(),
        &["serde(tag)"],
    );

    let tagged = nest(60, json!({ "op": "All" }), |inner| json!({ "op": "Also", "inner": inner }));
    assert_eq!(echo(&Tools::new(), "filter", &tagged), Ok(tagged));
}

#[test]
fn uniqueness_does_not_compare_every_pair() {
    let items: Value = (0..200_000).chain([7]).collect();
    assert_mentions(
        &echo(&Tools::new(), "set", &items).unwrap_err(),
        &["value[200000]", "duplicate"],
    );
}

#[test]
fn a_type_that_doubles_at_each_level_stays_small() {
    let to = |level: usize| json!({ "$ref": format!("#/$defs/Level{level}") });
    let pair = |level| {
        let halves = json!({ "left": to(level), "right": to(level) });
        json!({ "type": "object", "properties": halves, "required": ["left", "right"] })
    };
    let mut levels: Map<_, _> =
        (0..40).map(|level| (format!("Level{level}"), pair(level + 1))).collect();
    levels.insert("Level40".into(), json!({ "type": "boolean" }));
    let mut schema = pair(0);
    schema["$defs"] = levels.into();

    let defined = define(&schema).unwrap();
    let advertised = &defined.tools[0].listing.whole(&defined.defs)["inputSchema"];
    assert!(advertised.to_string().len() < 10_000);
    assert!(!validator(advertised).is_valid(&json!({ "left": {}, "right": {} })));
    assert!(defined.plan.nodes.len() < 100);
}
