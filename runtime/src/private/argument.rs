//! Support for the struct that holds a tool's arguments.

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

#[diagnostic::on_unimplemented(
    message = "an argument must be `Deserialize` and `JsonSchema`, and `{Self}` is not both",
    label = "if the type is yours, add `#[derive(serde::Deserialize, schemars::JsonSchema)]`, with schemars 1",
    note = "for a type from another crate, turn on its `serde` feature and the matching feature of schemars",
    note = "if schemars has none, as for the crate `time`, name what is sent, as in `#[schemars(with = \"String\")]`"
)]
pub trait Argument {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {}

pub const fn is_argument<T: Argument>() -> bool {
    true
}

/// `T`, once rustc has evaluated the constant.
pub type Checked<T, const IS_ARGUMENT: bool> = <T as Passes<IS_ARGUMENT>>::Type;

pub trait Passes<const IS_ARGUMENT: bool> {
    type Type;
}

impl<T> Passes<true> for T {
    type Type = T;
}

/// `IsPatch::<T>::ANSWER` is the inherent constant for an `Option<Option<_>>`, and else the trait's.
pub struct IsPatch<T>(PhantomData<T>);

impl<T> IsPatch<Option<Option<T>>> {
    pub const ANSWER: bool = true;
}

pub trait Otherwise {
    const ANSWER: bool = false;
}

impl<T> Otherwise for IsPatch<T> {}

/// In the same way, whether rmcp fills a parameter of this type from the request.
pub struct IsExtractor<T>(PhantomData<T>);

impl<T> Otherwise for IsExtractor<T> {}

/// Reads an `Option<Option<T>>` so that null is `Some(None)`. Absence is its default, `None`.
pub fn present<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// The input schema of a tool without arguments.
pub fn no_arguments(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": "object" })
}
