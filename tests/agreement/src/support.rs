use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::Value;
use webmcp_tool::Toolset;
use webmcp_tool_core::description::{RawSchema, Schemas, ToolDescription};
use webmcp_tool_core::schema::{self, Definitions, Problem};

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

/// Declares a toolset whose tools each take a `value` and return its `Debug` form, which shows the
/// variant that serde chose and anything that it dropped.
macro_rules! reports {
    ($toolset:ident { $($tool:ident: $type:ty),* $(,)? }) => {
        $(
            /// Reports what arrived.
            #[webmcp_tool::webmcp_tool]
            fn $tool(value: $type) -> String {
                format!("{value:?}")
            }
        )*
        webmcp_tool::toolset!($toolset { $($tool),* });
    };
}

/// Derives `Debug`, `Deserialize` and `JsonSchema` for each item.
macro_rules! inputs {
    ($($item:item)*) => {$(
        #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
        #[allow(dead_code, reason = "only `Debug` reads the fields")]
        $item
    )*};
}

pub(crate) use {echoes, inputs, reports, types};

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

/// What a tool of `reports!` got for some JSON, or the refusal.
pub fn report(
    tools: &impl Toolset<Provided = ()>,
    name: &str,
    json: &str,
) -> Result<String, String> {
    let output = call(tools, name, &format!(r#"{{"value":{json}}}"#))?;
    Ok(serde_json::from_str(&output).unwrap())
}

/// Each case is a tool, its value, and what arrives or else a part of the refusal.
#[track_caller]
pub fn assert_reports(
    tools: &impl Toolset<Provided = ()>,
    cases: &[(&str, &str, Result<&str, &str>)],
) {
    for &(name, json, expected) in cases {
        match (report(tools, name, json), expected) {
            (Ok(arrived), Ok(expected)) if arrived == expected => {}
            (Err(refusal), Err(part)) if refusal.contains(part) => {}
            (outcome, _) => panic!("{name} with {json} gave {outcome:?}, not {expected:?}"),
        }
    }
}

pub fn listed<T: Toolset>(name: &str) -> Value {
    T::definitions().unwrap().into_iter().find(|tool| tool["name"] == name).unwrap()
}

/// Defines one tool from a bare schema.
pub fn define(both_ways: &Value) -> Result<Definitions, Vec<Problem>> {
    let [input, output] = [both_ways; 2].map(RawSchema::from_json);
    let schemas = Schemas { input, output, ..Schemas::default() };
    let defined = schema::define([(0, &ToolDescription::BLANK, schemas)], None, &[]);
    match defined.faults.is_empty() {
        true => Ok(defined),
        false => Err(defined.faults.into_iter().map(|fault| fault.problem).collect()),
    }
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
