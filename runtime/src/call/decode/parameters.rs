//! Reads a tool's arguments one by one, as serde's derive would for a struct without attributes.
//!
//! That derive is a third of what a tool costs rustc, and a module gets a copy of it for each tool.

use std::marker::PhantomData;
use std::slice;

use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use webmcp_tool_core::json::{Position, Token};

use super::error::{note_decoded, note_ignored};
use super::{DecodeError, Decoder, Result};

/// A parameter's key, and where its value is.
type Slot = (&'static str, Option<Position>);

pub struct Parameters<'a> {
    root: Decoder<'a>,
    unread: slice::Iter<'a, Slot>,
    pub(in crate::call) failure: Option<DecodeError>,
}

impl<'a> Parameters<'a> {
    #[inline(never)]
    pub(in crate::call) fn find(root: Decoder<'a>, slots: &'a mut [Slot]) -> Self {
        let failure = fill(root, slots).err();
        Self { root, unread: slots.iter(), failure }
    }

    /// Gives the next parameter's value, or notes why there is none.
    #[inline(never)]
    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let &(key, at) = self.unread.next().filter(|_| self.failure.is_none())?;
        let value = match at {
            Some(at) => Decoder { at, ..self.root }.decode(PhantomData),
            None => T::deserialize(Missing(key)),
        };
        let value = value.map_err(|error| self.failure = Some(error)).ok()?;
        note_decoded(at.unwrap_or(self.root.at));
        Some(value)
    }
}

fn fill(root: Decoder<'_>, slots: &mut [Slot]) -> Result<()> {
    let Token::Object { len, .. } = root.token() else {
        return Err(DecodeError::wrong_type(&"arguments"));
    };
    let mut entries = root.contents(len);
    while let Some(key) = entries.advance_key() {
        match slots.iter_mut().find(|slot| slot.0 == key) {
            Some((key, Some(_))) => return Err(DecodeError::duplicate_field(key)),
            Some((_, at)) => *at = Some(entries.value.at),
            None => note_ignored(entries.value.at),
        }
    }
    Ok(())
}

/// Only an `Option` can be read from an argument that was left out.
struct Missing(&'static str);

impl<'de> Deserializer<'de> for Missing {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(DecodeError::missing_field(self.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
