//! Tells a `Result` from any other return type, behind an alias too, and sends its value.
//!
//! `Returns::<T>::NEW.kind()` finds the inherent method for a `Result`, and the trait's otherwise.
//! `Gives::sent` finds rmcp's types in the same way.

use std::convert::Infallible;
use std::marker::PhantomData;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use webmcp_tool_core::description::ResultForm;

use super::failure::Fails;
use crate::api::text::WITH_SUMMARY;
use crate::call::{MakeSchema, Outcome, Output};
use crate::{Text, ToolError};

/// The schema's id for a result that a tool built for MCP.
pub(super) const MCP_RESULT: &str = "webmcp_tool::McpResult";

pub struct Returns<R>(PhantomData<fn() -> R>);

/// The return type `R` holds a `T` or an `E`.
pub struct Kind<R, T, E>(fn(R) -> Result<T, E>);

impl<R> Returns<R> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &R) -> Self {
        Self::NEW
    }
}

impl<T, E> Returns<Result<T, E>> {
    #[inline(always)]
    pub fn kind(self) -> Kind<Result<T, E>, T, E> {
        Kind(|result| result)
    }
}

pub trait ReturnsValue<T>: Sized {
    #[inline(always)]
    fn kind(self) -> Kind<T, T, Infallible> {
        Kind(Ok)
    }
}

impl<T> ReturnsValue<T> for Returns<T> {}

impl<R, T, E> Kind<R, T, E> {
    #[inline(always)]
    pub fn split(&self, returned: R) -> Result<T, E> {
        self.0(returned)
    }

    pub fn value(&self) -> Gives<T> {
        Gives(PhantomData)
    }

    pub fn error(&self) -> Fails<E> {
        Fails(PhantomData)
    }
}

pub struct Gives<T>(PhantomData<fn() -> T>);

/// A `T` is sent as a `U`, unless it stands for a failure.
pub struct Sent<T, U>(pub(super) fn(T) -> Result<U, ToolError>);

pub trait GivesData<T>: Sized {
    #[inline(always)]
    fn sent(self) -> Sent<T, T> {
        Sent(Ok)
    }
}

impl<T> GivesData<T> for Gives<T> {}

#[diagnostic::on_unimplemented(
    message = "`output_schema` is for a tool that returns rmcp's `CallToolResult`, and names a type that is `JsonSchema`",
    label = "remove this, since any other return type gives the schema itself"
)]
pub trait Declares<Structured> {
    type Sent;

    fn declare(self) -> Self::Sent;
}

#[diagnostic::on_unimplemented(
    message = "a tool's output needs a schema, and `{Self}` has none",
    label = "if the type is yours, add `#[derive(schemars::JsonSchema)]`, with schemars 1",
    note = "for a type from another crate, turn on the matching feature of schemars",
    note = "if it has none, as for the crate `time`, return a struct whose field has `#[schemars(with = \"String\")]`"
)]
pub trait HasSchema: JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema> HasSchema for T {}

#[diagnostic::on_unimplemented(
    message = "a tool's output is sent as JSON, and `{Self}` cannot be serialised",
    label = "add `#[derive(serde::Serialize)]` to the type",
    note = "for a `Json<T>`, return the `T`, or use rmcp 3's `Json` and the feature `mcp`"
)]
pub trait Sendable: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Sendable for T {}

impl<T, U> Sent<T, U> {
    pub fn schema(self) -> (MakeSchema, ResultForm)
    where
        U: HasSchema,
    {
        (SchemaGenerator::subschema_for::<U>, form(&U::schema_id()))
    }

    #[inline(always)]
    pub fn encode(self, value: T, output: &Output) -> Outcome
    where
        U: Sendable,
    {
        output.encode(&self.0(value)?)
    }
}

/// The id is also that of a reference, a `Box` or an `Untrusted` around the type.
fn form(schema_id: &str) -> ResultForm {
    match schema_id {
        MCP_RESULT => ResultForm::Content,
        _ if schema_id == Text::schema_id() => ResultForm::Text,
        _ if schema_id.starts_with(WITH_SUMMARY) => ResultForm::Summary,
        _ => ResultForm::Data,
    }
}
