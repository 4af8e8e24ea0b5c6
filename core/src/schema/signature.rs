//! Mistakes in a tool's signature that show only once its types are known.

use serde_json::Value;

use super::problem::Problem;
use super::shape::{Kind, NamedType, Shape, Types};
use crate::description::{ChoiceDescription, Schemas};

pub(super) fn check(
    schemas: &Schemas,
    [input, output]: [&Shape; 2],
    types: &Types,
) -> Result<(), Vec<Problem>> {
    let choices = schemas.choices.iter().filter_map(|it| check_choices(it, input, types));
    let problems: Vec<Problem> = choices.chain(check_output(output, types)).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

fn check_choices(choices: &ChoiceDescription, input: &Shape, types: &Types) -> Option<Problem> {
    let ChoiceDescription { argument, unknown_source } = choices;
    if let Some(source) = unknown_source {
        return Some(Problem::new(
            argument,
            format!("its `choices` function takes `&{source}`, which this toolset does not have"),
            "take a reference to the toolset's state, or to a type after `with`",
        ));
    }
    let property = types.resolve(input).as_object().and_then(|it| it.property(argument));
    let default = property.and_then(|it| it.shape.annotations.default.as_ref());
    let is_empty =
        |it: &Value| it.is_null() || it == "" || it.as_array().is_some_and(Vec::is_empty);
    if default.is_some_and(|it| !is_empty(it)) {
        return Some(Problem::new(
            argument,
            "its default may not be among its `choices` when the tool runs",
            "make it an `Option`, and choose in the body when it is `None`",
        ));
    }
    let values = property.map(|it| types.alternatives(&it.shape)).unwrap_or_default();
    let is_text = |shape: &Shape| matches!(types.resolve(shape).kind, Kind::Text(_));
    let is_text_or_list = match Vec::from_iter(values.iter().filter(|it| it.kind != Kind::Null))[..]
    {
        [Shape { kind: Kind::Array(list), .. }] => {
            list.prefix.is_empty() && list.items.as_ref().is_some_and(is_text)
        }
        [only] => is_text(only),
        _ => false,
    };
    (!is_text_or_list).then(|| {
        Problem::new(
            argument,
            "`choices` are strings, and this argument is not",
            "make it a `String`, a `Vec<String>`, or an `Option` or a newtype of one",
        )
    })
}

/// As data, a result that says `isError` would be a success.
fn check_output(output: &Shape, types: &Types) -> Option<Problem> {
    let is_result = |it: &NamedType| it.name == "CallToolResult" && it.id.starts_with("rmcp::");
    let is_used = || types.used_by(output).into_iter().any(|id| is_result(&types[id]));
    (types.0.iter().any(is_result) && is_used()).then(|| {
        Problem::new(
            "",
            "this `CallToolResult` would be sent as data, because it is inside another type, or is \
             from another major version of rmcp, or the feature `mcp` is off",
            "return `webmcp_tool::mcp::rmcp::model::CallToolResult` itself, or a `Result` of it",
        )
    })
}
