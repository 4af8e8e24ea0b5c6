//! What compiled code says about its tools, before any schema is rewritten.
//!
//! `cargo webmcp` reads these as JSON from the describe exports. A server builds them in process.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Marks a schema with the name of a limit that does not apply to its type.
pub const IGNORED_LIMIT: &str = "x-ignored-limit";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolsetDescription {
    pub name: String,
    pub docs: String,
    pub module: String,
    pub location: Location,
    pub max_input_bytes: usize,
    pub max_depth: usize,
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
    /// Whether the page can give an initial state, read it, and get it back after a panic.
    pub checkpointed: bool,
    /// Whether [`Schemas`] can be asked for, with the index [`STATE_INDEX`].
    pub has_schemas: bool,
}

/// Stands for the state where a tool's index is expected.
pub const STATE_INDEX: u32 = u32::MAX;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolDescription {
    /// What agents call it.
    pub name: String,
    /// The function's name in camelCase.
    pub key: String,
    pub title: Option<String>,
    pub description: String,
    pub hints: Hints,
    pub confirm: bool,
    pub timeout_ms: Option<u32>,
    pub is_async: bool,
    /// The function has no body: the page implements it.
    pub needs_handler: bool,
    /// Lints named in the attribute's `allow(..)`.
    pub allow: Vec<String>,
    pub location: Location,
}

/// `None` leaves the protocol's cautious default in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub idempotent: Option<bool>,
    pub destructive: Option<bool>,
    pub open_world: Option<bool>,
    pub consequential: Option<bool>,
    pub debugging: Option<bool>,
}

/// As `file!()` and `line!()` give it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// Draft 2020-12 schemas as schemars wrote them, each with its own `$defs`.
///
/// The output is wrapped in nothing yet, and a named output type is a `$ref` into `$defs`, so that
/// it keeps its name. A tool's input is the object of its parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schemas {
    pub input: Value,
    pub output: Value,
    /// The output holds an `Untrusted<T>` somewhere.
    pub untrusted: bool,
    /// Empty without the feature `ts-rs`.
    #[serde(default)]
    pub counterparts: Vec<Counterpart>,
}

/// A parameter's or an output's type, as ts-rs writes it and as schemars describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterpart {
    /// `None` stands for the output.
    pub parameter: Option<String>,
    /// Such as `Array<Note>`.
    pub expression: String,
    pub imports: Vec<TsRsImport>,
    pub schema: Value,
}

/// A type that ts-rs writes to a file. A relative path starts at the package.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TsRsImport {
    pub name: String,
    pub file: String,
}

/// What serde made of a sample input. The checker was bypassed and the tool did not run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub refusal: Option<Refusal>,
    /// Errors that serde raised and then dropped, in order. Untagged enums do that, and so does a
    /// flattened `Option`, which becomes `None`.
    pub dropped: Vec<Refusal>,
    /// For a sample of the output: what serde wrote after reading it.
    pub written: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub kind: RefusalKind,
    /// Such as `items[1].qty`. It stops at a tagged, untagged or flattened value, which serde buffers.
    pub path: String,
    /// The field or variant that the error is about, if any.
    pub subject: Option<String>,
    pub message: String,
}

/// Which constructor of `serde::de::Error` was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RefusalKind {
    InvalidType,
    InvalidValue,
    InvalidLength,
    UnknownVariant,
    UnknownField,
    MissingField,
    Custom,
}
