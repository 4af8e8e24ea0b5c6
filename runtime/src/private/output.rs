//! Tells a `Result` from any other return type, behind an alias too.
//!
//! `Returns::<T>::NEW.kind()` finds the inherent method for a `Result`, and the trait's otherwise.

use std::fmt::Display;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::ToolError;
use crate::call::Outcome;
use crate::call::{Decoder, EncodeError, Encoder, Integers};
use webmcp_tool_core::json::{Document, OWN_DEPTH};

pub struct Returns<T>(PhantomData<fn() -> T>);

pub struct Value<T>(PhantomData<fn() -> T>);

pub struct Fallible<T, E>(PhantomData<fn() -> (T, E)>);

impl<T> Returns<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T, E> Returns<Result<T, E>> {
    pub fn kind(self) -> Fallible<T, E> {
        Fallible(PhantomData)
    }
}

pub trait ReturnsValue<T>: Sized {
    fn kind(self) -> Value<T> {
        Value(PhantomData)
    }
}

impl<T> ReturnsValue<T> for Returns<T> {}

#[diagnostic::on_unimplemented(
    message = "a tool's output needs a schema, and `{Self}` has none",
    label = "add `#[derive(schemars::JsonSchema)]` to the type"
)]
pub trait HasSchema: JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema> HasSchema for T {}

#[diagnostic::on_unimplemented(
    message = "a tool's output is sent as JSON, and `{Self}` cannot be serialised",
    label = "add `#[derive(serde::Serialize)]` to the type"
)]
pub trait Sendable: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Sendable for T {}

#[diagnostic::on_unimplemented(
    message = "a tool's error is sent as text, and `{Self}` cannot be displayed",
    label = "implement `Display` for the error, or map it to a `String`"
)]
pub trait Readable: Display {}

#[diagnostic::do_not_recommend]
impl<T: Display> Readable for T {}

impl<T> Value<T> {
    pub fn schema(self, generator: &mut SchemaGenerator) -> Schema
    where
        T: HasSchema,
    {
        generator.subschema_for::<T>()
    }

    pub fn encode(self, value: T) -> Outcome
    where
        T: Sendable,
    {
        Encoder::encode(&value, Integers::Safe).map_err(unencodable)
    }
}

impl<T, E> Fallible<T, E> {
    pub fn schema(self, generator: &mut SchemaGenerator) -> Schema
    where
        T: HasSchema,
    {
        generator.subschema_for::<T>()
    }

    pub fn encode(self, result: Result<T, E>) -> Outcome
    where
        T: Sendable,
        E: Readable,
    {
        Value(PhantomData).encode(result.map_err(|error| failure(&error))?)
    }
}

impl<T: Serialize + Deserialize<'static>> Value<T> {
    pub fn rewrite(self, json: &str) -> Option<String> {
        let output = T::deserialize(Decoder::new(lasting_document(json)?)).ok()?;
        Encoder::encode(&output, Integers::Safe).ok()
    }
}

impl<T: Serialize + Deserialize<'static>, E> Fallible<T, E> {
    pub fn rewrite(self, json: &str) -> Option<String> {
        Value::<T>(PhantomData).rewrite(json)
    }
}

/// Answers where the bounds above do not hold.
pub trait WriteOnly: Sized {
    fn rewrite(self, _: &str) -> Option<String> {
        None
    }
}

impl<T> WriteOnly for Value<T> {}
impl<T, E> WriteOnly for Fallible<T, E> {}

/// An output may borrow for `'static`. Only a few small samples are read, once per process.
fn lasting_document(json: &str) -> Option<&'static Document<'static>> {
    Some(Box::leak(Box::new(Document::parse(json.to_owned().leak(), OWN_DEPTH).ok()?)))
}

#[cold]
#[inline(never)]
fn unencodable(error: EncodeError) -> ToolError {
    ToolError::new(format!(
        "The tool ran, but its result cannot be sent: {}",
        error.explain("result")
    ))
}

#[cold]
#[inline(never)]
fn failure(error: &dyn Display) -> ToolError {
    ToolError::new(format!("{error}"))
}
