//! Turns a tool's own error into a [`ToolError`], by the traits that its type has.
//!
//! A call on [`Fails`] takes the inherent method if that applies, then the trait for `Fails`, and
//! last the trait for `&Fails`.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;

use super::authorship::Authorship;
use crate::call::{MakeSchema, Output};
use crate::{Text, ToolError};

/// A chain of causes may be a cycle.
const MOST_CAUSES: usize = 32;

pub struct Fails<E>(pub(super) PhantomData<fn() -> E>);

/// An error as text.
pub struct Worded {
    /// With its causes.
    pub(super) whole: String,
    /// How much of that is the error's own text.
    #[cfg_attr(
        all(target_family = "wasm", not(feature = "npm")),
        expect(dead_code, reason = "a page hides nothing")
    )]
    pub(super) own_len: usize,
    /// The first one among the error and its causes.
    pub(super) inner: Option<ToolError>,
    /// Its `Debug` form and its discriminant's, which tell the variant.
    #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
    pub(super) forms: [String; 2],
    /// How many of its first causes have the same text as it has.
    #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
    pub(super) echoes: usize,
}

impl Worded {
    #[cold]
    #[inline(never)]
    fn plain(error: &dyn Display) -> Self {
        let whole = format!("{error}");
        Self {
            own_len: whole.len(),
            whole,
            inner: None,
            #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
            forms: Default::default(),
            #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
            echoes: 0,
        }
    }

    #[cold]
    #[inline(never)]
    fn with_causes(error: &dyn Display, source: Option<&(dyn Error + 'static)>) -> Self {
        let mut worded = Self::plain(&"");
        worded.inner = ToolError::displayed_by(|| {
            worded = Self::plain(error);
            for cause in std::iter::successors(source, |&it| it.source()).take(MOST_CAUSES) {
                // Many errors quote their source.
                let cause = format!("{cause}");
                #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
                (worded.echoes += usize::from(worded.whole == cause));
                if !worded.whole.ends_with(&cause) {
                    worded.whole.extend(["\nCaused by: ", &cause]);
                }
            }
        });
        worded
    }

    #[inline(always)]
    fn of_variant(self, _error: &impl Debug) -> Self {
        #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
        return Self {
            forms: [format!("{_error:?}"), format!("{:?}", std::mem::discriminant(_error))],
            ..self
        };
        #[cfg(all(target_family = "wasm", not(feature = "npm")))]
        self
    }

    /// `is_for_agents` says that the author wrote the error's own text.
    pub(super) fn into_error(self, _is_for_agents: bool) -> ToolError {
        #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
        let sharing = self.sharing(_is_for_agents);
        let mut error = ToolError::new(self.whole);
        error.kind = self.inner.map_or(error.kind, |inner| inner.kind);
        #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
        (error.sharing = sharing);
        error
    }
}

// What it says.

impl<E: Error> Fails<E> {
    pub fn worded(self, error: &E) -> Worded {
        Worded::with_causes(error, error.source()).of_variant(error)
    }
}

/// `anyhow::Error` and `Box<dyn Error>` are no `Error` themselves.
pub trait HoldsError<E> {
    fn worded(self, error: &E) -> Worded;
}

impl<E: Display + Deref<Target: Error>> HoldsError<E> for Fails<E> {
    fn worded(self, error: &E) -> Worded {
        Worded::with_causes(error, (**error).source()).of_variant(&&**error)
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool's error is sent as text, and `{Self}` cannot be displayed",
    label = "implement `Display` for the error, or map it to a `String`"
)]
pub trait Readable: Display {}

#[diagnostic::do_not_recommend]
impl<T: Display> Readable for T {}

pub trait HasNoCauses<E>: Sized {
    fn worded(self, error: &E) -> Worded
    where
        E: Readable,
    {
        Worded::plain(error)
    }
}

impl<E> HasNoCauses<E> for &Fails<E> {}

// Who may read it, and whether it has data.

/// An error that is nothing but words for the agent.
pub trait Message {
    fn to_error(&self, worded: Worded) -> ToolError {
        ToolError::new(worded.whole)
    }
}

impl Message for String {}
impl Message for str {}
impl Message for Text {}
impl Message for Cow<'_, str> {}
impl Message for Box<str> {}
impl Message for Rc<str> {}
impl Message for Arc<str> {}

impl<T: Message + ?Sized> Message for &T {
    fn to_error(&self, worded: Worded) -> ToolError {
        T::to_error(self, worded)
    }
}

impl Message for ToolError {
    fn to_error(&self, _: Worded) -> ToolError {
        self.clone()
    }
}

impl<E: Message> Fails<E> {
    pub fn schema(self) -> Option<MakeSchema> {
        None
    }

    pub fn classify(self, error: &E, worded: Worded, _: &Output, _: Authorship) -> ToolError {
        error.to_error(worded)
    }
}

pub trait IsTyped<E> {
    fn schema(self) -> Option<MakeSchema>;

    fn classify(self, error: &E, worded: Worded, output: &Output, _: Authorship) -> ToolError;
}

impl<E: Serialize + JsonSchema> IsTyped<E> for Fails<E> {
    fn schema(self) -> Option<MakeSchema> {
        Some(SchemaGenerator::subschema_for::<E>)
    }

    fn classify(self, error: &E, mut worded: Worded, output: &Output, by: Authorship) -> ToolError {
        let data = output.encode_error(error);
        if let Err(why) = &data {
            worded.whole.extend(["\nThe error's data ", why]);
        }
        let is_for_agents = !by.passes_on(&worded);
        ToolError { data: data.ok().filter(|_| is_for_agents), ..worded.into_error(is_for_agents) }
    }
}

pub trait IsUntyped<E>: Sized {
    fn schema(self) -> Option<MakeSchema> {
        None
    }

    fn classify(self, _: &E, worded: Worded, _: &Output, by: Authorship) -> ToolError {
        let is_for_agents = by.declares::<E>() && !by.passes_on(&worded);
        worded.into_error(is_for_agents)
    }
}

impl<E> IsUntyped<E> for &Fails<E> {}
