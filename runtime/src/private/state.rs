//! Finds out which traits a toolset's state has, without demanding any.
//!
//! Each inherent method applies where its bounds hold. Otherwise [`Lacks`] answers.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Shared;
use crate::api::object::{Object, Place};
use crate::call::{AnyState, JsonForm, MakeSchema};
use crate::call::{Encoder, decode, from_json};

pub struct StateTraits<S>(PhantomData<S>);

impl<S: 'static> StateTraits<S> {
    pub const NEW: Self = Self(PhantomData);

    pub fn shared_type(self) -> TypeId {
        TypeId::of::<Shared<S>>()
    }
}

pub fn join<S: 'static>(object: Object<S>) -> Box<dyn AnyState> {
    Box::new(Shared::at(Place::Object(object)))
}

impl<S: Default + 'static> StateTraits<S> {
    pub fn default_state(self) -> Option<fn() -> Box<dyn AnyState>> {
        Some(|| Box::new(Shared::<S>::default()))
    }
}

impl<S: Serialize + DeserializeOwned + 'static> StateTraits<S> {
    pub fn json_form(self) -> Option<JsonForm> {
        Some(JsonForm {
            save: |state: &dyn Any, integers| {
                let state = state.downcast_ref::<Shared<S>>()?;
                state.try_read(|state| Encoder::encode(state, integers)).ok()
            },
            restore: |document, decoding| {
                Some(Box::new(Shared::new(decode::<S>(document, decoding)?)))
            },
            build: from_json,
        })
    }
}

impl<S: JsonSchema> StateTraits<S> {
    pub fn schema(self) -> Option<MakeSchema> {
        Some(SchemaGenerator::subschema_for::<S>)
    }
}

pub trait Lacks: Sized {
    fn default_state(self) -> Option<fn() -> Box<dyn AnyState>> {
        None
    }

    fn json_form(self) -> Option<JsonForm> {
        None
    }

    fn schema(self) -> Option<MakeSchema> {
        None
    }
}

impl<S> Lacks for StateTraits<S> {}

#[diagnostic::on_unimplemented(
    message = "`new()` needs a default state, and `{Self}` has none",
    label = "call `with_state(..)` instead, or derive `Default` for `{Self}`"
)]
pub trait DefaultState {
    fn default_state() -> Self;
}

#[diagnostic::do_not_recommend]
impl<S: Default> DefaultState for S {
    fn default_state() -> Self {
        S::default()
    }
}
