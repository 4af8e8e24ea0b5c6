//! The keys that clients add to a tool's arguments themselves.

use std::collections::BTreeMap;

use webmcp_tool::{toolset, webmcp_tool};

use crate::support::{assert_mentions, call, inputs};

inputs! { struct Filter { owner: Option<String> } }

/// Takes nothing.
#[webmcp_tool]
fn ping() -> bool {
    true
}

/// Reports its argument.
#[webmcp_tool(deny_unknown_fields)]
fn search(filter: Option<Filter>) -> String {
    format!("{filter:?}")
}

/// Has a parameter of that name.
#[webmcp_tool]
fn queue(wait_for_previous: bool) -> bool {
    wait_for_previous
}

/// Takes any keys.
#[webmcp_tool]
fn label(#[serde(flatten)] labels: BTreeMap<String, String>) -> String {
    Vec::from_iter(labels.into_keys()).join(" ")
}

toolset!(Tools { ping, search, queue, label });

#[test]
fn they_are_dropped_unless_the_tool_could_have_meant_them() {
    for (tool, json, result) in [
        ("ping", r#"{"random_string":"x","toolCallId":"1","wait_for_previous":true}"#, "true"),
        ("search", r#"{"toolCallId":{"a":[1]},"filter":{}}"#, r#""Some(Filter { owner: None })""#),
        ("queue", r#"{"wait_for_previous":true,"toolCallId":"1"}"#, "true"),
        ("label", r#"{"a":"1","wait_for_previous":true}"#, r#""a""#),
        ("label", r#"{"toolCallId":"1","random_string":"x"}"#, r#""random_string toolCallId""#),
    ] {
        assert_eq!(call(&Tools::new(), tool, json).as_deref(), Ok(result), "{json}");
    }
}

toolset! {
    #[webmcp(ignore_keys = ["sessionId", "toolCallId", "filter"])]
    Listed { search, label }
}

#[test]
fn the_author_can_list_more() {
    for (tool, json, result) in [
        ("search", r#"{"sessionId":1,"filter":{}}"#, r#""Some(Filter { owner: None })""#),
        ("label", r#"{"a":"1","sessionId":"1","toolCallId":"1"}"#, r#""a""#),
    ] {
        assert_eq!(call(&Listed::new(), tool, json).as_deref(), Ok(result), "{json}");
    }
}

#[test]
fn any_other_key_is_still_refused() {
    for (tool, json, path) in [
        ("search", r#"{"random_string":"x"}"#, "random_string"),
        ("search", r#"{"filter":{"toolCallId":"1"}}"#, "filter.toolCallId"),
        ("ping", r#"{"toolcallid":"1"}"#, "toolcallid"),
    ] {
        assert_mentions(
            &call(&Tools::new(), tool, json).unwrap_err(),
            &[&format!("- {path}: unknown key")],
        );
    }
}
