//! A tool and a toolset as the macros write them down: constants, with every type erased.

use std::any::{Any, TypeId};

use schemars::{Schema, SchemaGenerator};
use webmcp_tool_core::check;
use webmcp_tool_core::decoding::Decoding;
use webmcp_tool_core::description::{
    ClassDescription, Counterpart, Location, ResultForm, ToolDescription,
};
use webmcp_tool_core::json::Document;

use super::choices::Choices;
use super::encode::{EncodeError, Integers};
use super::invocation::Run;
use crate::api::Shared;
#[cfg(not(target_family = "wasm"))]
use crate::api::loan::Queue;
use crate::api::signal::Signal;

/// Whether this build can describe its tools. Where it cannot, the constants below drop their
/// describers, and the linker drops the text and the schema generators that those point to.
pub const IS_DESCRIBED: bool =
    cfg!(any(feature = "describe", feature = "page", not(target_family = "wasm")));

pub type MakeSchema = fn(&mut SchemaGenerator) -> Schema;

#[derive(Clone, Copy)]
pub struct ErasedTool {
    pub run: Run,
    pub extras: check::Extras,
    /// For a tool that the page implements, which gets no help from serde.
    pub with_defaults: Option<fn(check::Schema<'_>, &mut Document<'_>) -> String>,
    pub choices: Option<&'static Choices>,
    #[cfg(not(target_family = "wasm"))]
    pub access: Access,
    pub describer: Option<&'static ToolDescriber>,
}

/// How a tool takes the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None,
    /// By `&` in a synchronous function.
    Borrowed,
    /// By `&` in an `async fn`.
    Lent,
    Mutable,
    Shared,
}

pub struct ToolDescriber {
    /// Its text is as it was written.
    pub description: ToolDescription,
    /// The text is doc comments, a line each.
    pub has_doc_comments: bool,
    /// Adds what the options `view` and `view_only` say.
    pub add_view: Option<fn(&mut ToolDescription)>,
    pub input: MakeSchema,
    pub output: fn() -> (MakeSchema, ResultForm),
    pub error: fn() -> Option<MakeSchema>,
    pub source: FromSource,
    pub counterparts: fn() -> Vec<Counterpart>,
}

/// What the macros found in the declarations of some types.
pub struct FromSource {
    pub omissions: &'static [&'static str],
    /// Parts of the ids that schemars may give to several types, as it does after `rename`.
    pub doubtful_ids: &'static [&'static str],
}

impl FromSource {
    pub const NOTHING: Self = Self { omissions: &[], doubtful_ids: &[] };
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub max_input_bytes: usize,
    pub max_depth: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self { max_input_bytes: 4 << 20, max_depth: 64 };
    /// Positions in a document are 32 bits wide, and repairs may triple its text.
    pub const HIGHEST_INPUT_BYTES: usize = 1 << 29;
    /// serde_json stops at 127 levels, and an MCP message takes a few.
    pub const HIGHEST_DEPTH: usize = 120;
}

pub struct ErasedToolset {
    pub name: &'static str,
    pub tools: &'static [ErasedTool],
    pub limits: Limits,
    pub state: Option<fn() -> ErasedState>,
    /// For a toolset `with` several types.
    pub provided_part: Option<ProvidedPart>,
    pub describer: Option<&'static ToolsetDescriber>,
}

/// Gives the `Provided<T>` that has this id, out of the `Provided` of them all.
pub type ProvidedPart = fn(&dyn Any, TypeId) -> Option<Box<dyn Any>>;

pub struct ToolsetDescriber {
    /// Doc comments as written, a line each.
    pub docs: &'static str,
    pub module: &'static str,
    /// Of the crate that lists the tools.
    pub version: Option<&'static str>,
    pub location: Location,
    pub provided: Option<&'static str>,
    /// Whether this is the id of its state or of a type after `with`.
    pub supplies: fn(TypeId) -> bool,
    pub max_result_bytes: usize,
    pub ignored_keys: &'static [&'static str],
    pub state_name: fn() -> &'static str,
    pub state_schema: fn() -> Option<MakeSchema>,
    pub class: Option<ClassDescription>,
    /// Of the state's type.
    pub source: FromSource,
    /// How the paths begin in each crate that is linked in several versions, as in `syn::`.
    pub twins: &'static [&'static str],
}

impl ToolsetDescriber {
    /// MCP sends a result twice, once with its quotes escaped, so up to three times its size. The
    /// official TypeScript client closes stdio for good at 10 MiB.
    pub const DEFAULT_RESULT_BYTES: usize = 3 << 20;

    pub const fn if_described(&'static self) -> Option<&'static Self> {
        if IS_DESCRIBED { Some(self) } else { None }
    }
}

/// A [`Shared`] of any type.
pub trait AnyState: Any {
    fn written(&self) -> &Signal;
    fn leave_object(&self);
    #[cfg(not(target_family = "wasm"))]
    fn queue(&self) -> &Queue;
    #[cfg(not(target_family = "wasm"))]
    fn is_lent(&self) -> bool;
    #[cfg(not(target_family = "wasm"))]
    fn is_locked(&self) -> bool;
}

impl<S: 'static> AnyState for Shared<S> {
    fn written(&self) -> &Signal {
        self.written()
    }

    fn leave_object(&self) {
        self.leave_object();
    }

    #[cfg(not(target_family = "wasm"))]
    fn queue(&self) -> &Queue {
        self.queue()
    }

    #[cfg(not(target_family = "wasm"))]
    fn is_lent(&self) -> bool {
        self.is_lent()
    }

    #[cfg(not(target_family = "wasm"))]
    fn is_locked(&self) -> bool {
        self.is_locked()
    }
}

/// What the state's type can do, found by the traits that it has.
#[derive(Clone, Copy)]
pub struct ErasedState {
    /// Of its `Shared`.
    pub type_id: TypeId,
    pub default: Option<fn() -> Box<dyn AnyState>>,
    pub json: Option<JsonForm>,
    /// For a class, makes a state of the object at an address.
    pub join: Option<fn(u32) -> Box<dyn AnyState>>,
}

/// How the page reads a state, and gives one.
#[derive(Clone, Copy)]
pub struct JsonForm {
    pub save: Save,
    pub restore: fn(&Document<'_>, &mut Decoding) -> Option<Box<dyn AnyState>>,
    /// Always `from_json`, which is thus left out of a module without a state.
    pub build: fn(Self, Option<check::Schema<'_>>, &str) -> Built,
}

/// A state, or its faults, a line each.
pub type Built = Result<Box<dyn AnyState>, String>;

/// Gives `None` while the state is held.
type Save = fn(&dyn Any, Integers) -> Option<Result<String, EncodeError>>;
