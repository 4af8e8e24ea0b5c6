use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::Value;
use webmcp_tool::Toolset;
use webmcp_tool_core::description::{Schemas, ToolDescription, Verdict};
use webmcp_tool_core::schema::{self, Definition, Problem};

/// Declares a toolset whose tools each take a `value` of the given type and return it.
macro_rules! echoes {
    ($visibility:vis $toolset:ident { $($tool:ident: $type:ty),* $(,)? }) => {
        $(
            /// Returns the value.
            #[webmcp_tool::webmcp_tool]
            fn $tool(value: $type) -> $type {
                value
            }
        )*
        webmcp_tool::toolset!($visibility $toolset { $($tool),* });
    };
}

/// Derives `Serialize`, `Deserialize` and `JsonSchema` for each item.
macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}

pub(crate) use {echoes, types};

/// Calls a synchronous tool with JSON text.
pub fn call(tools: &impl Toolset<Provided = ()>, name: &str, json: &str) -> Result<String, String> {
    match pin!(tools.call(name, json)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome.map_err(|error| error.to_string()),
        Poll::Pending => panic!("{name} is not synchronous"),
    }
}

/// Sends `value` to a tool of `echoes!`.
pub fn echo(
    tools: &impl Toolset<Provided = ()>,
    name: &str,
    value: &Value,
) -> Result<Value, String> {
    let output = call(tools, name, &format!(r#"{{"value":{value}}}"#))?;
    Ok(serde_json::from_str(&output).unwrap())
}

pub fn listed<T: Toolset>(name: &str) -> Value {
    T::definitions().unwrap().into_iter().find(|tool| tool["name"] == name).unwrap()
}

/// Defines a tool from a bare schema, as if serde took everything and taught nothing.
pub fn define(both_ways: &Value) -> Result<Definition, Vec<Problem>> {
    let schemas = Schemas {
        input: both_ways.clone(),
        output: both_ways.clone(),
        untrusted: false,
        counterparts: Default::default(),
    };
    let refusal = serde_json::json!({ "kind": "Custom", "path": "", "message": "" });
    let verdict =
        Verdict { refusal: serde_json::from_value(refusal).unwrap(), ..Verdict::default() };
    schema::define(&ToolDescription::default(), &schemas, &mut |_| verdict.clone())
}

pub fn validator(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::new(schema).unwrap_or_else(|error| panic!("{error} in {schema}"))
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in:\n{message}");
    }
}
