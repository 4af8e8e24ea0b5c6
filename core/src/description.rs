//! What compiled code says about its tools, before any schema is read.
//!
//! The macros write the descriptions as constants. `cargo webmcp` gets all of this as JSON from the
//! describe exports, and a server gets it in process.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub type Str = Cow<'static, str>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolsetDescription {
    pub name: String,
    pub docs: String,
    pub module: String,
    pub location: Location,
    pub max_input_bytes: usize,
    pub max_depth: usize,
    pub max_result_bytes: usize,
    /// Keys that a client adds to every call's arguments.
    pub ignored_keys: Vec<String>,
    /// The Rust type after `with`. Only a server or a Rust frontend can run such a toolset.
    pub provided: Option<String>,
    pub state: Option<StateDescription>,
    /// In the order of `toolset!`. A position here is the tool's index in every export.
    pub tools: Vec<ToolDescription>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateDescription {
    /// The full Rust path, equal for toolsets that can share a state.
    pub rust_type: String,
    pub has_default: bool,
    /// Whether the page can give an initial state, and read it.
    pub checkpointed: bool,
    /// Whether [`Schemas`] can be asked for, with the index [`STATE_INDEX`].
    pub has_schemas: bool,
    pub class: Option<ClassDescription>,
}

/// A state that is also a `#[wasm_bindgen]` class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassDescription {
    /// In JavaScript.
    pub name: Str,
    /// The JavaScript names of the crate's public functions that take no `&mut`, between spaces.
    pub readers: Str,
    /// The same for those whose only `&mut` is `self`.
    pub self_writers: Str,
    /// A type in the crate has a cell or a lock, through which a reader may write.
    pub has_cells: bool,
}

/// Stands for the state where a tool's index is expected.
pub const STATE_INDEX: u32 = u32::MAX;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolDescription {
    /// What agents call it.
    pub name: Str,
    /// The function's name in camelCase.
    pub key: Str,
    pub title: Option<Str>,
    pub description: Str,
    pub hints: Hints,
    pub icon: Option<Str>,
    /// MCP's `_meta`, as JSON text.
    pub meta: Option<Str>,
    /// Absent from a module for a page.
    pub view: Option<Box<ViewDescription>>,
    /// What a server's caller must have. `None` if the tool does not say.
    pub scopes: Option<Cow<'static, [Str]>>,
    pub confirm: bool,
    pub timeout_ms: Option<u32>,
    pub is_async: bool,
    /// The function has no body: the page implements it.
    pub needs_handler: bool,
    /// Lints named in the attribute's `allow(..)`.
    pub allow: Cow<'static, [Str]>,
    pub location: Location,
}

impl ToolDescription {
    /// What a tool has where its attribute says nothing.
    pub const BLANK: Self = Self {
        name: Cow::Borrowed(""),
        key: Cow::Borrowed(""),
        title: None,
        description: Cow::Borrowed(""),
        hints: Hints::NONE,
        icon: None,
        meta: None,
        view: None,
        scopes: None,
        confirm: false,
        timeout_ms: None,
        is_async: false,
        needs_handler: false,
        allow: Cow::Borrowed(&[]),
        location: Location { file: Cow::Borrowed(""), line: 0 },
    };
}

/// What a chat host shows with a tool's result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ViewDescription {
    pub html: Str,
    /// A module to add to the document, or nothing.
    pub script: Str,
    /// The resource's `_meta.ui`, and the rest of its `_meta`, as JSON text.
    pub policy: String,
    pub meta: Option<Str>,
}

impl ViewDescription {
    pub fn resource_meta(&self) -> serde_json::Result<Map<String, Value>> {
        with_ui(self.meta.as_deref(), &self.policy)
    }
}

/// The `_meta` that its author wrote, with more keys under `ui`.
pub fn with_ui(meta: Option<&str>, ui: &str) -> serde_json::Result<Map<String, Value>> {
    let mut meta: Map<String, Value> = serde_json::from_str(meta.unwrap_or("{}"))?;
    let written = meta.entry("ui").or_insert(json!({}));
    let mut all: Map<String, Value> = serde_json::from_value(written.take())?;
    all.extend(serde_json::from_str::<Map<String, Value>>(ui)?);
    *written = all.into();
    Ok(meta)
}

/// `None` leaves the protocol's cautious default in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub idempotent: Option<bool>,
    pub destructive: Option<bool>,
    pub open_world: Option<bool>,
    pub consequential: Option<bool>,
    pub debugging: Option<bool>,
}

impl Hints {
    pub const NONE: Self = Self {
        read_only: None,
        idempotent: None,
        destructive: None,
        open_world: None,
        consequential: None,
        debugging: None,
    };
}

/// As `file!()` and `line!()` give it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Location {
    pub file: Str,
    pub line: u32,
}

/// What is known of one tool's types, or of a state's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schemas {
    /// For a tool, the object of its parameters.
    pub input: RawSchema,
    pub output: RawSchema,
    pub form: ResultForm,
    /// Only for an error type that is `Serialize + JsonSchema`.
    pub error: Option<RawSchema>,
    pub choices: Vec<ChoiceDescription>,
    /// The output holds an `Untrusted<T>` somewhere.
    pub untrusted: bool,
    /// What the macros found in the source and schemars leaves out, as a line of JSON each.
    pub omissions: String,
    /// Empty without the feature `ts-rs`.
    pub counterparts: Vec<Counterpart>,
}

/// How an agent is given a tool's output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultForm {
    /// As an object that fits the output schema.
    #[default]
    Data,
    /// The same, and a model reads only its `summary`.
    Summary,
    /// As the string itself, with no schema.
    Text,
    /// As the MCP result that the tool built itself.
    Content,
}

/// An argument whose values a function lists at run time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChoiceDescription {
    pub argument: String,
    /// The type that the function takes, if the toolset has no such state or provided value.
    pub unknown_source: Option<String>,
}

/// A draft 2020-12 schema as schemars wrote it, with its `$defs` apart.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RawSchema {
    pub root: RawNode,
    pub types: Vec<RawType>,
    /// The names of the other types that those mention. An earlier schema has each as remembered.
    pub known: Vec<String>,
}

impl RawSchema {
    /// From a schema that holds its own `$defs`.
    pub fn from_json(schema: &Value) -> Self {
        let node = |schema: &Value| RawNode { schema: schema.clone(), inlined: Value::Null };
        let definitions = schema["$defs"].as_object().into_iter().flatten();
        let types = definitions.map(|(name, schema)| (&**name, schema)).chain([("#", schema)]);
        let types = types.map(|(name, it)| RawType {
            name: name.into(),
            id: name.into(),
            node: node(it),
            is_remembered: false,
        });
        Self { root: node(schema), types: types.collect(), known: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RawNode {
    pub schema: Value,
    /// The same from a second run, with named strings, numbers and lists written in place and a
    /// title on each untagged variant. Only there does schemars keep a limit on a named type.
    pub inlined: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawType {
    /// Its key in `$defs`.
    pub name: String,
    /// Its `schema_id`, which for a derived schema is its path.
    pub id: String,
    pub node: RawNode,
    /// Later schemas may leave it out.
    pub is_remembered: bool,
}

/// schemars numbers names in the order in which it meets them, so references are compared apart.
pub fn are_equal(
    old: &Value,
    new: &Value,
    name_one_type: &mut dyn FnMut(&str, &str) -> bool,
) -> bool {
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| are_equal(old, new, name_one_type))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.keys().eq(new.keys())
                && old.iter().zip(new.values()).all(|((keyword, old), new)| {
                    match (&**keyword, old.as_str().zip(new.as_str())) {
                        ("$ref", Some((old, new))) => name_one_type(old, new),
                        _ => are_equal(old, new, name_one_type),
                    }
                })
        }
        _ => old == new,
    }
}

/// Marks a property whose null means something else than leaving it out.
pub const KEEP_NULL: &str = "x-keep-null";
/// Marks a property that serde does not require, although schemars lists it as required.
pub const OPTIONAL: &str = "x-optional";
/// The `format` of a string that is a `Uint8Array` in TypeScript. It is not advertised.
pub const BYTES: &str = "x-bytes";
/// Marks a number that is sent as a string.
pub const AS_STRING: &str = "x-as-string";

/// A parameter's or an output's type, as ts-rs writes it and as schemars describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterpart {
    /// `None` stands for the output.
    pub parameter: Option<String>,
    /// Such as `Array<Note>`.
    pub expression: String,
    pub imports: Vec<TsRsImport>,
    pub schema: RawSchema,
}

/// A type that ts-rs writes to a file. A relative path starts at the package.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TsRsImport {
    pub name: String,
    pub file: String,
}
