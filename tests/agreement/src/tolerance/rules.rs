//! The rules of garde and validator are enforced, or else generation stops.

use webmcp_tool::{Toolset, toolset, webmcp_tool};

use crate::support::{assert_mentions, assert_reports, call, inputs, reports};

inputs! {
    struct Code(String);
    struct Garde {
        #[garde(ascii, length(max = 4))] ascii: Option<String>,
        #[garde(alphanumeric)] word: Option<Code>,
        #[garde(prefix("a."), suffix("$"))] framed: Option<String>,
        #[garde(inner(length(min = 2)))] inside: Option<String>,
        #[garde(inner(inner(ascii)))] tags: Option<Vec<String>>,
        #[garde(dive)] nested: Option<Validator>,
    }
    struct Validator {
        #[validate(range(exclusive_min = 0.0, max = 1.0, message = "a share"))] share: Option<f32>,
        #[validate(range(exclusive_max = 10))] count: Option<u8>,
        #[validate(non_control_character)] line: Option<String>,
        #[validate(ip(v4))] host: Option<String>,
    }

    struct Custom { #[garde(custom(is_free))] name: String }
    struct Bytes { #[garde(length(bytes, max = 4))] name: String }
    struct Conditional { #[garde(if(cond = self.strict, ascii))] name: String }
    #[validate(schema(function = "agree"))]
    struct Whole { name: String }
    struct Wrapped<T> { #[serde(flatten)] inner: T }
    struct Misplaced { #[validate(length(max = 4))] count: u8 }
}

reports!(Tools { garde: Garde });

#[test]
fn a_rule_that_a_schema_can_hold_is_enforced() {
    let valid = r#"{"value":{"ascii":"a~","word":"é1","framed":"a.b$","inside":"ab","tags":["a"],
        "nested":{"share":1,"count":9,"line":"é","host":"192.0.2.1"}}}"#;
    call(&Tools::new(), "garde", valid).unwrap();
    assert_reports(
        &Tools::new(),
        &[
            ("garde", r#"{"ascii":"é"}"#, Err("value.ascii: ")),
            ("garde", r#"{"ascii":"abcde"}"#, Err("value.ascii: ")),
            ("garde", r#"{"word":"a b"}"#, Err("value.word: ")),
            ("garde", r#"{"framed":"ab$"}"#, Err("value.framed: ")),
            ("garde", r#"{"framed":"a.b"}"#, Err("value.framed: ")),
            ("garde", r#"{"inside":"a"}"#, Err("value.inside: ")),
            ("garde", r#"{"tags":["é"]}"#, Err("value.tags[0]: ")),
            ("garde", r#"{"nested":{"share":0}}"#, Err("value.nested.share: ")),
            ("garde", r#"{"nested":{"share":1.5}}"#, Err("value.nested.share: ")),
            ("garde", r#"{"nested":{"count":10}}"#, Err("value.nested.count: ")),
            ("garde", r#"{"nested":{"line":"a\n"}}"#, Err("value.nested.line: ")),
            ("garde", r#"{"nested":{"host":"::1"}}"#, Err("value.nested.host: ")),
        ],
    );
}

reports!(Stopped {
    custom: Vec<Custom>, bytes: Bytes, conditional: Conditional, whole: Whole, misplaced: Misplaced,
    wrapped: Wrapped<Custom>,
});

/// Has a rule that nothing could run.
#[webmcp_tool]
fn pay(#[validate(credit_card)] card: String) -> String {
    card
}

toolset!(StoppedParameter { pay });

#[test]
fn any_other_stops_generation() {
    let expected = [
        "`Custom.name`: the rule `custom`",
        "`Bytes.name`: the rule `length`",
        "`Conditional.name`: the rule `if`",
        "`Whole`: the rule `schema`",
        "`Misplaced.count`: the rule `length`",
        "`Wrapped.name`: the rule `custom`",
    ];
    let message = Stopped::definitions().unwrap_err().to_string();
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    for (line, fault) in message.lines().zip(expected) {
        assert_mentions(line, &[fault, "call `.validate()`"]);
    }
    let message = StoppedParameter::definitions().unwrap_err().to_string();
    assert_mentions(&message, &["`card`: this `credit_card`", "check the rule in the tool"]);
}

impl Custom {
    fn validate(&self) -> bool {
        self.name != "taken"
    }
}

/// Runs the rules.
#[webmcp_tool]
fn validates(value: Custom) -> bool {
    value.validate()
}

/// Sees to them in another way.
#[webmcp_tool(allow(unenforced_rule))]
fn allows(value: Custom) -> String {
    value.name
}

/// Only returns such a type.
#[webmcp_tool]
fn returns() -> Written {
    Written { name: String::new() }
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Written {
    #[garde(custom(is_free))]
    name: String,
}

toolset!(Started { validates, allows, returns });

#[test]
fn unless_the_tool_answers_for_it() {
    assert_eq!(Started::definitions().unwrap().len(), 3);
}
