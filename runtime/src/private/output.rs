//! Tells a `Result` from any other return type, behind an alias too.
//!
//! `Returns::<T>::NEW.kind()` finds the inherent method for a `Result`, and the trait's otherwise.

use std::fmt::Display;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use crate::ToolError;
use crate::call::{Outcome, Output};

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

    pub fn encode(self, value: T, output: &Output) -> Outcome
    where
        T: Sendable,
    {
        output.encode(&value)
    }
}

impl<T, E> Fallible<T, E> {
    pub fn schema(self, generator: &mut SchemaGenerator) -> Schema
    where
        T: HasSchema,
    {
        generator.subschema_for::<T>()
    }

    pub fn encode(self, result: Result<T, E>, output: &Output) -> Outcome
    where
        T: Sendable,
        E: Readable,
    {
        Value(PhantomData).encode(result.map_err(|error| failure(&error))?, output)
    }
}

#[cold]
#[inline(never)]
fn failure(error: &dyn Display) -> ToolError {
    ToolError::new(format!("{error}"))
}
