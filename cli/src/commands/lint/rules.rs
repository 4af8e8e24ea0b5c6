//! The lints: what will trip a model or a client, and cannot be mended by rewriting the schema.

use webmcp_tool_core::schema::{Kind, Property, Shape, Types, View, pattern, read_advertised};

use super::apps;
use crate::model::{Tool, Toolset};

// Chrome's advice for WebMCP tools, in characters.
const LONGEST_NAME: usize = 30;
const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_ARGUMENT_DESCRIPTION: usize = 150;
const LONGEST_OUTPUT: u32 = 1500;

/// Past this many bytes, Codex drops a schema's descriptions and then its unions.
const LARGEST_SCHEMA: usize = 5000;

/// A tool as its author wrote it, and its input as agents are shown it.
pub struct Subject<'a> {
    pub written: &'a Tool,
    pub toolset: &'a Toolset,
    types: &'a Types,
    advertised: (Shape, Types),
}

impl<'a> Subject<'a> {
    pub fn new(written: &'a Tool, toolset: &'a Toolset) -> Self {
        let advertised = read_advertised(&toolset.listing(written)["inputSchema"], View::Input);
        Self {
            written,
            toolset,
            types: &toolset.types,
            advertised: advertised.expect("we wrote it"),
        }
    }
}

pub struct Lint {
    pub name: &'static str,
    /// Off unless asked for, because only older clients mind and most tools need the construct.
    pub is_opt_in: bool,
    pub fix: &'static str,
    /// Returns a message for each fault.
    pub check: fn(&Subject) -> Vec<String>,
}

const fn lint(name: &'static str, check: fn(&Subject) -> Vec<String>, fix: &'static str) -> Lint {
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
    lint(
        "unportable_pattern",
        unportable_pattern,
        "write out the characters, as in `[A-Za-zÀ-ÿ]`, and leave groups unnamed; or check the rule \
         in the tool",
    ),
    lint(
        "unreachable_leniency",
        unreachable_leniency,
        "advertise all that it reads with `#[schemars(with = \"..\")]`, naming an untagged enum of \
         the forms, or `serde_json::Value` for any value; or else remove the lenient reader",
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
    lint(
        "missing_app_hint",
        apps::missing_app_hint,
        "write each in the attribute, with `true` or `false` as fits the tool, as in `open_world = false`",
    ),
    opt_in(lint(
        "missing_app_domain",
        apps::missing_app_domain,
        "give its view a `.domain(\"..\")` that no other app has",
    )),
];

fn long_name(tool: &Subject) -> Vec<String> {
    Vec::from_iter(too_long("the name", &tool.written.description.name, LONGEST_NAME))
}

fn unportable_name(tool: &Subject) -> Vec<String> {
    let is_refused = !is_portable(&tool.written.description.name, "_-");
    Vec::from_iter(is_refused.then(|| "OpenAI's API refuses this name".to_owned()))
}

fn long_description(tool: &Subject) -> Vec<String> {
    let description = &tool.written.description.description;
    Vec::from_iter(too_long("the description", description, LONGEST_DESCRIPTION))
}

/// What is advertised may have descriptions that the author did not write.
fn undescribed_argument(Subject { written, types, .. }: &Subject) -> Vec<String> {
    let has_own_text =
        |it: &Shape| it.annotations.description.as_ref().is_some_and(|it| !it.trim().is_empty());
    let has_text = |it: &Shape| has_own_text(it) || has_own_text(types.resolve(it));
    let is_described = |argument: &Shape| match &types.resolve(argument).kind {
        _ if has_text(argument) => true,
        Kind::Union(_, variants) => variants.iter().all(|it| it.kind == Kind::Null || has_text(it)),
        _ => false,
    };
    let arguments = types.resolve(&written.definition.input).as_object().into_iter();
    let undescribed = arguments.flat_map(|it| &it.properties).filter(|it| !is_described(&it.shape));
    undescribed.map(|it| format!("the argument `{}` has no description", it.name)).collect()
}

fn long_argument_name(tool: &Subject) -> Vec<String> {
    each_property(tool, |path, Property { name, .. }| {
        too_long(&format!("the name of `{path}`"), name, LONGEST_NAME)
    })
}

fn unportable_argument_name(tool: &Subject) -> Vec<String> {
    each_property(tool, |path, Property { name, .. }| {
        (!is_portable(name, "_-.")).then(|| format!("Anthropic's API refuses the name of `{path}`"))
    })
}

fn long_argument_description(tool: &Subject) -> Vec<String> {
    each_property(tool, |path, Property { shape, .. }| {
        let subject = format!("the description of `{path}`");
        too_long(&subject, shape.annotations.description.as_ref()?, LONGEST_ARGUMENT_DESCRIPTION)
    })
}

fn long_output(tool: &Subject) -> Vec<String> {
    each_position(&tool.written.definition.output, tool.types, |_, kind| {
        let Kind::Text(text) = kind else { return None };
        let longest = text.length.max.unwrap_or(text.length.min);
        (longest > LONGEST_OUTPUT).then(|| {
            format!("the output declares a text of {longest} characters; agents are advised {LONGEST_OUTPUT} in all")
        })
    })
}

fn large_schema(tool: &Subject) -> Vec<String> {
    let size = tool.toolset.listing(tool.written)["inputSchema"].to_string().len();
    Vec::from_iter((size > LARGEST_SCHEMA).then(|| {
        format!("the input schema has {size} bytes; past {LARGEST_SCHEMA}, Codex drops parts of it")
    }))
}

fn schema_reference(tool: &Subject) -> Vec<String> {
    let what = "is recursive or too large to inline, and some clients refuse or drop its `$ref`";
    each_advertised(tool, |kind| matches!(kind, Kind::Named(_)), what).into_iter().take(1).collect()
}

fn any_value(tool: &Subject) -> Vec<String> {
    each_position(&tool.written.definition.input, tool.types, |path, kind| {
        (*kind == Kind::Any)
            .then(|| format!("`{path}` takes any JSON value, which some clients send as a string"))
    })
}

fn mixed_tuple(tool: &Subject) -> Vec<String> {
    let what = "is a tuple of several types, which OpenAI's strict mode refuses";
    each_advertised(tool, |kind| matches!(kind, Kind::Array(it) if !it.prefix.is_empty()), what)
}

fn non_string_enum(Subject { advertised: (root, types), .. }: &Subject) -> Vec<String> {
    each_position(root, types, |path, kind| {
        let Kind::Literals(values) = kind else { return None };
        let value = values.iter().find(|value| !value.is_string())?;
        Some(format!(
            "`{path}` lists the value `{value}`, and Gemini refuses an `enum` of anything but strings"
        ))
    })
}

fn unportable_pattern(Subject { advertised: (root, types), .. }: &Subject) -> Vec<String> {
    each_position(root, types, |path, kind| {
        let construct = match kind {
            Kind::Text(text) => text.patterns.iter().find_map(|it| pattern::unportable(it)),
            Kind::Object(map) => map.patterns.iter().find_map(|it| pattern::unportable(&it.0)),
            _ => None,
        }?;
        let path = if path.is_empty() { "*" } else { path };
        Some(format!(
            "the pattern of `{path}` has {construct}, for which model APIs refuse the whole list of tools"
        ))
    })
}

fn unreachable_leniency(tool: &Subject) -> Vec<String> {
    let message = |(path, value): &(String, _)| {
        format!(
            "the reader of `{path}` would take {value}, but the schema does not, so the call is refused before that code runs"
        )
    };
    tool.written.leniencies.iter().map(message).collect()
}

fn union_argument(tool: &Subject) -> Vec<String> {
    let what = "is an `anyOf`, which some clients drop or show as a string";
    each_advertised(tool, |kind| matches!(kind, Kind::Union(..)), what)
}

fn map_argument(tool: &Subject) -> Vec<String> {
    let what = "is a map, which OpenAI's strict mode and Gemini's older API refuse";
    each_advertised(tool, |kind| matches!(kind, Kind::Object(it) if it.is_map()), what)
}

/// Says `what` of each place in the advertised input that passes the test.
fn each_advertised(tool: &Subject, test: impl Fn(&Kind) -> bool, what: &str) -> Vec<String> {
    let (root, types) = &tool.advertised;
    each_position(root, types, |path, kind| {
        test(kind).then(|| format!("`{}` {what}", if path.is_empty() { "*" } else { path }))
    })
}

fn each_position(
    root: &Shape,
    types: &Types,
    check: impl Fn(&str, &Kind) -> Option<String>,
) -> Vec<String> {
    let mut messages = Vec::new();
    types.walk(root, |path, shape| messages.extend(check(path, &shape.kind)));
    messages
}

/// Checks the arguments and the fields inside them, given each one's path.
fn each_property(tool: &Subject, check: impl Fn(&str, &Property) -> Option<String>) -> Vec<String> {
    let ((root, types), mut messages) = (&tool.advertised, Vec::new());
    types.walk(root, |path, shape| {
        let dot = if path.is_empty() { "" } else { "." };
        let properties = shape.as_object().into_iter().flat_map(|it| &it.properties);
        messages.extend(properties.filter_map(|it| check(&format!("{path}{dot}{}", it.name), it)));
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
