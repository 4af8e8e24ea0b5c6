//! The lints: what will trip a model or a client, and cannot be mended by rewriting the schema.

use serde_json::Value;

use crate::json_schema::{branches, list, members, resolve, walk};
use crate::model::Tool;

// Chrome's advice for WebMCP tools, in characters.
const LONGEST_NAME: usize = 30;
const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_ARGUMENT_DESCRIPTION: usize = 150;
const LONGEST_OUTPUT: u64 = 1500;

/// Past this many bytes, Codex drops a schema's descriptions and then its unions.
const LARGEST_SCHEMA: usize = 5000;

pub struct Lint {
    pub name: &'static str,
    /// Off unless asked for, because only older clients mind and most tools need the construct.
    pub is_opt_in: bool,
    pub fix: &'static str,
    /// Returns a message for each fault.
    pub check: fn(&Tool) -> Vec<String>,
}

const fn lint(name: &'static str, check: fn(&Tool) -> Vec<String>, fix: &'static str) -> Lint {
    Lint { name, is_opt_in: false, fix, check }
}

const fn opt_in(lint: Lint) -> Lint {
    Lint { is_opt_in: true, ..lint }
}

pub const LINTS: &[Lint] = &[
    lint("long_name", long_name, "rename the function, or give a shorter `name = \"..\"`"),
    lint(
        "unportable_name",
        unportable_name,
        "give a `name = \"..\"` of at most 64 letters, digits, `_` and `-`",
    ),
    lint(
        "long_description",
        long_description,
        "shorten the doc comment, or give agents a shorter `description = \"..\"`",
    ),
    lint(
        "undescribed_argument",
        undescribed_argument,
        "put a `///` comment on the parameter, or on its type",
    ),
    lint("long_argument_name", long_argument_name, "rename it, or add `#[serde(rename = \"..\")]`"),
    lint(
        "unportable_argument_name",
        unportable_argument_name,
        "add `#[serde(rename = \"..\")]` with at most 64 ASCII letters, digits, `_`, `-` and `.`",
    ),
    lint(
        "long_argument_description",
        long_argument_description,
        "shorten its doc comment; those of an enum's variants count too",
    ),
    lint(
        "long_output",
        long_output,
        "return less at a time, with an argument that asks for the next part",
    ),
    lint(
        "large_schema",
        large_schema,
        "shorten the doc comments, or split the tool into several with fewer arguments",
    ),
    lint(
        "schema_reference",
        schema_reference,
        "take a flat list whose items refer to each other by id, or smaller types",
    ),
    lint(
        "any_value",
        any_value,
        "use a struct, an enum or a map of one type in place of `serde_json::Value`",
    ),
    lint("mixed_tuple", mixed_tuple, "use a struct with named fields"),
    lint(
        "non_string_enum",
        non_string_enum,
        "use an enum that serialises as strings, or a number with a `range`",
    ),
    opt_in(lint(
        "union_argument",
        union_argument,
        "make a tool for each variant, or take a unit enum beside optional arguments",
    )),
    opt_in(lint(
        "map_argument",
        map_argument,
        "take a list of structs that each hold a key and a value",
    )),
];

fn long_name(tool: &Tool) -> Vec<String> {
    Vec::from_iter(too_long("the name", &tool.description.name, LONGEST_NAME))
}

fn unportable_name(tool: &Tool) -> Vec<String> {
    let is_refused = !is_portable(&tool.description.name, "_-");
    Vec::from_iter(is_refused.then(|| "OpenAI's API refuses this name".to_owned()))
}

fn long_description(tool: &Tool) -> Vec<String> {
    let description = tool.definition.tool["description"].as_str().unwrap_or_default();
    Vec::from_iter(too_long("the description", description, LONGEST_DESCRIPTION))
}

/// Reads the exact schema, where a description is only what the author wrote.
fn undescribed_argument(tool: &Tool) -> Vec<String> {
    let root = &tool.definition.input;
    let has_text =
        |schema: &Value| schema["description"].as_str().is_some_and(|it| !it.trim().is_empty());
    let is_described = |argument: &Value| {
        let target = resolve(root, argument);
        let mut variants = branches(target)
            .unwrap_or_default()
            .iter()
            .filter(|it| it["type"] != "null")
            .peekable();
        has_text(argument)
            || has_text(target)
            || (variants.peek().is_some()
                && variants.all(|it| has_text(it) || has_text(resolve(root, it))))
    };
    let arguments = members(&resolve(root, root)["properties"]);
    let undescribed = arguments.filter(|(_, argument)| !is_described(argument));
    undescribed.map(|(name, _)| format!("the argument `{name}` has no description")).collect()
}

fn long_argument_name(tool: &Tool) -> Vec<String> {
    each_property(tool, |path, name, _| {
        too_long(&format!("the name of `{path}`"), name, LONGEST_NAME)
    })
}

fn unportable_argument_name(tool: &Tool) -> Vec<String> {
    each_property(tool, |path, name, _| {
        (!is_portable(name, "_-.")).then(|| format!("Anthropic's API refuses the name of `{path}`"))
    })
}

fn long_argument_description(tool: &Tool) -> Vec<String> {
    each_property(tool, |path, _, schema| {
        let subject = format!("the description of `{path}`");
        too_long(&subject, schema["description"].as_str()?, LONGEST_ARGUMENT_DESCRIPTION)
    })
}

fn long_output(tool: &Tool) -> Vec<String> {
    each_position(&tool.definition.output, |_, schema| {
        let longest = schema["maxLength"].as_u64().or(schema["minLength"].as_u64())?;
        (longest > LONGEST_OUTPUT).then(|| {
            format!("the output declares a text of {longest} characters; agents are advised {LONGEST_OUTPUT} in all")
        })
    })
}

fn large_schema(tool: &Tool) -> Vec<String> {
    let size = advertised(tool).to_string().len();
    Vec::from_iter((size > LARGEST_SCHEMA).then(|| {
        format!("the input schema has {size} bytes; past {LARGEST_SCHEMA}, Codex drops parts of it")
    }))
}

fn schema_reference(tool: &Tool) -> Vec<String> {
    let mut messages = each_position(advertised(tool), |path, schema| {
        schema.get("$ref").map(|_| {
            format!("`{path}` is recursive or too large to inline, and some clients refuse or drop its `$ref`")
        })
    });
    messages.truncate(1);
    messages
}

fn any_value(tool: &Tool) -> Vec<String> {
    each_position(&tool.definition.input, |path, schema| {
        let is_any = ["type", "$ref", "anyOf", "oneOf", "not", "enum"]
            .iter()
            .all(|it| schema.get(it).is_none());
        is_any
            .then(|| format!("`{path}` takes any JSON value, which some clients send as a string"))
    })
}

fn mixed_tuple(tool: &Tool) -> Vec<String> {
    each_position(advertised(tool), |path, schema| {
        schema.get("prefixItems").map(|_| {
            format!("`{path}` is a tuple of several types, which OpenAI's strict mode refuses")
        })
    })
}

fn non_string_enum(tool: &Tool) -> Vec<String> {
    each_position(advertised(tool), |path, schema| {
        let value = list(&schema["enum"]).iter().find(|value| !value.is_string())?;
        Some(format!(
            "`{path}` lists the value `{value}`, and Gemini refuses an `enum` of anything but strings"
        ))
    })
}

fn union_argument(tool: &Tool) -> Vec<String> {
    each_position(advertised(tool), |path, schema| {
        branches(schema)
            .map(|_| format!("`{path}` is an `anyOf`, which some clients drop or show as a string"))
    })
}

fn map_argument(tool: &Tool) -> Vec<String> {
    each_position(advertised(tool), |path, schema| {
        let is_map =
            schema["additionalProperties"].is_object() || schema.get("patternProperties").is_some();
        let path = if path.is_empty() { "*" } else { path };
        is_map.then(|| {
            format!("`{path}` is a map, which OpenAI's strict mode and Gemini's older API refuse")
        })
    })
}

fn advertised(tool: &Tool) -> &Value {
    &tool.definition.tool["inputSchema"]
}

fn each_position(root: &Value, check: impl Fn(&str, &Value) -> Option<String>) -> Vec<String> {
    let mut messages = Vec::new();
    walk(root, |path, schema| messages.extend(check(path, schema)));
    messages
}

/// Checks the arguments and the fields inside them, given each one's path, name and schema.
fn each_property(tool: &Tool, check: impl Fn(&str, &str, &Value) -> Option<String>) -> Vec<String> {
    let mut messages = Vec::new();
    walk(advertised(tool), |path, schema| {
        let dot = if path.is_empty() { "" } else { "." };
        let check =
            |(name, property): (&String, _)| check(&format!("{path}{dot}{name}"), name, property);
        messages.extend(members(&schema["properties"]).filter_map(check));
    });
    messages
}

fn too_long(subject: &str, text: &str, longest: usize) -> Option<String> {
    let length = text.chars().count();
    (length > longest).then(|| format!("{subject} has {length} characters; {longest} are advised"))
}

fn is_portable(name: &str, punctuation: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
