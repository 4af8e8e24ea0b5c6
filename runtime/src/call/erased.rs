//! A tool and a toolset as the macros write them down: constants, with every type erased.

use std::any::{Any, TypeId};
use std::pin::Pin;

use schemars::{Schema, SchemaGenerator};

use crate::call::Invocation;
use crate::call::{DecodeError, Decoder, EncodeError};
use crate::{Shared, ToolError};
use webmcp_tool_core::description::{Counterpart, Hints};

/// Whether this build can describe its tools. Where it cannot, the constants below drop their
/// pointers to text and schema generators, and the linker drops those.
pub(crate) const IS_DESCRIBED: bool =
    cfg!(any(feature = "describe", feature = "page", not(target_family = "wasm")));

/// The bare output as JSON, or the failure.
pub type Outcome = Result<String, ToolError>;

/// A call that has begun. A synchronous tool is already done.
pub enum Started {
    Done(Outcome),
    Send(Pin<Box<dyn Future<Output = Outcome> + Send>>),
    Local(Pin<Box<dyn Future<Output = Outcome>>>),
}

impl Started {
    pub async fn finish(self) -> Outcome {
        match self {
            Self::Done(outcome) => outcome,
            Self::Send(future) => future.await,
            Self::Local(future) => future.await,
        }
    }
}

/// Decodes the arguments and runs the function. `None` leaves the reason in the invocation.
pub type Run = fn(&mut Invocation<'_>) -> Option<Started>;

pub type MakeSchema = fn(&mut SchemaGenerator) -> Schema;

#[derive(Clone, Copy)]
pub struct ErasedTool {
    pub name: &'static str,
    pub(crate) run: Run,
    pub(crate) facts: Option<&'static ToolFacts>,
    pub(crate) can_be_served: bool,
}

/// See [`webmcp_tool_core::description::ToolDescription`].
pub struct ToolFacts {
    pub key: &'static str,
    pub title: Option<&'static str>,
    pub description: Text,
    pub hints: Hints,
    pub confirm: bool,
    pub timeout_ms: Option<u32>,
    pub is_async: bool,
    pub needs_handler: bool,
    pub allow: &'static [&'static str],
    pub location: (&'static str, u32),
    pub input: MakeSchema,
    pub output: MakeSchema,
    /// Reads JSON as the output type and writes it again, if that type is `Deserialize`.
    pub rewrite_output: fn(&str) -> Option<String>,
    pub counterparts: fn() -> Vec<Counterpart>,
}

#[derive(Clone, Copy)]
pub enum Text {
    Given(&'static str),
    /// Doc comments as written, a line each.
    Docs(&'static str),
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
    pub facts: Option<&'static ToolsetFacts>,
}

pub struct ToolsetFacts {
    pub docs: Text,
    pub module: &'static str,
    /// Of the crate that lists the tools.
    pub version: Option<&'static str>,
    pub location: (&'static str, u32),
    pub provided: Option<&'static str>,
    pub state_name: fn() -> &'static str,
    pub state_schema: fn() -> Option<MakeSchema>,
}

impl ToolsetFacts {
    pub const fn if_described(&'static self) -> Option<&'static Self> {
        if IS_DESCRIBED { Some(self) } else { None }
    }
}

/// A [`Shared`] of any type.
pub trait AnyState: Any {
    fn times_written(&self) -> u64;
}

impl<S: 'static> AnyState for Shared<S> {
    fn times_written(&self) -> u64 {
        self.times_written()
    }
}

/// What the state's type can do, found by the traits that it has.
#[derive(Clone, Copy)]
pub struct ErasedState {
    /// Of its `Shared`.
    pub type_id: TypeId,
    pub default: Option<fn() -> Box<dyn AnyState>>,
    pub checkpoint: Option<Checkpoint>,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(all(feature = "exports", target_family = "wasm")), expect(dead_code))]
pub struct Checkpoint {
    /// `None` while the state is held.
    pub(crate) save: fn(&dyn Any) -> Option<Result<String, EncodeError>>,
    pub(crate) restore: fn(Decoder<'_>) -> Result<Box<dyn AnyState>, DecodeError>,
}
